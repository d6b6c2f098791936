//! Turns the sidebar on and off, and keeps every window of a server in step with that.

use eyre::Result;

use super::plan::Window;
use crate::action::Client;
use crate::process;
use crate::session::Server;
use crate::store::Store;
use crate::tmux::layout::Layout;
use crate::tmux::names::{LAYOUT_ALONE, LAYOUT_SEEN, SIDEBAR, SIDEBAR_ON, WAKE_KEY, WAKEABLE};
use crate::tmux::options::Options;
use crate::tmux::{self, Call, hooks};

/// The user may change a window between our look and our commands. The next look sees that.
const ROUNDS: usize = 4;

pub fn turn(server: &Server, on: bool) -> Result<()> {
    // The plugin need not have been loaded.
    if on && !hooks::are_set(server)? {
        hooks::set(server, &process::own_path()?)?;
    }
    Call::to(server).then(["set-option", "-g", SIDEBAR_ON, if on { "1" } else { "0" }]).run()?;
    arrange(server)
}

/// Opens the sidebar, or focuses it, or, from inside it, closes it.
pub fn toggle(server: &Server, client: Option<&Client>) -> Result<()> {
    let (on, windows) = look(server)?;
    let own = client.and_then(|client| windows.iter().find(|window| window.panes.contains(&client.pane)));
    match own.and_then(|window| Some((window.active, *window.sidebars.first()?))) {
        // -Z hands a zoom over instead of ending it.
        Some((active, sidebar)) if on && active != sidebar => {
            Call::to(server).then(["select-pane", "-Z", "-t", &sidebar.to_string()]).run().map(drop)
        }
        _ => turn(server, !on),
    }
}

/// Brings every window into line, and wakes the sidebars that are in view.
pub fn arrange(server: &Server) -> Result<()> {
    let store = Store::open()?;
    let _turn = store.lock(&format!("sidebar-{}", server.pid))?;
    // After a detach, this is how a sidebar learns that it may sleep.
    store.nudge();
    let (cts, width) = (process::own_path()?, Options::read(server)?.number("width"));
    let mut outcome = Ok(());
    for _ in 0..ROUNDS {
        let (on, windows) = look(server)?;
        let plans = windows.iter().map(|window| window.plan(on.then_some(width), &[&cts, "sidebar", "pane"]));
        let plans: Vec<_> = plans.filter(|plan| !plan.is_empty()).collect();
        if plans.is_empty() {
            return wake(server);
        }
        // A command that fails cancels the rest of its call, so after a failure each window has its own.
        outcome = match outcome {
            Ok(()) => tmux::run_each(server, plans),
            Err(_) => plans.into_iter().map(|plan| tmux::run_each(server, [plan])).fold(Ok(()), Result::and),
        };
    }
    outcome.and(wake(server))
}

fn wake(server: &Server) -> Result<()> {
    let panes = Call::to(server).then(["list-panes", "-a", "-f", WAKEABLE, "-F", "#{pane_id}"]).run()?;
    // A pane may have changed since it was listed.
    let wake = |call, pane| {
        Call::then(call, ["if-shell", "-F", "-t", pane, WAKEABLE, &format!("send-keys -t {pane} {WAKE_KEY}")])
    };
    panes.lines().fold(Call::to(server), wake).run().map(drop)
}

/// Whether the sidebar is on, and the windows, those in view first.
fn look(server: &Server) -> Result<(bool, Vec<Window>)> {
    let kind = format!("#{{?{SIDEBAR},#{{?#{{==:#{{{SIDEBAR}}},#{{pane_pid}}}},s,r}},}}");
    let panes = format!("#{{P:#{{pane_index}}:#{{pane_id}}:{kind}#{{?pane_active,a,}}#{{?pane_last,l,}} }}");
    let format = format!(
        "#{{?window_active_clients,0,1}}\t#{{window_id}}\t#{{window_zoomed_flag}}\t#{{window_layout}}\t#{{{LAYOUT_SEEN}}}\t#{{{LAYOUT_ALONE}}}\t{panes}\t#{{pane_current_path}}"
    );
    let call = Call::to(server).then(["display-message", "-p", &format!("#{{{SIDEBAR_ON}}}")]);
    let output = call.then(["list-windows", "-a", "-F", &format]).run()?;
    // A linked window is listed once for each tmux session.
    let lines: std::collections::BTreeSet<_> = output.lines().skip(1).collect();
    Ok((output.starts_with('1'), lines.into_iter().filter_map(parse).collect()))
}

fn parse(line: &str) -> Option<Window> {
    let [_, id, zoomed, layout, seen, alone, panes, dir] = line.splitn(8, '\t').collect::<Vec<_>>()[..] else {
        return None;
    };
    let pane = |text: &'_ str| {
        let [index, id, flags] = text.split(':').collect::<Vec<_>>()[..] else { return None };
        Some((index.parse::<u32>().ok()?, id.parse().ok()?, flags.to_owned()))
    };
    let mut panes = panes.split_whitespace().map(pane).collect::<Option<Vec<_>>>()?;
    panes.sort();
    let flagged =
        |flag: &'static str| panes.iter().filter(move |(.., flags)| flags.contains(flag)).map(|(_, id, _)| *id);
    Some(Window {
        id: id.to_owned(),
        layout: Layout::parse(layout)?,
        seen: Layout::parse(seen),
        alone: Layout::parse(alone),
        zoomed: zoomed == "1",
        dir: dir.to_owned(),
        panes: flagged("").collect(),
        sidebars: flagged("s").collect(),
        respawned: flagged("r").collect(),
        active: flagged("a").next()?,
        last: flagged("l").next(),
    })
}
