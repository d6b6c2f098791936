"""Situations that combine several kinds of event."""

import time

from registry import scenario
from replies import Gate, HttpError, Tool, agent, bash, question, say, use
from stage import Stage, has
from steps import (
    BACKGROUND_ONLY,
    END,
    FOREGROUND,
    PERMISSION,
    SESSION,
    finishes,
    interrupted,
    one_turn,
    queues_a_prompt,
)


@scenario
def esc_with_queued_prompt(s: Stage) -> None:
    """Esc ends the first turn and starts the queued one, whose prompt hook fired long before."""
    second = Gate()
    s.script("kw-one", say("partial-words", during=Gate()))
    s.script("kw-two", say("all-finished", before=second))
    c = s.start()
    c.submit("kw-one")
    c.see("partial-words")
    c.submit("kw-two")
    c.see("queued")
    c.keys("Escape")
    s.reached(second)
    s.expect("running", prompt="kw-two")
    s.release(second)
    finishes(c)
    s.expect("done")


@scenario
def queued_prompt_interrupted(s: Stage) -> None:
    """The Stop of the first turn must not make the interrupted second one look done."""
    c, first = queues_a_prompt(s, say("partial-words", during=Gate()))
    s.release(first)
    c.see("partial-words")
    s.expect("running")
    c.keys("Escape")
    interrupted(c)
    s.expect("idle")


@scenario
def dialog_over_subagent(s: Stage) -> None:
    """A question from the main thread stays open while a subagent starts and ends a tool."""
    tool, report = Gate(), Gate()
    s.script("kw-go", use(agent("kw-sub")), use(question("Which colour?")), say("main-ended"), END)
    s.script("kw-sub", use(bash("./slow a"), before=tool), say("sub-report", before=report))
    s.release("a")
    c = s.start()
    c.submit("kw-go")
    c.see(r"1\. Red")
    s.release(tool)
    s.reached(report)
    s.expect("waiting", "question", detail=has("Which colour?"), subagents=1)
    c.choose("Red")
    c.see(BACKGROUND_ONLY)
    s.expect("running", subagents=1)
    s.release(report)
    finishes(c)
    s.expect("done", subagents=0)


@scenario
def two_parallel_requests(s: Stage) -> None:
    """The status file does not change between the two dialogs."""
    for name in "ab":
        (s.box.home / name).write_text("outside the project")
    s.script("kw-go", use(*(Tool("Read", {"file_path": f"{s.box.home}/{name}"}) for name in "ab")), END)
    c = s.start()
    c.submit("kw-go")
    first = c.see(r"^ +Read\(.*/([ab])\)")[1]
    s.expect("waiting", "permission", detail=has("Read"))
    c.choose("Yes$")
    other = "a" if first == "b" else "b"
    c.see(rf"^ +Read\(.*/{other}\)")
    s.expect("waiting", "permission", detail=has(f"/{other}"))
    c.choose("Yes$")
    finishes(c)
    s.expect("done")


@scenario
def two_subagents_ask(s: Stage) -> None:
    second, report_a, report_b = Gate(), Gate(), Gate()
    s.script("kw-go", use(agent("kw-first"), agent("kw-second")), say("main-ended"))
    s.script("kw-first", use(bash("./ask a")), say("sub-report", before=report_a))
    s.script("kw-second", use(bash("./ask b"), before=second), say("sub-report", before=report_b))
    s.release("a")
    c = s.start()
    c.submit("kw-go")
    c.see(PERMISSION)
    s.reached(second)
    s.release(second)
    time.sleep(1)  # 2.1.235 gives no sign on screen that a second request is in line
    c.see(r"^ +\./ask a")
    s.expect("waiting", "permission", detail="general-purpose › Bash: ./ask a", subagents=2)
    c.choose("Yes$")
    s.reached(report_a)
    c.see(r"^ +\./ask b")
    s.expect("waiting", "permission", detail="general-purpose › Bash: ./ask b", subagents=2)
    c.keys("Escape")  # refuses this call only
    s.reached(report_b)
    s.expect("running", subagents=2)


@scenario
def subagent_interrupted(s: Stage) -> None:
    """No SubagentStop comes, yet the count goes back to zero."""
    s.script("kw-go", use(agent("kw-sub")), END)
    s.script("kw-sub", use(bash("./slow a")), say("sub-report"))
    c = s.start(env=FOREGROUND)
    c.submit("kw-go")
    s.began("a")
    s.expect("running", subagents=1)
    c.keys("Escape")
    interrupted(c)
    s.expect("idle", subagents=0)
    one_turn(s, c)
    s.expect("done", subagents=0)


@scenario
def two_panes(s: Stage) -> None:
    s.script("kw-go", use(bash("./ask a")), END)
    a, b = s.start(), s.start()
    a.submit("kw-go")
    a.see(PERMISSION)
    one_turn(s, b)
    s.expect("waiting", "permission", pane=a, rows=2)
    s.expect("done", pane=b, rows=2)
    a.close()
    a.becomes("dead")
    s.expect("gone", pane=a, rows=1)
    s.expect("done", pane=b)


@scenario
def clear_after_failure(s: Stage) -> None:
    s.script("kw-go", HttpError(400, "invalid_request_error"))
    c = s.start()
    c.submit("kw-go")
    finishes(c, "API Error")
    s.expect("failed")
    c.submit("/clear")
    c.unsee("API Error")
    c.ready()
    s.expect("idle", prompt=None)


@scenario
def resume_in_place(s: Stage) -> None:
    """One process goes through three session ids and stays one row."""
    c = s.start("--session-id", SESSION)
    one_turn(s, c)
    c.submit("/clear")
    c.unsee("hello-back")
    c.ready()
    c.submit(f"/resume {SESSION}")
    finishes(c, "hello-back")
    s.expect("idle", id=SESSION)
    one_turn(s, c)
    s.expect("done", id=SESSION)


@scenario
def blocked_prompt(s: Stage) -> None:
    s.other_hook("UserPromptSubmit", "grep -q kw-blocked || exit 0; echo not-now >&2; exit 2")
    c = s.start()
    c.submit("kw-blocked")
    finishes(c, "not-now")
    s.expect("idle")


@scenario
def failure_then_esc(s: Stage) -> None:
    s.script("kw-bad", HttpError(400, "invalid_request_error"))
    s.script("kw-go", say("partial-words", during=Gate()))
    c = s.start()
    c.submit("kw-bad")
    finishes(c, "API Error")
    c.keys("Escape")  # nothing to interrupt
    s.expect("failed")
    c.submit("kw-go")
    c.see("partial-words")
    s.expect("running")
    c.keys("Escape")
    interrupted(c)
    s.expect("idle")


@scenario
def dialog_after_done(s: Stage) -> None:
    c = s.start()
    one_turn(s, c)
    c.submit("/model")
    c.see("Select model")
    s.expect("waiting", "dialog")
    c.keys("Escape")
    c.ready()
    s.expect("done")


@scenario
def compact_after_interrupt(s: Stage) -> None:
    summary = Gate()
    s.script("kw-go", say("partial-words", during=Gate()))
    s.script("kw-brief", say("<summary>short</summary>", before=summary))
    c = s.start()
    one_turn(s, c)
    c.submit("kw-go")
    c.see("partial-words")
    c.keys("Escape")
    interrupted(c)
    c.submit("/compact kw-brief")
    s.reached(summary)
    s.expect("running")
    s.release(summary)
    finishes(c, "Compacted")
    s.expect("idle", subagents=0)
