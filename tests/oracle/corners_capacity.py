"""Families for the corners of the Capacity scheduler's behaviour that families.py does not reach."""

import json
from collections.abc import Callable
from random import Random

from families import CS, SHORT_TIMEOUTS, Tree, capacity, capacity_queues, extend, leaves, shares, some, tree
from tapes import Json
from world import USERS, Plan

ACLS = {"yarn.acl.enable": True, "yarn.admin.acl": "dave"}
POLICIES = ["specified", "reject", "defaultQueue", "user", "primaryGroup", "secondaryGroup", "primaryGroupUser"]
POLICIES += ["secondaryGroupUser", "applicationName", "setDefaultQueue", "custom"]


def paths(parents: Tree) -> list[str]:
    return [*parents, *leaves(parents)]


def mappings(random: Random) -> Plan:
    """Queues named after users, groups and the application, so that every kind of rule can hit and miss."""
    pick = random.choice
    parents = {"root": ["default", "people", *random.sample(["dev", "ops", "sales", "app", "alice"], 3)]}
    parents["root.people"] = random.sample([*USERS, "app", "ops"], 3)
    for group in parents["root"][2:]:
        if random.random() < 0.4:
            parents[f"root.{group}"] = random.sample(USERS, 2)
    plan = capacity(random, parents)
    targets = ["%user", "people.%user", "%primary_group", "%secondary_group", "%primary_group.%user", "%application"]
    targets += ["root.%secondary_group.%user", "root.people.%secondary_group", "%specified", "%default"]
    targets += [*random.sample(leaves(parents), 3), pick(plan.queues), pick(paths(parents))]

    def rule() -> Json:
        kind, matches = pick([("user", "*")] * 3 + [("user", pick(USERS)), ("group", "dev"), ("group", "ops")])
        if random.random() < 0.15:
            kind, matches = "application", pick(["app", "other", "*", "%application"])
        fields = {"type": kind, "matches": matches, "policy": pick(POLICIES), "customPlacement": pick(targets)}
        options = {"parentQueue": ["root", "people", "root.people"], "create": [True, False]}
        options["fallbackResult"] = ["skip", "reject", "placeDefault"]
        return fields | {"value": pick(targets)} | some(random, "", options)

    def rules() -> Json:
        conf = some(random, CS, {"queue-mappings-override.enable": [True]}, 0.6)
        if random.random() < 0.6:
            text = json.dumps({"rules": [rule() for _ in range(random.randint(2, 6))]})
            return conf | {CS + "mapping-rule-format": "json", CS + "mapping-rule-json": text}
        sources = ["u:alice", "u:bob", "g:ops", "g:sales", "u:%user"]
        conf[CS + "queue-mappings"] = ",".join(f"{source}:{pick(targets)}" for source in random.sample(sources, 2))
        by_name = f"{pick(['app', 'other', '%application'])}:{pick(targets)}"
        return conf | {"yarn.scheduler.queue-placement-rules.app-name": by_name}

    plan.refreshes = [{"capacity-scheduler": plan.start["capacity-scheduler"] | rules()} for _ in range(3)]
    plan.queues += ["default"] * 5 + ["root.people", "root.nowhere"]
    plan.apps, plan.seconds = 24, 30
    return extend(plan, queues=rules())


def parallel_limits(random: Random, parents: Tree) -> Json:
    conf = some(random, CS, {"user.max-parallel-apps": [1, 2], "user.bob.max-parallel-apps": [1, 3]})
    return conf | some(random, CS, {f"{path}.max-parallel-apps": [1, 2, 3] for path in paths(parents)}, 0.3)


def guarded_moves(random: Random) -> Plan:
    parents = tree(random)
    conf = parallel_limits(random, parents)
    conf |= {CS + "root.acl_submit_applications": random.choice([" ", "*"]), CS + "root.acl_administer_queue": "dave"}
    for path in paths(parents)[1:]:
        conf |= some(random, f"{CS}{path}.", {"acl_submit_applications": ["*", "*", "alice,bob", " ops"]}, 0.8)
        options = {
            "acl_administer_queue": ["carol", " dev"],
            "default-application-priority": [2],
            "acl_application_max_priority": [
                "[user=alice group=ops max_priority=2 default_priority=1][user=bob max_priority=9 default_priority=4]",
                "[user=* max_priority=3 default_priority=3]",
            ],
        }
        conf |= some(random, f"{CS}{path}.", options, 0.25)
    plan = extend(capacity(random, parents), "move", "acls", yarn=ACLS, queues=conf)
    plan.queues.append("root.nowhere")
    plan.apps = 14
    return plan


