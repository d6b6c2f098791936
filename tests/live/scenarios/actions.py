"""Scenarios that act through cts or through a tmux client."""

import json
import re
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import procs
from mock_api import typed_text
from pane import Pane
from registry import cts_scenario
from replies import Gate, Tool, agent, bash, question, say, use
from stage import Stage
from steps import (
    END,
    PERMISSION,
    finishes,
    interrupted,
    mcp_args,
    one_turn,
    popup,
    ran,
    read_first,
    write_plan,
)

COMMANDS = {
    "short": "./ask a",
    "long": "./ask a 0 " + "word " * 150 + "x" * 300,
    "tall": "\n".join(f"./ask a 0 line{n}" for n in range(45)),
    "heredoc": "./ask a <<'EOF'\nDo you want to proceed?\n❯ 1. Yes\n\n\t2. No\n │ x\nEOF",
    "japanese": "./ask a 0 '" + "請求書の丸め誤差\u3000を直す 🎉 か\u3099 ｶﾞ ⚠\ufe0f" * 4 + "'",
    "markup": "./ask a 0 '**b** `c` <d> &amp; \\n \\x1b[31m #{x}'",
}


def waits(s: Stage, c: Pane, detail: str = "") -> str:
    """Waits until the row has a request whose detail holds this text, and returns its token."""
    tokens: list[str] = []

    def look() -> bool:
        row = s.row(c)
        tokens.append(row["request"])
        return bool(row["request"]) and detail in row["detail"]

    c.until(look, f"a request for {detail!r}")
    return tokens[-1]


def approve_each(s: Stage, c: Pane, calls: dict[str, Tool], end: str = "finished") -> None:
    """One turn for each call. The turn can end only if the call is approved."""
    for name, call in calls.items():
        s.script(f"kw-{name}", use(call), say(f"{end}-{name}"))
        c.submit(f"kw-{name}")
        s.cts("approve", c.id, "--request", waits(s, c))
        finishes(c, f"{end}-{name}")
    stays_manual(s, c)


def stays_manual(s: Stage, c: Pane) -> None:
    s.require(not re.search("(accept edits|auto mode|plan mode) on", c.screen()), "manual approval")
    s.require(not (s.box.project / ".claude/settings.local.json").exists(), "no new permission rule")


def other_tools(s: Stage) -> dict[str, Tool]:
    file, outside = str(s.box.project / "請求 書 with a rather long name.txt"), s.box.home / "outside.txt"
    outside.write_text("text\n")
    lines = "".join(f"line {n}\n" for n in range(80))
    s.box.configure(".claude/settings.json", skipWebFetchPreflight=True)
    return {
        "write": Tool("Write", {"file_path": file, "content": "old\n"}),
        "edit": Tool("Edit", {"file_path": file, "old_string": "old", "new_string": lines}),
        "again": Tool("Write", {"file_path": file, "content": "new\n"}),
        "read": Tool("Read", {"file_path": str(outside)}),
        "fetch": Tool("WebFetch", {"url": f"{s.api.url}/page", "prompt": "Summarise"}),
    }


def narrow(s: Stage, c: Pane) -> None:
    s.tmux("resize-window", "-t", c.id, "-x", "45", "-y", "20")


def asks(s: Stage, *args: str) -> Pane:
    """A session that asks for `./ask a` and then for `./ask b`."""
    s.script("kw-go", use(bash("./ask a")), use(bash("./ask b")), END)
    c = s.start(*args)
    c.submit("kw-go")
    c.see(PERMISSION)
    return c


@cts_scenario
def approve_once(s: Stage) -> None:
    s.script("kw-go", use(bash("./ask a")), use(bash("./ask b")), END)
    s.release("a")
    c = s.start()
    c.submit("kw-go")
    c.see(PERMISSION)
    s.expect("waiting", "permission")
    token = s.row(c)["request"]
    s.cts("approve", c.id, "--request", token)
    s.began("a")
    c.see(r"^ +\./ask b")
    s.expect("waiting", "permission", detail="Bash: ./ask b")
    s.cts("approve", c.id, "--request", token, status=1)
    s.cts("send", c.id, "hello", status=1)
    s.cts("deny", c.id)
    interrupted(c)
    s.require(not (s.box.marks / "b.began").exists(), "the denied command not to run")
    s.expect("idle")


