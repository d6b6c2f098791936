//! A stand-in for Claude Code: a real process that calls the real hook and keeps a status file.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};
use std::sync::atomic::{AtomicU32, Ordering};

use jiff::Timestamp;
use nix::sys::signal::Signal;
use nix::sys::stat::Mode;
use serde_json::{Value, json};

use super::{Sandbox, Tmux, quote, repository, signal, wait_for, wait_until};

static SERIAL: AtomicU32 = AtomicU32::new(1);

/// How a session is to start.
pub struct Launch<'a> {
    sandbox: &'a Sandbox,
    tmux: Option<&'a Tmux>,
    dir: &'a str,
    place: &'a [&'a str],
    wrapper: &'a str,
    shell: &'a str,
    config_dir: &'a str,
    hooked: bool,
    keeps_status: bool,
}

impl<'a> Launch<'a> {
    pub(super) fn new(sandbox: &'a Sandbox, tmux: Option<&'a Tmux>, dir: &'a str) -> Self {
        let (place, wrapper) = (&["new-window", "-n", "agent", "-t", "home:"], "exec {}");
        Self {
            sandbox,
            tmux,
            dir,
            place,
            wrapper,
            shell: "sh",
            config_dir: ".claude",
            hooked: true,
            keeps_status: true,
        }
    }

    /// The tmux command that makes its pane, such as `["split-window", "-t", "%0"]`.
    pub fn place(self, place: &'a [&'a str]) -> Self {
        Self { place, ..self }
    }

    /// A line of sh that starts it, with `{}` for its command.
    pub fn through(self, wrapper: &'a str) -> Self {
        Self { wrapper, ..self }
    }

    /// The shell that plays the client, and so gives the process its name.
    pub fn shell(self, shell: &'a str) -> Self {
        Self { shell, ..self }
    }

    /// Its `CLAUDE_CONFIG_DIR`, under the home.
    pub fn account(self, config_dir: &'a str) -> Self {
        Self { config_dir, ..self }
    }

    pub fn without_hooks(self) -> Self {
        Self { hooked: false, ..self }
    }

    pub fn without_status(self) -> Self {
        Self { keeps_status: false, ..self }
    }

    pub fn start(self) -> Session {
        let Self { sandbox, hooked, keeps_status, .. } = self;
        let id = format!("{:08x}-0000-4000-8000-000000000000", SERIAL.fetch_add(1, Ordering::Relaxed));
        let (cwd, config_dir) = (sandbox.mkdir(self.dir), sandbox.mkdir(self.config_dir));
        let desk = sandbox.mkdir(sandbox.root().join(&id));
        nix::unistd::mkfifo(&desk.join("orders"), Mode::S_IRWXU).unwrap();
        // Open at both ends, a FIFO never blocks. Closing it ends the stand-in.
        let orders = File::options().read(true).write(true).open(desk.join("orders")).unwrap();
        let (pane, child) = self.spawn(&cwd, &config_dir, &desk);
        let folder = cwd.to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        let transcript = config_dir.join(format!("projects/{folder}/{id}.jsonl"));
        let (sandbox, identity) = (sandbox.clone(), Value::Null);
        let mut session = Session {
            id,
            pid: 0,
            pane,
            cwd,
            transcript,
            sandbox,
            config_dir,
            desk,
            orders,
            identity,
            hooked,
            keeps_status,
            child,
        };
        session.identify();
        session.hook("SessionStart", json!({"source": "startup"}));
        session.status(json!({"status": "idle"}));
        session
    }

    fn spawn(&self, cwd: &Path, config_dir: &Path, desk: &Path) -> (String, Option<Child>) {
        let script = repository().join("tests/cli/support/stand-in.sh");
        let command = format!("{} {} {}", quote(self.shell), quote(script), quote(desk));
        let mut line = format!("cd {}; STAND_IN={}; export STAND_IN; ", quote(cwd), quote(&command));
        if self.config_dir != ".claude" {
            line += &format!("export CLAUDE_CONFIG_DIR={}; ", quote(config_dir));
        }
        line += &self.wrapper.replace("{}", &command);
        match self.tmux {
            Some(tmux) => (tmux.run(&[self.place, &["-dPF", "#{pane_id}", "sh", "-c", &line]].concat()), None),
            None => {
                let mut sh = self.sandbox.command("sh");
                (
                    String::new(),
                    Some(sh.args(["-c", &line]).stdin(Stdio::null()).stdout(Stdio::null()).spawn().unwrap()),
                )
            }
        }
    }
}

