//! Working out what is new in a node's status report. Models `RMNodeImpl.handleContainerStatus`.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::{Context, RmNode};
use crate::model::{AppId, ContainerId, ContainerList, ContainerStatus, Event, ExitStatus, NodeState, RmAppEvent};

impl RmNode {
    /// `handleContainerStatus`: notes for the scheduler which containers have started and which have ended.
    pub(super) fn handle_container_status(&mut self, finished: &[ContainerStatus], context: &mut Context) {
        let running = context.running;
        let mut still_running = self.count_known(running);
        for id in running.ids().skip(still_running) {
            if !self.track_container(id, context) {
                continue;
            }
            still_running += 1;
            if self.launched.insert(id) {
                self.updates.get_or_insert_default().launched.push(id);
                context.allocation_expirer.unregister(id);
            }
        }
        self.has_orphans = self.has_cleanup();
        for &completion in finished {
            if self.track_container(completion.id, context) {
                context.allocation_expirer.unregister(completion.id);
                self.complete(completion);
            }
        }
        // `findLostContainers`: a container that ended while the node was unhealthy is noticed only by its absence.
        if still_running < self.launched.len() {
            let lost: Vec<_> = self.launched.ids().filter(|&id| !running.contains(id)).collect();
            for id in lost {
                self.complete(ContainerStatus { id, exit: ExitStatus::ABORTED });
            }
        }
    }

    /// A shortcut of ours: how many of the first `running` containers are no news. The report and `launched` are nearly
    /// always in the same order, and a container in both is no news unless something is being cleaned up.
    fn count_known(&self, running: &ContainerList) -> usize {
        if self.has_orphans || self.has_cleanup() {
            return 0;
        }
        let mut known = self.launched.ids();
        running.ids().take_while(|&id| known.any(|other| other == id)).count()
    }

    /// A shortcut of ours: whether a healthy heartbeat that reports just these containers would change nothing here, and
    /// get an empty answer.
    pub(in crate::rm) fn is_up_to_date(&self, running: &ContainerList) -> bool {
        self.state == NodeState::Running
            && !self.has_orphans
            && !self.has_cleanup()
            && self.updates.is_none()
            && self.containers_to_update.is_empty()
            && self.acknowledged.is_empty()
            && self.launched.ids().eq(running.ids())
    }

    /// `handleReportedIncreasedContainers`.
    pub(super) fn handle_reported_increased_containers(&mut self, resized: &[ContainerId]) {
        for &id in resized {
            if self.is_tracked(id) && !self.updates.get_or_insert_default().resized.contains(&id) {
                self.updates.get_or_insert_default().resized.push(id);
            }
        }
    }

    /// Whether some containers or applications are to be cleaned up.
    fn has_cleanup(&self) -> bool {
        !(self.containers_to_clean.is_empty() && self.finished_apps.is_empty())
    }

    /// A container that the node is about to be told to stop no longer matters.
    fn is_tracked(&self, id: ContainerId) -> bool {
        !self.containers_to_clean.contains(&id) && !self.finished_apps.contains(&id.app())
    }

    /// Returns whether a reported container still matters. If so, its application learns that it runs on this node.
    fn track_container(&mut self, id: ContainerId, context: &mut Context) -> bool {
        let matters = self.is_tracked(id);
        if matters && self.running_apps.binary_search(&id.app()).is_err() {
            self.handle_running_app_on_node(id.app(), context);
        }
        matters
    }

    fn complete(&mut self, completion: ContainerStatus) {
        self.launched.remove(completion.id);
        if self.completed.insert(completion.id) {
            self.updates.get_or_insert_default().finished.push(completion);
        }
    }

    pub(super) fn handle_running_apps(&mut self, finished: &[ContainerStatus], context: &mut Context) {
        let containers = context.running.ids().chain(finished.iter().map(|completion| completion.id));
        for app in containers.map(ContainerId::app).collect::<IndexSet<_, FxBuildHasher>>() {
            self.handle_running_app_on_node(app, context);
        }
    }

    /// `handleRunningAppOnNode`: the node must clear up after an application that the ResourceManager does not know.
    fn handle_running_app_on_node(&mut self, app: AppId, context: &mut Context) {
        if context.apps.contains_key(&app) {
            self.running_apps.insert(self.running_apps.partition_point(|&other| other < app), app);
            context.kernel.post(Event::App(app, RmAppEvent::AppRunningOnNode(self.id)));
        } else {
            self.clean_up(app);
        }
    }

    pub(super) fn clean_up(&mut self, app: AppId) {
        self.finished_apps.push(app);
        self.has_orphans = true;
        if let Ok(index) = self.running_apps.binary_search(&app) {
            self.running_apps.remove(index);
        }
    }
}
