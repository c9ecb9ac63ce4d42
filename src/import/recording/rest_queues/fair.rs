//! The Fair scheduler's reply, as an allocation file.

use serde_json::Value;

use super::{decimal, size};
use crate::config::Form;
use crate::config::json::Loose;
use crate::config::xml::escaped;
use crate::import::files::ConfigFile;
use crate::import::recording::Recording;
use crate::import::recording::rest::known;

/// Fair's reply has no weights, but steady shares are in proportion to them wherever no limit binds.
fn write_pool(queue: &Value, weight: Option<f64>, cluster: Option<(u64, u64)>, depth: usize, xml: &mut String) {
    let (indent, name) = ("  ".repeat(depth), queue["queueName"].word().unwrap_or_default());
    let amounts = |(megabytes, vcores)| format!("{megabytes} mb, {vcores} vcores");
    let settings = [
        ("weight", weight.map(decimal).filter(|weight| weight != "1")),
        ("minResources", size(&queue["minResources"]).map(amounts)),
        (
            "maxResources",
            size(&queue["maxResources"]).filter(|&most| Some(most) != cluster && most.0 < 1 << 30).map(amounts),
        ),
        ("maxRunningApps", known(&queue["maxApps"]).filter(|&most| most < i32::MAX.into()).map(decimal)),
        ("schedulingPolicy", queue["schedulingPolicy"].word().map(|policy| policy.to_ascii_lowercase())),
        ("allowPreemptionFrom", queue["preemptable"].word().filter(|it| it == "false")),
    ];
    *xml += &format!("{indent}<queue name=\"{}\">\n", escaped(name.rsplit('.').next().unwrap_or_default()));
    for (tag, value) in settings {
        xml.extend(value.map(|value| format!("{indent}  <{tag}>{}</{tag}>\n", escaped(&value))));
    }
    let children = queue["childQueues"].get("queue").unwrap_or(&queue["childQueues"]).items();
    let share = |child: &Value| size(&child["steadyFairResources"]).map(|(megabytes, _)| megabytes as f64);
    let least = children.iter().filter_map(share).reduce(f64::min);
    for child in children.iter().filter(|child| child.is_object()) {
        let weight = share(child).zip(least).map(|(own, least)| (own / least * 100.0).round() / 100.0);
        write_pool(child, weight, cluster, depth + 1, xml);
    }
    *xml += &format!("{indent}</queue>\n");
}

impl Recording {
    pub(super) fn add_pools(&mut self, root: &Value) -> Result<(), String> {
        let (cluster, mut xml) =
            (size(&root["clusterResources"]), "<?xml version=\"1.0\"?>\n<allocations>\n".to_owned());
        write_pool(root, None, cluster, 1, &mut xml);
        let file = ConfigFile::read("fair-scheduler.xml", &(xml + "</allocations>\n"), Form::Allocations);
        self.queue_file = Some(file.map_err(|problem| problem.message)?);
        cluster.into_iter().for_each(|total| _ = self.totals.entry(String::new()).or_insert(total));
        self.note("The reply has no weights, placement rules, ACLs or preemption settings. Weights are estimated from steady shares; the rest are Hadoop's defaults.");
        Ok(())
    }
}
