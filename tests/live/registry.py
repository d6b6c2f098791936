"""Collects scenario functions from files."""

from __future__ import annotations

import runpy
from collections.abc import Callable
from pathlib import Path

from stage import Stage

Scenario = Callable[[Stage], None]
ALL: dict[str, Scenario] = {}
SLOW: set[str] = set()
NEEDS_CTS: set[str] = set()
TOPIC: dict[str, str] = {}  # the stem of the file that holds each scenario


def scenario(function: Scenario) -> Scenario:
    if function.__name__ in ALL:
        raise ValueError(f"two scenarios are named {function.__name__}")
    ALL[function.__name__] = function
    return function


def slow_scenario(function: Scenario) -> Scenario:
    """A scenario that runs only when named or with --slow."""
    SLOW.add(function.__name__)
    return scenario(function)


def cts_scenario(function: Scenario) -> Scenario:
    """A scenario that drives cts or a tmux client, so `record` and `--without` leave it out."""
    NEEDS_CTS.add(function.__name__)
    return scenario(function)


def slow_cts_scenario(function: Scenario) -> Scenario:
    SLOW.add(function.__name__)
    return cts_scenario(function)


def load(path: Path) -> list[str]:
    """Registers the scenarios in `path` and returns their names."""
    known = len(ALL)
    runpy.run_path(str(path))
    names = list(ALL)[known:]
    TOPIC.update(dict.fromkeys(names, path.stem))
    return names
