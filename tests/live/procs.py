"""Process facts from /proc."""

from __future__ import annotations

import os
from pathlib import Path
from typing import NamedTuple


class Proc(NamedTuple):
    pid: int
    comm: str
    state: str
    ppid: int


def read(pid: int) -> Proc | None:
    try:
        with open(f"/proc/{pid}/stat") as stat:
            head, _, tail = stat.read().rpartition(") ")
    except OSError:
        return None
    state, ppid = tail.split()[:2]
    return Proc(pid, head.partition("(")[2], state, int(ppid))


def liveness(pid: int) -> str:
    """One of alive, stopped, dead."""
    proc = read(pid)
    if proc is None or proc.state in "ZX":
        return "dead"
    return "stopped" if proc.state == "T" else "alive"


def with_home(home: Path) -> list[int]:
    """The processes of one scenario: those in the rig's network namespace that have its HOME."""
    ours = os.readlink("/proc/self/ns/net")
    found = []
    for entry in Path("/proc").glob("[0-9]*"):
        try:
            if os.readlink(entry / "ns/net") != ours:
                continue
            if f"HOME={home}".encode() in (entry / "environ").read_bytes().split(b"\0"):
                found.append(int(entry.name))
        except OSError:
            continue
    return found
