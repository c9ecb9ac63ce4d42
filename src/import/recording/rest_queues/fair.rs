//! The Fair scheduler's reply, as an allocation file.

use serde_json::Value;

use super::{decimal, size};
use crate::config::Form;
use crate::config::json::Loose;
use crate::config::xml::escaped;
use crate::import::files::ConfigFile;
use crate::import::recording::rest::known;
use crate::import::recording::{RecordProblem, Recording, RecordingNote};

/// A leaf says that it is one. Releases that leave the type out still count its applications, or else list children.
fn is_leaf(queue: &Value) -> bool {
    let is_recent = queue.get("maxContainerAllocation").is_some() || queue.get("amMaxResources").is_some();
    queue["type"].word().is_some_and(|kind| kind.contains("Leaf"))
        || queue.get("numActiveApps").is_some()
        || (!is_recent && queue.get("childQueues").is_none())
}

/// The reply has the masters' allowance of a leaf that is in use, which is this part of its fair share.
fn am_share(queue: &Value) -> Option<f64> {
    let ((allowance, _), (share, _)) = size(&queue["amMaxResources"]).zip(size(&queue["fairResources"]))?;
    is_leaf(queue).then(|| (allowance as f64 / share as f64 * 100.0).round().min(100.0) / 100.0)
}

/// Fair's reply has no weights, but steady shares are in proportion to them wherever no limit binds.
fn write_pool(queue: &Value, parent: &Value, weight: Option<f64>, depth: usize, xml: &mut String) {
    let cluster = size(&queue["clusterResources"]).or(size(&parent["clusterResources"]));
    let own_largest = size(&queue["maxContainerAllocation"])
        .filter(|&largest| size(&parent["maxContainerAllocation"]).is_some_and(|inherited| inherited != largest));
    let (indent, name) = ("  ".repeat(depth), queue["queueName"].word().unwrap_or_default());
    let amounts = |(megabytes, vcores)| format!("{megabytes} mb, {vcores} vcores");
    let settings = [
        ("weight", weight.map(decimal).filter(|weight| weight != "1")),
        ("minResources", size(&queue["minResources"]).map(amounts)),
        (
            "maxResources",
            size(&queue["maxResources"]).filter(|&most| Some(most) != cluster && most.0 < 1 << 30).map(amounts),
        ),
        ("maxContainerAllocation", own_largest.map(amounts)),
        ("maxAMShare", am_share(queue).map(decimal).filter(|share| share != "0.5")),
        ("maxRunningApps", known(&queue["maxApps"]).filter(|&most| most < i32::MAX.into()).map(decimal)),
        ("schedulingPolicy", queue["schedulingPolicy"].word().map(|policy| policy.to_ascii_lowercase())),
        ("allowPreemptionFrom", queue["preemptable"].word().filter(|it| it == "false")),
    ];
    let kind = if is_leaf(queue) || name == "root" { "" } else { " type=\"parent\"" };
    *xml += &format!("{indent}<queue name=\"{}\"{kind}>\n", escaped(name.rsplit('.').next().unwrap_or_default()));
    for (tag, value) in settings {
        xml.extend(value.map(|value| format!("{indent}  <{tag}>{}</{tag}>\n", escaped(&value))));
    }
    let children = queue["childQueues"].get("queue").unwrap_or(&queue["childQueues"]).items();
    let share = |child: &Value| size(&child["steadyFairResources"]).map(|(megabytes, _)| megabytes as f64);
    let least = children.iter().filter_map(share).reduce(f64::min);
    for child in children.iter().filter(|child| child.is_object()) {
        let weight = share(child).zip(least).map(|(own, least)| (own / least * 100.0).round() / 100.0);
        // Beside siblings that have a share, a queue without a share has a weight of 0.
        let weight = weight.or(least.and(known(&child["steadyFairResources"]["memory"])));
        write_pool(child, queue, weight, depth + 1, xml);
    }
    *xml += &format!("{indent}</queue>\n");
}

impl Recording {
    pub(super) fn add_pools(&mut self, root: &Value) -> Result<(), RecordProblem> {
        let (cluster, mut xml) =
            (size(&root["clusterResources"]), "<?xml version=\"1.0\"?>\n<allocations>\n".to_owned());
        write_pool(root, &Value::Null, None, 1, &mut xml);
        self.allow_containers_of(&root["maxContainerAllocation"]);
        let file = ConfigFile::read("fair-scheduler.xml", &(xml + "</allocations>\n"), Form::Allocations);
        self.queue_file = Some(file.map_err(|problem| RecordProblem::QueueFile(problem.cause))?);
        if let Some(total) = cluster {
            self.totals.entry(String::new()).or_insert(total);
        }
        self.note(RecordingNote::FairDefaults);
        Ok(())
    }
}
