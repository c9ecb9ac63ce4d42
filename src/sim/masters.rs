//! Masters' lives: they are launched, make their calls, work through the replies, and exit.

use super::agenda::Wake;
use super::master::{Master, Phase, Surroundings};
use super::node_manager::STOPPED;
use super::{Actor, Happening, MasterNote, World};
use crate::config::SchedulerSettings;
use crate::model::{AmLauncherEvent, AppId, AttemptId, Container, Millis, RmAppAttemptState};
use crate::rm::Call;
use crate::scenario::LAUNCH_TIME;

/// From its launch until the master's JVM is up and registers.
const BOOT_TIME: Millis = 600;

impl World {
    #[inline(never)]
    pub(super) fn take_launch_order(&mut self, attempt: AttemptId, order: AmLauncherEvent) {
        match (order, self.master_container(attempt)) {
            (AmLauncherEvent::Launch, _) => self.agenda.add(self.now + LAUNCH_TIME, Wake::Launch(attempt)),
            (AmLauncherEvent::Cleanup, Some(home)) if self.nodes[home.node].is_reachable() => {
                self.kill_process(home.node, home.id, STOPPED);
            }
            (AmLauncherEvent::Cleanup, _) => {}
        }
    }

    fn master_container(&self, attempt: AttemptId) -> Option<Container> {
        self.rm.apps.get(&attempt.app)?.attempt(attempt)?.am_container
    }

    fn attempt_is(&self, attempt: AttemptId, state: RmAppAttemptState) -> bool {
        self.rm
            .apps
            .get(&attempt.app)
            .and_then(|app| app.attempt(attempt))
            .is_some_and(|attempt| attempt.state == state)
    }

    pub(super) fn launch_master(&mut self, attempt: AttemptId) {
        // It may have been killed, or lost in a restart, while the order waited.
        let Some(home) =
            self.master_container(attempt).filter(|_| self.attempt_is(attempt, RmAppAttemptState::Allocated))
        else {
            return;
        };
        let job = self.job_index(attempt.app);
        let is_sabotaged = job.is_some_and(|job| std::mem::take(&mut self.jobs[job].next_launch_fails));
        let failed = is_sabotaged || !self.nodes[home.node].is_reachable();
        _ = self.call(Actor::Launcher, Call::AmLaunched { attempt, failed });
        if !failed {
            self.nodes[home.node].start(home.id, None);
            self.boot_master(attempt, Some(home));
        }
    }

    pub(super) fn start_unmanaged_master(&mut self, app: AppId) {
        self.boot_master(AttemptId { app, number: 1 }, None);
    }

    fn boot_master(&mut self, attempt: AttemptId, home: Option<Container>) {
        let Some(index) = self.job_index(attempt.app) else { return };
        let salt = self.draw(u64::MAX);
        let job = &mut self.jobs[index];
        job.attempt = Some(attempt);
        self.masters.insert(attempt, Master::new(attempt, home, job.plan.clone(), job.progress, salt));
        self.agenda.add(self.now + BOOT_TIME, Wake::MasterCall(attempt));
        self.last_change = self.now;
    }

    /// One round of the master's heartbeat loop.
    pub(super) fn master_call(&mut self, attempt: AttemptId) {
        let Some(master) = self.masters.get_mut(&attempt).filter(|master| !master.is_hung) else { return };
        if master.is_connected(&self.nodes)
            && let Some(call) = master.next_call()
        {
            self.call_for_master(attempt, call);
        }
        if let Some(master) = self.masters.get(&attempt) {
            self.agenda.add(self.now + master.pause(), Wake::MasterCall(attempt));
        }
    }

    pub(super) fn call_for_master(&mut self, attempt: AttemptId, call: Call) {
        let answer = self.call(Actor::Master(attempt), call);
        self.tell_master(attempt, |master, around| master.hear(answer, around));
    }

    #[inline(never)]
    pub(super) fn run_master_thread(&mut self, attempt: AttemptId) {
        self.tell_master(attempt, Master::work);
    }

    /// Lets a master do something, and sees to whatever that means for the rest of the world.
    pub(super) fn tell_master(&mut self, attempt: AttemptId, act: impl FnOnce(&mut Master, &mut Surroundings)) {
        let index = self.job_index(attempt.app);
        let (Some(master), Some(index)) = (self.masters.get_mut(&attempt), index) else { return };
        let mut around = Surroundings {
            attempt,
            now: self.now,
            nodes: &mut self.nodes,
            names: &self.rm.kernel.names,
            retry: self.plan.retry,
            heeds_strictness: !matches!(self.plan.settings.scheduler, SchedulerSettings::Fifo),
            agenda: &mut self.agenda,
            log: &mut self.log,
            last_change: &mut self.last_change,
        };
        act(master, &mut around);
        let job = &mut self.jobs[index];
        if job.attempt == Some(attempt) {
            job.progress = master.progress();
            job.started = job.started.or((master.phase != Phase::Registering).then_some(self.now));
        }
        if master.has_work() && !self.busy_masters.contains(&attempt) {
            self.busy_masters.push_back(attempt);
        }
        let (phase, home, failure) = (master.phase, master.home, master.unreported_failure.take());
        if let Some(why) = failure {
            job.failure = Some(why.clone());
            self.note_refusal("allocate", Some(self.jobs[index].name.clone()), why);
        }
        if let Phase::Exited(exit) = phase {
            self.log.add(self.now, || Happening::Master(attempt, MasterNote::Exited(exit)));
            self.masters.remove(&attempt);
            home.inspect(|home| self.nodes[home.node].stop(home.id, exit, self.now));
        }
    }
}
