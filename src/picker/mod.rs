//! The picker: its state and its loop.

mod browse;
mod draw;
mod editor;
mod feeds;
mod footer;
mod guard;
mod keys;
mod list;
mod mode;
mod past;
mod preview;
mod reading;
mod search;

use std::collections::VecDeque;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use crossterm::event::Event;
use eyre::Result;
use tui_input::Input;

use crate::action::{Client, restore};
use crate::live::{Live, conversation_of};
use crate::roster::{Roster, Row};
use crate::session::{Conversation, Label, Pane, Process, Seat};
use crate::store::Store;
use crate::terminal::Screen;
use crate::text::one_line;
use crate::view::Theme;
use draw::Areas;
use feeds::{Feeds, News};
use guard::Guard;
use list::List;
use mode::Mode;
use past::Past;
use preview::{Preview, Source};

/// How long early keys wait for the first survey, without which a query would miss branches and
/// tmux names.
const SURVEY_PATIENCE: Duration = Duration::from_millis(400);
const REACTION: Duration = Duration::from_millis(150);
/// Matching takes time in proportion to the query, so a stray paste is cut to this many characters.
const MAX_QUERY: usize = 256;

struct Picker {
    store: Store,
    client: Option<Client>,
    theme: Theme,
    feeds: Feeds,
    query: Input,
    list: List,
    /// The history, once it has been asked for, and whether it is the list on show.
    past: Option<Past>,
    in_history: bool,
    /// The sessions that went down with tmux.
    lost: Vec<Seat>,
    /// Enter came before the results of its query.
    opens_when_found: bool,
    preview: Preview,
    mode: Mode,
    /// Shown until the next key.
    notice: Option<Notice>,
    areas: Areas,
    guard: Guard,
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
pub fn run(
    mut live: Live,
    client: Option<Client>,
    theme: Theme,
    query: &str,
    in_history: bool,
) -> Result<Option<Pane>> {
    let mut screen = Screen::enter()?;
    let (feeds, idle, news) = Feeds::new();
    let mut picker = Picker {
        store: live.store.clone(),
        client,
        theme,
        feeds,
        query: Input::new(one_line(query).chars().take(MAX_QUERY).collect()),
        list: List::default(),
        past: None,
        in_history: false,
        lost: Vec::new(),
        opens_when_found: false,
        preview: Preview::default(),
        mode: Mode::Browse,
        notice: None,
        areas: Areas::default(),
        guard: Guard::default(),
        last_click: None,
    };
    if in_history {
        picker.switch();
    }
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
        let source = self.source();
        self.guard.show(source.as_ref().and_then(|source| self.preview.request_shown(source)), Instant::now());
        self.feeds.preview(source);
        Ok(())
    }

    /// The history, while it is on show.
    fn history(&self) -> Option<&Past> {
        self.past.as_ref().filter(|_| self.in_history)
    }

    /// The selected row of the live list, while that is on show.
    fn row(&self) -> Option<&Row> {
        self.list.selected().filter(|_| !self.in_history)
    }

    /// The selected conversation, in either list.
    fn conversation(&self) -> Option<(Conversation, &Label)> {
        match self.history() {
            Some(past) => past.selected().map(|found| (Conversation::clone(&found.conversation), &found.label)),
            None => self.row().map(|row| (conversation_of(&row.evidence), &row.evidence.label)),
        }
    }

    fn source(&self) -> Option<Source> {
        let size = self.areas.preview.as_size();
        match self.history() {
            Some(past) => past.selected().map(|found| Source::of_conversation(&found.conversation, &past.query, size)),
            None => self.row().map(|row| self.preview.source(row, size)),
        }
    }

    /// Returns the input that arrived meanwhile.
    fn await_survey(&mut self, news: &Receiver<News>, screen: &mut Screen) -> Result<VecDeque<News>> {
        let (painted, mut held) = (Instant::now(), VecDeque::new());
        while let Ok(item) = news.recv_timeout(SURVEY_PATIENCE.saturating_sub(painted.elapsed())) {
            match item {
                News::Roster(Ok(roster)) => {
                    // Once the user has had time to see which row is selected, it must stay that one.
                    if painted.elapsed() < REACTION || !self.query.value().is_empty() {
                        self.list.restart(roster, self.query.value());
                    } else {
                        self.refresh(roster);
                    }
                    self.lost = restore::lost(&self.store);
                    break;
                }
                News::Preview(_) | News::Past(_) => {
                    self.take(item)?;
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
            News::Past(results) => {
                if let Some(past) = &mut self.past {
                    past.take(results);
                }
                if self.opens_when_found {
                    return Ok(self.open());
                }
            }
            News::Outcome(answered, outcome) => {
                if let Some(process) = answered.filter(|_| outcome.is_ok()) {
                    self.list.advance_from(process);
                }
                self.history().inspect(|past| past.rescan());
                self.tell(outcome);
            }
            News::Input(event) => {
                let event = event?;
                if matches!(event, Event::Key(_)) {
                    (self.notice, self.opens_when_found) = (None, false);
                }
                return Ok(if matches!(self.mode, Mode::Browse) { self.browse(&event) } else { self.in_mode(&event) });
            }
        }
        Ok(Flow::Stay)
    }

    fn refresh(&mut self, roster: Roster) {
        if roster.rows.len() != self.list.roster.rows.len() || !self.lost.is_empty() {
            self.lost = restore::lost(&self.store);
        }
        if self.list.refresh(roster, self.query.value()) && self.notice.is_none() && !self.in_history {
            self.tell(Ok(tr!("That session has ended.", "そのセッションは終了しました。")));
        }
    }

    fn tell(&mut self, outcome: Result<String>) {
        let is_error = outcome.is_err();
        self.notice = Some(Notice { text: outcome.unwrap_or_else(|error| format!("{error:#}")), is_error });
    }

    /// Acts without holding the picker up. What comes of it becomes the notice.
    fn in_background(
        &mut self,
        answered: Option<Process>,
        act: impl FnOnce(&Store) -> Result<String> + Send + 'static,
    ) {
        let store = self.store.clone();
        self.tell(Ok("…".into()));
        self.feeds.act(answered, move || act(&store));
    }
}
