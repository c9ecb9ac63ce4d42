//! What a job's owner may not have expected, although nothing waits for it.

use super::settings::{CALCULATOR, INCREMENT, Keys, MIN_MEMORY, global};
use super::shared_figures::SharedFigures;
use super::{Grant, JobPart, Observation, Remark};
use crate::config::{Acl, SchedulerSettings};
use crate::model::queue_path::upwards;
use crate::model::{Label, Resource, ResourceCalculator};
use crate::scenario::ActionKind;
use crate::scheduler::QueueDetail;
use crate::sim::{Job, World};

/// How many refused actions, and how many stages, are remarked on.
const MOST: usize = 5;

/// The job's refused actions, and its surprises.
pub(super) fn remarks(figures: &SharedFigures, job: &Job) -> Vec<Remark> {
    let world = figures.world;
    let mut remarks = refusals(figures, job);
    if world.job_status(job).is_some_and(|job_status| job_status.state.is_some()) {
        let queue = Keys(world).queue_of(job);
        remarks.extend(preempted(figures, job));
        remarks.extend(resized(world, job, &queue));
        remarks.extend(placed(world, job, &queue));
        remarks.extend(let_in_from_above(world, job, &queue));
        remarks.extend(share(figures, &queue));
    }
    remarks
}

/// The queue that the job's latest move, up to `time`, was to.
pub(super) fn move_target(world: &World, job: &Job, time: u64) -> Option<String> {
    let moves = world.plan.scenario.actions.iter().filter_map(|action| match &action.kind {
        ActionKind::Move { app, queue, .. } if **app == *job.name && action.at.0 <= time => Some((action.at, queue)),
        _ => None,
    });
    let (_, name) = moves.max_by_key(|&(at, _)| at)?;
    Some(match Keys(world).is_fair() {
        true => crate::config::rooted_path(name),
        false => world.rm.scheduler.policy().queue_path(name).map_or_else(|| name.clone(), |path| path.to_string()),
    })
}

fn refusals(figures: &SharedFigures, job: &Job) -> Vec<Remark> {
    let world = figures.world;
    let is_its_end = |action| action == "submit" || (action == "allocate" && !job.plan.spec.am.by_hand);
    let own = figures.refusals_of(job).iter().filter(|it| !is_its_end(it.action));
    let remarks = own.rev().take(MOST).map(|refusal| {
        let target = move_target(world, job, refusal.time_ms).filter(|_| refusal.action == "move");
        let settings = target.as_ref().map(|to| Keys(world).behind_refusal(&refusal.kind, to)).unwrap_or_default();
        Observation::Refused { action: refusal.action, target, time: refusal.time_ms, why: refusal.refusal() }
            .with(settings)
    });
    remarks.collect()
}

fn preempted(figures: &SharedFigures, job: &Job) -> Vec<Remark> {
    let keys = Keys(figures.world);
    let lost =
        (job.preempted.containers > 0).then(|| Observation::Preempted { job: job.name.clone(), lost: job.preempted });
    let victims = job.app.map_or(&[][..], |app| figures.victims_of(app));
    let chosen = victims.first().map(|first| Observation::ChosenForPreemption {
        job: job.name.clone(),
        containers: victims.len(),
        beneficiary: first.beneficiary.clone(),
        first_due: first.due,
        is_certain: keys.is_fair(),
    });
    lost.into_iter().chain(chosen).map(|observation| observation.with(keys.preemption())).collect()
}

/// What the job asks for, up to its present stage.
pub(super) fn sizes(job: &Job) -> impl Iterator<Item = (JobPart, Resource)> {
    let plan = &job.plan;
    let stages = plan.stages.iter().take(job.progress.stage + 1).filter(|_| plan.executors.is_none());
    let am = plan.am.map(|size| (JobPart::Am, size));
    am.into_iter()
        .chain(plan.executors.map(|it| (JobPart::Executors, it.size)))
        .chain(stages.map(|it| (JobPart::Tasks, it.size)))
}

