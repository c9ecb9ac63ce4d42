//! Carrying out the scenario's actions, as a user or an administrator would. This module models nothing in Hadoop.

use std::sync::Arc;

use super::application_master::Phase;
use super::timers::Timer;
use super::{Actor, ClientEvent, Job, Occurrence, RefusedAction, World};
use crate::config::{Origin, Problems};
use crate::model::{
    AppId, AttemptId, ContainerId, ExitStatus, FinalApplicationStatus, Millis, NodeId, Place, Refusal, Resource,
    ResourceRequest, SchedulerRequestKey, Text,
};
use crate::rm::{AllocateRequest, Call, InMemoryPlan, YarnException};
use crate::scenario::{Action, ActionKind, Arrivals, JobPlan, ManualAllocate, Overrides, Plan, ScenarioProblem, Span};

/// Why an action could not even be attempted.
type WhyImpossible = &'static str;

/// The jobs that an action at this time submits, each with when it is due.
fn copies_from(time: Millis, arrivals: &Arrivals) -> impl Iterator<Item = (Millis, Text, Arc<JobPlan>)> {
    arrivals.job.iter().flat_map(move |job| {
        let copies = (0..).zip(job.spec.names());
        copies.map(move |(copy, name)| (time + job.spec.at.0 + copy * job.spec.every.0, name.into(), job.clone()))
    })
}

impl World {
    /// Adds an action to the scenario, to be taken as soon as the present call has been worked off.
    pub fn act(&mut self, kind: ActionKind) -> Result<(), Problems> {
        self.act_all(vec![kind])
    }

    pub fn act_all(&mut self, kinds: Vec<ActionKind>) -> Result<(), Problems> {
        let (mut scenario, first) = (self.plan.scenario.draft(), self.plan.scenario.actions.len());
        let (at, after_calls) = (Span(self.now), self.calls_this_instant);
        scenario.actions.extend(kinds.into_iter().map(|kind| Action { at, after_calls, kind }));
        let plan = Plan::with_extensions(scenario, self.plan.extensions.clone())?;
        if plan.settings.labels.enabled != self.plan.settings.labels.enabled {
            return Err(Origin::default().problem(ScenarioProblem::LabelsOff).into());
        }
        self.plan = Arc::new(plan);
        (first..self.plan.scenario.actions.len()).for_each(|index| self.schedule_action(index));
        Ok(())
    }

    /// The jobs that actions have yet to bring in, and that [`World::jobs`] so lacks.
    pub fn coming_jobs(&self) -> impl Iterator<Item = Job> {
        let copies = |&index: &usize| copies_from(self.plan.scenario.actions[index].at.0, &self.plan.arrivals[index]);
        self.actions.iter().flat_map(copies).map(|(due, name, plan)| Job::new(name, plan, due))
    }

    pub fn has_action_due_now(&self) -> bool {
        self.next_action()
            .is_some_and(|action| action.at.0 == self.now && action.after_calls <= self.calls_this_instant)
    }

    pub(super) fn schedule_action(&mut self, index: usize) {
        let moment = |index: usize| {
            let action = &self.plan.scenario.actions[index];
            (action.at, action.after_calls)
        };
        self.actions.insert(self.actions.partition_point(|&other| moment(other) <= moment(index)), index);
    }

    pub(super) fn next_action(&self) -> Option<&Action> {
        self.actions.front().map(|&index| &self.plan.scenario.actions[index])
    }

    pub(super) fn is_action_due(&self) -> bool {
        match self.timers.next_is_call(self.now) {
            Some(is_call) => is_call && self.has_action_due_now(),
            None => self.next_action().is_some_and(|action| action.at.0 == self.now),
        }
    }

    pub(super) fn do_next_action(&mut self) {
        let (Some(index), plan) = (self.actions.pop_front(), self.plan.clone()) else { return };
        let kind = &plan.scenario.actions[index].kind;
        self.last_change = self.now;
        if let Err(why) = self.carry_out(index, kind, &plan.arrivals[index]) {
            self.log.add(self.now, || Occurrence::ImpossibleAction(kind.clone(), why));
            self.note_refusal(kind.into(), kind.app().map(Text::from), why);
        }
    }

