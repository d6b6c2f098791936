//! Lays the picker out and draws it.

use jiff::Timestamp;
use ratatui::Frame;
use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Position, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::Widget;
use unicode_width::UnicodeWidthStr;

use super::Picker;
use super::editor::split_at_cursor;
use super::list::Hit;
use super::mode::Mode;
use super::past::Past;
use crate::session::Found;
use crate::text::{self, Fit, one_line};
use crate::view::{self, Cells, Columns};

/// From this width on, the preview goes beside the list.
const VERY_WIDE: u16 = 225;
const SAMPLE: usize = 60;

#[derive(Clone, Copy, Debug, Default)]
pub struct Areas {
    query: Rect,
    pub list: Rect,
    heading: Rect,
    pub preview: Rect,
    footer: Rect,
}

impl Areas {
    fn new(area: Rect, rows: usize, footer: usize) -> Self {
        let (query, rest) = split(area, 1);
        // The list keeps its size when the footer grows. The preview gives way.
        let most = rest.height.saturating_sub(1) * 2 / 5;
        let (body, footer) = split(rest, rest.height.saturating_sub(u16::try_from(footer).unwrap_or(u16::MAX)).max(1));
        let (list, side) = if area.width >= VERY_WIDE {
            let half = area.width / 2;
            (Rect { width: half - 1, ..body }, Rect { x: body.x + half, width: area.width - half, ..body })
        } else if rest.height < 8 {
            split(body, body.height)
        } else {
            split(body, u16::try_from(rows).unwrap_or(u16::MAX).min(most).max(3))
        };
        let (heading, preview) = split(side, 1);
        Self { query, list, heading, preview, footer }
    }
}

/// The first `height` lines of an area, and the rest.
fn split(area: Rect, height: u16) -> (Rect, Rect) {
    let height = height.min(area.height);
    (Rect { height, ..area }, Rect { y: area.y + height, height: area.height - height, ..area })
}

fn draw_lines<'a>(lines: impl IntoIterator<Item = &'a Line<'a>>, area: Rect, buffer: &mut Buffer) {
    lines.into_iter().zip(area.rows()).for_each(|(line, row)| line.render(row, buffer));
}

impl Picker {
    /// Returns the place for the terminal's cursor.
    pub(super) fn draw(&mut self, frame: &mut Frame) -> Option<Position> {
        let (footer, in_footer) = self.footer(frame.area().width.into());
        // The history has as many rows as there is room for, so that typing moves nothing.
        let rows = if self.in_history { usize::MAX } else { self.list.roster.rows.len() };
        self.areas = Areas::new(frame.area(), rows, footer.len());
        let (areas, buffer) = (self.areas, frame.buffer_mut());
        if rows == 0 {
            self.draw_advice(areas.list.union(areas.preview).inner(Margin::new(2, 1)), buffer);
        } else {
            self.draw_list(areas.list, buffer);
        }
        if let Some(source) = self.source() {
            let (lines, more) = self.preview.window(&source);
            draw_lines(lines, areas.preview, buffer);
            self.heading(areas.heading.width.into(), more).render(areas.heading, buffer);
        } else if rows > 0 {
            self.heading(areas.heading.width.into(), 0).render(areas.heading, buffer);
        }
        draw_lines(&footer, areas.footer, buffer);
        let in_query = self.draw_query(areas.query, buffer);
        let in_footer = in_footer.map(|at| Position::new(at.x, areas.footer.y + at.y));
        in_footer.or(matches!(self.mode, Mode::Browse).then_some(in_query))
    }

    fn draw_query(&self, area: Rect, buffer: &mut Buffer) -> Position {
        let (hits, rows) = (self.list.hits.len(), &self.list.roster.rows);
        let (prompt, tally, counts) = match self.history() {
            Some(Past { progress: Some((done, all)), .. }) => {
                (tr!("history> ", "履歴> "), Some(view::progress(*done, *all)), Vec::new())
            }
            Some(past) => (tr!("history> ", "履歴> "), past.current.then(|| past.found.len().to_string()), Vec::new()),
            None => (
                "> ".to_owned(),
                (hits < rows.len()).then(|| format!("{hits}/{}", rows.len())),
                view::counts(rows, " ", &self.theme),
            ),
        };
        let counts = tally.map(|tally| Span::styled(tally, self.theme.muted)).into_iter().chain(counts);
        let counts: Line = counts.flat_map(|count| [Span::raw("  "), count]).chain([Span::raw(" ")]).collect();
        let mut room = usize::from(area.width).saturating_sub(prompt.width() + 1);
        if counts.width() + self.query.value().width() <= room {
            room -= counts.width();
            counts.right_aligned().render(area, buffer);
        }
        let (before, after) = split_at_cursor(&self.query);
        let (before, width) = unicode_truncate::UnicodeTruncateStr::unicode_truncate_start(before, room);
        Line::from(vec![Span::styled(&prompt, self.theme.accent.bold()), before.into(), after.into()])
            .render(area, buffer);
        Position::new(area.x + u16::try_from(prompt.width() + width).unwrap_or(0), area.y)
    }

