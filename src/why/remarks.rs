//! What a job's owner may not have expected, although nothing waits for it.

use serde::{Serialize, Serializer};

use super::settings::{CALCULATOR, INCREMENT, Keys, MIN_MEMORY, Setting, global, upwards};
use super::shared_figures::SharedFigures;
use super::{Cause, Reason};
use crate::config::{Acl, SchedulerSettings};
use crate::model::{Label, RefusalKind, Resource, ResourceCalculator, units};
use crate::scenario::ActionKind;
use crate::scheduler::QueueDetail;
use crate::sim::{Job, World};
use crate::text::Words;

/// How many refused actions, and how many stages, are remarked on.
const MOST: usize = 5;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Remark {
    pub topic: Topic,
    pub text: String,
    pub settings: Vec<Setting>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Topic {
    /// Of a queue or a node: an application is held up.
    Waiting(Reason),
    /// Of a queue or a node: nothing is held up.
    Idle,
    Overcommitted,
    Refusal,
    Rounded,
    VcoresIgnored,
    Preempted,
    Placed,
    Acl,
    Share,
}

impl Topic {
    pub fn code(self) -> &'static str {
        match self {
            Self::Waiting(reason) => reason.code(),
            Self::Idle => "idle",
            Self::Overcommitted => "overcommitted",
            Self::Refusal => "refusal",
            Self::Rounded => "rounded",
            Self::VcoresIgnored => "vcores-ignored",
            Self::Preempted => "preempted",
            Self::Placed => "placed",
            Self::Acl => "acl",
            Self::Share => "share",
        }
    }
}

impl Serialize for Topic {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.code())
    }
}

impl Remark {
    pub(super) fn new(topic: Topic, text: String) -> Self {
        Self { topic, text, settings: Vec::new() }
    }

    fn with(self, settings: impl IntoIterator<Item = Setting>) -> Self {
        Self { settings: settings.into_iter().collect(), ..self }
    }
}

impl From<Cause> for Remark {
    fn from(Cause { reason, text, settings }: Cause) -> Self {
        Self { topic: Topic::Waiting(reason), text, settings }
    }
}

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
        let what = target.as_ref().map_or_else(|| format!("`{}`", refusal.action), |to| format!("The move to {to}"));
        let rule = match target.is_some() && matches!(refusal.kind, RefusalKind::QueueApps(_)) {
            true => " A move is checked like a new submission to that queue.",
            false => "",
        };
        let text = format!("{what} at {} was refused: {}.{rule}", units::duration(refusal.time_ms), refusal.text);
        Remark::new(Topic::Refusal, text)
            .with(target.iter().flat_map(|to| Keys(world).behind_refusal(&refusal.kind, to)))
    });
    remarks.collect()
}

fn preempted(figures: &SharedFigures, job: &Job) -> Vec<Remark> {
    let (words, keys) = (Words::new(figures.world), Keys(figures.world));
    let lost = (job.preempted.containers > 0).then(|| {
        format!(
            "{} has lost {} to preemption, with {} GB-seconds of work. Preemption takes what is beyond a share that others claim, and the work in it has to be done again.",
            job.name,
            units::counted(job.preempted.containers, "container"),
            job.preempted.work.memory() / 1024 / 1000
        )
    });
    let victims = job.app.map_or(&[][..], |app| figures.victims_of(app));
    let marked = victims.first().map(|first| {
        let (count, purpose) = (units::counted(victims.len(), "container"), words.purpose(&first.beneficiary));
        // Capacity kills only what a later round chooses again.
        let begin = if keys.is_fair() { "begin at" } else { "may begin from" };
        format!(
            "Preemption has chosen {count} of {}, {purpose}. Kills {begin} {}.",
            job.name,
            units::duration(first.due)
        )
    });
    lost.into_iter().chain(marked).map(|text| Remark::new(Topic::Preempted, text).with(keys.preemption())).collect()
}

/// What the job asks for, each with its name.
pub(super) fn sizes(job: &Job) -> impl Iterator<Item = (&'static str, Resource)> {
    let plan = &job.plan;
    let stages = plan.stages.iter().take(job.progress.stage + 1).filter(|_| plan.executors.is_none());
    let am = plan.am.map(|size| ("Its master", size));
    am.into_iter()
        .chain(plan.executors.map(|it| ("Each executor", it.size)))
        .chain(stages.map(|it| ("Each task", it.size)))
}

