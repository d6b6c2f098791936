"""A private tmux server."""

from __future__ import annotations

import subprocess
from pathlib import Path


class Tmux:
    def __init__(self, socket: Path, env: dict[str, str]) -> None:
        self.socket = socket
        self._env = env

    def __call__(self, *args: str, stdin: str = "", check: bool = True) -> str:
        argv = ["tmux", "-u", "-f", "/dev/null", "-S", str(self.socket), *args]
        return subprocess.run(
            argv, env=self._env, input=stdin, capture_output=True, text=True, check=check
        ).stdout

    def new_shell(self, cwd: Path) -> tuple[str, int]:
        """Opens a job-control shell in a session of its own; returns its pane id and pid."""
        pane, pid = self(
            *("new-session", "-d", "-x", "100", "-y", "40", "-c", str(cwd)),
            *("-P", "-F", "#{pane_id} #{pane_pid}"),
            *("bash", "--noprofile", "--norc"),
        ).split()
        return pane, int(pid)

    def close(self) -> None:
        self("kill-server", check=False)