    pub(super) fn note_refusal(&mut self, action: &'static str, app: Option<Text>, why: impl Into<Refusal>) {
        let Refusal { kind, text, message: exception } = why.into();
        self.refusals.push(RefusedAction { time_ms: self.now, action, app, text, kind, exception });
    }

    fn carry_out(&mut self, index: usize, kind: &ActionKind, arrivals: &Arrivals) -> Result<(), WhyImpossible> {
        match kind {
            ActionKind::Submit(_) => self.add_jobs(copies_from(self.now, arrivals)),
            ActionKind::AddNodes(_) => self.add_nodes(&arrivals.nodes),
            ActionKind::RefreshQueues { set } => self.refresh_queues(kind, set),
            &ActionKind::Decommission { timeout, forced, .. } => self.decommission(&arrivals.hosts, timeout, forced),
            ActionKind::Recommission { .. } => self.recommission(&arrivals.hosts),
            // The nodes that join at this instant go first.
            ActionKind::Reserve(_) => self.timers.add(self.now, Timer::Reserve { action: index, may_wait: true }),
            ActionKind::DeleteReservation { name } => {
                let found = self.plan.scenario.reservations().find(|(_, spec)| spec.name == *name);
                let (reservation, spec) = found.ok_or("there is no such reservation")?;
                self.ask(kind, Actor::Administrator, Call::DeleteReservation { reservation, user: spec.user.clone() });
            }
            ActionKind::Restart {} => self.restart(kind),
            ActionKind::Kill { app, user } => {
                self.ask_as_user(kind, app, user, |app, user| Call::Kill { app, user })?
            }
            &ActionKind::Move { ref app, ref queue, ref user, fault, hadoop_2_6: legacy } => {
                self.ask_as_user(kind, app, user, |app, user| Call::Move {
                    app,
                    user,
                    queue: queue.clone(),
                    fault,
                    legacy,
                })?;
            }
            &ActionKind::SetPriority { ref app, priority, ref user } => {
                self.ask_as_user(kind, app, user, |app, user| Call::SetPriority { app, user, priority })?;
            }
            ActionKind::Crash { app } | ActionKind::Hang { app } | ActionKind::Finish { app, .. } => {
                self.act_on_am(kind, app)?
            }
            ActionKind::FailLaunch { app } => {
                let job = self.jobs.iter_mut().find(|job| *job.name == **app);
                job.ok_or("the application is not known yet")?.next_launch_fails = true;
                self.log.add(self.now, || Occurrence::Action(kind.clone()));
            }
            ActionKind::Allocate(call) => self.allocate_by_hand(call)?,
            &ActionKind::QueryContainer { container } => self.ask_node_client(kind, container, ClientEvent::Query)?,
            &ActionKind::StopContainer { container } => self.ask_node_client(kind, container, ClientEvent::Stop)?,
            &ActionKind::ResizeContainer { container, memory, vcores } => {
                let attempt = self.holder_of(container)?;
                self.log.add(self.now, || Occurrence::Action(kind.clone()));
                self.with_am(attempt, |am, _| am.resize(container, memory.0, vcores.map(i64::from)));
            }
            ActionKind::RemoveNode { node }
            | ActionKind::ResizeNode { node, .. }
            | ActionKind::LabelNode { node, .. }
            | ActionKind::Heartbeat { node }
            | ActionKind::Unhealthy { node }
            | ActionKind::Silence { node }
            | ActionKind::Recover { node } => {
                let node = self.rm.kernel.names.find_node(node).and_then(|id| self.nodes.get(id));
                self.act_on_node(kind, node.filter(|node| node.is_on).ok_or("that node is not in the cluster")?.id)?;
            }
        }
        Ok(())
    }

