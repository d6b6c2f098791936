"""Questions, plans, forms and local dialogs."""

from registry import scenario
from replies import Gate, Tool, question, say, use
from stage import Stage
from steps import (
    END,
    finishes,
    mcp_args,
)


@scenario
def question_answered(s: Stage) -> None:
    after = Gate()
    s.script("kw-go", use(question("Which colour?")), say("all-finished", before=after))
    c = s.start()
    c.submit("kw-go")
    c.see(r"1\. Red")
    s.expect("waiting", "question")
    c.choose("Red")
    s.reached(after)
    s.expect("running")
    s.release(after)
    finishes(c)
    s.expect("done")


@scenario
def question_cancelled(s: Stage) -> None:
    s.script("kw-go", use(question("Which colour?")), END)
    c = s.start()
    c.submit("kw-go")
    c.see(r"1\. Red")
    s.expect("waiting", "question")
    c.keys("Escape")
    finishes(c, "[Dd]eclined")
    s.expect("idle")


@scenario
def plan_approved(s: Stage) -> None:
    after = Gate()
    s.script("kw-go", use(Tool("ExitPlanMode")), say("all-finished", before=after))
    c = s.start("--permission-mode=plan")
    c.submit("kw-go")
    c.see(r"1\. Yes")
    s.expect("waiting", "plan")
    c.keys("1")
    s.reached(after)
    s.expect("running")
    s.release(after)
    finishes(c)
    s.expect("done")


@scenario
def mcp_elicitation(s: Stage) -> None:
    s.script("kw-go", use(Tool("mcp__mock__ask")), END)
    c = s.start(*mcp_args())
    c.submit("kw-go")
    c.see("Confirm the mock action")
    s.expect("waiting", "elicitation")
    c.keys("Left", "Enter")
    s.began("mcp")
    s.expect("running")
    s.release("mcp")
    finishes(c)
    s.expect("done")


@scenario
def trust_dialog(s: Stage) -> None:
    folder = s.box.home / "unknown"
    folder.mkdir()
    c = s.shell(folder)
    c.launch()
    c.see("trust this folder")
    s.expect("waiting", "dialog")
    if "No" in c.see("❯.*")[0]:  # where the focus starts depends on the version
        c.keys("Down")
    c.keys("Enter")
    c.ready()
    s.expect("idle")


@scenario
def model_dialog(s: Stage) -> None:
    c = s.start()
    c.submit("/model")
    c.see("Select model")
    s.expect("waiting", "dialog")
    c.keys("Escape")
    c.ready()
    s.expect("idle")
