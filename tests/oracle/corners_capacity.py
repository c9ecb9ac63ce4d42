"""Families for the corners of the Capacity scheduler's behaviour that families.py does not reach."""

import json
from collections.abc import Callable
from random import Random

from families import (
    CS,
    DOMINANT,
    RM,
    SHORT_TIMEOUTS,
    Tree,
    capacity,
    capacity_queues,
    extend,
    fair,
    fifo,
    leaves,
    shares,
    some,
    tree,
)
from tapes import Json
from world import USERS, Plan

ACLS = {"yarn.acl.enable": True, "yarn.admin.acl": "dave"}
LABELS = {"yarn.node-labels.enabled": True}
LEGACY_MODE = CS + "legacy-queue-mode.enabled"
FLEXIBLE = "auto-queue-creation-v2."
RECOVERY = {
    "yarn.resourcemanager.recovery.enabled": True,
    "yarn.resourcemanager.work-preserving-recovery.scheduling-wait-ms": 2000,
}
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


def unsettle(random: Random, plan: Plan) -> Plan:
    """Adds moves, and one other kind of disturbance."""
    trait, yarn = random.choice([("faults", SHORT_TIMEOUTS), ("restart", RECOVERY), ("updates", {}), ("locality", {})])
    return extend(plan, "move", trait, yarn=yarn)


def label_shares(random: Random, parents: Tree, suffix: str) -> Json:
    """Each label goes to some children of each queue that has it."""
    conf: Json = {}
    reach = {"root": "xy"}
    for parent, names in parents.items():
        for index, name in enumerate(names):
            path = f"{parent}.{name}"
            reach[path] = "".join(label for label in reach[parent] if index == 0 or random.random() < 0.7)
            if reach[path] != reach[parent] or random.random() < 0.3:
                conf[f"{CS}{path}.accessible-node-labels"] = ",".join(reach[path]) or " "
            conf |= some(random, f"{CS}{path}.", {"default-node-label-expression": [*reach[path], " "]}, 0.2)
        for label in reach[parent]:
            holders = [name for name in names if label in reach[f"{parent}.{name}"]]
            for name, share in zip(holders, shares(random, len(holders)), strict=True):
                prefix = f"{CS}{parent}.{name}.accessible-node-labels.{label}."
                conf[prefix + "capacity"] = f"{share}{suffix}"
                options = {"maximum-capacity": [share, 80, 0], "maximum-am-resource-percent": [0.1, 0.7]}
                conf |= some(random, prefix, options, 0.25)
    return conf


def partitions(random: Random) -> Plan:
    """Labels that only some queues may use, with limits of their own, while all else goes on."""
    parents, suffix = tree(random), random.choice(["", "", "w"])
    plan = capacity(random, parents)
    base = plan.start["capacity-scheduler"]
    base |= {key: f"{share}{suffix}" for key, share in base.items() if key.endswith(".capacity")}
    plan.refreshes = [{"capacity-scheduler": base | label_shares(random, parents, suffix)} for _ in range(2)]
    options = {"allow-non-exclusive-allocation": [True], "default-node-label-expression": ["x"]}
    yarn = LABELS | some(random, "yarn.resourcemanager.node-labels.am.", options, 0.2)
    yarn |= some(random, "yarn.resourcemanager.", {"am-scheduling.node-blacklisting-enabled": [True]})
    plan.nodes, plan.apps = 7, 14
    return unsettle(random, extend(plan, "labels", yarn=yarn, queues=label_shares(random, parents, suffix)))


def ignored_labels(random: Random) -> Plan:
    """Labels under the schedulers that do not know them, or switched off."""
    build = random.choice([fair, fair, fifo, capacity])
    return extend(build(random), "labels", yarn={} if build is capacity else LABELS)


