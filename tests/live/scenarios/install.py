"""`cts setup` and `cts uninstall`, through the client's own `claude plugin`."""

import json

from pane import Pane
from registry import cts_scenario
from replies import bash, use
from stage import Stage, has
from steps import END, PERMISSION, finishes, one_turn


def set_up(s: Stage) -> Pane:
    """Leaves only what setup registers to load the plugin, and returns a shell."""
    s.box.unload_plugins()
    home = s.shell()
    said = s.cts("setup", "--yes").stdout
    s.require("FAIL" not in said, f"every check to pass, not {said}")
    return home


@cts_scenario
def setup_leads_to_the_popup(s: Stage) -> None:
    s.script("kw-go", use(bash("./ask a")), END)
    home = set_up(s)
    s.require("set up already" in s.cts("setup").stdout, "a second run to change nothing")
    c = s.start()
    c.submit("kw-go")
    c.see(PERMISSION)
    s.expect("waiting", "permission", pane=c, detail=has("./ask a"))
    s.require("ok    hooks" in s.cts("doctor").stdout, "doctor to have heard a hook")
    terminal = s.attach(home)
    terminal.keys("C-b", "B")
    terminal.see(r"▌.*proj")
    terminal.keys("Enter")
    terminal.until(lambda: s.shown() == [c.id], "the jump")


@cts_scenario
def uninstall_leaves_a_running_session_at_work(s: Stage) -> None:
    s.script("kw-go", use(bash("./slow a")), END)
    settings = s.box.home / ".claude/settings.json"
    before = json.loads(settings.read_text())
    set_up(s)
    c = s.start()
    one_turn(s, c)
    s.expect("done", pane=c)

    s.cts("uninstall", "--yes", "--purge")

    after = {key: value for key, value in json.loads(settings.read_text()).items() if value}
    s.require(after == before, f"the settings as they were, not {after}")
    for path in (".local/bin/cts", ".local/share/cts", ".tmux.conf", "state/cts"):
        s.require(not (s.box.home / path).exists(), f"{path} to be gone")
    s.require("cts" not in s.tmux("list-keys", "-N"), "no key of cts")
    # The session still has the hooks, and one that exits 2 would block the prompt or the tool.
    c.submit("kw-go")
    s.began("a")
    s.release("a")
    finishes(c)
