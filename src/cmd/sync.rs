//! `cts sync`: what follows a change. Hooks and tmux start it, and nobody waits for it.

use eyre::Result;

use crate::live::{GRACE, Live, mark_seen};
use crate::session::{Pane, PaneId};
use crate::tmux;

/// `seen` are panes that came into view, and may have left it again already.
pub fn run(seen: &[PaneId]) -> Result<()> {
    let here = tmux::here();
    let mut live = Live::new(here.clone())?;
    let roster = live.survey()?;
    let was_seen = |pane: &Pane| Some(&pane.server) == here.as_ref() && seen.contains(&pane.id);
    let missed: Vec<_> = roster.rows.iter().filter(|row| !row.is_seen() && row.pane().is_some_and(was_seen)).collect();
    for row in &missed {
        mark_seen(&live.store, row)?;
    }
    if live.too_early {
        std::thread::sleep(GRACE.unsigned_abs());
    }
    if live.too_early || !missed.is_empty() {
        live.survey()?;
    }
    Ok(())
}
