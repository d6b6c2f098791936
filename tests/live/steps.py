"""Moves and fixtures that several scenarios share."""

from __future__ import annotations

import json
import re
import shlex
import sys
import time
from pathlib import Path

from pane import Pane
from replies import Gate, Reply, say
from stage import Stage

END = say("all-finished")
PERMISSION = r"Do you want to "
BACKGROUND_ONLY = r"Waiting for \d+ background agent"  # shown once the main turn has ended
SESSION = "11111111-2222-4333-8444-555555555555"
# Interactive subagents always run in the background unless background tasks are off.
FOREGROUND = {"CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1"}


def finishes(pane: Pane, text: str = "all-finished") -> None:
    """Waits for the model's last words and for the turn to end."""
    pane.see(text)
    pane.ready()


def one_turn(s: Stage, pane: Pane) -> None:
    answer = f"hello-back-{len(s.api.requests)}"  # unlike any answer already on screen
    s.script("kw-hello", say(answer))
    pane.submit("kw-hello")
    finishes(pane, answer)


def interrupted(pane: Pane) -> None:
    pane.see("Interrupted")
    pane.ready()


def queues_a_prompt(s: Stage, second: Reply) -> tuple[Pane, Gate]:
    """A client with a prompt queued behind a turn, and the gate that holds that turn."""
    first = Gate()
    s.script("kw-one", say("first-answer", during=first))
    s.script("kw-two", second)
    c = s.start()
    c.submit("kw-one")
    s.reached(first)
    c.submit("kw-two")
    c.see("queued")
    return c, first


def write_plan(s: Stage, pane: Pane, plan: str) -> None:
    """Fills the plan file of a client in plan mode, which names it in its first request."""
    one_turn(s, pane)
    file = Path(re.findall(r"/[\w/.-]+/plans/[\w-]+\.md", json.dumps(s.api.conversation()))[0])
    file.parent.mkdir(exist_ok=True)
    file.write_text(plan)


def hook_output(event: str, **fields: object) -> str:
    """A shell command that prints a hook's JSON answer."""
    return "echo " + shlex.quote(json.dumps({"hookSpecificOutput": {"hookEventName": event, **fields}}))


def defer_bash_until_allowed(s: Stage) -> None:
    """Somebody's PreToolUse hook defers Bash calls until `s.release("allow")`."""
    allow, defer = (hook_output("PreToolUse", permissionDecision=d) for d in ("allow", "defer"))
    s.other_hook(
        "PreToolUse",
        f"""grep -q '"tool_name":"Bash"' || exit 0
        if [ -e ~/marks/allow.go ]; then {allow}; else {defer}; fi""",
    )


def mcp_args() -> tuple[str, ...]:
    """Client arguments that add the eliciting tool; once answered, it runs `./slow mcp`."""
    args = [str(Path(__file__).resolve().with_name("mcp_server.py")), "./slow", "mcp"]
    config = {"mcpServers": {"mock": {"command": sys.executable, "args": args}}}
    return f"--mcp-config={json.dumps(config)}", "--allowedTools=mcp__mock__ask"


def ran(s: Stage, names: str) -> str:
    """Which of these one-letter commands have begun."""
    return "".join(name for name in names if (s.box.marks / f"{name}.began").exists())


def popup(s: Stage) -> Pane:
    """A tmux client in a pane of its own, with the picker open."""
    home = s.shell()
    s.load_tmux_plugin()
    terminal = s.attach(home)
    terminal.keys("C-b", "B")
    terminal.see(r"\^v ")
    return terminal


def read_first() -> None:
    """Takes as long over a request as the picker insists on."""
    time.sleep(0.8)
