"""What a scenario is handed: the mock model, panes, and `expect`."""

from __future__ import annotations

import contextlib
import json
import os
import shlex
import subprocess
import termios
import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple, Protocol

from mock_api import MockApi
from pane import Pane, ScenarioError, Skipped
from replies import Gate, Step
from sandbox import Sandbox
from tmux import Tmux

State = Literal["waiting", "failed", "done", "running", "idle", "gone"]
Reason = Literal["permission", "question", "plan", "elicitation", "deferred", "dialog"]


class Process(NamedTuple):
    """A client that no pane launched: a background session, or one outside tmux."""

    pid: int
    cwd: Path


def has(text: str) -> dict[str, str]:
    """As a field of `expect`: any string that contains `text`."""
    return {"contains": text}


@dataclass(frozen=True)
class Checkpoint:
    state: State
    reason: Reason | None
    pane: Pane | None
    pid: int
    cwd: Path
    rows: int  # live rows that must be listed, over all panes
    optional_rows: int  # further rows that may be
    fields: dict[str, object]  # further values of the row


class Observer(Protocol):
    """A mode of the rig. It sets itself up on the stage before the scenario begins."""

    def note(self, kind: str, **fields: Any) -> None: ...
    def checkpoint(self, checkpoint: Checkpoint) -> None: ...
    def finish(self) -> None: ...


