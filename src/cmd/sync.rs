//! `cts sync`: brings tmux up to date after a change.

use eyre::Result;

use crate::follow;
use crate::live::{Live, mark_seen};
use crate::session::{Pane, PaneId};
use crate::tmux;

/// `seen` are panes that came into view, and may have left it again already.
pub fn run(seen: &[PaneId], check: bool) -> Result<()> {
    let here = tmux::here();
    let mut live = Live::new(here.clone())?;
    // Running unattended, it must not bring back a state directory that has just been removed.
    if !live.store.root().exists() {
        return Ok(());
    }
    if !seen.is_empty() {
        let was_seen = |pane: &Pane| Some(&pane.server) == here.as_ref() && seen.contains(&pane.id);
        for row in
            live.survey()?.rows.iter().filter(|row| row.pane().is_some_and(was_seen) && !row.evidence.listed_only)
        {
            mark_seen(&live.store, row)?;
        }
    }
    follow::run(&mut live, !check)
}
