//! A job that runs each task in a container of its own, one stage after the other, as MapReduce and DistributedShell
//! do. This module models no class of Hadoop's.

use std::sync::Arc;

use super::am_rm_client::{AmRmClient, ContainerRequest};
use super::groups_by_place::GroupsByPlace;
use super::work::{Progress, Use};
use super::{AmContext, AmNote};
use crate::model::{ByContainer, Container, ContainerId, ExitStatus, Millis, NodeId, RackId, SchedulerRequestKey};
use crate::rm::SchedulingRequest;
use crate::scenario::{Duration, Framework, JobPlan, StagePlan};

/// How many copies HDFS keeps of a block.
const REPLICAS: usize = 3;
/// Each stage has so many request ids to itself.
const IDS_PER_STAGE: i64 = 1_000_000;

#[derive(Clone, Debug)]
pub struct Stages {
    plan: Arc<JobPlan>,
    pub progress: Progress,
    /// The current stage's tasks, by where they would like to run; empty until it has begun.
    groups: Vec<Group>,
    groups_by_place: GroupsByPlace,
    /// The group of each running task, and its number in the stage.
    running: ByContainer<(usize, usize)>,
    /// The numbers of tasks that were lost, and are to be run again.
    lost: Vec<usize>,
    scheduling_requests_made: i64,
    salt: u64,
}

#[derive(Clone, Debug)]
struct Group {
    hosts: Vec<(NodeId, RackId)>,
    waiting: u32,
}

impl Stages {
    pub fn new(plan: Arc<JobPlan>, progress: Progress, salt: u64) -> Self {
        Self {
            plan,
            progress,
            groups: Vec::new(),
            groups_by_place: GroupsByPlace::default(),
            running: ByContainer::default(),
            lost: Vec::new(),
            scheduling_requests_made: 0,
            salt,
        }
    }

    pub fn running(&self) -> u32 {
        self.running.len() as u32
    }

    pub fn waiting(&self) -> u32 {
        self.groups.iter().map(|group| group.waiting).sum()
    }

    fn stage(&self) -> Option<&StagePlan> {
        self.plan.stages.get(self.progress.stage)
    }

    /// Plain asks all carry this id; scheduling requests count up from it.
    fn first_id(&self) -> i64 {
        self.progress.stage as i64 * IDS_PER_STAGE
    }

    fn request<'a>(&self, stage: &'a StagePlan, group: &'a Group) -> ContainerRequest<'a> {
        let key = SchedulerRequestKey::new(stage.priority, self.first_id());
        ContainerRequest {
            key,
            size: stage.size,
            hosts: &group.hosts,
            strict: stage.spec.strict,
            label: stage.spec.label.as_deref(),
        }
    }

    /// Whether a stage is under way.
    pub fn is_settled(&self) -> bool {
        !self.groups.is_empty() && self.stage().is_some_and(|stage| self.progress.done < stage.spec.count)
    }

    pub fn advance(&mut self, asks: &mut AmRmClient, context: &mut AmContext) -> bool {
        while self.stage().is_some_and(|stage| self.progress.done >= stage.spec.count) {
            self.progress = Progress { stage: self.progress.stage + 1, done: 0 };
            self.groups.clear();
        }
        let Some(stage) = self.stage() else { return true };
        if self.groups.is_empty() {
            let count = stage.spec.count - self.progress.done;
            let size = stage.size;
            context.note(AmNote::StageStarted(self.progress.stage));
            context.note(AmNote::RequestsAdded { count, size });
            let preferences = self.preferences(stage, context);
            let shares = preferences.len() as u32;
            self.groups_by_place = GroupsByPlace::new(&preferences);
            self.groups = preferences.into_iter().map(|hosts| Group { hosts, waiting: 0 }).collect();
            for index in 0..shares {
                self.ask_for(index as usize, count / shares + u32::from(index < count % shares), asks);
            }
        }
        false
    }

