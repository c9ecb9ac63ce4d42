//! The line of `RMAppManager.ApplicationSummary`: pairs of a key and a value, with commas between them.

use super::line::Logger;
use super::values::{Id, WEB_ADDRESS, epoch_millis};
use super::{HadoopWords, LogLine};
use crate::model::{ApplicationSummary, Resource, RmAppState};

const NOT_AVAILABLE: &str = "N/A";

impl HadoopWords<'_> {
    pub(super) fn summary(self, summary: &ApplicationSummary) -> LogLine {
        let (id, usage) = (Id(summary.of.app), summary.usage);
        let tracking_url = match summary.state {
            _ if !summary.has_attempt => NOT_AVAILABLE.into(),
            RmAppState::Finished if summary.is_unmanaged => NOT_AVAILABLE.into(),
            RmAppState::Finished => format!("{WEB_ADDRESS}/proxy/{id}/"),
            _ => format!("{WEB_ADDRESS}/cluster/app/{id}"),
        };
        let launch_time = match summary.launched {
            None => "0".into(),
            // Quirk: `AMLaunchedTransition` takes the time from an event that has none.
            Some(_) if summary.is_unmanaged => "-1".into(),
            Some(time) => epoch_millis(time).to_string(),
        };
        let pairs = [
            ("appId", id.to_string()),
            ("name", summary.name.to_string()),
            ("user", summary.of.user.to_string()),
            ("queue", summary.of.queue.to_string()),
            ("state", summary.state.to_string()),
            ("trackingUrl", tracking_url),
            ("appMasterHost", summary.am_node.map_or(NOT_AVAILABLE, |node| self.0.place(node)).into()),
            ("submitTime", epoch_millis(summary.submitted).to_string()),
            ("startTime", epoch_millis(summary.submitted).to_string()),
            ("launchTime", launch_time),
            ("finishTime", epoch_millis(summary.ended).to_string()),
            ("finalStatus", summary.status.to_string()),
            ("memorySeconds", usage.resource_seconds.memory().to_string()),
            ("vcoreSeconds", usage.resource_seconds.vcores().to_string()),
            ("preemptedMemorySeconds", usage.preempted_resource_seconds.memory().to_string()),
            ("preemptedVcoreSeconds", usage.preempted_resource_seconds.vcores().to_string()),
            ("preemptedAMContainers", usage.preempted_ams.to_string()),
            ("preemptedNonAMContainers", usage.preempted_others.to_string()),
            ("preemptedResources", self.resource(usage.preempted_resources)),
            ("applicationType", "YARN".into()),
            ("resourceSeconds", self.resource_seconds(usage.resource_seconds, usage.has_had_container)),
            (
                "preemptedResourceSeconds",
                self.resource_seconds(
                    usage.preempted_resource_seconds,
                    usage.preempted_ams + usage.preempted_others > 0,
                ),
            ),
            ("applicationTags", String::new()),
            ("applicationNodeLabel", summary.label.as_deref().unwrap_or_default().into()),
            ("diagnostics", self.diagnostics(&summary.diagnostics)),
            ("totalAllocatedContainers", usage.allocated_containers.to_string()),
        ];
        Logger::APP_SUMMARY.info(pairs.map(|(key, value)| format!("{key}={}", escaped(&value))).join(","))
    }

    /// The extra types are listed only if some container `was_counted`.
    fn resource_seconds(self, seconds: Resource, was_counted: bool) -> String {
        let extras = self.extra_types(seconds).filter(|_| was_counted);
        let extras: Vec<_> = extras.map(|(name, amount, unit)| format!(", {amount} {name}-{unit}seconds")).collect();
        format!("{} MB-seconds, {} vcore-seconds{}", seconds.memory(), seconds.vcores(), extras.concat())
    }
}

fn escaped(value: &str) -> String {
    value.replace('\\', r"\\").replace(',', r"\,").replace('=', r"\=").replace('\n', r"\n").replace('\r', r"\r")
}
