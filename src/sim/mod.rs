//! The world around the ResourceManager: a clock, NodeManagers, AMs and users. The world stands in for the rest of a
//! cluster, as Hadoop's Scheduler Load Simulator does.
//!
//! The world reaches the ResourceManager only through calls, one at a time, so a run can be replayed on Hadoop.

mod actions;
mod am_lifecycle;
mod application_master;
mod background;
mod decommission;
mod dependencies;
mod heartbeat_cycle;
mod idle;
mod job;
mod labels;
mod metrics;
mod node_manager;
#[cfg(test)]
mod properties;
mod record;
mod run;
mod summary;
mod timers;

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use rand_core::{RngCore, SeedableRng};
use rand_pcg::Pcg32;

pub use application_master::{AmNote, ApplicationMaster, Callback, ClientEvent, ClientState, Phase, ThreadStep};
pub use job::{Job, JobId, JobStatus};
pub use metrics::{AppRecord, ClusterPoint, ContainerSpan, Metrics, QueuePoint, QueueSeries, Work};
pub use node_manager::{NodeManager, NodeManagers};
pub use record::{Actor, Entry, Occurrence};
pub use run::RunState;
pub use summary::{AppSummary, ExecutorSummary, RefusedAction, Stop, Summary};

use crate::config::SchedulerSettings;
use crate::model::{AttemptId, Millis};
use crate::rm::{Call, Reply, ResourceManager, YarnException};
use crate::scenario::{Configuration, Plan};
use crate::scheduler::QueueView;
use record::Log;
use timers::{Timer, Timers};

#[derive(Clone, Debug)]
pub struct World {
    pub plan: Arc<Plan>,
    /// The plan's configuration, with the refreshes that the ResourceManager has accepted since.
    pub configuration: Arc<Configuration>,
    pub rm: ResourceManager,
    pub now: Millis,
    pub nodes: NodeManagers,
    /// Every job, submitted or not, in the order in which the jobs became known.
    pub jobs: Vec<Job>,
    pub ams: BTreeMap<AttemptId, ApplicationMaster>,
    pub refusals: Vec<RefusedAction>,
    /// The job of each application, by its number.
    submitted: Vec<JobId>,
    last_submission: Option<Millis>,
    pub dependencies: dependencies::Dependencies,
    open_jobs: usize,
    timers: Timers,
    /// Indexes into the scenario's actions, soonest first.
    actions: VecDeque<usize>,
    /// Masters with a reply or a node event still to work through.
    busy_ams: VecDeque<AttemptId>,
    /// Who made the latest call.
    caller: Actor,
    pub calls_this_instant: u32,
    /// When a person, a master or the scheduler last did anything new.
    last_change: Millis,
    background: background::Background,
    idle_detector: idle::IdleDetector,
    sleep: idle::Sleep,
    random: Pcg32,
    log: Log,
}

impl World {
    /// A world in which nothing has happened yet. Its first step starts the ResourceManager.
    pub fn new(plan: Arc<Plan>) -> Self {
        let mut world = Self {
            configuration: Arc::new(plan.configuration.clone()),
            rm: ResourceManager::with_extensions(plan.extensions.clone()),
            now: 0,
            nodes: NodeManagers::default(),
            jobs: Vec::new(),
            ams: BTreeMap::new(),
            refusals: Vec::new(),
            submitted: Vec::new(),
            last_submission: None,
            dependencies: Default::default(),
            open_jobs: 0,
            timers: Timers::new(plan.settings.node_heartbeat),
            actions: VecDeque::new(),
            busy_ams: VecDeque::new(),
            caller: Actor::Administrator,
            calls_this_instant: 0,
            last_change: 0,
            background: Default::default(),
            idle_detector: idle::IdleDetector::default(),
            sleep: idle::Sleep::default(),
            random: Pcg32::seed_from_u64(plan.scenario.seed),
            log: Log::default(),
            plan: plan.clone(),
        };
        world.timers.has_out_of_band_heartbeats = plan.scenario.out_of_band_heartbeats;
        if plan.settings.reservations.is_some() {
            world.follow_plans_first();
        }
        world.add_nodes(&plan.nodes);
        world.add_jobs(plan.submissions.iter().cloned());
        for index in 0..plan.scenario.actions.len() {
            world.schedule_action(index);
        }
        world.timers.add(world.liveness_interval(), Timer::CheckLiveness);
        if let SchedulerSettings::Fair(fair) = &plan.settings.scheduler {
            world.timers.add(0, Timer::UpdateShares(Some(fair.update_interval)));
        }
        if let Some(interval) = plan.settings.scheduler.queue_check_interval() {
            world.timers.add(interval, Timer::CheckQueues);
        }
        if let Some(interval) = plan.settings.scheduler.monitor_interval() {
            world.timers.add(interval, Timer::Preempt);
        }
        world
    }

