#!/usr/bin/env python3
"""Checks the frames that the oracle cannot run against Hadoop's source jars. docs/stacks.md has the rule."""

import argparse
import json
import sys
from itertools import pairwise
from pathlib import Path

import frames
import sources
import stacks


def reaches(caller: str, callee: str, methods: dict[str, sources.Method]) -> bool:
    """Whether `caller` calls a method of the callee's name, itself or through other methods of its file."""
    neighbours = [(name.split(".")[1], it) for name, it in methods.items() if it.path == methods[caller].path]
    called = set(methods[caller].calls)
    while more := {call for name, method in neighbours if name in called for call in method.calls} - called:
        called |= more
    return callee.split(".")[1] in called


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("steps", nargs="+", type=Path, help="files that `run --steps` has written")
    args = parser.parse_args()
    current, old = frames.declared()
    faults = [] if frames.LINES.read_text() == frames.table(current, old) else ["lines.txt is stale; run frames.py"]
    pairs = set()
    for path in args.steps:
        for step in map(json.loads, path.read_text().splitlines()):
            is_old = "hadoop" in step
            is_run = not (is_old or step["process"] == "master" or step["thread"].startswith(stacks.THREADS_NOT_RUN))
            for caller, callee in pairwise(step["frames"]):
                if not is_run or caller in stacks.STOOD_IN_FOR:
                    pairs.add((caller, callee, is_old))
    for caller, callee, is_old in sorted(pairs):
        if not reaches(caller, callee, old if is_old else current):
            faults.append(f"{caller} does not call {callee}{' in Hadoop 2.6' if is_old else ''}")
    print(*faults, f"{len(pairs)} calls from one frame to the next, {len(faults)} faults", sep="\n")
    sys.exit(bool(faults) or not pairs)


if __name__ == "__main__":
    main()
