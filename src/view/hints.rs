//! Key hints.

use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::Theme;

/// Keys and their meanings, on as many lines as they take.
pub fn hints(
    hints: impl IntoIterator<Item = (&'static str, String)>,
    width: usize,
    theme: &Theme,
) -> Vec<Line<'static>> {
    let mut lines: Vec<Line> = Vec::new();
    for (key, meaning) in hints {
        let fits = |line: &mut Line| line.width() + key.width() + meaning.width() + 2 <= width;
        let mut line = lines.pop_if(fits).unwrap_or_default();
        line.extend([Span::raw(format!(" {key} ")), Span::styled(format!("{meaning} "), theme.muted)]);
        lines.push(line);
    }
    lines
}
