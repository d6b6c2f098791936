"""What the picker, the sidebars and the status line cost while they stay open, and how soon they follow.

After `cargo build --release`, on Linux: python3 -B scripts/bench/watch.py --sessions 200

CPU is that of the tmux server and of all that it or a hook starts, however short-lived. The
stand-ins, the hooks themselves and the tmux client are left out.
"""

from __future__ import annotations

import ctypes
import json
import os
import random
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from bench_stage import PANE, PREFIX, Client, Stage, arguments, staged, stat, tool

PR_SET_CHILD_SUBREAPER = 36
TOOLS_A_SECOND = 5
# Under traffic, a session begins or ends a wait once in this many tool calls.
CHANGE_EVERY = 10
ROUNDS = 9

# What was measured, its value, its unit and its limit.
Figure = tuple[str, float, str, float | None]


def family(pid: int, skip: set[int]) -> Iterator[int]:
    """The processes below one, less some branches."""
    with suppress(OSError):
        for listing in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in set(map(int, listing.read_text().split())) - skip:
                yield child
                yield from family(child, skip)


class Meter:
    """Orphans pass to this process, which leaves them unreaped, so that their times can still be read."""

    def __init__(self, stage: Stage, client: Client, seconds: float) -> None:
        self.stage, self.client, self.seconds = stage, client, seconds
        self._skip = {client.process.pid, *(session.pid for session in stage.sessions)}

    def processes(self, word: str = "") -> Iterator[int]:
        for pid in family(os.getpid(), self._skip):
            with suppress(OSError):
                if not word or word in Path(f"/proc/{pid}/cmdline").read_text().split("\0"):
                    yield pid

    def _used(self) -> float:
        ticks = 0
        for pid in self.processes():
            with suppress(OSError):
                ticks += sum(map(int, stat(pid)[11:15]))
        return ticks / os.sysconf("SC_CLK_TCK")

    def cpu(self, step: Callable[[int], None] = lambda _: None) -> float:
        """The percentage of a core."""
        self.stage.settle()
        self.client.drain(1)
        used, start = self._used(), time.monotonic()
        for turn in range(int(self.seconds * TOOLS_A_SECOND)):
            step(turn)
            self.client.drain(start + (turn + 1) / TOOLS_A_SECOND - time.monotonic())
        elapsed = time.monotonic() - start
        return (self._used() - used) / elapsed * 100

    def tools(self, turn: int) -> None:
        random.choice(self.stage.sessions[1:]).hook(tool("PreToolUse", f"step {turn}"))

    def changes(self, turn: int) -> None:
        if turn % CHANGE_EVERY:
            self.tools(turn)
        elif turn // CHANGE_EVERY % 2:
            self.stage.sessions[0].ask()
        else:
            self.stage.sessions[0].work()

    def lag(self, text: str) -> float:
        """The longest time in milliseconds from the start of a hook until its wait is painted."""
        session, times = self.stage.sessions[0], []
        for _ in range(ROUNDS):
            session.work()
            self.client.drain(random.uniform(0.3, 0.5))
            start = time.perf_counter()
            session.ask()
            times.append((self.client.wait_for(text) - start) * 1e3)
        return max(times)


def picker(meter: Meter) -> Iterator[Figure]:
    meter.client.press(b"B", PANE)
    yield "picker", meter.cpu(), "%", 2
    pages = max(int(stat(pid)[21]) for pid in meter.processes("pick"))
    yield "picker, resident", pages * os.sysconf("SC_PAGE_SIZE") / 2**20, "MB", 15
    meter.stage.tmux("display-popup", "-C", "-c", meter.client.name)


def sidebars(meter: Meter) -> Iterator[Figure]:
    stage, client = meter.stage, meter.client
    limit = 2 if len(stage.sessions) <= 20 else 5
    times = []
    for _ in range(3):
        start = time.perf_counter()
        (painted,) = client.press(b"b", "proj0001")
        stage.sidebar("on")
        opened = time.perf_counter()
        client.drain(1)
        closing = time.perf_counter()
        stage.sidebar("off")
        times.append((painted, (opened - start) * 1e3, (time.perf_counter() - closing) * 1e3))
        client.drain(1)
    names = "key to sidebar", "open in every window", "close in every window"
    for name, values in zip(names, zip(*times, strict=True), strict=True):
        yield name, statistics.median(values), "ms", None
    client.press(b"b", "proj0001")
    stage.sidebar("on")
    yield "sidebars", meter.cpu(), "%", limit
    yield "sidebars, tool calls", meter.cpu(meter.tools), "%", limit
    yield "sidebars, tool calls and waits", meter.cpu(meter.changes), "%", limit
    yield "hook to sidebar, worst", meter.lag("◆"), "ms", 150
    client.type(PREFIX + b"z")
    yield "hidden sidebars, tool calls", meter.cpu(meter.tools), "%", 0
    stage.sidebar("off")


def status_line(meter: Meter) -> Iterator[Figure]:
    meter.stage.tmux("set", "-g", "status", "on", ";", "set", "-g", "status-right", "#{cts_status}")
    meter.stage.load_plugin()
    yield "status line, tool calls and waits", meter.cpu(meter.changes), "%", None
    yield "hook to status line, worst", meter.lag("◆1"), "ms", 1000


def main() -> None:
    parts = {part.__name__: part for part in (picker, sidebars, status_line)}
    parser = arguments(__doc__)
    parser.add_argument("--seconds", type=float, default=10, help="how long each use of CPU is watched")
    parser.add_argument("--only", choices=parts)
    args = parser.parse_args()
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    with staged(args) as (stage, client):
        # A message would stop the panes from being painted.
        stage.tmux("set", "-g", "@cts_notify", "off")
        stage.load_plugin()
        meter, version = Meter(stage, client, args.seconds), stage.tmux("-V")
        figures = [each for name, part in parts.items() if args.only in (None, name) for each in part(meter)]
    if args.json:
        values = {f"{name} ({unit})": value for name, value, unit, _ in figures}
        print(json.dumps({"tmux": version, "sessions": args.sessions} | values, indent=2))
        return
    print(f"{version}, {args.sessions} sessions")
    for name, value, unit, limit in figures:
        print(f"{name:36}{value:8.1f} {unit:2}" + ("" if limit is None else f"  (limit {limit})"))


if __name__ == "__main__":
    main()
