//! The tmux commands that give one window its sidebar, keep it in shape, or take it away.

use crate::session::PaneId;
use crate::tmux::layout::Layout;
use crate::tmux::names::{LAYOUT_ALONE, LAYOUT_SEEN, SIDEBAR};

/// A window with less room than this beside the sidebar does without it.
const LEAST_CONTENT: u32 = 20;

#[derive(Clone, Debug)]
pub struct Window {
    pub id: String,
    pub layout: Layout,
    /// The layout when cts last looked, and the one to give back when the sidebar closes.
    pub seen: Option<Layout>,
    pub alone: Option<Layout>,
    pub zoomed: bool,
    /// In tmux's order.
    pub panes: Vec<PaneId>,
    pub sidebars: Vec<PaneId>,
    pub active: PaneId,
    pub last: Option<PaneId>,
}

pub type Command = Vec<String>;

fn command<const N: usize>(words: [&str; N]) -> Command {
    words.map(str::to_owned).into()
}

impl Window {
    /// `width` is the sidebar's, if it is on. `program` is what runs in it.
    pub fn plan(&self, width: Option<u32>, program: &[&str]) -> Vec<Command> {
        let Layout { width: across, height, .. } = self.layout;
        let Some(content) = self.content() else {
            // Nothing else is left, and a sidebar is no reason to keep a window.
            return self.sidebars.iter().map(|pane| command(["kill-pane", "-t", &pane.to_string()])).collect();
        };
        let width = width.filter(|width| across > width + LEAST_CONTENT);
        let wanted = width.and_then(|width| content.beside(self.sidebars.first().copied(), width, across, height));
        let keep = usize::from(wanted.is_some());
        let target = wanted.or_else(|| content.scaled(across, height)).unwrap_or(self.layout.clone());
        let mut commands = Vec::new();
        if target != self.layout {
            let doomed = self.sidebars.get(keep..).unwrap_or_default();
            commands.extend(doomed.iter().map(|pane| command(["kill-pane", "-t", &pane.to_string()])));
            let mut order: Vec<_> =
                self.panes.iter().filter(|pane| !doomed.contains(pane)).copied().map(Some).collect();
            if keep > self.sidebars.len() {
                commands.extend(self.open(program));
                order.insert(0, None);
            }
            commands.push(command(["select-layout", "-t", &self.id, &target.text()]));
            commands.extend(swaps(order, &target.panes()));
            // Each of these may unzoom the window or move its focus. tmux draws only when all are done.
            let focus = Some(self.active).filter(|pane| !doomed.contains(pane)).or(self.last);
            commands.extend(focus.map(|pane| command(["select-pane", "-t", &pane.to_string()])));
            commands.extend(self.zoomed.then(|| command(["resize-pane", "-Z", "-t", &self.id])));
        }
        if target != self.layout || self.seen.as_ref() != Some(&self.layout) {
            commands.push(command(["set-option", "-w", "-t", &self.id, LAYOUT_ALONE, &content.text()]));
            commands.push(command(["set-option", "-wF", "-t", &self.id, LAYOUT_SEEN, "#{window_layout}"]));
        }
        commands
    }

    /// The user's own panes, in their proportions.
    fn content(&self) -> Option<Layout> {
        // Scaling loses cells, so the remembered layout stands until the user changes something.
        // A window that has only been resized has the same panes at another size.
        let untouched = self.seen.as_ref().is_some_and(|seen| {
            let resized = (seen.width, seen.height) != (self.layout.width, self.layout.height);
            *seen == self.layout || (resized && seen.panes() == self.layout.panes())
        });
        let remembered = self.alone.clone().filter(|_| untouched && !self.sidebars.is_empty());
        remembered.or_else(|| {
            let rest = self.sidebars.iter().try_fold(self.layout.clone(), |layout, pane| layout.without(*pane))?;
            rest.scaled(self.layout.width, self.layout.height)
        })
    }

    fn open(&self, program: &[&str]) -> [Command; 3] {
        let split = ["split-window", "-dhbf", "-l", "1", "-t", &self.id];
        let new = format!("{}.{{top-left}}", self.id);
        [
            split.iter().chain(program).map(|word| (*word).to_owned()).collect(),
            command(["set-option", "-p", "-t", &new, SIDEBAR, "1"]),
            // It must neither hear what is typed in the other panes nor pass on the key that wakes it.
            command(["set-option", "-p", "-t", &new, "synchronize-panes", "off"]),
        ]
    }
}

/// `select-layout` fills its cells in pane order, whatever ids it names. These swaps put that right.
fn swaps(mut order: Vec<Option<PaneId>>, wanted: &[Option<PaneId>]) -> Vec<Command> {
    let mut commands = Vec::new();
    for (at, pane) in wanted.iter().enumerate() {
        if let Some(from) = order.iter().position(|other| other == pane).filter(|from| *from > at)
            && let (Some(a), Some(b)) = (order[from], order[at])
        {
            commands.push(command(["swap-pane", "-d", "-s", &a.to_string(), "-t", &b.to_string()]));
            order.swap(from, at);
        }
    }
    commands
}
