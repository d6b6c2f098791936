//! `cts doctor`

mod checks;
mod explain;

use eyre::Result;

use super::{Caller, aligned, print};
use crate::live::Live;
use crate::tmux;
use checks::Finding;

const ERRORS_SHOWN: usize = 5;

pub fn run(caller: &Caller, id: Option<&str>) -> Result<()> {
    if let Some(id) = id {
        caller.options();
        return print(aligned(explain::row(Live::full_roster(tmux::nearest())?.find(id, tmux::here().as_ref())?)));
    }
    match report(caller)? {
        0 => Ok(()),
        failures => refuse!("{failures} of the checks failed", "{failures} 件の確認に失敗しました"),
    }
}

/// Prints the findings, and returns how many are failures.
pub(super) fn report(caller: &Caller) -> Result<usize> {
    let options = caller.options();
    let server = tmux::nearest();
    let mut live = Live::new(server.clone())?;
    let findings = checks::all(&mut live, server.as_ref(), options);
    let failures = findings.iter().filter(|(_, finding)| matches!(finding, Finding::Failure { .. })).count();
    let lines = findings.into_iter().flat_map(|(topic, finding)| match finding {
        Finding::Fine(text) => vec![(format!("ok    {topic}"), text)],
        Finding::Note(text) => vec![(format!("note  {topic}"), text)],
        Finding::Failure { cause, remedy } => {
            vec![(format!("FAIL  {topic}"), cause), (String::new(), format!("→ {remedy}"))]
        }
    });
    print(aligned(lines))?;
    let logged = live.store.logged();
    if !logged.is_empty() {
        let latest = &logged[logged.len().saturating_sub(ERRORS_SHOWN)..];
        print([tr!("\nThe hook's last errors:", "\nフックの直近のエラー:")])?;
        print(aligned(latest.iter().map(|entry| (format!("{:.0}", entry.at), entry.error.clone()))))?;
    }
    Ok(failures)
}
