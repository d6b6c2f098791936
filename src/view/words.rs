//! Short phrases about sessions.

use std::path::Path;

use jiff::Timestamp;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::Theme;
use super::theme::mark;
use crate::roster::{Life, Row};
use crate::session::{Conversation, Label, Mode, Reason, Seat, State};
use crate::text::{Fit, one_line};

/// At most three cells. A time in the future, after the clock has jumped, is now.
pub fn age(since: Timestamp, now: Timestamp) -> String {
    let seconds = now.duration_since(since).as_secs().max(0);
    let units = [(365 * 86_400, 365, 'y'), (7 * 86_400, 100, 'w'), (86_400, 1, 'd')];
    let days = seconds / 86_400;
    match units.into_iter().find(|(_, from_days, _)| days >= *from_days) {
        Some((unit, _, letter)) => format!("{}{letter}", (seconds / unit).min(99)),
        None if seconds >= 3600 => format!("{}h", seconds / 3600),
        None if seconds >= 60 => format!("{}m", seconds / 60),
        None => format!("{seconds}s"),
    }
}

pub fn state_word(state: State) -> String {
    match state {
        State::Waiting(Reason::Permission) => tr!("needs permission", "許可待ち"),
        State::Waiting(Reason::Question) => tr!("has a question", "質問あり"),
        State::Waiting(Reason::Plan) => tr!("has a plan", "プラン承認待ち"),
        State::Waiting(Reason::Elicitation) => tr!("has a form", "フォーム入力待ち"),
        State::Waiting(Reason::Deferred) => tr!("held for approval", "承認まで保留中"),
        State::Waiting(Reason::Dialog) => tr!("dialog open", "ダイアログ表示中"),
        State::Failed => tr!("failed", "失敗"),
        State::Done => tr!("done", "完了"),
        State::Running => tr!("running", "実行中"),
        State::Idle => tr!("idle", "待機中"),
    }
}

/// A mark and a count for each state that occurs, such as `◆ 2`. `rows` are in list order.
pub fn counts(rows: &[Row], between: &str, theme: &Theme) -> Vec<Span<'static>> {
    let count = |rows: &[Row]| {
        let state = rows[0].state;
        Span::styled(format!("{}{between}{}", mark(state), rows.len()), theme.state(state))
    };
    rows.chunk_by(|a, b| mark(a.state) == mark(b.state)).map(count).collect()
}

/// The counts at their most compact, such as `◆2 ✓1 ⠹4`.
pub fn status(rows: &[Row], theme: &Theme) -> Line<'static> {
    counts(rows, "", theme).into_iter().flat_map(|count| [Span::raw(" "), count]).skip(1).collect()
}

/// The title and the body of one notification for all these rows.
pub fn news(rows: &[&Row]) -> (String, String) {
    let name = |row: &Row| {
        format!("{} {}", mark(row.state), Fit::start(&one_line(row.name().unwrap_or(folder(row.cwd()))), 32))
    };
    let detail = |row: &Row| Fit::start(&super::row::brief(row).unwrap_or_default(), 120).to_string();
    match rows {
        [row] => (format!("{}: {}", name(row), state_word(row.state)), detail(row)),
        _ => {
            let each = rows.iter().take(5).map(|row| format!("{} ({})", name(row), Fit::start(&detail(row), 24)));
            (
                tr!("{} sessions need you", "{} 件のセッションが待っています", rows.len()),
                each.collect::<Vec<_>>().join(", "),
            )
        }
    }
}

/// The last component of a path.
pub fn folder(path: &str) -> &str {
    Path::new(path).file_name().and_then(|name| name.to_str()).unwrap_or(path)
}

pub fn home_relative(path: &str) -> String {
    let inside = dirs::home_dir().and_then(|home| Some(Path::new(path).strip_prefix(home).ok()?.to_owned()));
    one_line(&inside.map_or_else(|| path.to_owned(), |rest| format!("~/{}", rest.display())))
}

/// Where a conversation took place, and its id, in a width.
pub fn provenance(conversation: &Conversation, width: usize) -> String {
    let id = conversation.id.short();
    format!("{} · {id}", Fit::ends(&home_relative(&conversation.cwd), width.saturating_sub(id.len() + 3)))
}

pub fn progress(done: usize, all: usize) -> String {
    tr!("reading {done}/{all}", "読み込み中 {done}/{all}")
}

/// Where a session would come back, and what it was about.
pub fn seat(Seat { conversation, spot }: &Seat, label: &Label) -> String {
    let about = label.name.as_deref().or(conversation.title.as_deref()).or(conversation.prompt.as_deref());
    let about = about.map(|about| Fit::start(&one_line(about), 50).to_string());
    let parts = [
        spot.as_ref().map(|spot| one_line(&format!("{}:{}", spot.session, spot.window))),
        Some(home_relative(&conversation.cwd)),
        about,
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
}

/// The tmux target, or else what kind of place the session is in.
pub fn location(row: &Row) -> Option<String> {
    let evidence = &row.evidence;
    Some(match (row.place(), row.pane()) {
        (Some(place), _) => one_line(&place.target()),
        (None, Some(_)) => return None,
        _ if evidence.life == Life::Foreign => tr!("container", "コンテナ"),
        _ if evidence.origin.mode == Mode::Background => tr!("background", "バックグラウンド"),
        _ if evidence.origin.mode == Mode::Headless => tr!("headless", "ヘッドレス"),
        _ => tr!("outside tmux", "tmux の外"),
    })
}

/// Location, path, model and context use, in a width. The path is cut first, then the model goes.
pub fn whereabouts(row: &Row, width: usize) -> String {
    const USEFUL_PATH: usize = 14;
    let context = match (row.context(), row.tokens()) {
        (Some(percent), _) => Some(tr!("{percent}% context", "コンテキスト {percent}%")),
        (None, tokens) => tokens.map(|tokens| tr!("{}k tokens", "{}k トークン", tokens.div_ceil(1000))),
    };
    let (location, path) = (location(row), home_relative(row.cwd()));
    let room = |parts: &[&Option<String>]| {
        width.saturating_sub(parts.iter().copied().flatten().map(|part| part.width() + 3).sum())
    };
    let model = row.model().map(|model| one_line(model.trim_start_matches("claude-")));
    let model = model.clone().filter(|_| room(&[&location, &model, &context]) >= path.width().min(USEFUL_PATH));
    let path = Fit::ends(&path, room(&[&location, &model, &context]).max(USEFUL_PATH)).to_string();
    let parts: Vec<_> = [location, Some(path), model, context].into_iter().flatten().collect();
    Fit::start(&parts.join(" · "), width).to_string()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn an_age_takes_the_largest_unit_that_fits() {
        let ages = [-5, 59, 60, 7200, 86_400 * 99, 86_400 * 100, 86_400 * 800];
        let shown = ages.map(|seconds| age(Timestamp::UNIX_EPOCH, Timestamp::from_second(seconds).unwrap()));
        assert_eq!(shown, ["0s", "59s", "1m", "2h", "99d", "14w", "2y"]);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn an_age_is_at_most_three_cells(seconds in -100..10_000_000_000i64) {
            prop_assert!(age(Timestamp::UNIX_EPOCH, Timestamp::from_second(seconds).unwrap()).len() <= 3);
        }
    }
}
