//! What holds an application up, for somebody who runs a cluster but has not read its source.

use super::fullness::{broken_nodes, no_nodes};
use crate::model::{Limit, NodeId, Refusal, Resource, Text, UserId, units};
use crate::text::{Words, listed, sentence};
use crate::trace::ReachedLimit;
use crate::why::{AmStage, AmUsage, Cause, Detail, RefusalContext};

/// Writes one cause.
#[derive(Clone, Copy)]
pub(super) struct CauseWriter<'a> {
    pub words: Words<'a>,
    pub cause: &'a Cause,
}

impl<'a> CauseWriter<'a> {
    /// The container that waits.
    pub fn subject(self) -> String {
        format!("{}’s {}", self.cause.job, if self.cause.is_am { "master" } else { "next container" })
    }

    /// Writes sizes in one resource type.
    pub fn in_type(self, index: usize) -> impl Fn(Resource) -> String {
        move |size| self.words.of_type(size, index)
    }

    /// Whole sentences, with the arithmetic.
    pub fn write(self) -> String {
        let (words, name, subject) = (self.words, &self.cause.job, self.subject());
        match self.cause.detail {
            Detail::AmLimit { ref queue, label, need, ref ams, percent, base, limit, short, is_exceeded } => {
                let show = self.in_type(short);
                let is_exact = base.multiply(percent).0[short] == limit.0[short];
                format!(
                    "Masters in {queue}{} may use {} of {} (maximum-am-resource-percent), {} {}. {}, so {subject} of {} does not fit.{}",
                    words.on_partition(label),
                    units::percent(percent),
                    show(base),
                    if is_exact { "which is" } else { "rounded up to" },
                    show(limit),
                    self.am_usage(ams, short),
                    show(need),
                    if is_exceeded { " A queue’s first master is let in whatever its size." } else { "" },
                )
            }
            Detail::UserAmLimit {
                ref queue,
                label,
                user,
                need,
                used,
                limit,
                short,
                guarantee,
                ref am_percent,
                ref user_factor,
                ref user_percent,
            } => {
                let [limit, guarantee, used, need] = [limit, guarantee, used, need].map(self.in_type(short));
                format!(
                    "{}’s masters in {queue}{} may use {limit}: its guarantee of {guarantee} × maximum-am-resource-percent {am_percent} × user-limit-factor {user_factor} × one user’s part (an equal one, or minimum-user-limit-percent {user_percent} if that is more), rounded up. They count for {used}, so {subject} of {need} does not fit.",
                    words.user(user),
                    words.on_partition(label),
                )
            }
            Detail::MaxAmShare { ref queue, need, ref ams, share, base, limit, short, active_queues } => {
                let [base, limit, need] = [base, limit, need].map(self.in_type(short));
                let whole = if active_queues.is_some() { "its fair share of" } else { "what it could still get," };
                let why = match active_queues {
                    Some(active @ 2..) => format!(" The cluster is shared between {active} active queues."),
                    _ => String::new(),
                };
                format!(
                    "Masters in {queue} may use {} (maxAMShare) of {whole} {base}, which is {limit}. {}, so {subject} of {need} does not fit.{why}",
                    units::percent(share),
                    self.am_usage(ams, short),
                )
            }
            Detail::MaxRunningApps { ref queue, user, running, limit, is_fair } => format!(
                "{} may run {} at once ({}) and already runs {running}, so {name} is held until {}.",
                self.user_or_queue(user, queue),
                units::counted(limit, "application"),
                if is_fair { "maxRunningApps" } else { "max-parallel-apps" },
                if limit > 0 { "enough of them have ended" } else { "that limit is raised" }
            ),
            Detail::UserLimit { ref queue, user, used, limit, short, guarantee, ref user_percent } => {
                let show = self.in_type(short);
                let source = match user_percent {
                    Some(percent) => format!(
                        "an equal part among the users who are asking, but at least minimum-user-limit-percent {percent} of the queue"
                    ),
                    None if limit.factor == -1.0 || guarantee == Resource::ZERO => "the queue’s maximum".into(),
                    None => format!(
                        "the queue’s guarantee of {} × user-limit-factor {}, rounded up",
                        show(guarantee),
                        limit.factor
                    ),
                };
                let weight = if limit.weight == 1.0 {
                    String::new()
                } else {
                    format!(", × the user’s weight of {}", limit.weight)
                };
                format!(
                    "One user in {queue}{} may use {}: {source}{weight}. {} uses {}, and gets no more while above the limit, however much is idle.",
                    words.on_partition(self.cause.label),
                    show(limit.limit),
                    words.user(user),
                    show(used)
                )
            }
            Detail::QueueMaximum { ref queue, used, max, short, ref setting, limits_memory } => {
                let show = self.in_type(short);
                let memory = match short > 0 && limits_memory {
                    true => format!(
                        " Memory is not what binds: it uses {} of {}, but here every resource type counts.",
                        units::memory(used.memory()),
                        units::memory(max.memory())
                    ),
                    false => String::new(),
                };
                format!(
                    "{queue} may use at most {}{} ({} {}). It uses {}, so {subject} of {} does not fit.{memory}",
                    show(max),
                    words.on_partition(self.cause.label),
                    super::last_part(&setting.key),
                    setting.value,
                    show(used),
                    show(self.cause.need)
                )
            }
            Detail::StaleEntitlement(ref queue) => format!(
                "The plan follower has made {queue} and set its capacity in percent. Through a fault, Hadoop turns that into megabytes only when a node joins, leaves or is resized. Until then the queue may use 0 MB, so {subject} does not fit."
            ),
            Detail::EmptyRequest => format!(
                "{subject} was asked for while every node was draining and empty. A container may be no larger than the largest node, so Hadoop cut the request down to 0 MB, and never serves it."
            ),
            Detail::Limit(ref limit) => self.limit(limit),
            Detail::NotRechecked { for_am_limit } => format!(
                "The limit on {} held {name} back when the scheduler last looked. It would pass now, but the scheduler looks again only when an application ends or the queues are refreshed.",
                if for_am_limit { "masters" } else { "running applications" }
            ),
            Detail::Miscounted { ref queue, user, counted, running } => format!(
                "Hadoop counts {} against the max-parallel-apps of {}, but the true number is {running}. A move can leave that count too high, and so can a restart. It stays so until the next restart, and until then only a higher limit lets {name} run.",
                units::counted(counted, "running application"),
                self.user_or_queue(user, queue)
            ),

            Detail::NoNodes(absent) => no_nodes(absent),
            Detail::NoNodeWithLabel(label, absent) => {
                format!("It asks for {}, and there are none.{}", words.partition(label), broken_nodes(absent))
            }
            Detail::Full { free, size, short, ref holders, absent, ref entitlement } => {
                let entitlement = entitlement.as_ref().map(|it| self.entitlement(it)).unwrap_or_default();
                format!("{}{}{entitlement}", self.full(free, size, short, holders), broken_nodes(absent))
            }
            Detail::Reserved { free, reserved, short, ref holders } => self.reserved(free, reserved, short, holders),
            Detail::TooLarge { largest, short, absent } => self.too_large(largest, short) + &broken_nodes(absent),
            Detail::Scattered { free, best, most, short, ref own_reservations, absent, ref entitlement } => format!(
                "{subject} needs {}.{}{}{}",
                self.scattered(free, best, most, short),
                self.own_reservations(own_reservations),
                broken_nodes(absent),
                entitlement.as_ref().map(|it| self.entitlement(it)).unwrap_or_default()
            ),
            Detail::Nodes { count, example, ref limit } => {
                let node = words.place(example);
                let why = limit.as_ref().map_or_else(
                    || format!("{node} has stopped heartbeating, and only a heartbeat places a container"),
                    |limit| words.limit(limit, node),
                );
                match count {
                    1 => format!("{node} has room for {subject}, but {why}."),
                    _ => {
                        format!("{count} nodes have room for {subject}, and each is ruled out in the same way: {why}.")
                    }
                }
            }
            Detail::HeldBack { by, ref queue, need, headroom, short } => {
                let [need, headroom] = [need, headroom].map(self.in_type(short));
                format!(
                    "{subject} would fit, but {} comes first and needs {need}, where {queue} can grow by only {headroom}. That room is kept for it, so that small containers cannot starve it.",
                    words.app(by),
                )
            }

            Detail::Behind { other, node } => format!(
                "No limit holds {name} back, but {} is ahead of it in the scheduler’s order, and gets {}’s next heartbeat.",
                words.app(other),
                words.place(node)
            ),
            Detail::Due { node, pass_interval: Some(interval), .. } => format!(
                "No limit holds {name} back. The scheduling thread looks at the nodes every {}, and {} has room for the next container.",
                units::duration(interval),
                words.place(node)
            ),
            Detail::Due { node, node_heartbeat, .. } => format!(
                "No limit holds {name} back. Containers are placed as nodes heartbeat, every {}, and {} has room for the next.",
                units::duration(node_heartbeat),
                words.place(node)
            ),
            Detail::Starting(stage) => starting(name, stage),
            Detail::InTransit { am_heartbeat } => format!(
                "The scheduler has no open request of {name}. Its master asks for containers and collects them once every {}.",
                units::duration(am_heartbeat)
            ),
            Detail::Placing { rounds } => format!(
                "The placement processor is looking for nodes that satisfy {name}’s constraints. It makes one step with each call of the master, and rejects a request after {}.",
                units::counted(rounds, "round")
            ),
            Detail::Recovering { scheduling_wait } => format!(
                "The ResourceManager has restarted, and places nothing for {} while the nodes report what is running.",
                units::duration(scheduling_wait)
            ),

            Detail::MaxExecutors(max) => format!(
                "{name} has the {} that it may have at most (executors.max), so its tasks wait for a free slot, not for YARN.",
                units::counted(max, "executor")
            ),
            Detail::AmSilent { expiry } => format!(
                "{name}’s master has stopped calling the ResourceManager, which gives it up after {} of silence.",
                units::duration(expiry)
            ),
            Detail::Unreported(container) => format!(
                "{name}’s master waits for container {container}, which has ended. It will never hear of that: an earlier attempt’s master was reported late, and Hadoop then drops the news that waits for the current one. Only a new attempt helps."
            ),
            Detail::RequestLost => format!(
                "{name}’s master waits for a scheduling request that the scheduler no longer has. When a container is lost before its master has fetched it, Hadoop renews an ordinary ask, but not a scheduling request."
            ),
            Detail::Refused(ref why, ref context) => self.refused(why, context.as_ref()),
        }
    }

