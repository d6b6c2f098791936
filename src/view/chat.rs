//! A conversation as a chat.

use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::Theme;
use crate::session::Message;
use crate::text::{self, Fit};

pub fn lines(messages: &[Message], width: usize, theme: &Theme) -> Vec<Line<'static>> {
    let mut lines = Vec::new();
    for message in messages {
        let (mark, style, said) = match message {
            Message::User(said) => (Span::styled("❯ ", theme.accent), Style::new().bold(), said),
            Message::Assistant(said) => (Span::raw("● "), Style::new(), said),
            Message::Call(call) => {
                let call = Fit::start(&text::one_line(call), width.saturating_sub(4)).to_string();
                lines.push(Line::styled(format!("  ⎿ {call}"), theme.muted));
                continue;
            }
        };
        lines.push(Line::default());
        let mut mark = Some(mark);
        for piece in text::lines(said).flat_map(|line| text::wrap(&line, width.saturating_sub(2))) {
            lines.push(Line::from(vec![mark.take().unwrap_or(Span::raw("  ")), Span::styled(piece, style)]));
        }
    }
    lines
}
