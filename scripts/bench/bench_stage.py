"""What the benchmarks run on: a private tmux server, stand-in sessions and a real client on a pty."""

from __future__ import annotations

import argparse
import fcntl
import json
import os
import pty
import re
import select
import shlex
import shutil
import struct
import subprocess
import tempfile
import termios
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import corpus

# Each appears in one place only: the waiting session's row, its pane, and the client's first window.
ROW, PANE, HOME = "zqtarget", "WAITINGPANE", "homeshell"
DIALOG = f"Do you want to proceed?\n❯ 1. Yes\n  2. No\nEsc to cancel\n{PANE}\n"
ESCAPES = re.compile(rb"\x1b(?:\[[0-?]*[ -/]*[@-~]|[()].)")
PREFIX = b"\x02"
# Run by a shell linked under the name `claude`. It runs each line asked of it with a payload as input.
STAND_IN = """
export CLAUDE_PID=$$ CLAUDE_CODE_ENTRYPOINT=cli CLAUDE_CODE_SESSION_ATTENDED=1 CLAUDE_PROJECT_DIR="$PWD"
cat "$1/screen"
while read -r line; do eval "$line" <"$1/payload"; echo >&3; done <>"$1/ask" 3<>"$1/done"
"""

Event = dict[str, Any]
START: Event = {"hook_event_name": "SessionStart", "source": "startup"}
PROMPT: Event = {"hook_event_name": "UserPromptSubmit", "prompt": "fix the flaky test " * 40}
STOP: Event = {"hook_event_name": "Stop", "last_assistant_message": "Done."}


def tool(event: str, command: str = "make") -> Event:
    return {"hook_event_name": event, "tool_name": "Bash", "tool_input": {"command": command}}


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    here = Path(__file__).resolve().parents[2]
    parser.add_argument("--checkout", type=Path, default=here, help="has plugin.tmux and a release build")
    parser.add_argument("--sessions", type=int, default=20)
    parser.add_argument("--transcript-mb", type=int, default=0, help="the size of each session's transcript")
    parser.add_argument("--json", action="store_true")
    return parser


class Session:
    """A stand-in for the client, in a tmux session of its own."""

    def __init__(self, stage: Stage, number: int) -> None:
        self.stage, self.name = stage, f"proj{number:04}" if number else ROW
        cwd, self.data = stage.root / "w" / self.name, stage.root / "d" / self.name
        for path in cwd, self.data:
            path.mkdir(parents=True)
        transcript = self.data / "t.jsonl"
        if stage.transcript:
            transcript.hardlink_to(stage.transcript)
        self.base = {"session_id": str(uuid.uuid4()), "cwd": str(cwd), "transcript_path": str(transcript)}
        earlier = "\x1b[32mok\x1b[0m some earlier output\n" * 60
        (self.data / "screen").write_text(earlier + ("busy\n" if number else DIALOG), encoding="utf-8")
        for fifo in "ask", "done":
            os.mkfifo(self.data / fifo)
        pid, self.pane = stage.tmux(
            *("new", "-ds", f"claude-{number}", "-x200", "-y50", "-c", str(cwd)),
            *("-PF", "#{pane_pid} #{session_name}:#{window_id}.#{pane_id}"),
            *(str(stage.root / "claude"), str(stage.root / "stand-in"), str(self.data)),
        ).split()
        self.pid = int(pid)
        self.hook(START)
        self.hook(PROMPT)
        self.set_status(status="busy")
        if not number:
            self.ask()

    def run(self, line: str, event: Event) -> float:
        """The milliseconds that a shell command takes, with an event as its input."""
        (self.data / "payload").write_text(json.dumps(self.base | event))
        with open(self.data / "ask", "r+b", 0) as ask, open(self.data / "done", "r+b", 0) as done:
            start = time.perf_counter()
            ask.write(line.encode() + b"\n")
            if not select.select([done], [], [], 30)[0]:
                raise TimeoutError(f"{line} did not finish")
            done.read(1)
            return (time.perf_counter() - start) * 1e3

    def hook(self, event: Event) -> float:
        return self.run(shlex.join([str(self.stage.cts), "hook"]), event)

    def work(self) -> None:
        """Goes on after an approval."""
        self.set_status(status="busy")
        self.hook(tool("PostToolUse"))

    def ask(self) -> None:
        self.hook(tool("PermissionRequest"))
        self.set_status(status="waiting", waitingFor="permission prompt")

    def set_status(self, **activity: str) -> None:
        """Writes the file that the real client keeps for itself."""
        status = {
            "pid": self.pid,
            "sessionId": self.base["session_id"],
            "cwd": self.base["cwd"],
            "tmux": self.pane,
            "procStart": stat(self.pid)[19],
            "version": "2.1.358",
            "kind": "interactive",
            "entrypoint": "cli",
            "name": f"{self.name}-36",
            "nameSource": "derived",
        }
        times = dict.fromkeys(
            ["startedAt", "promptedAt", "updatedAt", "statusUpdatedAt"], time.time_ns() // 10**6
        )
        folder = self.stage.root / ".claude/sessions"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{self.pid}.json").write_text(json.dumps(status | times | activity))


