//! The tasks of one stage, each of which runs in a container of its own. This module models no class of Hadoop's.

use std::sync::Arc;

use super::am_rm_client::{AmRmClient, ContainerRequest};
use super::groups_by_place::GroupsByPlace;
use super::work::{MAX_TASK_FAILURES, Process, Progress, Use};
use super::{AmContext, AmNote};
use crate::config::SchedulerSettings;
use crate::model::{
    ByContainer, Container, ContainerId, ExitStatus, Millis, NodeId, RackId, Resource, SchedulerRequestKey,
};
use crate::rm::SchedulingRequest;
use crate::scenario::{Duration, Framework, JobPlan, StagePlan};

/// How many copies HDFS keeps of a block.
const REPLICAS: usize = 3;
/// Each stage has so many request ids to itself.
const IDS_PER_STAGE: i64 = 1_000_000;

#[derive(Clone, Debug)]
pub struct StageTasks {
    plan: Arc<JobPlan>,
    /// Past the job's last stage there are no tasks.
    pub progress: Progress,
    /// Whether a task has been killed too often for its memory.
    pub has_failed: bool,
    /// When a container was last asked for.
    pub asked_at: Millis,
    /// The tasks that wait, by where they would like to run; empty until the first is asked for.
    groups: Vec<Group>,
    groups_by_place: GroupsByPlace,
    waiting: u32,
    /// Each with its group.
    running: ByContainer<(usize, Task)>,
    /// Those that are to be run again.
    lost: Vec<Task>,
    scheduling_requests_made: i64,
    salt: u64,
}

#[derive(Clone, Debug)]
struct Group {
    hosts: Vec<(NodeId, RackId)>,
    waiting: u32,
}

#[derive(Clone, Copy, Debug)]
struct Task {
    number: usize,
    failures: u32,
}

impl StageTasks {
    pub fn new(plan: Arc<JobPlan>, progress: Progress, salt: u64) -> Self {
        Self {
            plan,
            progress,
            has_failed: false,
            asked_at: 0,
            groups: Vec::new(),
            groups_by_place: GroupsByPlace::default(),
            waiting: 0,
            running: ByContainer::default(),
            lost: Vec::new(),
            scheduling_requests_made: 0,
            salt,
        }
    }

    pub fn next_stage(&self) -> Self {
        let next = Self::new(self.plan.clone(), Progress { stage: self.progress.stage + 1, done: 0 }, self.salt);
        Self { scheduling_requests_made: self.scheduling_requests_made, ..next }
    }

    fn stage(&self) -> &StagePlan {
        &self.plan.stages[self.progress.stage]
    }

    pub fn size(&self) -> Resource {
        self.stage().size
    }

    pub fn count(&self) -> u32 {
        self.plan.stages.get(self.progress.stage).map_or(0, |stage| stage.spec.count)
    }

    pub fn running(&self) -> u32 {
        self.running.len() as u32
    }

    pub fn waiting(&self) -> u32 {
        self.waiting
    }

    pub fn unasked(&self) -> u32 {
        self.count().saturating_sub(self.progress.done + self.running() + self.waiting)
    }

    pub fn has_begun(&self) -> bool {
        !self.groups.is_empty()
    }

    pub fn is_done(&self) -> bool {
        self.progress.done >= self.count()
    }

    pub fn was_asked_for(&self, container: Container) -> bool {
        self.has_begun() && container.key.request / IDS_PER_STAGE == self.progress.stage as i64
    }

    /// Plain asks all carry this id; scheduling requests count up from it.
    fn first_id(&self) -> i64 {
        self.progress.stage as i64 * IDS_PER_STAGE
    }