    /// Makes the call that an action stands for, and returns whether the call was accepted.
    fn ask(&mut self, kind: &ActionKind, from: Actor, call: Call) -> bool {
        self.call(from, call)
            .inspect_err(|exception| self.note_refusal(kind.into(), kind.app().map(Text::from), exception.why.clone()))
            .is_ok()
    }

    /// A plan learns of its capacity only from the follower, which at 0s has not yet seen the nodes.
    pub(super) fn reserve(&mut self, action: usize, may_wait: bool) {
        let plan = self.plan.clone();
        let Some(definition) = plan.arrivals[action].reservation.clone() else { return };
        let is_empty = |plan: &InMemoryPlan| plan.reservations.is_empty() && plan.total_capacity().is_zero();
        if may_wait {
            // All reservations of this instant wait, so that they keep their order.
            self.timers.add(self.now, Timer::Reserve { action, may_wait: false });
            if self.rm.reservation_system.plans.get(&*definition.queue).is_some_and(is_empty) {
                _ = self.call(Actor::Timer, Call::FollowPlans);
            }
            return;
        }
        let kind = &plan.scenario.actions[action].kind;
        self.ask(kind, Actor::Administrator, Call::SubmitReservation(Box::new(definition)));
    }

    fn job_named(&self, name: &str) -> Result<(AppId, &Job), WhyImpossible> {
        self.find_job(name).and_then(|job| Some((job.app?, job))).ok_or("the application has not been submitted yet")
    }

    fn ask_as_user(
        &mut self,
        kind: &ActionKind,
        name: &str,
        user: &Option<String>,
        call: impl FnOnce(AppId, String) -> Call,
    ) -> Result<(), WhyImpossible> {
        let (app, job) = self.job_named(name)?;
        let call = call(app, user.clone().unwrap_or_else(|| job.plan.spec.user.clone()));
        self.ask(kind, Actor::Client(app), call);
        Ok(())
    }

    fn am_named(&self, name: &str) -> Result<AttemptId, WhyImpossible> {
        Ok(self.am_of(self.job_named(name)?.1).ok_or("the application has no master running")?.attempt)
    }

    fn act_on_am(&mut self, kind: &ActionKind, name: &str) -> Result<(), WhyImpossible> {
        let attempt = self.am_named(name)?;
        self.log.add(self.now, || Occurrence::Action(kind.clone()));
        self.with_am(attempt, |am, _| match *kind {
            ActionKind::Crash { .. } => am.phase = Phase::Exited(ExitStatus(1)),
            ActionKind::Finish { status, .. } => am.finish(status.unwrap_or(FinalApplicationStatus::Succeeded)),
            _ => am.is_hung = true,
        });
        Ok(())
    }

    fn allocate_by_hand(&mut self, manual: &ManualAllocate) -> Result<(), WhyImpossible> {
        let attempt = self.am_named(&manual.app)?;
        let mut place = |name: &String| self.rm.kernel.names.intern_place(name);
        let ask = manual.ask.iter().map(|ask| {
            let key = SchedulerRequestKey::new(ask.priority, 0);
            let size = Resource::new(ask.memory.0, ask.vcores.into());
            ResourceRequest {
                relax: !ask.strict,
                ..ResourceRequest::new(key, ask.at.as_ref().map_or(Place::ANY, &mut place), size, ask.count as i32)
            }
        });
        let ask = ask.collect();
        let [blacklist, unblacklist] =
            [&manual.blacklist, &manual.unblacklist].map(|names| names.iter().map(&mut place).collect());
        let mut call = AllocateRequest {
            attempt,
            ask,
            release: manual.release.clone(),
            blacklist,
            unblacklist,
            ..AllocateRequest::default()
        };
        self.with_am(attempt, |am, _| am.complete_call(&mut call));
        self.call_for_am(attempt, Call::Allocate(Box::new(call)));
        Ok(())
    }

    fn holder_of(&self, container: ContainerId) -> Result<AttemptId, WhyImpossible> {
        let am = self.job_of(container.app()).and_then(|job| self.am_of(job));
        Ok(am.filter(|am| am.nm_client.holds(container)).ok_or("no master holds that container")?.attempt)
    }

