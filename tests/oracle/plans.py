"""Families for the reservation system: reservations come and go, and applications are submitted into them."""

from collections.abc import Callable
from random import Random

from families import CS, SHORT_TIMEOUTS, capacity, extend, some
from tapes import Json
from world import USERS, Plan, World

PLAN = "root.plan"


def stage(world: World) -> Json:
    pick = world.random.choice
    gang = pick([1, 1, 2, 3])
    return {
        "size": world.size([1024, 1024, 2048, 3000]),
        "count": gang * pick([1, 2, 2, 3, 6]),
        "gang": gang,
        "duration": pick([3000, 4500, 8000, 15000]),
    }


def plan_queue(random: Random, per_second: float) -> Plan:
    numbers: list[int] = []

    def reserve(world: World) -> None:
        if random.random() < per_second:
            numbers.append(len(numbers) + 1)
            arrival = (world.second + random.choice([0, 0, 1, 3, 10])) * 1000 + random.choice([0, 0, 0, 0, 300])
            world.call(
                "submit_reservation",
                reservation=numbers[-1],
                user=random.choice(USERS),
                queue=random.choice([PLAN] * 18 + ["plan", "default"]),
                arrival=arrival,
                deadline=arrival + random.choice([5, 16, 20, 31, 45]) * 1000,
                stages=[stage(world) for _ in range(random.choice([1, 1, 2, 3]))],
                interpreter=random.choice([None, None, "R_ANY", "R_ORDER", "R_ORDER_NO_GAP"]),
            )
        if numbers and random.random() < 0.06:
            world.call("delete_reservation", reservation=random.choice(numbers), user=random.choice(USERS))
        world.call("follow_plans")
        # Only a change to the cluster turns what the follower has given a queue into resources.
        if random.random() < 0.3:
            world.call("resize_node", node="n1", size=world.nodes["n1"].size)

    def into_reservation(_: World) -> Json:
        if numbers and random.random() < 0.6:
            return {"reservation": random.choice(numbers[-3:]), "queue": random.choice([PLAN] * 5 + ["plan"])}
        return {}

    def move_into_reservation(world: World) -> None:
        if numbers and world.owners and world.chance("move", 0.2):
            app = random.choice(list(world.owners))
            queue = f"reservation_1700000000000_{random.choice(numbers[-3:]):04}"
            world.call("move", app=app, user=world.owners[app], queue=queue)

    plan = capacity(random, {"root": ["default", "plan"]})
    share = random.choice([40, 60, 80])
    conf: Json = {CS + "root.default.capacity": 100 - share, f"{CS}{PLAN}.capacity": share}
    conf |= {CS + "root.default.maximum-capacity": 100, f"{CS}{PLAN}.maximum-capacity": random.choice([share, 100])}
    conf |= {f"{CS}{PLAN}.reservable": True}
    conf |= some(random, f"{CS}{PLAN}.", {"instantaneous-max-capacity": [50, 100, 100]}, 0.97)
    conf |= some(random, f"{CS}{PLAN}.", {"reservation-window": [20000], "average-capacity": [30, 100]}, 0.6)
    conf |= some(random, f"{CS}{PLAN}.", {"reservation-move-on-expiry": [False]}, 0.25)
    prefix = "yarn.resourcemanager.reservation-system."
    options: Json = {
        "planfollower.time-step": [500, 2000],
        "favor-early-allocation": [True, False],
        "smoothness-factor": [1],
    }
    yarn = {prefix + "enable": True} | some(random, prefix, options, 0.3)
    plan.queues, plan.apps = ["default", "plan", "plan", PLAN], 14
    plan.each_second += [reserve, move_into_reservation]
    plan.submission = into_reservation
    traits = [trait for trait in ("faults", "move") if random.random() < 0.4]
    return extend(plan, *traits, yarn=yarn | SHORT_TIMEOUTS, queues=conf)


FAMILIES: dict[str, Callable[[Random], Plan]] = {
    "capacity-plans": lambda random: plan_queue(random, 0.25),
    "capacity-crowded-plans": lambda random: plan_queue(random, 0.9),
}
