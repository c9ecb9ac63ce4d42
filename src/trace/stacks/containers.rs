//! Who hands each event to a container.

use super::{Names, SchedulerKind, Stack, Walk, Work};
use crate::model::AppId;
use crate::trace::Fact;

const NODE_NEWS: Names = &["AbstractYarnScheduler.nodeUpdate", "AbstractYarnScheduler.updateNewContainerInfo"];

impl Walk<'_> {
    pub(super) fn sender_of_container_event(&self, app: AppId, on: &str) -> Stack {
        match on {
            "START" => self.last_stack(),
            "RESERVED" if matches!(self.last_fact(), Some(Fact::Reserved { .. })) => self.last_stack(),
            "RESERVED" => self.reservation(app),
            "ACQUIRED" => self.acquiring(),
            "ACQUIRE_UPDATED_CONTAINER" => self.acquiring_update(),
            "LAUNCHED" => self.within(NODE_NEWS).then(&[
                "AbstractYarnScheduler.containerLaunchedOnNode",
                "SchedulerApplicationAttempt.containerLaunchedOnNode",
            ]),
            "NM_DONE_CHANGE_RESOURCE" => {
                self.within(NODE_NEWS).then(&["AbstractYarnScheduler.containerIncreasedOnNode"])
            }
            "RECOVER" => self.recovering_containers(),
            "RELEASED" if self.work == Work::ChangeCluster => self.recovering_containers(),
            "RELEASED" if self.call.is_some() => {
                self.completing(self.in_scheduler().then(&["AbstractYarnScheduler.releaseContainers"]))
            }
            "FINISHED" => self.completing(
                self.within(&["AbstractYarnScheduler.nodeUpdate", "AbstractYarnScheduler.updateCompletedContainers"]),
            ),
            _ => self.completing(self.within(&[])),
        }
    }

    fn completing(&self, caller: Stack) -> Stack {
        caller.then(&["AbstractYarnScheduler.completedContainer"]).then(self.scheduler.completed_container)
    }

    /// Only Fair does this within `addNode`.
    pub(super) fn recovering_containers(&self) -> Stack {
        let add_node = self.within(&[]);
        let caller = if self.scheduler.kind == SchedulerKind::Fair { add_node } else { add_node.without_innermost() };
        caller.then(&["AbstractYarnScheduler.recoverContainersOnNode"])
    }
}
