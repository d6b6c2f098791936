//! Approves or denies one request, and only if it is the one that the user saw.

use std::time::Duration;

use eyre::Result;
use jiff::{SignedDuration, Timestamp};

use super::keyboard::{self, until};
use crate::claude::dialog::{DENY_KEY, Dialog};
use crate::claude::screen::{InputBox, input_box};
use crate::live::requests_shown;
use crate::roster::{Row, Rule};
use crate::session::{Change, Event, Pane, Reason, Request};
use crate::store::{Key, Store};
use crate::tmux;

/// A dialog drops keys for a moment after it appears.
const SETTLE: SignedDuration = SignedDuration::from_millis(350);
/// How long after its hook a dialog may take to be drawn.
const DRAWING: Duration = Duration::from_millis(1200);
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

/// `token` names the request that the user saw; by default it is the row's.
pub fn answer(store: &Store, row: &Row, token: Option<&str>, answer: Answer) -> Result<()> {
    let request = match (&row.request, token) {
        (Some(request), _) if token.is_none_or(|token| token == request.token) => request,
        (_, Some(_)) => return Err(changed()),
        _ if row.state.reason().is_some() => return Err(unrecognised()),
        _ => refuse!("the session is not waiting for an answer", "このセッションは応答を待っていません"),
    };
    let key = Key::of(&row.evidence.origin);
    let _keyboard = store.claim_keyboard(&key)?;
    match (row.rule, request.reason) {
        (Rule::Deferred, _) => refuse!(
            "another hook deferred this run, and it has exited; resume it with cts jump, or dismiss it with cts kill",
            "この実行は別のフックに保留されて終了しています。cts jump で再開するか、cts kill で破棄してください"
        ),
        (Rule::Held, _) => tell_gate(store, &key, request, answer),
        (_, Reason::Permission | Reason::Plan) => press(store, &key, row, request, answer),
        _ => refuse!(
            "this is a question, not a request for permission; jump there to answer it",
            "これは許可の要求ではなく質問です。移動して回答してください"
        ),
    }
}

fn changed() -> eyre::Report {
    eyre::Report::msg(tr!(
        "that request has changed or been answered; nothing was typed",
        "その要求は変わったか、回答済みです。何も入力していません"
    ))
}

fn unrecognised() -> eyre::Report {
    eyre::Report::msg(tr!(
        "cts does not recognise this dialog; jump there to answer it",
        "このダイアログは認識できません。移動して回答してください"
    ))
}

fn unconfirmed() -> eyre::Report {
    eyre::Report::msg(tr!(
        "the answer was sent, but the request is still open; jump there to check",
        "応答を送りましたが、要求がまだ残っています。移動して確認してください"
    ))
}

fn tell_gate(store: &Store, key: &Key, request: &Request, answer: Answer) -> Result<()> {
    if answer == Answer::Approve && store.call(key, &request.token).is_none() {
        refuse!(
            "this request is too large to show, so it can only be denied",
            "この要求は大きすぎて表示できないため、拒否しかできません"
        );
    }
    store.tell_gate(key, &request.token, answer as u8).map_err(|_| changed())?;
    let released = || {
        Ok(store.record(key).is_none_or(|record| !record.tokens().any(|token| *token == request.token)).then_some(()))
    };
    until(CONFIRMING, released)?.ok_or_else(unconfirmed)
}

fn press(store: &Store, key: &Key, row: &Row, request: &Request, answer: Answer) -> Result<()> {
    let pane = keyboard::pane_of(row)?;
    let last_answer = store.record(key).and_then(|record| record.answered);
    let age =
        Timestamp::now().duration_since(request.at.max(last_answer.unwrap_or(request.at)).max(row.status_since()));
    std::thread::sleep((SETTLE - age).clamp(SignedDuration::ZERO, SETTLE).unsigned_abs());
    let patience = DRAWING.saturating_sub(age.unsigned_abs());
    let ready = until(patience, || Ok(Dialog::read(&tmux::capture(pane)?).filter(Dialog::is_ready)))?;
    // The record is read after the screen, so it knows of any request that the screen shows.
    let open = store.record(key).map(|record| record.requests).unwrap_or_default();
    if !open.contains(request) {
        return Err(if row.evidence.record.as_ref().is_some_and(|r| r.requests.contains(request)) {
            changed()
        } else {
            unhooked()
        });
    }
    let dialog = ready.ok_or_else(|| why_not_ready(pane))?;
    match requests_shown(store, key, &open, &dialog) {
        shown if shown.contains(request) => {}
        shown if shown.is_empty() => return Err(unrecognised()),
        _ => return Err(changed()),
    }
    let approve = dialog.approve_key().ok_or_else(unrecognised)?;
    keyboard::type_into(row, if answer == Answer::Approve { &approve } else { DENY_KEY })?;
    let closed = || {
        let same = Dialog::read(&tmux::capture(pane)?).is_some_and(|now| now.asks_the_same(&dialog));
        // The next dialog may look just like this one.
        let ended = || store.record(key).is_none_or(|record| !record.requests.contains(request));
        Ok((!same || ended()).then_some(()))
    };
    until(CONFIRMING, closed)?.ok_or_else(unconfirmed)?;
    store.amend(key, Event::plain(Timestamp::now(), Change::Answered(request.token.clone())))
}

fn unhooked() -> eyre::Report {
    eyre::Report::msg(tr!(
        "no hook reported this request, so cts cannot vouch for it; jump there to answer it",
        "この要求はフックから届いていないため確認できません。移動して回答してください"
    ))
}

fn why_not_ready(pane: &Pane) -> eyre::Report {
    match tmux::capture_styled(pane).ok().and_then(|screen| input_box(&screen)) {
        Some(InputBox::Draft(_)) => keyboard::draft_in_the_way(),
        Some(InputBox::Empty) => changed(),
        None => unrecognised(),
    }
}
