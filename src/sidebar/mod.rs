//! The sidebar: the program in each of its panes. One that nobody can see sleeps until tmux sends it a key.

mod draw;
mod plan;
pub mod windows;

use std::io;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use crossterm::event::{self, Event, KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEventKind};
use eyre::{OptionExt, Result};
use jiff::Timestamp;

use crate::action::{Client, jump};
use crate::live::{A_MOMENT, Live};
use crate::roster::{Direction, Rank, Roster, Row};
use crate::session::{Pane, Process, State};
use crate::terminal::Screen;
use crate::tmux::names::FRESH;
use crate::tmux::options::Options;
use crate::tmux::{Call, bindings};
use crate::view::{Cells, Cursor, Theme, moving_mark};
use crate::{env, process};

const TICK_MILLIS: u64 = 100;
/// A process that dies changes no file, and a tmux window that is renamed fires no hook of ours.
const GLANCE_EVERY: Duration = Duration::from_secs(1);
const SURVEY_EVERY: Duration = Duration::from_secs(5);

struct Sidebar {
    pane: Pane,
    live: Live,
    options: Options,
    theme: Theme,
    roster: Roster,
    cells: Vec<Cells>,
    /// Indices of rows, in tmux's order.
    order: Vec<usize>,
    cursor: Cursor<Process>,
    /// The first line in view, and the position of the row on each line as last drawn.
    top: usize,
    lines: Vec<Option<usize>>,
    /// The row that was last scrolled into view.
    followed: Option<Process>,
    notice: Option<String>,
    glanced: Instant,
    surveyed: Instant,
    owes_survey: bool,
}

pub fn run() -> Result<()> {
    let pane = Pane::named_by(env).ok_or_eyre("the sidebar runs in a tmux pane; use cts sidebar on")?;
    if env(FRESH).is_none() {
        return become_shell();
    }
    let mut screen = Screen::enter()?;
    // Most sidebars are never looked at, so all else waits for the first key.
    let mut event =
        std::iter::repeat_with(event::read).find(|event| !matches!(event, Ok(Event::Resize(..)))).transpose()?;
    let (mut sidebar, events, mut drawn) = (Sidebar::new(pane)?, events(), None);
    loop {
        if let Err(error) = event.as_ref().map_or(Ok(()), |event| sidebar.take(event)) {
            sidebar.notice = Some(format!("{error:#}"));
        }
        if !sidebar.in_view() {
            event = Some(events.recv()??);
            continue;
        }
        sidebar.refresh();
        let look = Some(sidebar.look());
        if std::mem::replace(&mut drawn, look) != look || event.is_some() {
            screen.draw(|frame| sidebar.draw(frame))?;
        }
        event = events.recv_timeout(until_tick(Timestamp::now())).ok().transpose()?;
    }
}

/// crossterm's own wait with a timeout spins through its last millisecond.
fn events() -> Receiver<io::Result<Event>> {
    let (sender, events) = mpsc::sync_channel(0);
    std::thread::spawn(move || while sender.send(event::read()).is_ok() {});
    events
}

/// Ticks keep to the clock, as the spinner does, or it would limp.
fn until_tick(now: Timestamp) -> Duration {
    Duration::from_millis(TICK_MILLIS - now.as_millisecond().unsigned_abs() % TICK_MILLIS)
}

/// `respawn-window` starts the first pane's program again, and closes the others. The user wants no sidebar of that.
fn become_shell() -> Result<()> {
    process::detach(&["sidebar", "arrange"])?;
    Err(Command::new(env("SHELL").unwrap_or_else(|| "/bin/sh".into())).arg("-l").exec().into())
}

impl Sidebar {
    fn new(pane: Pane) -> Result<Self> {
        let (live, now) = (Live::for_showing(Some(pane.server.clone()), A_MOMENT)?, Instant::now());
        let (options, theme, roster, cells, order, cursor, top, lines, followed, notice) = Default::default();
        Ok(Self {
            pane,
            live,
            options,
            theme,
            roster,
            cells,
            order,
            cursor,
            top,
            lines,
            followed,
            notice,
            glanced: now,
            surveyed: now,
            owes_survey: false,
        })
    }

    fn in_view(&self) -> bool {
        self.live.place(&self.pane).is_none_or(|place| place.in_view)
    }

    fn has_focus(&self) -> bool {
        self.live.place(&self.pane).is_some_and(|place| place.active)
    }

    /// Whether the row's pane is the one that the user is in, or came to the sidebar from.
    fn is_current(&self, row: &Row) -> bool {
        let here = row.pane().is_some_and(|pane| pane.server == self.pane.server);
        row.place().zip(self.live.place(&self.pane)).is_some_and(|(place, own)| {
            here && place.window_id == own.window_id && if own.active { place.last } else { place.active }
        })
    }

    /// Differs whenever time or news has changed what is to be drawn.
    fn look(&self) -> (Instant, Option<&'static str>) {
        let running = self.roster.rows.iter().any(|row| row.state == State::Running);
        (self.glanced, running.then(|| moving_mark(State::Running, Timestamp::now())))
    }