    /// The sets of hosts that the tasks prefer, in turn. There is always at least one set, which may be empty.
    fn preferences(&self, stage: &StagePlan, context: &AmContext) -> Vec<Vec<(NodeId, RackId)>> {
        let named = stage.spec.hosts.iter().filter_map(|host| context.nodes.get(context.names.find_node(host)?));
        let mut preferences: Vec<_> = named.map(|node| vec![(node.id, node.rack)]).collect();
        let reads_blocks = self.plan.spec.framework == Some(Framework::Mapreduce) && self.progress.stage == 0;
        if reads_blocks && preferences.is_empty() && !stage.spec.is_scheduling_request() {
            let nodes: Vec<_> = context.nodes.iter().map(|node| (node.id, node.rack)).collect();
            let first = (self.salt % nodes.len().max(1) as u64) as usize;
            let replicas = |block| {
                (0..REPLICAS.min(nodes.len())).map(|copy| nodes[(first + block + copy) % nodes.len()]).collect()
            };
            preferences = (0..nodes.len().min(stage.spec.count as usize)).map(replicas).collect();
        }
        if preferences.is_empty() { vec![Vec::new()] } else { preferences }
    }

    fn ask_for(&mut self, group: usize, count: u32, asks: &mut AmRmClient) {
        self.groups[group].waiting += count;
        self.scheduling_requests_made = (self.scheduling_requests_made + 1) % IDS_PER_STAGE;
        let Some(stage) = self.stage() else { return };
        if !stage.spec.is_scheduling_request() {
            asks.add_container_request(&self.request(stage, &self.groups[group]), count);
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

    /// Gives the container to a task that wants its node, or else its rack, or else to any.
    pub fn take(&mut self, container: Container, asks: &mut AmRmClient, context: &mut AmContext) -> Use {
        let is_current = container.key.request / IDS_PER_STAGE == self.progress.stage as i64;
        let Some(stage) = self.stage().filter(|_| is_current) else { return Use::Surplus };
        let rack = context.nodes[container.node].rack;
        let nearby = [container.node.into(), rack.into()].into_iter().flat_map(|place| self.groups_by_place.at(place));
        let nearest = nearby.chain(0..self.groups.len()).find(|&index| self.groups[index].waiting > 0);
        let Some(index) = nearest else { return Use::Surplus };
        let group = &self.groups[index];
        let is_local = || group.hosts.is_empty() || group.hosts.contains(&(container.node, rack));
        let duration = stage.spec.duration;
        if stage.spec.is_scheduling_request() {
            asks.count_off_scheduled(container.key.request);
        } else if stage.spec.strict && context.heeds_strictness && !is_local() {
            // The scheduler has counted this container off the total, which the other hosts still need.
            asks.resend(container.key);
            return Use::Surplus;
        } else {
            context.note(AmNote::RequestSatisfied { container: container.id, removed: asks.removes_satisfied });
            if asks.removes_satisfied {
                asks.remove_container_request(&self.request(stage, group), 1);
            }
        }
        self.groups[index].waiting -= 1;
        let task = self.lost.pop().unwrap_or(self.progress.done as usize + self.running.len());
        self.running.insert(container.id, (index, task));
        let factors = self.plan.spec.duration_factors.get(self.progress.stage).filter(|factors| !factors.is_empty());
        let scaled = |millis| {
            factors.map_or(millis, |factors| (millis as f64 * factors[task % factors.len()]).round() as Millis)
        };
        Use::Run(Duration(duration.0.map(scaled)))
    }

    pub fn container_ended(
        &mut self,
        container: ContainerId,
        exit: ExitStatus,
        asks: &mut AmRmClient,
        context: &mut AmContext,
    ) {
        let Some((group, task)) = self.running.remove(&container) else { return };
        if exit == ExitStatus::SUCCESS {
            self.progress.done += 1;
        } else if let Some(stage) = self.stage() {
            context.note(AmNote::RequestsAdded { count: 1, size: stage.size });
            self.lost.push(task);
            self.ask_for(group, 1, asks);
        }
    }
}
