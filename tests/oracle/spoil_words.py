#!/usr/bin/env python3
"""Shows that check_words.py can fail: spoils our answers to a tape in several ways, each of which it must notice."""

import argparse
import json
import sys
from collections import Counter
from pathlib import Path

import tapes
from check import replay
from check_words import first_differences
from tapes import Json


def replaced(answers: list[Json], old: str, new: str) -> list[Json]:
    spoilt: list[Json] = json.loads(json.dumps(answers).replace(old, new))
    return spoilt


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", help="for example 'target/release/yarn-playground rm'")
    parser.add_argument("tape", type=Path, help="one with a refused kill and a master that waits for the AM limit")
    args = parser.parse_args()
    tape = tapes.read(args.tape)
    answers = replay(f"{args.command} --words", [tape])[0]
    faults = [
        ("a word", "lines", replaced(answers, "State change from", "State changed from")),
        ("a time", "lines", replaced(answers, "22:13:21,", "22:13:22,")),
        ("a level", "lines", replaced(answers, " WARN ", " INFO ")),
        ("a number", "lines", replaced(answers, "memorySeconds=", "memorySeconds=1")),
        ("the order", "lines", [answer | {"log": answer["log"][::-1]} for answer in answers]),
        ("a missing line", "lines", [answer | {"log": answer["log"][:-1]} for answer in answers]),
        ("a repeated line", "lines", [answer | {"log": answer["log"] + answer["log"][-1:]} for answer in answers]),
        ("an exception's class", "exceptions", replaced(answers, "java.security.", "org.apache.hadoop.security.")),
        ("a space", "diagnostics", replaced(answers, "exceeded.  Details", "exceeded. Details")),
    ]
    missed = [what for what, kind, spoilt in faults if kind not in first_differences(tape, spoilt, Counter())]
    for what in missed:
        print(f"the check does not notice {what}")
    print(f"{len(faults) - len(missed)}/{len(faults)} faults noticed")
    return int(bool(missed or first_differences(tape, answers, Counter())))


if __name__ == "__main__":
    sys.exit(main())
