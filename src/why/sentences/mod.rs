//! Obstacles in words, for somebody who runs a cluster but has not read its source.

mod absence;
mod fullness;

use super::Cause;
use super::diagnosis::{AmStage, BlockedRequest, Obstacle};
use super::settings::Keys;
use super::shared_figures::SharedFigures;
use crate::model::{Label, Limit, Refusal, RefusalKind, Resource, ResourceCalculator, UserLimit, units};
use crate::scheduler::{Finding, QueueDetail};
use crate::sim::{Job, World};
use crate::text::{Words, listed, sentence};
use crate::trace::ReachedLimit;

impl BlockedRequest {
    pub fn cause(&self, figures: &SharedFigures, job: &Job) -> Cause {
        let world = figures.world;
        let text =
            CauseWriter { world, figures, words: Words::new(world), keys: Keys(world), job, blocked: self }.tell();
        Cause { reason: self.reason, text, settings: Keys(world).behind(self, job) }
    }
}

/// An amount of one resource type.
pub fn of_type(world: &World, size: Resource, index: usize) -> String {
    match index {
        0 => units::memory(size.memory()),
        1 => units::counted(size.vcores(), "vcore"),
        _ => format!("{} {}", size.0[index], world.rm.settings.resources.names[index]),
    }
}

/// The first type that the scheduler counts of which `need` is more than `room`; memory if there is none.
pub fn short_type(world: &World, need: Resource, room: Resource) -> usize {
    let scale = world.rm.scheduler.cluster.scale;
    let counted = if scale.calculator == ResourceCalculator::Memory { 1 } else { scale.types };
    (0..counted).find(|&index| need.0[index] > room.0[index]).unwrap_or(0)
}

struct CauseWriter<'a> {
    world: &'a World,
    figures: &'a SharedFigures<'a>,
    words: Words<'a>,
    keys: Keys<'a>,
    job: &'a Job,
    blocked: &'a BlockedRequest,
}

