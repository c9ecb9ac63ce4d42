"""Families for the corners of preemption that families.py does not reach."""

from collections.abc import Callable
from random import Random

from families import (
    CS,
    PREEMPTION,
    SHORT_TIMEOUTS,
    Tree,
    capacity,
    capacity_labels,
    capacity_modes,
    capacity_queues,
    elements,
    extend,
    fair,
    leaves,
    some,
    tree,
)
from world import Plan

FAIR = "yarn.scheduler.fair."
WITHIN = PREEMPTION + "intra-queue-preemption."
BY_PRIORITY = CS + "ordering-policy.priority-utilization.underutilized-preemption."
RECOVERY = {
    "yarn.resourcemanager.recovery.enabled": True,
    "yarn.resourcemanager.work-preserving-recovery.scheduling-wait-ms": 2000,
}


def disturbed(random: Random, plan: Plan) -> Plan:
    traits = [trait for trait in ("faults", "move", "restart", "locality") if random.random() < 0.3]
    return extend(plan, *traits, yarn=RECOVERY | (SHORT_TIMEOUTS if "faults" in traits else {}))


def monitored(random: Random, plan: Plan) -> Plan:
    yarn = {
        "yarn.resourcemanager.scheduler.monitor.enable": True,
        PREEMPTION + "max_wait_before_kill": random.choice([3000, 6000]),
    }
    options = {
        "total_preemption_per_round": [0.3, 1.0],
        "natural_termination_factor": [0.5, 1.0],
        "max_ignored_over_capacity": [0, 0.3],
    }
    yarn |= some(random, PREEMPTION, options, 0.7)
    plan.start["capacity-scheduler"] |= {
        key: 20 for key in plan.start["capacity-scheduler"] if key.endswith(".user-limit-factor")
    }
    plan.task_seconds, plan.seconds = 150, 75
    return extend(plan, "preemption", yarn=yarn, queues={CS + "user-limit-factor": 20})


def within_queues(random: Random) -> Plan:
    """Few queues and many applications, so that users and priorities compete."""
    parents: Tree = {"root": ["default", "etl"]}
    plan = monitored(random, capacity(random, parents))
    options = {
        "preemption-order-policy": ["priority_first"],
        "minimum-threshold": [0.1, 1.0],
        "max-allowable-limit": [0.5, 1.0, 3.0],
        "conservative-drf": [False],
    }
    yarn = {WITHIN + "enabled": True, "yarn.cluster.max-application-priority": 5} | some(random, WITHIN, options, 0.6)
    conf = {CS + "maximum-am-resource-percent": 0.5}
    for leaf in leaves(parents):
        conf |= some(random, f"{CS}{leaf}.", {"minimum-user-limit-percent": [10, 25, 50]}, 0.8)
        conf |= some(random, f"{CS}{leaf}.", {"ordering-policy": ["fair"]})
    conf |= some(random, CS + "root.", {"etl.intra-queue-preemption.disable_preemption": [True]}, 0.2)
    plan.apps = 10
    return extend(plan, "priorities", yarn=yarn, queues=conf)


def selectors(random: Random, parents: Tree | None = None) -> Plan:
    """The optional ways of picking containers, amid refreshes and faults."""
    parents = parents or tree(random)
    plan = monitored(random, capacity(random, parents))
    options = {
        "select_based_on_reserved_containers": [True],
        "additional_res_balance_based_on_reserved_containers": [True],
        "preemption-to-balance-queue-after-satisfied.enabled": [True],
        "preemption-to-balance-queue-after-satisfied.max-wait-before-kill": [0, 6000],
        "conservative-drf": [True],
        "intra-queue-preemption.enabled": [True],
    }
    yarn = some(random, PREEMPTION, options) | some(random, PREEMPTION, {"observe_only": [True]}, 0.05)
    paths = [*parents, *leaves(parents)]
    conf = some(random, CS, {f"{path}.disable_preemption": [True, False] for path in paths}, 0.15)
    if random.random() < 0.5:
        conf |= {CS + "root.ordering-policy": "priority-utilization", BY_PRIORITY + "enabled": True}
        conf |= {BY_PRIORITY + "reserved-container-delay-ms": 2000}
        conf |= some(random, CS, {f"{path}.priority": [1, 2, 3] for path in paths}, 0.7)
    extend(plan, yarn=yarn, queues=conf)
    change = capacity_queues(random, parents)
    change = {key: value for key, value in change.items() if key.endswith(".capacity")}
    plan.refreshes = [{"capacity-scheduler": plan.start["capacity-scheduler"] | change}]
    return disturbed(random, plan)


def names(random: Random) -> Plan:
    """Containers without their queue's path: its short name is shared, or the placement processor made them."""
    parents = {"root": ["default", "etl", "ml"], "root.etl": ["jobs", "daily"], "root.ml": ["jobs", "models"]}
    plan = selectors(random, parents)
    plan.queues = leaves(parents)
    if random.random() < 0.3:
        extend(plan, "placement", yarn={"yarn.resourcemanager.placement-constraints.handler": "placement-processor"})
    return plan


def partitions(random: Random) -> Plan:
    """Labels, weights, absolute resources and queues created on demand."""
    plan = monitored(random, random.choice([capacity_labels, capacity_labels, capacity_modes])(random))
    return extend(plan, yarn=some(random, WITHIN, {"enabled": [True], "max-allowable-limit": [1.0]}))


def starvation(random: Random) -> Plan:
    """Timeouts that queues set for themselves, masters that are spared, reloads and faults."""
    parents = tree(random)
    timeouts = {"minSharePreemptionTimeout": [0, 3], "fairSharePreemptionTimeout": [0, 1, 5]}
    own = timeouts | {"fairSharePreemptionThreshold": [0.3, 1, 2], "allowPreemptionFrom": [True, True, False]}
    defaults = {"defaultMinSharePreemptionTimeout": [2], "defaultFairSharePreemptionTimeout": [2]}
    top = elements(some(random, "", defaults | {"fairSharePreemptionTimeout": [1, 8]}, 0.6))
    plan = fair(random, top, own | {"maxRunningApps": [2, 4]}, parents)
    plan.refreshes = [{"fair-scheduler": fair(random, top, own, parents).start["fair-scheduler"]}]
    options = {
        "preemption.cluster-utilization-threshold": [0, 0.5],
        "waitTimeBeforeNextStarvationCheck": [0, 3000],
        "am.preemption": [False, True],
        f"am.preemption.{random.choice(plan.queues)}": [False, True],
    }
    yarn = {FAIR + "preemption": True, FAIR + "waitTimeBeforeKill": random.choice([0, 2000, 5000])}
    plan.queues.append("root.new")
    plan.task_seconds, plan.nodes = 80, 4
    return disturbed(random, extend(plan, "preemption", yarn=yarn | some(random, FAIR, options, 0.7)))


FAMILIES: dict[str, Callable[[Random], Plan]] = {
    "preemption-within": within_queues,
    "preemption-selectors": selectors,
    "preemption-names": names,
    "preemption-partitions": partitions,
    "preemption-starvation": starvation,
}
