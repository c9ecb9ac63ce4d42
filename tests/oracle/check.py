#!/usr/bin/env python3
"""Replays tapes through a command and compares its answers with Hadoop's."""

import argparse
import json
import shlex
import subprocess
import sys
from collections import defaultdict
from itertools import islice
from pathlib import Path

import tapes
from tapes import Json, Tape

SECONDS_PER_FAMILY = 600


def canonical(value: object) -> object:
    """Drops empty members and sorts lists of ids, names and objects. Sizes keep their order."""
    if isinstance(value, dict):
        members = {key: canonical(item) for key, item in value.items()}
        return {key: item for key, item in members.items() if item not in (None, [], {})}
    if isinstance(value, list) and not all(isinstance(item, int) for item in value):
        return sorted(map(canonical, value), key=lambda item: json.dumps(item, sort_keys=True))
    return value


def compared(answer: Json, events: bool, watched: bool) -> object:
    error = answer.get("error")
    transitions = (answer.get("transitions") or {}) if watched else {}
    return canonical(
        {
            **{key: answer.get(key) for key in ("reply", "placed", "launcher", "crash")},
            **{key: " / ".join(answer.get(key) or []) or None for key in ("events", "invalid") if events},
            "transitions": {name: " / ".join(chain) for name, chain in transitions.items()},
            "error": error if not error or error.startswith(("Application", "Invalid")) else "refused",
        }
    )


def differences(expected: object, actual: object, path: str = "") -> list[str]:
    if isinstance(expected, dict) and isinstance(actual, dict):
        return [
            d for key in expected | actual for d in differences(expected.get(key), actual.get(key), f"{path}/{key}")
        ]
    return [] if expected == actual else [f"{path}: Hadoop {json.dumps(expected)}, here {json.dumps(actual)}"]


def replay(command: str, family: list[Tape]) -> list[list[Json]]:
    """The answers to each tape. One process serves them all; if it fails, each gets its own."""
    calls = "".join(tapes.line(call) for tape in family for call, _ in tape)
    done = subprocess.run(
        shlex.split(command), input=calls, stdout=subprocess.PIPE, text=True, timeout=SECONDS_PER_FAMILY, check=False
    )
    answers = [json.loads(text) for text in done.stdout.splitlines()]
    if done.returncode == 0 and len(answers) == sum(map(len, family)):
        rest = iter(answers)
        return [list(islice(rest, len(tape))) for tape in family]
    if len(family) > 1:
        return [replay(command, [tape])[0] for tape in family]
    return [[*answers[: len(family[0]) - 1], {"crash": f"exit status {done.returncode} after {len(answers)} answers"}]]


def first_difference(tape: Tape, answers: list[Json], events: bool, watched: bool) -> tuple[int, list[str]]:
    # The playground's events are those of the latest release.
    events = events and bool(tape) and tapes.release(tape[0][0]) == tapes.LATEST
    for index, ((_, expected), actual) in enumerate(zip(tape, answers, strict=False)):
        found = differences(compared(expected, events, watched), compared(actual, events, watched))
        if found:
            return index, found
    return len(tape), []


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", help="for example 'target/release/yarn-playground rm'")
    parser.add_argument("tapes", nargs="+", type=Path, help="tapes, or folders of them")
    way = parser.add_mutually_exclusive_group()
    way.add_argument(
        "--events", action="store_true", help="also compare the events that each call dispatched, in order"
    )
    way.add_argument(
        "--unwatched", action="store_true", help="pass this flag on; the answers then have no transitions to compare"
    )
    parser.add_argument("--quiet", action="store_true", help="totals only")
    args = parser.parse_args()
    command = args.command + (" --unwatched" if args.unwatched else "")
    families = defaultdict(list)
    for given in args.tapes:
        for path in sorted(given.rglob("*.jsonl*")) if given.is_dir() else [given]:
            families[path.parent.name].append(path)
    whole = total = 0
    for name, paths in families.items():
        family = [tapes.read(path) for path in paths]
        exact = agreed = 0
        for path, tape, answers in zip(paths, family, replay(command, family), strict=False):
            index, found = first_difference(tape, answers, args.events, not args.unwatched)
            exact, agreed = exact + (not found), agreed + index
            if found and not args.quiet:
                print(f"{path}:{index + 1}: {tapes.line(tape[index][0])[:300].strip()}", *found[:4], sep="\n    ")
        print(f"{name}: {exact}/{len(paths)} tapes exact, {agreed}/{sum(map(len, family))} calls before a difference")
        whole, total = whole + exact, total + len(paths)
    print(f"{whole}/{total} tapes exact")
    return int(whole < total or not total)


if __name__ == "__main__":
    sys.exit(main())