@cts_scenario
def seen_when_attached(s: Stage) -> None:
    c = s.start()
    terminal = s.attach(c)
    one_turn(s, terminal)
    s.expect("idle")


@cts_scenario
def approve_commands(s: Stage) -> None:
    s.release("a")
    approve_each(s, s.start(), {name: bash(command) for name, command in COMMANDS.items()})


@cts_scenario
def approve_commands_narrow_and_named(s: Stage) -> None:
    s.release("a")
    c = s.start("--name", "請求書 deploy")
    narrow(s, c)
    approve_each(s, c, {name: bash(command) for name, command in COMMANDS.items()})


@cts_scenario
def approve_hidden_characters(s: Stage) -> None:
    s.skip_before((2, 1, 358), "this client blots them out, so cts refuses")
    s.release("a")
    approve_each(s, s.start(), {"hidden": bash("./ask a 0 'x\u200by\u00a0z\u202ew'")})


@cts_scenario
def approve_other_tools(s: Stage) -> None:
    calls = other_tools(s)
    approve_each(s, s.start(), calls)
    s.require(Path(calls["write"].input["file_path"]).read_text() == "new\n", "the file to be written")


@cts_scenario
def approve_other_tools_narrow(s: Stage) -> None:
    calls = other_tools(s)
    c = s.start()
    narrow(s, c)
    approve_each(s, c, calls)


@cts_scenario
def approve_mcp_then_type_into_its_form(s: Stage) -> None:
    s.script("kw-go", use(Tool("mcp__mock__ask", {"what": "a thing " * 40, "n": 3, "deep": {"a": [1]}})), END)
    s.release("mcp")
    c = s.start(mcp_args()[0])
    c.submit("kw-go")
    s.cts("approve", c.id, "--request", waits(s, c, "mcp__mock__ask"))
    c.see("Confirm the mock action")
    s.expect("waiting", "elicitation")
    s.refused("jump there", "approve", c.id)
    terminal = popup(s)
    terminal.keys("C-t")
    if "❯ Accept" not in c.screen():
        terminal.keys("Left")
    terminal.keys("Enter")
    finishes(c)


def approves_plan(s: Stage, plan: str | None, is_narrow: bool = False) -> None:
    c = s.start("--permission-mode=plan")
    if plan:
        write_plan(s, c, plan)
    if is_narrow:
        narrow(s, c)
    edit = Tool("Write", {"file_path": str(s.box.project / "new.txt"), "content": "x"})
    s.script("kw-go", use(Tool("ExitPlanMode")), use(edit), END)
    c.submit("kw-go")
    token = waits(s, c, "Plan")
    s.expect("waiting", "plan")
    s.cts("approve", c.id, "--request", token)
    c.see("Do you want to create")
    s.cts("deny", c.id, "--request", waits(s, c, "Write"))
    c.ready()
    stays_manual(s, c)


@cts_scenario
def approve_plan_unwritten(s: Stage) -> None:
    approves_plan(s, None)


@cts_scenario
def approve_plan_written(s: Stage) -> None:
    approves_plan(s, "# Plan\n\n1. Yes\n2. No\n")


@cts_scenario
def approve_plan_long_that_offers_to_clear(s: Stage) -> None:
    s.box.configure(".claude/settings.json", showClearContextOnPlanAccept=True, disableAutoMode="disable")
    approves_plan(s, "# Plan\n\n" + "".join(f"{n}. step\n" for n in range(1, 90)), is_narrow=True)


def subagents_ask(s: Stage, *calls: Tool) -> Pane:
    s.script("kw-go", use(*(agent(f"kw-sub{n}", background=True) for n in range(len(calls)))), END)
    for n, call in enumerate(calls):
        s.script(f"kw-sub{n}", use(call), say("sub-report"))
    c = s.start(mcp_args()[0])
    c.submit("kw-go")
    c.see(PERMISSION)
    sessions = s.box.home / "state/cts/sessions"
    c.until(lambda: len(list(sessions.glob("*.call"))) == len(calls), "every subagent to ask")
    return c


