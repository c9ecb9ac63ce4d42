"""Families in which containers are placed by background passes, or on any node of a partition."""

from collections.abc import Callable
from random import Random

from corners_preemption import disturbed
from families import (
    CS,
    RM,
    capacity,
    capacity_labels,
    capacity_locality,
    capacity_preemption,
    extend,
    fair,
    fair_preemption,
    placement,
    some,
)
from world import Plan, World

BY_USAGE = RM + "scheduler.placement.ResourceUsageMultiNodeLookupPolicy"


def schedule_and_commit(world: World) -> None:
    """Proposals often wait while other calls are made, and so go stale."""
    if world.random.random() < 0.3:
        world.call("schedule", start=world.random.randrange(12))
    if world.random.random() < 0.35:
        world.call("commit", count=world.random.choice([None, None, 1, 3]))


def schedule(world: World) -> None:
    if world.random.random() < 0.3:
        world.call("advance", ms=world.random.choice([5, 40]))
        world.call("schedule")


def asynchronous(random: Random, plan: Plan) -> Plan:
    prefix = CS + "schedule-asynchronously."
    plan.between_calls.append(schedule_and_commit)
    return extend(plan, queues={prefix + "enable": True} | some(random, prefix, {"maximum-pending-backlogs": [3]}, 0.2))


def capacity_async(random: Random) -> Plan:
    bases: list[Callable[[Random], Plan]] = [capacity, capacity_locality, capacity_labels, capacity_preemption]
    bases.append(lambda random: placement(random, "scheduler"))
    return asynchronous(random, random.choice(bases)(random))


def multi_node(random: Random) -> Plan:
    conf = {CS + "multi-node-placement-enabled": True}
    conf |= some(random, CS, {"skip-allocate-on-nodes-with-reserved-containers": [True]})
    if random.random() < 0.85:
        owner = random.choice(["", "", "root.default."])
        conf |= some(random, CS + "multi-node-sorting.policy.", {"names": ["usage"]}, 0.9)
        conf |= some(random, CS + "multi-node-sorting.policy.", {"usage.class": [BY_USAGE]}, 0.98)
        conf |= some(random, CS + owner, {"multi-node-sorting.policy": ["usage"]}, 1)
    return extend(random.choice([capacity, capacity_locality, capacity_preemption])(random), queues=conf)


def fair_continuous(random: Random) -> Plan:
    prefix = "yarn.scheduler.fair."
    delays = {"locality-delay-node-ms": [0, 500, 2500], "locality-delay-rack-ms": [0, 1500]}
    yarn = {prefix + "continuous-scheduling-enabled": True} | some(random, prefix, delays, 0.8)
    plan = extend(random.choice([fair, fair, fair_preemption])(random), yarn=yarn)
    plan.between_calls.append(schedule)
    return disturbed(random, plan)


FAMILIES: dict[str, Callable[[Random], Plan]] = {
    "capacity-async": capacity_async,
    "capacity-async-faults": lambda random: disturbed(random, capacity_async(random)),
    "capacity-multi-node": multi_node,
    "capacity-multi-node-async": lambda random: asynchronous(random, multi_node(random)),
    "fair-continuous": fair_continuous,
}
