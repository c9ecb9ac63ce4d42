#!/usr/bin/env python3
"""Compares our log lines, exceptions and diagnostics with Hadoop's, on tapes that were recorded with --words."""

import argparse
import re
import sys
from collections import Counter, defaultdict
from os.path import commonprefix
from pathlib import Path

import tapes
from check import replay
from tapes import Json, Tape

# Hadoop's lines of these kinds must all be among ours. Of the others, only those that we write are compared.
REQUIRED = re.compile(
    "State change from|Transitioned from|Expired:|Deactivating Node|Accepted application|Added Application Attempt"
    "|activated in queue|maximum-am-resource-percent is insufficient|Assigned container|assignedContainer application"
    "|[Rr]eserved container|unreserved  on node|successfully moved|Preempting container|container preempted,"
    "|OPERATION=(AM Allocated Container|AM Released Container|Register App Master.*SUCCESS)"
    "|OPERATION=(Submit|Kill|Move) Application Request.*SUCCESS|Application Finished - (Succeeded|Killed)"
)
# Hadoop lists a queue's labels in the order of a hash set, and we list them sorted.
LABELS = re.compile(r"(?<=Queue labels=)[^\t]*")
# Hadoop keeps such a text, with its time, until its scheduler looks at the application again.
WAITING = re.compile(r"\[[^]]*\] Application is ")
# How many characters are shown before a difference.
CONTEXT = 60


def comparable(text: str) -> str:
    return LABELS.sub(lambda labels: ",".join(sorted(labels[0].split(","))), text)


class Comparison:
    """Follows one tape, and adds to `counts` what it has compared."""

    def __init__(self, counts: Counter[str]) -> None:
        self.counts = counts
        self.diagnostics: dict[str, str] = {}

    def log(self, hadoop: Json, ours: Json) -> list[str]:
        """Our lines must occur among Hadoop's for the same call, in order."""
        theirs = [comparable(line) for line in hadoop.get("log", [])]
        skipped = []
        for line in ours["log"]:
            if line not in theirs:
                nearest = max(theirs, key=lambda other: len(commonprefix([line, other])), default="")
                return unequal("Hadoop's nearest line from here on", nearest, line)
            skipped += theirs[: theirs.index(line)]
            theirs = theirs[theirs.index(line) + 1 :]
            self.counts["lines"] += 1
        self.counts["lines left out"] += len(skipped + theirs)
        return [f"we do not log: {line!r}" for line in skipped + theirs if REQUIRED.search(line)]

    def exception(self, hadoop: Json, ours: Json) -> list[str]:
        if "exception" not in ours:
            self.counts["exceptions left out"] += "exception" in hadoop
            return []
        self.counts["exceptions"] += 1
        return unequal("exception", hadoop.get("exception", ""), ours["exception"])

    def reports(self, hadoop: Json, ours: Json) -> list[str]:
        """Why a master waits is compared whenever Hadoop writes it. Other diagnostics are compared after every call."""
        written = hadoop.get("diagnostics", {})
        self.diagnostics |= written
        found = []
        for app, text in ours["diagnostics"].items():
            if app in written or not WAITING.match(text):
                found += unequal(f"diagnostics of {app}", self.diagnostics.get(app, ""), text)
            else:
                is_same = WAITING.sub("", comparable(self.diagnostics.get(app, ""))) == WAITING.sub("", text)
                self.counts["kept alike" if is_same else "kept older"] += 1
        for app in (app for app, text in written.items() if text):
            self.counts["diagnostics" if app in ours["diagnostics"] else "diagnostics left out"] += 1
        return found


def unequal(what: str, hadoop: str, ours: str) -> list[str]:
    if comparable(hadoop) == ours:
        return []
    start = max(0, len(commonprefix([hadoop, ours])) - CONTEXT)
    return [f"{what}, from column {start + 1}:", f"Hadoop: {hadoop[start:]!r}", f"we:     {ours[start:]!r}"]


def first_differences(tape: Tape, answers: list[Json], counts: Counter[str]) -> dict[str, list[str]]:
    """The first difference in each kind of text, after the number of its call."""
    if not any("log" in answer for _, answer in tape):
        return {"tape": ["it was recorded without --words"]}
    if "crash" in answers[-1]:
        return {"tape": [answers[-1]["crash"]]}
    comparison = Comparison(counts)
    kinds = {"lines": comparison.log, "exceptions": comparison.exception, "diagnostics": comparison.reports}
    first: dict[str, list[str]] = {}
    for number, ((_, hadoop), ours) in enumerate(zip(tape, answers, strict=True), 1):
        for kind, compare in kinds.items():
            if found := compare(hadoop, ours):
                counts[f"calls with other {kind}"] += 1
                first.setdefault(kind, [f"call {number}", *found[:3]])
    return first


def run_differences(log: Path, answers: list[Json]) -> dict[str, list[str]]:
    """A run's own log must consist of the lines that have been compared call by call."""
    compared = "".join(f"{line}\n" for answer in answers for line in answer["log"])
    return {} if log.read_text() == compared else {"run": [f"{log} does not have the lines that `rm --words` gives"]}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", help="for example 'target/release/yarn-playground rm'")
    parser.add_argument("tapes", nargs="+", type=Path, help="tapes, or folders of them")
    parser.add_argument("--logs", type=Path, help="a folder with NAME.log from `run --hadoop-log` for each tape NAME")
    args = parser.parse_args()
    families = defaultdict(list)
    for given in args.tapes:
        for path in sorted(given.rglob("*.jsonl*")) if given.is_dir() else [given]:
            families[path.parent].append(path)
    counts: Counter[str] = Counter()
    exact = total = 0
    for paths in families.values():
        family = [tapes.read(path) for path in paths]
        for path, tape, answers in zip(paths, family, replay(f"{args.command} --words", family), strict=True):
            found = first_differences(tape, answers, counts)
            if args.logs and not found:
                found = run_differences(args.logs / f"{path.name.split('.')[0]}.log", answers)
            for kind, lines in found.items():
                print(f"{path}: {kind}:", "\n    ".join(lines))
            exact, total = exact + (not found), total + 1
    for kind in ("lines", "exceptions", "diagnostics"):
        differing, left_out = counts[f"calls with other {kind}"], counts[f"{kind} left out"]
        print(f"{kind}: {counts[kind]} compared, {differing} calls with a difference, {left_out} of Hadoop's left out")
    print(f"waits between Hadoop's writes: {counts['kept alike']} alike but for the time, {counts['kept older']} not")
    print(f"{exact}/{total} tapes exact")
    return int(exact < total or not counts["lines"])


if __name__ == "__main__":
    sys.exit(main())
