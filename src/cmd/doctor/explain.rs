//! The evidence behind one row, and the rule that decided its state.

use crate::live::transcript_of;
use crate::roster::{Evidence, Row, Rule};
use crate::session::{Record, Status, Tail, Turn};
use crate::view::location;

pub fn row(row: &Row) -> Vec<(String, String)> {
    let Evidence { origin, life, record, status, tail, .. } = &row.evidence;
    let none = || tr!("none", "なし");
    let pane = row.pane().map(|pane| format!("{} on {}", pane.id, pane.server.socket.display()));
    let reason = row.state.reason().map(|reason| format!("/{reason:?}").to_lowercase()).unwrap_or_default();
    let lines = [
        ("session", format!("{} ({:?}) in {}", row.id(), origin.mode, row.cwd())),
        ("process", format!("pid {}, {life:?}", origin.process.pid)),
        ("pane", [location(row), pane].into_iter().flatten().collect::<Vec<_>>().join(", ")),
        ("status file", status.as_deref().map_or_else(none, of_status)),
        ("hooks", record.as_deref().and_then(of_record).unwrap_or_else(none)),
        (
            "transcript",
            format!("{}: {}", transcript_of(&row.evidence).display(), tail.as_deref().map_or_else(none, of_tail)),
        ),
        ("seen", row.is_seen().to_string()),
        ("rule", rule(row.rule)),
        ("state", format!("{}{reason} since {:.0}", row.state.name(), row.since)),
    ];
    lines.into_iter().map(|(label, text)| (label.to_owned(), text)).collect()
}

fn of_status(status: &Status) -> String {
    format!("{:?} since {:.0}", status.activity, status.since)
}

fn of_turn(turn: Option<&Turn>) -> String {
    turn.map_or_else(|| "no turn".to_owned(), |turn| format!("turn {} at {:.0}", turn.stage.name(), turn.at))
}

fn of_record(record: &Record) -> Option<String> {
    let (heard, turn) = (record.heard?, of_turn(record.turn.as_ref()));
    Some(format!(
        "last at {heard:.0}; {turn}; {} open requests; {} subagents",
        record.requests.len(),
        record.subagents.len()
    ))
}

fn of_tail(tail: &Tail) -> String {
    of_turn(tail.turn.as_ref())
}

fn rule(rule: Rule) -> String {
    match rule {
        Rule::Deferred => {
            tr!("a headless run ended with a deferred call", "ヘッドレス実行が保留中の呼び出しを残して終了した")
        }
        Rule::Held => tr!("the gate of cts run holds a call", "cts run のゲートが呼び出しを保留している"),
        Rule::Suspended => tr!("the process is stopped", "プロセスが一時停止している"),
        Rule::StartupDialog => tr!(
            "the pane shows a dialog from before the session starts",
            "セッション開始前のダイアログが表示されている"
        ),
        Rule::StatusBusy => tr!("the status file says busy", "ステータスファイルが busy"),
        Rule::StatusWaiting => tr!("the status file says waiting", "ステータスファイルが waiting"),
        Rule::StatusAtRest => tr!(
            "the status file says idle, so the last turn decides",
            "ステータスファイルが idle なので、最後のターンで判定"
        ),
        Rule::OpenRequest => tr!("there is no status, and a request is open", "ステータスがなく、未回答の要求がある"),
        Rule::WorkUnderWay => tr!(
            "there is no status, and a turn or a subagent has not ended",
            "ステータスがなく、ターンかサブエージェントが終わっていない"
        ),
        Rule::LastTurn => {
            tr!("there is no status, so the last turn decides", "ステータスがないので、最後のターンで判定")
        }
    }
}