@cts_scenario
def answer_queued_subagents(s: Stage) -> None:
    c = subagents_ask(s, *(bash(f"./ask {name}") for name in "abc"))
    approved = ""
    for verb in ("approve", "deny", "approve"):
        token = waits(s, c)
        name = s.row(c)["detail"][-1]
        s.cts(verb, c.id, "--request", token)
        s.refused("changed", "approve", c.id, "--request", token)
        if verb == "approve":
            s.began(name)
            approved += name
    s.expect("running")
    s.require(ran(s, "abc") == "".join(sorted(approved)), f"only {approved} to run")


@cts_scenario
def approve_one_of_two_identical(s: Stage) -> None:
    s.skip_before((2, 1, 358), "with no `1 of 2`, cts cannot confirm the first answer")
    c = subagents_ask(s, *[bash("echo x >> count; ./ask a")] * 2)
    first = waits(s, c)
    s.cts("approve", c.id, "--request", first)
    s.began("a")
    s.refused("changed", "approve", c.id, "--request", first)
    s.expect("waiting", "permission")
    s.cts("deny", c.id)
    s.expect("running")
    s.require((s.box.project / "count").read_text() == "x\n", "one run")


@cts_scenario
def answer_queued_calls_of_one_tool(s: Stage) -> None:
    s.skip_before((2, 1, 358), "cts cannot tell these dialogs apart, so it refuses")
    c = subagents_ask(s, *(Tool("mcp__mock__ask", {"what": what, "n": 1}) for what in ("one", "one more")))
    for _ in range(2):
        token = waits(s, c)
        c.see('"' + s.row(c)["detail"].split(": ")[-1] + '"')
        s.cts("deny", c.id, "--request", token)
    c.unsee(PERMISSION)


@cts_scenario
def approve_parallel_reads(s: Stage) -> None:
    files = [s.box.home / name for name in ("a", "ab")]
    for file in files:
        file.write_text("text\n")
    s.script("kw-go", use(*(Tool("Read", {"file_path": str(file)}) for file in files)), END)
    c = s.start()
    c.submit("kw-go")
    c.see(PERMISSION)
    for _ in files:
        s.expect("waiting", "permission")
        s.cts("approve", c.id)
    finishes(c)


@cts_scenario
def approve_refused_once_answered_by_hand(s: Stage) -> None:
    c = asks(s)
    token = waits(s, c)
    c.choose("Yes$")
    s.began("a")
    s.refused("changed", "approve", c.id, "--request", token)
    s.refused("not waiting", "deny", c.id)
    s.release("a")
    waits(s, c, "./ask b")
    s.refused("changed", "approve", c.id, "--request", token)
    s.expect("waiting", "permission", detail="Bash: ./ask b")


@cts_scenario
def approve_types_into_no_text_field(s: Stage) -> None:
    """The second option is a rule that can be edited, and Tab opens a comment on the others."""
    c = asks(s)
    for keys in (["Down"], ["Up", "Tab"]):
        c.keys(*keys)
        c.unsee(r"❯ 1\. Yes$")
        s.refused("jump there", "approve", c.id)
        s.require(not re.search(r"\*1|, 1", c.screen()), "nothing to be typed")
    s.require(not ran(s, "a"), "nothing to run")


@cts_scenario
def approve_twice_at_once(s: Stage) -> None:
    s.release("a")
    c = asks(s)
    argv = ["cts", "approve", c.id, "--request", waits(s, c)]
    env = s.box.env | {"TMUX": s.tmux("display-message", "-p", "#{socket_path},#{pid},0").strip()}
    with ThreadPoolExecutor() as pool:
        runs = pool.map(lambda _: subprocess.run(argv, env=env, capture_output=True, check=False), range(4))
    s.require(sorted(run.returncode for run in runs) == [0, 1, 1, 1], "one approval")
    waits(s, c, "./ask b")
    s.expect("waiting", "permission", detail="Bash: ./ask b")


