//! Rebuilding the scheduler's state after a restart: applications come from the state store, containers from
//! the nodes.

use super::{ContainerInfo, Policy, RmContainer, Scheduler, SchedulerApplication, YarnScheduler};
use crate::config::SchedulerSettings;
use crate::kernel::Kernel;
use crate::model::{
    AppAddedEvent, AppId, AttemptId, Container, ContainerId, Event, ExitStatus, Millis, NodeId, RmAppEvent,
    RmContainerEvent, RmContainerState, Text,
};

impl Scheduler {
    /// Begins where the `old` scheduler left off; `has_apps` if the state store holds any.
    pub fn take_over_from(&mut self, Self { cluster: old, .. }: &Self, has_apps: bool, now: Millis) {
        let cluster = &mut self.cluster;
        let preserve_work = cluster.settings.preserve_work;
        (cluster.epoch, cluster.awaits_reports) = (old.epoch + u32::from(preserve_work), preserve_work && has_apps);
        cluster.labels = old.labels.stored();
        (cluster.allocations, cluster.reservations) = (old.allocations, old.reservations);
        // Quirk: Capacity asks whether the nodes have had their time while the old start time is still in force.
        cluster.caps_at_once =
            matches!(cluster.settings.scheduler, SchedulerSettings::Capacity(_)) && old.has_waited_for_nodes(now);
    }

    /// Takes back an application that has had an attempt. One whose queue has gone is killed.
    pub fn add_application_on_recovery(&mut self, added: &AppAddedEvent, kernel: &mut Kernel) {
        let queue = match &mut self.policy {
            Policy::Fifo(fifo) => fifo.add_application(&self.cluster, added, kernel),
            Policy::Capacity(capacity) => capacity.add_application_on_recovery(added, &self.cluster, kernel),
            Policy::Fair(fair) => fair.add_application_on_recovery(added, &self.cluster, kernel),
        };
        match queue {
            Ok(queue) => self.cluster.apps.insert(added.app, SchedulerApplication::new(added, queue)),
            Err(why) => {
                let by = Text::from(format!("the restarted ResourceManager: {why}"));
                kernel.post(Event::App(added.app, RmAppEvent::Kill { by }));
            }
        }
    }

    pub fn recover_attempt(&mut self, id: AttemptId, has_am: bool, kernel: &mut Kernel) {
        let Some(app) = self.cluster.apps.get_mut(&id.app) else { return };
        app.start_attempt(id, false, self.cluster.epoch, kernel.now);
        app.attempt.is_waiting_for_am_container &= !has_am;
        app.attempt.recovered = true;
        self.policy.scheduler().add_application_attempt(&self.cluster, id.app, false, kernel);
    }

    /// Takes over what the nodes know of the `old` scheduler's containers.
    pub fn expect_containers_of(&mut self, old: Self) {
        for SchedulerApplication { id, attempt, mut unreported_containers, .. } in old.cluster.apps.into_values() {
            let running = attempt.live.values().filter(|container| !container.is_temporary());
            running.for_each(|container| unreported_containers.insert(container.id, container.clone()));
            self.cluster.apps.update(id, |app| app.unreported_containers = unreported_containers);
        }
    }

    /// A master has released a container that the scheduler does not have. Its node may yet report it.
    pub(super) fn add_pending_release(&mut self, app: AppId, container: ContainerId, now: Millis) {
        let cluster = &mut self.cluster;
        if cluster.awaits_reports && now - cluster.started < cluster.settings.node_expiry {
            cluster.app_mut(app).attempt.pending_release.insert(container);
        }
    }

    /// Enters a container that a node has reported; returns whether there is an attempt to own it. With
    /// `inherits`, that may be a later one than its own.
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
        let (state, size, host) = (RmContainerState::New, known.size, &mut cluster.nodes[&node]);
        let is_am = known.is_am && id.attempt == attempt.id;
        let mut container = RmContainer { state, node, is_am, container_request: None, ..known };
        container.extras.iter_mut().for_each(|extras| extras.confirmed = size);
        container.handle(&RmContainerEvent::Recover(exit), &mut cluster.allocation_expirer, kernel);
        if let Some(tags) = container.tags() {
            // Quirk: the tags of one that has completed are added too, and never removed.
            cluster.tags.add(id.app(), host.site(), tags);
            exit.is_none().then(|| cluster.tags.attach(id, tags.clone()));
        }
        let released = attempt.pending_release.remove(&id);
        if exit.is_none() {
            host.allocate_container(ContainerInfo { id, size, launched: true, is_am });
            attempt.used += size;
            attempt.recovered_previous_containers.extend((id.attempt != attempt.id).then(|| container.grant()));
            if released {
                // Quirk: the scheduler keeps it until its node reports its end.
                container.handle(&RmContainerEvent::Released, &mut cluster.allocation_expirer, kernel);
            }
            attempt.live.insert(id, container.clone());
        }
        self.policy.scheduler().recover_container(cluster, &container, kernel);
        true
    }

    /// Every container that a registering master takes over, apart from its `own`.
    pub fn transferred_containers(&mut self, app: AppId, own: Option<ContainerId>) -> Vec<Container> {
        let Some(SchedulerApplication { attempt, .. }) = self.cluster.apps.get_mut(&app) else { return Vec::new() };
        attempt.recovered_previous_containers.clear();
        let listed = attempt.live.values().map(|live| match live.key.resizes {
            // Quirk: the temporary container for a decrease is listed as the container that it was to shrink.
            Some(id) if live.state == RmContainerState::New => {
                Container { id, ..attempt.live.get(&id).unwrap_or(live).grant() }
            }
            _ => live.grant(),
        });
        listed.filter(|grant| Some(grant.id) != own).collect()
    }
}
