//! What keys and the mouse do while the user browses the list.

use std::time::{Duration, Instant};

use crossterm::event::{Event, MouseButton, MouseEvent, MouseEventKind};
use eyre::Result;
use ratatui::layout::Position;
use tui_input::InputRequest;

use super::editor::rub_out;
use super::keys::{self, Command};
use super::mode::{Deed, Mode};
use super::past::Past;
use super::preview::View;
use super::{Flow, MAX_QUERY, Picker};
use crate::action::answer::{Answer, answer};
use crate::action::{Client, jump, keyboard, resume};
use crate::live::mark_seen;
use crate::roster::{Row, Rule};
use crate::session::Pane;
use crate::text::one_line;

const DOUBLE_CLICK: Duration = Duration::from_millis(400);

impl Picker {
    pub(super) fn browse(&mut self, event: &Event) -> Flow {
        match event {
            Event::Key(key) => return keys::command(*key).map_or(Flow::Stay, |command| self.obey(command)),
            Event::Mouse(mouse) => return self.point(*mouse),
            Event::Paste(text) => self.edit(one_line(text).chars().take(MAX_QUERY).map(InputRequest::InsertChar)),
            _ => {}
        }
        Flow::Stay
    }

    fn obey(&mut self, command: Command) -> Flow {
        match (command, self.row().cloned()) {
            (Command::Quit, _) => return Flow::Leave(None),
            (Command::DeleteOrQuit, _) if self.query.value().is_empty() => return Flow::Leave(None),
            (Command::DeleteOrQuit, _) => self.edit([InputRequest::DeleteNextChar]),
            (Command::Open, _) => return self.open(),
            (Command::Edit(request), _) => self.edit([request]),
            (Command::Rubout, _) => {
                if rub_out(&mut self.query) {
                    self.search();
                }
            }
            (Command::Move(rows), _) => self.step(rows),
            (Command::Page(pages), _) => self.step(pages * self.areas.list.height as isize),
            (Command::Scroll(lines), _) => self.preview.scroll(lines),
            (Command::Redraw, _) => return Flow::Redraw,
            (Command::Switch, _) => self.switch(),
            (Command::Menu, _) => self.mode = Mode::Menu,
            (Command::Answer(answer), row) => self.answer(row, answer),
            (_, None) => {}
            (Command::View, Some(row)) => self.preview.next_view(&row),
            (Command::Reply, Some(row)) => match keyboard::pane_of(&row) {
                Ok(_) => self.begin_reply(row),
                Err(error) => self.tell(Err(error)),
            },
            (Command::Type, Some(row)) => match keyboard::pane_of(&row) {
                Ok(_) => {
                    self.preview.set_view(&row, View::Screen);
                    self.mode = Mode::Typing(Box::new(row));
                }
                Err(error) => self.tell(Err(error)),
            },
        }
        Flow::Stay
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
            self.search();
        }
    }

    fn search(&mut self) {
        match self.past.as_mut().filter(|_| self.in_history) {
            Some(past) => past.search(self.query.value()),
            None => self.list.search(self.query.value()),
        }
    }

    pub(super) fn switch(&mut self) {
        self.in_history = !self.in_history;
        match self.past {
            None => self.past = Some(Past::start(self.store.clone(), self.query.value(), self.feeds.news.clone())),
            Some(_) => self.search(),
        }
    }

    fn step(&mut self, down: isize) {
        match self.past.as_mut().filter(|_| self.in_history) {
            Some(past) => past.step(down),
            None => self.list.cursor.step(down),
        }
    }

    fn point(&mut self, mouse: MouseEvent) -> Flow {
        let at = Position::new(mouse.column, mouse.row);
        let wheel = if mouse.kind == MouseEventKind::ScrollUp { -1 } else { 1 };
        match mouse.kind {
            MouseEventKind::ScrollUp | MouseEventKind::ScrollDown if self.areas.preview.contains(at) => {
                self.preview.scroll(wheel * 3)
            }
            MouseEventKind::ScrollUp | MouseEventKind::ScrollDown => self.step(wheel),
            MouseEventKind::Down(MouseButton::Left) if self.areas.list.contains(at) => {
                self.notice = None;
                // The second click opens what the first one chose, even if the rows have moved.
                if self.last_click.take().is_some_and(|(when, row)| row == at.y && when.elapsed() < DOUBLE_CLICK) {
                    return self.open();
                }
                let line = (at.y - self.areas.list.y).into();
                let hit = match self.past.as_mut().filter(|_| self.in_history) {
                    Some(past) => past.cursor.select_line(line),
                    None => self.list.cursor.select_line(line),
                };
                self.last_click = hit.then(|| (Instant::now(), at.y));
            }
            _ => {}
        }
        Flow::Stay
    }

    pub(super) fn open(&mut self) -> Flow {
        self.opens_when_found = self.history().is_some_and(|past| !past.current);
        match (self.row().cloned(), self.conversation()) {
            _ if self.opens_when_found => {}
            (Some(row), _) if row.rule == Rule::Deferred => self.mode = Mode::Confirm(Deed::Resume(Box::new(row))),
            (Some(row), _) => return self.go_to(&row),
            (None, Some((conversation, _))) => {
                let store = self.store.clone();
                return self.leave_for(|client| resume::pane_for(&store, client, &conversation));
            }
            _ if self.list.roster.rows.is_empty() && !self.lost.is_empty() && !self.in_history => {
                self.mode = Mode::Confirm(Deed::Restore)
            }
            _ => {}
        }
        Flow::Stay
    }

    pub(super) fn go_to(&mut self, row: &Row) -> Flow {
        let flow = self.leave_for(|client| jump::pane_for(row, client));
        if matches!(flow, Flow::Leave(_)) {
            mark_seen(&self.store, row).ok();
        }
        flow
    }

    /// Leaves for a pane, or stays to say why not.
    pub(super) fn leave_for(&mut self, find: impl FnOnce(Option<&Client>) -> Result<Pane>) -> Flow {
        let client = self.client.as_ref();
        let arrive = |pane| match client {
            Some(_) => jump::to_pane(&self.store, client, &pane, None).map(|()| None),
            None => Ok(Some(pane)),
        };
        find(client).and_then(arrive).map(Flow::Leave).unwrap_or_else(|error| {
            self.tell(Err(error));
            Flow::Stay
        })
    }

    fn answer(&mut self, row: Option<Row>, choice: Answer) {
        let token = row.as_ref().and_then(|row| Some(row.request.as_ref()?.token.as_str()));
        let counts = self.guard.press(token, Instant::now());
        let Some(row) = row else { return };
        if row.request.is_some() {
            if !counts {
                return self.tell(Ok(tr!(
                    "Too quick: read the request, then press again.",
                    "早すぎます。要求を読んでから、もう一度押してください。"
                )));
            }
            if choice == Answer::Approve && self.source().is_some_and(|source| self.preview.hides_part_of(&source)) {
                self.preview.set_view(&row, View::Request);
                return self.tell(Ok(tr!(
                    "Here is the whole request. ^o again approves it.",
                    "要求の全文です。もう一度 ^o で承認します。"
                )));
            }
        }
        self.in_background(Some(row.process()), move |store| {
            answer(store, &row, None, choice).map(|()| choice.report(&row))
        });
    }
}
