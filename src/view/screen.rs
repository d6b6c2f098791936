//! A captured screen, made ready for a preview.

use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::Theme;
use crate::text::defused;

/// A preview lower than this has no room for blank lines at all.
const CRAMPED: u16 = 14;

/// Blank lines at the end are dropped and runs of them shortened, so that a small preview shows
/// the words on both sides of a gap.
pub fn lines(screen: Vec<Line>, height: u16, theme: &Theme) -> Vec<Line<'static>> {
    let mut lines: Vec<_> = screen.into_iter().map(|line| tidy(line, theme)).collect();
    let blank = |line: &Line| line.spans.iter().all(|span| span.content.trim().is_empty());
    lines.retain(|line| height >= CRAMPED || !blank(line));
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
        Span::styled(text, theme.tone_down(span.style))
    });
    spans.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tabs_reach_their_stops_and_gaps_close() {
        let lines = lines(["a\tb", "", " ", "c", ""].map(Line::raw).into(), CRAMPED, &Theme::default());
        assert_eq!(lines.iter().map(Line::to_string).collect::<Vec<_>>(), ["a       b", "", "c"]);
    }
}
