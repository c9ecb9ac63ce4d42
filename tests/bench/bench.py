#!/usr/bin/env python3
"""Measures a release build against Hadoop, and prints the ratios. The machine should be otherwise idle."""

import argparse
import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
ORACLE = HERE.parent / "oracle"
NODES = 1000
RUNS = 7
ROUNDS = 5
# What Hadoop's Scheduler Load Simulator took for the workload of sls.toml; see docs/speed.md.
SLS_CPU_SECONDS = 109
SLS_MEGABYTES = 1024

# The containers placed, and the seconds of the best pass.
Pass = tuple[int, float]


@dataclass
class Cost:
    seconds: float
    megabytes: float


def replay(command: list[str], calls: bytes) -> Pass:
    result = json.loads(subprocess.run([*command, "--time"], input=calls, stdout=subprocess.PIPE, check=True).stdout)
    return result["containers"], result["seconds"]


def replay_both(program: str, calls: bytes) -> tuple[Pass, Pass]:
    # A run of ours is so short that a moment's noise would decide it, so several surround Hadoop's.
    ours = [replay([program, "rm"], calls) for _ in range(RUNS)]
    hadoop = replay([str(ORACLE / "oracle"), "--hash-order"], calls)
    ours += [replay([program, "rm"], calls) for _ in range(RUNS)]
    return hadoop, sorted(ours)[RUNS]


def speed_ratio(passes: tuple[Pass, Pass]) -> float:
    hadoop, ours = (containers / seconds for containers, seconds in passes)
    return ours / hadoop


def compare_load(program: str, scheduler: str) -> None:
    calls = subprocess.check_output([sys.executable, "-B", ORACLE / "load.py", scheduler, str(NODES)])
    rounds = [replay_both(program, calls) for _ in range(ROUNDS)]
    rounds.sort(key=speed_ratio)
    for name, (containers, seconds) in zip(("Hadoop", "ours"), rounds[ROUNDS // 2], strict=True):
        print(f"  {scheduler:8}  {name:6}  {containers:,} containers in {seconds:.3f} s")
    least, median, most = (speed_ratio(rounds[index]) for index in (0, ROUNDS // 2, -1))
    print(f"  {scheduler:8}  {median:.0f} times as many a second (from {least:.0f} to {most:.0f})", flush=True)


def run_once(program: str, scenario: str) -> Cost:
    with subprocess.Popen([program, "run", HERE / scenario], stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"{scenario} did not run to a good end")
    unit = 1 if sys.platform == "darwin" else 1024
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * unit / 2**20)


def typical(scenario: str, costs: tuple[Cost, ...]) -> Cost:
    cost = sorted(costs, key=lambda cost: cost.seconds)[len(costs) // 2]
    print(f"  {scenario}: {cost.seconds:.3f} CPU-seconds, {cost.megabytes:.1f} MB", flush=True)
    return cost


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the yarn-playground command")
    program = parser.parse_args().program

    # First, since a child's peak memory is never below its parent's, and the loads make this process larger.
    print(f"Whole runs in turn, the median of {RUNS}")
    scenarios = "sls.toml", "sls-tenfold.toml"
    small, large = zip(*([run_once(program, name) for name in scenarios] for _ in range(RUNS)), strict=True)
    once = typical(scenarios[0], small)
    time, memory = SLS_CPU_SECONDS / once.seconds, SLS_MEGABYTES / once.megabytes
    print(f"    1/{time:.0f} of the time and 1/{memory:.0f} of the memory recorded for Hadoop's SLS")
    tenfold = typical(scenarios[1], large)
    time, memory = tenfold.seconds / once.seconds, tenfold.megabytes / once.megabytes
    print(f"    {time:.1f} times the time and {memory:.1f} times the memory of sls.toml")

    print(f"The ResourceManager alone, on load.py with {NODES:,} nodes; the median of {ROUNDS} rounds")
    for scheduler in "capacity", "fair":
        compare_load(program, scheduler)


if __name__ == "__main__":
    main()