    fn request(&self, group: usize) -> ContainerRequest<'_> {
        let StagePlan { spec, size, priority } = self.stage();
        ContainerRequest {
            key: SchedulerRequestKey::new(*priority, self.first_id()),
            size: *size,
            hosts: &self.groups[group].hosts,
            strict: spec.strict,
            label: spec.label.as_deref(),
        }
    }

    /// The sets of hosts that the tasks prefer, in turn. There is always at least one set, which may be empty.
    fn preferences(&self, context: &AmContext) -> Vec<Vec<(NodeId, RackId)>> {
        let spec = &self.stage().spec;
        let named = spec.hosts.iter().filter_map(|host| context.nodes.get(context.names.find_node(host)?));
        let mut preferences: Vec<_> = named.map(|node| vec![(node.id, node.rack)]).collect();
        let reads_blocks = self.plan.spec.framework == Some(Framework::Mapreduce) && self.progress.stage == 0;
        if reads_blocks && preferences.is_empty() && !spec.is_scheduling_request() {
            let nodes: Vec<_> = context.nodes.iter().map(|node| (node.id, node.rack)).collect();
            let first = (self.salt % nodes.len().max(1) as u64) as usize;
            let replicas = |block| {
                (0..REPLICAS.min(nodes.len())).map(|copy| nodes[(first + block + copy) % nodes.len()]).collect()
            };
            preferences = (0..nodes.len().min(spec.count as usize)).map(replicas).collect();
        }
        if preferences.is_empty() { vec![Vec::new()] } else { preferences }
    }

    /// Asks for so many more containers, evenly over the groups.
    pub fn ask_for(&mut self, count: u32, asks: &mut AmRmClient, context: &mut AmContext) {
        if count == 0 {
            return;
        } else if !self.has_begun() {
            let preferences = self.preferences(context);
            self.groups_by_place = GroupsByPlace::new(&preferences);
            self.groups = preferences.into_iter().map(|hosts| Group { hosts, waiting: 0 }).collect();
        }
        context.note(AmNote::RequestsAdded { count, size: self.size() });
        let shares = self.groups.len() as u32;
        for index in 0..shares {
            self.add_requests(index as usize, count / shares + u32::from(index < count % shares), asks, context.now);
        }
    }

    pub fn ask_again(&mut self, group: usize, asks: &mut AmRmClient, context: &mut AmContext) {
        context.note(AmNote::RequestsAdded { count: 1, size: self.size() });
        self.add_requests(group, 1, asks, context.now);
    }

    fn add_requests(&mut self, group: usize, count: u32, asks: &mut AmRmClient, now: Millis) {
        self.groups[group].waiting += count;
        self.waiting += count;
        self.asked_at = now;
        self.scheduling_requests_made = (self.scheduling_requests_made + 1) % IDS_PER_STAGE;
        let stage = self.stage();
        if !stage.spec.is_scheduling_request() {
            asks.add_container_request(&self.request(group), count);
            return;
        }
        asks.add_scheduling_request(SchedulingRequest {
            priority: stage.priority,
            request: self.first_id() + self.scheduling_requests_made,
            size: stage.size,
            count: count as i32,
            tags: stage.spec.tags.clone(),
            constraint: stage.spec.constraint.clone(),
        });
    }

    /// Takes back so many plain asks.
    pub fn withdraw(&mut self, mut count: u32, asks: &mut AmRmClient) {
        for group in 0..self.groups.len() {
            let taken = count.min(self.groups[group].waiting);
            asks.remove_container_request(&self.request(group), taken);
            self.groups[group].waiting -= taken;
            self.waiting -= taken;
            count -= taken;
        }
    }

    /// Gives the container to a task that wants its node, or else its rack, or else to any.
    pub fn take(&mut self, container: Container, asks: &mut AmRmClient, context: &mut AmContext) -> Use {
        let (spec, rack) = (&self.stage().spec, context.nodes[container.node].rack);
        let nearby = [container.node.into(), rack.into()].into_iter().flat_map(|place| self.groups_by_place.at(place));
        let nearest = nearby.chain(0..self.groups.len()).find(|&index| self.groups[index].waiting > 0);
        let Some(group) = nearest else { return Use::Surplus };
        let (hosts, duration, uses) = (&self.groups[group].hosts, spec.duration, spec.uses);
        let is_local = || hosts.is_empty() || hosts.contains(&(container.node, rack));
        // FIFO gives any node to a request that insists on a host, and would do so again if it got the container back.
        let heeds_strictness = !matches!(context.settings.scheduler, SchedulerSettings::Fifo);
        if spec.is_scheduling_request() {
            asks.count_off_scheduled(container.key.request);
        } else if spec.strict && heeds_strictness && !is_local() {
            // The scheduler has counted this container off the total, which the other hosts still need.
            asks.resend(container.key);
            return Use::Surplus;
        } else {
            context.note(AmNote::RequestSatisfied { container: container.id, removed: asks.removes_satisfied });
            if asks.removes_satisfied {
                asks.remove_container_request(&self.request(group), 1);
            }
        }
        self.groups[group].waiting -= 1;
        self.waiting -= 1;
        let task =
            self.lost.pop().unwrap_or(Task { number: self.progress.done as usize + self.running.len(), failures: 0 });
        self.running.insert(container.id, (group, task));
        let factors = self.plan.spec.duration_factors.get(self.progress.stage).filter(|factors| !factors.is_empty());
        let scaled = |millis| {
            factors.map_or(millis, |factors| (millis as f64 * factors[task.number % factors.len()]).round() as Millis)
        };
        Use::Run(Process { duration: Duration(duration.0.map(scaled)), uses })
    }

    /// Returns the group of the container's task, if that has to be run again.
    pub fn container_ended(&mut self, container: ContainerId, exit: ExitStatus) -> Option<usize> {
        let (group, mut task) = self.running.remove(&container)?;
        if exit == ExitStatus::SUCCESS {
            self.progress.done += 1;
            return None;
        }
        task.failures += u32::from(exit.is_for_memory());
        self.has_failed |= task.failures >= MAX_TASK_FAILURES;
        self.lost.push(task);
        Some(group)
    }
}
