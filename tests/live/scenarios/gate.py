"""`cts run`, and runs that somebody else's hook deferred."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path
from typing import Any

import procs
from pane import Pane, Skipped
from registry import cts_scenario, slow_cts_scenario
from replies import Tool, agent, bash, say, use
from stage import Process, Stage
from steps import END, SESSION, defer_bash_until_allowed, hook_output, popup, ran, read_first

FIRST_WITH_GATE = (2, 1, 268)
JSON = "--output-format=json"


def rows(s: Stage) -> list[dict[str, Any]]:
    listed: list[dict[str, Any]] = json.loads(s.cts("list", "--json").stdout)
    return listed


class Run:
    """`cts run` outside tmux. Every `./ask` that it may run ends at once."""

    def __init__(self, s: Stage, *args: str, stdin: str = "", env: dict[str, str] | None = None) -> None:
        s.skip_before(FIRST_WITH_GATE, "this client asks no hook under -p")
        self._s, self._waiter = s, s.shell()
        for name in "abc":
            s.release(name)
        self._input, self._output = s.box.home / "input", s.box.home / "output"
        self._input.write_text(stdin)
        with self._input.open() as source, self._output.open("w") as sink:
            self.child = subprocess.Popen(
                ["cts", "run", "--", *args],
                env=s.box.env | (env or {}),
                cwd=s.box.project,
                stdin=source,
                stdout=sink,
                stderr=sink,
            )
        self.process = Process(self.child.pid, s.box.project)

    def held(self) -> dict[str, Any]:
        self._waiter.until(lambda: any(row["reason"] == "deferred" for row in rows(self._s)), "a held call")
        return rows(self._s)[0]

    def answer(self, verb: str) -> str:
        """Returns the last letter of what was asked."""
        row = self.held()
        self._s.cts(verb, row["id"], "--request", row["request"])
        self._s.cts(verb, row["id"], "--request", row["request"], status=1)
        return str(row["detail"][-1])

    def gates(self) -> list[int]:
        def is_gate(pid: int) -> bool:
            try:
                return Path(f"/proc/{pid}/cmdline").read_bytes().endswith(b"cts\0gate\0")
            except OSError:
                return False

        return list(filter(is_gate, procs.with_home(self._s.box.home)))

    def ends(self, status: int = 0) -> str:
        """Returns the output of a run that must leave nothing behind."""
        s = self._s
        self._waiter.until(lambda: self.child.poll() is not None, "the run to end")
        output = self._output.read_text()
        s.require(self.child.returncode == status, f"status {status}, not {self.child.returncode}: {output}")
        self._waiter.until(lambda: not self.gates(), "the gates to end")
        left = [path.name for path in (s.box.home / "state/cts/sessions").glob("*")]
        s.require(not left, f"no file, not {left}")
        s.expect("gone", of=self.process)
        return output


def two_calls(s: Stage) -> None:
    s.script("kw-go", use(bash("./ask a"), bash("./ask b")), END)


@cts_scenario
def gate_denies_then_approves(s: Stage) -> None:
    two_calls(s)
    run = Run(s, "kw-go", JSON)
    run.held()
    s.expect("waiting", "deferred", of=run.process, detail="Bash: ./ask a")
    s.cts("send", run.held()["id"], "hello", status=1)
    s.require(run.answer("deny") + run.answer("approve") == "ab", "the calls in order")
    result = json.loads(run.ends())
    s.require(len(result["permission_denials"]) == 1 and ran(s, "ab") == "b", "one call denied and one run")
    shown = s.cts("show", result["session_id"]).stdout
    s.require(shown.count("## You") == 1, f"the gate's denial not to pass for the user's words: {shown}")


@cts_scenario
def gate_text_from_stdin_without_the_plugin(s: Stage) -> None:
    s.box.unload_plugins()
    two_calls(s)
    run = Run(s, stdin="kw-go")
    run.answer("approve")
    run.answer("approve")
    s.require(run.ends() == "all-finished\n" and ran(s, "ab") == "ab", "the answer alone")


@cts_scenario
def gate_stream_json(s: Stage) -> None:
    two_calls(s)
    message = json.dumps({"type": "user", "message": {"role": "user", "content": "kw-go"}}) + "\n"
    run = Run(s, "--input-format=stream-json", "--output-format=stream-json", "--verbose", stdin=message)
    run.answer("approve")
    run.answer("approve")
    events = [json.loads(line) for line in run.ends().splitlines()]
    s.require(events[-1]["result"] == "all-finished" and ran(s, "ab") == "ab", "both calls to run")


@cts_scenario
def gate_parallel_calls(s: Stage) -> None:
    for name in "xy":
        (s.box.home / name).write_text(f"content-{name}\n")
    s.script("kw-go", use(*(Tool("Read", {"file_path": str(s.box.home / name)}) for name in "xyy")), END)
    run = Run(s, "kw-go")
    answered = [run.answer("approve"), run.answer("approve"), run.answer("approve")]
    s.require(sorted(answered) == list("xyy"), "each call to be asked")
    run.ends()
    heard = json.dumps(s.api.conversation())
    s.require("content-x" in heard and "content-y" in heard, "both files to be read")


@cts_scenario
def gate_subagents(s: Stage) -> None:
    s.script("kw-go", use(agent("kw-fore"), agent("kw-back", background=True)), END)
    s.script("kw-fore", use(bash("./ask a")), say("sub-report"))
    s.script("kw-back", use(bash("./ask b")), use(bash("./ask c")), say("sub-report"))
    run = Run(s, "kw-go")
    for _ in "abc":
        run.answer("approve")
    run.ends()
    s.require(ran(s, "abc") == "abc", "every call to run")


@cts_scenario
def gate_keeps_the_users_rules(s: Stage) -> None:
    s.script("kw-go", use(bash("./slow a")), use(bash("./ask b")), use(bash("./ask c")), END)
    run = Run(s, "kw-go", "--settings", json.dumps({"permissions": {"deny": ["Bash(./ask b)"]}}))
    s.require(run.answer("approve") == "c", "only the call without a rule to be held")
    run.ends()
    s.require(ran(s, "abc") == "ac", "the rules to hold")


@cts_scenario
def gate_beside_the_users_hook(s: Stage) -> None:
    allow, deny = (hook_output("PermissionRequest", decision={"behavior": b}) for b in ("allow", "deny"))
    s.box.unload_plugins()
    s.other_hook("PermissionRequest", f"case $(cat) in *'ask a'*) {allow};; *'ask b'*) {deny};; esac")
    s.script("kw-go", use(bash("./ask a")), use(bash("./ask b")), use(bash("./ask c")), END)
    run = Run(s, "kw-go")
    s.panes[0].until(lambda: any(row["detail"] == "Bash: ./ask c" for row in rows(s)), "the last call")
    run.answer("approve")
    run.ends()
    s.require(ran(s, "abc") == "ac", "the hook's decisions to hold")


def signalled(s: Stage, number: signal.Signals, status: int) -> None:
    two_calls(s)
    run = Run(s, "kw-go")
    run.held()
    run.child.send_signal(number)
    run.ends(status)
    s.require(not ran(s, "ab"), "nothing to run")


@cts_scenario
def gate_sigint(s: Stage) -> None:
    signalled(s, signal.SIGINT, 0)


@cts_scenario
def gate_sigterm(s: Stage) -> None:
    signalled(s, signal.SIGTERM, 143)


@cts_scenario
def gate_sigkill(s: Stage) -> None:
    signalled(s, signal.SIGKILL, -signal.SIGKILL)


@cts_scenario
def gate_fails_closed(s: Stage) -> None:
    two_calls(s)
    run = Run(s, "kw-go")
    run.held()
    os.kill(run.gates()[0], signal.SIGKILL)
    s.panes[0].until(lambda: rows(s)[0]["detail"] == "Bash: ./ask b", "the next call")
    s.cts("kill", run.held()["id"])
    run.ends(143)
    s.require(not ran(s, "ab"), "nothing to run")


@cts_scenario
def gate_passes_failure_on(s: Stage) -> None:
    s.require("unknown option" in Run(s, "--no-such-option").ends(1), "the client's complaint")


@cts_scenario
def gate_refuses_an_old_client(s: Stage) -> None:
    if s.version() >= FIRST_WITH_GATE:
        raise Skipped("this client is new enough")
    s.refused("2.1.268", "run", "--", "kw-go")
    s.require(not s.api.requests, "no run")


@cts_scenario
def gate_in_the_popup(s: Stage) -> None:
    s.skip_before(FIRST_WITH_GATE, "this client asks no hook under -p")
    two_calls(s)
    s.release("a")
    c = s.shell()
    c.submit("cts run -- kw-go; echo status-$?")
    terminal = popup(s)
    for name, key in (("a", "C-o"), ("b", "C-x")):
        terminal.see(f"│ ./ask {name}")
        read_first()
        terminal.keys(key)
    c.see("all-finished\nstatus-0")
    s.require(ran(s, "ab") == "a", "one call to run")


@slow_cts_scenario
def gate_holds_for_long(s: Stage) -> None:
    """By itself, the client gives a background subagent ten minutes once the main turn is over."""
    s.script("kw-go", use(agent("kw-sub", background=True)), END)
    s.script("kw-sub", use(bash("./ask a")), say("sub-report"))
    run = Run(s, "kw-go", env={"CLAUDE_ASYNC_AGENT_STALL_TIMEOUT_MS": "10000"})
    run.held()
    time.sleep(70)
    run.answer("approve")
    run.ends()
    s.require(ran(s, "a"), "the call to run")


def deferred(s: Stage) -> Pane:
    defer_bash_until_allowed(s)
    c = s.shell()
    c.launch("-p", "kw-go", "--session-id", SESSION, JSON)
    c.becomes("dead")
    return c


@cts_scenario
def deferred_is_resumed_with_enter(s: Stage) -> None:
    """The hook that deferred the call decides again: first to defer it, then to allow it."""
    s.script("kw-go", use(bash("./ask a")), END)
    deferred(s)
    s.expect("waiting", "deferred", detail="Bash: ./ask a")
    s.refused("resume", "approve", SESSION)
    s.release("a")
    terminal = popup(s)
    for is_allowed in (False, True):
        if is_allowed:
            s.require([row["reason"] for row in rows(s)] == ["deferred"], "the run to be deferred again")
            s.release("allow")
            terminal.keys("Enter", "C-b", "B")
        terminal.see("enter resume")
        terminal.keys("Enter")
        terminal.see("Resume this run")
        terminal.keys("y")
        terminal.see("Press Enter to close")
    terminal.see("all-finished")
    s.require(ran(s, "a") and not rows(s), "the held call to run")


@cts_scenario
def deferred_parallel_call_is_reported_and_dismissed(s: Stage) -> None:
    two_calls(s)
    deferred(s)
    s.expect("waiting", "deferred", detail="Bash: ./ask a [1 more lost; use cts run]")
    s.cts("kill", SESSION)
    s.expect("gone")


@cts_scenario
def deferred_subagent_call_is_reported(s: Stage) -> None:
    s.skip_before((2, 1, 358), "cts finds no trace of the call")
    s.script("kw-go", use(agent("kw-sub")), END)
    s.script("kw-sub", use(bash("./ask a")), say("sub-report"))
    s.box.env["LANG"] = "ja_JP.UTF-8"
    deferred(s)
    report = subprocess.run(
        ["cts", "doctor"], env=s.box.env, capture_output=True, text=True, check=False
    ).stdout
    s.require(
        "失われました" in report and "--disallowedTools Agent,Task" in report, f"the remedy in {report}"
    )
