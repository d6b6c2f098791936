//! The picker: its loop, and what each key does.

mod draw;
mod feeds;
mod keys;
mod list;
mod preview;
mod search;
mod terminal;

use std::collections::VecDeque;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use crossterm::event::{Event, MouseButton, MouseEvent, MouseEventKind};
use eyre::Result;
use ratatui::layout::Position;
use tui_input::{Input, InputRequest};

use crate::action::{Client, jump};
use crate::live::Live;
use crate::session::Pane;
use crate::store::Store;
use crate::text::one_line;
use crate::view::Theme;
use draw::Areas;
use feeds::{Feeds, News};
use keys::Command;
use list::List;
use preview::Preview;
use terminal::Screen;

/// How long early keys wait for the first survey, without which a query would miss branches and
/// tmux names.
const SURVEY_PATIENCE: Duration = Duration::from_millis(400);
const DOUBLE_CLICK: Duration = Duration::from_millis(400);
/// Matching takes time in proportion to the query, so a stray paste is cut to this many characters.
const MAX_QUERY: usize = 256;

struct Picker {
    store: Store,
    client: Option<Client>,
    theme: Theme,
    query: Input,
    list: List,
    preview: Preview,
    /// Shown in place of the hints until the next key.
    notice: Option<String>,
    areas: Areas,
    last_click: Option<(Instant, u16)>,
}

enum Flow {
    Stay,
    /// With the pane to attach to, if there is no client to move.
    Leave(Option<Pane>),
}

/// Runs the picker. With no client to move, it returns the chosen pane.
pub fn run(mut live: Live, client: Option<Client>, theme: Theme, query: &str) -> Result<Option<Pane>> {
    let mut screen = Screen::enter()?;
    let mut picker = Picker {
        store: live.store.clone(),
        client,
        theme,
        query: Input::new(one_line(query).chars().take(MAX_QUERY).collect()),
        list: List::default(),
        preview: Preview::default(),
        notice: None,
        areas: Areas::default(),
        last_click: None,
    };
    picker.list.restart(live.glance()?, picker.query.value());
    screen.draw(|frame| picker.draw(frame))?;
    let (sender, news) = mpsc::channel();
    let feeds = Feeds::start(live, picker.wanted_preview(), screen.typed_ahead, sender, theme);
    let mut pending = picker.await_survey(&news, &mut screen)?;
    loop {
        while let Some(item) = pending.pop_front().or_else(|| news.try_recv().ok()) {
            if let Flow::Leave(pane) = picker.take(item, &mut screen)? {
                return Ok(pane);
            }
        }
        screen.draw(|frame| picker.draw(frame))?;
        feeds.preview(picker.wanted_preview());
        pending.push_back(news.recv()?);
    }
}

impl Picker {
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
                    self.preview.content = Some(content);
                    screen.draw(|frame| self.draw(frame))?;
                }
                other => held.push_back(other),
            }
        }
        Ok(held)
    }

    fn wanted_preview(&self) -> Option<preview::Source> {
        self.list.selected().map(|row| preview::Source::of(row, self.areas.preview.width))
    }

    fn take(&mut self, news: News, screen: &mut Screen) -> Result<Flow> {
        match news {
            News::Roster(Ok(roster)) => {
                if self.list.refresh(roster, self.query.value()) == list::Selection::Ended {
                    self.notice = Some(tr!("That session has ended.", "そのセッションは終了しました。"));
                }
            }
            News::Roster(Err(error)) => self.notice = Some(format!("{error:#}")),
            News::Preview(content) => self.preview.content = Some(content),
            News::Input(event) => match event? {
                Event::Key(key) => {
                    return keys::command(key).map_or(Ok(Flow::Stay), |command| self.obey(command, screen));
                }
                Event::Mouse(mouse) => return Ok(self.point(mouse)),
                Event::Paste(text) => self.edit(one_line(&text).chars().take(MAX_QUERY).map(InputRequest::InsertChar)),
                _ => {}
            },
        }
        Ok(Flow::Stay)
    }

    fn obey(&mut self, command: Command, screen: &mut Screen) -> Result<Flow> {
        self.notice = None;
        match command {
            Command::Quit => return Ok(Flow::Leave(None)),
            Command::DeleteOrQuit if self.query.value().is_empty() => return Ok(Flow::Leave(None)),
            Command::DeleteOrQuit => self.edit([InputRequest::DeleteNextChar]),
            Command::Open => return Ok(self.open()),
            Command::Edit(request) => self.edit([request]),
            Command::Move(rows) => self.list.step(rows),
            Command::Page(pages) => self.list.step(pages * self.areas.list.height as isize),
            Command::Scroll(lines) => self.preview.scroll(lines),
            Command::Redraw => screen.clear()?,
        }
        Ok(Flow::Stay)
    }

    fn edit(&mut self, requests: impl IntoIterator<Item = InputRequest>) {
        let mut changed = false;
        for request in requests {
            let grows = matches!(request, InputRequest::InsertChar(_) | InputRequest::Yank);
            if !grows || self.query.value().chars().count() < MAX_QUERY {
                changed |= self.query.handle(request).is_some_and(|change| change.value);
            }
        }
        if changed {
            self.list.search(self.query.value());
        }
    }

    fn point(&mut self, mouse: MouseEvent) -> Flow {
        let at = Position::new(mouse.column, mouse.row);
        let wheel = if mouse.kind == MouseEventKind::ScrollUp { -1 } else { 1 };
        match mouse.kind {
            MouseEventKind::ScrollUp | MouseEventKind::ScrollDown if self.areas.preview.contains(at) => {
                self.preview.scroll(wheel * 3)
            }
            MouseEventKind::ScrollUp | MouseEventKind::ScrollDown => self.list.step(wheel),
            MouseEventKind::Down(MouseButton::Left) if self.areas.list.contains(at) => {
                self.notice = None;
                // The second click opens what the first one chose, even if the rows have moved.
                if self.last_click.take().is_some_and(|(when, row)| row == at.y && when.elapsed() < DOUBLE_CLICK) {
                    return self.open();
                }
                if self.list.select_line((at.y - self.areas.list.y).into()) {
                    self.last_click = Some((Instant::now(), at.y));
                }
            }
            _ => {}
        }
        Flow::Stay
    }

    fn open(&mut self) -> Flow {
        let Some(row) = self.list.selected() else { return Flow::Stay };
        let opened = match &self.client {
            Some(client) => jump::to_row(&self.store, Some(client), row, None).map(|()| None),
            None => jump::pane_for(row, None).map(Some),
        };
        opened.map(Flow::Leave).unwrap_or_else(|error| {
            self.notice = Some(format!("{error:#}"));
            Flow::Stay
        })
    }
}
