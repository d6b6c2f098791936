//! The harness. A test makes a [`Sandbox`], starts a [`Tmux`] in it, fills that with stand-in
//! [`Session`]s, and drives a [`Terminal`]. Whatever it starts ends when it is dropped.

mod run;
mod sandbox;
mod session;
mod terminal;
mod tmux;
mod wait;

pub use run::{Outcome, Run};
pub use sandbox::{Sandbox, repository, skip, which};
pub use session::{Launch, Session};
pub use terminal::{Terminal, key};
pub use tmux::Tmux;
pub use wait::{wait_for, wait_until};

/// A sandbox and its default tmux server, with the plugin loaded.
pub fn start() -> (Sandbox, Tmux) {
    let sandbox = Sandbox::new();
    let tmux = sandbox.tmux("default");
    tmux.load_plugin();
    (sandbox, tmux)
}

/// A sandbox with nothing of cts installed, and a stand-in for `claude plugin`.
pub fn new_user() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.script(
        "bin/claude",
        r#"settings=${CLAUDE_CONFIG_DIR:-$HOME/.claude}/settings.json
        mkdir -p "${settings%/*}"
        case $* in
          --version) echo '2.1.358 (Claude Code)' ;;
          'plugin marketplace add '*)
            printf '{"enabledPlugins":{"cts@cts":true},"extraKnownMarketplaces":{"cts":{"source":{"path":"%s"}}}}' "$4" >"$settings" ;;
          'plugin marketplace remove cts') echo '{}' >"$settings" ;;
        esac"#,
    );
    sandbox
}

/// One word for sh, and for tmux's parser.
pub fn quote(word: impl AsRef<std::ffi::OsStr>) -> String {
    format!("'{}'", word.as_ref().to_string_lossy().replace('\'', r"'\''"))
}

pub fn signal(pid: i32, signal: nix::sys::signal::Signal) {
    nix::sys::signal::kill(nix::unistd::Pid::from_raw(pid), signal).ok();
}
