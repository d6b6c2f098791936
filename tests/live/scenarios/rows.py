"""What a row says besides its state, and which sessions get one."""

from registry import scenario
from replies import Gate, HttpError, Reply, bash, say, use
from stage import Stage, has
from steps import (
    END,
    PERMISSION,
    finishes,
)


@scenario
def usage_limit(s: Stage) -> None:
    s.script("kw-go", HttpError(429, "rate_limit_error"))
    c = s.start(env={"CLAUDE_CODE_MAX_RETRIES": "0"})
    c.submit("kw-go")
    finishes(c, "API Error")
    s.expect("failed", detail=has("429"))


@scenario
def bash_cd(s: Stage) -> None:
    """The row keeps the session's own directory and name."""
    (s.box.project / "sub").mkdir()
    after = Gate()
    s.script("kw-go", use(bash("cd sub")), say("all-finished", before=after))
    c = s.start("--name", "my-name")
    c.submit("kw-go")
    s.reached(after)
    s.expect("running", name="my-name", prompt="kw-go")
    s.release(after)
    finishes(c)
    s.expect("done", name="my-name", detail=has("all-finished"))


@scenario
def context_use(s: Stage) -> None:
    """The default model has a window of a million tokens."""
    s.script("kw-go", Reply("all-finished", tokens=150_000))
    c = s.start()
    c.submit("kw-go")
    finishes(c)
    s.expect("done", context=15)


@scenario
def two_accounts(s: Stage) -> None:
    s.script("kw-go", use(bash("./ask a")), END)
    a, b = s.start(), s.start(env=s.box.second_account())
    b.submit("kw-go")
    b.see(PERMISSION)
    s.expect("idle", pane=a, rows=2)
    s.expect("waiting", "permission", pane=b, rows=2)
    b.choose("Yes$")
    s.began("a")
    s.expect("running", pane=b, rows=2)


@scenario
def outside_tmux(s: Stage) -> None:
    """A shell pane in the same directory is not taken for the session's."""
    s.script("kw-go", use(bash("./slow a")), END)
    s.shell()
    client = s.outside("kw-go")
    s.began("a")
    s.expect("running", of=client, prompt="kw-go")


@scenario
def nested_print_is_no_row(s: Stage) -> None:
    inner = Gate()
    s.script("kw-go", use(bash("claude -p kw-inner; ./slow a")), END)
    s.script("kw-inner", use(bash("./slow b"), before=inner), HttpError(400, "invalid_request_error"))
    s.release("b")
    c = s.start()
    c.submit("kw-go")
    s.reached(inner)
    s.expect("running", prompt="kw-go")
    s.release(inner)
    s.began("a")
    s.expect("running", prompt="kw-go")
