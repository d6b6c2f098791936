//! The threads that feed the picker, so that it never waits for a file or for tmux.

use std::io;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use crossterm::event::{self, Event, KeyCode, KeyEvent, KeyModifiers, MouseEventKind};
use eyre::Result;

use super::past::Results;
use super::preview::{Content, Source};
use crate::action::keyboard;
use crate::live::Live;
use crate::roster::{Roster, Row};
use crate::session::Process;
use crate::store::Store;
use crate::view::Theme;

const GLANCE_EVERY: Duration = Duration::from_millis(400);
const SURVEY_EVERY: Duration = Duration::from_secs(6);
const PREVIEW_EVERY: Duration = Duration::from_millis(600);
/// Right after a key or an action, the preview is loaded this often, and then ever less so.
const PREVIEW_SOONEST: Duration = Duration::from_millis(10);
/// A pause this long ends the keys that were typed ahead. crossterm overlooks waiting keys if its
/// time runs out before it has looked.
const TYPED_AHEAD_GAP: Duration = Duration::from_millis(15);

pub enum News {
    Input(io::Result<Event>),
    Roster(Result<Roster>),
    Preview(Box<Content>),
    Past(Results),
    /// What came of an action, and the session that it answered, if it did.
    Outcome(Option<Process>, Result<String>),
}

enum Wish {
    Show(Option<Source>),
    Type(Box<Row>, String),
    /// The pane is about to change.
    Watch,
}

pub struct Feeds {
    pub news: Sender<News>,
    wishes: Sender<Wish>,
    pokes: Sender<()>,
    wanted: Option<Source>,
    actions: Vec<JoinHandle<()>>,
}

/// The threads' ends of the channels. They start after the first frame, which has no core to spare.
pub struct Idle(Sender<News>, Receiver<Wish>, Receiver<()>);

impl Idle {
    pub fn start(self, live: Live, typed_ahead: bool, theme: Theme) {
        let Self(news, wishes, pokes) = self;
        let (previews, rosters, store) = (news.clone(), news.clone(), live.store.clone());
        thread::spawn(move || feed_previews(&wishes, &previews, &store, &theme));
        thread::spawn(move || feed_rosters(live, &pokes, &rosters));
        thread::spawn(move || feed_input(typed_ahead, &news));
    }
}

impl Feeds {
    pub fn new() -> (Self, Idle, Receiver<News>) {
        let ((news, arrivals), (wishes, wished), (pokes, poked)) = (mpsc::channel(), mpsc::channel(), mpsc::channel());
        (
            Self { news: news.clone(), wishes, pokes, wanted: None, actions: Vec::new() },
            Idle(news, wished, poked),
            arrivals,
        )
    }

    pub fn preview(&mut self, source: Option<Source>) {
        if self.wanted != source {
            self.wanted.clone_from(&source);
            self.wishes.send(Wish::Show(source)).ok();
        }
    }

    /// Keys go through the preview's thread, which keeps them in order and then looks for the echo.
    pub fn type_into(&self, row: &Row, input: String) {
        if !input.is_empty() {
            self.wishes.send(Wish::Type(Box::new(row.clone()), input)).ok();
        }
    }

    pub fn act(&mut self, answered: Option<Process>, act: impl FnOnce() -> Result<String> + Send + 'static) {
        let (news, wishes, pokes) = (self.news.clone(), self.wishes.clone(), self.pokes.clone());
        self.actions.push(thread::spawn(move || {
            news.send(News::Outcome(answered, act())).ok();
            wishes.send(Wish::Watch).ok();
            pokes.send(()).ok();
        }));
    }

    /// Waits for the actions under way, so that none is left half done.
    pub fn finish(self) {
        self.actions.into_iter().for_each(|action| drop(action.join()));
    }
}

fn feed_input(mut typed_ahead: bool, news: &Sender<News>) -> Option<()> {
    let line_feed = Event::Key(KeyEvent::new(KeyCode::Char('j'), KeyModifiers::CONTROL));
    loop {
        let event = match event::read() {
            // Before raw mode, the terminal turned Enter into a line feed.
            Ok(event) if typed_ahead && event == line_feed => Ok(Event::Key(KeyCode::Enter.into())),
            other => other,
        };
        if !matches!(&event, Ok(Event::Mouse(mouse)) if mouse.kind == MouseEventKind::Moved) {
            news.send(News::Input(event)).ok()?;
        }
        typed_ahead = typed_ahead && event::poll(TYPED_AHEAD_GAP).unwrap_or(false);
    }
}

fn feed_rosters(mut live: Live, pokes: &Receiver<()>, news: &Sender<News>) -> Option<()> {
    loop {
        news.send(News::Roster(live.survey())).ok()?;
        let (surveyed, mut skipped) = (Instant::now(), false);
        while pokes.recv_timeout(GLANCE_EVERY) == Err(RecvTimeoutError::Timeout) && surveyed.elapsed() < SURVEY_EVERY {
            // While no file changes, every other glance is enough to notice a process that has died.
            skipped = !skipped && !live.pulse().1;
            if !skipped {
                news.send(News::Roster(live.glance())).ok()?;
            }
        }
    }
}

fn feed_previews(wishes: &Receiver<Wish>, news: &Sender<News>, store: &Store, theme: &Theme) -> Option<()> {
    let (mut source, mut last, mut stirred) = (None::<Source>, None, None::<Instant>);
    loop {
        let pause = stirred.map_or(PREVIEW_EVERY, |at| (at.elapsed() / 8).clamp(PREVIEW_SOONEST, PREVIEW_EVERY));
        let first = match wishes.recv_timeout(pause) {
            Err(RecvTimeoutError::Disconnected) => return None,
            wish => wish.ok(),
        };
        for wish in first.into_iter().chain(wishes.try_iter()) {
            match wish {
                Wish::Show(wanted) => source = wanted,
                Wish::Watch => stirred = Some(Instant::now()),
                Wish::Type(row, input) => {
                    stirred = Some(Instant::now());
                    if let Err(error) = keyboard::type_into(&row, &input) {
                        news.send(News::Outcome(None, Err(error))).ok()?;
                    }
                }
            }
        }
        if let Some(content) = source.as_ref().and_then(|source| source.load(last.as_ref(), store, theme)) {
            last = Some(content.clone());
            news.send(News::Preview(Box::new(content))).ok()?;
        }
    }
}
