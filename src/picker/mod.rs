//! The picker: its loop, and what each key does.

mod browse;
mod draw;
mod feeds;
mod footer;
mod guard;
mod keys;
mod list;
mod mode;
mod preview;
mod search;
mod terminal;

use std::collections::VecDeque;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use crossterm::event::Event;
use eyre::Result;
use tui_input::Input;

use crate::action::Client;
use crate::live::Live;
use crate::roster::{Roster, Row};
use crate::session::{Pane, Process};
use crate::store::Store;
use crate::text::one_line;
use crate::view::Theme;
use draw::Areas;
use feeds::{Feeds, News};
use guard::Guard;
use list::{List, Selection};
use mode::Mode;
use preview::Preview;
use terminal::Screen;

/// How long early keys wait for the first survey, without which a query would miss branches and
/// tmux names.
const SURVEY_PATIENCE: Duration = Duration::from_millis(400);
/// Matching takes time in proportion to the query, so a stray paste is cut to this many characters.
const MAX_QUERY: usize = 256;

struct Picker {
    store: Store,
    client: Option<Client>,
    theme: Theme,
    feeds: Feeds,
    query: Input,
    list: List,
    preview: Preview,
    mode: Mode,
    /// Shown until the next key.
    notice: Option<Notice>,
    areas: Areas,
    guard: Guard,
    /// The session whose answer is on its way.
    answering: Option<Process>,
    last_click: Option<(Instant, u16)>,
}

struct Notice {
    text: String,
    is_error: bool,
}

enum Flow {
    Stay,
    Redraw,
    /// With the pane to attach to, if there is no client to move.
    Leave(Option<Pane>),
}

/// Runs the picker. With no client to move, it returns the chosen pane.
pub fn run(mut live: Live, client: Option<Client>, theme: Theme, query: &str) -> Result<Option<Pane>> {
    let mut screen = Screen::enter()?;
    let (feeds, idle, news) = Feeds::new();
    let mut picker = Picker {
        store: live.store.clone(),
        client,
        theme,
        feeds,
        query: Input::new(one_line(query).chars().take(MAX_QUERY).collect()),
        list: List::default(),
        preview: Preview::default(),
        mode: Mode::Browse,
        notice: None,
        areas: Areas::default(),
        guard: Guard::default(),
        answering: None,
        last_click: None,
    };
    picker.list.restart(live.glance()?, picker.query.value());
    picker.show(&mut screen)?;
    idle.start(live, screen.typed_ahead, theme);
    let mut pending = picker.await_survey(&news, &mut screen)?;
    loop {
        while let Some(item) = pending.pop_front().or_else(|| news.try_recv().ok()) {
            match picker.take(item)? {
                Flow::Stay => {}
                Flow::Redraw => screen.clear()?,
                Flow::Leave(pane) => {
                    picker.feeds.finish();
                    return Ok(pane);
                }
            }
        }
        picker.show(&mut screen)?;
        pending.push_back(news.recv()?);
    }
}

impl Picker {
    fn show(&mut self, screen: &mut Screen) -> Result<()> {
        screen.draw(|frame| self.draw(frame))?;
        let row = self.list.selected();
        self.guard.show(row.and_then(|row| self.preview.request_shown(row)), Instant::now());
        self.feeds.preview(row.map(|row| self.preview.source(row, self.areas.preview.as_size())));
        Ok(())
    }

    /// Returns the input that arrived meanwhile.
    fn await_survey(&mut self, news: &Receiver<News>, screen: &mut Screen) -> Result<VecDeque<News>> {
        let (deadline, mut held) = (Instant::now() + SURVEY_PATIENCE, VecDeque::new());
        while let Ok(item) = news.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
            match item {
                News::Roster(Ok(roster)) => {
                    self.list.restart(roster, self.query.value());
                    break;
                }
                News::Preview(content) => {
                    self.preview.content = Some(*content);
                    self.show(screen)?;
                }
                other => held.push_back(other),
            }
        }
        Ok(held)
    }

    fn take(&mut self, news: News) -> Result<Flow> {
        match news {
            News::Roster(Ok(roster)) => self.refresh(roster),
            News::Roster(Err(error)) => self.tell(Err(error)),
            News::Preview(content) => self.preview.content = Some(*content),
            News::Outcome(process, outcome) => {
                if self.answering.take_if(|answered| *answered == process).is_some() && outcome.is_ok() {
                    self.list.advance_from(process);
                }
                self.tell(outcome);
            }
            News::Input(event) => {
                let event = event?;
                if matches!(event, Event::Key(_)) {
                    self.notice = None;
                }
                return Ok(if matches!(self.mode, Mode::Browse) { self.browse(&event) } else { self.in_mode(&event) });
            }
        }
        Ok(Flow::Stay)
    }

    fn refresh(&mut self, roster: Roster) {
        if self.list.refresh(roster, self.query.value()) == Selection::Ended && self.notice.is_none() {
            self.tell(Ok(tr!("That session has ended.", "そのセッションは終了しました。")));
        }
    }

    fn tell(&mut self, outcome: Result<String>) {
        let is_error = outcome.is_err();
        self.notice = Some(Notice { text: outcome.unwrap_or_else(|error| format!("{error:#}")), is_error });
    }

    /// Acts on a row without holding the picker up. What comes of it becomes the notice.
    fn in_background(&mut self, row: &Row, act: impl FnOnce(&Store, &Row) -> Result<String> + Send + 'static) {
        let (store, row) = (self.store.clone(), row.clone());
        self.tell(Ok("…".into()));
        self.feeds.act(row.process(), move || act(&store, &row));
    }
}