@cts_scenario
def approve_under_a_draft(s: Stage) -> None:
    s.skip_before((2, 1, 358), "a draft holds the dialog back")
    typed = Gate()
    s.script("kw-go", use(bash("./ask a"), before=typed), END)
    c = s.start()
    c.submit("kw-go")
    s.reached(typed)
    c.keys("my draft")
    c.see("my draft")
    s.release(typed)
    c.see(PERMISSION)
    s.refused("draft", "approve", c.id)
    s.refused("draft", "deny", c.id)
    c.see("my draft$")


@cts_scenario
def approve_reaches_one_pane(s: Stage) -> None:
    """Through copy mode, a zoomed neighbour and synchronize-panes."""
    c = asks(s)
    other = s.tmux("split-window", "-hPF", "#{pane_id}", "-t", c.id, "cat").strip()
    s.tmux("set-option", "-w", "-t", c.id, "synchronize-panes", "on")
    s.tmux("copy-mode", "-t", c.id)
    s.cts("approve", c.id)
    s.began("a")
    s.tmux("resize-pane", "-Z", "-t", other)
    s.release("a")
    s.cts("deny", c.id, "--request", waits(s, c, "./ask b"))
    interrupted(c)
    s.script("kw-next", END)
    s.cts("send", c.id, "kw-next")
    finishes(c)
    s.require(not s.tmux("capture-pane", "-p", "-t", other).strip(), "an untouched neighbour")


@cts_scenario
def nothing_is_typed_into_the_shell(s: Stage) -> None:
    c = s.start()
    one_turn(s, c)
    session = s.row(c)["id"]
    c.keys("C-z")
    c.becomes("stopped")
    s.refused("suspended", "send", session, "touch typed")
    s.cts("approve", session, status=1)
    s.cts("kill", session)
    c.becomes("dead")
    s.cts("send", session, "touch typed", status=1)
    s.cts("approve", session, status=1)
    s.require("touch typed" not in c.screen(), "an untouched shell")
    s.expect("gone")


@cts_scenario
def popup_held_key_approves_once(s: Stage) -> None:
    s.release("a")
    c = asks(s)
    terminal = popup(s)
    terminal.see(PERMISSION)
    read_first()
    with terminal.holding("C-o"):
        terminal.see(r"(?s)◆[^\n]*\./ask b.*Too quick")
        read_first()
        s.expect("waiting", "permission", detail="Bash: ./ask b")
    read_first()
    terminal.keys("C-x")
    interrupted(c)
    s.require(ran(s, "ab") == "a", "one command to run")


@cts_scenario
def popup_shows_a_long_request_first(s: Stage) -> None:
    s.script("kw-go", use(bash(COMMANDS["tall"])), END)
    c = s.start()
    c.submit("kw-go")
    c.see(PERMISSION)
    terminal = popup(s)
    read_first()
    terminal.keys("C-o")
    terminal.see("│ ./ask a 0 line0")
    s.require(not ran(s, "a"), "no approval yet")
    read_first()
    terminal.keys("C-o")
    s.began("a")


@cts_scenario
def popup_types_replies_marks_copies_and_kills(s: Stage) -> None:
    s.script("kw-go", use(question("Which colour?")), END)
    c = s.start()
    c.submit("kw-go")
    c.see(r"1\. Red")
    s.refused("question", "approve", c.id)
    terminal = popup(s)
    terminal.keys("C-t", "2")
    finishes(c)
    s.require("Blue" in json.dumps(s.api.conversation()[-3:]).split("tool_result")[-1], "the second option")
    s.script("kw-next", say("second-answer"))
    terminal.keys("C-t", "C-r", "kw-next 日本語", "C-j", "two", "Enter")
    finishes(c, "second-answer")
    s.expect("done", prompt="kw-next 日本語\ntwo")
    for notice, state in (("Marked read", "idle"), ("Marked unread", "done")):
        terminal.see("✓" if state == "idle" else "○")
        terminal.keys("C-s", "u")
        terminal.see(notice)
        s.require(s.row(c)["state"] == state, state)
    terminal.keys("C-s", "c")
    terminal.see("Copied")
    s.require(s.tmux("show-buffer") == s.row(c)["target"], "the target in the buffer")
    terminal.keys("C-s", "k", "n")
    s.expect("done")
    terminal.keys("C-s", "k", "y")
    c.becomes("dead")
    s.expect("gone")


