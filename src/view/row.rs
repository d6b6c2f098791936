//! The text of a row, field by field. What is searched is what is shown.

use std::collections::HashMap;
use std::path::Path;

use jiff::Timestamp;
use ratatui::style::Style;
use ratatui::text::Span;

use super::{Theme, age, location, state_word};
use crate::roster::{Row, Rule};
use crate::session::{Found, Label, State, own_worktree};
use crate::text::{Fit, one_line};

/// The columns, in the order in which they are searched. The tmux window's name follows them, unshown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    Project,
    Title,
    Branch,
    Detail,
    Location,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cells {
    /// Absent for a conversation that has ended.
    pub state: Option<State>,
    pub since: Timestamp,
    /// Tells the row from another that looks the same.
    pub tag: String,
    /// Words that are found only when typed as they stand: scattered letters would match any row.
    pub hidden: String,
    pub(super) texts: [String; 6],
}

impl Cells {
    pub fn of(rows: &[Row]) -> Vec<Self> {
        let projects = projects(rows.iter().map(Row::cwd));
        rows.iter().map(|row| Self::new(row, projects[row.cwd()].clone())).collect()
    }

    fn new(row: &Row, project: String) -> Self {
        let window = row.place().map(|place| place.window_name.as_str());
        let (label, cut) = (&row.evidence.label, row.evidence.label.note.is_some());
        let unshown_prompt = row.prompt().filter(|_| row.name().is_some() || cut);
        let unshown_title = row.evidence.title().filter(|_| label.name.is_some() || cut);
        let hidden = [
            line(label.name.as_deref().filter(|_| cut)),
            line(unshown_title),
            line(unshown_prompt),
            row.state.name().into(),
            state_word(row.state),
        ];
        Self {
            state: Some(row.state),
            since: row.since,
            tag: row.pane().map_or_else(|| row.id().short().to_owned(), |pane| pane.id.to_string()),
            texts: [
                project,
                title(row.name().or(row.prompt()), &row.evidence.label),
                line(row.evidence.branch.as_deref()),
                detail(row),
                location(row).unwrap_or_default(),
                line(window),
            ],
            hidden: hidden.join(" "),
        }
    }

    /// A conversation from the history, and its row if it is live.
    /// `ended` stands in the place of the location.
    pub fn of_found(found: &Found, row: Option<&Row>, ended: Option<&str>) -> Self {
        let about = &found.conversation;
        let unshown_prompt = found.name().and(about.prompt.as_deref());
        Self {
            state: row.map(|row| row.state),
            since: about.updated,
            tag: String::new(),
            hidden: String::new(),
            texts: [
                one_line(super::folder(&about.cwd)),
                title(found.name().or(about.prompt.as_deref()), &found.label),
                line(about.branch.as_deref()),
                line(found.snippet.as_deref().or(unshown_prompt)),
                row.map_or_else(|| line(ended), |row| location(row).unwrap_or_default()),
                String::new(),
            ],
        }
    }

    fn is_urgent(&self) -> bool {
        matches!(self.state, Some(State::Waiting(_) | State::Failed))
    }

    /// The mark and the age.
    pub(super) fn lead(&self, now: Timestamp, theme: &Theme) -> [Span<'static>; 2] {
        let mark = self.state.map_or(Span::styled("·", theme.muted), |state| theme.mark(state));
        [
            mark,
            Span::styled(
                format!("{:>4}", age(self.since, now)),
                if self.is_urgent() { Style::new() } else { theme.muted },
            ),
        ]
    }

    pub(super) fn detail_style(&self, theme: &Theme) -> Style {
        if self.is_urgent() { Style::new().bold() } else { theme.muted }
    }

    pub fn text(&self, field: Field) -> &str {
        &self.texts[field as usize]
    }

    /// All the fields, a space apart.
    pub fn haystack(&self) -> String {
        self.texts.join(" ")
    }

    /// Where a field begins in the haystack, in characters.
    pub(super) fn offset(&self, field: Field) -> usize {
        self.texts[..field as usize].iter().map(|text| text.chars().count() + 1).sum()
    }
}

fn line(text: Option<&str>) -> String {
    text.map(one_line).unwrap_or_default()
}

fn title(name: Option<&str>, label: &Label) -> String {
    let note = label.note.as_ref().map(|note| format!("✎ {note}"));
    // A prompt that stands in for a name is long, and would push the note out of sight.
    let name =
        name.map(|name| if note.is_some() { Fit::start(&one_line(name), 24).to_string() } else { name.to_owned() });
    one_line(&[name, note].into_iter().flatten().collect::<Vec<_>>().join(" "))
}

/// The detail, with a tool's path made relative: otherwise the file's name is the first thing to be cut.
pub(super) fn brief(row: &Row) -> Option<String> {
    let detail = row.detail.as_deref()?;
    let own = detail
        .split_once(&format!(": {}/", row.cwd()))
        .filter(|(tool, _)| !tool.contains(':') && !tool.ends_with("Bash"));
    Some(one_line(&own.map_or_else(|| detail.to_owned(), |(tool, path)| format!("{tool}: {path}"))))
}

fn detail(row: &Row) -> String {
    let badges = [
        (row.rule == Rule::Suspended).then(|| tr!("[suspended]", "[一時停止]")),
        (row.evidence.held.len() > 1).then(|| tr!("[{} more]", "[他 {} 件]", row.evidence.held.len() - 1)),
        match row.subagents() {
            0 => None,
            1 => Some(tr!("[1 agent]", "[エージェント 1]")),
            n => Some(tr!("[{n} agents]", "[エージェント {n}]")),
        },
        match row.shells() {
            0 => None,
            1 => Some(tr!("[1 shell]", "[シェル 1]")),
            n => Some(tr!("[{n} shells]", "[シェル {n}]")),
        },
    ];
    let words = brief(row).or_else(|| row.state.reason().map(|_| state_word(row.state)));
    let mut parts: Vec<_> = badges.into_iter().flatten().collect();
    // A request matters more than a count, and the end of a line is the first to be cut.
    let at = if row.state.reason().is_some() { 0 } else { parts.len() };
    parts.splice(at..at, words);
    parts.join(" ")
}

/// Names each directory by its last component. Those that share it get the nearest parent that
/// sets them apart, and a worktree of the client's gets its repository.
pub(super) fn projects<'a>(dirs: impl Iterator<Item = &'a str>) -> HashMap<&'a str, String> {
    let parts = |dir: &'a str| Path::new(dir).iter().rev().filter_map(|part| part.to_str());
    let mut by_name: HashMap<_, Vec<_>> = HashMap::new();
    for dir in dirs {
        by_name.entry(parts(dir).next().unwrap_or("?")).or_default().push(dir);
    }
    let mut labels = HashMap::new();
    for (name, dirs) in by_name {
        let shared = |dir| parts(dir).zip(parts(dirs[0])).take_while(|(a, b)| a == b).count();
        let depth = dirs.iter().filter(|dir| **dir != dirs[0]).map(|dir| shared(dir)).min();
        for dir in &dirs {
            let parent = depth.and_then(|depth| parts(dir).nth(depth));
            let parent = own_worktree(dir).map(|(repository, _)| super::folder(repository)).or(parent);
            labels.insert(*dir, one_line(&parent.map_or_else(|| name.to_owned(), |p| format!("{p}/{name}"))));
        }
    }
    labels
}
