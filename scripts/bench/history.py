"""How fast the history is on a generated corpus, beside ripgrep and the live list.

After `cargo build --release`, with rg, tmux and GNU time installed:

    python3 -B scripts/bench/history.py [--scale 10] [--home DIR] [--prose FILE]

Cases take turns within each round, so that load on the machine hits them alike. It exits 1 if a
limit is missed. The limits on time are for scale 1.
"""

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
import statistics
import struct
import subprocess
import sys
import tempfile
import termios
import time
from collections import defaultdict
from pathlib import Path

from corpus import COMMON, JAPANESE, RARE, generate

# The corpus makes up its words, and has every syllable of the plain one.
WORDS = {"rare": RARE, "japanese": JAPANESE, "absent": "wombat", "plain": "invoice", "common": COMMON}
ESCAPES = re.compile(rb"\x1b(?:\[[0-?]*[ -/]*[@-~]|[()].)")
LIVE_ROW, PAST_ROW, NO_ROW = "livemarker", "project", "Nothing"
BACKSPACE, CTRL_C, CTRL_U = "\x7f", "\x03", "\x15"


class Bench:
    def __init__(self, cts: Path, home: Path, scratch: Path, timed: bool) -> None:
        self.cts, self.home, self.scratch, self.timed = str(cts), home, scratch, timed
        self.missed = False
        self.env = {
            "PATH": os.environ["PATH"],
            "HOME": str(home),
            "XDG_CACHE_HOME": str(scratch / "cache"),
            "XDG_STATE_HOME": str(scratch / "state"),
            "TMUX_TMPDIR": str(scratch),
            "LANG": "C.UTF-8",
            "SHELL": "/bin/sh",
            "TERM": "xterm-256color",
        }

    def run(self, *argv: str) -> float:
        """Milliseconds. ripgrep exits 1 when it finds nothing."""
        start = time.perf_counter()
        done = subprocess.run(argv, env=self.env, stdout=subprocess.DEVNULL, check=False)
        if done.returncode > (argv[0] == "rg"):
            sys.exit(f"{shlex.join(argv)} exited {done.returncode}")
        return (time.perf_counter() - start) * 1000

    def forget(self) -> None:
        shutil.rmtree(self.scratch / "cache", ignore_errors=True)

    def report(self, what: str, value: float, limit: float, unit: str, detail: str = "") -> None:
        missed = value > limit and (self.timed or unit == "MB")
        self.missed |= missed
        print(f"{what:28}{value:8.2f} {unit:3} limit {limit:<5}{'MISSED' if missed else '':7}{detail}")

    def searches(self, rounds: int) -> None:
        for kind, word in WORDS.items():
            times = defaultdict(list)
            for number in range(rounds):
                times["rg"].append(self.run("rg", "-liF", word, str(self.home / ".claude/projects")))
                if number % 4 == 0:
                    self.forget()
                    times["first"].append(self.run(self.cts, "search", "--json", word))
                    os.sync()  # writing the new cache out would slow the next case
                times["repeated"].append(self.run(self.cts, "search", "--json", word))
            rg = statistics.median(times["rg"])
            for case, limit in ("first", 8), ("repeated", 0.33):
                ours = statistics.median(times[case])
                self.report(f"{case} search, {kind}", ours / rg, limit, "x", f"{ours:.0f} ms, rg {rg:.0f} ms")

    def memory(self) -> None:
        """Through GNU time, because a child of this process would inherit its peak."""
        self.forget()
        peak = self.scratch / "peak"
        for case in "first", "repeated":
            self.run("time", "-f%M", f"-o{peak}", self.cts, "search", "--json", COMMON)
            self.report(f"peak RSS, {case} search", int(peak.read_text()) / 1024, 150, "MB")

    def picker(self, rounds: int) -> None:
        self.start_tmux()
        try:
            terminal = Terminal(["tmux", "attach"], self.env)
            times = defaultdict(list)
            for _ in range(rounds):
                for key, row in ("\x02L", LIVE_ROW), ("\x02H", PAST_ROW):
                    times[row].append(terminal.press(key, row))
                    terminal.press(CTRL_C)
            live, past = (statistics.median(times[row]) for row in (LIVE_ROW, PAST_ROW))
            self.report("first paint", past / live, 3, "x", f"{past:.0f} ms, live list {live:.0f} ms")
            terminal.press("\x02H", PAST_ROW)
            for kind in "rare", "japanese", "common":
                terminal.press(f"{CTRL_U}{WORDS[kind]}#", NO_ROW)
                keys = [(BACKSPACE, PAST_ROW), ("#", NO_ROW)] * rounds
                lags = [terminal.press(key, row) for key, row in keys]
                for case, some in (kind, lags[::2]), (f"{kind}, no match", lags[1::2]):
                    self.report(
                        f"key, {case}", statistics.median(some), 100, "ms", f"worst {max(some):.0f} ms"
                    )
                terminal.press(CTRL_U, PAST_ROW)
            status = Path(f"/proc/{(self.scratch / 'pid').read_text().strip()}/status").read_text()
            self.report("peak RSS, picker", int(status.split("VmHWM:")[1].split()[0]) / 1024, 150, "MB")
            terminal.press(CTRL_C)
        finally:
            self.run("tmux", "kill-server")

    def start_tmux(self) -> None:
        """A server with one live session, and a key for each list."""
        cts = shlex.quote(self.cts)
        event = {"hook_event_name": "SessionStart", "session_id": "live", "cwd": f"/{LIVE_ROW}"}
        session = f"echo {shlex.quote(json.dumps(event))} | CLAUDE_PID=$$ {cts} hook; exec cat"
        self.run("tmux", "-f/dev/null", "new-session", "-d", session, ";", "set", "-g", "status", "off")
        self.run("tmux", "set", "-g", "assume-paste-time", "0")
        for key, verb in ("L", "pick"), ("H", "history"):
            command = f"echo $$ >{self.scratch}/pid; exec {cts} {verb}"
            self.run("tmux", "bind-key", key, "display-popup", "-E", "-w90%", "-h80%", command)


