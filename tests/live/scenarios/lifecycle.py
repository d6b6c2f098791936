"""Commands and the life of a session."""

from registry import scenario
from replies import Gate, bash, say, use
from stage import Stage
from steps import (
    END,
    PERMISSION,
    SESSION,
    finishes,
    one_turn,
)


@scenario
def clear(s: Stage) -> None:
    c = s.start()
    one_turn(s, c)
    c.submit("/clear")
    c.unsee("hello-back")
    c.ready()
    s.expect("idle")
    one_turn(s, c)
    s.expect("done")


@scenario
def compact(s: Stage) -> None:
    summary = Gate()
    s.script("kw-brief", say("<summary>short</summary>", before=summary))
    c = s.start()
    one_turn(s, c)
    one_turn(s, c)  # 2.1.235 will not compact a single turn
    c.submit("/compact kw-brief")
    s.reached(summary)
    s.expect("running")
    s.release(summary)
    finishes(c, "Compacted")
    s.expect("done")


@scenario
def exit_and_resume(s: Stage) -> None:
    c = s.start("--session-id", SESSION)
    one_turn(s, c)
    c.submit("/exit")
    c.becomes("dead")
    s.expect("gone")
    c.launch("--resume", SESSION)
    finishes(c, "hello-back")
    s.expect("idle")


@scenario
def name_and_rename(s: Stage) -> None:
    c = s.start("--name", "first-name")
    s.expect("idle")
    one_turn(s, c)
    c.submit("/rename 新しい名前")
    finishes(c, "renamed")
    s.expect("done")


@scenario
def bash_mode(s: Stage) -> None:
    c = s.start()
    c.keys("!")
    c.submit("./slow a")
    s.began("a")
    s.expect("running")
    s.release("a")
    finishes(c, "unscripted")  # the model is asked to react to the output
    s.expect("done")


@scenario
def killed(s: Stage) -> None:
    s.script("kw-go", use(bash("./ask a")), END)
    c = s.start()
    c.submit("kw-go")
    c.see(PERMISSION)
    s.expect("waiting", "permission")
    c.kill()
    c.becomes("dead")
    s.expect("gone")


@scenario
def suspended(s: Stage) -> None:
    stream = Gate()
    s.script("kw-go", say("all-finished", during=stream))
    c = s.start()
    c.submit("kw-go")
    s.reached(stream)
    c.keys("C-z")
    c.becomes("stopped")
    s.expect("idle")
    c.submit("fg")
    c.becomes("alive")
    s.expect("running")
    s.release(stream)
    finishes(c)
    s.expect("done")
