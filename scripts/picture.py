#!/usr/bin/env python3
"""Draws docs/picker.svg from the screen of the running demo."""

from __future__ import annotations

import html
import os
import re
import subprocess
import tempfile
import time
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
COLUMNS, LINES = 132, 37
CELL_WIDTH, CELL_HEIGHT, MARGIN = 8.4, 18, 14
BACKGROUND, FOREGROUND = "#1b1d23", "#d7dae0"
PALETTE = ["#1b1d23", "#f07178", "#98c379", "#e5c07b", "#61afef", "#d888f0", "#56c2d0", "#d7dae0"]


@dataclass(frozen=True)
class Pen:
    colour: str = FOREGROUND
    bold: bool = False
    dim: bool = False


def indexed(index: int) -> str:
    if index < 16:
        return PALETTE[index % 8]
    cube = [(index - 16) // step % 6 for step in (36, 6, 1)]
    levels = [8 + 10 * (index - 232)] * 3 if index >= 232 else [level and 55 + 40 * level for level in cube]
    return "#" + bytes(levels).hex()


def restyle(pen: Pen, parameters: str) -> Pen:
    codes = iter(int(code or 0) for code in parameters.split(";"))
    for code in codes:
        if code in (38, 48):
            colour = (
                indexed(next(codes)) if next(codes) == 5 else "#" + bytes(next(codes) for _ in "rgb").hex()
            )
            pen = replace(pen, colour=colour) if code == 38 else pen
        elif code == 0:
            pen = Pen()
        elif code in (1, 2, 22):
            pen = replace(
                pen, bold=code == 1 or (pen.bold and code == 2), dim=code == 2 or (pen.dim and code == 1)
            )
        elif code == 39 or code // 10 in (3, 9):
            pen = replace(pen, colour=FOREGROUND if code == 39 else PALETTE[code % 10])
    return pen


def cells(screen: str) -> Iterator[tuple[int, int, str, Pen]]:
    pen = Pen()
    for y, line in enumerate(screen.split("\n")):
        x = 0
        for parameters, character in re.findall(r"\x1b\[([0-9;]*)m|(.)", line):
            if not character:
                pen = restyle(pen, parameters)
                continue
            yield x, y, character, pen
            x += 2 if unicodedata.east_asian_width(character) in "WF" else 1


def svg(screen: str) -> str:
    """The inside of the popup. Each character is placed by itself, so no font can break the grid."""
    everything = list(cells(screen))
    left, top = next((x, y) for x, y, character, _ in everything if character == "┌")
    right, bottom = next((x, y) for x, y, character, _ in reversed(everything) if character == "┘")
    runs: dict[tuple[int, Pen], list[tuple[float, str]]] = {}
    for x, y, character, pen in everything:
        if left < x < right and top < y < bottom and not character.isspace():
            runs.setdefault((y - top, pen), []).append((MARGIN + (x - left - 1) * CELL_WIDTH, character))
    width = 2 * MARGIN + (right - left - 1) * CELL_WIDTH
    height = 2 * MARGIN + (bottom - top - 1) * CELL_HEIGHT
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width:g} {height}" font-size="14"'
        ' font-family="Menlo, DejaVu Sans Mono, Consolas, monospace">',
        f'<rect width="100%" height="100%" rx="8" fill="{BACKGROUND}"/>',
    ]
    for (line, pen), run in runs.items():
        places = " ".join(f"{x:g}" for x, _ in run)
        style = ' font-weight="bold"' * pen.bold + ' opacity="0.6"' * pen.dim
        text = html.escape("".join(character for _, character in run))
        y = MARGIN + line * CELL_HEIGHT - 4
        parts.append(f'<text x="{places}" y="{y}" fill="{pen.colour}"{style}>{text}</text>')
    return "\n".join([*parts, "</svg>\n"])


def demo_screen() -> str:
    with tempfile.TemporaryDirectory() as scratch:

        def tmux(*args: str) -> str:
            argv = ["tmux", "-u", "-f", "/dev/null", "-S", f"{scratch}/socket", *args]
            env = os.environ | {"LC_ALL": "C.UTF-8", "NO_COLOR": ""}
            return subprocess.run(argv, env=env, check=True, stdout=subprocess.PIPE, text=True).stdout

        tmux("new-session", "-d", "-x", str(COLUMNS), "-y", str(LINES), "sh", str(ROOT / "scripts/demo.sh"))
        try:
            deadline = time.monotonic() + 900  # the demo may have to build first
            while not all(text in tmux("capture-pane", "-p") for text in ("% context", "Do you want")):
                if time.monotonic() > deadline:
                    raise SystemExit("picture.py: the demo did not show the picker")
                time.sleep(0.2)
            return tmux("capture-pane", "-pe")
        finally:
            tmux("kill-server")


if __name__ == "__main__":
    (ROOT / "docs/picker.svg").write_text(svg(demo_screen()), encoding="utf-8")
