#!/usr/bin/env python3
"""Turns a file of calls, one a line, into a tape of what Hadoop answers to them. A folder of such files becomes a
folder of tapes, recorded by one JVM for each release."""

import argparse
import json
import subprocess
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import tapes
from tapes import Json, Tape


def read_calls(path: Path) -> list[Json]:
    calls = [json.loads(text) for text in path.read_text().splitlines()]
    if not calls:
        sys.exit(f"{path}: no calls")
    return calls


def check_answers(path: Path, tape: Tape) -> None:
    for number, (call, answer) in enumerate(tape, 1):
        if "crash" in answer:
            sys.exit(f"{path}:{number}: Hadoop crashed in {call['op']}: {answer['crash']}")
        # Every later call would be refused too, and such a tape proves nothing.
        if call["op"] == "start" and "error" in answer:
            sys.exit(f"{path}:{number}: Hadoop refused to start: {answer['error']}")


def record(runs: dict[Path, list[Json]], flags: list[str]) -> Iterator[tuple[Path, Tape]]:
    lines = "".join(tapes.line(call) for calls in runs.values() for call in calls)
    done = subprocess.run([tapes.ORACLE, *flags], input=lines, stdout=subprocess.PIPE, text=True)
    answers = map(json.loads, done.stdout.splitlines())
    for path, calls in runs.items():
        tape = list(zip(calls, islice(answers, len(calls)), strict=False))
        check_answers(path, tape)
        if len(tape) != len(calls):
            sys.exit(f"{path}: the oracle answered {len(tape)} of {len(calls)} calls, status {done.returncode}")
        yield path, tape
    if done.returncode:
        sys.exit(f"the oracle ended with status {done.returncode}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("calls", type=Path, help="as written by `yarn-playground run --calls`")
    parser.add_argument("tape", type=Path)
    parser.add_argument("--words", action="store_true", help="keep Hadoop's log, exceptions and diagnostics too")
    args = parser.parse_args()
    is_folder = args.calls.is_dir()
    runs = {path: read_calls(path) for path in (sorted(args.calls.glob("*.jsonl")) if is_folder else [args.calls])}
    if not runs:
        sys.exit(f"{args.calls}: no files of calls")
    for release in tapes.RELEASES:
        of_release = {path: calls for path, calls in runs.items() if tapes.release(calls[0]) == release}
        flags = ["--hadoop", release, *(["--words"] if args.words else [])]
        for path, tape in record(of_release, flags) if of_release else []:
            tapes.write(args.tape / path.name if is_folder else args.tape, tape)


if __name__ == "__main__":
    main()
