//! `cts approve`, `deny`, `send`, `kill` and `mark`

use std::io::{IsTerminal, Read};

use eyre::Result;

use super::{Caller, print};
use crate::action::answer::{self, Answer};
use crate::action::{manage, send};
use crate::store::Store;
use crate::text::one_line;

/// Prints what was answered, since the caller may not have named it.
pub fn answer(caller: &Caller, id: &str, token: Option<&str>, answer: Answer) -> Result<()> {
    let row = answer::once_hooked(|| caller.row(id))?;
    answer::answer(&Store::open()?, &row, token.map(str::trim), answer)?;
    print([one_line(&answer.report(&row))])
}

pub fn send(caller: &Caller, id: &str, words: &[String]) -> Result<()> {
    let text = if words.is_empty() { read_stdin()? } else { words.join(" ") };
    let store = Store::open()?;
    let row = caller.row(id);
    let owner = row.as_ref().map_or_else(|_| id.to_owned(), |row| row.id().to_string());
    let Err(error) = row.and_then(|row| send::send(&store, &row, &text)) else {
        store.drop_reply(&owner, &text);
        return Ok(());
    };
    let worth_keeping = !text.trim().is_empty() && text.len() <= send::MAX_PROMPT_BYTES;
    match worth_keeping.then(|| store.keep_reply(&owner, &text)) {
        Some(Ok(path)) => {
            refuse!("{error:#} (the text is kept in {})", "{error:#} (文は {} に保存しました)", path.display())
        }
        _ => Err(error),
    }
}

fn read_stdin() -> Result<String> {
    let stdin = std::io::stdin();
    if stdin.is_terminal() {
        eprintln!("{}", tr!("Type the prompt, then Ctrl-D.", "プロンプトを入力し、Ctrl-D を押してください。"));
    }
    let mut bytes = Vec::new();
    stdin.take(send::MAX_PROMPT_BYTES as u64 + 4).read_to_end(&mut bytes)?;
    match String::from_utf8(bytes) {
        Ok(text) => Ok(text),
        Err(error) if error.as_bytes().len() > send::MAX_PROMPT_BYTES => {
            Ok(String::from_utf8_lossy(error.as_bytes()).into_owned())
        }
        Err(_) => refuse!("the text is not UTF-8; convert it first", "文が UTF-8 ではありません。先に変換してください"),
    }
}

pub fn kill(caller: &Caller, id: &str) -> Result<()> {
    manage::kill(&Store::open()?, &caller.row(id)?)
}

pub fn mark(caller: &Caller, id: &str, read: bool) -> Result<()> {
    manage::mark(&Store::open()?, &caller.row(id)?, read)
}
