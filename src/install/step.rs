//! One change to the user's machine.

use std::fs;
use std::path::{Path, PathBuf};

use eyre::{OptionExt, Result, WrapErr};
use nix::unistd::{AccessFlags, access};

use super::{Receipt, config};
use crate::claude::plugin;
use crate::follow;
use crate::session::Server;
use crate::sidebar::windows;
use crate::store::{self, Store};
use crate::tmux::{bindings, hooks, placeholders};
use crate::view::home_relative;

pub enum Step {
    PlaceBinary { from: PathBuf, to: PathBuf, link: bool },
    WritePlugin(PathBuf),
    Register { account: PathBuf, folder: PathBuf },
    AddLine(PathBuf),
    Unload(Server),
    RemoveLine(config::Added),
    Unregister(PathBuf),
    Remove(PathBuf),
    ClearState { root: PathBuf, purge: bool },
}

fn shown(path: &Path) -> String {
    home_relative(&path.to_string_lossy())
}

/// A file that its owner has made read-only stays so, even for root.
fn is_read_only(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| file.permissions().readonly() || access(path, AccessFlags::W_OK).is_err())
}

impl Step {
    pub fn adds(&self) -> bool {
        matches!(self, Self::PlaceBinary { .. } | Self::Register { .. } | Self::AddLine(_))
    }

    pub fn describe(&self) -> String {
        match self {
            Self::PlaceBinary { from, to, link: true } => {
                tr!("link {} to {}", "{} から {} へリンクを作成", shown(to), shown(from))
            }
            Self::PlaceBinary { to, .. } => tr!("install cts as {}", "cts を {} にインストール", shown(to)),
            Self::WritePlugin(folder) => {
                tr!("write the Claude Code plugin to {}", "Claude Code プラグインを {} に書き込み", shown(folder))
            }
            Self::Register { account, .. } => {
                tr!("register it in {}, through claude plugin", "claude plugin で {} に登録", shown(account))
            }
            Self::AddLine(path) => tr!("add a line to {}", "{} に 1 行追加", shown(path)),
            Self::Unload(server) => {
                tr!("unload cts from the tmux server at {}", "tmux サーバー {} から cts を外す", shown(&server.socket))
            }
            Self::RemoveLine(added) => tr!("remove cts's line from {}", "{} から cts の行を削除", shown(&added.path)),
            Self::Unregister(account) => tr!(
                "remove the plugin from {}, through claude plugin",
                "claude plugin で {} からプラグインを削除",
                shown(account)
            ),
            Self::Remove(path) | Self::ClearState { root: path, purge: true } => {
                tr!("remove {}", "{} を削除", shown(path))
            }
            Self::ClearState { root, .. } => tr!(
                "clear {}, but for your names, notes, snapshots and unsent replies",
                "{} を削除 (名前、メモ、スナップショット、未送信の返信は残す)",
                shown(root)
            ),
        }
    }

    /// What the user has to do instead, if the step would write to a read-only file.
    pub fn by_hand(&self) -> Option<String> {
        let (path, adding) = match self {
            Self::Register { account, folder } => {
                (plugin::settings_file(account), Some(plugin::settings_to_add(folder)))
            }
            Self::AddLine(path) => (path.clone(), Some(config::line())),
            Self::Unregister(account) => (plugin::settings_file(account), None),
            Self::RemoveLine(added) => (added.path.clone(), None),
            _ => return None,
        };
        is_read_only(&path).then(|| match adding {
            Some(lines) => tr!(
                "{} is read-only. Add this to it:\n\n{lines}\n",
                "{} は読み取り専用です。次を追加してください:\n\n{lines}\n",
                shown(&path)
            ),
            None => tr!(
                "{} is read-only. Remove what names cts from it.",
                "{} は読み取り専用です。cts に関する記述を削除してください。",
                shown(&path)
            ),
        })
    }

    pub(super) fn take(&self, receipt: &mut Receipt, claude_command: &str) -> Result<()> {
        self.carry_out(receipt, claude_command)
            .wrap_err_with(|| tr!("could not {}", "失敗しました ({})", self.describe()))
    }

    fn carry_out(&self, receipt: &mut Receipt, claude_command: &str) -> Result<()> {
        match self {
            Self::PlaceBinary { from, to, link } => {
                place(from, to, *link)?;
                receipt.binary = true;
            }
            Self::WritePlugin(folder) => {
                plugin::FILES
                    .iter()
                    .try_for_each(|(name, text)| store::replace(&folder.join(name), text.as_bytes()))?;
            }
            Self::Register { account, folder } => {
                plugin::register(claude_command, account, folder)?;
                receipt.accounts.insert(account.clone());
            }
            Self::AddLine(path) => receipt.tmux_configs.insert(0, config::add_line(path)?),
            Self::Unload(server) => {
                // First, or closing the sidebars would fire them. It also turns the sidebar off.
                hooks::unset(server)?;
                windows::arrange(server)?;
                bindings::unbind(server)?;
                placeholders::restore(server)?;
            }
            Self::RemoveLine(added) => config::remove_line(added)?,
            Self::Unregister(account) => plugin::unregister(claude_command, account)?,
            Self::Remove(path) => remove(path)?,
            Self::ClearState { purge, .. } => clear_state(&Store::open()?, *purge)?,
        }
        Ok(())
    }
}

fn remove(path: &Path) -> std::io::Result<()> {
    match path.symlink_metadata() {
        Ok(found) if found.is_dir() => fs::remove_dir_all(path),
        Ok(_) => fs::remove_file(path),
        Err(_) => Ok(()),
    }
}

fn clear_state(store: &Store, purge: bool) -> std::io::Result<()> {
    // The follower would write some of it again.
    let _quiet = follow::hold_off(store);
    if purge {
        return remove(store.root());
    }
    store.disposable().iter().try_for_each(|path| remove(path))?;
    // This fails, as it should, while the user's own things are in it.
    fs::remove_dir(store.root()).ok();
    Ok(())
}

/// By rename, so that a cts that is running keeps its file and no hook meets half of one.
fn place(from: &Path, to: &Path, link: bool) -> Result<()> {
    let dir = to.parent().ok_or_eyre("no directory")?;
    fs::create_dir_all(dir)?;
    let make =
        |draft: &Path| if link { std::os::unix::fs::symlink(from, draft) } else { fs::copy(from, draft).map(drop) };
    Ok(tempfile::Builder::new().make_in(dir, make)?.persist(to)?)
}
