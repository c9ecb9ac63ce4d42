//! Rebuilding the scheduler's state after a restart: applications come from the state store, and containers from the
//! nodes. Models `AbstractYarnScheduler.recoverContainersOnNode`.
//!
//! Transcript: `tests/transcripts/rm/restart.txt`.

use super::{ContainerInfo, Policy, RmContainer, Scheduler, SchedulerApplication, YarnScheduler};
use crate::config::SchedulerSettings;
use crate::kernel::Kernel;
use crate::model::{
    AppAddedEvent, AppId, AttemptId, Container, ContainerId, Event, ExitStatus, Millis, NodeId, RmAppEvent,
    RmContainerEvent, RmContainerState, Text,
};

impl Scheduler {
    /// Begins where the `old` scheduler left off. `has_apps` tells whether the state store holds any application.
    pub fn take_over_from(&mut self, Self { cluster: old, .. }: &Self, has_apps: bool, now: Millis) {
        let cluster = &mut self.cluster;
        let preserve_work = cluster.settings.preserve_work;
        cluster.epoch = old.epoch + u32::from(preserve_work);
        cluster.awaits_reports = preserve_work && has_apps;
        cluster.labels = old.labels.stored();
        cluster.allocations = old.allocations;
        cluster.reservations = old.reservations;
        // Quirk: Capacity calls `ClusterNodeTracker.getMaxAllowedAllocation` while the old start time is still in
        // force, and that call ends the wait for nodes for good.
        cluster.caps_at_once =
            matches!(cluster.settings.scheduler, SchedulerSettings::Capacity(_)) && old.has_waited_for_nodes(now);
    }

    /// `addApplicationOnRecovery`: takes back an application that has had an attempt. An application whose queue has
    /// gone is killed.
    pub fn add_application_on_recovery(&mut self, added: &AppAddedEvent, kernel: &mut Kernel) {
        let queue = match &mut self.policy {
            Policy::Fifo(fifo) => fifo.add_application(&self.cluster, added, kernel),
            Policy::Capacity(capacity) => capacity.add_application_on_recovery(added, &self.cluster, kernel),
            Policy::Fair(fair) => fair.add_application_on_recovery(added, &self.cluster, kernel),
        };
        match queue {
            Ok(queue) => {
                self.cluster.apps.insert(added.app, SchedulerApplication::new(added, queue));
                self.log_accepted(added, kernel);
            }
            Err(why) => {
                let by = Text::from(format!("the restarted ResourceManager: {why}"));
                kernel.post(Event::App(added.app, RmAppEvent::Kill { by }));
            }
        }
    }

    /// `addApplicationAttempt`, for an attempt that was read from the state store.
    pub fn recover_attempt(&mut self, id: AttemptId, has_am: bool, kernel: &mut Kernel) {
        let Some(app) = self.cluster.apps.get_mut(&id.app) else { return };
        app.start_attempt(id, false, self.cluster.epoch, kernel.now);
        app.attempt.is_waiting_for_am_container &= !has_am;
        app.attempt.recovered = true;
        self.policy.scheduler().add_application_attempt(&self.cluster, id.app, false, kernel);
        self.log_attempt_added(id.app, kernel);
    }

    /// Takes over what the nodes know of the `old` scheduler's containers.
    pub fn expect_containers_of(&mut self, old: Self) {
        for SchedulerApplication { id, attempt, mut unreported_containers, .. } in old.cluster.apps.into_values() {
            let running = attempt.live.values().filter(|container| !container.is_temporary());
            for container in running {
                unreported_containers.insert(container.id, container.clone());
            }
            self.cluster.apps.update(id, |app| app.unreported_containers = unreported_containers);
        }
    }

    /// `getPendingRelease`: an AM has released a container that the scheduler does not have. The container's node may
    /// yet report it.
    pub(super) fn add_pending_release(&mut self, app: AppId, container: ContainerId, now: Millis) {
        let cluster = &mut self.cluster;
        if cluster.awaits_reports && now - cluster.started < cluster.settings.node_expiry {
            cluster.apps[&app].attempt.pending_release.insert(container);
        }
    }

    /// `recoverContainersOnNode`, for one container that a node has reported. Returns whether there is an attempt to
    /// own the container. With `inherits`, the owner may be a later attempt.
    pub fn recover_container(
        &mut self,
        id: ContainerId,
        node: NodeId,
        exit: Option<ExitStatus>,
        inherits: bool,
        kernel: &mut Kernel,
    ) -> bool {
        let cluster = &mut self.cluster;
        let app = cluster.apps.get_mut(&id.app());
        let owner = app.filter(|app| !app.attempt.stopped && (inherits || app.attempt.id == id.attempt));
        let Some(SchedulerApplication { attempt, unreported_containers, .. }) = owner else { return false };
        let Some(known) = unreported_containers.remove(&id) else { return false };
        let state = RmContainerState::New;
        let size = known.size;
        let host = &mut cluster.nodes[&node];
        let is_am = known.is_am && id.attempt == attempt.id;
        let mut container =
            RmContainer { state, node, is_am, container_request: None, last_confirmed_size: size, ..known };
        container.handle(&RmContainerEvent::Recover(exit), &mut cluster.allocation_expirer, kernel);
        if let Some(tags) = &container.tags {
            // Quirk: `ContainerRecoveredTransition` adds the tags of a completed container too, and nothing removes
            // them.
            cluster.tags.add(id.app(), host.site(), tags);
            if exit.is_none() {
                cluster.tags.attach(id, tags.clone());
            }
        }
        let released = attempt.pending_release.remove(&id);
        if exit.is_none() {
            host.allocate_container(ContainerInfo { id, size, launched: true, is_am, created: container.created });
            cluster.log_assigned(&container, kernel);
            let attempt = &mut cluster.apps[&id.app()].attempt;
            attempt.used += size;
            attempt.recovered_previous_containers.extend((id.attempt != attempt.id).then(|| container.grant()));
            if released {
                // Quirk: `recoverContainersOnNode` only sends RELEASED to the container, so the scheduler keeps the
                // container until its node reports the end.
                container.handle(&RmContainerEvent::Released, &mut cluster.allocation_expirer, kernel);
            }
            attempt.live.insert(id, container.clone());
        }
        if exit.is_some() || released {
            cluster.apps[&id.app()].meter.container_ended(&container, &RmContainerEvent::Recover(exit), kernel.now);
        }
        self.policy.scheduler().recover_container(cluster, &container, kernel);
        true
    }

    /// `getTransferredContainers`: every container that a registering AM takes over, apart from its `own`.
    pub fn transferred_containers(&mut self, app: AppId, own: Option<ContainerId>) -> Vec<Container> {
        let Some(SchedulerApplication { attempt, .. }) = self.cluster.apps.get_mut(&app) else { return Vec::new() };
        attempt.recovered_previous_containers.clear();
        let listed = attempt.live.values().map(|live| match live.key.resizes {
            // Quirk: `createDecreasedRMContainer` files the container to shrink a second time, under the temporary id.
            // So `pullContainersToTransfer` lists that container twice.
            Some(id) if live.state == RmContainerState::New => {
                Container { id, ..attempt.live.get(&id).unwrap_or(live).grant() }
            }
            _ => live.grant(),
        });
        listed.filter(|grant| Some(grant.id) != own).collect()
    }
}
