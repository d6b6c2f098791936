//! Shares a width out among the columns, and draws rows in them.

use std::collections::HashMap;

use jiff::Timestamp;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_segmentation::UnicodeSegmentation;
use unicode_truncate::UnicodeTruncateStr;
use unicode_width::UnicodeWidthStr;

use super::{Cells, Field, Theme};
use crate::text::Fit;

/// The mark and the age.
const LEAD: usize = 5;
const GAP: usize = 2;
const SHOWN: [Field; 5] = [Field::Project, Field::Title, Field::Branch, Field::Detail, Field::Location];

/// Who gets room first: each step widens a column, to at most that many cells.
const STEPS: [(Field, usize); 15] = [
    (Field::Project, 12),
    (Field::Detail, 18),
    (Field::Title, 12),
    (Field::Detail, 26),
    (Field::Title, 18),
    (Field::Branch, 12),
    (Field::Project, 20),
    (Field::Detail, 40),
    (Field::Title, 30),
    (Field::Location, 18),
    (Field::Branch, 24),
    (Field::Project, 32),
    (Field::Title, 48),
    (Field::Detail, 80),
    (Field::Branch, 48),
];
/// A column that would be cut narrower than this is left out.
const USEFUL: usize = 8;

pub struct Columns {
    widths: [usize; 5],
    /// How many rows show each project label.
    labels: HashMap<String, usize>,
}

impl Columns {
    /// The detail takes what is left, so tool activity never moves a column.
    pub fn new<'a>(rows: impl Iterator<Item = &'a Cells> + Clone, width: usize) -> Self {
        let mut twins: HashMap<_, usize> = HashMap::new();
        rows.clone().for_each(|row| *twins.entry(row.text(Field::Project)).or_default() += 1);
        let needs = SHOWN.map(|field| {
            let need = |row: &Cells| match field {
                Field::Detail => usize::MAX,
                Field::Project if twins[row.text(field)] > 1 => row.text(field).width() + 1 + row.tag.len(),
                // Measuring a whole prompt is wasted: no column grows this wide.
                _ => row.text(field)[..row.text(field).floor_char_boundary(192)].width(),
            };
            rows.clone().map(need).max().unwrap_or(0)
        });
        let (mut widths, mut room) = ([0; 5], width.saturating_sub(LEAD));
        for (field, most) in STEPS.into_iter().chain([(Field::Detail, usize::MAX)]) {
            let (have, want) = (widths[field as usize], most.min(needs[field as usize]));
            let gap = if have == 0 { GAP } else { 0 };
            let more = want.saturating_sub(have).min(room.saturating_sub(gap));
            if more > 0 && have + more >= want.min(USEFUL) {
                widths[field as usize] += more;
                room -= more + gap;
            }
        }
        let mut labels = HashMap::new();
        rows.for_each(|row| {
            *labels.entry(Fit::ends(row.text(Field::Project), widths[0]).to_string()).or_default() += 1
        });
        Self { widths, labels }
    }

    /// `matched` holds the sorted positions of matched characters in the row's haystack.
    pub fn line(&self, row: &Cells, matched: &[usize], now: Timestamp, theme: &Theme) -> Line<'static> {
        let mut spans = Vec::from(row.lead(now, theme));
        for (field, width) in SHOWN.into_iter().zip(self.widths).filter(|(_, width)| *width > 0) {
            let (mut text, mut start) = (row.text(field), row.offset(field));
            let slid = (field == Field::Detail).then(|| slid_to_match(text, start, matched, width)).flatten();
            if let Some((rest, at)) = &slid {
                (text, start) = (rest, *at);
            }
            let twin = field == Field::Project && self.labels.get(&Fit::ends(text, width).to_string()) > Some(&1);
            let tag =
                Some(format!(" {}", row.tag)).filter(|tag| twin && (2..width).contains(&tag.len())).unwrap_or_default();
            let (fit, style) = match field {
                Field::Project => (Fit::ends(text, width - tag.len()), Style::new()),
                Field::Title => (Fit::start(text, width), Style::new()),
                Field::Detail => (Fit::start(text, width), row.detail_style(theme)),
                _ => (Fit::ends(text, width), theme.muted),
            };
            let tail_start = start + text.chars().count() - fit.tail.chars().count();
            spans.push(Span::raw(" ".repeat(GAP)));
            spans.extend(highlighted(fit.head, start, matched, style, theme));
            spans.push(Span::styled(fit.gap, style));
            spans.extend(highlighted(fit.tail, tail_start, matched, style, theme));
            let padding = " ".repeat(width - fit.width() - tag.len());
            spans.extend([Span::styled(tag, theme.muted), Span::raw(padding)]);
        }
        Line::from(spans)
    }
}

