//! A captured screen as styled lines.

use std::sync::LazyLock;

use ansi_to_tui::IntoText;
use ratatui::style::{Color, Style};
use ratatui::text::{Line, Span};
use regex::Regex;
use unicode_width::UnicodeWidthStr;

use super::Theme;
use crate::text::defused;

/// Hyperlinks, character-set shifts and underline styles: newer tmux versions emit them, and the
/// parser would lose the text after them.
static UNPARSED: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new("\x1b\\][^\x07\x1b\n]*(\x07|\x1b\\\\)|[\x0e\x0f]|\x1b\\[[0-9;]*:[0-9;:]*m").ok());

/// Blank lines at the end are dropped and runs of them shortened, so that a small preview shows
/// the words on both sides of a gap.
pub fn lines(capture: &str, theme: &Theme) -> Vec<Line<'static>> {
    let parsed = UNPARSED.as_ref().and_then(|unparsed| unparsed.replace_all(capture, "").as_bytes().into_text().ok());
    let mut lines: Vec<_> = parsed.unwrap_or_default().lines.into_iter().map(|line| tidy(line, theme)).collect();
    let blank = |line: &Line| line.spans.iter().all(|span| span.content.trim().is_empty());
    lines.dedup_by(|a, b| blank(a) && blank(b));
    lines.pop_if(|line| blank(line));
    lines
}

fn tidy(line: Line, theme: &Theme) -> Line<'static> {
    let mut column = 0;
    let spans = line.spans.into_iter().map(|span| {
        let mut text = String::new();
        for (index, piece) in span.content.split('\t').enumerate() {
            let stop = if index == 0 { 0 } else { 8 - column % 8 };
            text += &(" ".repeat(stop) + &defused(piece));
            column += stop + piece.width();
        }
        let plain = Style { fg: Some(Color::Reset), bg: Some(Color::Reset), ..span.style };
        Span::styled(text, if theme.coloured { span.style } else { plain })
    });
    spans.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn links_and_tabs_keep_their_text_and_colour_carries_over() {
        let capture = "\x1b[31ma\tb\n\n\n\x1b]8;;file:///x\x1b\\link\x1b]8;;\x1b\\ \x1b[4:3mrest\n\n";
        let lines = lines(capture, &Theme::new(|_| None, true));
        assert_eq!(lines.iter().map(Line::to_string).collect::<Vec<_>>(), ["a       b", "", "link rest"]);
        assert_eq!(lines[2].spans[0].style.fg, Some(Color::Red));
    }
}
