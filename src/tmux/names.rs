//! The options in which cts keeps its own state in a tmux server, and the formats that read them.

/// On a pane, while it holds a finished turn that nobody has seen.
pub const UNSEEN: &str = "@cts_unseen";
/// On a pane that is a sidebar: the pid of its program.
pub const SIDEBAR: &str = "@cts_sidebar_pane";
/// Global: 1 or 0, and unset until the sidebar is first turned on or off.
pub const SIDEBAR_ON: &str = "@cts_sidebar_on";
/// On a window: its layout when cts last looked, and the layout to give back when the sidebar closes.
pub const LAYOUT_SEEN: &str = "@cts_layout_seen";
pub const LAYOUT_ALONE: &str = "@cts_layout_alone";
/// What `#{cts_status}` and `#{cts_window}` show.
pub const STATUS: &str = "@cts_status_text";
pub const WINDOW_MARK: &str = "@cts_window_mark";
/// Global, while some format uses either: the shell command that checks for changes that fire no hook.
pub const CHECK: &str = "@cts_status_check";
/// On the server: the bindings whose keys cts has taken.
pub const REPLACED: &str = "@cts_replaced_keys";

/// In the environment of a sidebar that cts has opened. Respawning a pane drops it.
pub const FRESH: &str = "CTS_SIDEBAR";

/// A format that is true for a pane on an attached client's screen.
pub const IN_VIEW: &str = "#{&&:#{window_active_clients},#{?window_zoomed_flag,#{pane_active},1}}";
/// A format that is true for a sidebar that someone may be looking at. One that a zoom hides is
/// included, so that it learns of that. One in copy mode is not, for the key would go to the mode,
/// and nor is one that has been respawned, for the key would go to the user's program.
pub const WAKEABLE: &str = "#{&&:#{==:#{@cts_sidebar_pane},#{pane_pid}},#{?pane_in_mode,0,#{window_active_clients}}}";
/// Tells a sidebar to look around.
pub const WAKE_KEY: &str = "C-l";
