//! Editing text: the query, a reply, a name or a note.

use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};
use tui_input::{Input, InputRequest};

use super::keys::{self, Command};

/// Applies an event to a text. When that closes the editor, it says whether with Enter.
pub fn edit(input: &mut Input, event: &Event) -> Option<bool> {
    match event {
        Event::Paste(pasted) => insert(input, &pasted.replace("\r\n", "\n").replace('\r', "\n")),
        Event::Key(KeyEvent { code: KeyCode::Char('j'), modifiers: KeyModifiers::CONTROL, .. })
        | Event::Key(KeyEvent { code: KeyCode::Enter, modifiers: KeyModifiers::ALT | KeyModifiers::SHIFT, .. }) => {
            insert(input, "\n")
        }
        Event::Key(key) => match keys::command(*key)? {
            Command::Open => return Some(true),
            Command::Quit => return Some(false),
            Command::Edit(request) => drop(input.handle(request)),
            Command::Rubout => drop(rub_out(input)),
            Command::DeleteOrQuit => drop(input.handle(InputRequest::DeleteNextChar)),
            _ => {}
        },
        _ => {}
    }
    None
}

fn insert(input: &mut Input, text: &str) {
    let (before, after) = split_at_cursor(input);
    *input = Input::new([before, text, after].concat()).with_cursor(input.cursor() + text.chars().count());
}

/// Deletes back to white space, and says whether there was anything. The input box's own words are
/// Unicode's, which in Japanese are single characters.
pub fn rub_out(input: &mut Input) -> bool {
    let kept = split_at_cursor(input).0.trim_end().trim_end_matches(|c: char| !c.is_whitespace());
    let start = kept.chars().count();
    // Cutting from the start of the rest leaves the word where Ctrl-Y finds it.
    let mut rest = Input::from(&input.value()[kept.len()..]).with_cursor(input.cursor() - start);
    let changed = rest.handle(InputRequest::DeleteFromStart).is_some();
    if changed {
        let value = [kept, rest.value()].concat();
        *input = rest.with_value(value).with_cursor(start);
    }
    changed
}

pub fn split_at_cursor(input: &Input) -> (&str, &str) {
    let text = input.value();
    text.split_at(text.char_indices().nth(input.cursor()).map_or(text.len(), |(at, _)| at))
}
