#!/usr/bin/env python3
"""Measures what ten times the waiting applications, or the containers of one node, cost in CPU time."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

RUNS = 5
MOST_GROWTH = 15
PACKAGE = "org.apache.hadoop.yarn.server.resourcemanager.scheduler"
SCHEDULERS = {"Capacity": "capacity.CapacityScheduler", "Fair": "fair.FairScheduler", "FIFO": "fifo.FifoScheduler"}
COMMANDS = {"run": ["run", "--until", "2m"], "explain": ["explain", "--until", "2m", "--no-fixes"]}


def configuration(scheduler: str) -> str:
    return f'[config.set]\n"yarn.resourcemanager.scheduler.class" = "{PACKAGE}.{SCHEDULERS[scheduler]}"\n'


def waiting(scheduler: str, has_many_users: bool, apps: int) -> str:
    """Four nodes, on which only a few of the applications can run. Under Fair each user gets a queue."""
    stages = 'stages = [{ duration = "30s" }]'
    if has_many_users:
        listed = ",\n".join(f'{{ name = "a{index}", user = "u{index}", {stages} }}' for index in range(apps))
    else:
        listed = f"{{ count = {apps}, {stages} }}"
    return f"version = 1\nnodes = [{{ count = 4 }}]\napps = [{listed}]\n{configuration(scheduler)}"


def crowded_node(containers: int) -> str:
    """FIFO gives them all to the first node that heartbeats."""
    apps = f'apps = [{{ stages = [{{ count = {containers}, memory = 1, duration = "1m" }}] }}]'
    smallest = '"yarn.scheduler.minimum-allocation-mb" = 1'
    return f'version = 1\nnodes = [{{ memory = "256 GB" }}]\n{apps}\n{configuration("FIFO")}{smallest}\n'


def cpu_seconds(command: list[str | Path]) -> float:
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"{command} failed")
    return usage.ru_utime + usage.ru_stime


def report(name: str, command: list[str], scenario: Callable[[int], str], count: int) -> bool:
    """Prints the medians for `count` and for ten times as many; returns whether the growth is within the limit."""
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, f"{size}.toml") for size in (count, 10 * count)]
        for file in files:
            file.write_text(scenario(int(file.stem)))
        rounds = [[cpu_seconds([*command, file]) for file in files] for _ in range(RUNS)]
    small, large = (statistics.median(seconds) for seconds in zip(*rounds, strict=True))
    is_within: bool = large <= MOST_GROWTH * small
    verdict = "" if is_within else f", over the limit of {MOST_GROWTH}"
    print(f"  {name:32}{small:7.3f} s{large:7.3f} s  {large / small:4.1f} times{verdict}", flush=True)
    return is_within


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the yarn-playground command")
    program = parser.parse_args().program
    verdicts = []
    print(f"1,000 and 10,000 waiting applications; CPU time, the median of {RUNS}")
    for verb, arguments in COMMANDS.items():
        for scheduler in SCHEDULERS:
            for users, has_many_users in ("one user", False), ("a user each", True):
                scenario = partial(waiting, scheduler, has_many_users)
                verdicts.append(report(f"{verb}, {scheduler}, {users}", [program, *arguments], scenario, 1000))
    print("10,000 and 100,000 containers on one node")
    verdicts.append(report("run, FIFO", [program, "run"], crowded_node, 10_000))
    return int(not all(verdicts))


if __name__ == "__main__":
    sys.exit(main())
