"""`check` mode: compares `cts list --json` with the truth at each checkpoint."""

from __future__ import annotations

import json
import shlex
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import procs
from pane import ScenarioError
from sandbox import write
from stage import Checkpoint, Stage

SETTLE_S = 1.0  # the listing must become right within this long...
HOLD_S = 0.3  # ...and still be right this much later
FIELDS = {"id", "state", "reason", "pane", "pid", "cwd"}
WITHOUT = ("status", "status-shape", "plugin")

# Stands in for cts on PATH, for hooks too. In a mount namespace of its own, it covers each status
# directory with an empty one, or with files in a shape that cts has never seen.
BLINDFOLD = """#!/bin/sh
[ "$1" = --inside ] || exec unshare -m "$0" --inside "$@"
shift
for dir in "$HOME"/.claude*/sessions; do
    [ -d "$dir" ] && (
        cd "$dir" && mount -t tmpfs rig "$dir" || exit
        if {reshape}; then
            for file in *.json; do
                old=$(cat "$file" 2>/dev/null) && printf '{{"v":9,"peer":%s}}' "$old" > "$dir/$file"
            done
        fi
    )
done
exec {cts} "$@"
"""


def matches(got: object, want: object) -> bool:
    if isinstance(want, dict):
        return isinstance(got, str) and want["contains"] in got
    return got == want


def mismatch(rows: list[dict[str, Any]], want: Checkpoint) -> str | None:
    """Says how a listing differs from the truth, or None when it does not."""
    pane = want.pane.id if want.pane else None
    if not want.rows <= len(rows) <= want.rows + want.optional_rows:
        return f"{len(rows)} rows, want {want.rows}: {[(r['pane'], r['state']) for r in rows]}"
    mine = [row for row in rows if row["pane"] == pane]
    if want.state == "gone":
        return f"still listed as {mine[0]['state']}" if mine else None
    if procs.liveness(want.pid) != "dead":
        mine = [row for row in mine if row["pid"] == want.pid]
    if len(mine) != 1:
        return f"want one row for pane {pane}, pid {want.pid}: {[(r['pane'], r['pid']) for r in rows]}"
    row = mine[0]
    if row["state"] != want.state or (want.reason and row["reason"] != want.reason):
        return f"got {row['state']}" + (f"/{row['reason']}" if row["reason"] else "")
    for field, value in {"cwd": str(want.cwd), **want.fields}.items():
        if not matches(row.get(field), value):
            return f"{field} is {row.get(field)!r}, want {value!r}"
    return None


class Checker:
    def __init__(
        self, stage: Stage, checkout: Path, report: Callable[[str, str | None], None], without: str | None
    ) -> None:
        self._stage, self._report = stage, report
        self._count = 0
        stage.checkout = checkout
        cts = checkout / "target/release/cts"
        if without in ("status", "status-shape"):
            reshape = "true" if without == "status-shape" else "false"
            script = BLINDFOLD.format(reshape=reshape, cts=shlex.quote(str(cts)))
            cts = stage.box.home / "blindfold/cts"
            write(cts, script, executable=True)
        stage.box.env["PATH"] = f"{cts.parent}:{stage.box.env['PATH']}"
        if without != "plugin":
            stage.box.load_plugin(checkout / "claude-plugin")

    def note(self, kind: str, **fields: Any) -> None:
        pass

    def finish(self) -> None:
        pass

    def checkpoint(self, checkpoint: Checkpoint) -> None:
        deadline = time.monotonic() + SETTLE_S
        while (problem := self._compare(checkpoint)) and time.monotonic() < deadline:
            time.sleep(0.05)
        if not problem:
            time.sleep(HOLD_S)
            if problem := self._compare(checkpoint):
                problem = f"right at first, then: {problem}"
        self._count += 1
        truth = "/".join(filter(None, (checkpoint.state, checkpoint.reason)))
        self._report(f"#{self._count} {truth}", problem)

    def _compare(self, checkpoint: Checkpoint) -> str | None:
        try:
            listing = self._stage.cts("list", "--json")
            rows = json.loads(listing.stdout)
        except (ScenarioError, ValueError) as error:
            return f"no listing: {error}"
        if not (isinstance(rows, list) and all(isinstance(r, dict) and r.keys() >= FIELDS for r in rows)):
            return f"not an array of rows with {sorted(FIELDS)}: {listing.stdout[:200]!r}"
        return mismatch(rows, checkpoint)
