"""Generates transcripts in the client's format, about a tenth of each conversation."""

from __future__ import annotations

import json
import os
import random
import time
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Any

# Each is said in one conversation in a hundred. The last is in tool output alone.
RARE, JAPANESE, UNSAID = "quokka", "端数処理", "axolotl"
COMMON = "function"
_SYLLABLES = "ta ri on in voi ce ro un ding de ploy st ag er ror te st con fig par se ca che ly al"
_KANA = "請求書の金額を確認して修正しますテストが失敗した原因は設定です"


class Writer:
    def __init__(self, seed: int, prose: str | None) -> None:
        self.random = random.Random(seed)
        syllables = _SYLLABLES.split()
        words = ["".join(self.random.choices(syllables, k=self.random.randint(1, 4))) for _ in range(8000)]
        words += ["the", "a", "to", "of", COMMON, "**note**", "`code`", "\n\n", "\n- "] * 150
        words += ["".join(self.random.choices(_KANA, k=9)) for _ in range(200)]
        self.prose = prose or " ".join(self.random.choices(words, k=400_000))
        lines = (
            f'{n:6}\t  {" ".join(self.random.choices(words[:8000], k=6))}("x");\n' for n in range(60_000)
        )
        self.code = "".join(lines)

    def some(self, text: str, mean: int) -> str:
        length = min(int(self.random.expovariate(1 / mean)) + 20, len(text) // 2)
        start = self.random.randrange(len(text) - length)
        return text[start : start + length]

    def turn(self, extra: str) -> Iterator[tuple[str, Any, dict[str, Any]]]:
        yield "user", self.some(self.prose, 300) + extra, {}
        for _ in range(self.random.randint(1, 5)):
            call = {"type": "tool_use", "id": "t", "name": "Read", "input": {"file_path": "/src/main.rs"}}
            yield "assistant", [{"type": "text", "text": self.some(self.prose, 500)}], {}
            yield "assistant", [call], {}
            output = self.some(self.code, 3500) + UNSAID
            content = [{"type": "text", "text": output}] if self.random.random() < 0.2 else output
            result = {"type": "tool_result", "tool_use_id": "t", "content": content}
            yield "user", [result], {"toolUseResult": {"stdout": output}}
        yield "assistant", [{"type": "text", "text": self.some(self.prose, 900)}], {}

    def transcript(self, home: Path, number: int, size: float, at: float) -> None:
        session = str(uuid.UUID(int=self.random.getrandbits(128)))
        cwd = home / "src" / f"project{number % 60}"
        folder = home / ".claude/projects" / "".join(c if c.isalnum() else "-" for c in str(cwd))
        for path in cwd, folder:
            path.mkdir(parents=True, exist_ok=True)
        stamp = time.strftime("%Y-%m-%dT%H:%M:%S.000Z", time.gmtime(at))
        base = {"isSidechain": False, "cwd": str(cwd), "sessionId": session, "gitBranch": "main"}
        planted = f" {RARE} {JAPANESE}" * (number % 100 == 50)
        with (folder / f"{session}.jsonl").open("wb") as out:
            out.write(json.dumps({"type": "ai-title", "aiTitle": f"Task {number}"}).encode() + b"\n")
            while out.tell() < size or planted:
                extra, planted = (planted, "") if out.tell() > size / 2 else ("", planted)
                for kind, content, more in self.turn(extra):
                    message = {"role": kind, "content": content}
                    line = (
                        base | {"type": kind, "message": message, "uuid": session, "timestamp": stamp} | more
                    )
                    out.write(json.dumps(line, ensure_ascii=False, separators=(",", ":")).encode() + b"\n")
        os.utime(out.name, (at, at))


def generate(home: Path, files: int, total_bytes: int, prose: str | None = None, seed: int = 1) -> None:
    """Sizes follow a long-tailed spread, as real ones do. Conversation 0 is the newest."""
    writer = Writer(seed, prose)
    weights = [writer.random.lognormvariate(0, 1.3) for _ in range(files)]
    scale = total_bytes / sum(weights)
    for number, weight in enumerate(weights):
        writer.transcript(home, number, weight * scale - 12_000, time.time() - 3600 * (number + 1))
