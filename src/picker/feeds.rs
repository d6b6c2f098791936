//! The threads that feed the picker, so that it never waits for a file or for tmux.

use std::io;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use crossterm::event::{self, Event, KeyCode, KeyEvent, KeyModifiers, MouseEventKind};
use eyre::Result;

use super::preview::{Content, Source};
use crate::live::Live;
use crate::roster::Roster;
use crate::view::Theme;

const GLANCE_EVERY: Duration = Duration::from_millis(400);
const SURVEY_EVERY: Duration = Duration::from_secs(4);
const PREVIEW_EVERY: Duration = Duration::from_millis(500);

pub enum News {
    Input(io::Result<Event>),
    Roster(Result<Roster>),
    Preview(Content),
}

pub struct Feeds {
    wanted: Sender<Option<Source>>,
}

impl Feeds {
    pub fn start(live: Live, first: Option<Source>, typed_ahead: bool, news: Sender<News>, theme: Theme) -> Self {
        let (wanted, wishes) = mpsc::channel();
        let (previews, rosters) = (news.clone(), news.clone());
        thread::spawn(move || feed_previews(first, &wishes, &previews, &theme));
        thread::spawn(move || feed_rosters(live, &rosters));
        thread::spawn(move || feed_input(typed_ahead, &news));
        Self { wanted }
    }

    pub fn preview(&self, source: Option<Source>) {
        self.wanted.send(source).ok();
    }
}

fn feed_input(mut typed_ahead: bool, news: &Sender<News>) -> Option<()> {
    let line_feed = Event::Key(KeyEvent::new(KeyCode::Char('j'), KeyModifiers::CONTROL));
    loop {
        typed_ahead = typed_ahead && event::poll(Duration::from_millis(1)).unwrap_or(false);
        let event = match event::read() {
            // Before raw mode, the terminal turned Enter into a line feed.
            Ok(event) if typed_ahead && event == line_feed => Ok(Event::Key(KeyCode::Enter.into())),
            Ok(Event::Mouse(mouse)) if mouse.kind == MouseEventKind::Moved => continue,
            other => other,
        };
        news.send(News::Input(event)).ok()?;
    }
}

fn feed_rosters(mut live: Live, news: &Sender<News>) -> Option<()> {
    loop {
        news.send(News::Roster(live.survey())).ok()?;
        let surveyed = Instant::now();
        loop {
            thread::sleep(GLANCE_EVERY);
            if surveyed.elapsed() >= SURVEY_EVERY {
                break;
            }
            news.send(News::Roster(live.glance())).ok()?;
        }
    }
}

fn feed_previews(
    mut source: Option<Source>,
    wishes: &mpsc::Receiver<Option<Source>>,
    news: &Sender<News>,
    theme: &Theme,
) -> Option<()> {
    let mut last = None;
    loop {
        let content = source.as_ref().map(|source| source.load(theme));
        if content != last {
            last.clone_from(&content);
            content.map_or(Ok(()), |content| news.send(News::Preview(content))).ok()?;
        }
        let due = Instant::now() + PREVIEW_EVERY;
        loop {
            match wishes.recv_timeout(due.saturating_duration_since(Instant::now())) {
                Ok(wish) => {
                    let wish = wishes.try_iter().last().unwrap_or(wish);
                    if std::mem::replace(&mut source, wish) != source {
                        break;
                    }
                }
                Err(RecvTimeoutError::Timeout) => break,
                Err(RecvTimeoutError::Disconnected) => return None,
            }
        }
    }
}
