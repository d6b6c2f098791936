//! Replays recordings of the real client against the state logic.

use std::collections::{BTreeMap, HashMap};
use std::io::Write;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use jiff::{SignedDuration, Timestamp};
use proptest::prelude::*;
use proptest::sample::Index;
use serde_json::Value;

use super::{Life, Roster, join};
use crate::claude::hook::{Environment, Moment, Payload};
use crate::claude::status::StatusFile;
use crate::claude::{status, transcript};
use crate::session::{Change, Mode, Origin, Process, Record, SessionId};

static TRACES: LazyLock<BTreeMap<String, Vec<Value>>> = LazyLock::new(|| {
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/traces")).unwrap();
    let load = |path: &Path| {
        let lines = std::fs::read_to_string(path).unwrap();
        let entries = lines.lines().map(|line| serde_json::from_str(line).unwrap());
        (path.file_stem().unwrap().to_str().unwrap().to_owned(), entries.collect())
    };
    files.map(|file| load(&file.unwrap().path())).collect()
});

/// A checkpoint has this long to come true, unless the scenario moves on sooner.
const SETTLE_SECONDS: f64 = 1.0;

#[derive(Clone, Copy, PartialEq)]
enum Without {
    Nothing,
    Status,
}

/// What would be on disk at one point of a trace.
struct World {
    without: Without,
    start: Timestamp,
    records: BTreeMap<(SessionId, i32), Record>,
    statuses: BTreeMap<String, StatusFile>,
    lives: HashMap<i64, Life>,
    transcripts: tempfile::TempDir,
}

fn origin(id: SessionId, pid: i32, mode: Mode, started: Timestamp) -> Origin {
    let (realm, boot, config_dir, cwd) = Default::default();
    Origin {
        id,
        process: Process { pid, start: 0 },
        realm,
        boot,
        pane: None,
        rooted: false,
        config_dir,
        cwd,
        mode,
        started,
    }
}

fn seconds(entry: &Value) -> f64 {
    entry["t"].as_f64().unwrap()
}

impl World {
    fn take(&mut self, entry: &Value) {
        let file = entry["file"].as_str().unwrap_or_default();
        match entry["kind"].as_str().unwrap() {
            "start" => self.start = Timestamp::from_millisecond(entry["epoch_ms"].as_i64().unwrap()).unwrap(),
            "hook" => self.hook(entry),
            "status" if self.without != Without::Status => {
                self.statuses.remove(file);
                self.statuses
                    .extend(status::parse(&entry["data"].to_string(), Path::new("")).map(|s| (file.to_owned(), s)));
            }
            "process" => {
                let lives = [("alive", Life::Alive), ("stopped", Life::Stopped), ("dead", Life::Dead)];
                let (_, life) = lives.into_iter().find(|(word, _)| entry["liveness"] == *word).unwrap();
                self.lives.insert(entry["pid"].as_i64().unwrap(), life);
            }
            "transcript" if !file.contains('/') => {
                let path = self.transcripts.path().join(file);
                let mut file = std::fs::File::options().create(true).append(true).open(path).unwrap();
                entry["lines"].as_array().unwrap().iter().for_each(|line| writeln!(file, "{line}").unwrap());
            }
            _ => {}
        }
    }

    fn transcript(&self, id: &SessionId) -> std::path::PathBuf {
        self.transcripts.path().join(format!("{id}.jsonl"))
    }

    fn hook(&mut self, entry: &Value) {
        let at = self.start + SignedDuration::from_secs_f64(seconds(entry));
        let Payload { id, moment, mut event, .. } = Payload::parse(&entry["payload"].to_string(), at).unwrap();
        let environment = Environment::read(|name| Some(entry["env"][name].as_str()?.to_owned()));
        let key = (id.clone(), environment.pid.unwrap());
        match moment {
            Moment::Start => self.records.retain(|(old, _), record| *old != id || record.deferred.is_none()),
            Moment::Middle => {}
            Moment::End => match transcript::deferral(&self.transcript(&id), at).held {
                Some((request, _)) => event.change = Change::Deferred(request),
                None => return drop(self.records.remove(&key)),
            },
        }
        let new = || Record::new(origin(id, key.1, environment.mode, at));
        self.records.entry(key.clone()).or_insert_with(new).apply(event);
    }

    fn roster(&self) -> Roster {
        let life = |pid: i32| self.lives.get(&pid.into()).copied().unwrap_or(Life::Alive);
        let records: Vec<_> =
            self.records.iter().map(|((_, pid), record)| (Arc::new(record.clone()), life(*pid))).collect();
        let statuses = self
            .statuses
            .values()
            .map(|file| (file.status.clone(), Process { pid: file.pid, start: 0 }, life(file.pid)));
        let statuses = statuses.filter(|(.., life)| *life != Life::Dead).collect();
        let mut sessions = join(&records, statuses, |status, process, _| {
            origin(status.id.clone(), process.pid, status.mode, status.started)
        });
        for session in sessions.iter_mut().filter(|session| session.needs_tail()) {
            session.tail = transcript::tail(&self.transcript(&session.origin.id)).map(Arc::new);
        }
        Roster::new(sessions)
    }

