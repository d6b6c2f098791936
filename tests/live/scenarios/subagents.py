"""Subagents and background work."""

from registry import scenario
from replies import Gate, agent, bash, say, use
from stage import Stage
from steps import (
    BACKGROUND_ONLY,
    END,
    FOREGROUND,
    PERMISSION,
    finishes,
)


@scenario
def subagent_foreground(s: Stage) -> None:
    after = Gate()
    s.script("kw-go", use(agent("kw-sub")), say("all-finished", before=after))
    s.script("kw-sub", use(bash("./slow a")), use(bash("./ask b")), say("sub-report"))
    c = s.start(env=FOREGROUND)
    c.submit("kw-go")
    s.began("a")
    s.expect("running")
    s.release("a")
    c.see(PERMISSION)
    s.expect("waiting", "permission")
    c.choose("Yes$")
    s.began("b")
    s.expect("running")
    s.release("b")
    s.reached(after)
    s.expect("running")
    s.release(after)
    finishes(c)
    s.expect("done")


@scenario
def subagent_outlives_stop(s: Stage) -> None:
    wake = Gate()
    s.script("kw-go", use(agent("kw-sub")), say("main-ended"), say("all-finished", before=wake))
    s.script("kw-sub", use(bash("./slow a")), say("sub-report"))
    c = s.start()
    c.submit("kw-go")
    s.began("a")
    c.see(BACKGROUND_ONLY)
    s.expect("running")
    s.release("a")
    s.reached(wake)
    s.expect("running")
    s.release(wake)
    finishes(c)
    s.expect("done")


@scenario
def subagent_background_permission(s: Stage) -> None:
    ask = Gate()
    s.script("kw-go", use(agent("kw-sub")), say("main-ended"), END)
    s.script("kw-sub", use(bash("./ask a"), before=ask), say("sub-report"))
    c = s.start()
    c.submit("kw-go")
    c.see(BACKGROUND_ONLY)
    s.release(ask)
    c.see(PERMISSION)
    s.expect("waiting", "permission")
    c.choose("Yes$")
    s.began("a")
    s.expect("running")
    s.release("a")
    finishes(c)
    s.expect("done")


@scenario
def background_shell(s: Stage) -> None:
    wake = Gate()
    s.script("kw-go", use(bash("./slow a", True)), say("main-ended"), say("all-finished", before=wake))
    c = s.start()
    c.submit("kw-go")
    s.began("a")
    finishes(c, "main-ended")
    s.expect("done")
    s.release("a")
    s.reached(wake)
    s.expect("running")
    s.release(wake)
    finishes(c)
    s.expect("done")


@scenario
def other_hook_blocks_stop(s: Stage) -> None:
    more = Gate()
    s.other_hook("Stop", """grep -q '"stop_hook_active":true' && exit 0; echo go on >&2; exit 2""")
    s.script("kw-go", say("first-try"), say("all-finished", before=more))
    c = s.start()
    c.submit("kw-go")
    s.reached(more)
    s.expect("running")
    s.release(more)
    finishes(c)
    s.expect("done")
