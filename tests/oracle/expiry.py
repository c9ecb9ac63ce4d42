"""Families in which nodes are decommissioned, applications outlive their lifetimes, and idle queues are removed."""

from collections.abc import Callable
from random import Random

from corners_preemption import disturbed
from corners_protocol import any_scheduler
from families import CS, RM, capacity, extend, leaves, site, some, tree
from passes import asynchronous
from tapes import Json
from world import Plan, World

FLEXIBLE = "auto-queue-creation-v2."


def decommission(random: Random) -> Plan:
    excluded: dict[str, Json] = {}

    def refresh_nodes(world: World) -> None:
        if random.random() < 0.12:
            name = random.choice(list(world.nodes))
            if len(excluded) > 1 or (excluded and random.random() < 0.4):
                del excluded[random.choice(list(excluded))]
            else:
                excluded[name] = {"node": name} | some(random, "", {"timeout": [-1, 0, 4, 15]}, 0.7)
            world.call("refresh_nodes", exclude=list(excluded.values()), graceful=random.random() < 0.85 or None)
        if world.second % 7 == 0:
            world.call("check_decommissioning")

    plan = any_scheduler(random)
    if "capacity-scheduler" in plan.start and random.random() < 0.3:
        asynchronous(random, plan)
    plan.each_second.append(refresh_nodes)
    yarn = some(random, "yarn.resourcemanager.", {"nodemanager-graceful-decommission-timeout-secs": [8, 20]})
    return disturbed(random, extend(plan, yarn=yarn))


def check_liveness(world: World) -> None:
    if world.second % 3 == 1:
        world.call("check_liveness")


def lifetimes(random: Random) -> Plan:
    parents = tree(random)
    plan = capacity(random, parents) if random.random() < 0.75 else any_scheduler(random)
    if "capacity-scheduler" in plan.start:
        options = {"maximum-application-lifetime": [-1, 0, 12, 25], "default-application-lifetime": [-1, 0, 6, 12]}
        for path in [*parents, *leaves(parents)]:
            extend(plan, queues=some(random, f"{CS}{path}.", options))
    plan.submission = lambda _: some(random, "", {"lifetime": [0, 4, 10, 40]})
    plan.each_second.append(check_liveness)
    return disturbed(random, plan)


def idle_queues(random: Random) -> Plan:
    def check_queues(world: World) -> None:
        if world.second % 4 == 3:
            world.call("check_queues")

    conf: Json = {CS + "root.queues": "default,teams", CS + "root.default.capacity": "1w"}
    conf |= {CS + "root.teams.capacity": "3w", CS + FLEXIBLE + "queue-expiration-time": random.choice([3, 10])}
    conf |= {f"{CS}{path}.{FLEXIBLE}enabled": True for path in ("root", "root.teams")}
    kept = FLEXIBLE + "queue-auto-removal.enable"
    conf |= some(random, CS, {f"root.a.{kept}": [False], f"root.teams.{FLEXIBLE}template.{kept}": [False]}, 0.2)
    yarn = site(random) | {"yarn.resourcemanager.scheduler.monitor.enable": True}
    yarn["yarn.resourcemanager.scheduler.monitor.policies"] = RM + "scheduler.capacity.AutoCreatedQueueDeletionPolicy"
    names = ["default", "root.a", "root.b", "root.teams.c", "root.d.e", "root.d.f", "root.teams.g.h"]
    plan = Plan({"yarn-site": yarn, "capacity-scheduler": conf}, names, apps=14, seconds=100, task_seconds=4)
    plan.refreshes = [{"capacity-scheduler": conf}] * random.randrange(2)
    plan.each_second.append(check_queues)
    return disturbed(random, plan)


FAMILIES: dict[str, Callable[[Random], Plan]] = {
    "decommission": decommission,
    "lifetimes": lifetimes,
    "capacity-idle-queues": idle_queues,
}
