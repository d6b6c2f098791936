//! What the preview shows, and which part of it.

use std::path::PathBuf;

use ratatui::layout::Size;
use ratatui::text::Line;
use unicode_truncate::UnicodeTruncateStr;

use super::reading;
use crate::claude::call;
use crate::history::Query;
use crate::live::transcript_of;
use crate::roster::Row;
use crate::session::{Conversation, Pane, Part, Reason, SessionId, State};
use crate::store::{Key, Store};
use crate::text::one_line;
use crate::tmux;
use crate::view::{self, Theme};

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
    owner: SessionId,
    state: Option<State>,
    view: View,
    pane: Option<Pane>,
    transcript: PathBuf,
    query: Query,
    request: Option<(Key, String)>,
    size: Size,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Content {
    source: Source,
    lines: Vec<Line<'static>>,
    /// The line to start at, if not the end.
    start: Option<usize>,
    /// All of the request that was open when this was loaded.
    parts: Vec<Part>,
    transcript_size: u64,
}

impl Source {
    pub fn of_conversation(conversation: &Conversation, query: &Query, size: Size) -> Self {
        let (owner, transcript) = (conversation.id.clone(), conversation.transcript.clone());
        Self { owner, state: None, view: View::Chat, pane: None, transcript, query: query.clone(), request: None, size }
    }

    /// Nothing, if the result would be `last` again.
    pub fn load(&self, last: Option<&Content>, store: &Store, theme: &Theme) -> Option<Content> {
        let transcript_size =
            if self.view == View::Chat { self.transcript.metadata().map_or(0, |file| file.len()) } else { 0 };
        if self.view != View::Screen
            && last.is_some_and(|last| (&last.source, last.transcript_size) == (self, transcript_size))
        {
            return None;
        }
        let aside = |text: String| (vec![Line::styled(format!(" {}", one_line(&text)), theme.muted)], None);
        let call = self.request.as_ref().and_then(|(key, token)| store.call(key, token));
        let parts = call.as_ref().map(call::parts).unwrap_or_default();
        let (lines, start) = match (self.view, &self.pane, call) {
            (View::Screen, Some(pane), _) => match tmux::capture_styled(pane) {
                Ok(screen) => (view::screen::lines(screen, self.size.height, theme), None),
                Err(error) => aside(format!("{error:#}")),
            },
            (View::Request, _, Some(call)) => {
                (view::request::lines(&call.tool, &parts, self.size.width.into(), theme), Some(0))
            }
            (View::Request, ..) => {
                aside(tr!("cts does not have the text of this request.", "この要求の全文は保存されていません。"))
            }
            _ => match reading::chat(&self.transcript, &self.query, self.size.width.into(), theme) {
                (lines, _) if lines.is_empty() => aside(tr!("Nothing has been said yet.", "まだ会話はありません。")),
                chat => chat,
            },
        };
        Some(Content { source: self.clone(), lines, start, parts, transcript_size })
            .filter(|content| Some(content) != last)
    }
}

#[derive(Default)]
pub struct Preview {
    pub content: Option<Content>,
    /// A view that the user chose for one session.
    chosen: Option<(SessionId, View)>,
    /// What was last drawn, and how many lines down from its usual position.
    drawn: Option<(SessionId, View, Query)>,
    scrolled: isize,
    window: std::ops::Range<usize>,
}

impl Preview {
    pub fn source(&self, row: &Row, size: Size) -> Source {
        Source {
            owner: row.id().clone(),
            state: Some(row.state),
            view: self.view(row),
            pane: row.own_screen().cloned(),
            transcript: transcript_of(&row.evidence),
            query: Query::default(),
            request: row.request.as_ref().map(|request| (Key::of(&row.evidence.origin), request.token.clone())),
            size,
        }
    }

    fn view(&self, row: &Row) -> View {
        let views = views(row);
        self.chosen
            .as_ref()
            .filter(|(owner, view)| owner == row.id() && views.contains(view))
            .map_or(views[0], |(_, view)| *view)
    }

    pub fn set_view(&mut self, row: &Row, view: View) {
        (self.chosen, self.scrolled) = (Some((row.id().clone(), view)), 0);
    }

    pub fn next_view(&mut self, row: &Row) {
        let (views, now) = (views(row), self.view(row));
        self.set_view(row, views.iter().skip_while(|view| **view != now).nth(1).copied().unwrap_or(views[0]));
    }

    pub fn scroll(&mut self, down: isize) {
        self.scrolled += down;
    }

    /// The content, unless it is another session's or another view's.
    fn content_for(&self, wanted: &Source) -> Option<&Content> {
        let key = |source: &'_ Source| (source.owner.clone(), source.view, source.pane.clone());
        self.content.as_ref().filter(|content| key(&content.source) == key(wanted))
    }

    /// The token of the request, once the preview has caught up with it.
    pub fn request_shown<'a>(&self, wanted: &'a Source) -> Option<&'a str> {
        let (_, token) = wanted.request.as_ref()?;
        (self.content_for(wanted)?.source.request == wanted.request).then_some(token)
    }

    /// Whether the user would be approving something that is cut off or not in this view.
    pub fn hides_part_of(&self, wanted: &Source) -> bool {
        let Some(content) = self.content_for(wanted).filter(|_| wanted.view != View::Request) else { return false };
        let visible = content.lines.get(self.window.clone()).unwrap_or_default().iter();
        let text: Vec<_> =
            visible.map(|line| line.to_string().unicode_truncate(wanted.size.width.into()).0.to_owned()).collect();
        wanted.state != Some(State::Waiting(Reason::Question))
            && !view::request::is_shown(&content.parts, &text.join("\n"))
    }

    /// The lines in view, and how many more follow.
    pub fn window(&mut self, wanted: &Source) -> (&[Line<'static>], usize) {
        let now = (wanted.owner.clone(), wanted.view, wanted.query.clone());
        if self.drawn.replace(now) != self.drawn {
            self.scrolled = 0;
        }
        let Some((length, start)) = self.content_for(wanted).map(|content| (content.lines.len(), content.start)) else {
            return (&[], 0);
        };
        let height = usize::from(wanted.size.height);
        let last_start = length.saturating_sub(height);
        let usual = start.unwrap_or(last_start).min(last_start);
        let start = usual.saturating_add_signed(self.scrolled).min(last_start);
        (self.scrolled, self.window) = (start as isize - usual as isize, start..length.min(start + height));
        (self.content_for(wanted).map_or(&[], |content| &content.lines[self.window.clone()]), last_start - start)
    }
}
