//! `cts list`

use eyre::Result;

use super::{Caller, print, print_table};
use crate::live::Live;
use crate::roster::Row;
use crate::tmux;
use crate::view::{self, Cells};

pub fn run(caller: &Caller, json: bool) -> Result<()> {
    let theme = (!json).then(|| caller.theme());
    let rows = Live::full_roster(tmux::nearest())?.rows;
    let Some(theme) = theme else {
        return print([view::json::to_string(&rows.iter().map(view::json::row).collect::<Vec<_>>())?]);
    };
    if rows.is_empty() {
        eprintln!("{}", tr!("No live Claude Code sessions.", "動いている Claude Code セッションはありません。"));
    }
    print_table(&rows.iter().map(Row::id).zip(Cells::of(&rows)).collect::<Vec<_>>(), &theme, |_| Vec::new())
}
