//! What might remove each obstacle. Nothing here needs to be right: a rerun decides.

use super::change::{AppChange, Part, ScenarioChange};
use super::{Direction, Proposal};
use crate::import::is_meant_for;
use crate::model::{Label, Limit, OverMemoryLimit, RackId, Refusal, RefusalKind, Resource, Text, queue_path};
use crate::scenario::{DeployMode, Framework, Memory, NodeSpec, Scalar, spark_heap_within};
use crate::scheduler::Finding;
use crate::sim::{Job, World};
use crate::why::Reason;
use crate::why::diagnosis::{BlockedRequest, Diagnoser, Obstacle};
use crate::why::settings::Keys;
use crate::why::surprises::move_target;

/// How many other queues are tried.
const OTHER_QUEUES: usize = 2;
/// How many nodes may be added beyond twice the present number.
const MORE_NODES: i64 = 16;

#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub proposal: Proposal,
    pub change: ScenarioChange,
}

impl Step {
    /// The steps as one change. Later keys go over earlier keys.
    pub fn merged(steps: &[Self]) -> ScenarioChange {
        let keys: Option<Vec<_>> = steps.iter().map(|step| step.change.set()).collect();
        match (keys, steps) {
            (Some(keys), _) => ScenarioChange::Set(keys.into_iter().flat_map(Clone::clone).collect()),
            (None, [only]) => only.change.clone(),
            (None, _) => ScenarioChange::Several(steps.iter().map(|step| step.change.clone()).collect()),
        }
    }
}

/// One change at growing strengths; never empty.
pub type FixCandidate = Vec<Step>;

pub struct FixCandidates<'a> {
    pub(super) world: &'a World,
    pub(super) keys: Keys<'a>,
    pub(super) job: &'a Job,
    pub(super) queue: Text,
    list: Vec<FixCandidate>,
}

/// `first`, then twice as much each time, and `last` after at most three such values.
pub fn doubling(first: i64, last: i64) -> impl Iterator<Item = i64> {
    let values = std::iter::successors(Some(first.max(1)), |value| value.checked_mul(2));
    values.take(3).take_while(move |&value| value < last).chain([last])
}

impl<'a> FixCandidates<'a> {
    fn new(world: &'a World, job: &'a Job) -> Self {
        Self { world, keys: Keys(world), job, queue: Keys(world).queue_of(job), list: Vec::new() }
    }

    /// Settings come first, in the order of their obstacles.
    pub fn for_job(world: &'a World, job: &'a Job) -> Vec<FixCandidate> {
        let (mut candidates, blocked_requests) = (Self::new(world, job), Diagnoser::new(world).blocked_requests(job));
        blocked_requests.iter().for_each(|blocked| candidates.settings_against(blocked));
        let is_own_move = |it: &&crate::sim::RefusedAction| it.action == "move" && it.app.as_ref() == Some(&job.name);
        if let Some(refusal) = world.refusals.iter().rfind(is_own_move)
            && let Some(target) = move_target(world, job, refusal.time_ms)
        {
            candidates.against_refusal(&refusal.kind, &target);
        }
        blocked_requests.iter().for_each(|blocked| candidates.others_against(blocked));
        candidates.list
    }

    /// Each limit around the job, lifted. A limit that does not bind now may have put the job behind earlier.
    pub fn last_resorts(world: &'a World, job: &'a Job) -> Vec<FixCandidate> {
        let mut candidates = Self::new(world, job);
        candidates.lift_each_limit();
        candidates.list
    }

    fn add(&mut self, steps: impl IntoIterator<Item = Step>) {
        let candidate: FixCandidate = steps.into_iter().collect();
        if candidate.first().is_some_and(|first| self.list.iter().all(|known| known[0].change != first.change)) {
            self.list.push(candidate);
        }
    }

    /// `None` if all the keys have these values already.
    fn step(&self, proposal: Proposal, keys: impl IntoIterator<Item = (String, String)>) -> Option<Step> {
        let changed = keys.into_iter().filter(|(key, value)| self.keys.get(key).as_ref() != Some(value));
        let set: crate::scenario::Overrides = changed.map(|(key, value)| (key, Scalar(value))).collect();
        (!set.is_empty()).then_some(Step { proposal, change: ScenarioChange::Set(set) })
    }

    pub(super) fn set(&mut self, proposal: Proposal, keys: impl IntoIterator<Item = (String, String)>) {
        self.add(self.step(proposal, keys));
    }