def amounts(random: Random) -> Plan:
    """Every way to write a capacity and a maximum, in both queue modes. Hadoop refuses a good part of them."""
    pick, parents, is_legacy = random.choice, tree(random), random.random() < 0.5

    def size(path: str, factor: int = 1) -> str:
        units = factor * (random.randint(6, 30) if path.count(".") == 1 else random.randint(1, 4))
        return pick([f"[memory={units * 1024},vcores={units}]", f"[memory={units}Gi, vcores={units * 2}]"])

    def vector() -> str:
        parts = [f"memory={pick(['20%', '45.5%', '3w', '1w', '8192'])}", f"vcores={pick(['30%', '2w', '6'])}"]
        return f"[{','.join(parts[: pick([1, 2, 2, 2])])}]"

    def layout() -> Json:
        conf: Json = {}
        usual = pick(["percent", "weight", "size", "size"])
        for parent, names in parents.items():
            for name, share in zip(names, shares(random, len(names)), strict=True):
                path = f"{parent}.{name}"
                forms = {"percent": share, "weight": f"{share / 10}w", "size": size(path), "vector": vector()}
                conf[f"{CS}{path}.capacity"] = forms[usual if is_legacy and random.random() < 0.95 else pick([*forms])]
                maxima = [70, -1, size(path, 2), size(path, 3), "[memory=60%,vcores=20]"]
                conf |= some(random, f"{CS}{path}.", {"maximum-capacity": maxima}, 0.3)
        return conf

    plan = capacity(random, parents)
    base = {key: value for key, value in plan.start["capacity-scheduler"].items() if not key.endswith("capacity")}
    base |= {LEGACY_MODE: is_legacy} | some(random, CS, {"global-queue-max-application": [40]}, 0.2)
    plan.start["capacity-scheduler"] = base | layout()
    plan.refreshes = [{"capacity-scheduler": base | layout()} for _ in range(2)]
    return unsettle(random, extend(plan, yarn=some(random, "", {LEGACY_MODE: [is_legacy]}, 0.7)))


def flexible(random: Random) -> Plan:
    """Queues made on demand from templates, by submissions and by mapping rules."""
    parents, is_legacy = tree(random), random.random() < 0.7
    base = capacity_queues(random, parents, lambda _, share: f"{share // 5}w") | {LEGACY_MODE: is_legacy}
    base |= {f"{CS}{path}.{FLEXIBLE}enabled": True for path in parents if random.random() < 0.85}
    base |= {CS + "root.queues": ",".join([*parents["root"], "people"]), CS + "root.people.capacity": "4w"}
    base |= {f"{CS}root.people.{FLEXIBLE}enabled": True, CS + "root.acl_administer_queue": "dave"}
    base |= some(random, CS, {"root.acl_submit_applications": [" "], f"{FLEXIBLE}maximum-queue-depth": [1, 3]}, 0.3)
    rules = ["u:%user:people.%user", "g:ops:root.people.%primary_group.%user", "u:bob:root.people.fixed"]
    base |= some(random, CS, {"queue-mappings": rules, "root.people.one.user-limit-factor": [2]}, 0.7)

    def templates() -> Json:
        conf: Json = {}
        options: Json = {"capacity": ["2w", "5w"], "maximum-capacity": [40, 70], "max-parallel-apps": [1]}
        options["acl_submit_applications"] = ["alice,bob", " ops", "*"]
        for_leaves = {"user-limit-factor": [1], "maximum-am-resource-percent": [0.2], "ordering-policy": ["fair"]}
        for path in ["root", "root.*", "root.people", "root.people.*", "root.*.*"]:
            prefix = f"{CS}{path}.{FLEXIBLE}"
            conf |= some(random, prefix + "template.", options, 0.2)
            conf |= some(random, prefix + "parent-template.", options, 0.2)
            conf |= some(random, prefix + "leaf-template.", options | for_leaves, 0.2)
        return conf | some(
            random, CS, {f"root.people.{FLEXIBLE}max-queues": [2, 4], "root.people.state": ["STOPPED"]}, 0.15
        )

    made = ["one", "two", "team.one", "team.two", "team.deep.one"]
    names = [f"{random.choice([*parents, 'root.people'])}.{random.choice(made)}" for _ in range(7)]
    names += ["default"] * 3 + ["one", "root.default.one", "root.people.one", "root..one"]
    yarn = {LEGACY_MODE: is_legacy} | (ACLS if random.random() < 0.5 else {})
    plan = Plan({"yarn-site": yarn, "capacity-scheduler": base | templates()}, names, {"acls"})
    plan.refreshes = [{"capacity-scheduler": base | templates()} for _ in range(3)]
    plan.apps = 18
    return unsettle(random, plan)


