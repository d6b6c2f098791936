"""Search, reading, resume and restore, on transcripts that the client wrote."""

import json
import os
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import procs
from pane import Pane
from registry import cts_scenario
from replies import Gate, Tool, bash, question, say, use
from stage import Stage
from steps import END, PERMISSION, finishes, one_turn, write_plan

Row = dict[str, Any]


def search(s: Stage, query: str) -> list[Row]:
    found: list[Row] = json.loads(s.cts("search", query, "--json").stdout)
    return found


def finds(s: Stage, query: str, session: str) -> Row:
    """The client writes its transcript a little behind its screen."""
    s.panes[0].until(lambda: [f["id"] for f in search(s, query)] == [session], f"a search for {query}", 5)
    return search(s, query)[0]


def rows(s: Stage) -> dict[str, Row]:
    return {row["id"]: row for row in json.loads(s.cts("list", "--json").stdout)}


def listed(s: Stage, *sessions: str) -> dict[str, Row]:
    s.panes[0].until(lambda: rows(s).keys() == set(sessions), f"exactly {sessions} to be live")
    return rows(s)


def talked(s: Stage, env: dict[str, str] | None = None) -> tuple[Pane, str]:
    """A client with one turn in its transcript, and its session id."""
    c = s.start(env=env)
    one_turn(s, c)
    session: str = s.row(c)["id"]
    c.until(lambda: "hello-back" in try_cts(s, "show", session).stdout, "the transcript")
    return c, session


def leave(c: Pane) -> None:
    c.submit("/exit")
    c.becomes("dead")


def try_cts(s: Stage, *args: str) -> subprocess.CompletedProcess[str]:
    """cts from outside tmux, whatever comes of it."""
    argv, null = ["cts", *args], subprocess.DEVNULL
    return subprocess.run(argv, env=s.box.env, stdin=null, capture_output=True, text=True, check=False)


def shows_old_talk(s: Stage, row: Row) -> None:
    look = ("capture-pane", "-p", "-t", row["pane"])
    s.panes[0].until(lambda: "hello-back" in s.tmux(*look), "the old conversation on screen")


def server_pid(s: Stage) -> int:
    return int(s.tmux("display-message", "-p", "#{pid}"))


def kill_server(s: Stage) -> None:
    """Runs no cts, which would tidy up on the way."""
    pid = server_pid(s)
    s.tmux.close()
    s.panes[0].until(lambda: procs.liveness(pid) == "dead", "the server to end")


def go_down(s: Stage, *, hard: bool = False) -> None:
    """Ends the server by kill-server, or it and all in it by kill -9."""
    pids = [server_pid(s), *(row["pid"] for row in rows(s).values())]
    if hard:
        for which in signal.SIGSTOP, signal.SIGKILL:
            for pid in reversed(pids):
                os.kill(pid, which)
    else:
        s.tmux.close()
    s.panes[0].until(lambda: all(procs.liveness(pid) == "dead" for pid in pids), "everything to end")


def offered(s: Stage) -> set[str]:
    lines = try_cts(s, "restore", "--dry-run").stdout.splitlines()
    return {line.split()[1] for line in lines if line.startswith("resume")}


@cts_scenario
def search_finds_what_was_said(s: Stage) -> None:
    answer = say("**Rounding** is 端数処理")
    s.script("kw-go", use(bash("./slow a; echo tool$((6*7))")), answer)
    s.script("queued-quokka", answer, answer)
    s.script("kw-paste", END)
    s.other_hook("UserPromptSubmit", "echo injected-axolotl")
    c = s.start()
    c.submit('kw-go "invoice" C:\\tmp\\x')
    s.began("a")
    c.submit("queued-quokka")
    c.see("queued mess")
    s.release("a")
    finishes(c, "端数処理")
    c.submit("kw-paste\n" + "".join(f"pasted line number{n}x\n" for n in range(400)))
    finishes(c)
    session = s.row(c)["id"]
    for query in (
        '"invoice"',
        "C:\\tmp\\x",
        "queued-quokka",
        "rounding\u3000端数",
        "number399x",
        "all-finished",
    ):
        found = finds(s, query, session)
        s.require(found["live"] and found["snippet"], f"a live hit with a snippet, not {found}")
    for query in "tool42", "injected-axolotl", "system-reminder", "sessionId", "pasted_content", "ROUNDING":
        s.require(not search(s, query), f"no match for {query}")
    shown = s.cts("show", c.id).stdout
    s.require(shown.count("queued-quokka") == 1 and "**Rounding**" in shown, f"Markdown, not {shown[:600]}")
    s.require("- `Bash: ./slow a" in shown and "tool42" not in shown, "a folded tool call")
    s.expect("done")


