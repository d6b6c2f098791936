//! The commands, and what they share: who is calling.

pub mod act;
pub mod doctor;
pub mod gate;
pub mod hook;
pub mod init;
pub mod list;
pub mod manual;
mod output;
pub mod pick;
pub mod recall;
pub mod restore;
pub mod run;
pub mod setup;
pub mod sidebar;
pub mod status;
pub mod sync;
pub mod travel;

use std::sync::OnceLock;

use eyre::Result;

use crate::action::Client;
use crate::history::History;
use crate::live::{Live, conversation_of};
use crate::roster::Row;
use crate::session::{Conversation, PaneId};
use crate::store::Store;
use crate::tmux::{self, options::Options};
use crate::view::Theme;
use output::{aligned, confirm, print, print_table, terminal_width};

/// A key binding, or a shell.
pub struct Caller {
    name: Option<String>,
    from: Option<PaneId>,
    options: OnceLock<Options>,
}

impl Caller {
    pub fn new(name: Option<String>, from: Option<PaneId>, looks: Vec<String>) -> Self {
        let carried = from.map(|_| Options::parse(looks.iter().map(String::as_str)));
        Self { name, from, options: carried.map_or_else(OnceLock::new, OnceLock::from) }
    }

    pub fn is_key(&self) -> bool {
        self.from.is_some()
    }

    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    fn client(&self) -> Result<Option<Client>> {
        self.options();
        Client::find(self.name(), self.from)
    }

    /// Reading the options also adopts their language.
    fn options(&self) -> &Options {
        self.options.get_or_init(Options::nearest)
    }

    fn theme(&self) -> Theme {
        self.options().theme()
    }

    /// The conversation that an ID names. A live session comes before the history.
    fn conversation(&self, id: &str) -> Result<Conversation> {
        let not_live = match self.row(id) {
            Ok(row) => return Ok(conversation_of(&row.evidence)),
            Err(error) => error,
        };
        match History::open(Store::open()?)?.named(id)? {
            Some(conversation) => Ok(conversation),
            None if id.trim().starts_with('%') => Err(not_live),
            None => refuse!(
                "no conversation matches \"{id}\"; its transcript may have been deleted",
                "\"{id}\" に一致する会話はありません。会話記録が削除された可能性があります"
            ),
        }
    }

    /// The live session that an ID names.
    fn row(&self, id: &str) -> Result<Row> {
        let roster = std::thread::scope(|scope| {
            scope.spawn(|| self.options());
            Live::roster(tmux::nearest())
        });
        roster?.find(id, tmux::here().as_ref()).cloned()
    }
}
