"""Random NodeManagers, ApplicationMasters and users that talk to the oracle."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from random import Random

from tapes import Json, Recorder

USERS = ["alice", "bob", "carol", "dave"]
GROUPS = {"alice": ["dev"], "bob": ["dev", "ops"], "carol": ["ops"], "dave": ["sales"]}
TAGS = ["hbase", "spark", "zk"]
KILLED_BY_RM = -106


@dataclass
class Plan:
    """A configuration, and which behaviours a run on it includes."""

    start: Json
    queues: list[str]
    traits: set[str] = field(default_factory=set)
    refreshes: list[Json] = field(default_factory=list)
    nodes: int = 5
    apps: int = 8
    seconds: int = 60
    task_seconds: int = 12
    # What a family adds to the usual behaviour: calls of its own, and fields of each submission.
    each_second: list[Callable[["World"], None]] = field(default_factory=list)
    between_calls: list[Callable[["World"], None]] = field(default_factory=list)
    submission: Callable[["World"], Json] = lambda _: {}


@dataclass
class Node:
    rack: str
    size: list[int]
    running: dict[str, tuple[int, int]] = field(default_factory=dict)  # id -> (end second, exit code)
    launched: list[str] = field(default_factory=list)
    resized: list[str] = field(default_factory=list)
    healthy: bool = True
    silent_until: int = 0


@dataclass
class Master:
    registered: bool = False
    hung: bool = False
    waves: int = 0
    wanted: dict[tuple[int, int, str], Json] = field(default_factory=dict)
    changed: set[tuple[int, int, str]] = field(default_factory=set)
    held: dict[str, int] = field(default_factory=dict)  # id -> version
    release: list[str] = field(default_factory=list)
    awaited: int = 0


class World:
    def __init__(self, rm: Recorder, plan: Plan, random: Random) -> None:
        self.rm, self.plan, self.random = rm, plan, random
        self.second = 0
        self.nodes: dict[str, Node] = {}
        self.owners: dict[str, str] = {}
        self.masters: dict[str, Master] = {}
        self.placed: dict[str, Json] = {}
        self.to_launch: list[str] = []
        self.am_containers: dict[str, str] = {}
        self.response_ids: dict[str, int] = {}  # attempt -> the id that its next allocate should send

    def run(self) -> None:
        if "error" in self.call("start", groups=GROUPS, **self.plan.start):
            return
        if self.has("labels"):
            self.call("add_label", label="x")
            self.call("add_label", label="y", exclusive=False)
        for _ in range(self.plan.nodes):
            self.add_node()
        arrivals = Counter(self.random.randrange(self.plan.seconds * 2 // 3) for _ in range(self.plan.apps))
        for second in range(self.plan.seconds):
            self.second = second
            self.call("advance", ms=1000)
            for _ in range(arrivals[self.second]):
                self.submit()
            self.disturb()
            self.perform(self.plan.each_second)
            if self.has("fair"):
                self.call("update_shares")
            if self.has("fair") and self.second % 10 == 9:
                self.call("check_queues")
            if self.has("preemption") and (self.has("fair") or self.second % 3 == 0):
                self.call("preempt")
            for name in self.random.sample(list(self.nodes), len(self.nodes)):
                self.heartbeat(name)
                self.perform(self.plan.between_calls)
            self.launch_masters()
            for attempt in list(self.masters):
                self.drive(attempt)
                self.perform(self.plan.between_calls)
            if self.has("faults") and self.second % 3 == 0:
                self.call("check_liveness")
            if self.second % 5 == 4:
                self.call("report")

    def perform(self, behaviours: list[Callable[["World"], None]]) -> None:
        for behaviour in behaviours:
            behaviour(self)

    def has(self, trait: str) -> bool:
        return trait in self.plan.traits

    def chance(self, trait: str, probability: float) -> bool:
        return self.has(trait) and self.random.random() < probability

    def call(self, op: str, **fields: object) -> Json:
        answer = self.rm(op, **fields)
        if op in ("register_am", "allocate") and "error" not in answer and "response_id" not in fields:
            caller = str(fields["attempt"])
            self.response_ids[caller] = 0 if op == "register_am" else self.response_ids.get(caller, 0) + 1
        self.placed |= answer.get("placed", {})
        self.to_launch += answer.get("launcher", {}).get("LAUNCH", [])
        for attempt in answer.get("launcher", {}).get("CLEANUP", []):
            self.stop_master(attempt, KILLED_BY_RM)
        for name, steps in answer.get("transitions", {}).items():
            kind, identifier = name.split()
            if kind == "container" and "ALLOCATED ACQUIRED ACQUIRED" in steps:
                self.am_containers.setdefault(identifier.rsplit(".", 1)[0], identifier)
            if kind == "attempt" and steps[-1].endswith("UNMANAGED_SAVING ATTEMPT_NEW_SAVED LAUNCHED"):
                self.masters[identifier] = Master()
        return answer

    def size(self, megabytes: list[int]) -> list[int]:
        gpus = [self.random.choice([0, 0, 1])] if self.has("gpu") else []
        return [self.random.choice(megabytes), self.random.choice([1, 1, 1, 2, 3]), *gpus]

    # Nodes

    def add_node(self) -> None:
        name = f"n{len(self.nodes) + 1}"
        gpus = [self.random.choice([0, 2, 4])] if self.has("gpu") else []
        size = [self.random.choice([6144, 8192, 8192, 16384]), self.random.choice([4, 8, 8, 16]), *gpus]
        self.nodes[name] = Node(f"/r{self.random.randint(1, 3)}", size)
        self.register(name)
        if self.chance("labels", 0.5):
            self.call("label_node", node=name, label=self.random.choice("xy"))

    def register(self, name: str, resync: bool = False) -> None:
        node = self.nodes[name]
        if not resync:
            node.running, node.launched, node.resized = {}, [], []
        self.call("register_node", node=name, rack=node.rack, size=node.size, resync=resync or None)

    def heartbeat(self, name: str) -> None:
        node = self.nodes[name]
        if node.silent_until > self.second:
            return
        finished = [{"id": i, "exit": code} for i, (end, code) in node.running.items() if end <= self.second]
        for done in finished:
            del node.running[str(done["id"])]
        reply = self.call(
            "heartbeat",
            node=name,
            launched=node.launched,
            finished=finished,
            resized=[i for i in node.resized if i in node.running],
            healthy=None if node.healthy else False,
        ).get("reply", {})
        node.launched, node.resized = [], []
        for container in reply.get("kill", []):
            self.stop_container(container, KILLED_BY_RM)
        if "action" in reply:
            self.register(name, resync=self.has("restart"))

    def start_container(self, container: str, seconds: int, code: int = 0) -> None:
        node = self.nodes[self.placed[container]["node"]]
        node.running[container] = (self.second + seconds, code)
        node.launched.append(container)

    def stop_container(self, container: str, code: int) -> None:
        for node in self.nodes.values():
            if container in node.running:
                node.running[container] = (self.second, code)
        attempt = container.rsplit(".", 1)[0]
        if self.am_containers.get(attempt) == container:
            self.masters.pop(attempt, None)

    # Users and faults

    def submit(self) -> None:
        app, user = str(len(self.owners) + 1), self.random.choice(USERS)
        self.owners[app] = user
        self.call("advance", ms=1)  # Fair orders by start time alone, and no real clock stands still.
        acls = ["alice,bob", " ops", "*"]
        fields: Json = {
            "queue": self.random.choice(self.plan.queues),
            "am": None if self.chance("faults", 0.12) else self.size([512, 1024, 1024, 1500, 2048]),
            "priority": self.random.randrange(4) if self.chance("priorities", 0.6) else None,
            "max_attempts": self.random.randint(1, 3) if self.has("faults") else None,
            "keep_containers": self.chance("faults", 0.5) or None,
            "label": self.random.choice("xy") if self.chance("labels", 0.25) else None,
            "acls": {"modify": self.random.choice(acls)} if self.chance("app-acls", 0.5) else None,
        }
        self.call("submit", app=app, user=user, **(fields | self.plan.submission(self)))

    def disturb(self) -> None:
        pick = self.random.choice
        name = pick(list(self.nodes))
        node = self.nodes[name]
        if self.owners:
            app = pick(list(self.owners))
            user = pick(USERS) if self.chance("acls", 0.4) else self.owners[app]
            if self.random.random() < (0.06 if self.has("faults") else 0.02):
                self.call("kill", app=app, user=user)
            if self.chance("move", 0.4):
                self.call("move", app=app, user=user, queue=pick([*self.plan.queues, "root", "nowhere"]))
            if self.chance("priorities", 0.08):
                self.call("set_priority", app=app, user=user, priority=self.random.randrange(7))
        if self.plan.refreshes and self.random.random() < 0.05:
            self.call("refresh_queues", **self.plan.refreshes.pop())
        if self.random.random() < 0.02:
            self.add_node()
        if self.chance("labels", 0.02):
            self.call("label_node", node=name, label=pick(["x", "y", None]))
        if self.chance("restart", 0.04):
            self.call("restart")
            self.to_launch = []
        if self.masters and self.chance("faults", 0.1):
            attempt = pick(list(self.masters))
            if self.random.random() < 0.3:
                self.masters[attempt].hung = True
            else:
                self.stop_master(attempt, 1)
        if self.chance("faults", 0.04):
            node.silent_until = self.second + self.random.randint(3, 20)
        if self.chance("faults", 0.04 if node.healthy else 0.6):
            node.healthy = not node.healthy
        if self.chance("faults", 0.02):
            self.call("resize_node", node=name, size=[pick([4096, 12288]), *node.size[1:]])
        if self.chance("faults", 0.02):
            self.call("unregister_node", node=name)
            node.silent_until = self.second + 5

    # Application masters

    def launch_masters(self) -> None:
        waiting, self.to_launch = self.to_launch, []
        for attempt in waiting:
            failed = self.chance("faults", 0.1)
            self.call("am_launched", attempt=attempt, failed=failed or None)
            if not failed:
                self.start_container(self.am_containers[attempt], 10**6)
                self.masters[attempt] = Master()

    def stop_master(self, attempt: str, code: int) -> None:
        self.masters.pop(attempt, None)
        if attempt in self.am_containers:
            self.stop_container(self.am_containers[attempt], code)

    def drive(self, attempt: str) -> None:
        master = self.masters.get(attempt)
        if master is None or master.hung or self.random.random() < 0.15:
            return
        if self.chance("mistakes", 0.05):
            self.make_mistake(attempt)
        if self.chance("response-ids", 0.2):
            self.allocate_out_of_turn(attempt, master)
        if not master.registered:
            constraints = {self.random.choice(TAGS): self.constraint()} if self.chance("placement", 0.3) else None
            reply = self.call("register_am", attempt=attempt, constraints=constraints).get("reply", {})
            master.registered = True
            master.held |= dict.fromkeys(reply.get("previous", []), 0)
            return
        idle = not master.held and master.awaited <= 0
        if idle and master.waves >= 2:
            answer = self.call("finish_am", attempt=attempt, status="FAILED" if self.chance("faults", 0.2) else None)
            if answer.get("reply", {}).get("unregistered", True):
                self.stop_master(attempt, 0)
            return
        wave = idle or (master.waves < 3 and self.random.random() < 0.06)
        schedule = self.next_wave(master) if wave else []
        if self.chance("odd-requests", 0.15):
            schedule.append(self.odd_request(master))
        self.allocate(attempt, master, schedule)

    def allocate(self, attempt: str, master: Master, schedule: list[Json]) -> None:
        pick = self.random.choice
        if master.held and self.random.random() < 0.03:
            master.release.append(pick(list(master.held)))
        answer = self.call(
            "allocate",
            attempt=attempt,
            ask=[master.wanted[key] for key in sorted(master.changed)],
            release=master.release,
            schedule=schedule,
            update=self.updates(master) if master.held and self.chance("updates", 0.3) else None,
            blacklist=[pick(list(self.nodes))] if self.chance("locality", 0.03) else None,
            unblacklist=[pick(list(self.nodes))] if self.chance("locality", 0.05) else None,
        )
        master.changed, master.release = set(), []
        if answer.get("error") == "ApplicationMasterNotRegisteredException":
            master.registered, master.changed = False, set(master.wanted)
        elif answer.get("error") == "ApplicationAttemptNotFoundException":
            self.stop_master(attempt, 1)
        elif "error" in answer:
            master.wanted, master.awaited = {}, 0
        reply = answer.get("reply", {})
        for container in reply.get("allocated", []):
            self.accept(master, container)
        for done in reply.get("completed", []):
            master.held.pop(done["id"], None)
        for updated in reply.get("updated", []):
            if updated["id"] in master.held:
                master.held[updated["id"]] = updated["version"]
                self.placed[updated["id"]] = self.placed[updated["id"]] | {"size": updated["size"]}
                if updated["type"] == "INCREASE_RESOURCE" and not self.chance("odd-updates", 0.5):
                    self.nodes[self.placed[updated["id"]]["node"]].resized.append(updated["id"])
        master.awaited -= len(reply.get("rejected", []))

    def next_wave(self, master: Master) -> list[Json]:
        master.waves += 1
        priority, request = self.random.choice([0, 1, 5]) + master.waves * 10, self.random.choice([0, master.waves])
        size = self.size([500, 1024, 1024, 1536, 2048, 3000, 4096, 6000])
        if self.chance("placement", 0.8):
            return [self.scheduling_request(master, priority, n) for n in range(self.random.randint(1, 3))]
        count = self.random.randint(1, 30 if self.has("preemption") else 12)
        master.awaited += count
        places = Counter({"*": count})
        local = self.chance("locality", 0.7)
        if local:
            for host in self.random.choices(list(self.nodes), k=count):
                places.update([host, self.nodes[host].rack])
        strict = local and self.random.random() < 0.2
        label = self.random.choice("xy") if self.chance("labels", 0.3) else None
        for place, number in places.items():
            ask = {"priority": priority, "request": request, "at": place, "size": size, "count": number}
            if strict and place[0] in "/*":
                ask["relax"] = False
            if label and place == "*":
                ask["label"] = label
            master.wanted[priority, request, place] = ask
            master.changed.add((priority, request, place))
        return []

    def scheduling_request(self, master: Master, priority: int, number: int) -> Json:
        count = self.random.randint(1, 4)
        master.awaited += count
        request = {
            "priority": priority,
            "request": master.waves * 100 + number,
            "count": count,
            "size": self.size([1024, 2048, 3000]),
            "tags": self.random.sample(TAGS, self.random.choice([1, 1, 2])),
        }
        return request | ({"constraint": self.constraint()} if self.random.random() < 0.8 else {})

    def odd_request(self, master: Master) -> Json:
        """Its key is often in use already. It always has a constraint, since Hadoop fails comparing two without."""
        pick = self.random.choice
        constraints = [
            "NOTIN, Node ,self/zk,all/spark",
            "cardinality,rack,zk,hbase,1,4",
            "or(java=8:and(notin,node,zk:java!=8))",
            "notin,host,zk",
        ]
        request = {
            "priority": pick([3, 3, 11, 21]),
            "request": pick([0, 1]),
            "size": pick([[1024, 1]] * 5 + [[99999, 1]]),
        }
        request |= {"count": pick([0, 1, 2, 3]), "tags": pick([["zk"]] * 5 + [["zk", "spark"], []])}
        master.awaited += self.random.randrange(2)
        return request | {"constraint": pick(constraints[:1] * 4 + constraints)}

    def constraint(self, nested: bool = False) -> str:
        pick = self.random.choice
        if not nested and self.random.random() < 0.2:
            return f"{pick(['AND', 'OR'])}({self.constraint(True)}:{self.constraint(True)})"
        scope, tag = pick(["node", "node", "rack"]), pick(["", "", "all/", "not-self/"]) + pick(TAGS)
        return pick([f"notin,{scope},{tag}"] * 3 + [f"in,{scope},{tag}", f"cardinality,{scope},{tag},0,{pick('123')}"])

    def accept(self, master: Master, container: Json) -> None:
        if master.awaited <= 0:
            master.release.append(container["id"])
            return
        master.awaited -= 1
        master.held[container["id"]] = 0
        host = self.placed[container["id"]]["node"]
        for place in (host, self.nodes[host].rack, "*"):
            key = (container["priority"], container["request"], place)
            if master.wanted.get(key, {}).get("count"):
                master.wanted[key]["count"] -= 1
                master.changed.add(key)
        if not self.chance("faults", 0.05):
            seconds = self.random.randint(2, self.plan.task_seconds)
            self.start_container(container["id"], seconds, int(self.chance("faults", 0.1)))

    def updates(self, master: Master) -> list[Json]:
        updates = [self.update(master)]
        while self.chance("odd-updates", 0.4):
            update = self.update(master)
            memory, vcores, *others = update["size"]
            oddities: list[Json] = [
                {},
                {"id": update["id"].rsplit(".", 1)[0] + ".999"},
                {"size": [self.random.choice([-1, 99999]), vcores, *others]},
                {"size": [memory, self.random.choice([1, 2, 4, 99]), *others]},
                {"type": "INCREASE_RESOURCE"},
            ]
            updates.append(update | self.random.choice(oddities))
        return updates

    def update(self, master: Master) -> Json:
        container = self.random.choice(list(master.held))
        memory, *others = self.placed[container]["size"]
        step = self.random.choice([-1024, 1024, 2048])
        return {
            "id": container,
            "version": master.held[container] + int(self.random.random() < 0.1),
            "type": "INCREASE_RESOURCE" if step > 0 else "DECREASE_RESOURCE",
            "size": [max(memory + step, 512), *others],
        }

    def allocate_out_of_turn(self, attempt: str, master: Master) -> None:
        """Repeats the previous response id or sends a wrong one. The reply is never news, so it is dropped."""
        response_id = self.response_ids.get(attempt, 0) + self.random.choice([-1, -1, -1, -2, 1, 7])
        changes: list[Json] = [
            {},
            {"ask": [{"priority": 4, "size": [1024, 1], "count": 2}]},
            {"release": list(master.held)[:1]},
        ]
        self.call("allocate", attempt=attempt, response_id=response_id, **self.random.choice(changes))

    def make_mistake(self, attempt: str) -> None:
        mistakes: list[tuple[str, Json]] = [
            ("register_am", {}),
            ("allocate", {"ask": [{"priority": 3, "size": [99999, 1], "count": 1}]}),
            ("allocate", {"ask": [{"priority": 3, "size": [1024, 99], "count": 1}]}),
            ("allocate", {"ask": [{"priority": 3, "size": [1024, 1], "count": 1, "label": "nowhere"}]}),
            ("allocate", {"blacklist": ["*"]}),
            ("allocate", {"release": ["999.1.2"]}),
            ("allocate", {"schedule": [{"priority": 3, "request": 7, "size": [1024, 1], "count": 1, "tags": ["zk"]}]}),
        ]
        op, fields = self.random.choice(mistakes)
        self.call(op, attempt=attempt, **fields)