class Terminal:
    """A program on a pty of 200 by 50."""

    def __init__(self, argv: list[str], env: dict[str, str]) -> None:
        self.fd, tty = pty.openpty()
        fcntl.ioctl(tty, termios.TIOCSWINSZ, struct.pack("4H", 50, 200, 0, 0))
        subprocess.Popen(argv, env=env, stdin=tty, stdout=tty, stderr=tty, start_new_session=True)
        os.close(tty)

    def press(self, keys: str, awaited: str = "") -> float:
        """Once the screen is still, sends keys, and returns the milliseconds until a text is drawn."""
        while select.select([self.fd], [], [], 0.25)[0]:
            os.read(self.fd, 1 << 16)
        seen, start = b"", time.perf_counter()
        os.write(self.fd, keys.encode())
        while awaited.encode() not in ESCAPES.sub(b"", seen):
            if not select.select([self.fd], [], [], 30)[0]:
                raise TimeoutError(f"{awaited!r} was never drawn: {ESCAPES.sub(b'', seen)[-300:]!r}")
            seen += os.read(self.fd, 1 << 16)
        return (time.perf_counter() - start) * 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--cts", type=Path, default=Path(__file__).parents[2] / "target/release/cts")
    parser.add_argument("--scale", type=int, default=1, help="gigabytes, each in 2,000 files")
    parser.add_argument("--home", type=Path, help="keep the corpus here, and use it again")
    parser.add_argument("--prose", type=Path, help="take what is said from this text, not from made-up words")
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--only", choices=["searches", "memory", "picker"])
    args = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="cts-bench") as folder:
        home = (args.home or Path(folder) / "home").resolve()
        if not (home / ".claude").exists():
            generate(home, 2000 * args.scale, args.scale * 10**9, args.prose and args.prose.read_text())
        bench = Bench(args.cts.resolve(), home, Path(folder), timed=args.scale == 1)
        if args.only in (None, "searches"):
            bench.searches(args.rounds)
        if args.only != "searches":
            bench.memory()  # also fills the cache for the picker
        if args.only in (None, "picker"):
            bench.picker(args.rounds)
    sys.exit(bench.missed)


if __name__ == "__main__":
    main()