    fn user_or_queue(self, user: Option<UserId>, queue: &'a str) -> &'a str {
        user.map_or(queue, |user| self.words.user(user))
    }

    fn limit(self, reached: &ReachedLimit) -> String {
        match reached.limit {
            Limit::UserForgotten { ref queue, user } => format!(
                "{queue} has dropped its record of {user}, and gives nothing to a user without one. This is a fault of Hadoop’s: an application that ends or is moved while max-parallel-apps holds it is counted off though it was never counted. Another submission by {user} to {queue} makes a new record.",
                user = self.words.user(user)
            ),
            Limit::LabelClosed { ref queue, label, is_accessible: true } => format!(
                "{} is for {}. {queue} may use them, but access is not capacity: its share of them is 0 until accessible-node-labels.{}.capacity is set, for it and for each queue above it.",
                self.subject(),
                self.words.partition(label),
                self.words.names().label(label)
            ),
            _ => sentence(&self.words.limit(reached, "the node")),
        }
    }

    fn am_usage(self, ams: &AmUsage, short: usize) -> String {
        let used = self.words.of_type(ams.used, short);
        match ams.sole_holder {
            _ if !ams.are_all_placed => format!("Those that have been let in count for {used}"),
            Some(only) => format!("{}’s master holds {used}", self.words.app(only)),
            None => format!("They hold {used}"),
        }
    }

    fn too_large(self, largest: Resource, short: usize) -> String {
        let (need, subject) = (self.cause.need, self.subject());
        let on = if self.cause.is_partitioned { " that it may use" } else { "" };
        if need.fits_in(largest) && !largest.fits_in(need) {
            return format!("{subject} needs {}, and no one node{on} has all of that.", self.words.size(need));
        }
        let [need, largest] = [need, largest].map(self.in_type(short));
        format!("{subject} needs {need}, and the largest node{on} has {largest} in all.")
    }

    fn scattered(self, free: Resource, best: NodeId, most: Resource, short: usize) -> String {
        let on = match self.cause.is_partitioned {
            true => format!("on the {}", self.words.partition(self.cause.label)),
            false => "in all".into(),
        };
        // `best` has the most memory, so only a lack of memory there is a lack on every node.
        if short > 0 {
            let need = self.words.size(self.cause.need);
            return format!("{need} on one node. That much is free {on}, but no one node has all of it");
        }
        let [need, free, most] = [self.cause.need, free, most].map(self.in_type(short));
        format!("{need} on one node. {free} is free {on}, but in smaller pieces: {} has {most}", self.words.place(best))
    }

    fn own_reservations(self, nodes: &[NodeId]) -> String {
        match *nodes {
            [] => String::new(),
            [node] => {
                format!(" It has reserved {}, which takes nothing else until there is room.", self.words.place(node))
            }
            _ => format!(" It has reserved {} nodes, which take nothing else until there is room.", nodes.len()),
        }
    }

    fn refused(self, why: &Refusal, context: Option<&RefusalContext>) -> String {
        if let crate::model::RefusalKind::OverMemoryLimit { over, .. } = why.kind {
            let limit = if over.is_virtual { "vmem-pmem-ratio times the" } else { "the" };
            let size = units::memory(over.container);
            return format!(
                "{} has run out of attempts: {why}. The limit is {limit} container’s {size}.",
                self.cause.job
            );
        }
        let opening = match self.cause.is_am {
            _ if why.kind == crate::model::RefusalKind::Lifetime => format!("{} was killed: {why}.", self.cause.job),
            _ if why.kind == crate::model::RefusalKind::ExecutorTooLarge => {
                format!("spark-submit refused {}: {why}.", self.cause.job)
            }
            true => format!("{} was refused at submission: {why}.", self.cause.job),
            false => format!("{}’s master gave up: {why}.", self.cause.job),
        };
        match context {
            None => opening,
            Some(&RefusalContext::MaxAllocation { configured, largest_node, scheduling_wait, has_usual_overhead }) => {
                format!(
                    "{opening} The cap is the least of the cluster’s maximum-allocation ({}), the queue’s own, and, from {} after the ResourceManager’s start, the largest node ({}).{}",
                    self.words.size(configured),
                    units::duration(scheduling_wait),
                    largest_node.map_or("if there is any".into(), |size| self.words.size(size)),
                    if has_usual_overhead {
                        " Spark asks for its heap plus 10%, and at least 384 MB more."
                    } else {
                        ""
                    },
                )
            }
            Some(RefusalContext::Leaves { examples, asked_for_default }) => {
                let default = if *asked_for_default { " A job that names no queue is sent to `default`." } else { "" };
                let leaves: Vec<_> = examples.iter().map(Text::to_string).collect();
                format!("{opening}{default} Queues that take applications include {}.", listed(&leaves))
            }
            Some(RefusalContext::NoPlacement) => {
                format!("{opening} The placement processor found no node that has room and satisfies the constraint.")
            }
        }
    }
}

fn starting(name: &str, stage: AmStage) -> String {
    let next = "the state becomes RUNNING once it registers";
    match stage {
        AmStage::Unrequested => format!("{name} is about to ask for a container for its master."),
        AmStage::Launching => format!("{name}’s master is being launched; {next}."),
        AmStage::Launched => format!("{name}’s master has been launched; {next}."),
        AmStage::Unmanaged => format!("{name}’s master runs outside the cluster; {next}."),
        AmStage::Over => format!("{name}’s attempt is over. Another follows if it may have one."),
    }
}
