"""What must notify the user, and what only looks as if it should."""

import time
from collections.abc import Callable

from registry import cts_scenario
from replies import Gate, agent, bash, say, use
from sandbox import write
from stage import Stage
from steps import BACKGROUND_ONLY, END, PERMISSION, finishes, hook_output, queues_a_prompt

LONGER_THAN_ANY_DELAY_S = 2.5


def notifications(s: Stage) -> Callable[..., None]:
    """Sends notifications to a file. The result checks that each so far holds its text, in order."""
    log = s.box.home / "told"
    log.touch()
    write(s.box.home / "bin/notify-send", f'#!/bin/sh\necho "$*" >>{log}\n', executable=True)
    pane = s.shell()
    s.tmux("set-option", "-g", "@cts_notify", "os")
    s.load_tmux_plugin()

    def check(*texts: str) -> None:
        pane.until(lambda: len(log.read_text().splitlines()) >= len(texts), "a notification")
        time.sleep(LONGER_THAN_ANY_DELAY_S)
        told = log.read_text().splitlines()
        right = len(told) == len(texts) and all(map(str.__contains__, told, texts))
        s.require(right, f"notifications of {texts}, not {told}")

    return check


@cts_scenario
def told_once_of_a_request_and_once_of_the_end(s: Stage) -> None:
    told = notifications(s)
    s.script("kw-go", use(bash("./ask a")), END)
    s.release("a")
    c = s.start("--name", "deploy")
    c.submit("kw-go")
    c.see(PERMISSION)
    time.sleep(5)  # with the check's own wait, past the client's delayed notification
    told("deploy: needs permission Bash: ./ask a")
    c.choose("Yes$")
    finishes(c)
    told("./ask a", "deploy: done all-finished")
    s.expect("done", pane=c)


@cts_scenario
def untold_when_another_hook_approves(s: Stage) -> None:
    s.other_hook("PermissionRequest", hook_output("PermissionRequest", decision={"behavior": "allow"}))
    told = notifications(s)
    s.script("kw-go", use(bash("./ask a")), END)
    c = s.start()
    c.submit("kw-go")
    s.began("a")
    told()
    s.expect("running", pane=c)


@cts_scenario
def untold_between_queued_turns(s: Stage) -> None:
    told = notifications(s)
    second = Gate()
    c, first = queues_a_prompt(s, say("all-finished", before=second))
    s.release(first)
    s.reached(second)
    told()
    s.release(second)
    told("all-finished")
    s.expect("done", pane=c)


@cts_scenario
def untold_while_a_subagent_works(s: Stage) -> None:
    told = notifications(s)
    s.script("kw-go", use(agent("kw-sub")), say("main-ended"), END)
    s.script("kw-sub", use(bash("./slow a")), say("sub-report"))
    c = s.start()
    c.submit("kw-go")
    c.see(BACKGROUND_ONLY)
    told()
    s.release("a")
    told("all-finished")
    s.expect("done", pane=c)


@cts_scenario
def told_after_a_slow_stop_hook(s: Stage) -> None:
    s.other_hook("Stop", "./slow stop")
    told = notifications(s)
    s.script("kw-go", END)
    c = s.start()
    c.submit("kw-go")
    s.began("stop")
    told()
    s.release("stop")
    told("all-finished")
    s.expect("done", pane=c)


@cts_scenario
def told_of_a_turn_that_ends_behind_a_dialog(s: Stage) -> None:
    told, stream = notifications(s), Gate()
    s.script("kw-go", say("all-finished", during=stream))
    c = s.start()
    c.submit("kw-go")
    s.reached(stream)
    c.submit("/btw hm")
    c.see("(?i)esc.* to (close|dismiss)")
    s.release(stream)
    told("all-finished")
