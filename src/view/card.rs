//! A row folded onto two lines, for a narrow pane.

use jiff::Timestamp;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::theme::moving_mark;
use super::{Cells, Field, Theme};
use crate::roster::Row;
use crate::text::Fit;

const INDENT: &str = "  ";

pub fn card(row: &Row, cells: &Cells, width: usize, now: Timestamp, theme: &Theme) -> [Line<'static>; 2] {
    let [mut mark, age] = cells.lead(now, theme);
    mark.content = moving_mark(row.state, now).into();
    let room = width.saturating_sub(mark.width() + age.width() + 1);
    let (project, detail) = (cells.text(Field::Project), cells.text(Field::Detail));
    let window = row.place().map(|place| format!("{}:", place.window)).unwrap_or_default();
    let most = room.saturating_sub((detail.width() + 1).min(room / 2) + window.len());
    let place = format!("{window}{} ", Fit::ends(project, most));
    let detail = Fit::start(detail, room.saturating_sub(place.width())).to_string();
    let upper = vec![mark, age, " ".into(), place.into(), Span::styled(detail, cells.detail_style(theme))];

    let room = width.saturating_sub(INDENT.len());
    let (title, branch) = (cells.text(Field::Title), cells.text(Field::Branch));
    let context = row.context().map(|percent| format!(" {percent}%")).unwrap_or_default();
    let branch =
        Fit::ends(branch, (room * 2 / 5).max(room.saturating_sub(title.width() + context.len() + 2))).to_string();
    let facts = if branch.is_empty() { context } else { format!(" {branch}{context}") };
    let title = Fit::start(title, room.saturating_sub(facts.width()));
    let gap = " ".repeat(room.saturating_sub(title.width() + facts.width()));
    [upper.into(), Span::styled(format!("{INDENT}{title}{gap}{facts}"), theme.muted).into()]
}