    fn ask_node_client(
        &mut self,
        kind: &ActionKind,
        container: ContainerId,
        event: ClientEvent,
    ) -> Result<(), WhyImpossible> {
        let attempt = self.holder_of(container)?;
        self.log.add(self.now, || Occurrence::Action(kind.clone()));
        self.with_am(attempt, |am, _| am.queue(container, event));
        Ok(())
    }

    fn act_on_node(&mut self, kind: &ActionKind, id: NodeId) -> Result<(), WhyImpossible> {
        let node = &mut self.nodes[id];
        match *kind {
            ActionKind::Heartbeat { .. } if node.is_silent => return Err("the node is silent"),
            ActionKind::Heartbeat { .. } => self.heartbeat(id),
            ActionKind::RemoveNode { .. } => {
                self.switch_off(id);
                self.ask(kind, Actor::Node(id), Call::UnregisterNode { node: id });
                self.cluster_changed();
            }
            ActionKind::LabelNode { ref label, .. } => {
                if let Err(exception) = self.label_node(id, label.as_deref()) {
                    self.note_refusal(kind.into(), None, exception.why);
                }
            }
            ActionKind::ResizeNode { memory, vcores, .. } => {
                let mut size = node.size;
                size.0[..2].copy_from_slice(&[memory.0, vcores.into()]);
                if self.ask(kind, Actor::Administrator, Call::ResizeNode { node: id, size }) {
                    self.nodes[id].size = size;
                }
            }
            _ => {
                match kind {
                    ActionKind::Unhealthy { .. } => node.is_healthy = false,
                    ActionKind::Silence { .. } => node.is_silent = true,
                    _ => {
                        node.is_healthy = true;
                        node.is_silent = false;
                    }
                }
                self.log.add(self.now, || Occurrence::Action(kind.clone()));
                if self.rm.scheduler.policy().is_multi_node() {
                    self.timers
                        .add(self.now.saturating_add(self.plan.settings.skip_node_interval + 1), Timer::NodeSkipped);
                }
            }
        }
        Ok(())
    }

    fn refresh_queues(&mut self, kind: &ActionKind, overrides: &Overrides) {
        match self.configuration.with(overrides) {
            Ok(changed) => {
                let (capacity_scheduler, fair_scheduler) = changed.queue_files(&self.plan.settings.scheduler);
                if !self.ask(kind, Actor::Administrator, Call::RefreshQueues { capacity_scheduler, fair_scheduler }) {
                    return;
                }
                match changed.settings() {
                    Ok(_) => self.configuration = Arc::new(changed),
                    // The Fair scheduler only logs a broken file, and carries on with the old one.
                    Err(problems) => self.note_refusal(kind.into(), None, problems.to_string()),
                }
            }
            Err(problems) => self.note_refusal(kind.into(), None, problems.to_string()),
        }
    }

    fn restart(&mut self, kind: &ActionKind) {
        // If the restart is refused, the next step starts a new ResourceManager on the last configuration that was
        // accepted.
        let (is_up, why) = match self.ask(kind, Actor::Administrator, Call::Restart) {
            true => (true, "the ResourceManager restarted with recovery off, and has no record of it"),
            false => (false, "the ResourceManager could not restart, and the new one has no record of it"),
        };
        let forgotten =
            (1..).map(AppId).zip(self.submitted.clone()).filter(|(app, _)| !is_up || !self.rm.apps.contains_key(app));
        for (_, job) in forgotten.collect::<Vec<_>>() {
            self.end_unknown_job(job, true, why);
        }
    }

    /// A move by Hadoop 2.6's route is answered only once its event has been handled.
    pub(super) fn report_late_exception(&mut self, exception: YarnException) {
        let app =
            if let Actor::Client(app) = self.caller { self.job_of(app).map(|job| job.name.clone()) } else { None };
        self.note_refusal("move", app, exception.why.clone());
        self.log.add(self.now, || Occurrence::Answer(self.caller, Err(exception)));
    }
}
