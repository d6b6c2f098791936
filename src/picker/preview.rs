//! What the preview shows, and which part of it.

use std::path::PathBuf;

use ratatui::layout::{Rect, Size};
use ratatui::text::Line;
use unicode_truncate::UnicodeTruncateStr;

use crate::claude::{call, transcript};
use crate::live::transcript_of;
use crate::roster::Row;
use crate::session::{Pane, Part, Process, Reason, State};
use crate::store::{Key, Store};
use crate::text::one_line;
use crate::tmux;
use crate::view::{self, Theme};

const RECENT_MESSAGES: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum View {
    Screen,
    Request,
    Chat,
}

/// The views that a row has, the usual one first.
fn views(row: &Row) -> Vec<View> {
    let request = row.request.as_ref().filter(|request| request.reason != Reason::Elicitation);
    [row.own_screen().map(|_| View::Screen), request.map(|_| View::Request), Some(View::Chat)]
        .into_iter()
        .flatten()
        .collect()
}

/// Where a preview comes from. When this changes, the preview is loaded again at once.
#[derive(Clone, Debug, PartialEq)]
pub struct Source {
    owner: Process,
    state: State,
    view: View,
    pane: Option<Pane>,
    transcript: PathBuf,
    request: Option<(Key, String)>,
    size: Size,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Content {
    source: Source,
    lines: Vec<Line<'static>>,
    /// All of the request that was open when this was loaded.
    parts: Vec<Part>,
}

impl Source {
    pub fn load(&self, store: &Store, theme: &Theme) -> Content {
        let aside = |text: String| vec![Line::styled(format!(" {}", one_line(&text)), theme.muted)];
        let call = self.request.as_ref().and_then(|(key, token)| store.call(key, token));
        let parts = call.as_ref().map(call::parts).unwrap_or_default();
        let lines = match (self.view, &self.pane, call) {
            (View::Screen, Some(pane), _) => match tmux::capture_styled(pane) {
                Ok(screen) => view::screen::lines(screen, self.size.height, theme),
                Err(error) => aside(format!("{error:#}")),
            },
            (View::Request, _, Some(call)) => view::request::lines(&call.tool, &parts, self.size.width.into(), theme),
            (View::Request, ..) => {
                aside(tr!("cts does not have the text of this request.", "この要求の全文は保存されていません。"))
            }
            _ => match &transcript::recent_messages(&self.transcript, RECENT_MESSAGES)[..] {
                [] => aside(tr!("Nothing has been said yet.", "まだ会話はありません。")),
                messages => view::chat::lines(messages, self.size.width.into(), theme),
            },
        };
        Content { source: self.clone(), lines, parts }
    }
}

#[derive(Default)]
pub struct Preview {
    pub content: Option<Content>,
    /// A view that the user chose for one session.
    chosen: Option<(Process, View)>,
    /// What was last drawn, and how many lines down from its usual position.
    drawn: Option<(Process, View)>,
    scrolled: isize,
    window: std::ops::Range<usize>,
}

impl Preview {
    pub fn source(&self, row: &Row, size: Size) -> Source {
        Source {
            owner: row.process(),
            state: row.state,
            view: self.view(row),
            pane: row.own_screen().cloned(),
            transcript: transcript_of(&row.evidence),
            request: row.request.as_ref().map(|request| (Key::of(&row.evidence.origin), request.token.clone())),
            size,
        }
    }

    fn view(&self, row: &Row) -> View {
        let views = views(row);
        self.chosen
            .filter(|(owner, view)| *owner == row.process() && views.contains(view))
            .map_or(views[0], |(_, view)| view)
    }

    pub fn set_view(&mut self, row: &Row, view: View) {
        (self.chosen, self.scrolled) = (Some((row.process(), view)), 0);
    }

    pub fn next_view(&mut self, row: &Row) {
        let (views, now) = (views(row), self.view(row));
        self.set_view(row, views.iter().skip_while(|view| **view != now).nth(1).copied().unwrap_or(views[0]));
    }

    pub fn scroll(&mut self, down: isize) {
        self.scrolled += down;
    }

    /// The content, unless it is another session's or another view's.
    fn content_for(&self, row: &Row) -> Option<&Content> {
        self.content
            .as_ref()
            .filter(|content| (content.source.owner, content.source.view) == (row.process(), self.view(row)))
    }

    /// The token of the row's request, once the preview has caught up with it.
    pub fn request_shown<'a>(&self, row: &'a Row) -> Option<&'a str> {
        let (_, loaded) = self.content_for(row)?.source.request.as_ref()?;
        row.request.as_ref().map(|request| request.token.as_str()).filter(|token| token == loaded)
    }

    /// Whether the user would be approving something that is cut off or not in this view.
    pub fn hides_part_of(&self, row: &Row, area: Rect) -> bool {
        let Some(content) = self.content_for(row).filter(|content| content.source.view != View::Request) else {
            return false;
        };
        let visible = content.lines.get(self.window.clone()).unwrap_or_default().iter();
        let text: Vec<_> =
            visible.map(|line| line.to_string().unicode_truncate(area.width.into()).0.to_owned()).collect();
        row.state != State::Waiting(Reason::Question) && !view::request::is_shown(&content.parts, &text.join("\n"))
    }

    /// The lines in view, and how many more follow. A request starts at its top, all else at its end.
    pub fn window(&mut self, row: &Row, height: usize) -> (&[Line<'static>], usize) {
        let now = (row.process(), self.view(row));
        if self.drawn.replace(now) != Some(now) {
            self.scrolled = 0;
        }
        let Some(length) = self.content_for(row).map(|content| content.lines.len()) else { return (&[], 0) };
        let last_start = length.saturating_sub(height);
        let usual = if now.1 == View::Request { 0 } else { last_start };
        let start = usual.saturating_add_signed(self.scrolled).min(last_start);
        (self.scrolled, self.window) = (start as isize - usual as isize, start..length.min(start + height));
        (self.content_for(row).map_or(&[], |content| &content.lines[self.window.clone()]), last_start - start)
    }
}
