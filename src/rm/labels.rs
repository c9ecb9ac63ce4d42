//! Node labels: the administrator's calls, and which label a request is for. Models the label methods of `AdminService`
//! and `SchedulerUtils`.
//!
//! Transcript: `tests/transcripts/capacity/exclusive_label.txt`.

use super::{Reply, ResourceManager, RmApp, YarnException};
use crate::config::{Change, LABELS_ENABLED, check_label_name};
use crate::model::{
    Event, Label, NodeId, Place, Refusal, RefusalKind, RefusalMessage, ResourceRequest, SchedulerEvent, queue_path,
};
use crate::scheduler::Exclusivity;

fn refuse(why: impl Into<Refusal>) -> YarnException {
    YarnException::new("IOException", why)
}

fn invalid(why: impl Into<Refusal>) -> YarnException {
    YarnException::new("InvalidLabelResourceRequestException", why)
}

impl ResourceManager {
    fn check_labels_enabled(&self) -> Result<(), Refusal> {
        if self.settings.labels.enabled {
            Ok(())
        } else {
            Err(RefusalKind::LabelsOff.because(format!("node labels are off ({LABELS_ENABLED})")))
        }
    }

    pub fn existing_label(&self, name: &str) -> Result<Label, String> {
        let exists =
            |&label: &Label| label == Label::NONE || self.scheduler.cluster.labels[label].exclusivity.is_some();
        self.kernel.names.find_label(name).filter(exists).ok_or_else(|| format!("the cluster has no label `{name}`"))
    }

    pub(super) fn add_to_cluster_node_labels(&mut self, name: &str, exclusive: bool) -> Result<Reply, YarnException> {
        self.check_labels_enabled().map_err(refuse)?;
        check_label_name(name.trim()).map_err(|why| refuse(why.to_string()))?;
        let label = self.kernel.names.intern_label(name.trim());
        let sharing = if exclusive { Exclusivity::Exclusive } else { Exclusivity::NonExclusive };
        let labels = &mut self.scheduler.cluster.labels;
        if labels[label].exclusivity.is_some_and(|earlier| earlier != sharing) {
            return Err(refuse(format!("`{name}` exists, and whether a label is exclusive cannot be changed")));
        }
        labels.add(label, sharing);
        Ok(Reply::None)
    }

    pub(super) fn replace_labels_on_node(&mut self, node: NodeId, name: Option<&str>) -> Result<Reply, YarnException> {
        let name = name.unwrap_or_default().trim();
        self.check_labels_enabled().map_err(refuse)?;
        let label = self.existing_label(name).map_err(refuse)?;
        if self.scheduler.cluster.labels.assign(node, label) {
            self.kernel.post(Event::Scheduler(SchedulerEvent::NodeLabelsUpdate(node)));
        }
        Ok(Reply::None)
    }

    /// `normalizeNodeLabelExpressionInRequest`: the label that was `given`, or else the queue's default. `None` if no
    /// label was given and the queue does not exist yet.
    pub(super) fn normalize_node_label_expression(&self, given: Option<&str>, queue: &str) -> Option<String> {
        let default = || Some(self.scheduler.policy().queue_labels(queue)?.default.clone().unwrap_or_default());
        given.map(str::to_owned).or_else(default)
    }

    /// The label that a master was given by the cluster's setting or by its submission.
    pub(super) fn given_am_label<'a>(&'a self, submitted: Option<&'a str>) -> Option<&'a str> {
        self.settings.labels.am_label.as_deref().or(submitted)
    }

    /// The asks of an application, each total with the label that it is for.
    pub(super) fn label_asks(&self, app: &RmApp, asks: &[ResourceRequest]) -> Vec<ResourceRequest> {
        let labelled = |ask: &ResourceRequest| match ask.place() {
            Place::ANY => {
                let given = ask.label.as_deref().or(app.submission.label.as_deref());
                ResourceRequest { label: self.normalize_node_label_expression(given, &app.queue), ..ask.clone() }
            }
            _ => ask.clone(),
        };
        asks.iter().map(labelled).collect()
    }

    pub(super) fn check_label_given(&self, given: Option<&str>) -> Result<(), YarnException> {
        let checked = given.filter(|label| !label.is_empty()).map_or(Ok(()), |_| self.check_labels_enabled());
        checked.map_err(|why| invalid(why).told_as(RefusalMessage::LabelsOff))
    }

    /// `checkQueueLabelExpression`: refuses a label that the queue could never get a node for.
    ///
    /// Quirk: `validateResourceRequest` lets any label pass if the queue does not exist yet.
    pub(super) fn check_queue_label_expression(
        &self,
        label: Option<&str>,
        place: Place,
        queue: &str,
    ) -> Result<(), YarnException> {
        let Some(label) = label.filter(|label| !label.trim().is_empty()) else { return Ok(()) };
        match self.scheduler.policy().queue_labels(queue) {
            _ if place != Place::ANY => Err(invalid("only the ask for `*` may have a label")),
            _ if label.contains("&&") => Err(invalid(format!("`{label}` names more than one label"))),
            None => Ok(()),
            Some(labels) if labels.allows(label.trim()) => self
                .existing_label(label)
                .map(drop)
                .map_err(|why| invalid(why).told_as(RefusalMessage::UnknownLabel(label.into()))),
            Some(labels) if self.capacity().is_some() => {
                let why = format!("`{label}` is not among the accessible-node-labels of {queue}");
                let accessible = labels.accessible.iter().flatten().cloned().collect();
                let message = RefusalMessage::LabelNotAccessible {
                    queue: queue_path::name(queue).into(),
                    label: label.into(),
                    accessible,
                };
                Err(invalid(RefusalKind::LabelClosed(label.into()).because(why)).told_as(message))
            }
            Some(_) => {
                Err(invalid(format!("the {} scheduler takes no requests for a label", self.settings.scheduler.name())))
            }
        }
    }

    /// How many nodes an AM is told of. If its queue has a default label, only the nodes with that label count.
    pub(super) fn nodes_for(&self, queue: &str) -> usize {
        let cluster = &self.scheduler.cluster;
        let policy = Some(self.scheduler.policy()).filter(|policy| policy.supports_node_labels());
        let default = policy.and_then(|policy| policy.queue_labels(queue)?.default.as_deref());
        match default.filter(|label| !label.is_empty() && cluster.has(Change::NodesOfDefaultLabel)) {
            Some(name) => self.kernel.names.find_label(name).map_or(0, |label| cluster.labels[label].nodes),
            None => cluster.nodes.len(),
        }
    }

    /// `RMServerUtils.getApplicableNodeCountForAM`: how many nodes an AM with this label could run on.
    pub(super) fn nodes_for_am(&self, label: Label) -> usize {
        let cluster = &self.scheduler.cluster;
        let count = match label {
            Label::NONE if self.capacity().is_some() => cluster.labels[label].nodes,
            _ => cluster.labels.assignments().filter(|&(_, assigned)| assigned == label).count(),
        };
        if count == 0 { cluster.nodes.len() } else { count }
    }
}
