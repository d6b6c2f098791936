"""Scenarios that act through cts or through a tmux client."""

from registry import cts_scenario
from replies import bash, use
from stage import Stage
from steps import (
    END,
    PERMISSION,
    interrupted,
    one_turn,
)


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
