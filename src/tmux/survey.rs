//! Every pane of a server, in one call.

use std::collections::BTreeMap;

use eyre::Result;

use super::Call;
use super::names::{IN_VIEW, SIDEBAR, UNSEEN, WINDOW_MARK};
use crate::roster::Place;
use crate::session::{PaneId, Server};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PaneInfo {
    pub place: Place,
    /// The pane's first process.
    pub pid: i32,
    pub title: String,
    pub tty: String,
    pub flagged_unseen: bool,
    pub is_sidebar: bool,
    /// What `#{cts_window}` shows for its window.
    pub window_mark: String,
}

/// No panes, if another server now has the socket.
pub fn survey(server: &Server) -> Result<BTreeMap<PaneId, PaneInfo>> {
    // Names arrive raw, so they come last. tmux itself keeps tabs out of all but the window's.
    let format = format!(
        "#{{pid}}\t#{{pane_id}}\t#{{pane_pid}}\t#{{pane_tty}}\t#{{session_id}}\t#{{window_id}}\t#{{window_index}}\t#{{pane_index}}\t\
         {IN_VIEW},#{{pane_active}},#{{pane_last}},#{{{UNSEEN}}},#{{?{SIDEBAR},1,}}\t#{{{WINDOW_MARK}}}\t\
         #{{session_name}}\t#{{pane_title}}\t#{{window_name}}"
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
    let fields: Vec<_> = line.splitn(13, '\t').collect();
    let [by, id, pid, tty, session_id, window_id, window, pane, flags, mark, session, title, window_name] = fields[..]
    else {
        return None;
    };
    let [in_view, active, last, flagged_unseen, is_sidebar] =
        flags.split(',').map(|flag| flag == "1").collect::<Vec<_>>()[..]
    else {
        return None;
    };
    let (window, pane) = (window.parse().ok()?, pane.parse().ok()?);
    let place = Place {
        session: session.into(),
        window,
        window_id: window_id.into(),
        window_name: window_name.into(),
        pane,
        in_view,
        active,
        last,
    };
    let info = PaneInfo {
        place,
        pid: pid.parse().ok()?,
        title: title.into(),
        tty: tty.into(),
        flagged_unseen,
        is_sidebar,
        window_mark: mark.into(),
    };
    Some((by.parse().ok()?, session_id.strip_prefix('$')?.parse().ok()?, id.parse().ok()?, info))
}
