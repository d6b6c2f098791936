//! A scratch home, and commands that can see nothing else.

use std::ffi::OsStr;
use std::fs;
use std::io::Write;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use serde_json::Value;
use tempfile::TempDir;

use super::terminal::has_hints;
use super::{Launch, Run, Terminal, Tmux, quote, wait_until};

/// Where a program is on `PATH`.
pub fn which(program: &str) -> Option<PathBuf> {
    std::env::split_paths(&std::env::var_os("PATH")?).map(|dir| dir.join(program)).find(|path| path.is_file())
}

/// Says that the test cannot run here. Unlike `eprintln!`, this is not captured.
pub fn skip(why: &str) {
    writeln!(std::io::stderr(), "skipping {}: {why}", std::thread::current().name().unwrap_or_default()).ok();
}

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

#[derive(Clone)]
pub struct Sandbox {
    root: PathBuf,
    _cleanup: Arc<Cleanup>,
}

struct Cleanup(TempDir);

impl Drop for Cleanup {
    /// The follow-up to the last hook may still be writing. It ends when its state directory goes.
    fn drop(&mut self) {
        let turn = fs::File::open(self.0.path().join("home/.local/state/cts/locks/follow"));
        if let (Ok(turn), false) = (turn, std::thread::panicking()) {
            wait_until("the follow-up to end", || {
                fs::remove_dir_all(self.0.path()).ok();
                turn.try_lock().is_ok()
            });
        }
    }
}

impl Sandbox {
    pub fn new() -> Self {
        // Not TMPDIR, which on macOS leaves too little room in a socket's path.
        let dir = tempfile::Builder::new().prefix("cts-").tempdir_in("/tmp").unwrap();
        let sandbox = Self { root: dir.path().canonicalize().unwrap(), _cleanup: Arc::new(Cleanup(dir)) };
        sandbox.mkdir("");
        sandbox.make_checkout(&sandbox.checkout());
        sandbox
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn home(&self) -> PathBuf {
        self.root.join("home")
    }

    pub fn state_dir(&self) -> PathBuf {
        self.home().join(".local/state/cts")
    }

    /// Waits for the process that follows hooks, and keeps others off while the file is open. A test
    /// that edits a record needs this, or its edit may be written over.
    pub fn hold_follow_up(&self) -> fs::File {
        let turn = fs::File::create(self.mkdir(self.state_dir().join("locks")).join("follow")).unwrap();
        turn.lock().unwrap();
        turn
    }

    pub fn checkout(&self) -> PathBuf {
        self.root.join("checkout")
    }

    pub fn binary(&self) -> PathBuf {
        self.checkout().join("target/release/cts")
    }

    /// Lays out a checkout whose release build is the binary under test.
    pub fn make_checkout(&self, dir: &Path) {
        let (built, binary) = (env!("CARGO_BIN_EXE_cts"), dir.join("target/release/cts"));
        fs::create_dir_all(binary.parent().unwrap()).unwrap();
        // A copy made by this process could be "text file busy", if another test forked meanwhile.
        if fs::hard_link(built, &binary).is_err() {
            self.command("cp").arg(built).arg(binary).run().success();
        }
        for name in ["plugin.tmux", "scripts", "claude-plugin", ".claude-plugin"] {
            symlink(repository().join(name), dir.join(name)).unwrap();
        }
    }

    /// Lays out a checkout with no build in it. A stand-in for cargo makes one, and leaves `~/built`.
    pub fn unbuilt_checkout(&self) -> PathBuf {
        let dir = self.mkdir("my clone");
        for name in ["plugin.tmux", "scripts", "Cargo.toml"] {
            symlink(repository().join(name), dir.join(name)).unwrap();
        }
        // The developer's own must not be found.
        if which("cts").is_some() {
            self.script("bin/cts", "exit 127");
        }
        let build = format!("mkdir -p target/release && ln -f {} target/release/cts", quote(self.binary()));
        self.script("bin/cargo", &format!(r#"{build} && echo "$*" >~/built"#));
        dir
    }

    /// Writes a shell script that can be run at once. See `make_checkout` for why it is a copy.
    pub fn script(&self, path: impl AsRef<Path>, body: &str) -> PathBuf {
        let (draft, path) = (self.write("../draft", format!("#!/bin/sh\n{body}\n")), self.home().join(path));
        self.mkdir(path.parent().unwrap());
        self.command("install").arg(draft).arg(&path).run().success();
        path
    }

    /// Replaces every match of a pattern in a file, which must have one.
    #[track_caller]
    pub fn edit(&self, path: &Path, pattern: &str, replacement: &str) {
        let (text, pattern) = (fs::read_to_string(path).unwrap(), regex::Regex::new(pattern).unwrap());
        assert!(pattern.is_match(&text), "no {pattern} in {text}");
        self.write(path, &*pattern.replace_all(&text, replacement));
    }

    /// Makes a directory. A relative path is under the home.
    pub fn mkdir(&self, path: impl AsRef<Path>) -> PathBuf {
        let path = self.home().join(path);
        fs::create_dir_all(&path).unwrap();
        path
    }

    /// Writes a file and its directories. A relative path is under the home.
    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.home().join(path);
        self.mkdir(path.parent().unwrap());
        fs::write(&path, content).unwrap();
        path
    }

    /// A command whose environment has nothing of the user's but `PATH`, which begins with `~/bin`.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().current_dir(self.home());
        command.env("PATH", format!("{}/bin:{}", self.home().display(), std::env::var("PATH").unwrap()));
        command.env("HOME", self.home()).env("TMUX_TMPDIR", &self.root);
        command.envs([("LANG", "C.UTF-8"), ("SHELL", "/bin/sh"), ("TERM", "xterm-256color")]);
        command
    }

    /// cts, outside tmux.
    pub fn cts(&self, args: &[&str]) -> Command {
        let mut command = self.command(self.binary());
        command.args(args);
        command
    }

    /// The rows of `cts list --json`.
    #[track_caller]
    pub fn rows(&self) -> Vec<Value> {
        serde_json::from_str(&self.cts(&["list", "--json"]).run().success()).unwrap()
    }

    /// One field of every row.
    #[track_caller]
    pub fn column(&self, field: &str) -> Vec<Value> {
        self.rows().iter().map(|row| row[field].clone()).collect()
    }

    /// The picker on a terminal of its own, outside tmux.
    #[track_caller]
    pub fn picker(&self, size: (u16, u16)) -> Terminal {
        let picker = Terminal::open(&self.cts(&["pick"]), size);
        picker.wait_until("the picker", |lines| lines.iter().any(|line| has_hints(line)));
        picker
    }

    /// Starts a server without the plugin. The one named `default` is what a bare `tmux` reaches.
    pub fn tmux(&self, name: &str) -> Tmux {
        Tmux::start(self, name, &[])
    }

    /// Prepares a session that runs outside tmux.
    pub fn launch<'a>(&'a self, name: &'a str) -> Launch<'a> {
        Launch::new(self, None, name)
    }

    /// Whether `unshare` works here with these flags. If not, says that the test is skipped.
    pub fn can_unshare(&self, flags: &[&str]) -> bool {
        let allowed = self.command("unshare").args(flags).arg("true").output().is_ok_and(|out| out.status.success());
        if !allowed {
            skip("namespaces are refused here");
        }
        allowed
    }
}
