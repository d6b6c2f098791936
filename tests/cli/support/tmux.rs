//! A private tmux server, and real clients of it.

use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::process::Command;

use nix::sys::signal::Signal;

use super::terminal::has_hints;
use super::{Launch, Run, Sandbox, Session, Terminal, key, quote, signal, wait_for, wait_until};

/// Keys that arrive together are keys, not a paste, and Esc is Esc at once. No notification takes the
/// message line from the text that a test waits for.
const CONFIG: &str = "set -g assume-paste-time 0; set -s escape-time 0; set -g default-command /bin/sh
set -g automatic-rename off; set -g status-right ''; set -g @cts_notify off\n";

/// It begins with one tmux session, `home`, whose shell is in [`Tmux::HOME`].
pub struct Tmux {
    pub sandbox: Sandbox,
    pub socket: PathBuf,
    pub pid: i32,
}

impl Tmux {
    pub const HOME: &str = "%0";

    pub fn start(sandbox: &Sandbox, name: &str, env: &[(&str, &str)]) -> Self {
        Self::start_from(sandbox, name, env, "")
    }

    /// A server whose configuration file has some more lines.
    pub fn start_with(sandbox: &Sandbox, name: &str, config: &str) -> Self {
        Self::start_from(sandbox, name, &[], config)
    }

    fn start_from(sandbox: &Sandbox, name: &str, env: &[(&str, &str)], config: &str) -> Self {
        let mut new = sandbox.command("tmux");
        new.envs(env.iter().copied())
            .args(["-u", "-L", name, "-f"])
            .arg(sandbox.write("../tmux.conf", [CONFIG, config].concat()));
        new.args(["new-session", "-ds", "home", "-x120", "-y40", "-PF", "#{pid} #{socket_path}"]);
        let started = new.run().success();
        let (pid, socket) = started.split_once(' ').unwrap();
        Self { sandbox: sandbox.clone(), socket: socket.into(), pid: pid.parse().unwrap() }
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.sandbox.command("tmux");
        command.arg("-u").arg("-S").arg(&self.socket).args(args);
        command
    }

    /// Runs a tmux command that must succeed.
    #[track_caller]
    pub fn run(&self, args: &[&str]) -> String {
        self.command(args).run().success()
    }

    #[track_caller]
    pub fn format(&self, target: &str, format: &str) -> String {
        self.run(&["display-message", "-p", "-t", target, format])
    }

    pub fn set(&self, option: &str, value: &str) {
        self.run(&["set-option", "-g", option, value]);
    }

    /// Notifications, as a user who has set nothing gets them.
    pub fn notify_by_default(&self) {
        self.run(&["set-option", "-gu", "@cts_notify"]);
    }

    /// Brings a pane of the tmux session `home` into view, as a user would without cts.
    pub fn select(&self, pane: &str) {
        self.run(&["select-window", "-t", pane, ";", "select-pane", "-t", pane]);
    }

    pub fn load_plugin(&self) {
        self.load_plugin_from(&self.sandbox.checkout());
    }

    pub fn load_plugin_from(&self, checkout: &Path) {
        self.run(&["run-shell", &quote(checkout.join("plugin.tmux")).replace('#', "##")]);
    }

    /// The value of `$TMUX` in this server's panes.
    pub fn variable(&self) -> String {
        format!("{},{},0", self.socket.display(), self.pid)
    }

    /// cts, as if from the shell in the home pane.
    pub fn cts(&self, args: &[&str]) -> Command {
        let mut command = self.sandbox.cts(args);
        command.env("TMUX", self.variable()).env("TMUX_PANE", Self::HOME);
        command
    }

    /// A fresh session in `~/NAME`, in a new window called `agent` of the tmux session `home`.
    pub fn session(&self, name: &str) -> Session {
        self.launch(name).start()
    }

    /// A session that asks to run `make NAME`.
    pub fn waiting(&self, name: &str) -> Session {
        let session = self.session(name);
        session.ask(&format!("make {name}"));
        session
    }

    /// Prepares a session that differs from the usual.
    pub fn launch<'a>(&'a self, name: &'a str) -> Launch<'a> {
        Launch::new(&self.sandbox, Some(self), name)
    }

    /// A client in the tmux session `home`.
    pub fn attach(&self) -> Client<'_> {
        self.attach_with(&["attach-session", "-t", "home"], (120, 40))
    }

    /// The client that these arguments to tmux make.
    pub fn attach_with(&self, args: &[&str], size: (u16, u16)) -> Client<'_> {
        let terminal = Terminal::open(&self.command(args), size);
        wait_until("the client to attach", || self.pane_of(&terminal).is_some());
        Client { tmux: self, terminal }
    }

    /// The pane that a terminal is in, if it is a client of this server.
    pub fn pane_of(&self, terminal: &Terminal) -> Option<String> {
        self.about(terminal, "#{pane_id}")
    }

    fn about(&self, terminal: &Terminal, format: &str) -> Option<String> {
        let clients = self.run(&["list-clients", "-F", &format!("#{{client_tty}} {format}")]);
        clients.lines().find_map(|line| Some(line.strip_prefix(&terminal.name)?.strip_prefix(' ')?.to_owned()))
    }

    /// Waits for a terminal to be a client of this server, in a pane.
    #[track_caller]
    pub fn wait_for_client(&self, terminal: &Terminal, pane: &str) {
        let look = || (self.pane_of(terminal), terminal.lines());
        wait_for(&format!("the client to be in {pane}"), look, |(found, _)| found.as_deref() == Some(pane));
    }
}

impl Drop for Tmux {
    fn drop(&mut self) {
        let answers = || self.command(&["list-sessions"]).run().stderr;
        if self.socket.exists() {
            signal(self.pid, Signal::SIGCONT);
            self.command(&["kill-server"]).run();
            if !std::thread::panicking() {
                wait_for("the server to end", answers, |error| error.contains("no server running"));
            }
        }
    }
}

/// A terminal that is attached to a server.
pub struct Client<'a> {
    tmux: &'a Tmux,
    terminal: Terminal,
}

impl Deref for Client<'_> {
    type Target = Terminal;

    fn deref(&self) -> &Terminal {
        &self.terminal
    }
}

impl Client<'_> {
    /// Presses the prefix, then a key.
    pub fn prefix(&self, key: &str) {
        self.press(&format!("{}{key}", key::PREFIX));
    }

    #[track_caller]
    pub fn open_picker(&self) {
        self.prefix("B");
        // A sidebar has key hints too, but none above a border.
        let is_foot = |pair: &[String]| has_hints(&pair[0]) && pair[1].contains('┘');
        self.wait_until("the picker", |lines| lines.windows(2).any(is_foot));
    }

    /// The picker clears its screen a moment before tmux stops sending it keys, so this goes by the border.
    #[track_caller]
    pub fn wait_popup_closed(&self) {
        self.wait_gone("┘");
    }

    pub fn format(&self, format: &str) -> String {
        self.tmux.about(self, format).expect("the client is attached")
    }

    pub fn pane(&self) -> String {
        self.format("#{pane_id}")
    }

    /// Waits for keys to go to a pane. The picker moves the client first, and has the keys until it closes.
    #[track_caller]
    pub fn wait_in(&self, pane: &str) {
        self.tmux.wait_for_client(self, pane);
        self.wait_popup_closed();
    }
}
