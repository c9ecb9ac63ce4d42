"""Families for the corners of the Fair scheduler's behaviour that families.py does not reach."""

from collections.abc import Callable
from random import Random

from families import SHORT_TIMEOUTS, Tree, elements, extend, fair, leaves, some, tree
from tapes import Json
from world import Plan

FAIR = "yarn.scheduler.fair."
ACLS = ["*", " ", "alice,bob", " ops", "carol dev", "dave"]
GROUP_QUEUES = '<queue name="dev" type="parent"><maxChildResources>8192 mb, 6 vcores</maxChildResources></queue>'


def queues_xml(parents: Tree, options: Callable[[str], Json], path: str = "root") -> str:
    children = "".join(queues_xml(parents, options, f"{path}.{name}") for name in parents.get(path, []))
    kind = ' type="parent"' if parents.get(path) == [] else ""
    return f'<queue name="{path.rsplit(".", maxsplit=1)[-1]}"{kind}>{elements(options(path))}{children}</queue>'


def with_file(plan: Plan, draw: Callable[[], str], refreshes: int = 0) -> Plan:
    """Replaces the plan's allocation file, and draws others to reload."""
    first, *later = [{"fair-scheduler": f"<allocations>{draw()}</allocations>"} for _ in range(refreshes + 1)]
    plan.start |= first
    plan.refreshes = later
    return plan


def fair_acls(random: Random) -> Plan:
    parents = tree(random)

    def options(path: str) -> Json:
        if path == "root":
            return some(random, "", {"aclSubmitApps": [" ", "alice"], "aclAdministerApps": [" ", "dave"]}, 0.9)
        return some(random, "", {"aclSubmitApps": ACLS, "aclAdministerApps": ACLS}, 0.6)

    plan = with_file(fair(random, parents=parents), lambda: queues_xml(parents, options), 2)
    plan.queues += [*plan.queues, "default", f"{random.choice(list(parents))}.new"]
    plan.apps = 14
    return extend(plan, "acls", "move", yarn={"yarn.acl.enable": random.random() < 0.7, "yarn.admin.acl": "carol"})


def fair_rules(random: Random) -> Plan:
    def rule(name: str, attributes: str = "", parent: str = "") -> str:
        return f'<rule name="{name}" {attributes}>{parent}</rule>'

    def parent_rule() -> str:
        name = random.choice(["specified", "primaryGroup", "secondaryGroupExistingQueue", "default"])
        return rule(name, random.choice(['create="false"', 'queue="dev"', 'queue="teams.all"', ""]))

    def draw() -> str:
        passing = [
            rule("specified", random.choice(["", 'create="false"'])),
            rule("user", 'create="false"'),
            rule("primaryGroup", 'create="no"'),
            rule("secondaryGroupExistingQueue"),
            rule("secondaryGroupExistingQueue", parent=rule("default", 'queue="teams"')),
            rule("nestedUserQueue", parent=rule("secondaryGroupExistingQueue")),
            rule("nestedUserQueue", parent=rule("specified", 'create="false"')),
            rule(random.choice(["user", "primaryGroup"]), 'create="false"', parent_rule()),
            rule("default", 'queue="missing" create="false"'),
        ]
        last = [
            rule("default", random.choice(["", 'queue="root.ops"', 'queue="dev"', 'queue="a.b.c"', 'queue=".x"'])),
            rule("nestedUserQueue", parent=parent_rule()),
            rule("primaryGroup", parent=random.choice(["", rule("default", 'queue="teams"'), rule("user")])),
            rule("user"),
            rule("reject"),
        ]
        rules = "".join([*random.sample(passing, random.randint(0, 3)), random.choice(last)])
        policy = random.choice([f"<queuePlacementPolicy>{text}</queuePlacementPolicy>" for text in [rules] * 8 + [" "]])
        queues = [
            GROUP_QUEUES,
            '<pool name="ops"/>',
            '<queue name="alice"/>',
            '<queue name="teams"><queue name="ops"/><queue name="bob"/></queue>',
            '<queue name="plan"><reservation/></queue>',
        ]
        return "".join(random.sample(queues, 4)) + (policy if random.random() < 0.8 else "")

    plan = with_file(fair(random), draw, 3)
    plan.queues = ["default", "default", "dev", "ops", "root.teams", "teams.ops", "ops.x", "new.x", "Alice", "plan"]
    plan.queues += ["root.Bob", "root.default", "bad."]
    plan.apps = 16
    site = some(random, FAIR, {"allow-undeclared-pools": [False], "user-as-default-queue": [False]})
    return extend(plan, "move", yarn=site)