/// It lives until it is dropped. Each method returns once the hooks have run and the files are written.
pub struct Session {
    pub id: String,
    pub pid: i32,
    /// Empty outside tmux.
    pub pane: String,
    pub cwd: PathBuf,
    pub transcript: PathBuf,
    sandbox: Sandbox,
    config_dir: PathBuf,
    /// Holds the files through which the test and the stand-in talk.
    desk: PathBuf,
    orders: File,
    /// The fields of the status file that never change.
    identity: Value,
    hooked: bool,
    keeps_status: bool,
    child: Option<Child>,
}

/// What happens in a conversation.
impl Session {
    pub fn prompt(&self, text: &str) -> &Self {
        self.hook("UserPromptSubmit", json!({"prompt": text}));
        self.status(json!({"status": "busy"}))
    }

    /// Asks for permission to run a command.
    pub fn ask(&self, command: &str) -> &Self {
        self.hook("PermissionRequest", json!({"tool_name": "Bash", "tool_input": {"command": command}}));
        self.status(json!({"status": "waiting", "waitingFor": "permission prompt"}))
    }

    /// Goes back to work after an approval, which no hook reports.
    pub fn proceed(&self) -> &Self {
        self.status(json!({"status": "busy"}))
    }

    pub fn finish(&self, words: &str) -> &Self {
        self.hook("Stop", json!({"last_assistant_message": words}));
        self.status(json!({"status": "idle"}))
    }

    pub fn fail(&self, error: &str, words: &str) -> &Self {
        self.hook("StopFailure", json!({"error": error, "last_assistant_message": words}));
        self.status(json!({"status": "idle"}))
    }

    pub fn title(&self, title: &str) -> &Self {
        self.record(&json!({"type": "ai-title", "aiTitle": title}))
    }

    /// Records a reply that was made with this many tokens of context.
    pub fn reply(&self, words: &str, tokens: u64) -> &Self {
        let usage = json!({"input_tokens": 0, "cache_read_input_tokens": tokens});
        self.record(
            &json!({"type": "assistant", "message": {"content": [{"type": "text", "text": words}], "usage": usage}}),
        )
    }

    pub fn branch(&self, branch: &str) -> &Self {
        self.sandbox.write(self.cwd.join(".git/HEAD"), format!("ref: refs/heads/{branch}\n"));
        self
    }

    /// Exits as `/exit` does.
    pub fn exit(&self) {
        self.hook("SessionEnd", json!({"reason": "prompt_input_exit"}));
        fs::remove_file(self.status_file()).ok();
        writeln!(&self.orders, "exit").unwrap();
        self.wait_ended();
    }

    /// Dies with no chance to clean up.
    pub fn kill(&self) {
        signal(self.pid, Signal::SIGKILL);
        self.wait_ended();
    }
}

/// The parts that those are made of.
impl Session {
    /// A payload with the fields that every event has, and `fields` over them.
    pub fn payload(&self, event: &str, fields: Value) -> Value {
        let common = json!({
            "hook_event_name": event, "session_id": self.id, "cwd": self.cwd, "transcript_path": self.transcript,
        });
        merge(common, fields)
    }

    #[track_caller]
    pub fn hook(&self, event: &str, fields: Value) -> &Self {
        if self.hooked {
            self.hook_bytes(self.payload(event, fields).to_string());
        }
        self
    }

    /// Runs the hook as a child of the stand-in. Whatever the payload, it must be silent and exit 0.
    #[track_caller]
    pub fn hook_bytes(&self, payload: impl AsRef<[u8]>) {
        let payload = self.sandbox.write(self.desk.join("payload"), payload);
        assert_eq!(self.output(&format!("{} hook <{}; echo $?", quote(self.sandbox.binary()), quote(payload))), "0\n");
    }

