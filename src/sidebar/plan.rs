//! The tmux commands that give one window its sidebar, keep it in shape, or take it away.

use crate::session::PaneId;
use crate::tmux::layout::Layout;
use crate::tmux::names::{FRESH, LAYOUT_ALONE, LAYOUT_SEEN, SIDEBAR};
use crate::tmux::quote;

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
    /// The active pane's directory.
    pub dir: String,
    /// In tmux's order.
    pub panes: Vec<PaneId>,
    pub sidebars: Vec<PaneId>,
    /// Panes that were sidebars until the user started something else in them.
    pub respawned: Vec<PaneId>,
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
        if !self.respawned.is_empty() {
            return self.respawned.iter().copied().flat_map(release).collect();
        }
        let Layout { width: across, height, .. } = self.layout;
        let Some(content) = self.content() else {
            // Nothing else is left, and a sidebar is no reason to keep a window.
            return self.sidebars.iter().map(|pane| command(["kill-pane", "-t", &pane.to_string()])).collect();
        };
        let width = width.filter(|width| across > width + LEAST_CONTENT);
        let wanted = width.and_then(|width| content.beside(self.sidebars.first().copied(), width, across, height));
        let keep = usize::from(wanted.is_some());
        let target = wanted.or_else(|| content.scaled(across, height)).unwrap_or(self.layout.clone());
        let focus = self.focus(&content, keep == 1);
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
        }
        if target != self.layout || focus != Some(self.active) {
            // Each of those may unzoom the window or move its focus. tmux draws only when all are done.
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
        self.remembered().or_else(|| {
            let rest = self.sidebars.iter().try_fold(self.layout.clone(), |layout, pane| layout.without(*pane))?;
            rest.scaled(self.layout.width, self.layout.height)
        })
    }

    /// Scaling loses cells, so the remembered layout stands until the user moves a border of their own.
    /// Resizing the window, dragging the sidebar's border, and swapping or rotating panes move none.
    fn remembered(&self) -> Option<Layout> {
        let (seen, alone, sidebar) = (self.seen.as_ref()?, self.alone.as_ref()?, *self.sidebars.first()?);
        let mut panes = self.layout.panes();
        let resized = (seen.width, seen.height) != (self.layout.width, self.layout.height) && seen.panes() == panes;
        if !resized && seen.corners().get(1..) != self.layout.corners().get(1..) {
            return None;
        }
        if self.rotated_sidebar_to_end() {
            panes.rotate_left(1);
        }
        panes.retain(|pane| *pane != Some(sidebar));
        (self.sidebars.len() == 1 && panes.len() == alone.panes().len()).then(|| alone.filled(&mut panes.into_iter()))
    }

    /// The user meant to send their own first pane there.
    fn rotated_sidebar_to_end(&self) -> bool {
        let mut panes = self.layout.panes();
        panes.rotate_right(1);
        self.seen.as_ref().is_some_and(|seen| seen.panes() == panes)
    }

    /// Where the focus belongs. When a pane closes or moves, tmux may hand it to the sidebar, which
    /// would take the user's typing for its own keys.
    fn focus(&self, content: &Layout, sidebar_stays: bool) -> Option<PaneId> {
        let (own, before) = (content.panes(), self.seen.as_ref().map(Layout::panes).unwrap_or_default());
        let shuffled = before.len() >= self.panes.len() && before != self.layout.panes();
        if !self.sidebars.contains(&self.active) || (sidebar_stays && !shuffled) {
            Some(self.active)
        } else if shuffled && self.rotated_sidebar_to_end() {
            *own.last()?
        } else {
            self.last.filter(|last| own.contains(&Some(*last))).or(*own.first()?)
        }
    }

    fn open(&self, program: &[&str]) -> Vec<Command> {
        // With the window's directory, what the user opens from the sidebar starts in the right place.
        let (dir, fresh) = (quote::format(&self.dir), format!("{FRESH}=1"));
        let split = ["split-window", "-dhbf", "-l", "1", "-c", &dir, "-e", &fresh, "-t", &self.id];
        let new = format!("{}.{{top-left}}", self.id);
        vec![
            split.iter().chain(program).map(|word| (*word).to_owned()).collect(),
            command(["set-option", "-pF", "-t", &new, SIDEBAR, "#{pane_pid}"]),
            // It must neither hear what is typed in the other panes nor pass on the key that wakes it.
            command(["set-option", "-p", "-t", &new, "synchronize-panes", "off"]),
            command(["set-option", "-p", "-t", &new, "remain-on-exit", "off"]),
        ]
    }
}

/// Makes an ordinary pane of a sidebar's that the user has respawned. `respawn-window` keeps only
/// the first pane, so closing this one would close the window.
fn release(pane: PaneId) -> Vec<Command> {
    let unset = |option| command(["set-option", "-pu", "-t", &pane.to_string(), option]);
    [SIDEBAR, "synchronize-panes", "remain-on-exit"].map(unset).into()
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
