//! One file a command, and what they share: who is calling.

pub mod act;
pub mod doctor;
pub mod gate;
pub mod hook;
pub mod init;
pub mod list;
pub mod pick;
pub mod run;
pub mod sync;
pub mod travel;

use std::cell::OnceCell;
use std::io::Write;

use eyre::Result;

use crate::action::Client;
use crate::live::Live;
use crate::roster::Row;
use crate::session::PaneId;
use crate::tmux::{self, options::Options};
use crate::view::Theme;

/// A key binding, or a shell.
pub struct Caller {
    name: Option<String>,
    from: Option<PaneId>,
    options: OnceCell<Options>,
}

impl Caller {
    pub fn new(name: Option<String>, from: Option<PaneId>, looks: Vec<String>) -> Self {
        let carried = from.map(|_| Options::parse(looks.iter().map(String::as_str)));
        Self { name, from, options: carried.map_or_else(OnceCell::new, OnceCell::from) }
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
        self.options.get_or_init(|| tmux::nearest().and_then(|server| Options::read(&server).ok()).unwrap_or_default())
    }

    fn theme(&self) -> Theme {
        Theme::new(|role| self.options().colour(role), crate::env("NO_COLOR").is_none())
    }

    /// The live session that an ID names.
    fn row(&self, id: &str) -> Result<Row> {
        self.options();
        Live::roster(tmux::nearest())?.find(id, tmux::here().as_ref()).cloned()
    }
}

/// Prints lines. Unlike `println!`, it does not panic when the reader has gone.
fn print<T: std::fmt::Display>(lines: impl IntoIterator<Item = T>) -> Result<()> {
    let mut out = std::io::BufWriter::new(std::io::stdout().lock());
    lines.into_iter().try_for_each(|line| writeln!(out, "{line}"))?;
    Ok(out.flush()?)
}
