//! When MapReduce asks for reduces while its maps still run, and when it takes them back. Models
//! `RMContainerAllocator`, with the default of every setting but the slow start.
//!
//! A reduce that starts early holds its container, and does its work once the last map is done.

use std::collections::BTreeMap;

use super::am_rm_client::AmRmClient;
use super::nm_client::{ClientEvent, NmClient};
use super::stage_tasks::StageTasks;
use super::work::{Process, Use};
use super::{AmContext, AmNote};
use crate::model::{Container, ContainerId, ExitStatus, Millis, Resource, ResourceCalculator};
use crate::scenario::Duration;

/// `yarn.app.mapreduce.am.job.reduce.rampup.limit`.
const RAMP_UP_LIMIT: f32 = 0.5;
/// `yarn.app.mapreduce.am.job.reduce.preemption.limit`.
const PREEMPTION_LIMIT: f32 = 0.5;
/// `mapreduce.job.reducer.unconditional-preempt.delay.sec`.
const UNCONDITIONAL_DELAY: Millis = 300_000;

#[derive(Clone, Debug)]
pub struct ReduceSchedule {
    pub tasks: StageTasks,
    /// How many maps must be done before the first reduce is asked for.
    slow_start: u32,
    /// How long each reduce that holds a container will work. Those that have been told to stop have `None`.
    assigned: BTreeMap<ContainerId, Option<Duration>>,
}

impl ReduceSchedule {
    pub fn new(maps: &StageTasks, slow_start: f64) -> Self {
        let slow_start = (slow_start as f32 * maps.count() as f32).ceil() as u32;
        Self { tasks: maps.next_stage(), slow_start, assigned: BTreeMap::new() }
    }

    pub fn is_settled(&self, maps: &StageTasks) -> bool {
        maps.progress.done < self.slow_start || (maps.waiting() == 0 && self.tasks.unasked() == 0)
    }

    pub fn are_ahead_of(&self, maps: &StageTasks) -> bool {
        maps.waiting() > 0 && self.tasks.running() + self.tasks.waiting() > 0
    }

    /// From when reduces make way for maps whatever the headroom says.
    pub fn unconditional_preemption(&self, maps: &StageTasks) -> Option<Millis> {
        (maps.running() == 0 && self.are_ahead_of(maps)).then_some(maps.asked_at + UNCONDITIONAL_DELAY + 1)
    }

    pub fn heartbeat(
        &mut self,
        maps: &StageTasks,
        headroom: Resource,
        asks: &mut AmRmClient,
        nm_client: &mut NmClient,
        context: &mut AmContext,
    ) {
        if self.is_settled(maps) {
            return;
        }
        let calculator = context.settings.scheduler.calculator();
        // `getResourceLimit`: all that the job could hold.
        let limit = headroom + maps.size().times(maps.running()) + self.tasks.size().times(self.tasks.running());
        if self.needs_preemption(maps, headroom, calculator, context.now) {
            self.ramp_down(self.tasks.waiting(), asks, context);
            self.preempt_reducers(maps, limit, nm_client, context);
        } else if self.tasks.unasked() > 0 {
            let change = self.schedule_reduces(maps, limit, calculator);
            self.tasks.ask_for(change.clamp(0, self.tasks.unasked().into()) as u32, asks, context);
            self.ramp_down((-change).clamp(0, self.tasks.waiting().into()) as u32, asks, context);
        }
    }

    /// `preemptReducesIfNeeded`: no map runs, and the maps that wait have no room or have waited too long.
    fn needs_preemption(
        &self,
        maps: &StageTasks,
        headroom: Resource,
        calculator: ResourceCalculator,
        now: Millis,
    ) -> bool {
        let room = headroom - self.tasks.size().times(self.tasks.waiting());
        let is_overdue = now > maps.asked_at + UNCONDITIONAL_DELAY;
        maps.running() == 0 && maps.waiting() > 0 && (is_overdue || !calculator.has_room(maps.size(), room))
    }

    /// `preemptReducer`: enough for one map or for half of the `limit`, but no more than for all maps. The newest go.
    fn preempt_reducers(
        &mut self,
        maps: &StageTasks,
        limit: Resource,
        nm_client: &mut NmClient,
        context: &mut AmContext,
    ) {
        let (calculator, each) = (context.settings.scheduler.calculator(), self.tasks.size());
        let reduces_for = |room: Resource| calculator.ratio(room, each).ceil() as usize;
        let wanted = reduces_for(maps.size()).max(reduces_for(limit.multiply(PREEMPTION_LIMIT)));
        let count = wanted.min(reduces_for(maps.size().times(maps.waiting())));
        for (&container, work) in self.assigned.iter_mut().rev().take(count) {
            if work.take().is_some() {
                context.note(AmNote::ReducePreempted(container));
                nm_client.events.push_back((container, ClientEvent::Stop));
            }
        }
    }

    /// `scheduleReduces`: how many more reduces to ask for, or how many fewer. They get the part of the `limit` that the
    /// maps have completed, up to a half, and whatever the maps do not need.
    fn schedule_reduces(&self, maps: &StageTasks, limit: Resource, calculator: ResourceCalculator) -> i64 {
        if maps.waiting() == 0 {
            return self.tasks.unasked().into();
        }
        let ideal = limit.multiply((maps.progress.done as f32 / maps.count() as f32).min(RAMP_UP_LIMIT));
        let open_maps = maps.waiting() + maps.running();
        let maps_have_spare = calculator.compute_available_containers(maps.size(), limit - ideal) >= open_maps.into();
        let for_reduces = if maps_have_spare { limit - maps.size().times(open_maps) } else { ideal };
        let scheduled = self.tasks.size().times(self.tasks.waiting() + self.tasks.running());
        calculator.compute_available_containers(self.tasks.size(), for_reduces - scheduled)
    }

    fn ramp_down(&mut self, count: u32, asks: &mut AmRmClient, context: &mut AmContext) {
        if count > 0 {
            context.note(AmNote::ReducesRampedDown(count));
            self.tasks.withdraw(count, asks);
        }
    }

    pub fn take(&mut self, container: Container, asks: &mut AmRmClient, context: &mut AmContext) -> Use {
        let Use::Run(process) = self.tasks.take(container, asks, context) else { return Use::Surplus };
        self.assigned.insert(container.id, Some(process.duration));
        Use::Run(Process { duration: Duration(None), ..process })
    }

    /// The reduce is asked for again when the schedule has room for it.
    pub fn container_ended(&mut self, container: ContainerId, exit: ExitStatus) {
        self.assigned.remove(&container);
        self.tasks.container_ended(container, exit);
    }

    /// Sets the reduces to work, and makes them an ordinary stage.
    pub fn after_last_map(self, nm_client: &mut NmClient, context: &mut AmContext) -> StageTasks {
        for (container, duration) in self.assigned.into_iter().filter_map(|(container, work)| Some((container, work?)))
        {
            nm_client.begin_work(container, duration, context);
        }
        self.tasks
    }
}
