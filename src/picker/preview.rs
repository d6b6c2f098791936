//! What the preview shows, and which part of it.

use std::path::PathBuf;

use ratatui::text::Line;

use crate::claude::transcript;
use crate::live::transcript_of;
use crate::roster::Row;
use crate::session::{Pane, Process, State};
use crate::text::one_line;
use crate::tmux::{self, Colour};
use crate::view::{self, Theme};

const RECENT_MESSAGES: usize = 40;

/// Where a preview comes from. When this changes, the preview is loaded again at once.
#[derive(Clone, Debug, PartialEq)]
pub struct Source {
    owner: Process,
    state: State,
    kind: Kind,
}

#[derive(Clone, Debug, PartialEq)]
enum Kind {
    Screen(Pane),
    Chat { transcript: PathBuf, width: u16 },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Content {
    owner: Process,
    lines: Vec<Line<'static>>,
}

impl Source {
    pub fn of(row: &Row, width: u16) -> Self {
        let kind = match row.own_screen() {
            Some(pane) => Kind::Screen(pane.clone()),
            None => Kind::Chat { transcript: transcript_of(&row.evidence), width },
        };
        Self { owner: row.process(), state: row.state, kind }
    }

    pub fn load(&self, theme: &Theme) -> Content {
        let aside = |text: String| vec![Line::styled(one_line(&text), theme.muted)];
        let lines = match &self.kind {
            Kind::Screen(pane) => match tmux::capture(pane, Colour::Keep) {
                Ok(capture) => view::screen::lines(&capture, theme),
                Err(error) => aside(format!("{error:#}")),
            },
            Kind::Chat { transcript, width } => match &transcript::recent_messages(transcript, RECENT_MESSAGES)[..] {
                [] => aside(tr!("Nothing has been said yet.", "まだ会話はありません。")),
                messages => view::chat::lines(messages, (*width).into(), theme),
            },
        };
        Content { owner: self.owner, lines }
    }
}

#[derive(Default)]
pub struct Preview {
    pub content: Option<Content>,
    /// The session last drawn, and how many lines its view is from the bottom.
    shown: Option<Process>,
    raised: usize,
}

impl Preview {
    pub fn scroll(&mut self, down: isize) {
        self.raised = self.raised.saturating_add_signed(-down);
    }

    /// The lines in view. Another session's are never shown under this one's name.
    pub fn window(&mut self, row: &Row, height: usize) -> &[Line<'static>] {
        if self.shown.replace(row.process()) != Some(row.process()) {
            self.raised = 0;
        }
        let Some(Content { lines, .. }) = self.content.as_ref().filter(|content| content.owner == row.process()) else {
            return &[];
        };
        self.raised = self.raised.min(lines.len().saturating_sub(height));
        let end = lines.len() - self.raised;
        &lines[end.saturating_sub(height)..end]
    }
}
