//! Every pane of a server, in one call.

use std::collections::BTreeMap;

use eyre::Result;

use super::Call;
use crate::roster::Place;
use crate::session::{PaneId, Server};

/// The pane option that is set while a pane holds a finished turn that nobody has seen.
pub const UNSEEN: &str = "@cts_unseen";
/// A format that is true for a pane on an attached client's screen.
pub const IN_VIEW: &str = "#{&&:#{window_active_clients},#{?window_zoomed_flag,#{pane_active},1}}";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PaneInfo {
    pub place: Place,
    /// The pane's first process.
    pub pid: i32,
    pub title: String,
    pub flagged_unseen: bool,
}

/// No panes, if another server now has the socket.
pub fn survey(server: &Server) -> Result<BTreeMap<PaneId, PaneInfo>> {
    // Names arrive raw, so they come last. tmux itself keeps tabs out of all but the window's.
    let format = format!(
        "#{{pid}}\t#{{pane_id}}\t#{{pane_pid}}\t#{{session_id}}\t#{{window_index}}\t#{{pane_index}}\t{IN_VIEW}\t\
         #{{{UNSEEN}}}\t#{{session_name}}\t#{{pane_title}}\t#{{window_name}}"
    );
    let output = Call::to(server).then(["list-panes", "-a", "-F", &format]).run()?;
    let mut panes: Vec<_> = output.lines().filter_map(parse).collect();
    // An empty answer says that every pane has closed, so one that is not understood must be an error.
    eyre::ensure!(output.is_empty() || !panes.is_empty(), "tmux: the list of panes does not parse");
    panes.retain(|(by, ..)| *by == server.pid);
    // A linked window is listed once for each tmux session. The oldest session names it.
    panes.sort_by_key(|(_, session, ..)| std::cmp::Reverse(*session));
    Ok(panes.into_iter().map(|(.., id, info)| (id, info)).collect())
}

/// The server's pid, the number of the tmux session, and the pane.
fn parse(line: &str) -> Option<(i32, u32, PaneId, PaneInfo)> {
    let fields: Vec<_> = line.splitn(11, '\t').collect();
    let [by, id, pid, session_id, window, pane, in_view, unseen, session, title, window_name] = fields[..] else {
        return None;
    };
    let place = Place {
        session: session.to_owned(),
        window: window.parse().ok()?,
        pane: pane.parse().ok()?,
        window_name: window_name.to_owned(),
        in_view: in_view == "1",
    };
    let info = PaneInfo { place, pid: pid.parse().ok()?, title: title.to_owned(), flagged_unseen: !unseen.is_empty() };
    Some((by.parse().ok()?, session_id.strip_prefix('$')?.parse().ok()?, id.parse().ok()?, info))
}
