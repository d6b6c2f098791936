//! `cts init`: binds the keys and sets the tmux hooks. Running it again changes nothing.

use eyre::{OptionExt, Result};

use crate::session::Server;
use crate::tmux::options::{Options, complaint};
use crate::tmux::{self, Call, IN_VIEW, UNSEEN, quote};

/// Begins the note of each of our bindings, by which they are found again.
pub const NOTE: &str = "cts: ";
/// tmux hooks are arrays. This slot is ours, and the user's hooks keep theirs.
const SLOT: u32 = 4207;
/// The tmux hooks after which another pane may be in view.
const MOVES: [&str; 5] = [
    "client-attached",
    "client-session-changed",
    "session-window-changed",
    "window-pane-changed",
    "window-layout-changed",
];

pub fn run() -> Result<()> {
    let server = tmux::nearest().ok_or_eyre("no tmux server is running")?;
    let options = Options::read(&server)?;
    let cts = std::env::current_exe()?.to_string_lossy().into_owned();
    let mut complaints = options.complaints.clone();
    unbind(&server)?;
    for (option, note, command) in bindings(&cts, &options) {
        let bind = |key: &str| {
            let bind = ["bind-key", "-N", &format!("{NOTE}{note}"), "--", key];
            Call::to(&server).then(bind.into_iter().chain(command.iter().map(String::as_str))).run()
        };
        let bad: Vec<_> = options.keys(option).into_iter().filter(|key| bind(key).is_err()).collect();
        if !bad.is_empty() {
            complaints.push(complaint(option, &bad.join(" "), "B, C-n, M-b, F5, off"));
            bind(Options::default_of(option))?;
        }
    }
    let hook = seen_hook(&cts);
    let set_hook = |call, name| Call::then(call, ["set-hook", "-g", &format!("{name}[{SLOT}]"), &hook]);
    MOVES.into_iter().fold(Call::to(&server), set_hook).run()?;
    complain(&server, &complaints)
}

/// The option, the note and the tmux command of each key.
fn bindings(cts: &str, options: &Options) -> Vec<(&'static str, &'static str, Vec<String>)> {
    let looks: Vec<_> = options.looks().map(|look| format!("--look={look}")).collect();
    let call = |verb: &str| {
        let words = quote::words([cts, verb].into_iter().chain(looks.iter().map(String::as_str)));
        format!("{} '--client=#{{client_name}}' '--from=#{{pane_id}}'", quote::format(&words))
    };
    // display-popup expands no formats in its command, but run-shell -C around it does, at no cost.
    // A popup larger than the client does not open, and a control-mode client shows none at all.
    let size = |option, limit| match options.get(option) {
        percent if percent.ends_with('%') => percent.to_owned(),
        cells => format!("#{{?#{{e|<:{cells},#{{{limit}}}}},{cells},100%}}"),
    };
    let (width, height) = (size("popup_width", "client_width"), size("popup_height", "client_height"));
    let open = format!("#{{?client_control_mode,new-window -n cts,display-popup -EE -w '{width}' -h '{height}'}}");
    let shell = |verb| vec!["run-shell".to_owned(), format!("exec {}", call(verb))];
    vec![
        ("popup_key", "pick a session", vec!["run-shell".into(), "-C".into(), format!("{open} {}", call("pick"))]),
        ("next_key", "next waiting session", shell("next")),
        ("prev_key", "previous waiting session", shell("prev")),
        ("back_key", "back to the last pane", shell("back")),
    ]
}

/// Starts cts only when a pane with an unseen turn is in view.
fn seen_hook(cts: &str) -> String {
    let arrived = format!("#{{P:#{{?#{{&&:#{{{UNSEEN}}},{IN_VIEW}}},#{{pane_id}} ,}}}}");
    let sync = format!("{} sync {arrived} >/dev/null 2>&1 || true", quote::format(&quote::word(cts)));
    quote::words(["if-shell", "-F", &arrived, &quote::words(["run-shell", "-b", &sync])])
}

/// The prefix keys that are bound to cts.
pub fn bound_keys(server: &Server) -> Result<Vec<(String, String)>> {
    let listed = Call::to(server).then(["list-keys", "-N", "-P", "", "-T", "prefix"]).run()?;
    let ours = listed.lines().filter_map(|line| line.split_once(&format!(" {NOTE}")));
    Ok(ours.map(|(key, note)| (key.trim().to_owned(), note.to_owned())).collect())
}

/// Drops the keys of an earlier load, whose options may have been different.
fn unbind(server: &Server) -> Result<()> {
    let keys = bound_keys(server).unwrap_or_default();
    keys.iter().fold(Call::to(server), |call, (key, _)| call.then(["unbind-key", "--", key])).run().map(drop)
}

/// While tmux reads its configuration there may be no client yet, so the first one is told too.
fn complain(server: &Server, complaints: &[String]) -> Result<()> {
    let slot = format!("client-attached[{}]", SLOT + 1);
    let clear = ["set-hook", "-gu", &slot];
    let text = complaints.join("; ");
    if complaints.is_empty() {
        return Call::to(server).then(clear).run().map(drop);
    }
    eprintln!("cts: {}", crate::text::one_line(&text));
    if !Call::to(server).then(["list-clients"]).run()?.is_empty() {
        return tmux::message(server, None, &text, 0);
    }
    let show = quote::words(["display-message", "-d", "0", &quote::message(&format!("cts: {text}"))]);
    Call::to(server).then(["set-hook", "-g", &slot, &format!("{show} ; {}", quote::words(clear))]).run().map(drop)
}