    fn draw_list(&mut self, area: Rect, buffer: &mut Buffer) {
        let (width, height, now) = (usize::from(area.width).saturating_sub(3), area.height.into(), Timestamp::now());
        let (lines, visible, selected, settled): (Vec<_>, _, _, _) = match self
            .past
            .as_mut()
            .filter(|_| self.in_history)
        {
            Some(past) => {
                // Columns are fitted to the first rows and the visible ones, not to thousands.
                let visible = past.cursor.scroll(height);
                let ended = tr!("ended", "終了");
                let cells = |found: &Found| {
                    Cells::of_found(found, self.list.roster.with_id(&found.conversation.id), Some(&ended))
                };
                let rows: Vec<_> =
                    past.found[visible.clone()].iter().chain(past.found.iter().take(SAMPLE)).map(cells).collect();
                let columns = Columns::new(rows.iter(), width);
                let line = |row: &Cells| columns.line(row, &past.query.positions(&row.haystack()), now, &self.theme);
                (rows[..visible.len()].iter().map(line).collect(), visible, past.cursor.position(), past.current)
            }
            None => {
                let (visible, columns) = (self.list.cursor.scroll(height), Columns::new(self.list.cells.iter(), width));
                let line = |hit: &Hit| columns.line(&self.list.cells[hit.index], &hit.matched, now, &self.theme);
                (self.list.hits[visible.clone()].iter().map(line).collect(), visible, self.list.cursor.position(), true)
            }
        };
        if lines.is_empty() && settled {
            Line::styled(tr!("  Nothing matches.", "  一致するものはありません。"), self.theme.muted)
                .render(area, buffer);
        }
        for ((line, position), line_area) in lines.into_iter().zip(visible).zip(area.rows()) {
            self.theme.with_gutter(line, Some(position) == selected).render(line_area, buffer);
        }
    }

    /// The rule above the preview, which has `more` lines below the fold.
    fn heading(&self, width: usize, more: usize) -> Line<'static> {
        let more = if more > 0 { tr!(" ↓ {more} more lines ", " ↓ あと {more} 行 ") } else { String::new() };
        let width = width.saturating_sub(more.width());
        let note = self
            .conversation()
            .and_then(|(_, label)| label.note.as_deref())
            .map(|note| format!("✎ {}", one_line(note)));
        let room = width.saturating_sub(4 + note.as_ref().map_or(0, |note| (note.width() + 3).min(width / 2)));
        let about = match self.history() {
            Some(past) => past.selected().map(|found| view::provenance(&found.conversation, room)),
            None => self.row().map(|row| view::whereabouts(row, room)),
        };
        let text = about.into_iter().chain(note).collect::<Vec<_>>().join(" · ");
        let text = (!text.is_empty()).then(|| Span::raw(format!(" {} ", Fit::start(&text, width.saturating_sub(4)))));
        let rule = |length| Span::styled("─".repeat(length), self.theme.muted);
        let rest = rule(width.saturating_sub(1 + text.as_ref().map_or(0, Span::width)));
        [rule(1)].into_iter().chain(text).chain([rest, Span::styled(more, Style::new().bold())]).collect()
    }

    fn draw_advice(&self, area: Rect, buffer: &mut Buffer) {
        let restore = (!self.lost.is_empty()).then(|| {
            tr!(
                "{} went down with tmux. Press Enter to restore.",
                "{} 件が tmux と一緒に終了しました。Enter で復元できます。",
                self.lost.len()
            )
        });
        let paragraphs = [
            (
                tr!("No live Claude Code sessions.", "動いている Claude Code セッションはありません。"),
                Style::new().bold(),
            ),
            (restore.unwrap_or_default(), Style::new().bold()),
            (
                tr!(
                    "Start claude in any pane, and it will appear here.",
                    "どのペインでも claude を起動すると、ここに表示されます。"
                ),
                Style::new(),
            ),
            (tr!("Press Tab for past conversations.", "過去の会話は Tab で表示できます。"), Style::new()),
            (
                tr!(
                    "If one is running already, cts doctor says what is wrong.",
                    "起動済みなのに表示されないときは cts doctor を実行してください。"
                ),
                self.theme.muted,
            ),
        ];
        let wrapped = paragraphs.iter().flat_map(|(text, style)| {
            text::wrap(text, area.width.into()).into_iter().map(|line| Line::styled(line, *style))
        });
        draw_lines(&wrapped.collect::<Vec<_>>(), area, buffer);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn areas_stay_inside_and_apart(width in 0..400u16, height in 0..100u16, rows in 0..300usize, footer in 1..12usize) {
            let whole = Rect::new(0, 0, width, height);
            let Areas { query, list, heading, preview, footer } = Areas::new(whole, rows, footer);
            let areas: Vec<_> = [query, list, heading, preview, footer].into_iter().filter(|area| !area.is_empty()).collect();
            for (index, area) in areas.iter().enumerate() {
                prop_assert_eq!(whole.intersection(*area), *area);
                prop_assert!(areas[..index].iter().all(|other| !other.intersects(*area)));
            }
            prop_assert!(height < 2 || list.height > 0);
        }
    }
}
