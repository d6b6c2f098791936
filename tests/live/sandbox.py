"""The scratch HOME, environment and `claude` launcher of one scenario."""

from __future__ import annotations

import contextlib
import json
import os
import shlex
import shutil
import signal
import tempfile
import time
from pathlib import Path
from typing import Any

import procs

DUMMY_KEY = "dummy-key-for-the-local-mock-only"

# `./slow NAME [STATUS]` marks that it began, then runs until the scenario releases it.
SLOW = """#!/bin/sh
: > "$HOME/marks/$1.began"
while [ -d "$HOME/marks" ] && [ ! -e "$HOME/marks/$1.go" ]; do sleep 0.1; done
exit "${2:-0}"
"""


def write(path: Path, content: str | dict[str, Any], executable: bool = False) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content))
    if executable:
        path.chmod(0o755)


class Sandbox:
    def __init__(self, claude: Path, api_url: str) -> None:
        self.home = Path(tempfile.mkdtemp(prefix="rig")).resolve()
        self.project = self.home / "proj"
        self.marks = self.home / "marks"
        self.claude = claude
        self._plugins: list[Path] = []
        for name in ("marks", "tmp", "run"):
            (self.home / name).mkdir(mode=0o700)
        self.env = {
            "HOME": str(self.home),
            "PATH": f"{self.home / 'bin'}:{os.environ['PATH']}",
            "SHELL": shutil.which("bash") or "/bin/bash",
            "LANG": "C.UTF-8",
            "TMPDIR": str(self.home / "tmp"),
            "TMUX_TMPDIR": str(self.home / "tmp"),
            "XDG_RUNTIME_DIR": str(self.home / "run"),
            "XDG_STATE_HOME": str(self.home / "state"),
            "ANTHROPIC_API_KEY": DUMMY_KEY,
            "ANTHROPIC_BASE_URL": api_url,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }
        config = {
            "hasCompletedOnboarding": True,
            "theme": "dark",
            "customApiKeyResponses": {"approved": [DUMMY_KEY[-20:]], "rejected": []},
            "projects": {str(self.project): {"hasTrustDialogAccepted": True}},
        }
        write(self.home / ".claude.json", config)
        # ./slow is allowed in advance; ./ask is the same program but needs permission.
        permissions = {"allow": ["Bash(./slow *)", "Bash(claude *)"]}
        write(self.home / ".claude/settings.json", {"permissions": permissions})
        for name in ("slow", "ask"):
            write(self.project / name, SLOW, executable=True)
        self._write_launcher()

    def second_account(self) -> dict[str, str]:
        """Makes another configuration directory, and returns the environment that selects it."""
        directory = self.home / ".claude-second"
        write(directory / ".claude.json", (self.home / ".claude.json").read_text())
        write(directory / "settings.json", (self.home / ".claude/settings.json").read_text())
        return {"CLAUDE_CONFIG_DIR": str(directory)}

    def configure(self, file: str, **values: Any) -> None:
        """Sets top-level keys in a JSON file under HOME."""
        write(self.home / file, json.loads((self.home / file).read_text()) | values)

    def unload_plugins(self) -> None:
        self._plugins.clear()
        self._write_launcher()

    def load_plugin(self, directory: Path) -> None:
        """Every client started from now on, nested ones too, gets this --plugin-dir."""
        self._plugins.append(directory)
        self._write_launcher()

    def make_plugin(self, name: str, hooks: dict[str, dict[str, Any]]) -> None:
        """Writes and loads a plugin with one command hook for each event in `hooks`."""
        root = self.home / "plugins" / name
        # A file for each event: an old client drops a whole file that names an event it lacks.
        for event, hook in hooks.items():
            write(
                root / f"hooks/{event}.json", {"hooks": {event: [{"hooks": [{"type": "command", **hook}]}]}}
            )
        files = [f"./hooks/{event}.json" for event in hooks]
        write(root / ".claude-plugin/plugin.json", {"name": name, "hooks": files})
        self.load_plugin(root)

    def remove(self) -> None:
        for _ in range(3):  # the client's daemon outlives tmux, and restarts its workers
            for pid in procs.with_home(self.home):
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
            shutil.rmtree(self.home, ignore_errors=True)
            time.sleep(0.2)  # a dying process may still write here

    def _write_launcher(self) -> None:
        argv = [str(self.claude), "--permission-mode=manual"]
        argv += [f"--plugin-dir={plugin}" for plugin in self._plugins]
        # After options, 2.1.235 takes a subcommand for a prompt.
        attach = f'case $1 in attach|stop|plugin) exec {shlex.quote(str(self.claude))} "$@";; esac'
        script = f'#!/bin/sh\n{attach}\nexec {shlex.join(argv)} "$@"\n'
        write(self.home / "bin/claude", script, executable=True)
