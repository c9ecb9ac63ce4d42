"""Families that mix what the others keep apart."""

from collections.abc import Callable
from random import Random

from corners_preemption import RECOVERY, disturbed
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
    leaves,
    move_fair,
    placement,
    some,
)
from tapes import Json
from world import Plan


def faults_under_fair(random: Random) -> Plan:
    plan = random.choice([fair, fair_admission, move_fair])(random)
    return extend(plan, "faults", "mistakes", yarn=SHORT_TIMEOUTS)


def preemption_with_moves(random: Random) -> Plan:
    return extend(random.choice([capacity_preemption, fair_preemption])(random), "move")


def crowded_moves(random: Random) -> Plan:
    """Few leaves with little room for masters, so that moved applications wait while they hold containers."""
    parents = {"root": ["default", "etl", "ml"]}
    plan = capacity(random, parents)
    conf: Json = {}
    for leaf in leaves(parents):
        conf |= some(random, f"{CS}{leaf}.", {"ordering-policy": ["fair"]}, 0.8)
        conf |= some(random, f"{CS}{leaf}.", {"maximum-am-resource-percent": [0.05, 0.1, 0.2]}, 0.8)
        conf |= some(random, f"{CS}{leaf}.", {"ordering-policy.fair.enable-size-based-weight": [True]}, 0.2)
        conf |= some(random, f"{CS}{leaf}.", {"max-parallel-apps": [2, 3]}, 0.15)
    extend(plan, "move", "priorities", yarn={"yarn.cluster.max-application-priority": 5}, queues=conf)
    plan.refreshes = [{"capacity-scheduler": plan.start["capacity-scheduler"]}] * random.randrange(2)
    plan.queues, plan.seconds, plan.task_seconds = plan.queues * 3, 90, 25
    return disturbed(random, plan)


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
    "mixed-crowded-moves": crowded_moves,
    "mixed-labels-locality": labels_with_locality,
    "mixed-larger": larger_cluster,
    "mixed-anything": anything,
}