def managed(random: Random) -> Plan:
    """A managed parent whose guarantee does not cover all its leaves, beside a reservable queue."""
    kind, is_legacy = random.choice(["percent", "size", "labels"]), random.random() < 0.6
    # No node has the last two. They are there for their place in the order of hashes.
    labels = random.sample(["x", "y", "gpu", "ssd"], random.randint(0, 3)) if kind == "labels" else []
    base = {CS + "root.queues": "default,people,plan", CS + "root.plan.reservable": True, LEGACY_MODE: is_legacy}
    for name, share in zip(["default", "people", "plan"], shares(random, 3), strict=True):
        base[f"{CS}root.{name}.capacity"] = f"[memory={share * 512},vcores={share}]" if kind == "size" else share
        base |= {f"{CS}root.{name}.accessible-node-labels.{label}.capacity": share for label in labels}
    base |= {CS + "root.people.auto-create-child-queue.enabled": True, CS + "queue-mappings": "u:%user:people.%user"}
    base |= some(random, CS, {"resource-calculator": [DOMINANT], "root.plan.user-limit-factor": [3]})
    options: Json = {"max-queues": [3], "fail-on-exceeding-parent-capacity": [True]}
    base |= some(random, CS + "root.people.auto-create-child-queue.", options, 0.25)

    def template() -> Json:
        sizes = ["[memory=2048,vcores=2]", "[memory=10240,vcores=8]"]
        prefix = CS + "root.people.leaf-queue-template."
        options: Json = {"user-limit-factor": [3, -1], "maximum-am-resource-percent": [0.5], "maximum-capacity": [60]}
        labelled: Json = {}
        for label in (label for label in labels if random.random() < 0.8):
            labelled[f"accessible-node-labels.{label}.capacity"] = [30, 60]
            options[f"accessible-node-labels.{label}.maximum-capacity"] = [70, 90]
        if "x" in labels:
            options["default-node-label-expression"] = ["x"]
        capacities: list[object] = [*sizes] if kind == "size" else [20, 40, 50, 100]
        return some(random, prefix, options, 0.6) | some(random, prefix, labelled | {"capacity": capacities}, 1)

    names = ["default"] * 6 + ["root.people.bob", "root.people.other", "root.default", "plan", "plan-default"]
    plan = Plan({"yarn-site": {LEGACY_MODE: is_legacy}, "capacity-scheduler": base | template()}, names)
    plan.refreshes = [{"capacity-scheduler": base | template()} for _ in range(2)]
    plan.apps = 16
    if random.random() < 0.6:
        policies = [RM + "scheduler.capacity.QueueManagementDynamicEditPolicy"]
        policies += [RM + "monitor.capacity.ProportionalCapacityPreemptionPolicy"] * random.randint(0, 1)
        monitor = {"enable": True, "policies": ",".join(random.sample(policies, len(policies)))}
        plan.start["yarn-site"] |= {f"yarn.resourcemanager.scheduler.monitor.{key}": it for key, it in monitor.items()}
        plan.traits.add("preemption")
    return unsettle(random, extend(plan, "labels", yarn=LABELS) if kind == "labels" else plan)


