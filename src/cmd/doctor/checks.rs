//! The checks of an installation.

use std::process::{Command, Stdio};

use jiff::Timestamp;

use crate::claude::{self, plugin};
use crate::live::Live;
use crate::roster::Row;
use crate::session::Server;
use crate::store::Store;
use crate::text::numbers;
use crate::tmux::options::Options;
use crate::tmux::{Call, Silent, bindings};
use crate::view::age;

pub enum Finding {
    Fine(String),
    Note(String),
    Failure { cause: String, remedy: String },
}

fn failure(cause: String, remedy: String) -> Finding {
    Finding::Failure { cause, remedy }
}

fn run_setup() -> String {
    tr!("run cts setup", "cts setup を実行してください")
}

pub fn all(live: &mut Live, server: Option<&Server>, options: &Options) -> Vec<(&'static str, Finding)> {
    let rows = live.survey().map(|roster| roster.rows).unwrap_or_default();
    let sessions: Vec<_> = rows.iter().filter(|row| row.evidence.startup_dialog.is_none()).collect();
    let mut findings = vec![("tmux", tmux(server)), ("keys", keys(server, options))];
    findings.extend(options.complaints.iter().map(|cause| {
        ("options", failure(cause.clone(), tr!("correct it in tmux.conf", "tmux.conf で修正してください")))
    }));
    findings.extend([
        ("binary", binary()),
        ("plugin", plugin(&sessions)),
        ("hooks", hooks(&sessions)),
        ("state", state(&live.store)),
        ("client", client(&sessions, options)),
        ("status", status(&sessions)),
    ]);
    findings
}

