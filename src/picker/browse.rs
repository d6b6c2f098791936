//! What keys and the mouse do while the user browses the list.

use std::time::{Duration, Instant};

use crossterm::event::{Event, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;
use tui_input::InputRequest;

use super::keys::{self, Command};
use super::mode::{Deed, Mode, rub_out};
use super::preview::View;
use super::{Flow, MAX_QUERY, Picker};
use crate::action::answer::{Answer, answer};
use crate::action::{jump, keyboard};
use crate::roster::{Row, Rule};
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
        match (command, self.list.selected().cloned()) {
            (Command::Quit, _) => return Flow::Leave(None),
            (Command::DeleteOrQuit, _) if self.query.value().is_empty() => return Flow::Leave(None),
            (Command::DeleteOrQuit, _) => self.edit([InputRequest::DeleteNextChar]),
            (Command::Open, _) => return self.open(),
            (Command::Edit(request), _) => self.edit([request]),
            (Command::Rubout, _) => {
                if rub_out(&mut self.query) {
                    self.list.search(self.query.value());
                }
            }
            (Command::Move(rows), _) => self.list.step(rows),
            (Command::Page(pages), _) => self.list.step(pages * self.areas.list.height as isize),
            (Command::Scroll(lines), _) => self.preview.scroll(lines),
            (Command::Redraw, _) => return Flow::Redraw,
            (_, None) => {}
            (Command::Answer(answer), Some(row)) => self.answer(&row, answer),
            (Command::View, Some(row)) => self.preview.next_view(&row),
            (Command::Reply, Some(row)) => self.begin_reply(row),
            (Command::Menu, Some(_)) => self.mode = Mode::Menu,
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
        match self.list.selected().cloned() {
            Some(row) if row.rule == Rule::Deferred => self.mode = Mode::Confirm(Deed::Resume, Box::new(row)),
            Some(row) => return self.go_to(&row),
            None => {}
        }
        Flow::Stay
    }

    pub(super) fn go_to(&mut self, row: &Row) -> Flow {
        let opened = match &self.client {
            Some(client) => jump::to_row(&self.store, Some(client), row).map(|()| None),
            None => jump::pane_for(row, None).map(Some),
        };
        opened.map(Flow::Leave).unwrap_or_else(|error| {
            self.tell(Err(error));
            Flow::Stay
        })
    }

    fn answer(&mut self, row: &Row, choice: Answer) {
        if let Some(request) = &row.request {
            if !self.guard.press(&request.token, Instant::now()) {
                return self.tell(Ok(tr!(
                    "Too quick: read the request, then press again.",
                    "早すぎます。要求を読んでから、もう一度押してください。"
                )));
            }
            if choice == Answer::Approve && self.preview.hides_part_of(row, self.areas.preview) {
                self.preview.set_view(row, View::Request);
                return self.tell(Ok(tr!(
                    "Here is the whole request. ^o again approves it.",
                    "要求の全文です。もう一度 ^o で承認します。"
                )));
            }
        }
        self.answering = Some(row.process());
        self.in_background(row, move |store, row| answer(store, row, None, choice).map(|()| choice.report(row)));
    }
}
