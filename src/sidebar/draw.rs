//! Draws the sidebar.

use jiff::Timestamp;
use ratatui::Frame;
use ratatui::layout::Position;
use ratatui::style::Style;
use ratatui::text::Line;
use ratatui::widgets::Widget;

use super::Sidebar;
use crate::roster::Row;
use crate::session::Server;
use crate::text::{self, Fit, one_line};
use crate::view;

/// Sorts rows as tmux lists their panes: this server's first, and sessions with no pane last.
pub fn position<'a>(row: &'a Row, here: &Server) -> impl Ord + use<'a> {
    let server = row.pane().map(|pane| (pane.server != *here, &pane.server));
    let place = row.place().map(|place| (&place.session, place.window, place.pane));
    (place.is_none(), server.filter(|_| place.is_some()), place, row.process())
}

fn group(row: &Row, here: &Server) -> String {
    match row.pane().zip(row.place()) {
        Some((pane, place)) if pane.server == *here => one_line(&place.session),
        Some((pane, place)) => {
            one_line(&format!("{} ({})", place.session, view::folder(&pane.server.socket.to_string_lossy())))
        }
        None => tr!("elsewhere", "その他"),
    }
}

/// A line of the list, before it is known to be in view.
enum Item {
    Gap,
    Heading(String),
    /// A row's position, and which of its lines this is.
    Card(usize, usize),
}

impl Sidebar {
    pub(super) fn draw(&mut self, frame: &mut Frame) -> Option<Position> {
        let (area, now) = (frame.area(), Timestamp::now());
        let (width, footer) = (usize::from(area.width), self.footer(area.width.into()));
        let (items, height) = (self.items(), usize::from(area.height).saturating_sub(footer.len() + 1));
        self.scroll(&items, height);
        let visible = &items[self.top..items.len().min(self.top + height)];
        let position = |item: &Item| if let Item::Card(position, _) = item { Some(*position) } else { None };
        self.lines = [None].into_iter().chain(visible.iter().map(position)).collect();
        let line = |item: &Item| match item {
            Item::Gap => Line::default(),
            Item::Heading(name) => {
                // Many terminals brighten a colour that is bold, and then it is lost on white.
                Line::styled(format!(" {}", Fit::ends(name, width.saturating_sub(1))), Style::new().bold())
            }
            Item::Card(position, half) => {
                let (row, cells) = (&self.roster.rows[self.order[*position]], &self.cells[self.order[*position]]);
                let [upper, lower] = view::card(row, cells, width.saturating_sub(2), now, &self.theme);
                let selected = self.has_focus() && self.cursor.position() == Some(*position);
                let mut line = self.theme.with_gutter(if *half == 0 { upper } else { lower }, selected);
                if self.is_current(row) && *half == 0 {
                    line.spans[0].content = if selected { "▌▸" } else { " ▸" }.into();
                }
                line
            }
        };
        let head = self.head([("↑", &items[..self.top]), ("↓", &items[self.top + visible.len()..])], width);
        let filler = std::iter::repeat_n(Line::default(), height - visible.len());
        for (line, row) in
            [head].into_iter().chain(visible.iter().map(line)).chain(filler).chain(footer).zip(area.rows())
        {
            line.render(row, frame.buffer_mut());
        }
        None
    }

    fn items(&self) -> Vec<Item> {
        let (mut items, mut last) = (Vec::new(), None);
        for (position, index) in self.order.iter().enumerate() {
            let row = &self.roster.rows[*index];
            let key = Some(row.pane().zip(row.place()).map(|(pane, place)| (&pane.server, &place.session)));
            if std::mem::replace(&mut last, key) != key {
                items.extend([Item::Gap, Item::Heading(group(row, &self.pane.server))]);
            }
            items.extend([Item::Card(position, 0), Item::Card(position, 1)]);
        }
        items
    }

    /// Follows the cursor when it has moved, and otherwise leaves the wheel's work alone.
    fn scroll(&mut self, items: &[Item], height: usize) {
        let selected = self.cursor.key().copied();
        let line =
            items.iter().position(|item| matches!(item, Item::Card(at, _) if Some(*at) == self.cursor.position()));
        if let Some(line) = line.filter(|_| std::mem::replace(&mut self.followed, selected) != selected) {
            self.top = self.top.max((line + 2).saturating_sub(height)).min(line.saturating_sub(2));
        }
        self.top = self.top.min(items.len().saturating_sub(height));
    }

    /// The counts, and arrows toward what is scrolled out of view, which say how many wait there.
    fn head(&self, hidden: [(&str, &[Item]); 2], width: usize) -> Line<'static> {
        if self.roster.rows.is_empty() {
            return Line::styled(tr!(" No live sessions.", " セッションはありません。"), self.theme.muted);
        }
        let mut line: Line = view::counts(&self.roster.rows, " ", &self.theme)
            .into_iter()
            .flat_map(|count| [" ".into(), count, " ".into()])
            .collect();
        let waits = |item: &&Item| matches!(item, Item::Card(at, 0) if self.roster.rows[self.order[*at]].state.reason().is_some());
        let arrow = |(arrow, items): (&str, &[Item])| match items.iter().filter(waits).count() {
            _ if items.is_empty() => String::new(),
            0 => arrow.to_owned(),
            waiting => format!("{arrow}◆{waiting}"),
        };
        let arrows = hidden.map(arrow).concat();
        line.push_span(format!("{arrows:>0$}", width.saturating_sub(line.width() + 1)));
        line
    }

    fn footer(&self, width: usize) -> Vec<Line<'static>> {
        if let Some(notice) = &self.notice {
            let lines = text::wrap(&one_line(notice), width.saturating_sub(1));
            return lines.into_iter().map(|line| Line::styled(format!(" {line}"), Style::new().bold())).collect();
        }
        let hints = [
            ("j/k", tr!("move", "選択")),
            ("n/p", tr!("queue", "待ち順")),
            ("enter", tr!("go", "移動")),
            ("/", tr!("find", "検索")),
            ("esc", tr!("back", "戻る")),
            ("q", tr!("close", "閉じる")),
        ];
        if self.options.is_on("help") { view::hints(hints, width, &self.theme) } else { Vec::new() }
    }
}