fn output(mut program: Command, flag: &str) -> Option<String> {
    let output = program.arg(flag).stdin(Stdio::null()).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

fn tmux(server: Option<&Server>) -> Finding {
    let remedy = tr!("install tmux 3.2 or later", "tmux 3.2 以降をインストールしてください");
    let Some(version) = output(Command::new("tmux"), "-V") else {
        return failure(tr!("not on PATH", "PATH にありません"), remedy);
    };
    // A build from source says `tmux master`.
    if !numbers(&version).is_empty() && numbers(&version) < vec![3, 2] {
        return failure(tr!("{version} is too old", "{version} は古すぎます"), remedy);
    }
    match server.map(|server| Call::to(server).then(["has-session"]).run()) {
        Some(Err(error)) => {
            failure(format!("{error:#}"), tr!("restart the tmux server", "tmux サーバーを再起動してください"))
        }
        _ => Finding::Fine(version),
    }
}

fn keys(server: Option<&Server>, options: &Options) -> Finding {
    let Some(server) = server else {
        return Finding::Note(tr!("not checked: no tmux server is running", "未確認: tmux サーバーが動いていません"));
    };
    let bound = match bindings::bound(server) {
        Err(error) if error.is::<Silent>() => {
            return Finding::Note(tr!("not checked: tmux does not answer", "未確認: tmux が応答しません"));
        }
        bound => bound.unwrap_or_default(),
    };
    let missing: Vec<_> = bindings::KEYS
        .iter()
        .filter(|key| !options.keys(key.option).is_empty() && !bound.iter().any(|(_, note)| note == key.note))
        .flat_map(|key| options.keys(key.option))
        .collect();
    if missing.is_empty() {
        return Finding::Fine(bound.iter().map(|(key, note)| format!("{key} {note}")).collect::<Vec<_>>().join(", "));
    }
    failure(
        tr!("not bound to cts: {}", "cts に割り当てられていません: {}", missing.join(" ")),
        tr!(
            "run cts setup, or reload the tmux configuration that loads cts",
            "cts setup を実行するか、cts を読み込む tmux の設定を再読み込みしてください"
        ),
    )
}

fn binary() -> Finding {
    let ours = concat!("cts ", env!("CARGO_PKG_VERSION"));
    let remedy = run_setup();
    let Some(path) = plugin::launched_binary() else {
        return failure(
            tr!(
                "hooks find no cts in ~/.local/bin or on PATH",
                "フックが ~/.local/bin にも PATH にも cts を見つけられません"
            ),
            remedy,
        );
    };
    match output(Command::new(&path), "--version") {
        Some(version) if version == ours => Finding::Fine(format!("{version}, {}", path.display())),
        _ => failure(
            tr!("hooks run {}, which is not {ours}", "フックが実行する {} は {ours} ではありません", path.display()),
            remedy,
        ),
    }
}

fn plugin(sessions: &[&Row]) -> Finding {
    let settings = claude::config_dir().map(|dir| plugin::settings(&dir)).unwrap_or_default();
    if let Some(fault) = settings.fault {
        return failure(
            fault,
            tr!("correct it; Claude Code allows no comments", "修正してください。コメントは使えません"),
        );
    }
    if let Some(folder) = settings.marketplace.filter(|folder| settings.enabled && !folder.exists()) {
        return failure(tr!("its folder {} is gone", "フォルダー {} がありません", folder.display()), run_setup());
    }
    if settings.hooks_disabled {
        return failure(
            tr!("disableAllHooks is set", "disableAllHooks が設定されています"),
            tr!("remove it from settings.json", "settings.json から削除してください"),
        );
    }
    match (settings.enabled, sessions.iter().any(|row| row.evidence.heard().is_some())) {
        (true, _) => Finding::Fine(tr!("enabled", "有効")),
        (false, true) => Finding::Note(tr!(
            "not in the user's settings, but loaded some other way",
            "ユーザー設定にはありませんが、別の方法で読み込まれています"
        )),
        (false, false) => failure(tr!("not enabled in Claude Code", "Claude Code で有効になっていません"), run_setup()),
    }
}

fn hooks(sessions: &[&Row]) -> Finding {
    let (silent, all) = (sessions.iter().filter(|row| row.evidence.heard().is_none()).count(), sessions.len());
    let cause = tr!(
        "{silent} of {all} live sessions have fired no hook",
        "{all} 件中 {silent} 件のセッションからフックが届いていません"
    );
    let remedy = tr!(
        "enter /reload-plugins in them; this clears at their next prompt",
        "それらで /reload-plugins を入力してください。次のプロンプトで解消します"
    );
    match sessions.iter().filter_map(|row| row.evidence.heard()).max() {
        _ if all == 0 => {
            Finding::Note(tr!("not checked: no session is live", "未確認: 動いているセッションがありません"))
        }
        None => failure(cause, remedy),
        Some(_) if silent > 0 => Finding::Note(format!("{cause}; {remedy}")),
        Some(last) => Finding::Fine(tr!("last seen {} ago", "最後の受信は {} 前", age(last, Timestamp::now()))),
    }
}

fn state(store: &Store) -> Finding {
    match store.probe() {
        Ok(()) => Finding::Fine(store.root().display().to_string()),
        Err(error) => failure(
            format!("{error:#}"),
            tr!(
                "free some space, correct the permissions, or set XDG_STATE_HOME",
                "空き容量と権限を確認するか、XDG_STATE_HOME を設定してください"
            ),
        ),
    }
}

fn client(sessions: &[&Row], options: &Options) -> Finding {
    let [oldest, newest] = claude::VERSIONS_TRIED;
    let running = sessions.iter().filter_map(|row| row.evidence.status.as_ref()?.version.clone());
    let installed = || output(claude::command::client(options.get("claude_command")), "--version");
    let Some(version) = running.min_by_key(|version| numbers(version)).or_else(installed) else {
        return failure(
            tr!("Claude Code was not found", "Claude Code が見つかりません"),
            tr!("install it, or set @cts_claude_command", "インストールするか、@cts_claude_command を設定してください"),
        );
    };
    if numbers(&version) < numbers(oldest) {
        failure(
            tr!("{version} is older than {oldest}", "{version} は {oldest} より古いバージョンです"),
            "claude update".into(),
        )
    } else if numbers(&version) > numbers(newest) {
        Finding::Note(tr!("{version}; cts was tested up to {newest}", "{version} (cts の動作確認は {newest} まで)"))
    } else {
        Finding::Fine(version)
    }
}

fn status(sessions: &[&Row]) -> Finding {
    let lacks = |row: &&&Row| row.evidence.status.is_none() && row.rule != crate::roster::Rule::Deferred;
    match sessions.iter().filter(lacks).count() {
        0 => Finding::Fine(tr!(
            "every live session's status file is understood",
            "すべてのセッションのステータスファイルを読めています"
        )),
        count => Finding::Note(tr!(
            "{count} sessions have no status file that cts understands; they run on hooks and the transcript, which miss some changes",
            "{count} 件のセッションのステータスファイルを読めません。フックと会話記録だけで判定するため、一部の変化を見逃します"
        )),
    }
}
