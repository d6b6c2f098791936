"""Runs of `claude -p`."""

from registry import scenario
from replies import Gate, agent, bash, say, use
from stage import Stage
from steps import (
    END,
    SESSION,
    defer_bash_until_allowed,
    finishes,
)


@scenario
def nested_print(s: Stage) -> None:
    inner = Gate()
    s.script("kw-go", use(bash("claude -p kw-inner && ./slow a")), END)
    s.script("kw-inner", say("inner-answer", before=inner))
    c = s.start()
    c.submit("kw-go")
    s.reached(inner)
    s.expect("running", optional_rows=1)
    s.release(inner)
    s.began("a")
    s.expect("running")
    s.release("a")
    finishes(c)
    s.expect("done")


@scenario
def print_deferred(s: Stage) -> None:
    defer_bash_until_allowed(s)
    s.script("kw-go", use(bash("./ask a")), END)
    c = s.shell()
    c.launch("-p", "kw-go", "--session-id", SESSION, "--output-format=json")
    c.becomes("dead")
    c.see("tool_deferred")
    s.expect("waiting", "deferred")
    s.release("allow")
    c.launch("-p", "--resume", SESSION, "--output-format=json")
    s.began("a")
    s.expect("running")
    s.release("a")
    c.becomes("dead")
    c.see("all-finished")
    s.expect("gone")


@scenario
def print_deferred_in_subagent(s: Stage) -> None:
    """The client drops a subagent's deferred call: the run ends normally and cannot be resumed."""
    defer_bash_until_allowed(s)
    s.script("kw-go", use(agent("kw-sub")), END)
    s.script("kw-sub", use(bash("./ask a")), say("sub-report"))
    c = s.shell()
    c.launch("-p", "kw-go", "--session-id", SESSION, "--output-format=json")
    c.becomes("dead")
    c.see("all-finished")
    s.expect("gone")
    s.release("allow")
    c.launch("-p", "--resume", SESSION, "--output-format=json")
    c.becomes("dead")
    c.see("No deferred tool marker")
    s.expect("gone")
