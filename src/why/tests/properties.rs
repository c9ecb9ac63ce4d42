//! What must hold in any scenario. `WHY_SEEDS=100..2000` tries other seeds.

use std::collections::BTreeMap;

use super::{better, job, rerun, search, world_of};
use crate::config::{CAPACITY, SchedulerSettings};
use crate::model::{Decision, Millis, RmAppState};
use crate::scenario::samples::{Case, USERS, case};
use crate::scenario::{Scalar, Scenario};
use crate::scheduler::Inquiry;
use crate::sim::{Job, Stop, World};
use crate::why::{self, Reason, Waits};

/// Longer than any exchange of heartbeats takes.
const TIME_LIMIT: Millis = 15_000;

type Verdict = Result<(), String>;
type Counts = BTreeMap<&'static str, u32>;

fn require(holds: bool, otherwise: impl FnOnce() -> String) -> Verdict {
    if holds { Ok(()) } else { Err(otherwise()) }
}

fn waits(world: &World, job: &Job) -> bool {
    let is_accepted = world.job_status(job).is_some_and(|it| it.state == Some(RmAppState::Accepted));
    is_accepted || world.am_of(job).is_some_and(|am| am.waiting_tasks() > 0)
}

fn first_reason(world: &World, job: &Job) -> Option<Reason> {
    why::of_job(world, job).first().map(|cause| cause.reason)
}

fn ask_everything(world: &World) {
    for job in &world.jobs {
        _ = (why::of_job(world, job), why::remarks(world, job), why::verdicts(world, job, 8));
    }
    world.nodes.iter().for_each(|node| assert!(!why::of_node(world, node.id).is_empty()));
    assert!(!why::of_queue(world, "root").is_empty());
}

/// Returns the world at the moment.
fn asking_changes_nothing(scenario: &Scenario, moment: Millis) -> Result<World, String> {
    let (mut asked, mut history, mut steps) = (world_of(scenario.clone()), Waits::default(), 0_u32);
    asked.run(moment, |world| {
        history.observe(world);
        steps += 1;
        // In the middle of calls too, as the page does.
        if steps.is_multiple_of(61) {
            ask_everything(world);
        }
    });
    let left_alone = rerun(scenario.clone(), moment);
    let state = |world: &World| format!("{:?}{:?}", world.rm.scheduler, world.summary(Stop::Time));
    require(state(&asked) == state(&left_alone), || "asking has changed the run".into())?;
    Ok(asked)
}

/// A wait has a reason; one that blames the heartbeats ends soon; and no heartbeat defies a limit that is named.
fn has_true_reason(world: &World, job: &Job) -> Verdict {
    let (name, cluster) = (&job.name, &world.rm.scheduler.cluster);
    let reason = first_reason(world, job).ok_or_else(|| format!("{name} waits for no reason"))?;
    if reason.is_routine() || reason == Reason::OthersFirst {
        let (mut later, mut has_moved) = (world.clone(), false);
        later.run(world.now + TIME_LIMIT, |later| {
            has_moved = has_moved
                || later.containers_allocated() > world.containers_allocated()
                || first_reason(later, super::job(later, name)) != Some(reason);
        });
        return require(has_moved, || format!("{name} is stuck, and the reason is only {reason:?}"));
    }
    let Some(app) = job.app.and_then(|id| cluster.apps.get(&id)) else { return Ok(()) };
    let inquiry = Inquiry::new(&world.rm.scheduler, &world.rm.kernel);
    let open = cluster.nodes.values().filter(|node| node.reserved.is_none() && world.nodes[node.id].is_reachable());
    let is_served = open.filter(|_| app.attempt.scheduling_info.open().count() == 1).any(|node| {
        let first = inquiry.dry_run_heartbeat(node.id).into_iter().find_map(|decision| match decision {
            Decision::Allocated { container, .. } => Some(container.app()),
            _ => None,
        });
        first == Some(app.id)
    });
    require(!is_served, || format!("{name} is said to wait for {reason:?}, but a heartbeat serves it"))
}

/// Each limit that could bear on the job, with a value that lifts it.
fn lifted_limits(world: &World, job: &Job) -> Vec<(String, &'static str)> {
    let queue = world.job_status(job).map(|it| it.queue).unwrap_or_default();
    let paths = [&*queue, "root.p"];
    let mut limits = vec![("yarn.scheduler.maximum-allocation-mb".to_owned(), "65536")];
    match world.rm.settings.scheduler {
        SchedulerSettings::Fifo => {}
        SchedulerSettings::Capacity(_) => {
            let own = [
                ("maximum-am-resource-percent", "1"),
                ("user-limit-factor", "100"),
                ("minimum-user-limit-percent", "100"),
                ("maximum-applications", "1000"),
                ("max-parallel-apps", "100"),
            ];
            limits.extend(own.map(|(key, value)| (format!("{CAPACITY}{queue}.{key}"), value)));
            let above = paths.iter().filter(|path| queue.starts_with(**path));
            limits.extend(above.map(|path| (format!("{CAPACITY}{path}.maximum-capacity"), "100")));
            limits.extend(
                (job.plan.spec.user == USERS[0]).then(|| (format!("{CAPACITY}user.ann.max-parallel-apps"), "100")),
            );
        }
        SchedulerSettings::Fair(_) => {
            limits.push((format!("fair.{queue}.maxAMShare"), "-1"));
            limits.push((format!("fair.user.{}.maxRunningApps", job.plan.spec.user), "100"));
            for path in paths.iter().filter(|path| queue.starts_with(**path)) {
                limits.extend([
                    (format!("fair.{path}.maxResources"), "100%"),
                    (format!("fair.{path}.maxRunningApps"), "100"),
                ]);
            }
        }
    }
    limits
}

