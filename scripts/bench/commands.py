"""Every command and picker action on awkward input, as a ratio to what tmux takes to list its panes.

After `cargo build --release`: python3 -B scripts/bench/commands.py --sessions 200 --transcript-mb 200

Each session has a long Japanese prompt and a git repository of its own, and two more tmux servers hold
a session each. `--slow-ms` delays each look at a project's files, as a network mount does; it needs cc.
"""

from __future__ import annotations

import copy
import json
import statistics
import subprocess
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from bench_stage import PANE, PROMPT, ROW, STOP, Client, Session, Stage, arguments, staged

TITLE = "請求書の端数処理を修正してからステージング環境へ配備する🎉"
ROUNDS = 7
SLOW_MOUNT = """
#define _GNU_SOURCE
#include <dlfcn.h>
#include <string.h>
#include <unistd.h>
int statx(int dir, const char *path, int flags, unsigned mask, void *out) {
    if (path && strstr(path, "/w/") && strstr(path, ".git")) usleep(DELAY * 1000);
    int (*real)(int, const char *, int, unsigned, void *) = dlsym(RTLD_NEXT, "statx");
    return real(dir, path, flags, mask, out);
}
"""


def make_awkward(stage: Stage, stack: ExitStack) -> None:
    for number in (9001, 9002):
        other = copy.copy(stage)
        other.argv = ["tmux", "-u", "-S", str(stage.root / f"sock{number}"), "-f", "/dev/null"]
        stack.callback(other.tmux, "kill-server")
        stage.sessions.append(Session(other, number))
    for session in stage.sessions:
        head = Path(session.base["cwd"], ".git/HEAD")
        head.parent.mkdir()
        head.write_text(f"ref: refs/heads/feature/端数-{session.pid}\n")
        session.hook(PROMPT | {"prompt": f"{TITLE} {session.pid} " * 20})
    stage.settle()


def slow_down(stage: Stage, milliseconds: int) -> None:
    library = str(stage.root / "slow.so")
    argv = ["cc", "-shared", "-fPIC", f"-DDELAY={milliseconds}", "-xc", "-", "-o", library]
    subprocess.run(argv, input=SLOW_MOUNT, text=True, check=True)
    stage.env["LD_PRELOAD"] = library
    stage.tmux("set-environment", "-g", "LD_PRELOAD", library)


def commands(stage: Stage, client: Client) -> dict[str, Callable[[], float]]:
    env = stage.env | {"TMUX": stage.tmux("display", "-p", "#{socket_path},#{pid},0")}
    done = stage.sessions[1]
    done.hook(STOP)
    done.set_status(status="idle")
    session = done.base["session_id"]

    def timed(*argv: str) -> float:
        start = time.perf_counter()
        subprocess.run(argv, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=False)
        elapsed = time.perf_counter() - start
        stage.tmux("switch-client", "-c", client.name, "-t", "home")
        client.drain(0.02)
        return elapsed * 1e3

    lines = [
        *("list", "list --json", "status", "next", "prev", "back", "jump ID", "mark ID unread"),
        *("name ID x", "resume ID", "restore --dry-run", "snapshot save x", "doctor ID"),
    ]
    cases = {line: partial(timed, str(stage.cts), *line.replace("ID", session).split()) for line in lines}
    return {"baseline": partial(timed, "tmux", "list-panes", "-a"), **cases}


def picker_round(client: Client) -> dict[str, float]:
    def key(keys: str, text: str) -> float:
        client.drain(0.15)
        start = time.perf_counter()
        client.type(keys.encode())
        return (client.wait_for(text) - start) * 1e3

    rows, preview = client.press(b"B", ROW, PANE)
    client.drain(0.5)
    times = {"picker: rows": rows, "picker: preview": preview}
    times["picker: move, to new preview"] = key("\x0e", "busy")
    times["picker: fuzzy query"] = key("請修配備zzz", "matches")
    times["picker: clear the query"] = key("\x15", ROW)
    times["picker: whole request"] = key("\x16", "command")
    times["picker: menu"] = key("\x13", "kill")
    key("\x1b", "scroll")
    times["picker: Enter, to the pane"] = key("\r", PANE)
    return times


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--slow-ms", type=int, default=0)
    args = parser.parse_args()
    samples: dict[str, list[float]] = {}
    with staged(args) as (stage, client), ExitStack() as stack:
        make_awkward(stage, stack)
        stage.tmux("set", "-g", "@cts_notify", "off")
        stage.load_plugin()
        if args.slow_ms:
            slow_down(stage, args.slow_ms)
        cases = commands(stage, client)
        for _ in range(ROUNDS):
            times = picker_round(client)
            for name, case in cases.items():
                stage.settle()
                times[name] = case()
            for name, value in times.items():
                samples.setdefault(name, []).append(value)
    ms = {name: statistics.median(values) for name, values in samples.items()}
    if args.json:
        print(json.dumps({"sessions": args.sessions, "median_ms": ms}, indent=2))
        return
    for name, value in ms.items():
        print(f"{name:30}{value:8.1f} ms {value / ms['baseline']:6.1f}x")


if __name__ == "__main__":
    main()