impl CauseWriter<'_> {
    /// Writes sizes in the one type in which `need` exceeds `room`.
    fn in_short_type(&self, need: Resource, room: Resource) -> impl Fn(Resource) -> String {
        let index = short_type(self.world, need, room);
        move |size| of_type(self.world, size, index)
    }

    /// Whether labels keep the request from some nodes, or it depends on labelled ones.
    fn is_split(&self) -> bool {
        let (cluster, label) = (&self.world.rm.scheduler.cluster, self.blocked.label);
        self.keys.capacity().is_some() && (label != Label::NONE || cluster.labels[label].nodes < cluster.nodes.len())
    }

    fn subject(&self) -> String {
        format!("{}’s {}", self.job.name, if self.blocked.is_am { "master" } else { "next container" })
    }

    fn tell(&self) -> String {
        let (words, name, need, subject) = (self.words, &self.job.name, self.blocked.need, self.subject());
        match self.blocked.obstacle {
            Obstacle::Found(Finding::Limit(ref limit)) => self.limit(limit),
            Obstacle::Found(Finding::Maximum { ref queue, used, max }) => self.maximum(queue, used, max),
            Obstacle::Found(Finding::Full { used, reserved, size }) => self.full(used, reserved, size),
            Obstacle::Found(Finding::NotRechecked { for_am_limit }) => format!(
                "The limit on {} held {name} back when the scheduler last looked. It would pass now, but the scheduler looks again only when an application ends or the queues are refreshed.",
                if for_am_limit { "masters" } else { "running applications" }
            ),
            Obstacle::Found(Finding::Miscounted { ref queue, user, counted, running }) => format!(
                "Hadoop counts {} against the max-parallel-apps of {}, but the true number is {running}. A move can leave that count too high, and so can a restart. It stays so until the next restart, and until then only a higher limit lets {name} run.",
                units::counted(counted, "running application"),
                user.map_or(queue, |user| self.world.rm.kernel.names.user(user))
            ),
            Obstacle::TooLarge { largest } => {
                let show = self.in_short_type(need, largest);
                let on = if self.is_split() { " that it may use" } else { "" };
                let lack = match largest.fits_in(need) || !need.fits_in(largest) {
                    true => format!(
                        "{subject} needs {}, and the largest node{on} has {} in all.",
                        show(need),
                        show(largest)
                    ),
                    false => format!("{subject} needs {}, and no one node{on} has all of that.", words.size(need)),
                };
                lack + &self.broken_nodes()
            }
            Obstacle::Scattered { free, best } => {
                let most = self.world.rm.scheduler.cluster.nodes[&best].free().componentwise_max(Resource::ZERO);
                let on = match self.is_split() {
                    true => format!("on the {}", words.partition(self.blocked.label)),
                    false => "in all".into(),
                };
                // `best` has the most memory, so only a lack of memory there is one on every node.
                let lack = match short_type(self.world, need, most) {
                    0 => {
                        let [need, free, most] = [need, free, most].map(|size| units::memory(size.memory()));
                        let best = words.place(best);
                        format!("{need} on one node. {free} is free {on}, but in smaller pieces: {best} has {most}")
                    }
                    _ => format!(
                        "{} on one node. That much is free {on}, but no one node has all of it",
                        words.size(need)
                    ),
                };
                format!("{subject} needs {lack}.{}{}", self.own_reservations(), self.broken_nodes())
            }
            Obstacle::Nodes { count, example, ref limit } => {
                let node = words.place(example);
                let why = limit.as_ref().map_or_else(
                    || format!("{node} has stopped heartbeating, and only a heartbeat places a container"),
                    |limit| words.limit(&ReachedLimit::new(limit.clone(), self.world.rm.scheduler.cluster.scale), node),
                );
                match count {
                    1 => format!("{node} has room for {subject}, but {why}."),
                    _ => {
                        format!("{count} nodes have room for {subject}, and each is ruled out in the same way: {why}.")
                    }
                }
            }
            Obstacle::HeldBack { by, ref queue, need: theirs, headroom, .. } => {
                let show = self.in_short_type(theirs, headroom);
                format!(
                    "{subject} would fit, but {} comes first and needs {}, where {queue} can grow by only {}. That room is kept for it, so that small containers cannot starve it.",
                    words.app(by),
                    show(theirs),
                    show(headroom)
                )
            }
            Obstacle::Behind { other, node } => format!(
                "No limit holds {name} back, but {} is ahead of it in the scheduler’s order, and gets {}’s next heartbeat.",
                words.app(other),
                words.place(node)
            ),
            Obstacle::Due(node) => format!(
                "No limit holds {name} back. Containers are placed as nodes heartbeat, every {}, and {} has room for the next.",
                units::duration(self.world.rm.settings.node_heartbeat),
                words.place(node)
            ),
            Obstacle::Starting(stage) => {
                let next = "the state becomes RUNNING once it registers";
                match stage {
                    AmStage::Unrequested => format!("{name} is about to ask for a container for its master."),
                    AmStage::Launching => format!("{name}’s master is being launched; {next}."),
                    AmStage::Launched => format!("{name}’s master has been launched; {next}."),
                    AmStage::Unmanaged => format!("{name}’s master runs outside the cluster; {next}."),
                    AmStage::Over => format!("{name}’s attempt is over. Another follows if it may have one."),
                }
            }
            Obstacle::InTransit => format!(
                "The scheduler has no open request of {name}. Its master asks for containers and collects them once every {}.",
                units::duration(self.job.plan.heartbeat)
            ),
            Obstacle::Placing => format!(
                "The placement processor is looking for nodes that satisfy {name}’s constraints. It makes one step with each call of the master, and rejects a request after {}.",
                units::counted(self.world.rm.settings.am_service.placement_rounds, "round")
            ),
            Obstacle::Executors(max) => format!(
                "{name} has the {} that it may have at most (executors.max), so its tasks wait for a free slot, not for YARN.",
                units::counted(max, "executor")
            ),
            Obstacle::AmSilent => format!(
                "{name}’s master has stopped calling the ResourceManager, which gives it up after {} of silence.",
                units::duration(self.world.rm.settings.am_expiry)
            ),
            Obstacle::Unreported(container) => format!(
                "{name}’s master waits for container {container}, which has ended. It will never hear of that: an earlier attempt’s master was reported late, and Hadoop then drops the news that waits for the current one. Only a new attempt helps."
            ),
            Obstacle::RequestLost => format!(
                "{name}’s master waits for a scheduling request that the scheduler no longer has. When a container is lost before its master has fetched it, Hadoop renews an ordinary ask, but not a scheduling request."
            ),
            Obstacle::Recovering => format!(
                "The ResourceManager has restarted, and places nothing for {} while the nodes report what is running.",
                units::duration(self.world.rm.settings.scheduling_wait)
            ),
            Obstacle::Refused(ref why) => self.refused(why),
        }
    }

    fn limit(&self, limit: &Limit) -> String {
        let (words, subject) = (self.words, self.subject());
        let user_name = |user| self.world.rm.kernel.names.user(user);
        match *limit {
            Limit::NoNodes => self.no_nodes(),
            Limit::NoNodeWithLabel { .. } => {
                sentence(
                    &words.limit(&ReachedLimit::new(limit.clone(), self.world.rm.scheduler.cluster.scale), "the node"),
                ) + &self.broken_nodes()
            }
            Limit::AmLimit { ref queue, label, need, used, percent, base, limit } => {
                let show = self.in_short_type(used + need, limit);
                let is_exact = show(base.multiply(percent)) == show(limit);
                let first = match self.world.rm.scheduler.cluster.scale.calculator.fits_in(used, limit) {
                    true => "",
                    false => " A queue’s first master is let in whatever its size.",
                };
                format!(
                    "Masters in {queue}{} may use {} of {} (maximum-am-resource-percent), {} {}. {}, so {subject} of {} does not fit.{first}",
                    words.on_partition(label),
                    units::percent(percent),
                    show(base),
                    if is_exact { "which is" } else { "rounded up to" },
                    show(limit),
                    self.ams_in(queue, used, show(used)),
                    show(need),
                )
            }
            Limit::UserAmLimit { ref queue, label, user, need, used, limit } => {
                let show = self.in_short_type(used + need, limit);
                format!(
                    "{}’s masters in {queue}{} may use {}: its guarantee of {} × maximum-am-resource-percent {} × user-limit-factor {} × one user’s part (an equal one, or minimum-user-limit-percent {} if that is more), rounded up. They count for {}, so {subject} of {} does not fit.",
                    user_name(user),
                    words.on_partition(label),
                    show(limit),
                    show(self.guarantee(queue)),
                    self.keys.am_percent(queue, label).value,
                    self.keys.user_factor(queue).value,
                    self.keys.user_percent(queue).value,
                    show(used),
                    show(need),
                )
            }
            Limit::MaxAmShare { ref queue, need, used, share, base, limit } => {
                let (index, show) =
                    (short_type(self.world, used + need, limit), self.in_short_type(used + need, limit));
                let has_share = self.figures.queue(queue, Label::NONE).is_some_and(
                    |view| matches!(view.detail, QueueDetail::Fair { fair_share, .. } if fair_share.0[index] > 0),
                );
                let (whole, why) = match (has_share, self.figures.active_queues()) {
                    (true, busy @ 2..) => {
                        ("its fair share of", format!(" The cluster is shared between {busy} active queues."))
                    }
                    (true, _) => ("its fair share of", String::new()),
                    (false, _) => ("what it could still get,", String::new()),
                };
                format!(
                    "Masters in {queue} may use {} (maxAMShare) of {whole} {}, which is {}. {}, so {subject} of {} does not fit.{why}",
                    units::percent(share),
                    show(base),
                    show(limit),
                    self.ams_in(queue, used, show(used)),
                    show(need),
                )
            }
            Limit::MaxRunningApps { ref queue, user, running, limit } => format!(
                "{} may run {} at once ({}) and already runs {running}, so {} is held until {}.",
                user.map_or(queue, user_name),
                units::counted(limit, "application"),
                if self.keys.is_fair() { "maxRunningApps" } else { "max-parallel-apps" },
                self.job.name,
                if limit > 0 { "enough of them have ended" } else { "that limit is raised" }
            ),
            Limit::User { ref queue, user, used, ref limit } => self.user_limit(queue, user_name(user), used, limit),
            Limit::UserForgotten { ref queue, user } => format!(
                "{queue} has dropped its record of {user}, and gives nothing to a user without one. This is a fault of Hadoop’s: an application that ends or is moved while max-parallel-apps holds it is counted off though it was never counted. Another submission by {user} to {queue} makes a new record.",
                user = user_name(user)
            ),
            Limit::LabelClosed { ref queue, label, is_accessible: true } => format!(
                "{subject} is for {}. {queue} may use them, but access is not capacity: its share of them is 0 until accessible-node-labels.{}.capacity is set, for it and for each queue above it.",
                words.partition(label),
                self.world.rm.kernel.names.label(label)
            ),
            _ => sentence(
                &words.limit(&ReachedLimit::new(limit.clone(), self.world.rm.scheduler.cluster.scale), "the node"),
            ),
        }
    }

    fn guarantee(&self, queue: &str) -> Resource {
        self.figures.queue(queue, self.blocked.label).map_or(Resource::ZERO, |view| view.guaranteed)
    }

    fn user_limit(&self, queue: &str, user: &str, used: Resource, limit: &UserLimit) -> String {
        let (show, guarantee) = (self.in_short_type(used, limit.limit), self.guarantee(queue));
        let source = match self
            .world
            .rm
            .scheduler
            .cluster
            .scale_of(self.blocked.label)
            .less_than(limit.user_share, limit.max_user_limit)
        {
            true => format!(
                "an equal part among the users who are asking, but at least minimum-user-limit-percent {} of the queue",
                self.keys.user_percent(queue).value
            ),
            false if limit.factor == -1.0 || guarantee == Resource::ZERO => "the queue’s maximum".into(),
            false => {
                format!("the queue’s guarantee of {} × user-limit-factor {}, rounded up", show(guarantee), limit.factor)
            }
        };
        let weight =
            if limit.weight == 1.0 { String::new() } else { format!(", × the user’s weight of {}", limit.weight) };
        format!(
            "One user in {queue}{} may use {}: {source}{weight}. {user} uses {}, and gets no more while above the limit, however much is idle.",
            self.words.on_partition(self.blocked.label),
            show(limit.limit),
            show(used)
        )
    }

    fn maximum(&self, queue: &str, used: Resource, max: Resource) -> String {
        let (need, setting) = (self.blocked.need, self.keys.maximum(queue, self.blocked.label));
        let show = self.in_short_type(used + need, max);
        let memory = match short_type(self.world, used + need, max) {
            0 => String::new(),
            _ if max.memory() > self.world.rm.scheduler.cluster.size().memory() => String::new(),
            _ => format!(
                " Memory is not what binds: it uses {} of {}, but here every resource type counts.",
                units::memory(used.memory()),
                units::memory(max.memory())
            ),
        };
        format!(
            "{queue} may use at most {}{} ({} {}). It uses {}, so {} of {} does not fit.{memory}",
            show(max),
            self.words.on_partition(self.blocked.label),
            setting.key.rsplit('.').next().unwrap_or_default(),
            setting.value,
            show(used),
            self.subject(),
            show(need)
        )
    }

    /// Capacity counts a master from its activation, which may be long before it has a container.
    fn ams_in(&self, queue: &str, used: Resource, shown: String) -> String {
        let placed = self.figures.ams_in(queue);
        let held: Resource = placed.iter().map(|&(_, size)| size).sum();
        match placed {
            _ if held.memory() < used.memory() => format!("Those that have been let in count for {shown}"),
            &[(only, size)] if size == used => format!("{}’s master holds {shown}", self.words.app(only)),
            _ => format!("They hold {shown}"),
        }
    }

    fn own_reservations(&self) -> String {
        let app = self.job.app.and_then(|id| self.world.rm.scheduler.cluster.apps.get(&id));
        match app.map_or(&[][..], |app| &app.attempt.reserved) {
            [] => String::new(),
            [one] => format!(
                " It has reserved {}, which takes nothing else until there is room.",
                self.words.place(one.node)
            ),
            many => format!(" It has reserved {} nodes, which take nothing else until there is room.", many.len()),
        }
    }

    fn refused(&self, why: &Refusal) -> String {
        let opening = match self.blocked.is_am {
            true => format!("{} was refused at submission: {why}.", self.job.name),
            false => format!("{}’s master gave up: {why}.", self.job.name),
        };
        let advice = match why.kind {
            RefusalKind::OverMaxAllocation => {
                let spark = match self.job.plan.executors {
                    Some(_) => " Spark asks for its heap plus 10%, and at least 384 MB more.",
                    None => "",
                };
                let cluster = &self.world.rm.scheduler.cluster;
                let largest =
                    cluster.nodes.values().fold(Resource::ZERO, |most, node| most.componentwise_max(node.size));
                let node = match cluster.nodes.is_empty() {
                    true => "if there is any".into(),
                    false => self.words.size(largest),
                };
                format!(
                    " The cap is the least of the cluster’s maximum-allocation ({}), the queue’s own, and, from {} after the ResourceManager’s start, the largest node ({node}).{spark}",
                    self.words.size(self.world.rm.settings.resources.max),
                    units::duration(self.world.rm.settings.scheduling_wait),
                )
            }
            RefusalKind::NoSuchQueue => {
                let leaves = self.keys.views(Label::NONE).into_iter().filter(|view| view.is_leaf);
                let leaves: Vec<_> = leaves.take(8).map(|view| view.path.to_string()).collect();
                let default = match self.job.plan.spec.queue == "default" {
                    true => " A job that names no queue is sent to `default`.",
                    false => "",
                };
                format!("{default} Queues that take applications include {}.", listed(&leaves))
            }
            RefusalKind::NoPlacement => {
                " The placement processor found no node that has room and satisfies the constraint.".into()
            }
            _ => String::new(),
        };
        opening + &advice
    }
}
