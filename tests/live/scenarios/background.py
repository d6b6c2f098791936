"""Sessions that the client's daemon runs."""

from registry import scenario
from replies import bash, use
from stage import Stage
from steps import (
    END,
    PERMISSION,
    finishes,
    one_turn,
)


@scenario
def moved_to_background(s: Stage) -> None:
    """One row: not the parked process, nor the spare. It has the pane while that shows or lists it."""
    s.script("kw-go", use(bash("./ask a")), END)
    c = s.start()
    one_turn(s, c)
    c.keys("Left")
    c.see("enter to return")
    job = s.job()
    c.keys("Enter")
    c.unsee("enter to return")
    finishes(c, "hello-back")
    c.submit("kw-go")
    c.see(PERMISSION)
    s.expect("waiting", "permission", of=job, pane=c)
    c.choose("Yes$")
    s.began("a")
    c.keys("Left")
    c.see("enter to return")
    s.expect("running", of=job, pane=c)
    c.close()
    c.becomes("dead")
    s.expect("running", of=job)


@scenario
def started_in_background(s: Stage) -> None:
    s.script("kw-go", use(bash("./slow a")), END)
    c = s.shell()
    c.submit("claude --bg kw-go")
    s.began("a")
    s.expect("running", of=s.job(), prompt="kw-go")


@scenario
def background_attached(s: Stage) -> None:
    """Neither `claude attach` nor the list that it turns into is a row."""
    s.script("kw-go", use(bash("./ask a")), END)
    c = s.shell()
    c.submit("claude --bg kw-go")
    short_id = c.see(r"backgrounded · (\w+)")[1]
    job = s.job()
    viewer = s.shell()
    viewer.launch("attach", short_id)
    viewer.see(PERMISSION)
    s.expect("waiting", "permission", of=job, pane=viewer)
    viewer.choose("Yes$")
    s.began("a")
    s.release("a")
    finishes(viewer)
    s.expect("done", of=job, pane=viewer)
    viewer.keys("Left")
    viewer.see("describe a task")
    s.expect("done", of=job)
