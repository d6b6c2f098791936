"""Permission dialogs."""

import time

from registry import scenario
from replies import Tool, bash, use
from stage import Stage
from steps import (
    END,
    PERMISSION,
    finishes,
    hook_output,
    interrupted,
)


@scenario
def permission_approved(s: Stage) -> None:
    s.script("kw-go", use(bash("./ask a")), END)
    c = s.start()
    c.submit("kw-go")
    c.see(PERMISSION)
    s.expect("waiting", "permission")
    c.choose("Yes$")
    s.began("a")
    s.expect("running")
    s.release("a")
    finishes(c)
    s.expect("done")


@scenario
def permission_denied(s: Stage) -> None:
    s.script("kw-go", use(bash("./ask a")), END)
    c = s.start()
    c.submit("kw-go")
    c.see(PERMISSION)
    time.sleep(7)  # long enough for the client's delayed notification
    s.expect("waiting", "permission")
    c.choose("No$")
    interrupted(c)
    s.expect("idle")


@scenario
def permission_escaped(s: Stage) -> None:
    s.script("kw-go", use(bash("./ask a")), END)
    c = s.start()
    c.submit("kw-go")
    c.see(PERMISSION)
    s.expect("waiting", "permission")
    c.keys("Escape")
    interrupted(c)
    s.expect("idle")


@scenario
def parallel_tools(s: Stage) -> None:
    """An allowed tool finishes while the dialog for its sibling is still open."""
    s.other_hook("PreToolUse", "grep -q '/proj/slow' && ./slow read; exit 0")
    (s.box.home / "note").write_text("outside the project")
    inside = Tool("Read", {"file_path": f"{s.box.project}/slow"})
    outside = Tool("Read", {"file_path": f"{s.box.home}/note"})
    s.script("kw-go", use(outside, inside), END)
    c = s.start()
    c.submit("kw-go")
    s.began("read")
    c.see(PERMISSION)
    s.expect("waiting", "permission")
    s.release("read")
    time.sleep(1)
    c.see(PERMISSION)
    s.expect("waiting", "permission")
    c.choose("Yes$")
    finishes(c)
    s.expect("done")


@scenario
def other_hook_approves(s: Stage) -> None:
    s.other_hook("PermissionRequest", hook_output("PermissionRequest", decision={"behavior": "allow"}))
    s.script("kw-go", use(bash("./ask a")), END)
    c = s.start()
    c.submit("kw-go")
    s.began("a")
    s.expect("running")
    s.release("a")
    finishes(c)
    s.expect("done")
