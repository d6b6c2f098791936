"""Turns."""

import time

from registry import scenario, slow_scenario
from replies import Gate, HttpError, bash, say, use
from stage import Stage
from steps import (
    END,
    finishes,
    one_turn,
    queues_a_prompt,
)


@scenario
def fresh_session(s: Stage) -> None:
    s.start()
    s.expect("idle")


@scenario
def plain_turn(s: Stage) -> None:
    stream = Gate()
    s.script("kw-go", say("all-finished", during=stream))
    c = s.start()
    c.submit("kw-go\n二行目です\nthird line")
    s.reached(stream)
    s.expect("running")
    s.release(stream)
    finishes(c)
    s.expect("done")


@scenario
def queued_prompt(s: Stage) -> None:
    second = Gate()
    c, first = queues_a_prompt(s, say("all-finished", before=second))
    s.expect("running")
    s.release(first)
    s.reached(second)
    s.expect("running")
    s.release(second)
    finishes(c)
    s.expect("done")


@scenario
def tool_failure(s: Stage) -> None:
    after = Gate()
    s.script("kw-go", use(bash("./slow a 3")), say("all-finished", before=after))
    s.release("a")
    c = s.start()
    c.submit("kw-go")
    s.reached(after)
    s.expect("running")
    s.release(after)
    finishes(c)
    s.expect("done")


@scenario
def api_error(s: Stage) -> None:
    s.script("kw-go", HttpError(400, "invalid_request_error"))
    c = s.start()
    c.submit("kw-go")
    finishes(c, "API Error")
    s.expect("failed")
    one_turn(s, c)
    s.expect("done")


@scenario
def api_retry(s: Stage) -> None:
    overloaded = Gate()
    s.script("kw-go", HttpError(529, "overloaded_error", until=overloaded, then=END))
    c = s.start()
    c.submit("kw-go")
    c.see("(?i)retrying in")
    s.expect("running")
    s.release(overloaded)
    finishes(c)
    s.expect("done")


@slow_scenario
def idle_notification(s: Stage) -> None:
    c = s.start()
    one_turn(s, c)
    time.sleep(63)
    s.expect("done")
