//! Submits a prompt to a session.

use std::time::Duration;

use eyre::Result;

use super::keyboard::{self, until};
use crate::claude::screen::{self, InputBox, input_box};
use crate::roster::Row;
use crate::store::{Key, Store};
use crate::tmux;

/// Far above any prompt that fits a context window.
pub const MAX_PROMPT_BYTES: usize = 4 << 20;
const PATIENCE: Duration = Duration::from_secs(3);

pub fn send(store: &Store, row: &Row, text: &str) -> Result<()> {
    let prompt = prompt(text)?;
    if row.state.reason().is_some() {
        refuse!("a dialog is open; answer it first", "ダイアログが開いています。先に回答してください");
    }
    let pane = keyboard::pane_of(row)?;
    let _keyboard = store.claim_keyboard(&Key::of(&row.evidence.origin))?;
    let look = || tmux::capture_styled(pane).map(|screen| input_box(&screen));
    match look()? {
        Some(InputBox::Empty) => {}
        Some(InputBox::Draft(_)) => return Err(keyboard::draft_in_the_way()),
        None => refuse!(
            "the session's input box is not on its screen; jump there to see why",
            "このセッションの入力欄が画面にありません。移動して確認してください"
        ),
    }
    keyboard::type_into(row, &screen::paste(&prompt))?;
    // Enter waits until the text is in the box: a dialog that opened meanwhile would take it as a yes.
    let Some(pasted) = until(PATIENCE, || Ok(look()?.filter(|found| *found != InputBox::Empty)))? else {
        refuse!(
            "the text was pasted but did not show, so it was not submitted; jump there to check",
            "貼り付けた文が表示されないため、送信していません。移動して確認してください"
        );
    };
    keyboard::type_into(row, "\r")?;
    // A command such as /exit may take the pane with it.
    let taken = || Ok((look().ok().flatten().as_ref() != Some(&pasted)).then_some(()));
    if until(PATIENCE, taken)?.is_none() {
        refuse!(
            "the text is in the session's input box, but was not taken; jump there to check",
            "文は入力欄に入りましたが、送信されませんでした。移動して確認してください"
        );
    }
    Ok(())
}

/// The text as the client should get it, however it was saved.
fn prompt(text: &str) -> Result<String> {
    if text.len() > MAX_PROMPT_BYTES {
        refuse!("the text is over the limit of {} MiB", "文が上限の {} MiB を超えています", MAX_PROMPT_BYTES >> 20);
    }
    let prompt = text.trim_start_matches('\u{feff}').trim_end().replace("\r\n", "\n").replace('\r', "\n");
    if let Some(c) = prompt.chars().find(|c| c.is_control() && !"\n\t".contains(*c)) {
        refuse!(
            "the text holds the control character U+{:04X}, which would act as a key",
            "文に制御文字 U+{:04X} が含まれ、キー入力として扱われてしまいます",
            u32::from(c)
        );
    }
    if prompt.is_empty() {
        refuse!("there is no text to send", "送る文がありません");
    }
    if screen::quits(&prompt) {
        refuse!(
            "Claude Code quits on \"{prompt}\"; reword it, or use cts kill",
            "\"{prompt}\" を送ると Claude Code が終了します。言い換えるか、cts kill を使ってください"
        );
    }
    Ok(prompt)
}