def fair_limits(random: Random) -> Plan:
    parents = tree(random)

    def options(path: str) -> Json:
        limits = {
            "maxRunningApps": [3, 4] if path in parents else [0, 1, 2, 2],
            "maxContainerAllocation": ["3000 mb 2 vcores"],
        }
        return some(random, "", limits, 0.3)

    def draw() -> str:
        defaults = {
            "userMaxAppsDefault": [1, 2],
            "queueMaxAppsDefault": [3],
            "queueMaxAMShareDefault": [0.1, -1, 2],
            "queueMaxResourcesDefault": ["20480 mb, 16 vcores", "70%"],
        }
        users = some(random, "", {"alice": [1, 3], "bob": [0, 1]})
        limits = "".join(f'<user name="{name}">{elements({"maxRunningApps": n})}</user>' for name, n in users.items())
        return elements(some(random, "", defaults)) + limits + queues_xml(parents, options)

    plan = with_file(fair(random, parents=parents), draw, 3)
    plan.apps, plan.task_seconds = 16, 4
    return extend(plan, "move")


def fair_shares(random: Random) -> Plan:
    parents, gpu = tree(random), random.random() < 0.5
    sizes: Json = {
        "weight": [0, 0, 0.1, 1.5, 4],
        "minResources": ["8192 mb, 0 vcores", "vcores=8", "6 vcores 6000.5MB", "memory-mb=30000, vcores=3", "10%"],
        "maxResources": ["50.5% cpu, 40% memory", "vcores=30%", "memory-mb=10240", "16384mb,12vcores", "75%"],
    }
    if gpu:
        sizes["minResources"] += ["yarn.io/gpu=2, memory-mb=4096"] * 2
        sizes["maxResources"] += ["yarn.io/gpu=3, vcores=20", "yarn.io/gpu=50%"]

    def options(path: str) -> Json:
        policies = {"schedulingPolicy": ["fair", "FIFO"]} if path not in parents else {}
        return some(random, "", sizes | policies, 0.35) if path != "root" else {}

    def draw() -> str:
        return elements(some(random, "", {"defaultQueueSchedulingPolicy": ["drf"]}, 0.8)) + queues_xml(parents, options)

    site = some(
        random,
        "yarn.scheduler.",
        {
            "fair.reservable-nodes": [0, 0.5, 1],
            "reservation-threshold.increment-multiple": [0.5, 4],
            "increment-allocation-mb": [256, 1500],
            "increment-allocation-vcores": [2],
            "fair.locality.threshold.node": [0, 0.3, 2],
            "fair.locality.threshold.rack": [0, 0.7],
            "fair.locality-delay-node-ms": [2000],
            "fair.locality-delay-rack-ms": [2000],
        },
    )
    site |= some(random, "yarn.resource-types.", {"memory-mb.increment-allocation": ["1 Gi", "600M"]}, 0.2)
    plan = extend(with_file(fair(random, parents=parents), draw, 1), yarn=site)
    plan.apps = 12
    return extend(plan, "gpu", yarn={"yarn.resource-types": "yarn.io/gpu"}) if gpu else plan


def fair_faults(random: Random) -> Plan:
    plan = fair(random, extra={"maxRunningApps": [1, 2]})
    return extend(plan, "faults", "mistakes", "locality", "move", yarn=SHORT_TIMEOUTS)


def fair_reload(random: Random) -> Plan:
    seen = ["default", "root.default.x"]

    def draw() -> str:
        parents = tree(random)
        parents |= {path: random.choice([[], ["x"]]) for path in leaves(parents) if random.random() < 0.15}
        seen.extend([*leaves(parents), *(f"{path}.new" for path in parents)])

        def options(path: str) -> Json:
            wanted = {"maxChildResources": ["6144 mb, 4 vcores", "25%"], "weight": [2], "maxRunningApps": [2, 5]}
            policies = {"schedulingPolicy": ["fair", "drf", "drf", "fifo"]} if path != "root" else {}
            return some(random, "", wanted, 0.3) | some(random, "", policies, 0.12)

        top = elements(some(random, "", {"defaultQueueSchedulingPolicy": ["drf"]}, 0.5))
        if random.random() < 0.5:
            return top + queues_xml(parents, options)
        return top + "".join(queues_xml(parents, options, f"root.{name}") for name in parents["root"])

    plan = with_file(fair(random), draw, 4)
    plan.refreshes.insert(random.randrange(5), {"fair-scheduler": "<allocations><queue/></allocations>"})
    plan.queues, plan.apps, plan.task_seconds, plan.seconds = seen, 16, 5, 80
    return extend(plan, "move")


FAMILIES: dict[str, Callable[[Random], Plan]] = {
    "fair-acls": fair_acls,
    "fair-rules": fair_rules,
    "fair-limits": fair_limits,
    "fair-shares": fair_shares,
    "fair-faults": fair_faults,
    "fair-reload": fair_reload,
}
