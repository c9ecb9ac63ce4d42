#!/usr/bin/env python3
"""Turns a file of calls, one a line, into a tape of what Hadoop answers to them."""

import argparse
import json
import subprocess
import sys
from pathlib import Path

import tapes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("calls", type=Path, help="as written by `yarn-playground run --calls`")
    parser.add_argument("tape", type=Path)
    args = parser.parse_args()
    calls = [json.loads(text) for text in args.calls.read_text().splitlines()]
    if not calls:
        sys.exit(f"{args.calls}: no calls")
    done = subprocess.run([tapes.ORACLE], input="".join(map(tapes.line, calls)), stdout=subprocess.PIPE, text=True)
    answers = [json.loads(text) for text in done.stdout.splitlines()]
    tape = list(zip(calls, answers, strict=False))
    for number, (call, answer) in enumerate(tape, 1):
        if "crash" in answer:
            sys.exit(f"{args.calls}:{number}: Hadoop crashed in {call['op']}: {answer['crash']}")
        # Every later call would be refused too, and such a tape proves nothing.
        if call["op"] == "start" and "error" in answer:
            sys.exit(f"{args.calls}:{number}: Hadoop refused to start: {answer['error']}")
    if done.returncode or len(answers) != len(calls):
        sys.exit(f"{args.calls}: the oracle answered {len(answers)} of {len(calls)} calls, status {done.returncode}")
    tapes.write(args.tape, tape)


if __name__ == "__main__":
    main()
