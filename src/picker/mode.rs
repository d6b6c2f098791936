//! What the keyboard is for, when it is not for the query.

use crossterm::event::{Event, KeyCode};
use tui_input::Input;

use super::editor::edit;
use super::keys::{self, Command};
use super::{Flow, Picker};
use crate::action::restore::{self, Prospect};
use crate::action::{manage, resume, send};
use crate::live::Live;
use crate::roster::Row;
use crate::session::SessionId;
use crate::store::LabelKind;

/// A mode keeps the row that it began on, whatever the list does meanwhile.
#[derive(Default)]
pub enum Mode {
    #[default]
    Browse,
    Menu,
    Confirm(Deed),
    Label(SessionId, LabelKind, Input),
    /// With the kept text that it was opened on.
    Reply(Box<Row>, Input, String),
    /// Keys go to the row's pane.
    Typing(Box<Row>),
}

pub enum Deed {
    Kill(Box<Row>),
    Resume(Box<Row>),
    Restore,
}

impl Picker {
    pub(super) fn in_mode(&mut self, event: &Event) -> Flow {
        let key = event.as_key_event();
        match std::mem::take(&mut self.mode) {
            Mode::Typing(row) if key.and_then(keys::command) != Some(Command::Type) => {
                self.feeds.type_into(&row, keys::bytes(event));
                self.mode = Mode::Typing(row);
            }
            Mode::Reply(row, input, earlier) => self.write_reply(row, input, earlier, event),
            Mode::Label(id, kind, mut input) => match edit(&mut input, event) {
                None => self.mode = Mode::Label(id, kind, input),
                Some(true) => self.in_background(None, move |store| {
                    store.set_label(&id, kind, input.value()).map(|()| tr!("Saved.", "保存しました。"))
                }),
                Some(false) => {}
            },
            mode if key.is_none() => self.mode = mode,
            Mode::Menu => {
                return self.choose(key.filter(|key| key.modifiers.is_empty()).and_then(|key| key.code.as_char()));
            }
            Mode::Confirm(deed) if key == Some(KeyCode::Char('y').into()) => return self.carry_out(deed),
            _ => {}
        }
        Flow::Stay
    }

    fn choose(&mut self, letter: Option<char>) -> Flow {
        let client = self.client.clone();
        let conversation = self.conversation().map(|(conversation, label)| (conversation, label.clone()));
        match (letter, self.row().cloned(), conversation) {
            (Some('k'), Some(row), _) => self.mode = Mode::Confirm(Deed::Kill(Box::new(row))),
            (Some('u'), Some(row), _) => self.in_background(None, move |store| {
                manage::mark(store, &row, !row.is_seen())?;
                Ok(if row.is_seen() {
                    tr!("Marked unread.", "未読にしました。")
                } else {
                    tr!("Marked read.", "既読にしました。")
                })
            }),
            (Some('c'), Some(row), _) => self.in_background(None, move |_| {
                manage::copy_target(&row, client.as_ref())
                    .map(|target| tr!("Copied {target}", "コピーしました: {target}"))
            }),
            (Some(letter @ ('n' | 'm')), _, Some((conversation, label))) => {
                let kind = if letter == 'n' { LabelKind::Name } else { LabelKind::Note };
                self.mode = Mode::Label(conversation.id, kind, kind.of(&label).unwrap_or_default().into());
            }
            (Some('s'), _, Some((beside, _))) => return self.leave_for(|client| resume::new_session(client, &beside)),
            (Some('r'), ..) if !self.lost.is_empty() => self.mode = Mode::Confirm(Deed::Restore),
            _ => {}
        }
        Flow::Stay
    }

    fn carry_out(&mut self, deed: Deed) -> Flow {
        let seats = self.lost.clone();
        match deed {
            Deed::Kill(row) => self
                .in_background(None, move |store| manage::kill(store, &row).map(|()| tr!("Ended.", "終了しました。"))),
            Deed::Resume(row) => return self.go_to(&row),
            Deed::Restore => self.in_background(None, move |store| {
                let prospects = restore::carry_out(store, &seats)?;
                Prospect::failure(&prospects)?;
                Ok(Prospect::report(&prospects))
            }),
        }
        Flow::Stay
    }

    pub(super) fn begin_reply(&mut self, row: Row) {
        let kept = self.store.newest_reply(row.id().as_str()).unwrap_or_default();
        self.mode = Mode::Reply(Box::new(row), Input::new(kept.clone()), kept);
    }

    /// The text is on disk from the moment that the editor closes until it has been sent.
    fn write_reply(&mut self, row: Box<Row>, mut input: Input, earlier: String, event: &Event) {
        let Some(submitted) = edit(&mut input, event) else {
            self.mode = Mode::Reply(row, input, earlier);
            return;
        };
        let (owner, text) = (row.id().to_string(), input.value().to_owned());
        if text.trim().is_empty() {
            return self.store.drop_reply(&owner, &earlier);
        }
        let kept = self.store.keep_reply(&owner, &text);
        if kept.is_ok() && text != earlier {
            self.store.drop_reply(&owner, &earlier);
        }
        if !submitted {
            return self.tell(
                kept.map(|_| tr!("The reply is kept; ^r reopens it.", "返信を保存しました。^r で再開できます。")),
            );
        }
        self.in_background(None, move |store| {
            if let Err(error) = current(&row).and_then(|row| send::send(store, &row, &text)) {
                refuse!("{error:#} (^r reopens the reply)", "{error:#} (^r で返信を再開できます)");
            }
            store.drop_reply(&owner, &text);
            Ok(tr!("Sent.", "送信しました。"))
        });
    }
}

/// The row as it is now. After `/clear` it is another conversation, and so gone.
fn current(row: &Row) -> eyre::Result<Row> {
    let rows = Live::roster(None)?.rows;
    match rows.into_iter().find(|now| now.process() == row.process() && now.id() == row.id()) {
        Some(row) => Ok(row),
        None => refuse!("that session has ended", "そのセッションは終了しました"),
    }
}
