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
        for line in text::lines(&revealed(&part.text)) {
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

/// Spells out, as the client does, the characters that take no room or pass for a space.
fn revealed(text: &str) -> String {
    let hides = |c| {
        matches!(c, '\r' | '\u{a0}' | '\u{ad}' | '\u{2000}'..='\u{200c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202f}')
            || matches!(c, '\u{205f}'..='\u{206f}' | '\u{feff}' | '\u{e0000}'..='\u{e007f}')
    };
    text.chars().map(|c| if hides(c) { format!("<U+{:04X}>", u32::from(c)) } else { c.to_string() }).collect()
}

/// Whether some text shows all of a request that matters. A path counts if its file name is there.
pub fn is_shown(parts: &[Part], text: &str) -> bool {
    let shown = squashed(text).replace('│', "");
    parts.iter().filter(|part| part.essential).all(|part| {
        let wanted =
            if part.label.ends_with("_path") { part.text.rsplit('/').next().unwrap_or_default() } else { &part.text };
        // In order, or a line that is cut off would pass for shown wherever a later line quotes it.
        wanted.lines().try_fold(shown.as_str(), |rest, line| Some(rest.split_once(&squashed(line))?.1)).is_some()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_that_is_cut_off_is_not_shown_by_a_later_mention() {
        let text = "rm -r data\necho never rm -r data".into();
        let command = [Part { label: "command".into(), text, sign: None, essential: true }];
        assert!(is_shown(&command, " │ rm -r data\n │ echo never rm\n │ -r data"));
        assert!(!is_shown(&command, " │ echo never rm -r data\n Do you want to proceed?"));
    }

    #[test]
    fn hidden_characters_are_spelled_out() {
        assert_eq!(revealed("a\u{200b}b\r\n請求書"), "a<U+200B>b<U+000D>\n請求書");
    }
}
