"""One function per family of tapes: each draws a configuration and names the behaviours to include."""

from collections.abc import Callable
from itertools import pairwise
from random import Random

from tapes import Json
from world import Plan

RM = "org.apache.hadoop.yarn.server.resourcemanager."
CS = "yarn.scheduler.capacity."
PREEMPTION = "yarn.resourcemanager.monitor.capacity.preemption."
DOMINANT = "org.apache.hadoop.yarn.util.resource.DominantResourceCalculator"
SHORT_TIMEOUTS = {
    "yarn.nm.liveness-monitor.expiry-interval-ms": 10000,
    "yarn.am.liveness-monitor.expiry-interval-ms": 10000,
    "yarn.resourcemanager.rm.container-allocation.expiry-interval-ms": 8000,
    "yarn.resourcemanager.am.max-attempts": 3,
}
Tree = dict[str, list[str]]


def some(random: Random, prefix: str, options: Json, probability: float = 0.4) -> Json:
    """Each option with the given probability, at one of its values."""
    return {prefix + key: random.choice(values) for key, values in options.items() if random.random() < probability}


def tree(random: Random) -> Tree:
    parents = {"root": ["default", *random.sample(["etl", "adhoc", "ml"], random.randint(1, 3))]}
    for name in parents["root"][1:]:
        if random.random() < 0.35:
            parents[f"root.{name}"] = [f"{name}{n}" for n in range(1, random.randint(3, 4))]
    return parents


def leaves(parents: Tree) -> list[str]:
    return [path for parent, names in parents.items() for name in names if (path := f"{parent}.{name}") not in parents]


def shares(random: Random, count: int) -> list[int]:
    cuts = [0, *sorted(random.sample(range(5, 100, 5), count - 1)), 100]
    return [high - low for low, high in pairwise(cuts)]


def site(random: Random) -> Json:
    return some(
        random, "yarn.scheduler.", {"minimum-allocation-mb": [256, 512, 2048], "maximum-allocation-mb": [6144, 16384]}
    )


def capacity_queues(
    random: Random, parents: Tree, write: Callable[[str, int], str] = lambda _, share: str(share)
) -> Json:
    conf = some(random, CS, {"resource-calculator": [DOMINANT]})
    conf |= some(random, CS, {"maximum-am-resource-percent": [0.2, 0.5, 1.0]}, 0.8)
    for parent, names in parents.items():
        conf[f"{CS}{parent}.queues"] = ",".join(names)
        for name, share in zip(names, shares(random, len(names)), strict=False):
            conf[f"{CS}{parent}.{name}.capacity"] = write(parent, share)
    return conf


def capacity(random: Random, parents: Tree | None = None) -> Plan:
    parents = parents or tree(random)
    yarn, conf, traits = site(random), capacity_queues(random, parents), set()
    for key, share in list(conf.items()):
        if key.endswith(".capacity") and random.random() < 0.4:
            conf[key.removesuffix("capacity") + "maximum-capacity"] = random.randint(int(share), 100)
    for leaf in leaves(parents):
        conf |= some(random, f"{CS}{leaf}.", {"user-limit-factor": [0.5, 2, 4, 10, -1]}, 0.7)
        conf |= some(
            random,
            f"{CS}{leaf}.",
            {
                "minimum-user-limit-percent": [25, 50],
                "ordering-policy": ["fair"],
                "maximum-am-resource-percent": [0.3, 0.6],
            },
            0.25,
        )
        if f"{CS}{leaf}.minimum-user-limit-percent" in conf:
            conf |= some(random, f"{CS}{leaf}.", {"user-settings.alice.weight": [0.5, 1.5]})
    conf |= some(random, CS, {"reservations-continue-look-all-nodes": [False]}, 0.15)
    if random.random() < 0.4:
        yarn["yarn.cluster.max-application-priority"] = 5
        traits.add("priorities")
    if DOMINANT in conf.values() and random.random() < 0.3:
        yarn["yarn.resource-types"] = "yarn.io/gpu"
        traits.add("gpu")
    names = [random.choice([leaf, leaf.rsplit(".", 1)[1]]) for leaf in leaves(parents)]
    return Plan({"yarn-site": yarn, "capacity-scheduler": conf}, names, traits)


