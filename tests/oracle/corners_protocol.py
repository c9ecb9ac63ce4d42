"""Families for the corners of the masters' and nodes' behaviour that families.py does not reach."""

from collections.abc import Callable
from random import Random

from families import CS, RM, SHORT_TIMEOUTS, capacity, capacity_admission, extend, fair, fifo, one_queue, some
from world import Plan

YARN = "yarn.resourcemanager."
HANDLER = YARN + "placement-constraints.handler"


def any_scheduler(random: Random) -> Plan:
    return random.choice([one_queue, capacity, capacity, fair, fifo])(random)


def with_faults(random: Random, plan: Plan) -> Plan:
    return extend(plan, "faults", yarn=SHORT_TIMEOUTS) if random.random() < 0.7 else plan


def updates_corners(random: Random) -> Plan:
    """Refused updates, increases that expire, and updates amid faults."""
    yarn = some(random, YARN, {"auto-update.containers": [True]}, 0.2)
    plan = extend(with_faults(random, any_scheduler(random)), "updates", "odd-updates", yarn=yarn)
    plan.task_seconds = 30
    return plan


def placement_corners(random: Random) -> Plan:
    """Every handler under every scheduler, with faults, odd requests and listed processors."""
    yarn = {HANDLER: random.choice(["placement-processor"] * 4 + ["scheduler"] * 4 + ["disabled", "unknown"])}
    options = {"algorithm.iterator": ["POPULAR_TAGS"], "retry-attempts": [1, 2]}
    yarn |= some(random, YARN + "placement-constraints.", options)
    listed = [RM + "scheduler.constraint.processor.PlacementConstraintProcessor", RM + "DefaultAMSProcessor", "no.Such"]
    yarn |= some(random, YARN, {"application-master-service.processors": listed[:1] * 3 + listed}, 0.25)
    return extend(with_faults(random, any_scheduler(random)), "placement", "odd-requests", yarn=yarn)


def restart_corners(random: Random) -> Plan:
    """Restarts amid faults, moves, updates and constraints; without preserved work, and without recovery."""
    yarn = {
        YARN + "recovery.enabled": random.random() < 0.9,
        YARN + "work-preserving-recovery.enabled": random.random() < 0.8,
        YARN + "work-preserving-recovery.scheduling-wait-ms": 2000,
        HANDLER: random.choice(["placement-processor", "scheduler"]),
    }
    yarn |= some(random, YARN, {"state-store.max-completed-applications": [1]}, 0.2)
    traits = [trait for trait in ("move", "updates", "placement") if random.random() < 0.3]
    return extend(with_faults(random, any_scheduler(random)), "restart", *traits, yarn=yarn)


def restart_admission(random: Random) -> Plan:
    """Recovery into queues that are full, stopped or gone; applications' own ACLs; resource profiles."""
    yarn = {
        YARN + "recovery.enabled": True,
        YARN + "work-preserving-recovery.scheduling-wait-ms": 2000,
        YARN + "resource-profiles.enabled": True,
    }
    plan = extend(capacity_admission(random), "restart", "app-acls", "priorities", yarn=yarn)
    plan.start["resource-profiles"] = '{"default": {"memory-mb": 2048, "vcores": 2}}'
    plan.refreshes = [it for it in plan.refreshes if it["capacity-scheduler"][CS + "root.default.capacity"] != 99]
    return plan


FAMILIES: dict[str, Callable[[Random], Plan]] = {
    "updates-corners": updates_corners,
    "placement-corners": placement_corners,
    "restart-corners": restart_corners,
    "restart-admission": restart_admission,
}