@cts_scenario
def search_finds_what_was_said_in_dialogs(s: Stage) -> None:
    c = s.start("--permission-mode=plan")
    write_plan(s, c, "# Plan\n\n1. planned-quokka\n")
    plan = use(Tool("ExitPlanMode"))
    s.script("kw-go", use(question("Which asked-colour?")), plan, plan, use(bash("./ask a")), END)

    def types_into(option: str, text: str) -> None:
        c.see(rf"❯ \d\. {option}")
        c.submit(text)
        c.until(lambda: text in json.dumps(s.api.conversation()), f"the model to hear {text}")

    c.submit("kw-go")
    for option, text in ("Type something", "answered-mauve"), ("Tell Claude", "plan-objection"):
        c.choose(option)
        types_into(option, text)
    c.see(r"❯ 1\. Yes")
    c.choose("Yes, manual")
    c.see(PERMISSION)
    c.keys("Up", "Tab")
    types_into("No, ", "bash-objection")
    finishes(c)
    session = s.row(c)["id"]
    finds(s, "planned-quokka asked-colour answered-mauve plan-objection bash-objection", session)
    s.require(not search(s, "rejected") and not search(s, "carefully"), "no words of the client's")
    s.expect("done", prompt="kw-go")


@cts_scenario
def search_after_compact_and_clear(s: Stage) -> None:
    s.script("kw-brief", say("<summary>summary-only</summary>"))
    c, first = talked(s)
    one_turn(s, c)
    c.submit("/compact kw-brief")
    finishes(c, "Compacted")
    c.submit("/clear")
    c.unsee("Compacted")
    c.ready()
    s.script("kw-afresh", END)
    c.submit("kw-afresh")
    finishes(c)
    second = s.row(c)["id"]
    s.require(finds(s, "kw-afresh", second)["prompt"] == "kw-afresh", "the prompt, not /clear, as its title")
    s.require(not finds(s, "kw-hello", first)["live"], "the cleared conversation to have ended")
    s.require(not search(s, "summary-only") and not search(s, "caveat"), "no words of the client's")
    s.require(s.cts("show", first).stdout.count("kw-hello") == 2, "each prompt once")
    s.expect("done")
    go_down(s)
    s.require(offered(s) == {second[:8]}, f"only {second} to be offered, not {offered(s)}")


@cts_scenario
def resume_once_with_its_name_and_account(s: Stage) -> None:
    c, session = talked(s, s.box.second_account())
    s.cts("name", c.id, "請求書 work")
    s.cts("note", c.id, "ask-finance")
    s.require(c.id in s.cts("resume", session).stdout, "a live session to be left in its pane")
    leave(c)
    s.expect("gone")
    s.require(finds(s, "ask-finance", session)["name"] == "請求書 work", "the name to outlast the session")
    with ThreadPoolExecutor() as pool:
        answers = set(pool.map(lambda _: s.cts("resume", session[:8]).stdout, range(3)))
    row = listed(s, session)[session]
    answers.add(s.cts("resume", session).stdout)
    s.require(len(answers) == 1 and len(s.tmux("list-panes", "-a").splitlines()) == 2, "one new pane")
    s.require((row["name"], row["note"], row["cwd"]) == ("請求書 work", "ask-finance", str(c.cwd)), f"{row}")
    shows_old_talk(s, row)


@cts_scenario
def resume_and_new_session_from_the_picker(s: Stage) -> None:
    c, session = talked(s)
    leave(c)
    s.load_tmux_plugin()
    terminal = s.attach(c)
    terminal.keys("C-b", "B")
    terminal.see("No live")
    terminal.keys("Tab", "hello-back")
    terminal.see("▌.*hello-back")
    terminal.see("❯ kw-hello")
    terminal.keys("Enter")
    row = listed(s, session)[session]
    s.require(s.shown() == [row["pane"]], "the client to be in the new window")
    shows_old_talk(s, row)
    terminal.keys("C-b", "B")
    terminal.see("▌")
    terminal.keys("C-s", "s")
    c.until(lambda: len(rows(s)) == 2, "a second session")
    (new,) = (row for row in rows(s).values() if row["id"] != session)
    s.require(new["cwd"] == str(c.cwd) and s.shown() == [new["pane"]], "to be in a session beside it")
    s.expect("gone", rows=2)