    /// Starts or stops recording what happens. Watching never changes the run.
    pub fn watch(&mut self, watching: bool) {
        if watching {
            self.catch_up();
        }
        self.log.watch(watching);
        self.rm.kernel.watch(watching);
    }

    pub fn take_entries(&mut self) -> Vec<Entry> {
        self.log.take()
    }

    /// Whether the last call has been worked off completely, inside the ResourceManager and by its caller.
    pub fn is_between_calls(&self) -> bool {
        self.rm.is_idle() && self.rm.launcher_events.is_empty() && self.busy_ams.is_empty()
    }

    /// Every queue, parents before their children. There are none until the ResourceManager has started.
    pub fn queues(&self) -> Vec<QueueView> {
        if self.rm.is_started() { self.rm.scheduler.policy().queues(&self.rm.scheduler.cluster) } else { Vec::new() }
    }

    /// When the next step will happen.
    pub fn next_time(&self) -> Millis {
        if !self.is_between_calls() || !self.rm.is_started() {
            return self.now;
        }
        self.next_action().map_or(Millis::MAX, |action| action.at.0).min(self.timers.next_time()).min(self.next_kill())
    }

    /// Fair's kills fire when the ResourceManager's clock moves, so a kill is due no sooner than the next millisecond.
    fn next_kill(&self) -> Millis {
        self.rm.scheduler.policy().next_kill().map_or(Millis::MAX, |due| due.max(self.rm.kernel.now + 1))
    }

    /// Does the smallest next thing: one event, one turn of a master's thread, one action or one call.
    pub fn step(&mut self) {
        if !self.rm.is_started() {
            let allocations = self.containers_allocated();
            let calls = self.calls_this_instant;
            let start = self.configuration.start_call(&self.plan.settings, &self.plan.scenario.groups);
            self.call(Actor::Administrator, Call::Start(Box::new(start))).expect("the plan has checked these settings");
            self.rm.scheduler.cluster.allocations = allocations;
            self.add_declared_labels();
            self.calls_this_instant = calls;
        } else if self.follow_up(1) == 0 {
            self.wait_until(self.next_time());
            if self.next_kill() <= self.now {
                self.advance_clock();
            } else if self.is_action_due() {
                self.wake_all_nodes();
                self.do_next_action();
            } else if let Some(timer) = self.timers.pop() {
                self.fire(timer);
            }
            self.wake_background();
        }
    }

    /// Takes at `most` so many of the steps that follow from the last call, and returns how many.
    fn follow_up(&mut self, most: u64) -> u64 {
        let mut steps = 1;
        if !self.rm.is_idle() {
            steps = self.dispatch_events(most);
        } else if let Some((attempt, order)) = self.rm.launcher_events.pop_front() {
            self.handle_launcher_event(attempt, order);
        } else if let Some(attempt) = self.busy_ams.pop_front() {
            self.run_am_thread(attempt);
        } else {
            return 0;
        }
        self.wake_background();
        steps
    }

    /// Moves the clock on, but never past the next step.
    pub fn wait_until(&mut self, time: Millis) {
        let time = time.min(self.next_time());
        if time > self.now {
            self.now = time;
            self.calls_this_instant = 0;
        }
    }

    fn dispatch_events(&mut self, most: u64) -> u64 {
        // The ResourceManager forgets old applications, so each outcome is copied while it is still there.
        if let Some(app) = self.rm.next_completed_app() {
            self.close_job(app);
        }
        let allocations = self.rm.scheduler.cluster.allocations;
        let steps = self.rm.dispatch(most);
        if allocations != self.rm.scheduler.cluster.allocations {
            self.last_change = self.now;
        }
        self.record_notes();
        self.count_preemptions();
        if let Some(exception) = self.rm.late_exception.take() {
            self.report_late_exception(exception);
        }
        steps
    }

