//! What is said of a wait agrees with the state that it describes, and with what happens next.

use super::properties::seeds_or;
use super::{FOREVER, job, rerun, scenario, world_of};
use crate::config::{CAPACITY, MONITOR_SWITCH};
use crate::model::{AppId, Beneficiary, Millis};
use crate::scenario::samples::case;
use crate::scenario::{Duration, Scalar, Scenario};
use crate::sim::{Job, World};
use crate::text::Words;
use crate::why::{self, Reason, Waits};

const NOTHING: &str = "nothing is preempted for it";
const WILL: &str = "If this lasts, preemption takes containers";

fn said(world: &World, job: &Job) -> String {
    why::of_job(world, job).into_iter().map(|cause| Words::new(world).cause(cause).text).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_master_is_said_to_be_launched_only_once_it_has_a_container() {
    let mut launches = 0;
    for seed in seeds_or("0..40") {
        let mut world = world_of(Scenario::parse("case.toml", &case(seed).text).unwrap());
        while world.now < 20_000 {
            world.step();
            for job in world.jobs.iter().filter(|job| job.started.is_none()) {
                let Some(app) = job.app.and_then(|id| world.rm.scheduler.cluster.apps.get(&id)) else { continue };
                let text = said(&world, job);
                let is_launched = text.contains("is being launched");
                assert!(!is_launched || !app.attempt.live.is_empty(), "seed {seed} at {}: {text}", world.now);
                assert!(!text.contains("free of 0 MB"), "seed {seed} at {}: {text}", world.now);
                launches += usize::from(is_launched);
            }
        }
    }
    assert!(launches > 0);
}

/// The lessons `start-up` and `limits` stop at these events, before the master's container is asked for.
#[test]
fn a_limit_on_a_master_is_named_from_the_event_that_meets_it() {
    let cases = [
        ("apps = [{ name = 'x' }]", Reason::NoNodes),
        ("nodes = [{}]\napps = [{ name = 'first' }, { name = 'x' }]", Reason::AmLimit),
    ];
    for (text, reason) in cases {
        let mut world = world_of(scenario(text));
        let is_in_line = |world: &World| {
            let app = job(world, "x").app.and_then(|id| world.rm.scheduler.cluster.apps.get(&id));
            app.is_some_and(|app| !app.attempt.stopped)
        };
        while !is_in_line(&world) {
            world.step();
        }
        while !world.is_between_calls() {
            assert_eq!(why::of_job(&world, job(&world, "x"))[0].reason, reason);
            world.step();
        }
    }
}

/// `o` takes all the vcores or all the memory, and `x` comes later in another queue.
fn under_fair(keys: &str, tasks: &str, until: Millis) -> World {
    let text = format!(
        r#"config.set = {{ "yarn.scheduler.fair.preemption" = true, "fair.root.a.weight" = 1, "fair.root.b.weight" = 1{keys} }}
        nodes = [{{ memory = "32 GB", vcores = 8 }}]
        apps = [{{ name = "o", queue = "a", stages = [{{ {tasks}, duration = "forever" }}] }}, {{ name = "x", queue = "b", at = "20s", {FOREVER} }}]"#
    );
    rerun(scenario(&text), until)
}

#[test]
fn fair_is_said_to_preempt_when_the_vcores_are_full_and_not_without_a_timeout() {
    let (timeout, tasks) = (r#", "fair.defaultFairSharePreemptionTimeout" = 10"#, "count = 7, memory = 4096");
    let soon = under_fair(timeout, tasks, 25_000);
    assert!(said(&soon, job(&soon, "x")).contains(WILL), "{}", said(&soon, job(&soon, "x")));
    assert!(job(&under_fair(timeout, tasks, 90_000), "o").preempted.containers > 0);

    let never = under_fair("", tasks, 600_000);
    let text = said(&never, job(&never, "x"));
    assert!(text.contains("has no timeout") && text.contains(NOTHING), "{text}");
    assert_eq!(job(&never, "o").preempted.containers, 0);
}

fn is_beneficiary(world: &World, app: AppId) -> bool {
    let (scheduler, queue) = (&world.rm.scheduler, &world.rm.apps[&app].queue);
    scheduler.policy().victims(&scheduler.cluster).iter().any(|victim| match &victim.beneficiary {
        Beneficiary::Starved(id) | Beneficiary::SameQueue(id) | Beneficiary::Reservation(id) => *id == app,
        Beneficiary::Queue(path) => path.as_ref() == Some(queue),
    })
}

/// Whether preemption chooses a container for the application while all else stays; `None` if something else changes.
fn preempts_for(world: &World, app: AppId) -> Option<bool> {
    let state = |world: &World| {
        let cluster = &world.rm.scheduler.cluster;
        let apps: Vec<_> =
            cluster.apps.values().map(|app| (app.attempt.used, app.attempt.scheduling_info.pending)).collect();
        (apps, cluster.nodes.values().map(|node| (node.used, node.reserved)).collect::<Vec<_>>())
    };
    let mut later = world.clone();
    while later.now < world.now + 20_000 {
        later.step_batch(world.now + 20_000);
        if state(&later) != state(world) {
            return None;
        } else if is_beneficiary(&later, app) {
            return Some(true);
        }
    }
    Some(false)
}

#[test]
fn preemption_does_what_it_is_said_to_do() {
    let mut checked = [0, 0];
    for seed in seeds_or("0..200") {
        let mut scenario = Scenario::parse("case.toml", &case(seed).text).unwrap();
        let is_capacity = scenario.config.set.keys().any(|key| key.starts_with(CAPACITY));
        let switch = if is_capacity { MONITOR_SWITCH } else { "yarn.scheduler.fair.preemption" };
        scenario.override_keys([(switch.into(), Scalar("true".into()))].into());
        scenario.actions.clear();
        for stage in scenario.apps.iter_mut().flat_map(|app| &mut app.stages) {
            stage.duration = Duration(None);
        }
        let mut world = world_of(scenario);
        for moment in (2500..40_000).step_by(3000) {
            world.run(moment, |_| {});
            for job in &world.jobs {
                let text = said(&world, job);
                let Some(app) = job.app.filter(|_| text.contains(NOTHING) || text.contains(WILL)) else { continue };
                let Some(preempts) = preempts_for(&world, app) else { continue };
                assert_eq!(preempts, text.contains(WILL), "seed {seed} at {moment}: {text}");
                checked[usize::from(preempts)] += 1;
            }
        }
    }
    println!("{} promises of no preemption and {} of some were kept", checked[0], checked[1]);
    assert!(checked.iter().all(|&count| count > 0), "the samples are too tame: {checked:?}");
}

#[test]
fn a_wait_ends_in_the_history_when_it_does_however_many_others_wait() {
    let text = r#"nodes = [{ count = 4 }]
        apps = [{ count = 1500, stages = [{ duration = "30s" }] }]"#;
    let (mut world, mut waits) = (world_of(scenario(text)), Waits::default());
    world.run(120_000, |world| waits.observe(world));
    waits.catch_up(&world);
    for job in &world.jobs[4..] {
        let waited: Millis = waits.of_job(&world, job).iter().map(|&(_, length)| length).sum();
        let actual = job.started.unwrap_or(world.now) - job.due;
        assert!(waited.abs_diff(actual) <= 3000, "{} has waited {actual} ms, not {waited}", job.name);
    }
}
