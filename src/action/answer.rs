//! Approves or denies one request, and only if it is the one that the user saw.

use std::time::{Duration, Instant};

use eyre::Result;
use jiff::Timestamp;

use super::keyboard::{self, until};
use crate::claude::dialog::{DENY_KEY, Dialog};
use crate::claude::screen::{InputBox, input_box};
use crate::live::requests_shown;
use crate::roster::{Row, Rule};
use crate::session::{Change, Event, Pane, Reason, Request};
use crate::store::{Key, Store};
use crate::tmux;

/// A dialog drops keys for about 200 ms after it is drawn (2.1.358).
const SETTLE: Duration = Duration::from_millis(350);
/// How long after its hook a dialog may take to be drawn. It is held back while keys are recent.
const DRAWING: Duration = Duration::from_millis(2500);
/// How long after its dialog a hook may take on a busy machine. The client does not wait for it.
const HOOKING: Duration = Duration::from_secs(2);
const CONFIRMING: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Answer {
    Approve = b'y',
    Deny = b'n',
}

impl Answer {
    pub fn report(self, row: &Row) -> String {
        let asked = row.detail.as_deref().unwrap_or_default();
        match self {
            Self::Approve => tr!("Approved {asked}", "承認しました: {asked}"),
            Self::Deny => tr!("Denied {asked}", "拒否しました: {asked}"),
        }
    }
}

/// The row that `find` gives. If its dialog has only just come up, that is after the hook for it.
pub fn once_hooked(find: impl Fn() -> Result<Row>) -> Result<Row> {
    let is_early = |row: &Row| {
        matches!(row.state.reason(), Some(Reason::Permission | Reason::Plan))
            && row.token().is_none()
            && age(row.status_since()) < HOOKING
    };
    until(HOOKING, || Ok(Some(find()?).filter(|row| !is_early(row))))?.map_or_else(find, Ok)
}

fn age(at: Timestamp) -> Duration {
    Timestamp::now().duration_since(at).try_into().unwrap_or_default()
}

/// `token` names the request that the user saw; by default it is the row's.
pub fn answer(store: &Store, row: &Row, token: Option<&str>, answer: Answer) -> Result<()> {
    let request = match (&row.request, token) {
        (Some(request), _) if token.is_none_or(|token| token == request.token) => request,
        (_, Some(_)) => return Err(changed()),
        _ if row.state.reason().is_some() => return Err(unrecognised()),
        _ => refuse!("the session is not waiting for an answer", "このセッションは応答を待っていません"),
    };
    let key = Key::of(&row.evidence.origin);
    match (row.rule, request.reason) {
        (Rule::Deferred, _) => refuse!(
            "another hook deferred this run, and it has exited; resume it with cts jump, or dismiss it with cts kill",
            "この実行は別のフックに保留されて終了しています。cts jump で再開するか、cts kill で破棄してください"
        ),
        (Rule::Held, _) => tell_gate(store, &key, request, answer),
        (_, Reason::Permission | Reason::Plan) => press(store, &key, row, request, answer),
        _ => refuse!(
            "this is a question, not a request for permission; jump there, or type into the preview",
            "これは許可の要求ではなく質問です。移動するか、プレビューに入力して回答してください"
        ),
    }
}

fn changed() -> eyre::Report {
    refusal!(
        "that request has changed or been answered; nothing was typed",
        "その要求は変わったか、回答済みです。何も入力していません"
    )
}

fn unrecognised() -> eyre::Report {
    refusal!(
        "cts does not recognise this dialog; jump there to answer it",
        "このダイアログは認識できません。移動して回答してください"
    )
}

fn unconfirmed() -> eyre::Report {
    refusal!(
        "the answer was sent, but the request is still open; jump there to check",
        "応答を送りましたが、要求がまだ残っています。移動して確認してください"
    )
}

