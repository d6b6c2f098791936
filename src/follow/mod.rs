//! What follows a change: the status line and the notifications.
//!
//! A hook or tmux starts this, and nobody waits for it. One process at a time does the work, for as
//! long as something is unsettled, and the others just nudge it.

mod notify;
mod status;

use std::time::{Duration, Instant};

use eyre::Result;

use crate::live::Live;
use crate::roster::{Roster, Row};
use crate::session::{Process, State};
use crate::store::Store;
use notify::Notifier;

const LOCK: &str = "follow";
const TICK: Duration = Duration::from_millis(100);
/// A hook and the change of status that goes with it come in either order, less than this apart.
const AFTERMATH: Duration = Duration::from_millis(700);
const SURVEY_EVERY: Duration = Duration::from_millis(1600);
/// How long to wait for something that no hook will report.
const PATIENCE: Duration = Duration::from_secs(600);

/// `changed` is false for the status line's regular check, which has no news for anyone.
pub fn run(live: &mut Live, changed: bool) -> Result<()> {
    if changed {
        live.store.nudge();
    }
    live.pulse();
    let mut nudged = changed.then(Instant::now);
    // A nudge that comes as the turn is given up would find nobody, so there is one more look after that.
    while let Some(turn) = live.store.try_lock(LOCK)? {
        follow(live, nudged)?;
        drop(turn);
        if !live.pulse().0 {
            break;
        }
        nudged = Some(Instant::now());
    }
    Ok(())
}

/// Waits a while for the process at work to finish. No other starts as long as the result is kept.
pub fn hold_off(store: &Store) -> Option<std::fs::File> {
    let began = Instant::now();
    loop {
        match store.try_lock(LOCK) {
            Ok(None) if began.elapsed() < 4 * SURVEY_EVERY => std::thread::sleep(TICK),
            turn => return turn.ok().flatten(),
        }
    }
}

fn follow(live: &mut Live, mut nudged: Option<Instant>) -> Result<()> {
    let mut notifier = Notifier::default();
    let (mut roster, began) = (survey(live)?, Instant::now());
    loop {
        let surveyed = Instant::now();
        let servers = live.servers_with_options();
        let shown = status::publish(live, &roster, &servers);
        loop {
            let telling = notifier.step(live, &roster, &servers);
            let awaited = roster.rows.iter().any(|row| row.is_finishing() || (shown && may_be_answered(row)));
            let unsettled = telling || live.too_early || awaited || nudged.is_some_and(|at| at.elapsed() < AFTERMATH);
            if !unsettled || nudged.unwrap_or(began).elapsed() > PATIENCE || !live.store.root().exists() {
                return Ok(());
            }
            std::thread::sleep(TICK);
            let (nudge, stirred) = live.pulse();
            if nudge {
                nudged = Some(Instant::now());
            }
            if nudge || surveyed.elapsed() >= SURVEY_EVERY || (stirred && states(&live.glance()?) != states(&roster)) {
                break;
            }
        }
        roster = survey(live)?;
    }
}

/// A server may load cts while this process is at work.
fn survey(live: &mut Live) -> Result<Roster> {
    live.add_every_server();
    live.survey()
}

/// No hook reports an approval given in the pane itself.
fn may_be_answered(row: &Row) -> bool {
    row.state.reason().is_some() && row.own_screen().is_some() && row.is_in_view()
}

fn states(roster: &Roster) -> Vec<(Process, State)> {
    roster.rows.iter().map(|row| (row.process(), row.state)).collect()
}
