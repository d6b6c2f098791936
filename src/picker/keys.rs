//! Keys to commands. skim's key map supplies the editing and movement keys that fzf users know.

use std::sync::LazyLock;

use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};
use skim::binds::{KeyMap, get_default_key_map};
use skim::prelude::Action;
use tui_input::InputRequest;

use crate::action::answer::Answer;

static SKIM: LazyLock<KeyMap> = LazyLock::new(get_default_key_map);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command {
    Open,
    Quit,
    DeleteOrQuit,
    Edit(InputRequest),
    /// Deletes back to white space.
    Rubout,
    /// Downwards, by rows, by pages, and by lines of the preview.
    Move(isize),
    Page(isize),
    Scroll(isize),
    Redraw,
    Answer(Answer),
    Reply,
    Type,
    View,
    Menu,
    /// Between the live sessions and the history.
    Switch,
}

pub fn command(key: KeyEvent) -> Option<Command> {
    match (key.modifiers, key.code) {
        (KeyModifiers::NONE | KeyModifiers::SHIFT, KeyCode::Char(c)) if !crate::text::is_active(c) => {
            Some(Command::Edit(InputRequest::InsertChar(c)))
        }
        (KeyModifiers::CONTROL, KeyCode::Char('d')) => Some(Command::DeleteOrQuit),
        (KeyModifiers::CONTROL, KeyCode::Char('q')) => Some(Command::Quit),
        (KeyModifiers::CONTROL, KeyCode::Char('o')) => Some(Command::Answer(Answer::Approve)),
        (KeyModifiers::CONTROL, KeyCode::Char('x')) => Some(Command::Answer(Answer::Deny)),
        (KeyModifiers::CONTROL, KeyCode::Char('r')) => Some(Command::Reply),
        (KeyModifiers::CONTROL, KeyCode::Char('t')) => Some(Command::Type),
        (KeyModifiers::CONTROL, KeyCode::Char('v')) => Some(Command::View),
        (KeyModifiers::CONTROL, KeyCode::Char('s')) => Some(Command::Menu),
        (_, KeyCode::Tab | KeyCode::BackTab) => Some(Command::Switch),
        _ => SKIM.get(&KeyEvent::new(key.code, key.modifiers))?.iter().find_map(of_action),
    }
}

/// What a terminal would send a program for a key or a paste.
pub fn bytes(event: &Event) -> String {
    match event {
        Event::Key(_) => {
            let mut buffer = [0; 16];
            let key = terminput_crossterm::to_terminput(event.clone()).ok();
            let length = key.and_then(|key| key.encode(&mut buffer, terminput::Encoding::Xterm).ok());
            String::from_utf8_lossy(&buffer[..length.unwrap_or(0)]).into_owned()
        }
        Event::Paste(text) => format!("\x1b[200~{}\x1b[201~", text.replace('\x1b', "")),
        _ => String::new(),
    }
}

fn of_action(action: &Action) -> Option<Command> {
    Some(match action {
        Action::Accept(_) => Command::Open,
        Action::Abort => Command::Quit,
        Action::ClearScreen => Command::Redraw,
        Action::UnixWordRubout => Command::Rubout,
        Action::Up(_) => Command::Move(-1),
        Action::Down(_) => Command::Move(1),
        Action::PageUp(_) => Command::Page(-1),
        Action::PageDown(_) => Command::Page(1),
        Action::PreviewUp(_) => Command::Scroll(-1),
        Action::PreviewDown(_) => Command::Scroll(1),
        // skim's own input box mixes up bytes and characters in its word commands (5.9.0), and
        // panics on Japanese text. Hence another for the editing itself.
        action => Command::Edit(match action {
            Action::BackwardChar => InputRequest::GoToPrevChar,
            Action::ForwardChar => InputRequest::GoToNextChar,
            Action::BackwardWord => InputRequest::GoToPrevWord,
            Action::ForwardWord => InputRequest::GoToNextWord,
            Action::BeginningOfLine => InputRequest::GoToStart,
            Action::EndOfLine => InputRequest::GoToEnd,
            Action::BackwardDeleteChar => InputRequest::DeletePrevChar,
            Action::DeleteChar => InputRequest::DeleteNextChar,
            Action::BackwardKillWord => InputRequest::DeletePrevWord,
            Action::KillWord => InputRequest::DeleteNextWord,
            Action::UnixLineDiscard => InputRequest::DeleteFromStart,
            Action::Yank => InputRequest::Yank,
            _ => return None,
        }),
    })
}