def extend(plan: Plan, *traits: str, yarn: Json | None = None, queues: Json | None = None) -> Plan:
    plan.traits |= set(traits)
    plan.start["yarn-site"] |= yarn or {}
    if queues:
        plan.start["capacity-scheduler"] |= queues
    return plan


def one_queue(random: Random) -> Plan:
    conf = {CS + "root.queues": "default", CS + "root.default.capacity": 100, CS + "maximum-am-resource-percent": 0.5}
    return Plan({"yarn-site": site(random), "capacity-scheduler": conf}, ["default"])


def fifo(random: Random) -> Plan:
    yarn = site(random) | {"yarn.resourcemanager.scheduler.class": RM + "scheduler.fifo.FifoScheduler"}
    return Plan({"yarn-site": yarn}, ["default"], {"locality"})


def lifecycle(random: Random) -> Plan:
    return extend(one_queue(random), "faults", "mistakes", yarn=SHORT_TIMEOUTS)


def capacity_locality(random: Random) -> Plan:
    return extend(
        capacity(random),
        "locality",
        queues=some(
            random,
            CS,
            {
                "node-locality-delay": [-1, 0, 2, 5],
                "rack-locality-additional-delay": [0, 3],
                "rack-locality-full-reset": [False],
                "per-node-heartbeat.multiple-assignments-enabled": [False],
                "per-node-heartbeat.maximum-container-assignments": [2],
                "per-node-heartbeat.maximum-offswitch-assignments": [3, 100],
            },
        ),
    )


def capacity_admission(random: Random) -> Plan:
    parents = tree(random)
    plan, paths = capacity(random, parents), leaves(parents)
    short = [path.rsplit(".", 1)[1] for path in paths]
    conf = some(
        random,
        CS,
        {
            "maximum-applications": [6, 12],
            "max-parallel-apps": [2, 3],
            "user.max-parallel-apps": [1, 2],
            "queue-mappings": [
                f"u:alice:{short[-1]}",
                f"g:ops:{short[1]},u:%user:default",
                "u:%user:%user",
                "u:%user:%primary_group",
            ],
            "queue-mappings-override.enable": [True],
        },
    )
    conf |= {CS + "root.acl_submit_applications": random.choice([" ", "*"]), CS + "root.acl_administer_queue": "dave"}
    for path in paths:
        conf |= some(random, f"{CS}{path}.", {"acl_submit_applications": ["*", "alice,bob", " ops", "carol dev"]}, 0.8)
        conf |= some(
            random,
            f"{CS}{path}.",
            {
                "maximum-applications": [1, 2],
                "state": ["STOPPED"],
                "maximum-allocation-mb": [2048, 4096],
                "max-parallel-apps": [1],
            },
            0.15,
        )
    extend(plan, "acls", yarn={"yarn.acl.enable": True, "yarn.admin.acl": "dave"}, queues=conf)
    for _ in range(3):
        change = random.choice(
            [
                capacity_queues(random, parents),
                {f"{CS}{random.choice(paths)}.state": "STOPPED"},
                {f"{CS}{paths[0]}.capacity": 99},
                {f"{CS}root.queues": "default", f"{CS}root.default.capacity": 100},
            ]
        )
        plan.refreshes.append({"capacity-scheduler": plan.start["capacity-scheduler"] | change})
    plan.queues += [*plan.queues, "default", "nowhere", random.choice(list(parents))]
    plan.apps = 16
    return plan


def capacity_modes(random: Random) -> Plan:
    def weight(_: str, share: int) -> str:
        return f"{share // 5}w"

    def absolute(parent: str, share: int) -> str:
        total = 48 if parent == "root" else 2
        return f"[memory={share * total * 1024 // 100},vcores={share * total // 100}]"

    def mixed(parent: str, share: int) -> str:
        return random.choice(
            [str(share), weight(parent, share), absolute(parent, share), f"[memory={share}%,vcores=2w]"]
        )

    parents, write = tree(random), random.choice([weight, weight, absolute, mixed, None])
    conf, names = capacity_queues(random, parents, *([write] if write else [])), leaves(parents)
    conf |= {f"{CS}{leaf}.user-limit-factor": random.choice([1, 3, -1]) for leaf in names}
    if write is mixed:
        conf[CS + "legacy-queue-mode.enabled"] = False
    elif write is weight:
        conf[CS + "root.auto-queue-creation-v2.enabled"] = True
        conf |= some(random, CS + "root.auto-queue-creation-v2.", {"leaf-template.capacity": ["3w"], "max-queues": [5]})
        names += ["root.new", "root.team.new", "root.other"]
    elif write is None:
        parent = names.pop()
        conf |= {
            f"{CS}{parent}.auto-create-child-queue.enabled": True,
            f"{CS}{parent}.leaf-queue-template.capacity": random.choice([25, 50]),
            CS + "queue-mappings": f"g:dev:{parent}.%user",
        }
    return Plan({"yarn-site": site(random), "capacity-scheduler": conf}, names)


