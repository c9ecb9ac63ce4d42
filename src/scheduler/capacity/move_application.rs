//! Moving an application to another leaf. Models `CapacityScheduler.moveApplication`. Neither queue's limits on
//! resources are consulted, so a move can take a queue beyond its maximum.
//!
//! Transcript: `tests/transcripts/capacity/move.txt`.

use super::CapacityScheduler;
use super::cs_queue::CsQueue;
use crate::kernel::{Checklist, Kernel};
use crate::model::{
    AppId, CheckStage, Condition, Label, LogStatement, Note, Refusal, RefusalMessage, Resource, Text, TransferStep,
};
use crate::scheduler::{Cluster, QueueId};

impl CapacityScheduler {
    /// `preValidateMoveApplication`: the leaf that goes by `name`, if that leaf would accept the application as a new
    /// submission.
    pub fn pre_validate_move_application(
        &mut self,
        cluster: &mut Cluster,
        list: Checklist,
        name: &str,
        kernel: &mut Kernel,
    ) -> Result<QueueId, Refusal> {
        let to = self.check_source_and_target(cluster, name, list, kernel)?;
        let app = &mut cluster.apps[&list.app];
        if cluster.settings.labels.enabled {
            // Quirk: `checkQueuePartition` removes the empty label from the application's own set, so from now on the
            // headroom may leave out the unlabelled nodes.
            let asked = &mut app.attempt.scheduling_info.requested_partitions;
            asked.retain(|&label| label != Label::NONE);
            let path = &self.queues[to].settings.path;
            let closed = asked.iter().find(|&&label| !self.queues[to].accessible_to_partition(label));
            let labels = || Condition::Labels { queue: path.clone(), asked: asked.to_vec() };
            list.check(kernel, closed.is_none(), labels);
            if let Some(&label) = closed {
                let label = kernel.names.label(label);
                return Err(format!("it has asked for the label `{label}`, which {path} may not use").into());
            }
        }
        self.validate_submit_application(to, app.user, list, kernel)?;
        Ok(to)
    }

    pub fn why_no_target(&self, name: &str) -> Option<Refusal> {
        self.queues.find(name).is_none().then(|| self.queues.why_no_queue(name))
    }

    /// Both the application's queue and the queue that goes by `name` must be leaves. Returns the latter.
    fn check_source_and_target(
        &mut self,
        cluster: &Cluster,
        name: &str,
        list: Checklist,
        kernel: &mut Kernel,
    ) -> Result<QueueId, Refusal> {
        self.queues.clear_caches();
        let app = cluster.apps.get(&list.app);
        list.check(kernel, app.is_some(), || Condition::KnownToScheduler);
        let app = app.ok_or("the scheduler knows no such application")?;
        let path = &self.queues[app.queue].settings.path;
        let source = self.get_and_check_leaf_queue(path);
        list.check(kernel, source.is_ok(), || Condition::SourceIsLeaf { queue: path.clone() });
        source?;
        let name = self.handle_move_to_plan_queue(name);
        let found = self.queues.find(&name).ok_or_else(|| self.queues.why_no_queue(&name));
        let message = if found.is_ok() { RefusalMessage::NonLeafTarget } else { RefusalMessage::MissingTarget };
        self.check_target(&name, found, list, kernel).map_err(|why| why.told_as(message(name.into())))
    }

    /// `moveApplication`: returns the path of the new leaf.
    pub fn move_application(
        &mut self,
        cluster: &mut Cluster,
        app: AppId,
        queue: &str,
        kernel: &mut Kernel,
    ) -> Result<Text, Refusal> {
        let list = Checklist { app, stage: CheckStage::Move };
        let to = self.check_source_and_target(cluster, queue, list, kernel)?;
        self.validate_submit_application(to, cluster.apps[&app].user, list, kernel)?;
        self.add_application_to_queues(to, list, kernel)?;
        let from = cluster.apps[&app].queue;
        self.move_to_queue(cluster, app, to, kernel);
        kernel.log(|_| LogStatement::Moved {
            app,
            from: self.path_of(from),
            to: self.handle_move_to_plan_queue(queue).into(),
        });
        self.preemption.records.app_moved(app);
        Ok(self.queues[to].settings.path.clone())
    }

    /// Moves all that the application has and wants. The application must then pass the new leaf's AM limit.
    fn move_to_queue(&mut self, cluster: &mut Cluster, id: AppId, to: QueueId, kernel: &mut Kernel) {
        let app = &cluster.apps[&id];
        let from = app.queue;
        let attempt = &app.attempt;
        // Quirk: `moveApplication` looks the source up by its path. If the source was removed and made again, the new
        // queue gives up containers and an application that it never had.
        let source = self.queues.find(&self.queues[from].settings.path).unwrap_or(from);
        for container in attempt.live.values().chain(&attempt.reserved) {
            let label = cluster.label_of(container.node);
            self.inc_used_resource(source, app.user, label, -container.size, cluster, kernel);
            self.inc_used_resource(to, app.user, label, container.size, cluster, kernel);
        }
        let containers = attempt.live.len() + attempt.reserved.len();
        if containers > 0 {
            kernel.note(|| Note::Transfer(id, TransferStep::ContainersAttached(containers)));
        }
        // Quirk: `detachContainer` does not change what a queue reports as reserved, so that figure stays behind.
        let reserved = attempt.reserved.iter().filter(|it| it.label == Label::NONE).map(|it| it.size);
        let reserved: Resource = reserved.sum();
        for (queue, sign) in [(from, -1), (to, 1)] {
            self.queues.update_upwards(queue, |queue| {
                queue.unreservable += reserved.times(sign);
                for (label, size) in attempt.scheduling_info.pending_in.iter() {
                    queue.partitions[label].add_pending(size.times(sign));
                }
            });
        }
        if !attempt.stopped {
            // Quirk: `moveApplication` does not tell `CSMaxRunningAppsEnforcer`, so `max-parallel-apps` is not checked,
            // and the parents' counts stay as they were.
            let runnable = self.max_running_enforcer.is_runnable(app);
            let mut entry = self.queues[from].entry_of(app, cluster);
            if source != from {
                self.queues[source].runnable_apps += 1;
            }
            kernel.note(|| Note::Transfer(id, TransferStep::AttemptLeft(self.path_of(source))));
            self.queues[source].remove_application_attempt(app, cluster, kernel);
            if self.queues[from].leaf_mut().entry_of(app).is_some() {
                entry.is_left_behind = true;
                self.queues.update_entries(app, |entry| entry.is_left_behind = true);
            }
            kernel.note(|| Note::Transfer(id, TransferStep::AttemptJoined(self.path_of(to))));
            self.queues[to].submit_application_attempt(entry, runnable, cluster, kernel);
            if runnable {
                self.queues[to].log_added(app, 0, kernel);
            }
            self.queues[from].leaf_mut().users.deactivate_application(app.user, id);
            if attempt.scheduling_info.is_asking() {
                self.queues[to].activate_application(app, kernel);
            }
        }
        self.queues.update_upwards(source, CsQueue::app_finished);
        cluster.apps[&id].queue = to;
        for queue in [from, to] {
            self.queues[queue].leaf_mut().satisfied.forget();
        }
    }
}
