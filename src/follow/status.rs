//! Keeps the tmux options behind `#{cts_status}` and `#{cts_window}` up to date.

use std::collections::HashMap;

use crate::live::Live;
use crate::roster::Roster;
use crate::session::Server;
use crate::tmux::names::{STATUS, WINDOW_MARK};
use crate::tmux::options::Options;
use crate::tmux::placeholders;
use crate::view;

/// Setting an option redraws every client, so only what differs is set, and only where a format
/// asks for it. Returns whether any does.
pub fn publish(live: &Live, roster: &Roster, servers: &[(Server, Options)]) -> bool {
    let mut shown = false;
    for (server, options) in servers {
        let Ok(Some(current)) = placeholders::status_shown(server) else { continue };
        let theme = options.status_theme();
        let status = view::print::tmux(&view::status(&roster.rows, &theme));
        let mut marks = HashMap::new();
        for row in roster.rows.iter().filter(|row| row.pane().is_some_and(|pane| pane.server == *server)) {
            let mark = || view::print::tmux(&theme.mark(row.state).into());
            row.place().map(|place| marks.entry(&place.window_id).or_insert_with(mark));
        }
        let windows: HashMap<_, _> =
            live.panes(server).map(|info| (&info.place.window_id, &info.window_mark)).collect();
        let stale = windows.into_iter().filter_map(|(window, current)| {
            let mark = marks.get(window).map_or("", String::as_str);
            (mark != current).then(|| vec!["set-option", "-wq", "-t", window, WINDOW_MARK, mark])
        });
        let counts = (status != current).then(|| vec!["set-option", "-g", STATUS, &status]);
        placeholders::update(server, counts.into_iter().chain(stale)).ok();
        shown = true;
    }
    shown
}