def capacity_labels(random: Random) -> Plan:
    parents, conf = tree(random), {}
    for label in "xy":
        conf[f"{CS}root.accessible-node-labels.{label}.capacity"] = 100
        for parent, names in parents.items():
            for name, share in zip(names, shares(random, len(names)), strict=False):
                conf[f"{CS}{parent}.{name}.accessible-node-labels.{label}.capacity"] = share
    for leaf in leaves(parents):
        conf |= some(random, f"{CS}{leaf}.", {"default-node-label-expression": ["x", "y"]}, 0.2)
    plan = extend(capacity(random, parents), "labels", yarn={"yarn.node-labels.enabled": True}, queues=conf)
    plan.nodes = 7
    return plan


def capacity_preemption(random: Random) -> Plan:
    parents = tree(random)
    yarn = {
        "yarn.resourcemanager.scheduler.monitor.enable": True,
        PREEMPTION + "max_wait_before_kill": random.choice([3000, 6000]),
    }
    yarn |= some(
        random,
        PREEMPTION,
        {
            "total_preemption_per_round": [0.3, 1.0],
            "natural_termination_factor": [0.5, 1.0],
            "max_ignored_over_capacity": [0, 0.3],
            "intra-queue-preemption.enabled": [True],
            "intra-queue-preemption.preemption-order-policy": ["priority_first"],
        },
        0.5,
    )
    conf = {f"{CS}{leaf}.user-limit-factor": 20 for leaf in leaves(parents)}
    conf |= some(random, CS, {f"{leaf}.disable_preemption": [True] for leaf in leaves(parents)}, 0.1)
    plan = extend(capacity(random, parents), "preemption", yarn=yarn, queues=conf)
    plan.task_seconds, plan.nodes, plan.seconds = 150, 4, 90
    return plan


def elements(options: Json) -> str:
    return "".join(f"<{key}>{value}</{key}>" for key, value in options.items())


def fair(random: Random, top: str = "", extra: Json | None = None, parents: Tree | None = None) -> Plan:
    queues = parents or tree(random)

    def queue(path: str) -> str:
        options = some(
            random,
            "",
            {
                "weight": [0.5, 2, 3],
                "minResources": ["4096 mb, 2 vcores", "10240 mb, 6 vcores"],
                "maxResources": ["12288 mb, 10 vcores", "vcores=20, memory-mb=24576", "60%"],
            }
            | (extra or {}),
            0.3,
        )
        if path not in queues:
            options |= some(random, "", {"schedulingPolicy": ["fifo", "fair"], "maxAMShare": [0.2, 0.8, -1]}, 0.3)
        children = "".join(queue(f"{path}.{name}") for name in queues.get(path, []))
        return f'<queue name="{path.rsplit(".", 1)[1]}">{elements(options)}{children}</queue>'

    top += elements(some(random, "", {"defaultQueueSchedulingPolicy": ["drf"], "queueMaxAMShareDefault": [0.8]}))
    xml = f"<allocations>{top}{''.join(queue(f'root.{name}') for name in queues['root'])}</allocations>"
    yarn = site(random) | {"yarn.resourcemanager.scheduler.class": RM + "scheduler.fair.FairScheduler"}
    yarn |= some(
        random,
        "yarn.scheduler.fair.",
        {
            "assignmultiple": [True],
            "dynamic.max.assign": [False],
            "max.assign": [2],
            "sizebasedweight": [True],
            "locality.threshold.node": [0.5, 1.0],
            "locality.threshold.rack": [0.5],
            "user-as-default-queue": [False],
        },
        0.3,
    )
    yarn |= some(random, "yarn.resource-types.", {"memory-mb.increment-allocation": [128, 512]})
    return Plan(
        {"yarn-site": yarn, "fair-scheduler": xml}, leaves(queues), {"fair", random.choice(["locality", "fair"])}
    )