class Stage:
    def __init__(self, claude: Path, observe: Callable[[Stage], Observer]) -> None:
        self.api = MockApi()
        self.box = Sandbox(claude, self.api.url)
        self.tmux = Tmux(self.box.home / "tmux.sock", self.box.env)
        self.panes: list[Pane] = []
        self.checkout: Path | None = None  # of the cts under test
        self._terminals = Tmux(self.box.home / "terminals.sock", self.box.env)
        self._observer = observe(self)

    def script(self, keyword: str, *steps: Step) -> None:
        """The model's successive answers to a prompt that contains `keyword`."""
        self.api.scripts[keyword] = steps

    def other_hook(self, event: str, shell: str) -> None:
        """Installs somebody else's plugin with one hook. Call it before starting a client."""
        self.box.make_plugin(f"other-{event.lower()}", {event: {"command": shell}})

    def shell(self, cwd: Path | None = None) -> Pane:
        pane = Pane(self.tmux, cwd or self.box.project, self.box.marks, self._observer.note)
        self.panes.append(pane)
        return pane

    def start(self, *args: str, env: dict[str, str] | None = None) -> Pane:
        """An interactive client in a new pane, ready for a prompt."""
        pane = self.shell()
        pane.launch(*args, env=env)
        pane.ready()
        return pane

    def reached(self, gate: Gate) -> None:
        """Waits until the client has sent the request that `gate` holds."""
        self.panes[-1].until(gate.reached.is_set, "a request to reach its gate")

    def began(self, name: str) -> None:
        """Waits until `./slow NAME` or `./ask NAME` is executing."""
        self.panes[-1].until((self.box.marks / f"{name}.began").exists, f"command {name} to begin")

    def release(self, what: Gate | str) -> None:
        """Lets a held reply, or the command called `what`, finish."""
        self._observer.note("input", release=what if isinstance(what, str) else "reply")
        if isinstance(what, Gate):
            what.open()
        else:
            (self.box.marks / f"{what}.go").touch()

    def expect(
        self,
        state: State,
        reason: Reason | None = None,
        *,
        pane: Pane | None = None,
        of: Process | None = None,
        rows: int | None = None,
        optional_rows: int = 0,
        **fields: object,
    ) -> None:
        """Declares the truth, already proved by screen or mock, about the client in `pane`.

        That is the first pane by default. With `of`, the truth is about that process, and `pane`
        is the one that shows it, by default none. `fields` are further values of the row.
        """
        if rows is None:
            rows = 0 if state == "gone" else 1
        if of:
            pid, cwd = of
        else:
            pane = pane or self.panes[0]
            pid, cwd = pane.pid or 0, pane.cwd
        self._observer.checkpoint(Checkpoint(state, reason, pane, pid, cwd, rows, optional_rows, fields))

    def job(self) -> Process:
        """Waits for the one background session, and asks the client which process runs it."""
        pids: list[int] = []

        def look() -> bool:
            argv = [str(self.box.claude), "agents", "--json"]
            listing = subprocess.run(
                argv,
                env=self.box.env,
                cwd=self.box.project,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                check=False,
            )
            entries = json.loads(listing.stdout or "[]")
            pids.extend(e["pid"] for e in entries if e["kind"] != "interactive" and e.get("pid"))
            return bool(pids)

        self.panes[-1].until(look, "a background session")
        return Process(pids[0], self.box.project)

    def outside(self, *args: str) -> Process:
        """An interactive client on a terminal that is not tmux's. Prove its state from the mock."""
        ours, theirs = os.openpty()
        termios.tcsetwinsize(theirs, (40, 100))
        client = subprocess.Popen(
            ["setsid", "--ctty", str(self.box.home / "bin/claude"), *args],
            env={**self.box.env, "TERM": "xterm-256color"},
            cwd=self.box.project,
            stdin=theirs,
            stdout=theirs,
            stderr=theirs,
        )
        os.close(theirs)

        def drain() -> None:
            with contextlib.suppress(OSError):
                while os.read(ours, 65536):
                    pass
            os.close(ours)
            client.wait()

        threading.Thread(target=drain, daemon=True).start()
        return Process(client.pid, self.box.project)

    def attach(self, pane: Pane) -> Pane:
        """A real tmux client that shows `pane`.

        Its terminal is a pane of a second server, so `keys` go through key bindings, and `see`
        reads popups and the status line.
        """
        terminal = Pane(self._terminals, self.box.home, self.box.marks, lambda *_, **__: None)
        before = len(self.shown())
        attach = ["tmux", "-u", "-S", str(self.tmux.socket), "attach", "-t", pane.id]
        terminal.submit(f"exec env -u TMUX -u TMUX_PANE {shlex.join(attach)}")
        terminal.until(lambda: len(self.shown()) > before, "a tmux client")
        return terminal

    def shown(self) -> list[str]:
        """The active pane of each attached tmux client."""
        return self.tmux("list-clients", "-F", "#{pane_id}").split()

    def load_tmux_plugin(self) -> None:
        """Runs plugin.tmux, as tmux.conf would. Open a pane first."""
        self.tmux("run-shell", shlex.quote(str(self._need_checkout() / "plugin.tmux")))

    def cts(self, *args: str, stdin: str = "", status: int = 0) -> subprocess.CompletedProcess[str]:
        """Runs `cts ARGS`, which must exit with `status`."""
        self._need_checkout()
        # As in a popup: TMUX names the server, and there is no TMUX_PANE.
        server = self.tmux("display-message", "-p", "#{socket_path},#{pid},0", check=False).strip()
        try:
            done = subprocess.run(
                ["cts", *args],
                env={**self.box.env, "TMUX": server},
                cwd=self.box.home,
                input=stdin,
                capture_output=True,
                text=True,
                timeout=15,
                check=False,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise ScenarioError(f"cts {args[0]}: {error}") from error
        if done.returncode != status:
            raise ScenarioError(
                f"cts {shlex.join(args)} exited {done.returncode}: {done.stderr.strip()[:200]}"
            )
        return done

    def row(self, pane: Pane) -> dict[str, Any]:
        """The row that `cts list --json` gives for `pane`."""
        rows: list[dict[str, Any]] = json.loads(self.cts("list", "--json").stdout)
        for row in rows:
            if row["pane"] == pane.id:
                return row
        raise ScenarioError(f"no row for pane {pane.id}")

    def require(self, truth: object, what: str) -> None:
        """Breaks the scenario off unless `truth` holds."""
        if not truth:
            raise ScenarioError(f"expected {what}")

    def refused(self, cause: str, *args: str) -> str:
        """Runs `cts ARGS`, which must exit 1 and name `cause`."""
        said = self.cts(*args, status=1).stderr
        self.require(cause in said, f"a refusal that says {cause!r}, not {said!r}")
        return said

    def version(self) -> tuple[int, ...]:
        """The client's."""
        said = subprocess.check_output([self.box.claude, "--version"], env=self.box.env, text=True)
        return tuple(map(int, said.split()[0].split(".")))

    def skip_before(self, version: tuple[int, ...], cause: str) -> None:
        if self.version() < version:
            raise Skipped(cause)

    def _need_checkout(self) -> Path:
        if not self.checkout:
            raise ScenarioError("this scenario runs cts, so it works under `check` only")
        return self.checkout

    def close(self) -> None:
        try:
            self._observer.finish()
        finally:
            for pane in self.panes:
                pane.kill()
            self._terminals.close()
            self.tmux.close()
            self.api.close()
            self.box.remove()
