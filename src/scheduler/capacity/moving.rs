//! Moving an application to another leaf. Neither queue's limits on resources are consulted.

use super::Capacity;
use super::queue::Queue;
use crate::kernel::Kernel;
use crate::model::{AppId, Label, Refusal, Resource};
use crate::scheduler::Cluster;
use crate::scheduler::policy::QueueId;

impl Capacity {
    /// The leaf that goes by `name`, if it would take the application as a new one.
    pub(super) fn destination(
        &mut self,
        cluster: &mut Cluster,
        app: AppId,
        name: &str,
        kernel: &Kernel,
    ) -> Result<QueueId, Refusal> {
        let app = cluster.apps.get_mut(&app).ok_or("the scheduler knows no such application")?;
        self.find_leaf(&self.tree[app.queue].settings.path)?;
        let to = self.find_leaf(&self.past_reservable(name))?;
        if cluster.settings.labels.enabled {
            // Quirk: from now on, its headroom may leave out the nodes without a label.
            let asked = &mut app.attempt.scheduling_info.requested_partitions;
            asked.retain(|&label| label != Label::NONE);
            if let Some(&label) = asked.iter().find(|&&label| !self.tree[to].may_use(label)) {
                let (path, label) = (&self.tree[to].settings.path, kernel.names.label(label));
                return Err(format!("it has asked for the label `{label}`, which {path} may not use").into());
            }
        }
        let user = app.user;
        self.check_vacancy(to, user, kernel)?;
        Ok(to)
    }

    /// Rebooks all that the application holds and wants. It must then pass the new leaf's limits on masters.
    pub(super) fn transfer(&mut self, cluster: &mut Cluster, id: AppId, to: QueueId, kernel: &mut Kernel) {
        let app = &cluster.apps[&id];
        let (from, attempt) = (app.queue, &app.attempt);
        // Quirk: the source is looked up by its path. If it was removed and made again, the new queue gives up the
        // containers and the application, which it never had.
        let source = self.tree.find(&self.tree[from].settings.path).unwrap_or(from);
        for container in attempt.live.values().chain(&attempt.reserved) {
            let label = cluster.label_of(container.node);
            self.charge_queue(source, app.user, label, -container.size, cluster, kernel);
            self.charge_queue(to, app.user, label, container.size, cluster, kernel);
        }
        // Quirk: in the figure that Hadoop reports, the reservations stay behind.
        let reserved = attempt.reserved.iter().filter(|it| it.label == Label::NONE).map(|it| it.size);
        let reserved: Resource = reserved.sum();
        for (queue, sign) in [(from, -1), (to, 1)] {
            self.tree.update_upwards(queue, |queue| {
                queue.tradable += reserved.times(sign);
                attempt
                    .scheduling_info
                    .pending_in
                    .iter()
                    .for_each(|(label, size)| queue.parts[label].add_pending(size.times(sign)));
            });
        }
        if !attempt.stopped {
            // Quirk: `max-parallel-apps` is not looked at again, and the parents' counts for it stay as they were.
            let runnable = self.parallel.is_runnable(app);
            let mut entry = self.tree[from].entry_of(app, cluster);
            self.tree[source].runnable_apps += i32::from(source != from);
            self.tree[source].remove_attempt(app, cluster, kernel);
            if self.tree[from].leaf_mut().entry_of(app).is_some() {
                entry.is_left_behind = true;
                self.tree.update_entries(app, |entry| entry.is_left_behind = true);
            }
            self.tree[to].add_attempt(entry, runnable, cluster, kernel);
            self.tree[from].leaf_mut().users.stop_asking(app.user, id);
            if attempt.scheduling_info.is_asking() {
                self.tree[to].start_asking(app, kernel);
            }
        }
        self.tree.update_upwards(source, Queue::app_left);
        cluster.app_mut(id).queue = to;
        [from, to].into_iter().for_each(|queue| self.tree[queue].leaf_mut().forget_sated());
    }
}
