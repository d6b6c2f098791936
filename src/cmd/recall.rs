//! `cts search`, `show`, `resume`, `name` and `note`

use std::io::{IsTerminal, Write};
use std::ops::ControlFlow;

use eyre::{Result, WrapErr};

use super::{Caller, print, print_table, terminal_width};
use crate::action::{jump, resume};
use crate::history::{self, BATCH, History, Query};
use crate::live::Live;
use crate::session::Found;
use crate::store::{LabelKind, Store};
use crate::text::one_line;
use crate::view::{self, Cells};

/// Reading this much takes long enough to be worth a word.
const NOTICEABLE_BYTES: u64 = 64 << 20;

pub fn search(caller: &Caller, words: &str, json: bool) -> Result<()> {
    let theme = (!json).then(|| caller.theme());
    let (query, mut live) = (Query::new(words)?, Live::new(None)?);
    let (mut history, sources) = History::scanned(live.store.clone())?;
    let progress = std::io::stderr().is_terminal() && history.unread(&sources) > NOTICEABLE_BYTES;
    let mut found = Vec::new();
    for (index, batch) in sources.chunks(if progress { BATCH } else { sources.len().max(1) }).enumerate() {
        if progress {
            eprint!("\r{}", view::progress(index * BATCH, sources.len()));
        }
        found.extend(history.find(batch, &query));
    }
    if progress {
        eprint!("\r\x1b[K");
    }
    history.save();
    // The process is about to end, and freeing thousands of entries would only delay that.
    std::mem::forget((history, sources));
    history::newest_first(&mut found);
    let roster = live.glance()?;
    let row_of = |found: &Found| roster.with_id(&found.conversation.id);
    let Some(theme) = theme else {
        return print([view::json::to_string(
            &found.iter().map(|found| view::json::found(found, row_of(found))).collect::<Vec<_>>(),
        )?]);
    };
    if found.is_empty() {
        eprintln!("{}", tr!("No conversation matches.", "一致する会話はありません。"));
    }
    let rows = found.iter().map(|found| (&found.conversation.id, Cells::of_found(found, row_of(found), None)));
    print_table(&rows.collect::<Vec<_>>(), &theme, |text| query.positions(text))
}

pub fn show(caller: &Caller, id: &str) -> Result<()> {
    let (conversation, theme, width) = (caller.conversation(id)?, caller.theme(), terminal_width());
    let label = Store::open()?.labeller()(&conversation.id);
    let title = label.name.or(conversation.title).unwrap_or_else(|| conversation.id.to_string());
    let mut out = std::io::BufWriter::new(std::io::stdout().lock());
    if !conversation.transcript.is_file() {
        refuse!("nothing has been said in this session yet", "このセッションにはまだ会話がありません");
    }
    writeln!(out, "# {}\n\n{} · {}", one_line(&title), one_line(&conversation.cwd), conversation.id)?;
    label.note.iter().try_for_each(|note| writeln!(out, "\n> {}", one_line(note)))?;
    let (mut previous, mut written) = (None, Ok(()));
    let read = history::messages(&conversation.transcript, |message| {
        written = match width {
            Some(width) => view::chat::lines(&message, width, &theme, &|_| Vec::new())
                .iter()
                .try_for_each(|line| writeln!(out, "{}", view::print::ansi(line))),
            None => writeln!(out, "{}", view::chat::markdown(&message, previous.as_ref())),
        };
        previous = Some(message);
        if written.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    read.wrap_err_with(|| tr!("could not read {}", "{} を読めません", conversation.transcript.display()))?;
    Ok(written.and_then(|()| out.flush())?)
}

/// With no client to move and no terminal to attach, the window is opened all the same.
pub fn resume(caller: &Caller, id: &str) -> Result<()> {
    let (conversation, store) = (caller.conversation(id)?, Store::open()?);
    let client = caller.client().or_else(|error| if caller.name().is_some() { Err(error) } else { Ok(None) })?;
    let pane = resume::pane_for(&store, client.as_ref(), &conversation)?;
    if client.is_none() && (crate::tmux::here().is_some() || !std::io::stdin().is_terminal()) {
        return print([tr!("It is in pane {}.", "ペイン {} にあります。", pane.id)]);
    }
    jump::to_pane(&store, client.as_ref(), &pane, None)
}

/// With no text, it prints the present one.
pub fn label(caller: &Caller, id: &str, kind: LabelKind, words: &[String]) -> Result<()> {
    let (id, store) = (caller.conversation(id)?.id, Store::open()?);
    if words.is_empty() {
        return print(kind.of(&store.labeller()(&id)).into_iter().flat_map(crate::text::lines));
    }
    store.set_label(&id, kind, &words.join(" "))
}
