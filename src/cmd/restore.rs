//! `cts restore` and `cts snapshot`

use eyre::Result;
use jiff::Timestamp;

use super::{Caller, aligned, confirm, print};
use crate::action::restore::{self, Prospect};
use crate::live::{Live, conversation_of};
use crate::session::{Mode, Seat};
use crate::store::{Lost, Snapshot, Store};
use crate::tmux;
use crate::view::{self, age};

#[derive(clap::Args)]
pub struct Args {
    /// A snapshot [default: the sessions that went down with tmux]
    name: Option<String>,
    /// Only show what would be done
    #[arg(long, short = 'n')]
    dry_run: bool,
    /// Do not ask
    #[arg(long, short)]
    yes: bool,
    /// Stop offering the sessions that went down; they stay in the history
    #[arg(long, conflicts_with_all = ["name", "dry_run"])]
    forget: bool,
}

pub fn restore(caller: &Caller, Args { name, dry_run, yes, forget }: Args) -> Result<()> {
    caller.options();
    let store = Store::open()?;
    Live::roster(tmux::here())?;
    let seats = match name {
        Some(name) => snapshot(&store, &name)?.seats,
        None => restore::lost(&store),
    };
    if forget {
        return seats.iter().try_for_each(|seat| store.discard::<Lost>(seat.conversation.id.as_str()).map(drop));
    }
    let mut prospects = restore::plan(&store, &seats)?;
    let label = store.labeller();
    print(aligned(seats.iter().zip(&prospects).map(|(seat, prospect)| {
        let verb = match prospect {
            Prospect::Resume => tr!("resume", "再開"),
            Prospect::AlreadyLive => tr!("live", "実行中"),
            Prospect::Impossible(_) => tr!("skip", "スキップ"),
        };
        let cause = if let Prospect::Impossible(cause) = prospect { format!(": {cause}") } else { String::new() };
        (verb, format!("{} {}{cause}", seat.conversation.id.short(), view::seat(seat, &label(&seat.conversation.id))))
    })))?;
    let count = Prospect::resumed(&prospects);
    if count == 0 {
        print([tr!("Nothing to restore.", "復元するものはありません。")])?;
    }
    if dry_run || !(count == 0 || yes || confirm(&tr!("Resume {count} of them?", "{count} 件を再開しますか?"))?)
    {
        return Ok(());
    }
    if count > 0 {
        prospects = restore::carry_out(&store, &seats)?;
        print([Prospect::report(&prospects)])?;
        if tmux::here().is_none() && Prospect::resumed(&prospects) > 0 {
            print([tr!("tmux attach takes you there.", "tmux attach で接続できます。")])?;
        }
    }
    Prospect::failure(&prospects)
}

fn snapshot(store: &Store, name: &str) -> Result<Snapshot> {
    store.get(name.trim()).ok_or_else(|| no_snapshot(name))
}

fn no_snapshot(name: &str) -> eyre::Report {
    refusal!(
        "there is no snapshot \"{name}\"; see cts snapshot list",
        "スナップショット \"{name}\" はありません。cts snapshot list で確認してください"
    )
}

pub fn save(caller: &Caller, name: &str) -> Result<()> {
    caller.options();
    let (name, rows) = (name.trim(), Live::full_roster(tmux::nearest())?.rows);
    if name.is_empty() {
        refuse!("a snapshot needs a name", "スナップショットには名前が必要です");
    }
    let seats = rows.iter().filter(|row| row.evidence.origin.mode == Mode::Interactive && row.pid().is_some());
    let seats = seats.map(|row| Seat { conversation: conversation_of(&row.evidence), spot: row.spot() });
    let mut seats: Vec<_> = seats.filter(|seat| seat.conversation.transcript.is_file()).collect();
    seats.sort_by(|a, b| a.spot.cmp(&b.spot));
    if seats.is_empty() {
        refuse!("no live session has a conversation to save", "保存できる会話を持つセッションがありません");
    }
    let count = seats.len();
    Store::open()?.put(name, &Snapshot { name: name.to_owned(), saved: Timestamp::now(), seats })?;
    print([crate::text::one_line(&tr!("Saved {count} as {name}.", "{count} 件を {name} として保存しました。"))])
}

pub fn list(caller: &Caller) -> Result<()> {
    caller.options();
    let mut snapshots: Vec<Snapshot> = Store::open()?.all();
    snapshots.sort_by_key(|snapshot| std::cmp::Reverse(snapshot.saved));
    print(aligned(snapshots.into_iter().map(|Snapshot { name, saved, seats }| {
        let (count, age) = (seats.len(), age(saved, Timestamp::now()));
        let sessions = if count == 1 { "session" } else { "sessions" };
        (name, tr!("{count} {sessions}, {age} ago", "{count} セッション、{age} 前"))
    })))
}

pub fn remove(caller: &Caller, name: &str) -> Result<()> {
    caller.options();
    Store::open()?.discard::<Snapshot>(name.trim())?.then_some(()).ok_or_else(|| no_snapshot(name))
}