def stat(pid: int) -> list[str]:
    """The fields of a process's `stat` that follow its name."""
    return Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()


class Client:
    """A tmux client on a pty, and what it has painted since the last `drain`."""

    def __init__(self, stage: Stage) -> None:
        self._fd, tty = pty.openpty()
        fcntl.ioctl(tty, termios.TIOCSWINSZ, struct.pack("4H", 50, 200, 0, 0))
        self.name, self._seen, self._arrived = os.ttyname(tty), b"", 0.0
        argv = [*stage.argv, "attach", "-t", "home"]
        self.process = subprocess.Popen(
            argv, env=stage.env, stdin=tty, stdout=tty, stderr=tty, start_new_session=True
        )
        os.close(tty)
        self.wait_for(HOME)

    def type(self, keys: bytes) -> None:
        os.write(self._fd, keys)

    def drain(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while select.select([self._fd], [], [], max(deadline - time.monotonic(), 0))[0]:
            os.read(self._fd, 1 << 16)
        self._seen = b""

    def wait_for(self, text: str) -> float:
        """The time at which a text was painted."""
        deadline = time.monotonic() + 30
        while text.encode() not in (plain := ESCAPES.sub(b"", self._seen)):
            left = deadline - time.monotonic()
            if left < 0 or not select.select([self._fd], [], [], left)[0]:
                raise TimeoutError(f"{text!r} was never painted; last output: {plain[-300:]!r}")
            self._seen += os.read(self._fd, 1 << 16)
            self._arrived = time.perf_counter()
        return self._arrived

    def press(self, key: bytes, *texts: str) -> list[float]:
        """The milliseconds from a key after the prefix until each text is painted."""
        self.type(PREFIX)
        self.drain(0.04)
        start = time.perf_counter()
        self.type(key)
        return [(self.wait_for(text) - start) * 1e3 for text in texts]

    def close(self) -> None:
        os.close(self._fd)
        self.process.kill()
        self.process.wait()


class Stage:
    """The first session waits, and the others are at work."""

    def __init__(self, root: Path, args: argparse.Namespace) -> None:
        self.root, self.checkout = root, args.checkout.resolve()
        self.cts: Path = self.checkout / "target/release/cts"
        self.argv = ["tmux", "-u", "-S", str(root / "sock"), "-f", "/dev/null"]
        self.env = {
            "PATH": os.environ["PATH"],
            "HOME": str(root),
            "TMUX_TMPDIR": str(root),
            "CLAUDE_PLUGIN_ROOT": str(self.checkout / "claude-plugin"),
            "LANG": "C.UTF-8",
            "TERM": "xterm-256color",
            "SHELL": "/bin/sh",
        }
        (root / "claude").symlink_to("/bin/sh")
        (root / "stand-in").write_text(STAND_IN)
        (root / ".local/bin").mkdir(parents=True)
        (root / ".local/bin/cts").symlink_to(self.cts)
        self.transcript = None
        if args.transcript_mb:
            corpus.generate(root, 1, args.transcript_mb << 20)
            self.transcript = next(root.glob(".claude/projects/*/*.jsonl"))
        self.tmux("new", "-ds", "home", "-x200", "-y50", f"echo {HOME}; exec cat")
        for name, value in ("status", "off"), ("escape-time", "0"), ("assume-paste-time", "0"):
            self.tmux("set", "-g", name, value)
        self.sessions: list[Session] = []

    def tmux(self, *args: str) -> str:
        argv = [*self.argv, *args]
        return subprocess.check_output(argv, env=self.env, cwd=self.root, text=True, timeout=60).strip()

    def load_plugin(self) -> None:
        self.tmux("run-shell", shlex.quote(str(self.checkout / "plugin.tmux")))

    def sidebar(self, switch: str) -> None:
        self.tmux("run-shell", shlex.join([str(self.cts), "sidebar", switch]))

    def settle(self) -> None:
        """Waits for the process that follows a hook to end."""
        time.sleep(0.05)
        with open(self.root / ".local/state/cts/locks/follow") as turn:
            fcntl.flock(turn, fcntl.LOCK_EX)


@contextmanager
def staged(args: argparse.Namespace) -> Iterator[tuple[Stage, Client]]:
    """A stage without the plugin, and a client in its tmux session `home`."""
    if not os.access(args.checkout / "target/release/cts", os.X_OK) or not shutil.which("tmux"):
        raise SystemExit("this needs tmux, and `cargo build --release` in the checkout")
    with tempfile.TemporaryDirectory(prefix="bench-", dir="/tmp") as root:
        stage, client = Stage(Path(root), args), None
        try:
            stage.sessions = [Session(stage, number) for number in range(max(args.sessions, 2))]
            stage.settle()
            client = Client(stage)
            yield stage, client
        finally:
            stage.tmux("kill-server")
            if client:
                client.close()
            stage.settle()