def created_priorities(random: Random) -> Plan:
    """Templates that say who may use which priority in the queues made from them."""
    plan = random.choice([flexible, managed])(random)
    options: Json = {"default-application-priority": [2]}
    options["acl_application_max_priority"] = [
        "[user=alice group=ops max_priority=2 default_priority=1]",
        "[user=* max_priority=3 default_priority=3]",
    ]
    prefixes = [
        f"root.{FLEXIBLE}template.",
        f"root.people.{FLEXIBLE}leaf-template.",
        "root.people.leaf-queue-template.",
    ]
    for files in [plan.start, *plan.refreshes]:
        for prefix in [*prefixes, "root.people.bob."]:
            files["capacity-scheduler"] |= some(random, CS + prefix, options, 0.6)
    return extend(plan, "priorities", yarn=ACLS | {"yarn.cluster.max-application-priority": 5})


def odd_values(random: Random) -> Plan:
    """A sound file with a key or two written oddly, to see what starts and what it then means."""
    pick = random.choice
    forms = [["60", "40", "50", "50"], ["3w", "2w", "1w", "1w"], [f"[memory={n}Gi,vcores={n}]" for n in (8, 16, 4, 6)]]
    queues = ["root.default", "root.team", "root.team.a", "root.team.b"]
    conf: Json = {f"{CS}{path}.capacity": text for path, text in zip(queues, pick(forms), strict=True)}
    conf |= {CS + "root.queues": "default,team", CS + "root.team.queues": "a,b"}
    capacities = [
        "0",
        "0w",
        "-1w",
        "2w ",
        " 2w",
        "2W",
        "10001w",
        "1.5w",
        "w",
        "50%",
        "50f",
        "[]",
        "[memory=0,vcores=4]",
    ]
    capacities += ["[memory=2048]", "[memory=2G, vcores=2]", "[memory= 2048]", "[memory=1.5Gi]", "[memory-mb=2048]"]
    capacities += ["[memory=2048MB,vcores=2]", "[memory=2048,disks=2]", " [memory=2048,vcores=1]", "[memory=99999]"]
    capacities += ["[memory=2w,vcores=2w]", "[memory=50%,vcores=50%]", "[memory=x]", "[vcores=2]", "[memory]"]
    options: Json = {
        "capacity": capacities,
        "maximum-capacity": capacities,
        "accessible-node-labels": ["*", "x", "x,y", " "],
        "accessible-node-labels.x": ["50"],
        "accessible-node-labels.x.capacity": ["100", "0", "1w", "[memory=1024,vcores=1]"],
        "accessible-node-labels.x.maximum-capacity": ["-1", "50", "1w"],
        "default-node-label-expression": ["x", "x && y", " "],
        "reservable": [True],
        "auto-create-child-queue.enabled": [True],
        FLEXIBLE + "enabled": [True],
        "leaf-queue-template.capacity": ["200", "1w", "[memory=1024,vcores=1]"],
        "leaf-queue-template.accessible-node-labels.x.capacity": ["10"],
        "allow-zero-capacity-sum": [True],
    }
    path = pick(["root", *queues])
    for _ in range(random.randint(1, 3)):
        key = pick([*options, *["capacity", "maximum-capacity"] * 4])
        conf[f"{CS}{pick([path, path, *queues])}.{key}"] = pick(options[key])
    mode = {LEGACY_MODE: random.random() < 0.6}
    conf |= mode | some(random, CS, {"resource-calculator": [DOMINANT]})
    plan = Plan({"yarn-site": mode, "capacity-scheduler": conf}, ["default", "a", "b"])
    plan.nodes, plan.apps, plan.seconds = 2, 2, 5
    return plan


FAMILIES: dict[str, Callable[[Random], Plan]] = {
    "capacity-mappings": mappings,
    "capacity-guarded-moves": guarded_moves,
    "capacity-refreshes": refreshes,
    "capacity-orders": orders,
    "capacity-partitions": partitions,
    "capacity-amounts": amounts,
    "capacity-flexible": flexible,
    "capacity-managed": managed,
    "capacity-created-priorities": created_priorities,
    "capacity-odd-values": odd_values,
    "ignored-labels": ignored_labels,
}
