"""What the mock model can be told to answer, one value per API request."""

from __future__ import annotations

import threading
from dataclasses import dataclass, field
from typing import Any


class Gate:
    """Parks a reply until the scenario opens it, so no checkpoint depends on a timer."""

    def __init__(self) -> None:
        self.reached = threading.Event()
        self.opened = threading.Event()

    def open(self) -> None:
        self.opened.set()


@dataclass(frozen=True)
class Tool:
    """One tool_use block."""

    name: str
    input: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Reply:
    """An assistant message: text, then any tool calls (several run as one parallel batch)."""

    text: str = ""
    tools: tuple[Tool, ...] = ()
    before: Gate | None = None  # send nothing, not even headers, until it opens
    during: Gate | None = None  # keep streaming filler lines after `text` until it opens
    tokens: int = 1500  # the context that the request is said to have filled


@dataclass(frozen=True)
class HttpError:
    """An error response; with `until`, it is repeated until that gate opens, then `then` is sent."""

    status: int
    kind: str
    until: Gate | None = None
    then: Reply = Reply("recovered")


Step = Reply | HttpError


def say(text: str, before: Gate | None = None, during: Gate | None = None) -> Reply:
    return Reply(text, before=before, during=during)


def use(*tools: Tool, before: Gate | None = None) -> Reply:
    return Reply(tools=tools, before=before)


def bash(command: str, background: bool = False) -> Tool:
    extra = {"run_in_background": True} if background else {}
    return Tool("Bash", {"command": command, "description": "Run a command", **extra})


def agent(prompt: str, background: bool = False) -> Tool:
    """A subagent; put a scripted keyword in `prompt` to decide what it does."""
    return Tool(
        "Agent",
        {
            "description": "Side task",
            "prompt": prompt,
            "subagent_type": "general-purpose",
            "run_in_background": background,
        },
    )


def question(*texts: str) -> Tool:
    options = [{"label": c, "description": f"Pick {c}"} for c in ("Red", "Blue")]
    questions = [
        {"question": text, "header": f"Q{n}", "multiSelect": False, "options": options}
        for n, text in enumerate(texts, 1)
    ]
    return Tool("AskUserQuestion", {"questions": questions})
