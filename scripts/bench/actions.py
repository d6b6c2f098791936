"""What cts adds to an action on the real client, and how soon the preview echoes a key.

These are scenarios for the live rig, and need tmux 3.4 or later. After `cargo build --release`:

    python3 -B tests/live/rig.py check --checkout . --scenarios scripts/bench/actions.py --only-extra

A tmux client in control mode times what happens. cts types through a paste buffer, so the deletion
of that buffer marks the input. What cts adds is the time from its start to the first input, plus
the time from the client's visible reaction to each input until cts types again or exits.
"""

import os
import statistics
import subprocess
import threading
import time

from pane import Pane
from registry import cts_scenario
from replies import Gate, bash, say, use
from stage import Stage
from steps import PERMISSION, finishes, popup
from tmux import Tmux

ROUNDS = 8
SETTLED_S = 3.0  # with a younger dialog, cts waits until the client takes keys


class Watch:
    """Notes when each piece of a command's output arrives."""

    def __init__(self, s: Stage, *argv: str) -> None:
        self._events: list[tuple[float, str]] = []
        self._child = subprocess.Popen(argv, env=s.box.env, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        threading.Thread(target=self._listen, daemon=True).start()

    @classmethod
    def control(cls, s: Stage, pane: Pane) -> "Watch":
        socket = str(s.tmux.socket)
        watch = cls(s, "tmux", "-u", "-S", socket, "-C", "attach", "-f", "ignore-size", "-t", pane.id)
        pane.until(lambda: watch._events, "a control client")
        return watch

    def _listen(self) -> None:
        while self._child.stdout and (piece := os.read(self._child.stdout.fileno(), 65536)):
            self._events.append((time.monotonic(), piece.decode(errors="replace")))

    def times(self, text: str, after: float) -> list[float]:
        return [at for at, event in self._events if at > after and text in event]


def report(what: str, seconds: list[float]) -> None:
    print(f"{what}: median {statistics.median(seconds) * 1000:.1f} ms, worst {max(seconds) * 1000:.1f} ms")


def added(s: Stage, watch: Watch, reactions: list[str], *args: str) -> float:
    """Runs cts. `reactions` holds, for each input, some text that the client draws in answer."""
    env = s.box.env | {"TMUX": s.tmux("display-message", "-p", "#{socket_path},#{pid},0").strip()}
    start = time.monotonic()
    subprocess.run(["cts", *args], env=env, capture_output=True, check=True)
    end = time.monotonic()
    inputs = watch.times("%paste-buffer-deleted", start)
    s.require(len(inputs) == len(reactions), "an event for each input, as from tmux 3.4")
    waits = [
        min([*watch.times(text, typed), limit]) - typed
        for typed, text, limit in zip(inputs, reactions, [*inputs[1:], end], strict=True)
    ]
    return end - start - sum(waits)


@cts_scenario
def action_cost(s: Stage) -> None:
    s.release("a")
    c = s.start()
    watch = Watch.control(s, c)
    costs: dict[str, list[float]] = {"approve": [], "deny": [], "send": []}
    for n, verb in enumerate(["approve", "deny"] * ROUNDS):
        reply = Gate()
        s.script(f"kw-{n}-go", use(bash("./ask a"), before=reply), say(f"finished-{n}"))
        costs["send"].append(added(s, watch, [f"{n}-go", f"{n}-go"], "send", c.id, f"kw-{n}-go"))
        s.release(reply)
        c.see(PERMISSION)
        time.sleep(SETTLED_S)
        costs[verb].append(added(s, watch, ["❯\u00a0"], verb, c.id))
        finishes(c, f"finished-{n}" if verb == "approve" else "Interrupted")
    for verb, seconds in costs.items():
        report(verb, seconds)


@cts_scenario
def preview_echo(s: Stage) -> None:
    c = s.start()
    terminal = popup(s)
    terminal.keys("C-t")
    terminal.see("Keys now go to")
    own = Watch.control(s, c)
    drawn = s.box.home / "drawn"
    os.mkfifo(drawn)
    preview = Watch(s, "cat", str(drawn))
    Tmux(s.box.home / "terminals.sock", s.box.env)("pipe-pane", "-t", terminal.id, f"cat > {drawn}")
    lags = []
    for letter in "αβγδεζηθικλμνξοπρστυφχψω":
        start = time.monotonic()
        terminal.keys(letter)
        time.sleep(0.3)  # looking at the screen would compete with what is being timed
        terminal.see(letter)
        lags.append(preview.times(letter, start)[0] - own.times(letter, start)[0])
    report("echo in the preview after the pane's own", lags)
