//! Installing and uninstalling, as lists of steps that can be shown before they are taken.

pub mod checkout;
mod config;
mod sources;
mod step;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use eyre::{OptionExt, Result};
use serde::{Deserialize, Serialize};

use crate::claude::{self, plugin};
use crate::session::Server;
use crate::store::{self, Shelved, Store};
use crate::{process, tmux};

pub use step::Step;

/// What setup has changed, so that uninstall undoes that and nothing else.
#[derive(Default, Serialize, Deserialize)]
pub struct Receipt {
    binary: bool,
    tmux_configs: Vec<config::Added>,
    accounts: BTreeSet<PathBuf>,
}

impl Shelved for Receipt {
    const SHELF: &str = "setup";
    const PRECIOUS: bool = true;
}

const RECEIPT: &str = "receipt";

/// The steps that are still to be taken. `edits_config` is false when a plugin manager loads cts.
pub fn setup(server: Option<&Server>, edits_config: bool) -> Result<Vec<Step>> {
    let mut steps: Vec<_> = binary_step()?.into_iter().chain(plugin_steps()?).collect();
    if edits_config && config::loading(server).is_none() {
        steps.push(Step::AddLine(config::preferred(server)?));
    }
    Ok(steps)
}

fn binary_step() -> Result<Option<Step>> {
    let (own, installed) = (PathBuf::from(process::own_path()?), plugin::installed_binary()?);
    if same_content(&own, &installed) {
        return Ok(None);
    }
    if installed.exists() && !is_cts(&installed) {
        refuse!(
            "{} is some other program; move it away first",
            "{} は別のプログラムです。先に移動してください",
            installed.display()
        );
    }
    // A link keeps up with the package manager that put cts on PATH. A build may be deleted.
    let link = which::which("cts").ok().filter(|found| found.canonicalize().is_ok_and(|real| real == own));
    Ok(Some(Step::PlaceBinary { link: link.is_some(), from: link.unwrap_or(own), to: installed }))
}

fn plugin_steps() -> Result<Vec<Step>> {
    let (folder, account) = (store::data_dir()?, claude::config_dir().ok_or_eyre("HOME is not set")?);
    let settings = plugin::sound_settings(&account)?;
    let registered = settings.enabled && settings.marketplace.as_ref() == Some(&folder);
    let outdated = plugin::FILES
        .iter()
        .any(|(name, text)| std::fs::read(folder.join(name)).ok().as_deref() != Some(text.as_bytes()));
    let write = outdated.then(|| Step::WritePlugin(folder.clone()));
    // Whoever has added the settings by hand is not asked to again at each upgrade.
    let register =
        Some(Step::Register { account, folder }).filter(|step| !registered || outdated && step.by_hand().is_none());
    Ok(write.into_iter().chain(register).collect())
}

pub fn uninstall(store: &Store, purge: bool) -> Result<Vec<Step>> {
    let receipt: Receipt = store.get(RECEIPT).unwrap_or_default();
    let loaded = store.all::<Server>().into_iter().chain(tmux::nearest());
    // One that does not answer may well hold keys, which would outlive the binary that they run.
    let holds_cts = |server: &Server| tmux::hooks::are_set(server).unwrap_or_else(|error| error.is::<tmux::Silent>());
    let servers: BTreeSet<_> =
        loaded.filter(|server| process::inspect(server.pid).is_some() && holds_cts(server)).collect();
    let mut steps: Vec<_> = servers.into_iter().map(Step::Unload).collect();
    steps.extend(config::with_line(receipt.tmux_configs).into_iter().map(Step::RemoveLine));
    receipt.accounts.iter().try_for_each(|account| plugin::sound_settings(account).map(drop))?;
    let accounts: BTreeSet<_> = receipt.accounts.into_iter().chain(claude::config_dir()).collect();
    let folder = store::data_dir()?;
    steps.extend(
        accounts
            .into_iter()
            .filter(|account| plugin::settings(account).marketplace.as_ref() == Some(&folder))
            .map(Step::Unregister),
    );
    let binary =
        receipt.binary.then(plugin::installed_binary).transpose()?.filter(|path| path.is_symlink() || is_cts(path));
    let paths = [folder, store::cache_dir()?].into_iter().chain(binary);
    steps.extend(paths.filter(|path| path.symlink_metadata().is_ok()).map(Step::Remove));
    // The receipt is among the state, which goes last so that a failed run can be repeated.
    let has_state = if purge { store.root().exists() } else { !store.disposable().is_empty() };
    if has_state || !steps.is_empty() {
        steps.push(Step::ClearState { root: store.root().to_owned(), purge });
    }
    Ok(steps)
}

/// The files in which the user, not setup, has told tmux or Claude Code to load cts.
pub fn still_loading() -> Vec<PathBuf> {
    let account = claude::config_dir().filter(|account| plugin::settings(account).enabled);
    let settings = account.map(|account| plugin::settings_file(&account));
    config::loading(tmux::nearest().as_ref()).into_iter().chain(settings).collect()
}

/// Takes each step that can be taken, and returns the failures.
pub fn take(store: &Store, steps: &[Step], claude_command: &str) -> Vec<eyre::Report> {
    let mut failures = Vec::new();
    for step in steps {
        // Claude Code would go on looking for a plugin that it still has on record.
        if !failures.is_empty() && matches!(step, Step::Remove(_) | Step::ClearState { .. }) {
            break;
        }
        let mut receipt = store.get(RECEIPT).unwrap_or_default();
        let taken = step.take(&mut receipt, claude_command);
        let noted = |()| if step.adds() { store.put(RECEIPT, &receipt) } else { Ok(()) };
        failures.extend(taken.and_then(noted).err());
    }
    failures
}

fn same_content(a: &Path, b: &Path) -> bool {
    std::fs::read(a).is_ok_and(|a| std::fs::read(b).is_ok_and(|b| a == b))
}

/// Other programs go by this name too.
fn is_cts(path: &Path) -> bool {
    std::fs::read(path).is_ok_and(|bytes| memchr::memmem::find(&bytes, b"@cts_").is_some())
}
