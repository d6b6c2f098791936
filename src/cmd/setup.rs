//! `cts setup` and `cts uninstall`, and what `plugin.tmux` asks before it loads cts.

use std::path::Path;

use eyre::{Result, WrapErr};

use super::{Caller, confirm, doctor, init, print};
use crate::claude::{self, plugin};
use crate::install::{self, Step, checkout};
use crate::live::Live;
use crate::session::Server;
use crate::store::Store;
use crate::text::one_line;
use crate::tmux::{self, Call, options::Options};
use crate::view::home_relative;

pub fn setup(caller: &Caller, yes: bool, edits_config: bool) -> Result<()> {
    let (options, server, installed) = (caller.options(), tmux::nearest(), plugin::installed_binary()?);
    let steps = install::setup(server.as_ref(), edits_config)?;
    if steps.is_empty() {
        print([tr!("cts is set up already.", "cts は設定済みです。")])?;
    }
    let load = server
        .as_ref()
        .map(|_| tr!("load cts into the running tmux server", "実行中の tmux サーバーに cts を読み込み"));
    carry_out(caller, steps, load, yes)?;
    if let Some(server) = &server {
        init::load(server, &installed.to_string_lossy()).wrap_err_with(|| {
            tr!("cts is installed, but not loaded into tmux", "cts をインストールしましたが、tmux に読み込めません")
        })?;
    }
    print([""])?;
    doctor::report(caller)?;
    first_steps(server.as_ref(), options, &installed)
}

fn first_steps(server: Option<&Server>, options: &Options, installed: &Path) -> Result<()> {
    let prefix = server.and_then(|server| Call::to(server).then(["show-options", "-gv", "prefix"]).run().ok());
    let prefix = prefix.map_or_else(|| tr!("the prefix", "プレフィックス"), |key| key.trim().to_owned());
    print([tr!("\nIn tmux, press {prefix} and then:", "\ntmux で {prefix} に続けて押してください:")])?;
    let keys = [
        ("popup_key", tr!("pick a session", "セッションを選ぶ")),
        ("next_key", tr!("go to the one that has waited longest", "最も長く待っているセッションへ移動")),
        ("toggle_key", tr!("open the sidebar", "サイドバーを開く")),
    ];
    print(
        keys.iter().filter_map(|(option, meaning)| Some(format!("  {:<5}{meaning}", options.keys(option).first()?))),
    )?;
    let dir = home_relative(&installed.parent().unwrap_or(installed).to_string_lossy());
    print(which::which("cts").is_err().then(|| {
        tr!(
            "\nTo run cts from a shell, add {dir} to PATH.",
            "\nシェルから cts を使うには {dir} を PATH に追加してください。"
        )
    }))
}

pub fn uninstall(caller: &Caller, yes: bool, purge: bool) -> Result<()> {
    caller.options();
    let store = Store::open()?;
    let steps = install::uninstall(&store, purge)?;
    let nothing = steps.is_empty();
    carry_out(caller, steps, None, yes)?;
    print([if nothing {
        tr!("There is nothing to remove.", "削除するものはありません。")
    } else {
        tr!(
            "cts is uninstalled. In sessions that are running, enter /reload-plugins.",
            "cts をアンインストールしました。実行中のセッションでは /reload-plugins を入力してください。"
        )
    }])?;
    print(install::still_loading().iter().map(|path| {
        let path = home_relative(&path.to_string_lossy());
        tr!(
            "{path} still loads cts; that is yours to remove.",
            "{path} はまだ cts を読み込みます。手動で削除してください。"
        )
    }))?;
    let kept = home_relative(&store.root().to_string_lossy());
    print(store.root().exists().then(|| {
        tr!(
            "Your names, notes, snapshots and unsent replies are still in {kept}.",
            "名前、メモ、スナップショット、未送信の返信は {kept} に残っています。"
        )
    }))
}

/// Shows the steps and what is to follow them, asks, and takes them.
fn carry_out(caller: &Caller, steps: Vec<Step>, afterwards: Option<String>, yes: bool) -> Result<()> {
    let (manual, steps): (Vec<_>, Vec<_>) = steps.into_iter().partition(|step| step.by_hand().is_some());
    if !steps.is_empty() {
        print([tr!("This will:", "次を行います:")])?;
        print(steps.iter().map(Step::describe).chain(afterwards).map(|change| format!("  - {change}")))?;
        if !(yes || confirm(&tr!("Go ahead?", "続けますか?"))?) {
            refuse!("nothing was changed", "何も変更していません");
        }
    }
    let mut failures = install::take(&Store::open()?, &steps, caller.options().get("claude_command"));
    print(manual.iter().filter_map(Step::by_hand).map(|advice| format!("\n{advice}")))?;
    let last = failures.pop();
    failures.iter().for_each(|failure| eprintln!("cts: {}", one_line(&format!("{failure:#}"))));
    last.map_or(Ok(()), Err)
}

/// Prints `build` if this binary is older than the checkout, or else `plugin` if Claude Code lacks that.
pub fn lacks(checkout: &Path) -> Result<()> {
    if checkout::is_newer(checkout) {
        return print(["build"]);
    }
    let enabled =
        claude::config_dir().is_some_and(|dir| plugin::settings(&dir).enabled) && plugin::launched_binary().is_some();
    // A project's settings or --plugin-dir may load it instead.
    let loaded = enabled || Live::new(None)?.glance()?.rows.iter().any(|row| row.evidence.heard().is_some());
    print((!loaded).then_some("plugin"))
}
