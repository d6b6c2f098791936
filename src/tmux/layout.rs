//! Window layouts, as in `#{window_layout}`: parsed, scaled, and written back.

use std::fmt::Write;

use crate::session::PaneId;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout {
    pub width: u32,
    pub height: u32,
    kind: Kind,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Kind {
    /// A pane that has yet to be made has no id.
    Pane(Option<PaneId>),
    Split(Axis, Vec<Layout>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Axis {
    Across,
    Down,
}

impl Layout {
    pub fn parse(text: &str) -> Option<Self> {
        let (_checksum, mut rest) = text.split_once(',')?;
        Self::parse_cell(&mut rest).filter(|_| rest.is_empty())
    }

    fn parse_cell(text: &mut &str) -> Option<Self> {
        let mut number = |lead: &str| {
            let rest = text.strip_prefix(lead)?;
            let (digits, rest) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(rest.len()));
            *text = rest;
            digits.parse::<u32>().ok()
        };
        let (width, height, _x, _y) = (number("")?, number("x")?, number(",")?, number(",")?);
        if let Some(id) = number(",") {
            return Some(Self { width, height, kind: Kind::Pane(Some(format!("%{id}").parse().ok()?)) });
        }
        let (axis, close) = if text.starts_with('{') { (Axis::Across, '}') } else { (Axis::Down, ']') };
        let mut cells = Vec::new();
        while let Some(rest) = text.strip_prefix(['{', '[', ',']) {
            *text = rest;
            cells.push(Self::parse_cell(text)?);
        }
        *text = text.strip_prefix(close)?;
        Some(Self { width, height, kind: Kind::Split(axis, cells) })
    }

    /// The text for `select-layout`.
    pub fn text(&self) -> String {
        let mut body = String::new();
        self.write(&mut body, 0, 0).ok();
        let checksum = body.bytes().fold(0u16, |sum, byte| sum.rotate_right(1).wrapping_add(byte.into()));
        format!("{checksum:04x},{body}")
    }

    fn write(&self, out: &mut String, mut x: u32, mut y: u32) -> std::fmt::Result {
        write!(out, "{}x{},{x},{y}", self.width, self.height)?;
        let (axis, cells) = match &self.kind {
            Kind::Pane(id) => {
                return write!(out, ",{}", id.map_or("%0".to_owned(), |id| id.to_string()).trim_start_matches('%'));
            }
            Kind::Split(axis, cells) => (*axis, cells),
        };
        let (open, close) = if axis == Axis::Across { ('{', '}') } else { ('[', ']') };
        for (index, cell) in cells.iter().enumerate() {
            out.push(if index == 0 { open } else { ',' });
            cell.write(out, x, y)?;
            *(if axis == Axis::Across { &mut x } else { &mut y }) += cell.size(axis) + 1;
        }
        out.write_char(close)
    }

    /// The panes, in the order in which `select-layout` fills the cells.
    pub fn panes(&self) -> Vec<Option<PaneId>> {
        match &self.kind {
            Kind::Pane(id) => vec![*id],
            Kind::Split(_, cells) => cells.iter().flat_map(Self::panes).collect(),
        }
    }

    /// The same cells, with other panes in them.
    pub fn filled(&self, panes: &mut impl Iterator<Item = Option<PaneId>>) -> Self {
        let kind = match &self.kind {
            Kind::Pane(_) => Kind::Pane(panes.next().flatten()),
            Kind::Split(axis, cells) => Kind::Split(*axis, cells.iter().map(|cell| cell.filled(panes)).collect()),
        };
        Self { kind, ..*self }
    }

    /// The bottom right corner of each cell, in the order of `panes`.
    pub fn corners(&self) -> Vec<(u32, u32)> {
        let Kind::Split(axis, cells) = &self.kind else { return vec![(self.width, self.height)] };
        let (mut corners, mut edge) = (Vec::new(), 0);
        for cell in cells {
            let shift = |(x, y)| if *axis == Axis::Across { (x + edge, y) } else { (x, y + edge) };
            corners.extend(cell.corners().into_iter().map(shift));
            edge += cell.size(*axis) + 1;
        }
        corners
    }

    /// The layout less one pane, at no particular size: scale it before use.
    pub fn without(&self, pane: PaneId) -> Option<Self> {
        let Kind::Split(axis, cells) = &self.kind else {
            return (self.kind != Kind::Pane(Some(pane))).then(|| self.clone());
        };
        let shrunk = |cell: &Self| Some(Self { width: cell.width, height: cell.height, ..cell.without(pane)? });
        let mut cells: Vec<_> = cells.iter().filter_map(shrunk).collect();
        if cells.len() < 2 { cells.pop() } else { Some(Self { kind: Kind::Split(*axis, cells), ..*self }) }
    }

    /// The layout in what is left of a window when a pane `side` wide takes its left edge.
    pub fn beside(&self, pane: Option<PaneId>, side: u32, width: u32, height: u32) -> Option<Self> {
        let rest = self.scaled(width.checked_sub(side + 1)?, height)?;
        let mut cells = vec![Self { width: side, height, kind: Kind::Pane(pane) }];
        match rest.kind {
            Kind::Split(Axis::Across, more) => cells.extend(more),
            _ => cells.push(rest),
        }
        Some(Self { width, height, kind: Kind::Split(Axis::Across, cells) })
    }

    /// The same proportions at another size, if every pane still gets a cell.
    pub fn scaled(&self, width: u32, height: u32) -> Option<Self> {
        if width < self.least(Axis::Across) || height < self.least(Axis::Down) {
            return None;
        }
        let Kind::Split(axis, cells) = &self.kind else { return Some(Self { width, height, ..self.clone() }) };
        // Borders are placed, not sizes, so that rounding errors do not add up. A cell's span includes its border.
        let total = if *axis == Axis::Across { width } else { height } + 1;
        let old_total: u32 = cells.iter().map(|cell| cell.size(*axis) + 1).sum();
        let mut owed: u32 = cells.iter().map(|cell| cell.least(*axis) + 1).sum();
        let (mut old_edge, mut edge) = (0, 0);
        let place = |cell: &Self| {
            let least = cell.least(*axis) + 1;
            (old_edge, owed) = (old_edge + cell.size(*axis) + 1, owed - least);
            let next = ((old_edge * total + old_total / 2) / old_total).clamp(edge + least, total - owed);
            let size = next - std::mem::replace(&mut edge, next) - 1;
            if *axis == Axis::Across { cell.scaled(size, height) } else { cell.scaled(width, size) }
        };
        Some(Self { width, height, kind: Kind::Split(*axis, cells.iter().map(place).collect::<Option<_>>()?) })
    }

    fn size(&self, axis: Axis) -> u32 {
        if axis == Axis::Across { self.width } else { self.height }
    }

    fn least(&self, along: Axis) -> u32 {
        match &self.kind {
            Kind::Pane(_) => 1,
            Kind::Split(axis, cells) if *axis == along => {
                cells.iter().map(|cell| cell.least(along) + 1).sum::<u32>().max(2) - 1
            }
            Kind::Split(_, cells) => cells.iter().map(|cell| cell.least(along)).max().unwrap_or(1),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const FROM_TMUX: &str = "d67e,80x24,0,0{40x24,0,0,0,39x24,41,0[39x12,41,0,1,39x11,41,13,2]}";

    fn layout(axis: Axis, depth: u32) -> BoxedStrategy<Layout> {
        let kind = Just(Kind::Pane(Some("%1".parse().unwrap()))).boxed();
        let other = if axis == Axis::Across { Axis::Down } else { Axis::Across };
        let kind = if depth == 0 {
            kind
        } else {
            prop_oneof![
                kind,
                prop::collection::vec(layout(other, depth - 1), 2..4).prop_map(move |cells| Kind::Split(axis, cells))
            ]
            .boxed()
        };
        (1..60u32, 1..60u32, kind).prop_map(|(width, height, kind)| Layout { width, height, kind }).boxed()
    }

    fn is_tiled(layout: &Layout) -> bool {
        let Kind::Split(axis, cells) = &layout.kind else { return layout.width > 0 && layout.height > 0 };
        let other = if *axis == Axis::Across { Axis::Down } else { Axis::Across };
        cells.iter().map(|cell| cell.size(*axis) + 1).sum::<u32>() == layout.size(*axis) + 1
            && cells.iter().all(|cell| cell.size(other) == layout.size(other) && is_tiled(cell))
    }

    #[test]
    fn a_layout_from_tmux_is_written_back_with_its_checksum() {
        assert_eq!(Layout::parse(FROM_TMUX).unwrap().text(), FROM_TMUX);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_side_pane_comes_and_goes_without_a_gap(shape in prop_oneof![layout(Axis::Across, 3), layout(Axis::Down, 3)], width in 60..300u32, height in 20..80u32) {
            let (layout, side) = (shape.scaled(width, height).unwrap(), "%9".parse().unwrap());
            prop_assert!(is_tiled(&layout));
            prop_assert_eq!(Layout::parse(&layout.text()), Some(layout.clone()));
            prop_assert_eq!(layout.scaled(width, height), Some(layout.clone()));
            let with = layout.beside(Some(side), 34, width, height).unwrap();
            let back = with.without(side).unwrap().scaled(width, height).unwrap();
            prop_assert!(is_tiled(&with) && is_tiled(&back));
            prop_assert_eq!(back.panes(), layout.panes());
            prop_assert_eq!(back.beside(Some(side), 34, width, height), Some(with));
        }

        #[test]
        fn damaged_text_never_panics(cut in 0..FROM_TMUX.len(), junk in "[]{}x,0-9\\[]{0,4}") {
            let text = format!("{}{junk}{}", &FROM_TMUX[..cut], &FROM_TMUX[cut + 1..]);
            prop_assert!(Layout::parse(&text).is_none_or(|layout| Layout::parse(&layout.text()).is_some()));
        }
    }
}
