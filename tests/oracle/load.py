#!/usr/bin/env python3
"""Writes the calls of a busy cluster, for `--time`. They do not depend on the answers.

Unmanaged masters ask for one-slot containers, about nine tenths of the cluster between them; every
few seconds the oldest are killed and as many new ones arrive, so the scheduler never idles.
"""

import argparse
import sys
from collections import deque

import tapes

FAIR_SCHEDULER = "org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler"
SLOTS_PER_NODE = 16
TASKS_PER_APP = 72
LEAVES = [f"root.p{parent}.q{parent}{leaf}" for parent in range(5) for leaf in range(10)]


def start(scheduler: str) -> tapes.Json:
    parents = sorted({leaf.split(".")[1] for leaf in LEAVES})
    children = {parent: [leaf.split(".")[2] for leaf in LEAVES if leaf.split(".")[1] == parent] for parent in parents}
    if scheduler == "fair":
        queues = "".join(
            f'<queue name="{parent}">' + "".join(f'<queue name="{leaf}"/>' for leaf in names) + "</queue>"
            for parent, names in children.items()
        )
        site = {
            "yarn.resourcemanager.scheduler.class": FAIR_SCHEDULER,
            "yarn.scheduler.fair.assignmultiple": True,
        }
        return {"yarn-site": site, "fair-scheduler": f"<allocations>{queues}</allocations>"}
    conf: tapes.Json = {"root.queues": ",".join(parents), "per-node-heartbeat.maximum-offswitch-assignments": 4}
    for parent, names in children.items():
        conf |= {f"root.{parent}.queues": ",".join(names), f"root.{parent}.capacity": 20}
    for leaf in LEAVES:
        conf |= {f"{leaf}.capacity": 10, f"{leaf}.user-limit-factor": 4, f"{leaf}.minimum-user-limit-percent": 50}
    return {"capacity-scheduler": {f"yarn.scheduler.capacity.{key}": value for key, value in conf.items()}}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scheduler", choices=["capacity", "fair"])
    parser.add_argument("nodes", type=int)
    parser.add_argument("--seconds", type=int, default=60)
    args = parser.parse_args()

    def call(op: str, **fields: object) -> None:
        sys.stdout.write(tapes.line({"op": op} | fields))

    call("start", **start(args.scheduler))
    for node in range(args.nodes):
        call("register_node", node=f"n{node}", rack=f"/r{node // 40}", size=[SLOTS_PER_NODE * 2048, SLOTS_PER_NODE])
    concurrent, submitted = args.nodes // 5, 0
    running: deque[int] = deque()
    for _ in range(args.seconds):
        call("advance", ms=1000)
        for _ in range(max(1, concurrent // 10)):
            if len(running) >= concurrent:
                app = running.popleft()
                call("kill", app=str(app), user=f"u{app % 97}")
            submitted += 1
            running.append(submitted)
            call("submit", app=str(submitted), user=f"u{submitted % 97}", queue=LEAVES[submitted * 7 % len(LEAVES)])
            call("register_am", attempt=f"{submitted}.1")
            call("allocate", attempt=f"{submitted}.1", ask=[{"priority": 1, "size": [2048, 1], "count": TASKS_PER_APP}])
        if args.scheduler == "fair":
            call("update_shares")
        for node in range(args.nodes):
            call("heartbeat", node=f"n{node}")
        for app in running:
            call("allocate", attempt=f"{app}.1")


if __name__ == "__main__":
    main()
