//! What commands print and ask.

use std::io::{IsTerminal, Write};

use eyre::Result;
use jiff::Timestamp;
use ratatui::text::Span;
use unicode_width::UnicodeWidthStr;

use crate::session::{SessionId, State};
use crate::text::one_line;
use crate::view::{self, Cells, Columns, Theme};

/// The width of a table when no terminal sets one.
const PIPED_WIDTH: usize = 200;
const STATE_WIDTH: usize = 8;

/// Prints lines. Unlike `println!`, it does not panic when the reader has gone.
pub fn print<T: std::fmt::Display>(lines: impl IntoIterator<Item = T>) -> Result<()> {
    let mut out = std::io::BufWriter::new(std::io::stdout().lock());
    lines.into_iter().try_for_each(|line| writeln!(out, "{line}"))?;
    Ok(out.flush()?)
}

/// Labels and texts, as two columns.
pub fn aligned(rows: impl IntoIterator<Item = (String, String)>) -> impl Iterator<Item = String> {
    let rows: Vec<_> = rows.into_iter().map(|(label, text)| (crate::text::defused(&label), one_line(&text))).collect();
    let width = rows.iter().map(|(label, _)| label.width()).max().unwrap_or(0);
    rows.into_iter().map(move |(label, text)| format!("{label}{}  {text}", " ".repeat(width - label.width())))
}

/// Nothing, if the output is not a terminal.
pub fn terminal_width() -> Option<usize> {
    let size = std::io::stdout().is_terminal().then(crossterm::terminal::size)?;
    Some(size.ok().filter(|(width, _)| *width > 0).map_or(80, |(width, _)| width.into()))
}

/// Prints rows as the picker draws them, behind their ids and states.
pub fn print_table(rows: &[(&SessionId, Cells)], theme: &Theme, matched: impl Fn(&str) -> Vec<usize>) -> Result<()> {
    let (terminal, now) = (terminal_width(), Timestamp::now());
    let id_width = rows.iter().map(|(id, _)| id.short().len() + 2).max().unwrap_or(0);
    let width = terminal.unwrap_or(PIPED_WIDTH).saturating_sub(id_width + STATE_WIDTH);
    let columns = Columns::new(rows.iter().map(|(_, cells)| cells), width);
    print(rows.iter().map(|(id, cells)| {
        let mut line =
            columns.line(cells, &terminal.map(|_| matched(&cells.haystack())).unwrap_or_default(), now, theme);
        let (state, style) =
            cells.state.map_or(("ended", theme.muted), |state| (State::name(state), theme.state(state)));
        let lead = [
            Span::styled(format!("{:<id_width$}", id.short()), theme.muted),
            Span::styled(format!("{state:<STATE_WIDTH$}"), style),
        ];
        line.spans.splice(..0, lead);
        if terminal.is_some() { view::print::ansi(&line) } else { line.to_string().trim_end().to_owned() }
    }))
}

/// Asks on the terminal. With none there, nobody can agree.
pub fn confirm(question: &str) -> Result<bool> {
    if !std::io::stdin().is_terminal() {
        refuse!(
            "there is no terminal to ask on; pass --yes to go ahead",
            "確認できる端末がありません。続けるには --yes を付けてください"
        );
    }
    eprint!("{question} [y/N] ");
    let mut answer = String::new();
    std::io::stdin().read_line(&mut answer)?;
    Ok(["y", "yes", "ｙ", "はい"].contains(&answer.trim().to_lowercase().as_str()))
}
