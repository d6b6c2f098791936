//! The bottom of the picker: key hints, a notice, a question or the editor.

use ratatui::layout::Position;
use ratatui::style::Style;
use ratatui::text::Line;
use tui_input::Input;
use unicode_width::UnicodeWidthStr;

use super::Picker;
use super::editor::split_at_cursor;
use super::mode::{Deed, Mode};
use super::past::Past;
use crate::roster::{Life, Row, Rule};
use crate::session::{Reason, State};
use crate::store::LabelKind;
use crate::text::{self, Fit, one_line};
use crate::view;

const EDITOR_LINES: usize = 6;
const SEAT_LINES: usize = 8;
const NOTICE_LINES: usize = 3;

type Hints = Vec<(&'static str, String)>;

impl Picker {
    /// The lines, and the cursor's place among them if it is there.
    pub(super) fn footer(&self, width: usize) -> (Vec<Line<'static>>, Option<Position>) {
        let (mut lines, mut cursor) = (Vec::new(), None);
        if let Some(notice) = &self.notice {
            let style = if notice.is_error { self.theme.state(State::Failed) } else { Style::new().bold() };
            let most = if notice.is_error { NOTICE_LINES } else { 1 };
            let whole = Fit::start(&one_line(&notice.text), width.saturating_sub(2) * most).to_string();
            lines.extend(
                text::wrap(&whole, width.saturating_sub(1)).iter().map(|line| Line::styled(format!(" {line}"), style)),
            );
        }
        let about =
            |row: &Row| Fit::start(&one_line(row.name().unwrap_or(view::folder(row.cwd()))), width / 3).to_string();
        let ask = |text: String| Line::styled(format!(" {text}"), Style::new().bold());
        let hints = match &self.mode {
            Mode::Browse => self.hints(),
            Mode::Menu => self.menu(),
            Mode::Confirm(deed) => {
                if let Deed::Restore = deed {
                    let label = self.store.labeller();
                    let seats =
                        self.lost.iter().take(SEAT_LINES).map(|seat| view::seat(seat, &label(&seat.conversation.id)));
                    let more = (self.lost.len() > SEAT_LINES).then(|| "…".to_owned());
                    lines.extend(seats.chain(more).map(|seat| Line::raw(format!("   {seat}"))));
                }
                lines.push(ask(match deed {
                    Deed::Kill(row) if row.rule == Rule::Deferred => {
                        tr!("Dismiss the deferred run in {}?", "{} の保留中の実行を破棄しますか?", about(row))
                    }
                    Deed::Kill(row) => {
                        tr!("End {} (pid {})?", "{} (pid {}) を終了しますか?", about(row), row.process().pid)
                    }
                    Deed::Resume(_) => {
                        tr!("Resume this run in a new window?", "この実行を新しいウィンドウで再開しますか?")
                    }
                    Deed::Restore => tr!("Restore {} in all?", "計 {} 件を復元しますか?", self.lost.len()),
                }));
                vec![("y", tr!("yes", "はい")), ("n", tr!("no", "いいえ"))]
            }
            Mode::Label(_, kind, input) => {
                lines.push(ask(if *kind == LabelKind::Name { tr!("Name", "名前") } else { tr!("Note", "メモ") }));
                cursor = Some(editor(input, width, &mut lines));
                vec![("enter", tr!("save", "保存")), ("esc", tr!("cancel", "取消"))]
            }
            Mode::Reply(row, input, _) => {
                lines.push(ask(tr!("Reply to {}", "{} への返信", about(row))));
                cursor = Some(editor(input, width, &mut lines));
                vec![
                    ("enter", tr!("send", "送信")),
                    ("^j", tr!("new line", "改行")),
                    ("esc", tr!("keep for later", "保存して戻る")),
                ]
            }
            Mode::Typing(row) => {
                lines.push(ask(tr!("Keys now go to {}.", "キー入力は {} に送られます。", about(row))));
                vec![("^t", tr!("take the keyboard back", "キーボードを戻す"))]
            }
        };
        // A menu has to show every choice. Elsewhere, the hints that do not fit are left out.
        let most = if matches!(self.mode, Mode::Menu) { usize::MAX } else { 1 };
        lines.extend(view::hints(hints, width, &self.theme).into_iter().take(most));
        (lines, cursor)
    }

    /// The keys that suit the selected row, most useful first.
    fn hints(&self) -> Hints {
        let other = ("tab", if self.in_history { tr!("live", "実行中") } else { tr!("history", "履歴") });
        let (more, close) = (("^s", tr!("more", "その他")), ("esc", tr!("close", "閉じる")));
        let scroll = ("shift-↑↓", tr!("scroll", "スクロール"));
        let Some(row) = self.row() else {
            return match self.history().and_then(Past::selected) {
                Some(found) if self.list.roster.with_id(&found.conversation.id).is_some() => {
                    vec![("enter", tr!("go", "移動")), other, more, close, scroll]
                }
                Some(_) => vec![("enter", tr!("resume", "再開")), other, more, close, scroll],
                None => vec![other, close],
            };
        };
        let mut hints = vec![("enter", tr!("go", "移動"))];
        let takes_keys = row.own_screen().is_some() && row.evidence.life == Life::Alive;
        match (row.state.reason(), row.rule) {
            (_, Rule::Deferred) => hints = vec![("enter", tr!("resume", "再開"))],
            (Some(Reason::Permission | Reason::Plan | Reason::Deferred), rule) if takes_keys || rule == Rule::Held => {
                hints.extend([("^o", tr!("approve", "承認")), ("^x", tr!("deny", "拒否"))]);
            }
            (None, _) if takes_keys => hints.push(("^r", tr!("reply", "返信"))),
            _ => {}
        }
        hints.extend([other, more]);
        hints.extend(takes_keys.then(|| ("^t", tr!("type", "入力"))));
        hints.extend([("^v", tr!("view", "表示")), close, scroll]);
        hints
    }

    fn menu(&self) -> Hints {
        let of_conversation = [
            ("n", tr!("name", "名前")),
            ("m", tr!("note", "メモ")),
            ("s", tr!("new session here", "ここで新規セッション")),
        ];
        let of_row = [
            ("u", tr!("unread/read", "未読/既読")),
            ("c", tr!("copy target", "ターゲットをコピー")),
            ("k", tr!("kill", "終了")),
        ];
        let restore = (!self.lost.is_empty()).then(|| ("r", tr!("restore {}", "{} 件を復元", self.lost.len())));
        let choices =
            self.conversation().map(|_| of_conversation).into_iter().chain(self.row().map(|_| of_row)).flatten();
        choices.chain(restore).chain([("esc", tr!("back", "戻る"))]).collect()
    }
}

/// Adds the lines of a text around its cursor, and returns where the cursor is.
fn editor(input: &Input, width: usize, lines: &mut Vec<Line<'static>>) -> Position {
    let rows = |text: &str| -> Vec<String> {
        let whole = text::lines(&format!("{text}\n")).collect::<Vec<_>>();
        whole.iter().flat_map(|line| text::chop(line, width.saturating_sub(4))).map(str::to_owned).collect()
    };
    let before = rows(split_at_cursor(input).0);
    let (row, column) = (before.len() - 1, before.last().map_or(0, |row| row.width()));
    let first = (row + 1).saturating_sub(EDITOR_LINES);
    let cell = |n: usize| u16::try_from(n).unwrap_or(u16::MAX);
    let cursor = Position::new(cell(column + 3), cell(lines.len() + row - first));
    lines.extend(rows(input.value()).iter().skip(first).take(EDITOR_LINES).map(|row| Line::raw(format!(" │ {row}"))));
    cursor
}
