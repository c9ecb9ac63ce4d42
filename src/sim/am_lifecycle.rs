//! The lives of AMs: they are launched, make their calls, work through the replies, and exit. The launch models
//! `AMLauncher`.

use super::application_master::{AmContext, ApplicationMaster, Phase};
use super::node_manager::STOPPED;
use super::timers::Timer;
use super::{Actor, AmNote, Occurrence, ThreadStep, World};
use crate::model::{AmLauncherEvent, AppId, AttemptId, Container, Millis, OverMemoryLimit, RmAppAttemptState};
use crate::rm::Call;
use crate::scenario::LAUNCH_TIME;

/// From an AM's launch until its JVM is up and registers.
const BOOT_TIME: Millis = 600;

impl World {
    pub(super) fn handle_launcher_event(&mut self, attempt: AttemptId, order: AmLauncherEvent) {
        match (order, self.am_container(attempt)) {
            (AmLauncherEvent::Launch, _) => self.timers.add(self.now + LAUNCH_TIME, Timer::Launch(attempt)),
            (AmLauncherEvent::Cleanup, Some(am_container)) if self.nodes[am_container.node].is_reachable() => {
                self.kill_process(am_container.node, am_container.id, STOPPED);
            }
            (AmLauncherEvent::Cleanup, _) => {}
        }
    }

    fn am_container(&self, attempt: AttemptId) -> Option<Container> {
        self.rm.apps.get(&attempt.app)?.attempt(attempt)?.am_container
    }

    fn attempt_is(&self, attempt: AttemptId, state: RmAppAttemptState) -> bool {
        self.rm
            .apps
            .get(&attempt.app)
            .and_then(|app| app.attempt(attempt))
            .is_some_and(|attempt| attempt.state == state)
    }

    pub(super) fn launch_am(&mut self, attempt: AttemptId) {
        // The attempt may have been killed, or lost in a restart, while the order waited.
        let Some(am_container) =
            self.am_container(attempt).filter(|_| self.attempt_is(attempt, RmAppAttemptState::Allocated))
        else {
            return;
        };
        let job = self.job_id(attempt.app);
        let is_told_to_fail = job.is_some_and(|job| std::mem::take(&mut self.jobs[job].next_launch_fails));
        let failed = is_told_to_fail || !self.nodes[am_container.node].is_reachable();
        _ = self.call(Actor::Launcher, Call::AmLaunched { attempt, failed });
        if !failed {
            self.nodes[am_container.node].start(am_container.id);
            self.boot_am(attempt, Some(am_container));
            self.check_am_memory(attempt, am_container);
        }
    }

    fn check_am_memory(&mut self, attempt: AttemptId, Container { id, node, size, .. }: Container) {
        let uses = self.job_of(attempt.app).map(|job| job.plan.spec.am.uses).unwrap_or_default();
        if let Some((time, over)) =
            self.plan.settings.containers_monitor.check_limit(size.memory(), uses.megabytes(), self.now)
        {
            self.timers.add(time, Timer::KillAm(attempt, over));
            self.nodes[node].stop(id, over.exit_status(), time, &mut self.timers);
        }
    }

    pub(super) fn note_am_killed(&mut self, attempt: AttemptId, over: OverMemoryLimit) {
        if let (Some(_), Some(job)) = (self.ams.remove(&attempt), self.job_id(attempt.app)) {
            self.last_change = self.now;
            self.jobs[job].failure = Some(over.refusal(true));
            self.log.add(self.now, || Occurrence::Am(attempt, AmNote::Exited(over.exit_status())));
        }
    }

    pub(super) fn start_unmanaged_am(&mut self, app: AppId) {
        self.boot_am(AttemptId { app, number: 1 }, None);
    }

    fn boot_am(&mut self, attempt: AttemptId, am_container: Option<Container>) {
        let Some(job_id) = self.job_id(attempt.app) else { return };
        let salt = self.draw(u64::MAX);
        let job = &mut self.jobs[job_id];
        job.attempt = Some(attempt);
        if job.plan.spec.has_driver_in_am() {
            job.progress = Default::default();
        }
        self.ams.insert(attempt, ApplicationMaster::new(attempt, am_container, job.plan.clone(), job.progress, salt));
        self.timers.add(self.now + BOOT_TIME, Timer::AmCall(attempt));
        self.last_change = self.now;
    }

    /// One round of the master's heartbeat loop.
    pub(super) fn am_heartbeat(&mut self, attempt: AttemptId) {
        let Some(am) = self.ams.get_mut(&attempt).filter(|am| !am.is_hung) else { return };
        if am.is_connected(&self.nodes)
            && let Some(call) = am.next_call()
        {
            self.call_for_am(attempt, call);
        }
        if let Some(am) = self.ams.get(&attempt) {
            self.timers.add(self.now + am.heartbeat_interval(), Timer::AmCall(attempt));
        }
    }

    pub(super) fn call_for_am(&mut self, attempt: AttemptId, call: Call) {
        if self.log.is_watched() {
            self.tell_of_call(attempt, &call);
        }
        let answer = self.call(Actor::Am(attempt), call);
        self.with_am(attempt, |am, context| am.handle_response(answer, context));
    }

    /// Logs the master's own steps towards a call.
    fn tell_of_call(&mut self, attempt: AttemptId, call: &Call) {
        let is_new = self.ams.get(&attempt).is_some_and(|am| am.registration.is_none());
        let steps: &[_] = match call {
            Call::RegisterAm(_) if is_new => &[ThreadStep::Booted, ThreadStep::Registering],
            Call::Allocate(call) if !call.asks_nothing() => &[ThreadStep::AsksCopied],
            Call::FinishAm { .. } => &[ThreadStep::Unregistering],
            _ => &[],
        };
        for &step in steps {
            self.log.add(self.now, || Occurrence::Am(attempt, AmNote::Thread(step)));
        }
    }

    pub(super) fn run_am_thread(&mut self, attempt: AttemptId) {
        self.with_am(attempt, ApplicationMaster::work);
    }

    /// Lets a master do something, and sees to whatever that means for the rest of the world.
    pub(super) fn with_am(&mut self, attempt: AttemptId, act: impl FnOnce(&mut ApplicationMaster, &mut AmContext)) {
        let job_id = self.job_id(attempt.app);
        let (Some(am), Some(job_id)) = (self.ams.get_mut(&attempt), job_id) else { return };
        let mut context = AmContext {
            attempt,
            now: self.now,
            nodes: &mut self.nodes,
            names: &self.rm.kernel.names,
            retry: self.plan.retry,
            settings: &self.plan.settings,
            timers: &mut self.timers,
            log: &mut self.log,
            last_change: &mut self.last_change,
        };
        act(am, &mut context);
        let job = &mut self.jobs[job_id];
        if job.attempt == Some(attempt) {
            job.progress = am.progress();
            job.started = job.started.or((am.phase != Phase::Registering).then_some(self.now));
        }
        if am.has_work() && !self.busy_ams.contains(&attempt) {
            self.busy_ams.push_back(attempt);
        }
        let phase = am.phase;
        let am_container = am.container;
        let failure = am.unreported_failure.take();
        if let Some(why) = failure {
            job.failure = Some(why.clone());
            self.note_refusal("allocate", Some(self.jobs[job_id].name.clone()), why);
        }
        if let Phase::Exited(exit) = phase {
            self.log.add(self.now, || Occurrence::Am(attempt, AmNote::Exited(exit)));
            self.ams.remove(&attempt);
            if let Some(am_container) = am_container {
                self.nodes[am_container.node].stop(am_container.id, exit, self.now, &mut self.timers);
            }
        }
    }
}