    /// One key at each of `values` in turn. `owner` is the queue or user that the key belongs to, or else empty.
    pub(super) fn vary(
        &mut self,
        direction: Direction,
        key: &str,
        owner: &str,
        values: impl IntoIterator<Item = impl ToString>,
    ) {
        let owner = (!owner.is_empty()).then(|| owner.to_owned());
        let step = |value: String| {
            let proposal = Proposal::Vary { direction, key: key.into(), owner: owner.clone(), value: value.clone() };
            self.step(proposal, [(key.to_owned(), value)])
        };
        let steps: Vec<_> = values.into_iter().filter_map(|value| step(value.to_string())).collect();
        self.add(steps);
    }

    fn settings_against(&mut self, blocked: &BlockedRequest) {
        match &blocked.obstacle {
            Obstacle::Found(Finding::Limit(limit)) | Obstacle::Nodes { limit: Some(limit), .. } => {
                self.against_limit(limit, blocked)
            }
            Obstacle::Found(Finding::Maximum { queue, used, .. }) => self.raise_maximum(queue, *used, blocked),
            Obstacle::HeldBack { queue, .. } if blocked.reason == Reason::QueueMax => {
                self.lift_maxima(queue, blocked.label)
            }
            Obstacle::Found(Finding::Full { .. }) | Obstacle::Scattered { .. } | Obstacle::HeldBack { .. } => {
                self.make_room(blocked)
            }
            Obstacle::TooLarge { .. } => self.round_less(),
            Obstacle::Behind { .. } | Obstacle::Due(_) => self.serve_faster(),
            Obstacle::Refused(_) if blocked.reason == Reason::OverMaxAllocation => self.allow_larger(),
            Obstacle::Refused(why) => self.against_refusal(&why.kind, &self.queue.clone()),
            _ => {}
        }
        // Requests that are rounded up reach each of these limits sooner.
        use Reason::*;
        if matches!(blocked.reason, AmLimit | UserAmLimit | MaxAmShare | UserLimit | QueueMax) {
            self.round_less();
        }
    }

    fn others_against(&mut self, blocked: &BlockedRequest) {
        use Reason::*;
        if matches!(blocked.reason, AmLimit | UserAmLimit | MaxAmShare | MaxRunningApps | UserLimit | QueueMax | Label)
            || (blocked.reason == Rejected && blocked.is_am && self.job.plan.reservation.is_none())
        {
            self.other_queues(blocked);
        }
        // Smaller executors are all that a job's owner can do about a limit on her queue or on herself.
        let is_limited = self.deploy_mode().is_some() && matches!(blocked.reason, QueueMax | UserLimit);
        if is_limited
            || matches!(
                blocked.reason,
                NoNodeFits | OverMaxAllocation | AmLimit | UserAmLimit | MaxAmShare | ClusterFull
            )
        {
            self.ask_for_less(blocked);
        }
        let lacks_nodes = match &blocked.obstacle {
            Obstacle::Found(Finding::Limit(Limit::NoNodeWithLabel { .. })) => true,
            Obstacle::Refused(why) => {
                why.kind == RefusalKind::NoPlacement || !self.fits_some_node(self.largest_request())
            }
            _ => matches!(
                blocked.reason,
                NoNodes | ClusterFull | NoNodeFits | NodeReserved | Constraint | Blacklisted | Decommissioning
            ),
        };
        // Every share is a part of the cluster, so a broken node can be behind any wait.
        self.recover_nodes();
        if !self.world.rm.excluded.is_empty() || blocked.reason == Decommissioning {
            self.add([Step { proposal: Proposal::KeepNodes, change: ScenarioChange::KeepNodes }]);
        }
        if lacks_nodes {
            self.add_nodes(blocked);
        }
        match blocked.obstacle {
            Obstacle::Nodes { limit: Some(Limit::StrictLocality), .. } => {
                let relax = AppChange::Relax(self.job.progress.stage);
                self.add(self.change_app(Proposal::RelaxLocality { app: self.job.plan.spec.name.clone() }, relax));
            }
            Obstacle::StaleEntitlement(_) => self.update_a_node(),
            Obstacle::Refused(Refusal { kind: RefusalKind::Lifetime, .. }) if self.job.plan.spec.lifetime.is_some() => {
                let app = self.job.plan.spec.name.clone();
                self.add(self.change_app(Proposal::AskForNoLifetime { app }, AppChange::NoLifetime));
            }
            Obstacle::Refused(Refusal { kind: RefusalKind::InactiveReservation, .. }) => {
                let app = self.job.plan.spec.name.clone();
                let start = self.job.plan.reservation.and_then(|id| self.world.rm.reservation_system.start_of(id));
                if let Some(at) = start.filter(|&start| start > self.job.due) {
                    let proposal = Proposal::SubmitAtReservation { app: app.clone(), at };
                    self.add(self.change_app(proposal, AppChange::Delay(at - self.job.due)));
                }
                self.add(self.change_app(Proposal::AskForNoReservation { app }, AppChange::NoReservation));
            }
            Obstacle::Executors(max) => {
                let tasks = self.world.am_of(self.job).map_or(1, |am| am.waiting_tasks());
                let max = max.saturating_add(tasks.div_ceil(self.job.plan.executors.map_or(1, |it| it.cores)));
                let is_fixed = self.job.plan.executors.is_some_and(|it| it.min == it.max);
                self.add(self.change_app(Proposal::AllowExecutors { max, is_fixed }, AppChange::MaxExecutors(max)));
            }
            Obstacle::Refused(Refusal { kind: RefusalKind::OverMemoryLimit { over, is_am }, .. }) => {
                self.ask_for_more(over, is_am)
            }
            _ => {}
        }
        if self.world.am_of(self.job).is_some_and(|am| am.has_reduces_ahead_of_maps()) {
            let app = self.job.plan.spec.name.clone();
            self.add(self.change_app(Proposal::StartReducesLast { app }, AppChange::StartReducesLast));
        }
    }