fn tell_gate(store: &Store, key: &Key, request: &Request, answer: Answer) -> Result<()> {
    let is_open = || store.record(key).is_some_and(|record| record.has_token(&request.token));
    let is_kept = store.call(key, &request.token).is_some();
    if !is_open() {
        return Err(changed());
    }
    if answer == Answer::Approve && !is_kept {
        refuse!(
            "this request is too large to show, so it can only be denied",
            "この要求は大きすぎて表示できないため、拒否しかできません"
        );
    }
    let _keyboard = store.claim_keyboard(key)?;
    store.tell_gate(key, &request.token, answer as u8).map_err(|_| changed())?;
    until(CONFIRMING, || Ok((!is_open()).then_some(())))?.ok_or_else(unconfirmed)
}

fn press(store: &Store, key: &Key, row: &Row, request: &Request, answer: Answer) -> Result<()> {
    let pane = keyboard::pane_of(row)?;
    let _keyboard = store.claim_keyboard(key)?;
    let last_answer = store.record(key).and_then(|record| record.answered);
    let changed_at = request.at.max(last_answer.unwrap_or(request.at)).max(row.status_since());
    let screen = settled(pane, age(changed_at))?;
    // The record is read after the screen, so it knows of any request that the screen shows.
    let open = store.record(key).map(|record| record.requests).unwrap_or_default();
    if !open.contains(request) {
        return Err(if row.token().is_some() { changed() } else { unhooked() });
    }
    let dialog = screen.ok_or_else(|| why_not_ready(pane))?;
    if !dialog.is_ready() {
        refuse!(
            "someone has begun to answer this dialog; jump there to finish",
            "このダイアログは回答の途中です。移動して続けてください"
        );
    }
    match requests_shown(store, key, &open, &dialog) {
        shown if shown.contains(request) => {}
        shown if shown.is_empty() => return Err(unrecognised()),
        _ => return Err(changed()),
    }
    let approve = dialog.approve_key().ok_or_else(unrecognised)?;
    keyboard::type_into(row, if answer == Answer::Approve { &approve } else { DENY_KEY })?;
    let closed = || {
        let moved_on = match Dialog::read(&tmux::capture(pane)?) {
            // A screen caught half drawn has no dialog either, but not twice.
            None => Dialog::read(&tmux::capture(pane)?).is_none(),
            // A dialog may be laid out afresh. Only among twins does that tell: `1 of 2` goes.
            Some(now) if !now.asks_the_same(&dialog) => requests_shown(store, key, &open, &now) != [request.clone()],
            Some(_) => false,
        };
        // The next dialog may look just like this one.
        let ended = || store.record(key).is_none_or(|record| !record.requests.contains(request));
        Ok((moved_on || ended()).then_some(()))
    };
    until(CONFIRMING, closed)?.ok_or_else(unconfirmed)?;
    store.amend(key, Event::plain(Timestamp::now(), Change::Answered(request.token.clone())))
}

/// The dialog, once it takes keys. The session last changed `age` ago.
///
/// A key that was dropped is never sent again: a slow client would give both to different dialogs.
fn settled(pane: &Pane, age: Duration) -> Result<Option<Dialog>> {
    let look = || Ok(Dialog::read(&tmux::capture(pane)?).filter(Dialog::has_focus));
    let surely_settled = Instant::now() + (DRAWING + SETTLE).saturating_sub(age);
    let first = until(DRAWING.saturating_sub(age), look)?;
    let pause = surely_settled.saturating_duration_since(Instant::now()).min(SETTLE);
    if first.is_none() || pause.is_zero() {
        return Ok(first);
    }
    std::thread::sleep(pause);
    look()
}

fn unhooked() -> eyre::Report {
    refusal!(
        "no hook reported this request in time, so cts cannot vouch for it; try again, or jump there",
        "この要求はまだフックから届いていないため確認できません。もう一度試すか、移動して回答してください"
    )
}

fn why_not_ready(pane: &Pane) -> eyre::Report {
    match tmux::capture_styled(pane).ok().and_then(|screen| input_box(&screen)) {
        Some(InputBox::Draft(_)) => keyboard::draft_in_the_way(),
        Some(InputBox::Empty) => refusal!(
            "the dialog is not on the session's screen; nothing was typed",
            "ダイアログがセッションの画面にありません。何も入力していません"
        ),
        None => unrecognised(),
    }
}