def restores_two(s: Stage, *, hard: bool) -> None:
    (a, first), (b, second) = talked(s), talked(s, s.box.second_account())
    s.load_tmux_plugin()
    for pane, name in (a, "work"), (b, "請求 #1"):
        s.tmux("rename-session", "-t", pane.id, name.replace("#", "##"))
    records = s.box.home / "state/cts/sessions"
    a.until(lambda: any("請求" in path.read_text() for path in records.glob("*.json")), "the new name")
    go_down(s, hard=hard)
    s.require(offered(s) == {first[:8], second[:8]}, "both to be offered")
    # No server is running, so cts starts the one that a bare tmux would reach.
    s.tmux.socket = s.box.home / f"tmp/tmux-{os.getuid()}/default"
    s.require(not s.tmux.socket.exists(), "a dry run to start nothing")
    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(lambda _: try_cts(s, "restore", "--yes"), range(2)))
    s.require(all(run.returncode == 0 for run in runs), f"both runs to succeed: {runs}")
    back = listed(s, first, second)
    for session, name in (first, "work"), (second, "請求 #1"):
        s.require(back[session]["target"].startswith(f"{name}:"), f"{name}, not {back[session]['target']}")
        shows_old_talk(s, back[session])
    s.require("Nothing to restore" in s.cts("restore", "--yes").stdout, "nothing left")
    started = s.tmux("list-panes", "-a", "-F", "#{pane_start_command}")
    s.require(started.count("--resume") == 2, "each to be started once")
    s.expect("gone", rows=2)


@cts_scenario
def restore_after_kill_server(s: Stage) -> None:
    restores_two(s, hard=False)


@cts_scenario
def restore_after_kill_9(s: Stage) -> None:
    restores_two(s, hard=True)


@cts_scenario
def ended_sessions_stay_ended(s: Stage) -> None:
    def swept() -> bool:
        return not list((s.box.home / "state/cts/sessions").glob("*.json"))

    for how in "exit", "ctrl-c", "kill-pane", "sigterm", "cts kill":
        s.shell()  # keeps the server up when the other pane closes
        c, _ = talked(s)
        if how == "exit":
            c.submit("/exit")
        elif how == "ctrl-c":
            c.keys("C-c", "C-c")
        elif how == "kill-pane":
            c.close()
        elif how == "sigterm":
            os.kill(c.pid or 0, signal.SIGTERM)
        else:
            s.cts("kill", c.id)
        c.becomes("dead")
        if how in ("kill-pane", "sigterm"):
            # These look like a shutdown until the server is seen to outlive them.
            c.until(swept, "cts to notice by itself", 5)
        kill_server(s)
        s.require(not offered(s), f"a session ended by {how} to stay ended")
    s.expect("gone")


@cts_scenario
def empty_picker_offers_restore(s: Stage) -> None:
    stream = Gate()
    s.script("kw-go", say("all-finished", during=stream))
    c, session = talked(s)
    c.submit("kw-go")
    s.reached(stream)
    go_down(s)
    home = s.shell()
    s.load_tmux_plugin()
    terminal = s.attach(home)
    terminal.keys("C-b", "B")
    terminal.see("went down with tmux")
    terminal.keys("Enter")
    terminal.see("Restore 1")
    terminal.keys("y")
    terminal.see("Resumed 1 of 1")
    shows_old_talk(s, listed(s, session)[session])
    s.expect("gone", rows=1)


@cts_scenario
def snapshot_brings_back_what_was_ended(s: Stage) -> None:
    (a, first), (b, second) = talked(s), talked(s)
    s.cts("snapshot", "save", "friday")
    leave(a)
    s.require("Resumed 1 of 2" in s.cts("restore", "friday", "--yes").stdout, "only the ended one")
    back = listed(s, first, second)
    s.require(back[second]["pane"] == b.id, "the live one to be left alone")
    shows_old_talk(s, back[first])
    s.expect("gone", rows=2)


@cts_scenario
def name_follows_into_the_background(s: Stage) -> None:
    c = s.start()
    one_turn(s, c)
    old = s.row(c)["id"]
    s.cts("name", old, "my job")
    c.keys("Left")
    c.see("enter to return")
    job = s.job()
    s.expect("idle", of=job, pane=c, name="my job")
    s.cts("resume", old)
    s.require(len(s.tmux("list-panes", "-a").splitlines()) == 1, "no second client")
    s.skip_before((2, 1, 358), "its transcript does not name the job, so the history lists both")
    c.keys("Enter")
    c.unsee("enter to return")
    one_turn(s, c)
    c.until(lambda: s.cts("search", "kw-hello").stdout.count("\n") == 1, "one conversation")
    c.until(lambda: "ended" not in s.cts("search", "kw-hello").stdout, "the live one")


@cts_scenario
def removed_worktree_resumes_in_its_repository(s: Stage) -> None:
    git = ["git", "-C", str(s.box.project), "-c", "user.name=a", "-c", "user.email=a"]
    for args in (["init", "-q"], ["commit", "-q", "--allow-empty", "-m", "start"]):
        subprocess.run([*git, *args], env=s.box.env, check=True)
    c = s.start("-w", "feature")
    one_turn(s, c)
    s.require("proj/feature" in s.cts("list").stdout, "the repository in the row")
    session = s.row(c)["id"]
    c.submit("/exit")
    c.becomes("dead")
    s.cts("resume", session)
    c.until(lambda: session in s.cts("list", "--json").stdout, "the resumed session")
