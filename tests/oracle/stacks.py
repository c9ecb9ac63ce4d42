#!/usr/bin/env python3
"""Checks our stacks against a trace of Hadoop's ResourceManager. docs/stacks.md has the rule."""

import argparse
import json
import os
import shlex
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import frames
import tapes
from tapes import Json

LEAVE = "<"

# The oracle has no threads or sockets, and does the work of these outermost frames itself.
STOOD_IN_FOR = {
    "ResourceManager.main",
    "EventDispatcher$EventProcessor.run",
    "AbstractYarnScheduler$UpdateThread.work",
    "SchedulingMonitor$PolicyInvoker.run",
    "AdminService.addToClusterNodeLabels",
    "AdminService.replaceLabelsOnNode",
}
# The oracle has no NodeManagers to call, so it does not run the launcher.
THREADS_NOT_RUN = ("ApplicationMaster Launcher", "ApplicationMasterLauncher #")
# The oracle does the work of Hadoop's own object for each of these threads, and so knows its name.
THREADS_NAMED = ("RM ", "SchedulerEventDispatcher", "Ping Checker", "FSPreemptionThread")
# Two steps of such a kind are two invocations of their innermost frame.
ONCE_EACH = {"transition", "allocated", "reserved", "token-issued", "handler-registered", "expired", "admitted"}


@dataclass(frozen=True)
class Moment:
    """Hadoop is in the last of these frames, in the invocation with this number."""

    stack: tuple[str, ...]
    invocation: int


def moments(trace: list[str]) -> Iterator[Moment]:
    """One for each time that a frame is entered or returned to."""
    open_frames: list[Moment] = []
    for number, frame in enumerate(trace):
        if frame == LEAVE:
            open_frames.pop()
        else:
            open_frames.append(Moment((*(open_frames[-1].stack if open_frames else ()), frame), number))
        if open_frames:
            yield open_frames[-1]


def is_within(ours: list[str], theirs: tuple[str, ...]) -> bool:
    """Whether both end in the same frame, and ours leaves frames out at most."""
    rest = iter(theirs)
    return ours[-1] == theirs[-1] and all(frame in rest for frame in ours)


def traceable(step: Json) -> list[str]:
    """The part of a step's stack that the oracle runs, with its thread as the outermost frame if that can be told."""
    if step["thread"].startswith(THREADS_NOT_RUN):
        return []
    stack: list[str] = step["frames"][1:] if set(step["frames"][:1]) & STOOD_IN_FOR else step["frames"]
    return [f"thread {step['thread']}", *stack] if step["thread"].startswith(THREADS_NAMED) else stack


@dataclass
class Tally:
    steps: int = 0
    found: int = 0
    untraced_steps: int = 0
    frames: set[str] = field(default_factory=set)
    faults: Counter[str] = field(default_factory=Counter)
    examples: dict[str, str] = field(default_factory=dict)

    def fault(self, what: str, example: str) -> None:
        self.faults[what] += 1
        self.examples.setdefault(what, example)

    def check_unit(self, steps: list[Json], trace: list[str], where: str) -> None:
        """Each step must be found in the trace, no earlier than the step before it."""
        theirs = list(moments(trace))
        taken: set[tuple[str, int]] = set()
        now = 0
        before = "nothing"
        for step in steps:
            ours, kind = traceable(step), step["fact"]
            if not ours:
                self.untraced_steps += 1
                continue
            self.steps += 1
            for index in range(now, len(theirs)):
                if is_within(ours, theirs[index].stack) and (kind, theirs[index].invocation) not in taken:
                    self.found += 1
                    now = index
                    before = kind
                    taken.update([(kind, theirs[index].invocation)] if kind in ONCE_EACH else [])
                    self.frames.update(ours)
                    break
            else:
                is_earlier = any(is_within(ours, moment.stack) for moment in theirs)
                fault = f"is not in Hadoop's trace{f' after {before}' if is_earlier else ''}"
                nearest = next((" > ".join(it.stack) for it in theirs if it.stack[-1] == ours[-1]), "is not called")
                self.fault(f"{kind} {fault}\n  ours: {' > '.join(ours)}", f"{where}; in Hadoop: {nearest}")

    def check_tape(self, command: str, tape: tapes.Tape, name: str) -> None:
        calls = "".join(tapes.line(call) for call, _ in tape)
        output = subprocess.run(shlex.split(command), input=calls, capture_output=True, text=True, check=True).stdout
        for number, ((_, answer), line) in enumerate(zip(tape, output.splitlines(), strict=True), 1):
            units, trace, where = json.loads(line), answer["trace"], f"{name}:{number}"
            if "error" in answer and not any(trace):
                continue  # The call was refused before it reached a ResourceManager.
            if len(units) != len(trace):
                self.fault("the call leads to another number of events; check.py shows the difference", where)
                continue
            for steps, unit in zip(units, trace, strict=True):
                self.check_unit(steps, unit, where)
                for frame in STOOD_IN_FOR.intersection(unit):
                    self.fault(f"the oracle does run {frame}", where)


class Tracer:
    """Replays tapes on one oracle, which is started when the first needs it."""

    def __init__(self) -> None:
        self.oracle: tapes.Recorder | None = None

    def traced(self, tape: tapes.Tape) -> tapes.Tape:
        if all("trace" in answer for _, answer in tape):
            return tape
        if self.oracle is None:
            os.environ["ORACLE_FRAMES"] = str(frames.LINES)
            self.oracle = tapes.Recorder()
        answers = [self.oracle(**call) for call, _ in tape]
        kept: list[Json] = [{key: answer[key] for key in ("error", "trace") if key in answer} for answer in answers]
        return [(call, answer) for (call, _), answer in zip(tape, kept, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", help="such as 'yarn-playground rm --stacks'")
    parser.add_argument("tapes", nargs="+", type=Path, help="tapes or folders; a tape without a trace needs Java")
    parser.add_argument("--save", type=Path, metavar="FOLDER", help="write each tape there with its trace")
    parser.add_argument("--unseen", action="store_true", help="list the frames that no stack on these tapes has")
    args = parser.parse_args()
    paths = [path for given in args.tapes for path in (sorted(given.rglob("*.jsonl*")) if given.is_dir() else [given])]
    tally, tracer = Tally(), Tracer()
    for path in paths:
        tape = tracer.traced(tapes.read(path))
        if args.save:
            tapes.write(args.save / path.parent.name / path.name, tape)
        tally.check_tape(args.command, tape, f"{path.parent.name}/{path.name}")
    for fault, count in tally.faults.most_common():
        print(f"{count} times: {fault}\n  first at {tally.examples[fault]}")
    if args.unseen:
        print("Not on these tapes:", *sorted(frames.used()[0] - tally.frames))
    seen = sum(not frame.startswith("thread ") for frame in tally.frames)
    print(
        f"{len(paths)} tapes: {tally.found} of {tally.steps} stacks are in Hadoop's trace, "
        f"with {seen} different frames; {tally.untraced_steps} more steps have no frame that the oracle runs"
    )
    sys.exit(bool(tally.faults) or not tally.steps)


if __name__ == "__main__":
    main()