PROMPTS = [
    "one\n\n  two\n三行目 🎉",
    "a ; b \\; kill-server;",
    "Enter",
    "#{x} #(y) $HOME",
    "-n --help",
    "!touch ran",
    "/tmp/x is a path",
    "# heading",
    "ends in \\",
    "ends in :smile",
    "look at @as",
    "?",
    "\n".join(f"line {n}" for n in range(70)),
]


def heard(s: Stage, text: str) -> int:
    """How often the conversation holds this text as a whole prompt."""
    whole = rf"(?m)^ ?{re.escape(text)} ?$"
    return sum(
        len(re.findall(whole, typed_text(m))) for m in s.api.conversation() if m["role"] != "assistant"
    )


def sends(s: Stage, c: Pane, text: str) -> None:
    s.cts("send", c.id, stdin=text)
    c.until(lambda: heard(s, text), f"{text[:30]!r} to reach the model")
    c.ready()


@cts_scenario
def send_arrives_as_written(s: Stage) -> None:
    c = s.start("--name", "named")
    for text in PROMPTS:
        sends(s, c, text)
    s.require(all(heard(s, text) == 1 for text in PROMPTS), "each prompt once")
    s.require(not (s.box.project / "ran").exists(), "no shell command")
    s.cts("send", c.id, "/rename", "renamed")
    c.until(lambda: s.row(c)["name"] == "renamed", "a slash command to run")


@cts_scenario
def send_in_vim_mode(s: Stage) -> None:
    s.box.configure(".claude.json", editorMode="vim")
    s.box.configure(".claude/settings.json", editorMode="vim")
    c = s.start()
    c.see("INSERT")
    sends(s, c, "in insert mode")
    c.keys("Escape")
    c.unsee("INSERT")
    sends(s, c, "dd in normal\nmode \\")
    s.script("kw-go", use(bash("./ask a")), END)
    s.cts("send", c.id, "kw-go")
    s.cts("deny", c.id, "--request", waits(s, c))
    interrupted(c)


@cts_scenario
def send_while_running(s: Stage) -> None:
    """From the second on, the box shows a hint about the queued messages."""
    busy = Gate()
    s.script("kw-go", say("working", during=busy))
    c = s.start()
    c.submit("kw-go")
    s.reached(busy)
    texts = ["first queued", "second\nqueued", "third queued"]
    for text in texts:
        s.cts("send", c.id, text)
    s.release(busy)
    c.until(lambda: heard(s, texts[-1]), "the last prompt")
    s.require([heard(s, text) for text in texts] == [1, 1, 1], "each prompt once")


@cts_scenario
def send_leaves_drafts_and_dialogs_alone(s: Stage) -> None:
    c = s.start()
    for draft in ("x", "/re", "!"):
        c.keys(draft)
        c.see(rf"^(❯.)?{draft}")
        said = s.refused("draft", "send", c.id, "my reply")
        c.keys(*["BSpace"] * len(draft))
    s.require(Path(said.split("kept in ")[1].rstrip(")\n")).read_text() == "my reply", "the reply to be kept")
    c.submit("/model")
    c.see("Select model")
    s.cts("send", c.id, "my reply", status=1)
    s.cts("approve", c.id, status=1)
    c.keys("Escape")
    c.ready()
    s.require(not s.api.conversation(), "nothing to be submitted")
    s.tmux("set-buffer", "a\n" * 70, ";", "paste-buffer", "-dp", "-t", c.id)
    c.see("Pasted text")
    s.refused("draft", "send", c.id, "my reply")


@cts_scenario
def kill_background_job(s: Stage) -> None:
    s.script("kw-go", use(bash("./slow a")), END)
    c = s.shell()
    c.submit("claude --bg kw-go")
    s.began("a")
    job = s.job()
    s.expect("running", of=job)
    s.cts("kill", json.loads(s.cts("list", "--json").stdout)[0]["id"])
    s.require(procs.liveness(job.pid) == "dead", "a dead job")
    time.sleep(15)  # longer than the daemon takes to restart a job that crashed
    s.expect("gone", of=job)