    fn fire(&mut self, timer: Timer) {
        match timer {
            Timer::LabelNode(node) => _ = self.label_node(node, self.nodes[node].first_label.clone().as_deref()),
            Timer::RegisterNode(node) => self.register_node(node),
            Timer::FirstHeartbeat(node) => self.first_heartbeat(node),
            Timer::NodeHeartbeat(node) => self.take_turn(node),
            Timer::OutOfBandHeartbeat(node) => self.out_of_band_heartbeat(node),
            Timer::Submit { first, end } => self.submit(first, end),
            Timer::Launch(attempt) => self.launch_am(attempt),
            Timer::AmCall(attempt) => {
                if !self.count_idle_am_heartbeat(attempt) {
                    self.am_heartbeat(attempt);
                }
            }
            Timer::KillAm(attempt, over) => self.note_am_killed(attempt, over),
            Timer::RetryNode(attempt, container, event) => self.with_am(attempt, |am, _| am.queue(container, event)),
            Timer::CheckLiveness => self.check_liveness(Some(self.liveness_interval())),
            Timer::EndOfLifetime(app) => {
                if self.rm.apps.get(&app).is_some_and(|app| !app.state.is_ending()) {
                    self.check_liveness(None);
                }
            }
            Timer::Pass => self.make_pass(),
            Timer::Commit => _ = self.call(Actor::Timer, Call::Commit { count: None }),
            Timer::FollowPlans => self.follow_plans(),
            Timer::Reserve { action, may_wait } => self.reserve(action, may_wait),
            Timer::CheckDecommissioning => self.poll_watcher(),
            Timer::NodeSkipped => self.rm.kernel.mark_activity(),
            Timer::UpdateShares(interval) => {
                self.background(Call::UpdateShares, timer, interval);
                // The first update after a change may give a pass something new.
                if interval.is_some_and(|interval| self.now <= self.last_activity().saturating_add(interval)) {
                    self.pass_after(self.now);
                }
                if self.steady_updates().is_none() {
                    self.rm.kernel.mark_activity();
                }
                if matches!(&self.rm.settings.scheduler, SchedulerSettings::Fair(fair) if fair.preemption.is_some()) {
                    self.timers.add(self.now, Timer::Preempt);
                }
            }
            Timer::Preempt => self.background(Call::Preempt, timer, self.rm.settings.scheduler.monitor_interval()),
            Timer::CheckQueues => {
                self.background(Call::CheckQueues, timer, self.plan.settings.scheduler.queue_check_interval())
            }
        }
    }

    fn check_liveness(&mut self, interval: Option<Millis>) {
        self.catch_up();
        self.background(Call::CheckLiveness, Timer::CheckLiveness, interval);
        // A monitor has given up on something, and the masters have yet to hear of it.
        if !self.rm.is_idle() {
            self.last_change = self.now;
        }
    }

    fn background(&mut self, call: Call, timer: Timer, interval: Option<Millis>) {
        _ = self.call(Actor::Timer, call);
        if let Some(interval) = interval {
            self.timers.add(self.now + interval.max(1), timer);
        }
    }

    /// Each of Hadoop's monitors looks three times within its expiry interval. One call runs them all.
    fn liveness_interval(&self) -> Millis {
        let settings = &self.plan.settings;
        (settings.node_expiry.min(settings.am_expiry).min(settings.container_allocation_expiry) / 3).max(1)
    }

    fn advance_clock(&mut self) {
        let advance = Call::Advance { ms: self.now - self.rm.kernel.now };
        self.log.add(self.now, || Occurrence::Call(Actor::Timer, advance.clone()));
        _ = self.rm.call(&advance);
        self.record_notes();
        self.count_preemptions();
    }

    /// Makes one call, after bringing the ResourceManager's clock up to date.
    fn call(&mut self, from: Actor, call: Call) -> Result<Reply, YarnException> {
        if self.now > self.rm.kernel.now {
            self.advance_clock();
        }
        self.caller = from;
        self.calls_this_instant += 1;
        self.log.add(self.now, || Occurrence::Call(from, call.clone()));
        let answer = self.rm.call(&call);
        if !answer.as_ref().is_ok_and(|reply| call.is_routine(reply)) {
            self.rm.kernel.mark_activity();
        }
        self.record_notes();
        self.log.add(self.now, || Occurrence::Answer(from, answer.clone()));
        answer
    }

    fn record_notes(&mut self) {
        for note in self.rm.kernel.take_notes() {
            self.log.add(self.now, || Occurrence::Inside(note));
        }
    }

    /// A number below `bound`. The number is drawn at a fixed width, so that every platform draws the same.
    fn draw(&mut self, bound: u64) -> u64 {
        self.random.next_u64() % bound.max(1)
    }
}
