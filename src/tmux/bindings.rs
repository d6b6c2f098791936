//! cts's keys in a tmux server.

use std::collections::BTreeMap;

use eyre::Result;

use super::names::REPLACED;
use super::options::{Options, complaint};
use super::{Call, quote};
use crate::process;
use crate::session::Server;
use crate::text::squashed;

pub struct Key {
    pub option: &'static str,
    verb: &'static str,
    pub note: &'static str,
}

pub const KEYS: [Key; 5] = [
    Key { option: "popup_key", verb: "pick", note: "picker" },
    Key { option: "next_key", verb: "next", note: "next" },
    Key { option: "prev_key", verb: "prev", note: "previous" },
    Key { option: "back_key", verb: "back", note: "back" },
    Key { option: "toggle_key", verb: "sidebar", note: "sidebar" },
];

/// Begins the note of each of our bindings, by which they are found again.
const NOTE: &str = "cts: ";

/// The prefix keys that are bound to cts, each with its note.
pub fn bound(server: &Server) -> Result<Vec<(String, String)>> {
    let listed = Call::to(server).then(["list-keys", "-N", "-P", "", "-T", "prefix"]).run()?;
    let ours = listed.lines().filter_map(|line| line.split_once(&format!(" {NOTE}")));
    Ok(ours.map(|(key, note)| (key.trim().to_owned(), note.to_owned())).collect())
}

/// Binds the keys in place of those of an earlier load, and returns a complaint for each bad option.
pub fn bind(server: &Server, cts: &str, options: &Options) -> Result<Vec<String>> {
    unbind(server)?;
    let before = table(server);
    let mut complaints = Vec::new();
    for key in &KEYS {
        let (note, command) = (format!("{NOTE}{}", key.note), command(cts, key.verb, options));
        let bind = |name: &str| {
            let bind = ["bind-key", "-N", &note, "--", name];
            Call::to(server).then(bind.into_iter().chain(command.iter().map(String::as_str))).run()
        };
        let bad: Vec<_> = options.keys(key.option).into_iter().filter(|name| bind(name).is_err()).collect();
        if !bad.is_empty() {
            complaints.push(complaint(key.option, &bad.join(" "), "B, C-n, M-b, F5, off"));
            bind(Options::default_of(key.option))?;
        }
    }
    let after = table(server);
    let replaced = before.iter().filter(|(key, line)| after.get(*key).map(|now| squashed(now)) != Some(squashed(line)));
    let replaced: Vec<_> = replaced.map(|(_, line)| line.as_str()).collect();
    Call::to(server).then(["set-option", "-s", REPLACED, &replaced.join("\n")]).run()?;
    Ok(complaints)
}

/// Unbinds cts's keys, and gives each back what it did before.
pub fn unbind(server: &Server) -> Result<()> {
    let ours = bound(server).unwrap_or_default();
    let call = ours.iter().fold(Call::to(server), |call, (key, _)| call.then(["unbind-key", "--", key]));
    let replaced = call.then(["show-options", "-sqv", REPLACED]).then(["set-option", "-squ", REPLACED]).run()?;
    // The user may have bound some of them anew since.
    let taken = table(server);
    let free = replaced.lines().filter(|line| key_of(line).is_some_and(|key| !taken.contains_key(key)));
    let each = free.map(|line| [vec!["if-shell", "-F", "1", line]]);
    super::run_each(server, each)
}

/// The command that would bind each prefix key as it is bound now.
fn table(server: &Server) -> BTreeMap<String, String> {
    let listed = Call::to(server).then(["list-keys", "-T", "prefix"]).run().unwrap_or_default();
    listed.lines().filter_map(|line| Some((key_of(line)?.to_owned(), line.to_owned()))).collect()
}

fn key_of(binding: &str) -> Option<&str> {
    binding.split_whitespace().skip_while(|word| *word != "prefix").nth(1)
}

fn command(cts: &str, verb: &str, options: &Options) -> Vec<String> {
    let looks: Vec<_> = options.looks().map(|look| format!("--look={look}")).collect();
    let words = quote::words([cts, verb].into_iter().chain(looks.iter().map(String::as_str)));
    let call = format!("{} '--client=#{{client_name}}' '--from=#{{pane_id}}'", quote::format(&words));
    if verb != "pick" {
        return vec!["run-shell".into(), format!("exec {call}")];
    }
    // A popup larger than the client does not open, and a control-mode client shows none at all.
    let size = |option, limit| match options.get(option) {
        percent if percent.ends_with('%') => percent.to_owned(),
        cells => format!("#{{?#{{e|<:{cells},#{{{limit}}}}},{cells},100%}}"),
    };
    let (width, height) = (size("popup_width", "client_width"), size("popup_height", "client_height"));
    let open = format!("#{{?client_control_mode,new-window -n cts,display-popup -EE -w '{width}' -h '{height}'}}");
    // display-popup expands no formats in its command, but run-shell -C around it does, at no cost.
    vec!["run-shell".into(), "-C".into(), format!("{open} {call}")]
}

/// Opens the picker as its key would, on the client last used.
pub fn open_picker(server: &Server, options: &Options) -> Result<()> {
    let mut command = command(&process::own_path()?, "pick", options);
    // In the background, or the call would last as long as the popup.
    command.insert(1, "-b".into());
    Call::to(server).then(command).run().map(drop)
}
