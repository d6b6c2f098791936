"""The hook that `record` installs: appends its payload and context to the file in argv[1]."""

import json
import os
import sys
import time

import procs

# Other CLAUDE* variables are recorded by name only, and only at SessionStart.
VALUES = {
    "TMUX",
    "TMUX_PANE",
    "CLAUDE_PID",
    "CLAUDE_CONFIG_DIR",
    "CLAUDE_JOB_DIR",
    "CLAUDE_CODE_ENTRYPOINT",
    "CLAUDE_CODE_SESSION_ATTENDED",
    "CLAUDE_CODE_SESSION_ID",
    "CLAUDE_PROJECT_DIR",
}


def main() -> None:
    now = time.time()
    parents: list[tuple[int, str]] = []
    proc = procs.read(os.getppid())
    while proc and proc.pid > 1:
        parents.append((proc.pid, proc.comm))
        proc = None if proc.comm.startswith("tmux") else procs.read(proc.ppid)
    payload = json.load(sys.stdin)
    starting = payload["hook_event_name"] == "SessionStart"
    env = {
        name: value if name in VALUES else None
        for name, value in sorted(os.environ.items())
        if name in VALUES or (starting and name.startswith("CLAUDE"))
    }
    record = {"t": now, "kind": "hook", "payload": payload, "env": env, "parents": parents}
    with open(sys.argv[1], "ab", buffering=0) as log:
        log.write(json.dumps(record).encode() + b"\n")


if __name__ == "__main__":
    main()
