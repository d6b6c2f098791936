#!/usr/bin/env python3
"""Drives the real Claude Code client through scenarios whose true state is known."""

from __future__ import annotations

import argparse
import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import isolate
import registry
import trim
from checker import WITHOUT, Checker
from pane import ScenarioError, Skipped
from recorder import Recorder
from stage import Observer, Stage

HERE = Path(__file__).resolve().parent


def parse() -> argparse.Namespace:
    common = argparse.ArgumentParser(add_help=False)
    common.add_argument("names", nargs="*", help="scenarios or topics (default: all but the slow ones)")
    common.add_argument("--claude", default=os.environ.get("CLAUDE_BIN"), help="default: $CLAUDE_BIN")
    common.add_argument("--scenarios", type=Path, metavar="FILE", help="add the scenarios in FILE")
    common.add_argument("--only-extra", action="store_true", help="run only those from --scenarios")
    common.add_argument("--slow", action="store_true", help="include the slow scenarios")
    common.add_argument("--jobs", type=positive, default=1, help="scenarios to run at once")
    parser = argparse.ArgumentParser(description=__doc__)
    modes = parser.add_subparsers(dest="mode", required=True)
    modes.add_parser("list", parents=[common], help="print scenario names")
    record = modes.add_parser("record", parents=[common], help="write one trace per scenario")
    record.add_argument("--out", type=Path, default=HERE.parents[1] / "target/traces", metavar="DIR")
    check = modes.add_parser("check", parents=[common], help="test a built checkout of cts")
    check.add_argument("--checkout", type=Path, required=True, metavar="DIR")
    check.add_argument("--without", choices=WITHOUT, help="withhold one source of evidence from cts")
    check.add_argument("--at-least", type=positive, metavar="N", help="succeed when N checkpoints pass")
    trimmer = modes.add_parser("trim", help="cut recorded traces down to what a replay needs")
    trimmer.add_argument("traces", nargs="+", type=Path, metavar="TRACE")
    trimmer.add_argument("--out", type=Path, default=HERE.parent / "traces", metavar="DIR")
    parser.set_defaults(without=None, at_least=None)
    return parser.parse_args()


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def select(args: argparse.Namespace) -> list[str]:
    own = [name for path in sorted(HERE.glob("scenarios/*.py")) for name in registry.load(path)]
    if args.scenarios and not args.scenarios.is_file():
        sys.exit(f"rig: no such file: {args.scenarios}")
    extra = registry.load(args.scenarios) if args.scenarios else []
    if unknown := set(args.names) - set(registry.ALL) - set(registry.TOPIC.values()):
        sys.exit(f"rig: no such scenario: {', '.join(sorted(unknown))}")
    names = extra if args.only_extra else own + extra
    if args.names:
        names = [name for name in registry.ALL if registry.TOPIC[name] in args.names]
    if not args.slow:
        names = [name for name in names if name not in registry.SLOW]
    if args.mode == "record" or args.without:
        names = [name for name in names if name not in registry.NEEDS_CTS]
    names += [name for name in args.names if name in registry.ALL and name not in names]
    return names or sys.exit("rig: no scenario selected")


def run(name: str, args: argparse.Namespace) -> list[bool]:
    """Runs one scenario. A scenario that breaks off counts as one failure."""
    results: list[bool] = []

    def report(label: str, problem: str | None) -> None:
        results.append(problem is None)
        line = f"FAIL {name} {label}: {problem}" if problem else f"ok   {name} {label}"
        print(line + "\n", end="", flush=True)

    def observe(stage: Stage) -> Observer:
        if args.mode == "record":
            return Recorder(stage, args.out / f"{name}.jsonl")
        return Checker(stage, args.checkout.resolve(), report, args.without)

    stage = Stage(Path(args.claude), observe)
    try:
        registry.ALL[name](stage)
        if args.mode == "record":
            report("recorded", None)
        elif not results:
            report("ran to its end", None)
    except Skipped as cause:
        print(f"skip {name}: {cause}\n", end="", flush=True)
    except ScenarioError as error:
        report("broke off", str(error).replace("\n", "\n     | "))
    finally:
        stage.close()
    return results


def main() -> int:
    args = parse()
    if args.mode == "trim":
        for trace in args.traces:
            trim.write(trace, args.out / trace.name)
        return 0
    args.slow |= args.mode == "list"
    names = select(args)
    if args.mode == "list":
        print("\n".join(name + " (slow)" * (name in registry.SLOW) for name in names))
        return 0
    claude = shutil.which(args.claude or "") or sys.exit("rig: set CLAUDE_BIN or --claude to the client")
    if args.mode == "check":
        for part in ("claude-plugin", "target/release/cts"):
            if not (args.checkout / part).exists():
                sys.exit(f"rig: {args.checkout / part} is missing")
    isolate.enter(["--claude", os.path.abspath(claude)])
    with ThreadPoolExecutor(args.jobs) as pool:
        topics: dict[str, list[bool]] = {}
        for name, some in zip(names, pool.map(lambda name: run(name, args), names), strict=True):
            topics.setdefault(registry.TOPIC[name], []).extend(some)
    results = [ok for some in topics.values() for ok in some]
    if args.without:
        for topic, some in topics.items():
            print(f"{topic}: {sum(some)} of {len(some)}")
        print(f"score without {args.without}: {sum(results)} of {len(results)}")
    print(f"{results.count(True)} passed, {results.count(False)} failed")
    needed = args.at_least or (0 if args.without else len(results))
    return 0 if sum(results) >= needed else 1


if __name__ == "__main__":
    sys.exit(main())
