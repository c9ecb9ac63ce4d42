#!/usr/bin/env python3
"""Measures a day on a shared cluster in CPU time: against an earlier build, and with ten times the nodes."""

import argparse
import statistics
import sys
import tempfile
from pathlib import Path

from day_scenario import NODES, SCHEDULERS, scenario
from growth import cpu_seconds

ROUNDS = 5
LEAST_SPEEDUP = 4
MOST_GROWTH = 2


def report(scheduler: str, program: str, earlier: str) -> bool:
    """Prints the medians; returns whether both ratios are within their limits."""
    with tempfile.TemporaryDirectory() as folder:
        day, tenfold = Path(folder, "day.toml"), Path(folder, "tenfold.toml")
        day.write_text(scenario(scheduler))
        tenfold.write_text(scenario(scheduler, 10 * NODES))
        runs = [(earlier, day), (program, day), (program, tenfold)]
        rounds = [[cpu_seconds([command, "run", file]) for command, file in runs] for _ in range(ROUNDS)]
    before, now, larger = (statistics.median(seconds) for seconds in zip(*rounds, strict=True))
    is_fast: bool = before >= LEAST_SPEEDUP * now
    scales: bool = larger <= MOST_GROWTH * now
    print(f"  {scheduler:8}  {NODES:5,} nodes, earlier {before:6.2f} s")
    verdict = "" if is_fast else f", under the limit of {LEAST_SPEEDUP}"
    print(f"  {scheduler:8}  {NODES:5,} nodes, now     {now:6.2f} s  {before / now:.1f} times as fast{verdict}")
    verdict = "" if scales else f", over the limit of {MOST_GROWTH}"
    print(f"  {scheduler:8}  {10 * NODES:5,} nodes, now     {larger:6.2f} s  {larger / now:.1f} times as long{verdict}")
    return is_fast and scales


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the yarn-playground command")
    parser.add_argument("earlier", help="the same, built from an earlier commit")
    arguments = parser.parse_args()
    print(f"A day of 2,000 jobs; CPU time, the median of {ROUNDS}", flush=True)
    verdicts = [report(scheduler, arguments.program, arguments.earlier) for scheduler in SCHEDULERS]
    return int(not all(verdicts))


if __name__ == "__main__":
    sys.exit(main())