    /// A container that is large enough. Spark's heap stays as it is, since a larger heap would be used too.
    fn ask_for_more(&mut self, over: OverMemoryLimit, is_am: bool) {
        let Some((part, asked)) = self.asked(is_am) else { return };
        let needed = (over.used as f64 * over.container as f64 / over.limit.max(1) as f64) as i64;
        let (spec, container) = (&self.job.plan.spec, (needed / 512 + 1) * 512);
        let heap = match part {
            _ if spec.framework != Some(Framework::Spark) => None,
            Part::Am => Some(spec.am.memory.unwrap_or(spec.usual_am_memory())),
            _ => Some(spec.executors.clone().unwrap_or_default().memory),
        };
        let (memory, spark) = (container - heap.map_or(0, |heap| heap.0), self.deploy_mode());
        let change = match heap {
            Some(_) => AppChange::Overhead { is_am, memory },
            None => AppChange::Resize { part, memory, vcores: asked.vcores() as u32 },
        };
        self.add(
            self.change_app(Proposal::AskForMore { app: spec.name.clone(), part: part.into(), memory, spark }, change),
        );
    }

    /// `None` unless the job is Spark's.
    fn deploy_mode(&self) -> Option<DeployMode> {
        let spec = &self.job.plan.spec;
        (spec.framework == Some(Framework::Spark)).then(|| spec.deploy_mode.unwrap_or(DeployMode::Cluster))
    }

    /// `None` for a generated application, which has no description to change.
    fn change_app(&self, proposal: Proposal, change: AppChange) -> Option<Step> {
        let (scenario, name) = (&self.world.plan.scenario, &self.job.plan.spec.name);
        let is_described = scenario.app_specs().any(|spec| spec.name == *name);
        is_described.then(|| Step { proposal, change: ScenarioChange::App(name.clone(), change) })
    }

    /// Of the leaves that are open to the job's user, those with the most of their guarantee unused.
    pub(super) fn roomiest_queues(&self, label: Label) -> Vec<Text> {
        let mut leaves = self.keys.views(label);
        leaves.retain(|view| view.is_leaf && view.path != self.queue && !self.keys.is_fifo());
        // A plan's leaves cannot be submitted to by their names.
        let is_plan = |path: &str| self.world.rm.reservation_system.plans.contains_key(path);
        leaves.retain(|view| !queue_path::parent(&view.path).is_some_and(is_plan));
        let (plan, user) = (&self.world.plan, &self.job.plan.spec.user);
        leaves.retain(|view| is_meant_for(&plan.settings, &view.path, user, &plan.scenario.groups));
        leaves.sort_by_key(|view| (view.used - view.guaranteed).memory());
        leaves.into_iter().take(OTHER_QUEUES).map(|view| view.path).collect()
    }

