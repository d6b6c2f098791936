//! `#{cts_status}` and `#{cts_window}` in the user's formats.

use eyre::Result;

use super::names::{CHECK, STATUS, WINDOW_MARK};
use super::{Call, quote};
use crate::session::Server;

/// Each placeholder, and what takes its place. Both show an option, so drawing them runs nothing
/// but the check, once for each client and `status-interval`.
fn replacements() -> [(&'static str, String); 2] {
    [
        ("#{cts_status}", format!("#{{{STATUS}}}#{{?#(#{{{CHECK}}}),,}}")),
        ("#{cts_window}", format!("#{{{WINDOW_MARK}}}")),
    ]
}

/// Replaces the placeholders in any global option, and leaves every other as it is. Returns whether
/// any uses them.
pub fn expand(server: &Server, cts: &str) -> Result<bool> {
    let used = rewrite(server, |text, (placeholder, format)| text.replace(placeholder, format))?;
    let check = format!("exec {} sync --check >/dev/null 2>&1", quote::word(cts));
    Call::to(server)
        .then(if used { vec!["set-option", "-g", CHECK, &check] } else { vec!["set-option", "-gqu", CHECK] })
        .run()?;
    Ok(used)
}

pub fn restore(server: &Server) -> Result<()> {
    rewrite(server, |text, (placeholder, format)| text.replace(format, placeholder))?;
    Call::to(server).then(["set-option", "-gqu", CHECK]).then(["set-option", "-gqu", STATUS]).run().map(drop)
}

/// Edits each global option that mentions a placeholder or its replacement, and says whether there is any.
fn rewrite(server: &Server, edit: impl Fn(String, &(&str, String)) -> String) -> Result<bool> {
    let listed = Call::to(server).then(["show-options", "-g"]).then(["show-options", "-gw"]).run()?;
    let mentions =
        |line: &&str| ["cts_status}", "cts_window}", STATUS, WINDOW_MARK].iter().any(|name| line.contains(name));
    let lines = listed.lines().filter(|line| !line.starts_with("@cts_")).filter(mentions);
    let names: Vec<_> = lines.filter_map(|line| line.split(' ').next()).collect();
    for name in &names {
        let old = Call::to(server).then(["show-options", "-gqv", name]).run()?;
        let old = old.strip_suffix('\n').unwrap_or(&old);
        let new = replacements().iter().fold(old.to_owned(), &edit);
        if new != old {
            Call::to(server).then(["set-option", "-g", "--", name, &new]).run()?;
        }
    }
    Ok(!names.is_empty())
}

/// What `#{cts_status}` shows now. Nothing, if no format uses either placeholder.
pub fn status_shown(server: &Server) -> Result<Option<String>> {
    let output = Call::to(server).then(["display-message", "-p", &format!("#{{?{CHECK},=#{{{STATUS}}},}}")]).run()?;
    Ok(output.trim_end_matches('\n').strip_prefix('=').map(str::to_owned))
}

/// Runs commands that set what the placeholders show, unless cts has been unloaded since they were chosen.
pub fn update<'a>(server: &Server, commands: impl Iterator<Item = Vec<&'a str>>) -> Result<()> {
    let guarded = |command| [vec!["if-shell".into(), "-F".into(), format!("#{{{CHECK}}}"), quote::words(command)]];
    super::run_each(server, commands.map(guarded))
}