/// If a cut at `width` would hide the first match: the text without its start, and where in the
/// haystack that begins. The whole text begins at `start`.
fn slid_to_match(text: &str, start: usize, matched: &[usize], width: usize) -> Option<(String, usize)> {
    let is_matched = |(_, position): &(_, usize)| matched.binary_search(position).is_ok();
    let mut chars = text.char_indices().map(|(at, _)| at).zip(start..);
    let (from, position) = chars.find(is_matched)?;
    let to = chars.find(|char| !is_matched(char)).map_or(text.len(), |(at, _)| at);
    let (lead, _) = text[..from].unicode_truncate_start(width.saturating_sub(text[from..to].width() + 2) / 2);
    (text[..to].width() >= width && lead.len() < from)
        .then(|| (format!("…{lead}{}", &text[from..]), position - lead.chars().count() - 1))
}

/// Splits text, which begins at character `at` of the haystack, into matched and unmatched runs.
fn highlighted(text: &str, mut at: usize, matched: &[usize], style: Style, theme: &Theme) -> Vec<Span<'static>> {
    let mut spans: Vec<Span> = Vec::new();
    for grapheme in text.graphemes(true) {
        let end = at + grapheme.chars().count();
        let hit = (at..end).any(|position| matched.binary_search(&position).is_ok());
        let style = if hit { style.patch(theme.matched()) } else { style };
        match spans.last_mut().filter(|span| span.style == style) {
            Some(span) => span.content.to_mut().push_str(grapheme),
            None => spans.push(Span::styled(grapheme.to_owned(), style)),
        }
        at = end;
    }
    spans
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn cells(texts: [String; 6], tag: usize) -> Cells {
        Cells { state: None, since: Timestamp::UNIX_EPOCH, tag: format!("%{tag}"), hidden: String::new(), texts }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn rows_align_and_fit(
            texts in prop::collection::vec(prop::array::uniform6("(a|b |請求|👩‍👩‍👧|e\u{301}|❤️){0,30}"), 1..5),
            matched in prop::collection::btree_set(0..200usize, 0..20),
            width in LEAD..240,
        ) {
            let rows: Vec<_> = texts.into_iter().zip(0..).map(|(texts, tag)| cells(texts, tag)).collect();
            let (columns, matched) = (Columns::new(rows.iter(), width), Vec::from_iter(matched));
            let width_of = |row| columns.line(row, &matched, Timestamp::UNIX_EPOCH, &Theme::default()).width();
            for row in &rows {
                prop_assert!(width_of(row) <= width);
                prop_assert_eq!(width_of(row), width_of(&rows[0]));
            }
        }

        #[test]
        fn rows_can_be_told_apart(dirs in prop::collection::vec("/long-common-prefix-[ab]-and-suffix(/[ab]){0,2}", 2..8), width in 40..200usize) {
            let projects = super::super::row::projects(dirs.iter().map(String::as_str));
            let texts = |dir: &str| std::array::from_fn(|at| if at == 0 { projects[dir].clone() } else { String::new() });
            let rows: Vec<_> = dirs.iter().zip(0..).map(|(dir, tag)| cells(texts(dir), tag)).collect();
            let columns = Columns::new(rows.iter(), width);
            let line = |row| columns.line(row, &[], Timestamp::UNIX_EPOCH, &Theme::default()).to_string();
            prop_assert_eq!(rows.iter().map(line).collect::<std::collections::HashSet<_>>().len(), rows.len());
        }
    }
}