    fn other_queues(&mut self, blocked: &BlockedRequest) {
        let (job, spec) = (self.job, &self.job.plan.spec);
        for queue in self.roomiest_queues(blocked.label) {
            let submit = self.change_app(
                Proposal::SubmitTo {
                    app: spec.name.clone(),
                    queue: queue.clone(),
                    is_spark: self.deploy_mode().is_some(),
                },
                AppChange::Queue(queue.to_string()),
            );
            // A job that is one of several copies can only be moved, once it has been accepted.
            let change =
                ScenarioChange::Move { app: job.name.to_string(), at: job.due + 1000, queue: queue.to_string() };
            let moved = Step { proposal: Proposal::MoveTo { app: job.name.clone(), queue }, change };
            let is_refused = blocked.reason.is_refusal();
            self.add(
                submit.filter(|_| spec.count == 1 || is_refused).into_iter().chain((!is_refused).then_some(moved)),
            );
        }
    }

    /// The part of the job that is waiting, and the size that it asks for.
    fn asked(&self, is_am: bool) -> Option<(Part, Resource)> {
        let (plan, stage) = (&self.job.plan, self.job.progress.stage);
        match plan.executors {
            _ if is_am => Some((Part::Am, plan.am?)),
            Some(executors) => Some((Part::Executors, executors.size)),
            None => Some((Part::Stage(stage), plan.stages.get(stage)?.size)),
        }
    }

    /// Of each type, the most that any of the job's containers asks for.
    pub(super) fn largest_request(&self) -> Resource {
        let plan = &self.job.plan;
        let sizes = plan.stages.iter().map(|stage| stage.size).chain(plan.am).chain(plan.executors.map(|it| it.size));
        sizes.fold(Resource::ZERO, Resource::componentwise_max)
    }

    fn fits_some_node(&self, size: Resource) -> bool {
        self.world.nodes.iter().any(|node| size.fits_in(node.size))
    }

    fn ask_for_less(&mut self, blocked: &BlockedRequest) {
        let Some((part, asked)) = self.asked(blocked.is_am) else { return };
        let (scheduler, least) = (&self.world.rm.scheduler, self.world.rm.settings.resources.min);
        let calculator = scheduler.cluster.scale.calculator;
        let beside_am = if blocked.is_am { Resource::ZERO } else { self.granted_am() };
        let within = |most: Resource| {
            let most = calculator.round_down(most, least);
            vec![most, most - Resource::new(beside_am.memory(), 0), most.multiply(0.5)]
        };
        let cap = scheduler.maximum_resource_capability(&self.queue, &self.world.rm.kernel);
        let sizes = match blocked.obstacle {
            Obstacle::Refused(_) => within(cap),
            Obstacle::TooLarge { largest } => within(largest),
            _ => vec![blocked.need - Resource::new(least.memory(), 0), blocked.need.multiply(0.5)],
        };
        let counts_vcores = calculator == crate::model::ResourceCalculator::Dominant || blocked.reason.is_refusal();
        let steps = sizes.into_iter().filter_map(|size| {
            let memory = size.memory().max(least.memory()).min(asked.memory());
            let most_vcores = if blocked.reason.is_refusal() { cap.vcores() } else { size.vcores() };
            let vcores = if counts_vcores { most_vcores.min(asked.vcores()).max(1) } else { asked.vcores() };
            let is_less = memory < asked.memory() || vcores < asked.vcores();
            self.resize(part, memory, vcores, vcores < asked.vcores()).filter(|_| is_less)
        });
        self.add(steps.collect::<Vec<_>>());
    }

    /// The step to containers of at most `container` megabytes.
    fn resize(&self, part: Part, container: i64, vcores: i64, has_fewer_vcores: bool) -> Option<Step> {
        let spec = &self.job.plan.spec;
        let is_spark = spec.framework == Some(Framework::Spark);
        let overhead =
            if part == Part::Am { spec.am.overhead } else { spec.executors.as_ref().and_then(|it| it.overhead) };
        let memory =
            Some(if is_spark { spark_heap_within(container, overhead) } else { container }).filter(|&it| it > 0)?;
        let proposal = Proposal::AskForLess {
            app: spec.name.clone(),
            part: part.into(),
            memory,
            spark: self.deploy_mode(),
            vcores: has_fewer_vcores.then_some(vcores),
        };
        self.change_app(proposal, AppChange::Resize { part, memory, vcores: vcores as u32 })
    }

