"""Interrupts."""

from registry import scenario
from replies import Gate, bash, say, use
from stage import Stage
from steps import (
    END,
    interrupted,
)


@scenario
def esc_mid_stream(s: Stage) -> None:
    s.script("kw-go", say("partial-words", during=Gate()))
    c = s.start()
    c.submit("kw-go")
    c.see("partial-words")
    s.expect("running")
    c.keys("Escape")
    interrupted(c)
    s.expect("idle")


@scenario
def esc_before_first_byte(s: Stage) -> None:
    silence = Gate()
    s.script("kw-go", say("never", before=silence))
    c = s.start()
    c.submit("kw-go")
    s.reached(silence)
    s.expect("running")
    c.keys("Escape")
    c.ready()
    s.expect("idle")


@scenario
def esc_mid_tool(s: Stage) -> None:
    s.script("kw-go", use(bash("./slow a")), END)
    c = s.start()
    c.submit("kw-go")
    s.began("a")
    s.expect("running")
    c.keys("Escape")
    interrupted(c)
    s.expect("idle")


@scenario
def ctrl_c(s: Stage) -> None:
    s.script("kw-go", say("partial-words", during=Gate()))
    c = s.start()
    c.submit("kw-go")
    c.see("partial-words")
    c.keys("C-c")
    interrupted(c)
    s.expect("idle")
    c.keys("C-c", "C-c")
    c.becomes("dead")
    s.expect("gone")
