//! Tells the user, once, that a session has come to need them.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use jiff::{SignedDuration, Timestamp};

use crate::live::Live;
use crate::roster::{Roster, Row};
use crate::session::{Change, Event, Process, Server};
use crate::store::Key;
use crate::tmux::options::Options;
use crate::{desktop, tmux, view};

/// A state has to last this long. Another hook may approve at once, or a queued turn begin.
const STEADY: Duration = Duration::from_millis(600);
/// A burst is held back this long at most.
const LONGEST_HOLD: Duration = Duration::from_millis(1800);
/// What began longer ago than this, with nobody following, is no news.
const NEWS_FOR: SignedDuration = SignedDuration::from_secs(30);
const MESSAGE_MILLIS: u32 = 3000;

#[derive(Default)]
pub struct Notifier {
    /// When each untold episode was first seen here, and whether it has been told since.
    episodes: HashMap<(Process, Timestamp), (Instant, bool)>,
}

impl Notifier {
    /// Tells what is due, and returns whether more is waiting to become so.
    pub fn step(&mut self, live: &Live, roster: &Roster, servers: &[(Server, Options)]) -> bool {
        let fresh = |row: &&Row| Timestamp::now().duration_since(row.since.max(row.status_since())) < NEWS_FOR;
        let untold: Vec<_> =
            roster.rows.iter().filter(fresh).filter_map(|row| Some((row, (row.process(), row.untold()?)))).collect();
        self.episodes.retain(|key, (_, told)| *told || untold.iter().any(|(_, other)| key == other));
        let mut due = Vec::new();
        for (row, key) in untold {
            let (since, told) = *self.episodes.entry(key).or_insert((Instant::now(), false));
            due.extend((!told).then_some((row, key, since.elapsed())));
        }
        if due.iter().any(|(.., age)| *age < STEADY) && due.iter().all(|(.., age)| *age < LONGEST_HOLD) {
            return true;
        }
        let (ripe, unripe): (Vec<_>, Vec<_>) = due.into_iter().partition(|(.., age)| *age >= STEADY);
        let mut rows = Vec::new();
        for (row, key, _) in ripe {
            self.episodes.insert(key, (Instant::now(), true));
            let origin = &row.evidence.origin;
            // If it cannot be noted, it would be told again and again.
            let noted =
                live.store
                    .update(&Key::of(origin), Event::plain(Timestamp::now(), Change::Told(key.1)), || origin.clone());
            rows.extend((noted.is_ok() && !row.is_in_view()).then_some(row));
        }
        if !rows.is_empty() {
            tell(live, &rows, servers);
        }
        !unripe.is_empty()
    }
}

/// Every server's clients are told, for the user may be at any of them.
fn tell(live: &Live, rows: &[&Row], servers: &[(Server, Options)]) {
    let (title, body) = view::news(rows);
    let wants = |options: &Options, way| [way, "all"].contains(&options.get("notify"));
    for (server, _) in servers.iter().filter(|(_, options)| wants(options, "tmux")) {
        let own = rows.iter().filter_map(|row| row.pane()).filter(|pane| pane.server == *server);
        let panes: Vec<_> = own.filter_map(|pane| live.pane(pane)).collect();
        tmux::alert(server, &panes, &[title.as_str(), &body].join(" · "), MESSAGE_MILLIS);
    }
    if servers.iter().any(|(_, options)| wants(options, "os")) {
        desktop::notify(&title, &body);
    }
}