    /// The size that the job's master gets.
    fn granted_am(&self) -> Resource {
        let (scheduler, max) = (&self.world.rm.scheduler, self.world.rm.settings.resources.max);
        let granted =
            |size: Resource| scheduler.policy().normalize(&scheduler.cluster, size, max.componentwise_max(size));
        self.job.plan.am.map_or(Resource::ZERO, granted)
    }

    fn recover_nodes(&mut self) {
        let broken: Vec<_> =
            self.world.nodes.iter().filter(|it| it.is_on && (!it.is_healthy || it.is_silent)).collect();
        if broken.is_empty() {
            return;
        }
        let names: Vec<_> = broken.iter().map(|node| self.world.rm.kernel.names.place(node.id).to_string()).collect();
        let proposal = Proposal::MendNodes {
            names: names.clone(),
            any_unhealthy: broken.iter().any(|node| !node.is_healthy),
            any_silent: broken.iter().any(|node| node.is_silent),
        };
        self.add([Step { proposal, change: ScenarioChange::RecoverNodes(names) }]);
    }

    /// When the job arrives, or else now.
    fn update_a_node(&mut self) {
        let Some(node) = self.world.rm.scheduler.cluster.nodes.values().find(|it| !it.is_decommissioning) else {
            return;
        };
        let (name, size) = (self.world.rm.kernel.names.place(node.id), node.size);
        self.add([self.job.due, self.world.now].map(|at| Step {
            proposal: Proposal::UpdateNode { node: name.clone(), size, at },
            change: ScenarioChange::UpdateNode {
                node: name.to_string(),
                at,
                memory: size.memory(),
                vcores: size.vcores() as u32,
            },
        }));
    }

    /// The rack and the size of the largest node that the request could use, counted or not; failing that, of any.
    fn typical_node(&self, label: Label) -> Option<(RackId, Resource)> {
        let labels = &self.world.rm.scheduler.cluster.labels;
        let is_usable = |id| self.keys.capacity().is_none() || labels.assigned_to(id) == label;
        let nodes = self.world.nodes.iter();
        let node = nodes.max_by_key(|node| (is_usable(node.id), node.size.memory(), node.size.vcores()))?;
        Some((node.rack, node.size))
    }

    fn add_nodes(&mut self, blocked: &BlockedRequest) {
        let (names, cluster) = (&self.world.rm.kernel.names, &self.world.rm.scheduler.cluster);
        let need = self.largest_request().componentwise_max(blocked.need);
        let like = self.typical_node(blocked.label);
        let usual = like.map_or(Resource::new(8192, 8), |(_, size)| size);
        // A larger node has room for the master too, in whole steps of the allocation and in whole gigabytes.
        let mut roomy =
            self.world.rm.scheduler.policy().normalize(cluster, need, need.times(2)).componentwise_max(need);
        roomy += self.granted_am();
        roomy.0[0] = (roomy.memory() + 1023) / 1024 * 1024;
        let size =
            Resource(std::array::from_fn(|kind| if need.0[kind] > usual.0[kind] { roomy } else { usual }.0[kind]));
        let types = self.world.rm.settings.resources.names.iter().zip(size.0).skip(2).filter(|&(_, amount)| amount > 0);
        let spec = NodeSpec {
            rack: like.map_or("/default-rack", |(rack, _)| names.place(rack)).into(),
            memory: Memory(size.memory()),
            vcores: size.vcores() as u32,
            resources: types.map(|(name, amount)| (name.to_string(), amount as u32)).collect(),
            label: (blocked.label != Label::NONE).then(|| names.label(blocked.label).to_string()),
            ..NodeSpec::default()
        };
        let enough_for = |wanted: Resource| cluster.scale.calculator.ratio(wanted, size).ceil() as i64;
        let own = match blocked.reason {
            Reason::Constraint => blocked.count.into(),
            _ => enough_for(blocked.need.times(blocked.count)),
        };
        // Others that wait may take the new room first.
        let all =
            enough_for(cluster.apps.values().map(|app| app.attempt.scheduling_info.pending).sum()) + 4 * own.max(1);
        let is_larger = size.memory() > usual.memory();
        let steps = doubling(own, all.min(2 * cluster.nodes.len() as i64 + MORE_NODES)).map(|count| {
            let proposal = Proposal::AddNodes { count, size, is_larger, label: spec.label.clone() };
            Step { proposal, change: ScenarioChange::AddNodes(NodeSpec { count: count as u32, ..spec.clone() }) }
        });
        self.add(steps.collect::<Vec<_>>());
    }
}
