//! `cts list`

use std::io::IsTerminal;

use eyre::Result;
use jiff::Timestamp;
use ratatui::text::Span;

use super::{Caller, print};
use crate::live::Live;
use crate::tmux;
use crate::view::{self, Cells, Columns};

/// The width of the table when no terminal sets one.
const PIPED_WIDTH: usize = 200;

pub fn run(caller: &Caller, json: bool) -> Result<()> {
    let theme = (!json).then(|| caller.theme());
    let rows = Live::roster(tmux::nearest())?.rows;
    let Some(theme) = theme else {
        return print([view::json::to_string(&rows.iter().map(view::json::row).collect::<Vec<_>>())?]);
    };
    if rows.is_empty() {
        eprintln!("{}", tr!("No live Claude Code sessions.", "動いている Claude Code セッションはありません。"));
    }
    let terminal = std::io::stdout().is_terminal().then(crossterm::terminal::size).and_then(Result::ok);
    let width = terminal.map_or(PIPED_WIDTH, |(width, _)| width.into());
    let (cells, now) = (Cells::of(&rows), Timestamp::now());
    let id_width = rows.iter().map(|row| row.id().short().len()).max().unwrap_or(0);
    let columns = Columns::new(cells.iter(), width.saturating_sub(id_width + 10));
    print(rows.iter().zip(&cells).map(|(row, cells)| {
        let mut line = columns.line(cells, &[], now, &theme);
        let id = Span::styled(format!("{:<id_width$}  ", row.id().short()), theme.muted);
        line.spans.splice(..0, [id, Span::styled(format!("{:<8}", row.state.name()), theme.state(row.state))]);
        if terminal.is_some() { view::print::ansi(&line) } else { line.to_string().trim_end().to_owned() }
    }))
}