def refreshes(random: Random) -> Plan:
    """Each configuration is an edit of the one before, whether or not Hadoop took that."""
    parents = tree(random)
    plan = extend(capacity(random, parents), "move", queues=parallel_limits(random, parents))
    conf = plan.start["capacity-scheduler"]
    for number in range(12):
        leaf, path = random.choice(leaves(parents)), random.choice(paths(parents)[1:])
        parent, name = path.rsplit(".", 1)
        before, change = dict(parents), {}
        match random.randrange(9):
            case 0 | 1:
                change = {f"{CS}{path}.state": "STOPPED"}
            case 2:
                change = {key: "RUNNING" for key in conf if key.endswith(".state") and random.random() < 0.8}
            case 3:
                parents[parent] = [f"new{number}", *parents[parent]]
            case 4 if parents[parent] != [name] or parent != "root":
                parents[parent] = [other for other in parents[parent] if other != name]
                parents = {key: names for key, names in parents.items() if names and f"{path}." not in f"{key}."}
                change = some(random, CS, {f"{path}.state": ["STOPPED"]}, 0.7)
            case 5:
                parents[leaf] = [f"left{number}", f"right{number}"]
                change = some(random, CS, {f"{leaf}.state": ["STOPPED"]}, 0.7)
            case 6:
                change = parallel_limits(random, parents)
            case _:
                options = {
                    "ordering-policy": ["fifo", "fair"],
                    "user-limit-factor": [1, 5],
                    "maximum-am-resource-percent": [0.1, 0.9],
                    "user-settings.bob.weight": [0.5],
                    "maximum-applications": [2, 20],
                }
                change = some(random, f"{CS}{leaf}.", options)
        layout = {key: value for key, value in capacity_queues(random, parents).items() if f"{CS}root" in key}
        edited = {key: value for key, value in conf.items() if not key.endswith(".queues")} | layout | change
        faults = {"queue-mappings": ["u:alice:nowhere"], f"{leaf}.maximum-allocation-mb": [2048]}
        fault = some(random, CS, faults if parents == before else {"queue-mappings": ["u:alice:nowhere"]}, 0.1)
        plan.refreshes.insert(0, {"capacity-scheduler": edited | fault})
        plan.queues += [path for path in leaves(parents) if path not in leaves(before)]
        conf, parents = (conf, before) if fault else (edited, parents)
    plan.apps, plan.seconds, plan.nodes = 18, 120, 3
    return plan


def orders(random: Random) -> Plan:
    """Queues by priority or without a guarantee, applications by size, and faults among them."""
    parents = tree(random)
    plan = capacity(random, parents)
    conf = some(random, CS, {f"{path}.ordering-policy": ["priority-utilization"] for path in parents}, 0.6)
    conf |= some(random, CS, {f"{path}.priority": [1, 2] for path in paths(parents)[1:]})
    for leaf in random.sample(leaves(parents), 2):
        conf[f"{CS}{leaf}.ordering-policy"] = "fair"
        conf |= some(random, f"{CS}{leaf}.", {"ordering-policy.fair.enable-size-based-weight": [True]}, 0.7)
    if random.random() < 0.5:
        others = parents["root"][1:]
        conf |= {f"{CS}root.default.capacity": 0, f"{CS}root.default.maximum-applications": 10}
        conf |= {f"{CS}root.{name}.capacity": n for name, n in zip(others, shares(random, len(others)), strict=True)}
    if random.random() < 0.6:
        extend(plan, "faults", yarn=SHORT_TIMEOUTS, queues=parallel_limits(random, parents))
    plan.apps = 12
    return extend(plan, queues=conf)


FAMILIES: dict[str, Callable[[Random], Plan]] = {
    "capacity-mappings": mappings,
    "capacity-guarded-moves": guarded_moves,
    "capacity-refreshes": refreshes,
    "capacity-orders": orders,
}
