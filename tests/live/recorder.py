"""`record` mode: merges every signal the client gives off into one JSONL trace."""

from __future__ import annotations

import json
import re
import sys
import threading
import time
from pathlib import Path
from typing import Any

import procs
from checker import HOLD_S, SETTLE_S
from stage import Checkpoint, Stage

EVENTS = [
    "SessionStart",
    "SessionEnd",
    "Setup",
    "UserPromptSubmit",
    "UserPromptExpansion",
    "Stop",
    "StopFailure",
    "Interrupt",
    "PreToolUse",
    "PostToolUse",
    "PostToolUseFailure",
    "PostToolBatch",
    "PermissionRequest",
    "PermissionDenied",
    "Notification",
    "Elicitation",
    "ElicitationResult",
    "SubagentStart",
    "SubagentStop",
    "TeammateIdle",
    "TaskCreated",
    "TaskCompleted",
    "PreCompact",
    "PostCompact",
    "PreModelSwitch",
    "PostModelSwitch",
    "ConfigChange",
    "CwdChanged",
    "FileChanged",
    "DirectoryAdded",
    "InstructionsLoaded",
    "WorktreeCreate",
    "WorktreeRemove",
    "MessageDisplay",
    "PreSkillShellCommand",
]
POLL_S = 0.02
PANE_POLL_EVERY = 5
DROPPED_KEYS = {"uuid", "parentUuid", "userType", "version", "session_id", "sourceToolAssistantUUID"}
BULKY_TYPES = ("api-request", "file-history", "atis-latch")


def shorten(value: Any) -> Any:
    """Shortens long strings."""
    if isinstance(value, str) and len(value) > 240:
        return value[:240] + "…"
    if isinstance(value, list):
        return [shorten(item) for item in value]
    if isinstance(value, dict):
        return {key: shorten(item) for key, item in value.items()}
    return value


def trim_line(line: dict[str, Any]) -> dict[str, Any]:
    """A transcript line without its bulk. Bookkeeping keeps only its type."""
    if line["type"].startswith(BULKY_TYPES):
        return {"type": line["type"]}
    if line["type"] == "attachment" and line["attachment"]["type"] != "hook_deferred_tool":
        return {"type": "attachment", "attachment": {"type": line["attachment"]["type"]}}
    if usage := line.get("message", {}).get("usage"):
        line["message"]["usage"] = {key: n for key, n in usage.items() if key.endswith("_tokens")}
    return {key: value for key, value in line.items() if key not in DROPPED_KEYS}


class Recorder:
    def __init__(self, stage: Stage, trace: Path) -> None:
        self._stage, self._trace = stage, trace
        self._home = stage.box.home
        self._hook_log = self._home / "hooks.jsonl"
        self._hook_log.touch()
        self._t0 = time.time()
        self._records: list[dict[str, Any]] = [
            {"t": self._t0, "kind": "start", "epoch_ms": int(self._t0 * 1000)}
        ]
        self._last: dict[tuple[str, object], object] = {}
        self._pids: set[int] = set()
        self._offsets: dict[Path, int] = {}
        args = ["-BS", str(Path(__file__).resolve().with_name("log_hook.py")), str(self._hook_log)]
        stage.box.make_plugin("recorder", {e: {"command": sys.executable, "args": args} for e in EVENTS})
        self._stop = threading.Event()
        self._watcher = threading.Thread(target=self._watch)
        self._watcher.start()

    def note(self, kind: str, **fields: Any) -> None:
        self._records.append({"t": time.time(), "kind": kind, **fields})

    def checkpoint(self, checkpoint: Checkpoint) -> None:
        pane = checkpoint.pane
        fields = {**vars(checkpoint), "pane": pane and pane.id, "cwd": str(checkpoint.cwd)}
        self.note("checkpoint", **fields, screen=pane.excerpt(8) if pane else [])
        time.sleep(SETTLE_S + HOLD_S)  # as long as `check` may take, so a trace can be replayed

    def finish(self) -> None:
        self._stop.set()
        self._watcher.join()
        hooks = [json.loads(line) for line in self._hook_log.read_text().splitlines()]
        self._trace.parent.mkdir(parents=True, exist_ok=True)
        with self._trace.open("w") as out:
            for record in sorted(self._records + hooks, key=lambda record: record["t"]):
                record["t"] = round(record["t"] - self._t0, 3)
                neutral = shorten(json.loads(self._normalise(json.dumps(record))))
                print(json.dumps(neutral, ensure_ascii=False, separators=(",", ":")), file=out)

    def _normalise(self, text: str) -> str:
        home = str(self._home)
        for local, neutral in (
            (home, "/home/user"),
            (re.sub(r"[\W_]", "-", home), "-home-user"),
            (str(Path(__file__).resolve().parent), "/home/user/rig"),
            (sys.executable, "python3"),
        ):
            text = text.replace(local, neutral)
        return re.sub(r"linux:[0-9a-f]{32}", "linux:MACHINE-ID", text)

    def _changed(self, kind: str, key: object, **fields: Any) -> None:
        if self._last.get((kind, key)) != fields:
            self._last[kind, key] = fields
            self.note(kind, **fields)

    def _watch(self) -> None:
        polls = 0
        while not self._stop.wait(POLL_S):
            self._poll_status()
            self._poll_transcripts()
            self._pids.update(pane.pid for pane in self._stage.panes if pane.pid)
            for pid in self._pids:
                self._changed("process", pid, pid=pid, liveness=procs.liveness(pid))
            polls += 1
            if polls % PANE_POLL_EVERY == 0:
                self._poll_panes()

    def _poll_status(self) -> None:
        known = {key for kind, key in self._last if kind == "status" and isinstance(key, Path)}
        for path in known | set(self._home.glob(".claude*/sessions/*.json")):
            try:
                data = json.loads(path.read_text())
            except FileNotFoundError:
                data = None
            except ValueError:
                self.note("status_torn", file=path.name)
                continue
            self._changed("status", path, file=path.name, data=data)
            if data:
                self._pids.add(data["pid"])

    def _poll_transcripts(self) -> None:
        for path in self._home.glob(".claude*/projects/**/*.jsonl"):
            offset = self._offsets.get(path, 0)
            with path.open("rb") as transcript:
                transcript.seek(offset)
                whole, newline, _ = transcript.read().rpartition(b"\n")
            self._offsets[path] = offset + len(whole) + len(newline)
            name = "/".join(path.relative_to(self._home).parts[3:])
            if lines := [trim_line(json.loads(line)) for line in whole.splitlines()]:
                self.note("transcript", file=name, size=self._offsets[path], lines=lines)

    def _poll_panes(self) -> None:
        layout = "#{pane_id}\t#{pane_current_command}\t#{?#{==:#{pane_title},#{host}},,#{pane_title}}"
        for row in self._stage.tmux("list-panes", "-aF", layout, check=False).splitlines():
            pane, command, title = row.split("\t")
            self._changed("pane", pane, pane=pane, command=command, title=title)
