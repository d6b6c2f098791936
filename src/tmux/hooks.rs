//! cts's hooks in a tmux server. Each tests a format first, so moving about starts no process
//! unless there is something to do.

use eyre::Result;

use super::names::{IN_VIEW, LAYOUT_SEEN, SIDEBAR_ON, UNSEEN, WAKE_KEY, WAKEABLE, WINDOW_MARK};
use super::{Call, quote};
use crate::session::Server;

/// tmux hooks are arrays. This slot is ours, and the user's hooks keep theirs.
const SLOT: u32 = 4207;
/// After these, another pane may be in view.
const MOVES: [&str; 6] = [
    "client-attached",
    "client-session-changed",
    "session-window-changed",
    "window-pane-changed",
    "window-layout-changed",
    "pane-mode-changed",
];
/// After these, a window may lack its sidebar, or the sidebar its news.
const CHANGES: [&str; 3] = ["window-linked", "session-created", "client-detached"];
/// Restoring a session takes the name that its tmux session had last.
const RENAMED: &str = "session-renamed";

fn slot(hook: &str) -> String {
    format!("{hook}[{SLOT}]")
}

pub fn set(server: &Server, cts: &str) -> Result<()> {
    let run = |args: &str| {
        let shell = format!("{} {args} >/dev/null 2>&1 || true", quote::format(&quote::word(cts)));
        quote::words(["run-shell", "-b", &shell])
    };
    let when = |condition: &str, command: &str| quote::words(["if-shell", "-F", condition, command]);
    let each = |condition: &str, text: &str| format!("#{{P:#{{?{condition},{text},}}}}");

    // A wait that is shown in the status line may be about to be answered, and no hook will say so.
    let arrived = each(&format!("#{{&&:#{{{UNSEEN}}},{IN_VIEW}}}"), "#{pane_id} ");
    let waits = format!("#{{?#{{&&:#{{window_active_clients}},#{{m:*◆*,#{{{WINDOW_MARK}}}}}}},1,}}");
    let sync = when(&format!("{arrived}{waits}"), &run(&format!("sync {arrived}")));
    let wake = each(WAKEABLE, &format!("send-keys -t #{{pane_id}} {WAKE_KEY} ; "));
    let wake = when(&wake, &quote::words(["run-shell", "-C", &wake]));
    let on = format!("#{{{SIDEBAR_ON}}}");
    let arrange = run("sidebar arrange");
    let rearrange = when(&format!("#{{&&:{on},#{{!=:#{{window_layout}},#{{{LAYOUT_SEEN}}}}}}}"), &arrange);

    let on_move = format!("{sync} ; {}", when(&on, &format!("{rearrange} ; {wake}")));
    let hooks =
        MOVES.map(|hook| (hook, on_move.clone())).into_iter().chain(CHANGES.map(|hook| (hook, when(&on, &arrange))));
    let mut hooks = hooks.chain([(RENAMED, run("sync"))]);
    hooks.try_for_each(|(hook, command)| {
        Call::to(server).then(["set-hook", "-g", &slot(hook), &command]).run().map(drop)
    })
}

pub fn unset(server: &Server) -> Result<()> {
    let slots: Vec<_> = MOVES.into_iter().chain(CHANGES).chain([RENAMED]).map(slot).collect();
    super::run_each(server, slots.iter().map(|slot| [vec!["set-hook", "-gu", slot]]))?;
    Call::to(server).then(["set-option", "-gqu", SIDEBAR_ON]).run()?;
    tell_next_client(server, None)
}

pub fn are_set(server: &Server) -> Result<bool> {
    // Not any hook will do: tmux 3.2 lists `window-linked` only among the windows' hooks.
    Ok(Call::to(server).then(["show-hooks", "-g"]).run()?.contains(&slot(RENAMED)))
}

/// Shows a message to the next client that attaches. With none, it takes back an earlier one.
pub fn tell_next_client(server: &Server, text: Option<&str>) -> Result<()> {
    let slot = format!("client-attached[{}]", SLOT + 1);
    let clear = ["set-hook", "-gu", &slot];
    let Some(text) = text else { return Call::to(server).then(clear).run().map(drop) };
    let show = quote::words(["display-message", "-d", "0", &quote::message(&format!("cts: {text}"))]);
    Call::to(server).then(["set-hook", "-g", &slot, &format!("{show} ; {}", quote::words(clear))]).run().map(drop)
}