    fn agrees_with(&self, checkpoint: &Value) -> bool {
        let rows = self.roster().rows;
        let rows: Vec<_> = rows.iter().filter(|row| checkpoint["pid"] == row.process().pid).collect();
        match rows[..] {
            [] => checkpoint["state"] == "gone",
            [row] => {
                checkpoint["state"] == row.state.name() && checkpoint["reason"] == serde_json::json!(row.state.reason())
            }
            _ => false,
        }
    }
}

/// The checkpoints that are wrong, and how many there are in all.
fn replay(entries: &[Value], without: Without) -> (Vec<String>, usize) {
    let (records, statuses, lives) = Default::default();
    let mut world = World {
        without,
        start: Timestamp::UNIX_EPOCH,
        records,
        statuses,
        lives,
        transcripts: tempfile::tempdir().unwrap(),
    };
    let (mut wrong, mut count, mut entries) = (Vec::new(), 0, entries.iter().peekable());
    while let Some(entry) = entries.next() {
        world.take(entry);
        if entry["kind"] == "checkpoint" {
            let in_time =
                |next: &&Value| next["kind"] != "checkpoint" && seconds(next) < seconds(entry) + SETTLE_SECONDS;
            while let Some(next) = entries.next_if(in_time) {
                world.take(next);
            }
            count += 1;
            // The trust dialog leaves no trace but on the screen.
            let unrecorded = entry["reason"] == "dialog" && world.records.is_empty();
            if !unrecorded && !world.agrees_with(entry) {
                wrong.push(format!("#{count} {}", entry["state"]));
            }
        }
    }
    (wrong, count)
}

fn replay_all(without: Without) -> (Vec<String>, usize) {
    TRACES.iter().fold((Vec::new(), 0), |(mut all, total), (name, entries)| {
        let (wrong, count) = replay(entries, without);
        all.extend(wrong.iter().map(|checkpoint| format!("{name} {checkpoint}")));
        (all, total + count)
    })
}

#[test]
fn every_checkpoint_is_right() {
    let (wrong, count) = replay_all(Without::Nothing);
    assert!(wrong.is_empty() && count > 100, "{wrong:#?} of {count}");
}

#[test]
fn without_status_files_most_checkpoints_are_right() {
    let (wrong, count) = replay_all(Without::Status);
    assert!(wrong.len() * 87 <= count * 12, "{wrong:#?} of {count}");
}

fn any_trace() -> impl Strategy<Value = Vec<Value>> {
    any::<Index>().prop_map(|index| TRACES.values().nth(index.index(TRACES.len())).unwrap().clone())
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn repeated_events_change_nothing(trace in any_trace(), repeats in prop::collection::vec(1..4usize, 7)) {
        let times = repeats.iter().cycle().zip(&trace).map(|(n, entry)| if entry["kind"] == "hook" { *n } else { 1 });
        let repeated: Vec<_> = trace.iter().zip(times).flat_map(|(entry, n)| vec![entry.clone(); n]).collect();
        prop_assert_eq!(replay(&repeated, Without::Nothing).0, Vec::<String>::new());
    }

    /// The client orders the hooks of one thread of work, and nothing else.
    #[test]
    fn independent_evidence_may_come_in_any_order(mut trace in any_trace(), swaps in prop::collection::vec(any::<Index>(), 40)) {
        let source = |entry: &Value| (entry["kind"].clone(), entry["payload"]["agent_id"].clone());
        let movable = |entry: &Value| matches!(entry["kind"].as_str(), Some("hook" | "status" | "transcript"))
            && entry["payload"]["hook_event_name"] != "SessionEnd";
        for at in swaps.iter().map(|swap| swap.index(trace.len() - 1)).collect::<Vec<_>>() {
            let (a, b) = (&trace[at], &trace[at + 1]);
            if movable(a) && movable(b) && source(a) != source(b) && (seconds(a) - seconds(b)).abs() < 0.3 {
                trace.swap(at, at + 1);
            }
        }
        prop_assert_eq!(replay(&trace, Without::Nothing).0, Vec::<String>::new());
    }
}

#[test]
fn an_interrupt_that_outlasts_the_next_prompt_does_not_end_it() {
    let mut record = Record::new(origin(SessionId::provisional(1), 1, Mode::Interactive, Timestamp::UNIX_EPOCH));
    for (name, turn) in [("UserPromptSubmit", 1), ("UserPromptSubmit", 2), ("Stop", 2), ("Interrupt", 1)] {
        let json = format!(r#"{{"session_id":"s","hook_event_name":"{name}","prompt_id":"{turn}"}}"#);
        record.apply(Payload::parse(&json, Timestamp::UNIX_EPOCH).unwrap().event);
    }
    assert_eq!(record.turn.unwrap().stage.name(), "done");
}