fn resized(world: &World, job: &Job, queue: &str) -> Vec<Remark> {
    let (scheduler, keys) = (&world.rm.scheduler, Keys(world));
    let (max, least) =
        (scheduler.maximum_resource_capability(queue, &world.rm.kernel), scheduler.cluster.min_allocation());
    let mut remarks: Vec<Remark> = Vec::new();
    for (what, asked) in sizes(job).filter(|(_, asked)| asked.fits_in(max)) {
        let granted = scheduler.policy().normalize(&scheduler.cluster, asked, max);
        let [from, to, least] = [asked, granted, least].map(|size| units::memory(size.memory()));
        let minimum = keys.first(&[MIN_MEMORY], "1024");
        let rounded = (granted.memory() != asked.memory()).then(|| match &world.rm.settings.scheduler {
            SchedulerSettings::Fair(fair) => {
                let step = units::memory(fair.increment.memory());
                let text = format!("{what} asks for {from} and gets {to}: a container has at least {least} (minimum-allocation-mb), and is rounded up to a multiple of {step} (increment-allocation-mb).");
                let increment = keys.first(&["yarn.resource-types.memory-mb.increment-allocation", INCREMENT], "1024");
                Remark::new(Topic::Rounded, text).with([minimum, increment])
            }
            _ => {
                let text = format!("{what} asks for {from} and gets {to}: requests are rounded up to a multiple of {least} (minimum-allocation-mb).");
                Remark::new(Topic::Rounded, text).with([minimum])
            }
        });
        let is_ignored =
            scheduler.cluster.scale.calculator == ResourceCalculator::Memory && asked.vcores() > granted.vcores();
        let ignored = is_ignored.then(|| {
            let text = format!(
                "{what} asks for {} vcores and is booked with 1: only memory counts here, so a node can be given more work than it has cores. {}",
                asked.vcores(),
                if keys.capacity().is_some() { "The DominantResourceCalculator counts both." } else { "The FIFO scheduler has no setting for that." }
            );
            let calculator = keys.capacity().map(|_| keys.first(&[CALCULATOR], "DefaultResourceCalculator"));
            Remark::new(Topic::VcoresIgnored, text).with(calculator)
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
    let default = if asked == "default" { " To the rules, `default` means that no queue was chosen." } else { "" };
    let text = format!("{} was submitted to `{asked}`, and a placement rule put it in {queue}.{default}", job.name);
    let rules = match keys.is_fair() {
        true => keys.first(&["fair.queuePlacementPolicy", "yarn.scheduler.fair.user-as-default-queue"], "true"),
        false => keys.first(&[&global("mapping-rule-json"), &global("queue-mappings")], ""),
    };
    Some(Remark::new(Topic::Placed, text).with([rules]))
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
    let opening = format!("{user} is not in {queue}’s {}, and was let in", names[0]);
    if world.rm.settings.admins.is_none() && !keys.is_fair() {
        let text = format!("{opening}: ACLs are not checked until yarn.acl.enable is true.");
        return Some(Remark::new(Topic::Acl, text).with([own, keys.first(&["yarn.acl.enable"], "false")]));
    }
    let grants = |(path, name): &(&str, &str)| {
        world.configuration.get(&keys.of(path, name)).map_or(*path == "root", |acl| allows(&acl))
    };
    let (path, name) = upwards(queue).flat_map(|path| names.map(|name| (path, name))).find(grants)?;
    let granting = keys.first(&[&keys.of(path, name)], "*");
    let default = if granting.is_default { " Root allows everyone until both of its ACLs are set." } else { "" };
    let text = format!(
        "{opening} by {path}’s {name}: permission to submit to or administer a queue holds for all below it.{default}"
    );
    Some(Remark::new(Topic::Acl, text).with([own, granting]))
}

/// Where preemption goes by a share that is not the one that the configuration suggests.
fn share(figures: &SharedFigures, queue: &str) -> Option<Remark> {
    let world = figures.world;
    let (keys, words) = (Keys(world), Words::new(world));
    let preemption = keys.preemption().filter(|_| keys.preempts())?;
    let view = figures.queue(queue, Label::NONE)?;
    let counts_vcores = world.rm.scheduler.cluster.scale.calculator == ResourceCalculator::Dominant;
    let text = match view.detail {
        QueueDetail::Fair { fair_share, .. } if fair_share.memory() > view.guaranteed.memory() => format!(
            "{queue}’s fair share is {}, although its steady share is {}: queues without applications do not count. Preemption goes by the first.",
            units::memory(fair_share.memory()),
            units::memory(view.guaranteed.memory())
        ),
        QueueDetail::CapacityLeaf { .. }
            if counts_vcores && view.guaranteed.vcores() == 0 && view.guaranteed.memory() > 0 =>
        {
            format!(
                "{queue}’s guarantee rounds down to {}, so all that it runs is borrowed. Borrowed containers are preempted only when another queue asks for its own guarantee.",
                words.size(view.guaranteed)
            )
        }
        _ => return None,
    };
    Some(Remark::new(Topic::Share, text).with([preemption]))
}
