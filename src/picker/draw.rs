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
use super::mode::{Mode, split_at_cursor};
use crate::roster::Row;
use crate::text;
use crate::view::{self, Columns};

/// From this width on, the preview goes beside the list.
const VERY_WIDE: u16 = 240;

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
        self.areas = Areas::new(frame.area(), self.list.rows.len(), footer.len());
        let (areas, buffer) = (self.areas, frame.buffer_mut());
        if self.list.rows.is_empty() {
            self.draw_advice(areas.list.union(areas.preview).inner(Margin::new(2, 1)), buffer);
        } else {
            self.draw_list(areas.list, buffer);
            self.heading(self.list.selected(), areas.heading.width.into()).render(areas.heading, buffer);
        }
        if let Some(row) = self.list.selected() {
            let (lines, more) = self.preview.window(row, areas.preview.height.into());
            draw_lines(lines, areas.preview, buffer);
            if more > 0 {
                let more = tr!(" ↓ {more} more lines ", " ↓ あと {more} 行 ");
                Line::from(Span::styled(more, Style::new().bold().not_dim()))
                    .right_aligned()
                    .render(areas.heading, buffer);
            }
        }
        draw_lines(&footer, areas.footer, buffer);
        let in_query = self.draw_query(areas.query, buffer);
        let in_footer = in_footer.map(|at| Position::new(at.x, areas.footer.y + at.y));
        in_footer.or(matches!(self.mode, Mode::Browse).then_some(in_query))
    }

    fn draw_query(&self, area: Rect, buffer: &mut Buffer) -> Position {
        let shown = (self.list.hits.len() < self.list.rows.len())
            .then(|| format!("{}/{}", self.list.hits.len(), self.list.rows.len()));
        let counts = shown.map(|shown| Span::styled(shown, self.theme.muted)).into_iter().chain(view::counts(
            &self.list.rows,
            " ",
            &self.theme,
        ));
        let counts: Line = counts.flat_map(|count| [Span::raw("  "), count]).chain([Span::raw(" ")]).collect();
        let mut room = usize::from(area.width).saturating_sub(3);
        if counts.width() + self.query.value().width() <= room {
            room -= counts.width();
            counts.right_aligned().render(area, buffer);
        }
        let (before, after) = split_at_cursor(&self.query);
        let (before, width) = unicode_truncate::UnicodeTruncateStr::unicode_truncate_start(before, room);
        Line::from(vec![Span::styled("> ", self.theme.accent.bold()), before.into(), after.into()])
            .render(area, buffer);
        Position::new(area.x + 2 + u16::try_from(width).unwrap_or(0), area.y)
    }

    fn draw_list(&mut self, area: Rect, buffer: &mut Buffer) {
        let (visible, now) = (self.list.scroll_to_cursor(area.height.into()), Timestamp::now());
        let columns = Columns::new(self.list.cells.iter(), usize::from(area.width).saturating_sub(3));
        for (hit, line_area) in self.list.hits[visible].iter().zip(area.rows()) {
            let mut line = columns.line(&self.list.cells[hit.index], &hit.matched, now, &self.theme);
            let selected = self.list.is_selected(hit.index);
            if selected {
                line.spans.iter_mut().for_each(|span| span.style = span.style.not_dim().bold());
            }
            line.spans.insert(0, Span::styled(if selected { "▌ " } else { "  " }, self.theme.accent));
            line.render(line_area, buffer);
        }
        if self.list.hits.is_empty() {
            Line::styled(tr!("  No session matches.", "  一致するセッションはありません。"), self.theme.muted)
                .render(area, buffer);
        }
    }

    /// The rule above the preview.
    fn heading(&self, row: Option<&Row>, width: usize) -> Line<'static> {
        let mut spans = vec![Span::styled("─", self.theme.muted)];
        if let Some(row) = row {
            let about = view::whereabouts(row, width.saturating_sub(4));
            spans.push(Span::raw(format!(" {about} ")));
        }
        spans.push(Span::styled("─".repeat(width), self.theme.muted));
        Line::from(spans)
    }

    fn draw_advice(&self, area: Rect, buffer: &mut Buffer) {
        let paragraphs = [
            (
                tr!("No live Claude Code sessions.", "動いている Claude Code セッションはありません。"),
                Style::new().bold(),
            ),
            (String::new(), Style::new()),
            (
                tr!(
                    "Start claude in any pane, and it will appear here.",
                    "どのペインでも claude を起動すると、ここに表示されます。"
                ),
                Style::new(),
            ),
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
