//! Typing into a session, and never into whatever has its pane afterwards.

use std::time::{Duration, Instant};

use eyre::Result;

use crate::roster::{Life, Row};
use crate::session::Pane;
use crate::{process, tmux};

/// The pane whose keyboard reaches the session at this moment.
pub fn pane_of(row: &Row) -> Result<&Pane> {
    if row.evidence.life == Life::Foreign {
        refuse!(
            "the session's process cannot be checked from here; jump there instead",
            "このセッションのプロセスはここから確認できません。移動してください"
        );
    }
    match (process::find(row.process()), row.own_screen()) {
        (None, _) => {
            refuse!("that session has ended; nothing was typed", "そのセッションは終了しました。何も入力していません")
        }
        (Some(info), _) if info.stopped => refuse!(
            "the session is suspended; jump there and run fg",
            "このセッションは一時停止中です。移動して fg を実行してください"
        ),
        (_, None) if row.job().is_some() => refuse!(
            "no tmux pane shows this background job; jump there to open it",
            "このバックグラウンドジョブを表示している tmux ペインがありません。移動すると開きます"
        ),
        (_, None) => refuse!(
            "no tmux pane shows this session's prompt",
            "このセッションの入力欄を表示している tmux ペインがありません"
        ),
        (_, Some(pane)) => Ok(pane),
    }
}

pub fn type_into(row: &Row, input: &str) -> Result<()> {
    tmux::type_into(pane_of(row)?, input)
}

pub(super) fn draft_in_the_way() -> eyre::Report {
    refusal!(
        "the session's input box holds a draft; send or clear it there first",
        "このセッションの入力欄に下書きがあります。先に送信するか消してください"
    )
}

/// Looks until `look` finds something, at least once, and gives up after `patience`.
pub(super) fn until<T>(patience: Duration, mut look: impl FnMut() -> Result<Option<T>>) -> Result<Option<T>> {
    let start = Instant::now();
    loop {
        let found = look()?;
        if found.is_some() || start.elapsed() >= patience {
            return Ok(found);
        }
        std::thread::sleep(Duration::from_millis(3) + start.elapsed() / 20);
    }
}
