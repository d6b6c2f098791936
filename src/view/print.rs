//! Styled lines as a string, for output that is no full screen.

use ratatui::backend::IntoCrossterm;
use ratatui::text::Line;

pub fn ansi(line: &Line) -> String {
    let spans = line.spans.iter().map(|span| {
        let style = line.style.patch(span.style);
        // crossterm writes each removed attribute as a code of its own.
        let style = ratatui::style::Style { sub_modifier: ratatui::style::Modifier::empty(), ..style };
        style.into_crossterm().apply(&span.content).to_string()
    });
    spans.collect()
}