    /// Rewrites the status file, with `fields` over the usual ones.
    pub fn status(&self, fields: Value) -> &Self {
        let now = Timestamp::now().as_millisecond();
        let status = merge(merge(self.identity.clone(), json!({"updatedAt": now, "statusUpdatedAt": now})), fields);
        if self.keeps_status {
            let draft = self.sandbox.write(self.desk.join("status"), status.to_string());
            self.sandbox.mkdir(self.config_dir.join("sessions"));
            fs::rename(draft, self.status_file()).unwrap();
        }
        self
    }

    /// Appends a line to the transcript.
    pub fn record(&self, line: &Value) -> &Self {
        self.sandbox.mkdir(self.transcript.parent().unwrap());
        let mut file = File::options().create(true).append(true).open(&self.transcript).unwrap();
        file.write_all(format!("{line}\n").as_bytes()).unwrap();
        self
    }

    /// Replaces what its pane shows. Escape sequences work.
    pub fn show(&self, screen: &str) -> &Self {
        let screen = self.sandbox.write(self.desk.join("screen"), format!("\x1b[0m\x1b[H\x1b[2J{screen}"));
        self.sh(&format!("cat {}", quote(screen)));
        self
    }

    /// Every byte that has been typed into its pane.
    pub fn typed(&self) -> String {
        String::from_utf8_lossy(&fs::read(self.desk.join("typed")).unwrap_or_default()).into_owned()
    }

    #[track_caller]
    pub fn wait_typed(&self, bytes: &str) {
        wait_for(&format!("{bytes:?} to be typed"), || self.typed(), |typed| typed == bytes);
    }

    /// Has the stand-in run one line of sh.
    #[track_caller]
    pub fn sh(&self, line: &str) {
        writeln!(&self.orders, "{line}").unwrap();
        wait_until(&format!("the stand-in to run {line}"), || fs::remove_file(self.desk.join("done")).is_ok());
    }

    /// Like `sh`, but returns what the line printed.
    #[track_caller]
    pub fn output(&self, line: &str) -> String {
        let output = self.desk.join("output");
        self.sh(&format!("{{ {line}; }} >{} 2>&1", quote(&output)));
        fs::read_to_string(output).unwrap()
    }

    /// Its row in `cts list --json`.
    #[track_caller]
    pub fn row(&self) -> Value {
        let rows = self.sandbox.rows();
        rows.iter().find(|row| row["id"] == self.id).unwrap_or_else(|| panic!("not listed in {rows:#?}")).clone()
    }

    #[track_caller]
    pub fn state(&self) -> Value {
        self.row()["state"].take()
    }

    pub fn status_file(&self) -> PathBuf {
        self.config_dir.join(format!("sessions/{}.json", self.pid))
    }

    pub fn state_file(&self) -> PathBuf {
        self.sandbox.state_dir().join(format!("sessions/{}@{}.json", self.id, self.pid))
    }

    fn identify(&mut self) {
        self.pid = self.output("echo $$").trim().parse().unwrap();
        self.identity = json!({
            "pid": self.pid, "sessionId": self.id, "cwd": self.cwd, "startedAt": Timestamp::now().as_millisecond(),
            "version": "2.1.358", "kind": "interactive", "entrypoint": "cli", "name": "agent-36", "nameSource": "derived",
        });
        if cfg!(target_os = "linux") {
            let facts = self.output("cat /proc/$$/stat; readlink /proc/$$/ns/pid");
            let fields: Vec<_> = facts.rsplit_once(')').unwrap().1.split_whitespace().collect();
            self.identity["procStart"] = fields[19].into();
            self.identity["pidDomain"] = format!("linux:{}", fields.last().unwrap()).into();
        }
    }

    fn wait_ended(&self) {
        use sysinfo::{Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System};
        let pid = Pid::from_u32(self.pid.cast_unsigned());
        wait_until("the session to end", || {
            let mut system = System::new();
            system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), true, ProcessRefreshKind::nothing());
            system.process(pid).is_none_or(|process| process.status() == ProcessStatus::Zombie)
        });
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        if let Some(child) = &mut self.child {
            child.kill().and_then(|()| child.wait()).ok();
        }
    }
}

fn merge(mut base: Value, over: Value) -> Value {
    if let (Value::Object(base), Value::Object(over)) = (&mut base, over) {
        base.extend(over);
    }
    base
}