/// Whether the job, in the end, has succeeded or has a task running.
fn runs_its_tasks(mut world: World, name: &str) -> bool {
    let stop = world.run(world.now + 3_600_000, |_| {});
    let job = job(&world, name);
    let is_at_work = world.am_of(job).is_some_and(|am| am.running_tasks() > 0) || stop == Stop::Time;
    job.failure.is_none() && (job.has_ended() || is_at_work)
}

fn fixes_work_and_none_is_missed(world: &World, name: &str, moment: Millis, counts: &mut Counts) -> Verdict {
    let (scenario, search) = (&world.plan.scenario, search(world, name, moment));
    require(search.fixes().is_sorted_by_key(|fix| !fix.is_complete), || "a partial fix comes first".into())?;
    for fix in search.fixes() {
        let mut changed = scenario.draft();
        fix.change.apply(&mut changed);
        let (mut with, mut without) = (rerun(changed, moment), world.clone());
        let mut is_better = better(&with, &without, name);
        // One that is not said to end the wait may show only later.
        for later in (1..=1200).map(|seconds| moment + 1000 * seconds).filter(|_| !fix.is_complete) {
            if is_better {
                break;
            }
            with.run(later, |_| {});
            without.run(later, |_| {});
            is_better = better(&with, &without, name);
        }
        require(is_better, || format!("{:?} does not help {name}", fix.steps))?;
        require(runs_its_tasks(with, name), || format!("{:?} leaves {name} stranded", fix.steps))?;
        *counts.entry("fixes rerun").or_default() += 1;
    }
    let has_setting = search.fixes().iter().any(|fix| fix.set().is_some());
    require(has_setting || search.conclusion().is_some(), || format!("nothing is said of fixes for {name}"))?;
    for (key, value) in lifted_limits(world, job(world, name)).into_iter().filter(|_| !has_setting) {
        let mut changed = scenario.draft();
        changed.override_keys([(key.clone(), Scalar(value.into()))].into());
        let lifted = rerun(changed, moment);
        let is_over =
            better(&lifted, world, name) && !waits(&lifted, job(&lifted, name)) && runs_its_tasks(lifted, name);
        require(!is_over, || format!("{key}={value} ends the wait of {name}, and no setting is offered"))?;
    }
    *counts.entry(if has_setting { "searches with a setting" } else { "searches without one" }).or_default() += 1;
    Ok(())
}

fn check(seed: u64, Case { text, moment }: &Case, counts: &mut Counts) -> Verdict {
    let scenario = Scenario::parse("case.toml", text).map_err(|problems| problems.to_string())?;
    let world = asking_changes_nothing(&scenario, *moment)?;
    world.jobs.iter().filter(|job| waits(&world, job)).try_for_each(|job| has_true_reason(&world, job))?;
    let reasons = world.jobs.iter().filter_map(|job| Some((job, first_reason(&world, job)?)));
    let reasons = reasons.inspect(|(_, reason)| *counts.entry(reason.code()).or_default() += 1);
    let stuck: Vec<_> = reasons.filter(|(_, reason)| !reason.is_routine()).collect();
    match stuck.get(seed as usize % stuck.len().max(1)) {
        Some((job, _)) => fixes_work_and_none_is_missed(&world, &job.name, *moment, counts),
        None => Ok(()),
    }
}

pub fn seeds_or(usual: &str) -> std::ops::Range<u64> {
    let range = std::env::var("WHY_SEEDS").unwrap_or_else(|_| usual.into());
    let (first, end) = range.split_once("..").expect("WHY_SEEDS is FIRST..END");
    first.parse().unwrap()..end.parse().unwrap()
}

#[test]
fn every_wait_has_a_true_reason_and_every_fix_works() {
    let (mut counts, mut failures) = (Counts::new(), Vec::new());
    for seed in seeds_or("0..24") {
        let case = case(seed);
        if let Err(why) = check(seed, &case, &mut counts) {
            let file = std::env::temp_dir().join(format!("why-{seed}.toml"));
            std::fs::write(&file, &case.text).unwrap();
            failures.push(format!("{} at {} ms: {why}", file.display(), case.moment));
        }
    }
    println!("{counts:#?}");
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    assert!(counts.len() >= 12, "the scenarios have become too tame: {counts:?}");
}