    fn refresh(&mut self) {
        let (nudged, stirred) = self.live.pulse();
        // A survey waits for tmux, so what the files say is shown first.
        let owed = std::mem::replace(&mut self.owes_survey, nudged && stirred);
        if owed || (nudged && !stirred) || self.surveyed.elapsed() >= SURVEY_EVERY {
            self.survey(false);
        } else if stirred || self.glanced.elapsed() >= GLANCE_EVERY {
            let roster = self.live.glance();
            self.show(roster);
        }
    }

    /// Waking nudges the other sidebars: the one that has just left the screen finds that out.
    fn survey(&mut self, woken: bool) {
        if woken {
            self.live.store.nudge();
            // The configuration may have been reloaded meanwhile.
            if let Ok(options) = Options::read(&self.pane.server) {
                (self.theme, self.options) = (options.theme(), options);
            }
        }
        self.live.pulse();
        let roster = self.live.survey();
        (self.surveyed, self.owes_survey) = (Instant::now(), false);
        self.show(roster);
    }

    fn show(&mut self, roster: Result<Roster>) {
        self.glanced = Instant::now();
        match roster {
            Ok(roster) => (self.cells, self.roster) = (Cells::of(&roster.rows), roster),
            Err(error) => self.notice = Some(format!("{error:#}")),
        }
        let rows = &self.roster.rows;
        self.order = (0..rows.len()).collect();
        self.order.sort_by_key(|index| draw::position(&rows[*index], &self.pane.server));
        self.cursor.follow(self.order.iter().map(|index| rows[*index].process()).collect());
        if !self.has_focus() {
            self.select(self.roster.rows.iter().find(|row| self.is_current(row)).map(Row::process));
        }
    }

    fn select(&mut self, process: Option<Process>) {
        if let Some(position) = self.order.iter().position(|index| Some(self.roster.rows[*index].process()) == process)
        {
            self.cursor.select(position);
        }
    }

    fn selected(&self) -> Option<&Row> {
        Some(&self.roster.rows[self.order[self.cursor.position()?]])
    }

    fn take(&mut self, event: &Event) -> Result<()> {
        match event {
            Event::Key(KeyEvent { code: KeyCode::Char('l'), modifiers: KeyModifiers::CONTROL, .. }) => {
                self.survey(true)
            }
            Event::Key(key) if key.modifiers.difference(KeyModifiers::SHIFT).is_empty() => {
                self.notice = None;
                return self.press(key.code);
            }
            Event::Mouse(mouse) => match mouse.kind {
                MouseEventKind::ScrollDown => self.top += 2,
                MouseEventKind::ScrollUp => self.top = self.top.saturating_sub(2),
                MouseEventKind::Down(MouseButton::Left) => {
                    if let Some(position) = self.lines.get(usize::from(mouse.row)).copied().flatten() {
                        self.cursor.select(position);
                        return self.open();
                    }
                }
                _ => {}
            },
            _ => {}
        }
        Ok(())
    }

    fn press(&mut self, key: KeyCode) -> Result<()> {
        match key {
            KeyCode::Char('j') | KeyCode::Down => self.cursor.step(1),
            KeyCode::Char('k') | KeyCode::Up => self.cursor.step(-1),
            KeyCode::Char('g') | KeyCode::Home => self.cursor.step(isize::MIN),
            KeyCode::Char('G') | KeyCode::End => self.cursor.step(isize::MAX),
            KeyCode::Char('n') => self.walk_queue(Direction::Next),
            KeyCode::Char('p') => self.walk_queue(Direction::Previous),
            KeyCode::Enter => return self.open(),
            KeyCode::Esc => return self.give_focus_back(),
            KeyCode::Char('/') => {
                return self.give_focus_back().and_then(|()| bindings::open_picker(&self.pane.server, &self.options));
            }
            // This pane is among those to be closed, so another process has to do it.
            KeyCode::Char('q') => process::detach(&["sidebar", "off"])?,
            _ => {}
        }
        Ok(())
    }

    fn walk_queue(&mut self, direction: Direction) {
        let after = self.selected().filter(|row| row.is_queued()).map(Rank::of);
        match self.roster.step(|_| true, after, direction).map(Row::process) {
            None => self.notice = Some(tr!("Nothing is waiting.", "待っているセッションはありません。")),
            process => self.select(process),
        }
    }

    fn open(&self) -> Result<()> {
        let Some(row) = self.selected() else { return Ok(()) };
        let name = Client::find(None, None)?.map(|client| client.name);
        self.give_focus_back()?;
        jump::to_row(&self.live.store, Client::find(name.as_deref(), None)?.as_ref(), row)
    }

    /// Leaves the window as the user will want to find it.
    fn give_focus_back(&self) -> Result<()> {
        let id = self.pane.id.to_string();
        let away =
            format!("if-shell -F -t {id} '#{{P:#{{?pane_last,1,}}}}' 'last-pane -Z -t {id}' 'select-pane -RZ -t {id}'");
        Call::to(&self.pane.server).then(["if-shell", "-F", "-t", &id, "#{pane_active}", &away]).run().map(drop)
    }
}