def fair_admission(random: Random) -> Plan:
    rules = random.sample(
        [
            '<rule name="specified" create="false"/>',
            '<rule name="primaryGroup" create="false"/>',
            '<rule name="user" create="false"/>',
            '<rule name="secondaryGroupExistingQueue" create="false"/>',
        ],
        2,
    ) + [
        random.choice(
            [
                '<rule name="default"/>',
                '<rule name="reject"/>',
                '<rule name="user"/>',
                '<rule name="nestedUserQueue"><rule name="primaryGroup"/></rule>',
            ]
        )
    ]
    top = f"<queuePlacementPolicy>{''.join(rules)}</queuePlacementPolicy>" if random.random() < 0.6 else ""
    top += elements(some(random, "", {"userMaxAppsDefault": [1, 2], "queueMaxAppsDefault": [2, 4]}))
    top += '<user name="bob"><maxRunningApps>1</maxRunningApps></user><queue name="ops"/>'
    parents, limits = tree(random), {"maxRunningApps": [1, 2], "maxContainerAllocation": ["4096 mb, 2 vcores"]}
    plan = fair(random, top, limits, parents)
    plan.refreshes = [{"fair-scheduler": fair(random, top, limits, parents).start["fair-scheduler"]} for _ in range(2)]
    plan.queues += ["default", "default", "root.new", "root"]
    plan.apps = 14
    return plan


def fair_preemption(random: Random) -> Plan:
    top = elements(
        {"defaultFairSharePreemptionTimeout": random.choice([2, 6])}
        | some(
            random,
            "",
            {
                "defaultMinSharePreemptionTimeout": [1, 4],
                "defaultFairSharePreemptionThreshold": [0.8, 1.0],
            },
            0.6,
        )
    )
    plan = extend(
        fair(random, top, {"allowPreemptionFrom": [True, True, False]}),
        "preemption",
        yarn={
            "yarn.scheduler.fair.preemption": True,
            "yarn.scheduler.fair.waitTimeBeforeKill": 3000,
            "yarn.scheduler.fair.preemption.cluster-utilization-threshold": random.choice([0.5, 0.8]),
        },
    )
    plan.task_seconds, plan.nodes = 80, 4
    return plan


def move_capacity(random: Random) -> Plan:
    limits = some(random, CS, {"maximum-applications": [8], "root.default.state": ["STOPPED"]}, 0.25)
    return extend(capacity(random), "move", queues=limits)


def move_fair(random: Random) -> Plan:
    return extend(fair(random, extra={"maxRunningApps": [1, 2, 3]}), "move")


def placement(random: Random, handler: str) -> Plan:
    prefix = "yarn.resourcemanager.placement-constraints."
    yarn = some(random, prefix, {"algorithm.iterator": ["POPULAR_TAGS", "SERIAL"], "retry-attempts": [1, 5]}, 0.6)
    return extend(random.choice([one_queue, capacity])(random), "placement", yarn=yarn | {prefix + "handler": handler})


def restart(random: Random) -> Plan:
    plan = random.choice([one_queue, capacity, fair])(random)
    return extend(
        plan,
        "restart",
        yarn={
            "yarn.resourcemanager.recovery.enabled": True,
            "yarn.resourcemanager.work-preserving-recovery.scheduling-wait-ms": 2000,
        },
    )


FAMILIES: dict[str, Callable[[Random], Plan]] = {
    "fifo": fifo,
    "lifecycle": lifecycle,
    "response-ids": lambda random: extend(lifecycle(random), "response-ids"),
    "capacity": capacity,
    "capacity-locality": capacity_locality,
    "capacity-admission": capacity_admission,
    "capacity-modes": capacity_modes,
    "capacity-labels": capacity_labels,
    "capacity-preemption": capacity_preemption,
    "fair": fair,
    "fair-admission": fair_admission,
    "fair-preemption": fair_preemption,
    "move-capacity": move_capacity,
    "move-fair": move_fair,
    "placement-processor": lambda random: placement(random, "placement-processor"),
    "placement-scheduler": lambda random: placement(random, "scheduler"),
    "updates": lambda random: extend(random.choice([one_queue, capacity, fair])(random), "updates"),
    "restart": restart,
}
