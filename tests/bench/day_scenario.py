#!/usr/bin/env python3
"""Prints the scenario of a day on a shared cluster: 2,000 MapReduce and Spark jobs of 50 users in 25 queues."""

import argparse
import math
from random import Random

NODES = 200
NODES_PER_RACK = 20
JOBS = 2000
USERS = 50
DAY_SECONDS = 24 * 3600
DEPARTMENTS = ["ads", "data", "mail", "search", "shop"]
TEAMS = ["adhoc", "etl", "models", "reports", "tests"]
# Leaves that share a short name would make Capacity give up rounds of preemption.
QUEUES = [f"root.{department}.{department}_{team}" for department in DEPARTMENTS for team in TEAMS]
SCHEDULERS = ["capacity", "fair"]

Settings = dict[str, str | int | float]


def capacity_settings() -> Settings:
    """Equal guarantees, much borrowing, and preemption."""
    own: Settings = {"root.queues": ",".join(DEPARTMENTS), "maximum-am-resource-percent": 0.2}
    own["maximum-applications"] = 100_000
    for department in DEPARTMENTS:
        own[f"root.{department}.queues"] = ",".join(f"{department}_{team}" for team in TEAMS)
        own[f"root.{department}.capacity"] = 100 // len(DEPARTMENTS)
    for queue in QUEUES:
        own[f"{queue}.capacity"] = 100 // len(TEAMS)
        own[f"{queue}.user-limit-factor"] = 15
    settings: Settings = {f"yarn.scheduler.capacity.{key}": value for key, value in own.items()}
    return settings | {"yarn.resourcemanager.scheduler.monitor.enable": "true"}


def fair_settings() -> Settings:
    """Two weights, and preemption after a minute below the fair share."""
    package = "org.apache.hadoop.yarn.server.resourcemanager.scheduler"
    settings: Settings = {
        "yarn.resourcemanager.scheduler.class": f"{package}.fair.FairScheduler",
        "yarn.scheduler.fair.preemption": "true",
        "fair.defaultFairSharePreemptionTimeout": 60,
    }
    return settings | {f"fair.{queue}.weight": 2 if queue.endswith(("etl", "models")) else 1 for queue in QUEUES}


def skewed(random: Random, median: int, spread: float, most: int) -> int:
    """Most are small, and a few are very large."""
    return min(most, math.ceil(median * math.exp(random.gauss(0, spread))))


def job(random: Random, number: int, second: int) -> str:
    tasks = skewed(random, median=100, spread=1.2, most=3000)
    seconds = skewed(random, median=150, spread=0.8, most=1800)
    lines = ["[[apps]]", f'name = "job{number}"', f'at = "{second}s"']
    lines += [f'user = "user{random.randrange(USERS)}"', f'queue = "{random.choice(QUEUES)}"']
    if number % 2 == 0:
        first = f'count = {tasks}, duration = "{seconds}s", memory = "4 GB"'
        last = f'count = {math.ceil(tasks / 10)}, duration = "{2 * seconds}s", memory = "8 GB"'
        lines.append('framework = "mapreduce"')
    else:
        first = f'count = {tasks}, duration = "{seconds}s"'
        last = f'count = {math.ceil(tasks / 2)}, duration = "{seconds}s"'
        lines += ['framework = "spark"', 'executors = { memory = "14 GB", cores = 4, min = 1, max = 100 }']
    return "\n".join([*lines, f"stages = [{{ {first} }}, {{ {last} }}]"])


def rack(number: int, nodes: int) -> str:
    return f'[[nodes]]\nrack = "/rack{number}"\ncount = {nodes}\nmemory = "64 GB"\nvcores = 16'


def scenario(scheduler: str, nodes: int = NODES) -> str:
    """The jobs are the same for any scheduler and any number of nodes."""
    random = Random(1)
    settings = fair_settings() if scheduler == "fair" else capacity_settings()
    settings |= {"yarn.scheduler.maximum-allocation-mb": 32768, "yarn.scheduler.maximum-allocation-vcores": 8}
    parts = ["version = 1", "[config.set]", *(f'"{key}" = "{value}"' for key, value in settings.items())]
    firsts = range(0, nodes, NODES_PER_RACK)
    parts += [rack(number, min(NODES_PER_RACK, nodes - first)) for number, first in enumerate(firsts)]
    arrivals = sorted(random.randrange(DAY_SECONDS) for _ in range(JOBS))
    parts += [job(random, number, second) for number, second in enumerate(arrivals)]
    return "\n".join(parts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scheduler", choices=SCHEDULERS)
    parser.add_argument("--nodes", type=int, default=NODES)
    arguments = parser.parse_args()
    print(scenario(arguments.scheduler, arguments.nodes))


if __name__ == "__main__":
    main()
