//! A whole request, for reading before it is approved.

use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::Theme;
use crate::session::{Part, State};
use crate::text::{self, squashed};

/// Nothing is cut: long lines continue on the next, behind a mark.
pub fn lines(tool: &str, parts: &[Part], width: usize, theme: &Theme) -> Vec<Line<'static>> {
    let mut lines = vec![Line::styled(format!(" {}", text::one_line(tool)), Style::new().bold())];
    for part in parts {
        let style = match part.sign {
            Some('-') => theme.state(State::Failed).not_bold(),
            Some(_) => theme.state(State::Done),
            None => Style::new(),
        };
        lines.push(Line::styled(format!(" {}", text::one_line(&part.label)), theme.muted));
        for line in text::lines(&part.text) {
            for (index, piece) in text::chop(&line, width.saturating_sub(3)).into_iter().enumerate() {
                let gutter = match (index, part.sign) {
                    (0, Some(sign)) => Span::styled(format!(" {sign} "), style),
                    (0, None) => Span::styled(" │ ", theme.muted),
                    _ => Span::styled(" ↪ ", theme.muted),
                };
                lines.push(Line::from(vec![gutter, Span::styled(piece.to_owned(), style)]));
            }
        }
    }
    lines
}

/// Whether some text shows all of a request that matters. A path counts if its file name is there.
pub fn is_shown(parts: &[Part], text: &str) -> bool {
    let shown = squashed(text).replace('│', "");
    parts.iter().filter(|part| part.essential).all(|part| {
        let wanted =
            if part.label.ends_with("_path") { part.text.rsplit('/').next().unwrap_or_default() } else { &part.text };
        wanted.len() <= text.len() && wanted.lines().all(|line| shown.contains(&squashed(line)))
    })
}
