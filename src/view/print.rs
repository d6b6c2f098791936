//! Styled lines as a string, for output that is no full screen.

use ratatui::backend::IntoCrossterm;
use ratatui::style::{Color, Modifier, Style};
use ratatui::text::{Line, Span};

pub fn ansi(line: &Line) -> String {
    let spans = line.spans.iter().map(|span| {
        let style = line.style.patch(span.style);
        // crossterm writes each removed attribute as a code of its own.
        let style = Style { sub_modifier: Modifier::empty(), ..style };
        style.into_crossterm().apply(&span.content).to_string()
    });
    spans.collect()
}

/// With tmux's own style codes. The text must be cts's own, since it is not escaped.
pub fn tmux(line: &Line) -> String {
    let span = |span: &Span| match (span.style.fg, span.style.add_modifier.contains(Modifier::DIM)) {
        (Some(colour), _) => format!("#[fg={}]{}#[fg=default]", tmux_colour(colour), span.content),
        (None, true) => format!("#[dim]{}#[nodim]", span.content),
        (None, false) => span.content.to_string(),
    };
    let on_ground = |own: &Span| match own.style.bg {
        Some(ground) => format!("#[bg={}]{}#[bg=default]", tmux_colour(ground), span(own)),
        None => span(own),
    };
    line.spans.iter().map(on_ground).collect()
}

fn tmux_colour(colour: Color) -> String {
    match colour {
        Color::Reset => "default".into(),
        Color::Gray => "white".into(),
        Color::DarkGray => "brightblack".into(),
        Color::White => "brightwhite".into(),
        Color::Indexed(index) => format!("colour{index}"),
        other => other.to_string().to_lowercase().replace("light", "bright"),
    }
}
