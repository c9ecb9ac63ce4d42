"""Families that mix what the others keep apart."""

from collections.abc import Callable
from random import Random

from corners_preemption import RECOVERY
from families import (
    CS,
    SHORT_TIMEOUTS,
    capacity,
    capacity_labels,
    capacity_locality,
    capacity_preemption,
    extend,
    fair,
    fair_admission,
    fair_preemption,
    fifo,
    move_fair,
    placement,
    some,
)
from world import Plan


def faults_under_fair(random: Random) -> Plan:
    plan = random.choice([fair, fair_admission, move_fair])(random)
    return extend(plan, "faults", "mistakes", yarn=SHORT_TIMEOUTS)


def preemption_with_moves(random: Random) -> Plan:
    return extend(random.choice([capacity_preemption, fair_preemption])(random), "move")


def labels_with_locality(random: Random) -> Plan:
    delays = {"node-locality-delay": [-1, 0, 2, 5], "rack-locality-additional-delay": [0, 3]}
    return extend(capacity_labels(random), "locality", queues=some(random, CS, delays, 0.6))


def larger_cluster(random: Random) -> Plan:
    plan = random.choice([capacity_locality, capacity_labels, fair, fair_preemption])(random)
    plan.nodes, plan.apps, plan.seconds = random.randint(25, 45), 40, 30
    return plan


def anything(random: Random) -> Plan:
    """Any scheduler, with a random half of the behaviours that do not depend on it."""
    bases: list[Callable[[Random], Plan]] = [
        fifo,
        capacity,
        capacity_labels,
        capacity_preemption,
        fair,
        fair_preemption,
    ]
    bases.append(lambda random: placement(random, random.choice(["placement-processor", "scheduler"])))
    plan = random.choice(bases)(random)
    traits = [trait for trait in ("faults", "move", "restart", "locality", "updates") if random.random() < 0.5]
    return extend(plan, *traits, yarn=RECOVERY | (SHORT_TIMEOUTS if "faults" in traits else {}))


FAMILIES: dict[str, Callable[[Random], Plan]] = {
    "mixed-fair-faults": faults_under_fair,
    "mixed-preemption-moves": preemption_with_moves,
    "mixed-labels-locality": labels_with_locality,
    "mixed-larger": larger_cluster,
    "mixed-anything": anything,
}
