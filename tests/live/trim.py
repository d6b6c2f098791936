"""`trim` mode: cuts a recorded trace down to what a replay needs."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

Json = dict[str, Any]

EVENTS = {
    *("SessionStart", "SessionEnd", "UserPromptSubmit", "Stop", "StopFailure", "Interrupt"),
    *("PreToolUse", "PostToolUse", "PostToolUseFailure", "PostToolBatch", "PermissionRequest"),
    *("Notification", "Elicitation", "ElicitationResult", "SubagentStart", "SubagentStop"),
}
ENV = {
    *("CLAUDE_PID", "TMUX", "TMUX_PANE", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_SESSION_ATTENDED"),
    *("CLAUDE_CONFIG_DIR", "CLAUDE_JOB_DIR"),
}
STATUS = {
    *("pid", "procStart", "sessionId", "cwd", "kind", "entrypoint", "tmux", "name", "nameSource"),
    *("status", "waitingFor", "startedAt", "statusUpdatedAt", "promptedAt"),
    *("jobId", "parkedJobId", "spare", "unwatched"),
}
UNUSED_IN_PAYLOAD = {
    *("effort", "permission_mode", "permission_suggestions", "tool_response", "duration_ms"),
    *("agent_transcript_path", "session_crons"),
}
LINE_TYPES = {"user", "assistant", "system", "ai-title", "custom-title", "agent-name"}
LINE = {
    *("type", "subtype", "timestamp", "message", "attachment", "aiTitle", "customTitle", "agentName"),
    *("isMeta", "isApiErrorMessage", "isCompactSummary", "compactMetadata", "error"),
}
MESSAGE = {"content", "model", "stop_reason", "usage"}


def only(source: Json, keys: Collection[str]) -> Json:
    return {key: value for key, value in source.items() if key in keys and value is not None}


def without(source: Json, keys: Collection[str]) -> Json:
    return {key: value for key, value in source.items() if key not in keys}


def lines(recorded: list[Json]) -> Iterator[Json]:
    for line in recorded:
        deferred = line.get("attachment", {}).get("type") == "hook_deferred_tool"
        if deferred or line["type"] in LINE_TYPES:
            kept = only(line, LINE)
            if "message" in kept:
                message = kept["message"] = only(kept["message"], MESSAGE)
                if "usage" in message:
                    message["usage"] = {key: n for key, n in message["usage"].items() if n}
            yield kept


def cut(record: Json) -> Json | None:
    match record["kind"]:
        case "start" | "process":
            return record
        case "checkpoint":
            return without(record, {"screen"})
        case "hook" if record["payload"]["hook_event_name"] in EVENTS:
            payload = without(record["payload"], UNUSED_IN_PAYLOAD)
            if "tool_calls" in payload:
                payload["tool_calls"] = [without(c, UNUSED_IN_PAYLOAD) for c in payload["tool_calls"]]
            return without(record, {"parents"}) | {"payload": payload, "env": only(record["env"], ENV)}
        case "status":
            return record | {"data": record["data"] and only(record["data"], STATUS)}
        case "transcript" if kept := list(lines(record["lines"])):
            return record | {"lines": kept}
    return None


def write(source: Path, target: Path) -> None:
    records = [cut(json.loads(line)) for line in source.read_text().split("\n") if line]
    statuses: dict[str, Json | None] = {}
    target.parent.mkdir(parents=True, exist_ok=True)
    with target.open("w") as out:
        for record in filter(None, records):
            if record["kind"] == "status":
                if statuses.get(record["file"]) == record["data"]:
                    continue
                statuses[record["file"]] = record["data"]
            print(json.dumps(record, ensure_ascii=False, separators=(",", ":")), file=out)