fn resized(world: &World, job: &Job, queue: &str) -> Vec<Remark> {
    let (scheduler, keys) = (&world.rm.scheduler, Keys(world));
    let (max, least) =
        (scheduler.maximum_resource_capability(queue, &world.rm.kernel), scheduler.cluster.min_allocation());
    let mut remarks: Vec<Remark> = Vec::new();
    for (part, asked) in sizes(job).filter(|(_, asked)| asked.fits_in(max)) {
        let granted = scheduler.policy().normalize(&scheduler.cluster, asked, max);
        let rounded = (granted.memory() != asked.memory()).then(|| {
            let increment = match &world.rm.settings.scheduler {
                SchedulerSettings::Fair(fair) => Some(fair.increment.memory()),
                _ => None,
            };
            let increment_keys = ["yarn.resource-types.memory-mb.increment-allocation", INCREMENT];
            let settings = [keys.first(&[MIN_MEMORY], "1024")]
                .into_iter()
                .chain(increment.map(|_| keys.first(&increment_keys, "1024")));
            let [asked, granted, minimum] = [asked, granted, least].map(|size| size.memory());
            Observation::Rounded { part, asked, granted, minimum, increment }.with(settings)
        });
        let is_ignored =
            scheduler.cluster.scale.calculator == ResourceCalculator::Memory && asked.vcores() > granted.vcores();
        let ignored = is_ignored.then(|| {
            let calculator = keys.capacity().map(|_| keys.first(&[CALCULATOR], "DefaultResourceCalculator"));
            Observation::VcoresIgnored { part, asked: asked.vcores(), is_configurable: calculator.is_some() }
                .with(calculator)
        });
        for remark in rounded.into_iter().chain(ignored) {
            if remarks.len() < MOST && !remarks.contains(&remark) {
                remarks.push(remark);
            }
        }
    }
    remarks
}

fn placed(world: &World, job: &Job, queue: &str) -> Option<Remark> {
    let (app, asked, keys) = (world.rm.apps.get(&job.app?)?, &job.plan.spec.queue, Keys(world));
    let is_as_asked = queue == asked || queue.ends_with(&format!(".{asked}"));
    if !app.placed_by_rule || is_as_asked || move_target(world, job, world.now).is_some_and(|to| to == queue) {
        return None;
    }
    let rules = match keys.is_fair() {
        true => keys.first(&["fair.queuePlacementPolicy", "yarn.scheduler.fair.user-as-default-queue"], "true"),
        false => keys.first(&[&global("mapping-rule-json"), &global("queue-mappings")], ""),
    };
    Some(Observation::PlacedByRule { job: job.name.clone(), asked: asked.clone(), queue: queue.into() }.with([rules]))
}

/// The queue's own ACL leaves the user out, and yet the job is there.
fn let_in_from_above(world: &World, job: &Job, queue: &str) -> Option<Remark> {
    let (keys, user) = (Keys(world), &job.plan.spec.user);
    let names = match keys.is_fair() {
        true => ["aclSubmitApps", "aclAdministerApps"],
        false => ["acl_submit_applications", "acl_administer_queue"],
    };
    let allows = |acl: &str| Acl::parse(acl).allows(user, &world.plan.scenario.groups);
    let own = keys.first(&[&keys.of(queue, names[0])], "");
    let is_rejected = world.rm.apps.get(&job.app?)?.attempts.is_empty();
    if is_rejected || allows(&world.configuration.get(&own.key)?) {
        return None;
    }
    let let_in = |by| Observation::LetIn { user: user.clone(), queue: queue.into(), acl: names[0], by };
    if world.rm.settings.admins.is_none() && !keys.is_fair() {
        return Some(let_in(None).with([own, keys.first(&["yarn.acl.enable"], "false")]));
    }
    let grants = |(path, name): &(&str, &str)| {
        world.configuration.get(&keys.of(path, name)).map_or(*path == "root", |acl| allows(&acl))
    };
    let (path, name) = upwards(queue).flat_map(|path| names.map(|name| (path, name))).find(grants)?;
    let granting = keys.first(&[&keys.of(path, name)], "*");
    Some(let_in(Some(Grant { queue: path.into(), acl: name, is_default: granting.is_default })).with([own, granting]))
}

/// Preemption may go by another share than the configuration suggests.
fn share(figures: &SharedFigures, queue: &str) -> Option<Remark> {
    let world = figures.world;
    let keys = Keys(world);
    let preemption = keys.preemption().filter(|_| keys.preempts())?;
    let view = figures.queue(queue, Label::NONE)?;
    let counts_vcores = world.rm.scheduler.cluster.scale.calculator == ResourceCalculator::Dominant;
    let observation = match view.detail {
        QueueDetail::Fair { fair_share, .. } if fair_share.memory() > view.guaranteed.memory() => {
            Observation::FairShareAboveSteady {
                queue: view.path,
                fair_share: fair_share.memory(),
                steady_share: view.guaranteed.memory(),
            }
        }
        QueueDetail::CapacityLeaf { .. }
            if counts_vcores && view.guaranteed.vcores() == 0 && view.guaranteed.memory() > 0 =>
        {
            Observation::GuaranteeWithoutVcores { queue: view.path, guarantee: view.guaranteed }
        }
        _ => return None,
    };
    Some(observation.with([preemption]))
}
