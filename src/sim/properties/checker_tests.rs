//! Each check must notice the damage that it is there for.

use super::CheckedRun;
use crate::model::{AppId, Label, Resource};
use crate::scenario::{Plan, Scenario};
use crate::scheduler::{Cluster, ContainerInfo, SchedulerApplicationAttempt, SchedulerNode};
use crate::sim::World;

const SOME: Resource = Resource::new(1024, 1);

/// One node with a master, two tasks and a reservation, and more tasks to come.
fn busy() -> CheckedRun {
    let text = r#"
        version = 1
        nodes = [{ memory = "8 GB" }, { memory = "2 GB" }]
        apps = [{ stages = [{ count = 5, memory = "3 GB", duration = "20s" }] }]
        config.set = { "yarn.scheduler.capacity.root.default.user-limit-factor" = 2 }
    "#;
    let mut run = CheckedRun::new(Scenario::parse("busy.toml", text).unwrap());
    run.run_while(|world| world.now < 10_000).unwrap();
    assert!(node(&mut run.world).reserved.is_some());
    run
}

fn cluster(world: &mut World) -> &mut Cluster {
    &mut world.rm.scheduler.cluster
}

fn node(world: &mut World) -> &mut SchedulerNode {
    let id = cluster(world).nodes.values().next().unwrap().id;
    &mut cluster(world).nodes[&id]
}

fn first_slot(world: &mut World) -> &mut ContainerInfo {
    let id = node(world).containers.ids().next().unwrap();
    node(world).containers.get_mut(id).unwrap()
}

fn attempt(world: &mut World) -> &mut SchedulerApplicationAttempt {
    &mut cluster(world).apps.get_mut(&AppId(1)).unwrap().attempt
}

/// Takes the last container off the node, with the node's own figures kept right.
fn evict(world: &mut World) {
    let last = node(world).containers.ids().last().unwrap();
    let slot = node(world).containers.remove(last).unwrap();
    node(world).used -= slot.size;
}

/// Takes the application out of the scheduler behind its back.
fn forget(world: &mut World) {
    cluster(world).apps = Default::default();
    node(world).reserved = None;
}

#[test]
fn damage_to_the_scheduler_is_noticed() {
    type Damage = fn(&mut World);
    let cases: [(&str, Damage); 18] = [
        ("a node uses", |world| node(world).used += SOME),
        ("on its node twice", |world| {
            let slot = *first_slot(world);
            node(world).containers.push(slot.id, slot);
            node(world).used += slot.size;
        }),
        ("differs from its slot", |world| {
            first_slot(world).size += SOME;
            node(world).used += SOME;
        }),
        ("is lost, and keeps its room", |world| {
            first_slot(world).launched = false;
            forget(world);
        }),
        ("reserved for nobody", |world| attempt(world).reserved.clear()),
        ("the cluster has", |world| node(world).size += SOME),
        ("a partition has", |world| {
            node(world).size += SOME;
            cluster(world).scale.whole += SOME;
        }),
        ("application 1 uses", |world| attempt(world).used += SOME),
        ("application 1 wants", |world| attempt(world).scheduling_info.pending += SOME),
        ("is on no node", evict),
        ("reservation 1.1", |world| node(world).reserved = None),
        ("vanished without an end", forget),
        ("new containers were counted as 1", |world| cluster(world).allocations += 1),
        ("queue root.default uses", |world| attempt(world).reserved[0].size += SOME),
        ("queue root.default uses", |world| world.rm.apps.get_mut(&AppId(1)).unwrap().queue = "root.other".into()),
        ("queue root.default wants", |world| attempt(world).scheduling_info.pending_in[Label::NONE] += SOME),
        ("root.default reserves", |world| {
            // Taken off the queues' use, but not off what they have reserved.
            let container = attempt(world).reserved[0].clone();
            attempt(world).reserved[0].size = Resource::ZERO;
            world.rm.scheduler.uncharge(&container, &world.rm.kernel);
        }),
        ("overfills its node", |world| {
            let room = Resource::new(16_384, 0);
            node(world).used -= room;
            while cluster(world).allocations < 4 {
                world.step();
            }
            node(world).used += room;
        }),
    ];
    let mut healthy = busy();
    for (complaint, damage) in cases {
        let CheckedRun { mut world, mut checker, .. } = healthy.clone();
        damage(&mut world);
        let verdict = checker.check(&mut world);
        assert!(verdict.as_ref().is_err_and(|why| why.contains(complaint)), "{complaint}: {verdict:?}");
    }
    assert_eq!(healthy.finish(), Ok(()));
}

#[test]
fn a_container_that_comes_back_is_noticed() {
    let mut run = busy();
    let mut earlier = run.world.clone();
    run.run_while(|world| !super::is_empty(world)).unwrap();
    assert!(run.checker.check(&mut earlier).unwrap_err().contains("came back after its end"));
}

#[test]
fn a_job_that_is_stuck_or_leaves_something_behind_is_noticed() {
    let mut stuck = busy();
    let host = node(&mut stuck.world).id;
    attempt(&mut stuck.world).blacklist.insert(host.into());
    assert!(stuck.finish().unwrap_err().contains("fits but does not finish"));

    let mut untidy = busy();
    let mut slot = *first_slot(&mut untidy.world);
    slot.id.number = 99;
    slot.size = Resource::new(1, 0);
    node(&mut untidy.world).containers.push(slot.id, slot);
    node(&mut untidy.world).used += slot.size;
    assert!(untidy.finish().unwrap_err().contains("the cluster is not empty"));
}

/// `insists` waits for a host that never has room, and its master takes up the allowance of `root.a`.
fn beside_an_excused_job(other: &str) -> Result<(), String> {
    let text = format!(
        r#"version = 1
        nodes = [{{ memory = 1024 }}, {{ memory = "16 GB" }}]
        [[apps]]
        name = "insists"
        queue = "a"
        am.memory = 2048
        stages = [{{ memory = 2048, duration = "1s", hosts = ["n1"], strict = true }}]
        [[apps]]
        name = "other"
        at = "5s"
        {other}
        [config.set]
        "yarn.scheduler.capacity.root.queues" = "a,b"
        "yarn.scheduler.capacity.root.a.capacity" = 80
        "yarn.scheduler.capacity.root.b.capacity" = 20
        "yarn.scheduler.capacity.root.b.maximum-capacity" = 20"#
    );
    CheckedRun::new(Scenario::parse("excused.toml", &text).unwrap()).finish()
}

#[test]
fn an_excused_job_excuses_only_those_that_wait_behind_it() {
    assert_eq!(beside_an_excused_job("queue = 'a'\nstages = [{ duration = '1s' }]"), Ok(()));
    let at_its_own_maximum = beside_an_excused_job("queue = 'b'\nstages = [{ memory = 4096, duration = '1s' }]");
    assert!(at_its_own_maximum.unwrap_err().starts_with("other fits but does not finish"));
}

#[test]
fn preemption_excuses_no_job_that_has_borrowed_no_label() {
    let mut stuck = busy();
    let host = node(&mut stuck.world).id;
    attempt(&mut stuck.world).blacklist.insert(host.into());
    let mut scenario = stuck.world.plan.scenario.draft();
    scenario.labels = Scenario::parse("labels.toml", "version = 1\nlabels.x.exclusive = false").unwrap().labels;
    stuck.world.plan = Plan::new(scenario).unwrap().into();
    stuck.world.jobs[0].preempted.containers = 100;
    assert!(stuck.finish().unwrap_err().contains("fits but does not finish"));
}
