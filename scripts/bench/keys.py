"""From a key press to the paint, and the cost of a hook, as ratios to what tmux or a shell costs alone.

After `cargo build --release`: python3 -B scripts/bench/keys.py --sessions 200

The cases are shuffled within each round, so that the machine's load hits them alike.
"""

from __future__ import annotations

import argparse
import json
import random
import shlex
import shutil
import statistics
import time
from collections.abc import Callable
from contextlib import ExitStack

from bench_stage import HOME, PANE, PROMPT, ROW, STOP, Client, Stage, arguments, staged, tool

SIZE = ("-w", "90%", "-h", "80%")
OTHER = "otherwindow"
# Each case, what it is compared with, and the limit of their ratio at up to 20 sessions and at more.
RATIOS = [
    ("popup_rows", "popup_floor", None),
    ("popup_rows", "popup_fzf", (1.3, 2.0)),
    ("popup_preview", "popup_floor", (4.5, 6.0)),
    ("jump", "jump_floor", (15.0, 15.0)),
    ("hook", "true", (3.5, 3.5)),
    ("hook_changing", "true", (3.5, 3.5)),
    ("hook_wired", "sh_true", (2.5, 2.5)),
    ("switch_loaded", "switch_floor", None),
    ("switch_sidebar", "switch_floor", None),
]

Cases = dict[tuple[str, ...], Callable[[], list[float]]]


def key_cases(stage: Stage, client: Client) -> Cases:
    def press(key: bytes, *texts: str) -> list[float]:
        times = client.press(key, *texts)
        client.drain(0.05)
        stage.tmux("display-popup", "-C", "-c", client.name)
        stage.tmux("switch-client", "-c", client.name, "-t", "home")
        client.drain(0.05)
        return times

    stage.tmux("bind", "1", "display-popup", *SIZE, "printf", ROW)
    stage.tmux("bind", "2", "switch-client", "-t", "claude-0")
    cases: Cases = {
        ("popup_rows", "popup_preview"): lambda: press(b"B", ROW, PANE),
        ("popup_floor",): lambda: press(b"1", ROW),
        ("jump",): lambda: press(b"\x0e", PANE),
        ("jump_floor",): lambda: press(b"2", PANE),
    }
    if shutil.which("fzf"):
        rows = stage.root / "rows"
        rows.write_text("".join(f"{session.name}\n" for session in stage.sessions))
        stage.tmux("bind", "3", "display-popup", "-E", *SIZE, f"exec fzf --reverse <{shlex.quote(str(rows))}")
        cases[("popup_fzf",)] = lambda: press(b"3", ROW)
    return cases


def hook_cases(stage: Stage) -> Cases:
    manifest = json.loads((stage.checkout / "claude-plugin/hooks/hooks.json").read_text())
    wired = shlex.join(["sh", "-c", manifest["hooks"]["PreToolUse"][0]["hooks"][0]["command"]])
    session, true, call = stage.sessions[-1], shutil.which("true") or "/bin/true", tool("PreToolUse")

    def median(run: Callable[[int], float]) -> list[float]:
        times = []
        for turn in range(6):
            times.append(run(turn))
            time.sleep(0.02)  # or each would compete with what the one before has started
        stage.settle()
        return [statistics.median(times)]

    return {
        ("hook",): lambda: median(lambda _: session.hook(call)),
        ("hook_changing",): lambda: median(lambda turn: session.hook(PROMPT if turn % 2 else STOP)),
        ("hook_wired",): lambda: median(lambda _: session.run(wired, call)),
        ("true",): lambda: median(lambda _: session.run(true, call)),
        ("sh_true",): lambda: median(lambda _: session.run(f"sh -c {true}", call)),
    }


def switch_case(name: str, stage: Stage, client: Client) -> Cases:
    """prefix+n, between two windows that have no session."""
    stage.tmux("new-window", "-d", "-t", "home:", f"echo {OTHER}; exec cat")

    def switch() -> list[float]:
        times = client.press(b"n", OTHER) + client.press(b"n", HOME)
        client.drain(0.05)
        return [statistics.mean(times)]

    return {(name,): switch}


def measure(cases: Cases, rounds: int) -> dict[str, float]:
    samples: dict[str, list[float]] = {name: [] for names in cases for name in names}
    for _ in range(rounds + 1):
        for names in random.sample(list(cases), len(cases)):
            for name, value in zip(names, cases[names](), strict=True):
                samples[name].append(value)
    return {name: statistics.median(values[1:]) for name, values in samples.items()}  # round 0 warms up


def run(args: argparse.Namespace) -> tuple[str, dict[str, float]]:
    with ExitStack() as stack:
        stage, client = stack.enter_context(staged(args))
        stage.load_plugin()
        ms = measure(key_cases(stage, client) | hook_cases(stage), args.rounds)
        # These come apart from the others, which a turning sidebar would disturb.
        bare, beside = stack.enter_context(staged(args)), stack.enter_context(staged(args))
        beside[0].load_plugin()
        beside[0].sidebar("on")
        cases = switch_case("switch_floor", *bare) | switch_case("switch_loaded", stage, client)
        return stage.tmux("-V"), ms | measure(cases | switch_case("switch_sidebar", *beside), args.rounds)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--rounds", type=int, default=21)
    args = parser.parse_args()
    version, ms = run(args)
    ratios = [(a, b, limits) for a, b, limits in RATIOS if b in ms]
    if args.json:
        about = {"tmux": version, "sessions": args.sessions, "rounds": args.rounds, "median_ms": ms}
        print(json.dumps(about | {"ratios": {f"{a}/{b}": ms[a] / ms[b] for a, b, _ in ratios}}, indent=2))
        return
    print(f"{version}, {args.sessions} sessions, medians of {args.rounds} rounds")
    for a, b, limits in ratios:
        limit = f"  (limit {limits[args.sessions > 20]})" if limits else ""
        print(f"{a:15}{ms[a]:7.2f} ms / {b:13}{ms[b]:6.2f} ms = {ms[a] / ms[b]:5.2f}x{limit}")


if __name__ == "__main__":
    main()
