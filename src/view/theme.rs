//! Marks and colours. The defaults are the terminal's own, so they suit dark and light alike.

use jiff::Timestamp;
use ratatui::style::{Color, Style};
use ratatui::text::{Line, Span};

use crate::session::State;

#[derive(Clone, Copy, Debug, Default)]
pub struct Theme {
    waiting: Style,
    failed: Style,
    done: Style,
    running: Style,
    pub muted: Style,
    pub accent: Style,
    /// False under `NO_COLOR`.
    coloured: bool,
}

impl Theme {
    pub fn new(colour_of: impl Fn(&str) -> Option<Color>, background: Option<Color>, coloured: bool) -> Self {
        let style = |role| colour_of(role).filter(|_| coloured).and_then(|colour| legible(colour, background));
        Self {
            waiting: style("waiting").unwrap_or_default().bold(),
            failed: style("failed").unwrap_or_default().bold(),
            done: style("done").unwrap_or_default(),
            running: style("running").unwrap_or_default(),
            // Bright black, the usual choice, is the background itself in some palettes.
            muted: style("muted").unwrap_or(Style::new().dim()),
            accent: style("accent").unwrap_or_default(),
            coloured,
        }
    }

    pub fn state(&self, state: State) -> Style {
        match state {
            State::Waiting(_) => self.waiting,
            State::Failed => self.failed,
            State::Done => self.done,
            State::Running => self.running,
            State::Idle => self.muted,
        }
    }

    pub fn mark(&self, state: State) -> Span<'static> {
        Span::styled(mark(state), self.state(state))
    }

    /// A style from elsewhere, without its colours under `NO_COLOR`.
    pub fn tone_down(&self, style: Style) -> Style {
        if self.coloured { style } else { Style { fg: None, bg: None, ..style } }
    }

    /// A row behind the two cells that say whether it is selected. A background would have to know the terminal's.
    pub fn with_gutter(&self, mut line: Line<'static>, selected: bool) -> Line<'static> {
        if selected {
            line.spans.iter_mut().for_each(|span| span.style = span.style.not_dim().bold());
        }
        line.spans.insert(0, Span::styled(if selected { "▌ " } else { "  " }, self.accent));
        line
    }

    /// For the letters that a query matched.
    pub fn matched(&self) -> Style {
        self.accent.underlined().not_dim()
    }
}

/// None of the default colours can be read on tmux's own status line, which is green.
fn legible(colour: Color, background: Option<Color>) -> Option<Style> {
    match (colour, background) {
        (Color::Magenta | Color::Red, Some(Color::Green)) => Some(Style::new().fg(colour).bg(Color::Black)),
        (Color::Blue, Some(Color::Green)) => None,
        _ => (Some(colour) != background).then(|| Style::new().fg(colour)),
    }
}

pub fn mark(state: State) -> &'static str {
    match state {
        State::Waiting(_) => "◆",
        State::Failed => "✗",
        State::Done => "✓",
        State::Running => "⠹",
        State::Idle => "○",
    }
}

/// The mark, which for a running session turns with the clock.
pub fn moving_mark(state: State, now: Timestamp) -> &'static str {
    const FRAMES: [&str; 10] = ["⠋", "⠙", "⠹", "⠸", "⠼", "⠴", "⠦", "⠧", "⠇", "⠏"];
    if state == State::Running { FRAMES[(now.as_millisecond() / 200).rem_euclid(10) as usize] } else { mark(state) }
}
