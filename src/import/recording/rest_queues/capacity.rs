//! The Capacity scheduler's reply, as the keys of `capacity-scheduler.xml`.

use serde_json::Value;

use super::{decimal, size};
use crate::config::json::Loose;
use crate::config::{CAPACITY, MONITOR_SWITCH};
use crate::import::files::ConfigFile;
use crate::import::recording::rest::known;
use crate::import::recording::{RecordProblem, Recording, RecordingNote};

/// A member of a queue, the setting that it shows, and the value at which that need not be written.
const NUMBERS: &[(&str, &str, f64)] = &[
    ("userLimit", "minimum-user-limit-percent", 100.0),
    ("userLimitFactor", "user-limit-factor", 1.0),
    ("defaultPriority", "default-application-priority", 0.0),
    ("queuePriority", "priority", 0.0),
    ("maxParallelApps", "max-parallel-apps", i32::MAX as f64),
    ("maxApplicationLifetime", "maximum-application-lifetime", -1.0),
    ("defaultApplicationLifetime", "default-application-lifetime", -1.0),
];
const TEMPLATES: [(&str, &str); 3] = [
    ("autoQueueTemplateProperties", "template"),
    ("autoQueueParentTemplateProperties", "parent-template"),
    ("autoQueueLeafTemplateProperties", "leaf-template"),
];

const WITHIN_QUEUE: &str = "intra-queue-preemption.disable_preemption";
const WITHIN_QUEUE_SWITCH: &str = "yarn.resourcemanager.monitor.capacity.preemption.intra-queue-preemption.enabled";
const DEFAULT_MAX_APPS: f64 = 10_000.0;

/// A flag that is inherited and off by default, where a queue differs from its parent in it.
fn own_flag(queue: &Value, parent: Option<&Value>, member: &str) -> Option<String> {
    let inherited = parent.is_some_and(|parent| is_true(&parent[member]));
    queue[member].word().filter(|_| is_true(&queue[member]) != inherited)
}

/// A leaf's limit on applications, unless that is its usual share of the cluster's and so follows its capacity.
fn own_max_apps(queue: &Value) -> Option<String> {
    let shares = partitions(queue).into_iter().filter_map(|(_, shares)| known(&shares["absoluteCapacity"]));
    let usual = shares.fold(0.0, f64::max) / 100.0 * DEFAULT_MAX_APPS;
    known(&queue["maxApplications"]).filter(|limit| (limit - usual).abs() > 1.0).map(decimal)
}

/// The entries of `{"property": [{"name": ..., "value": ...}]}`.
fn properties(list: &Value) -> impl Iterator<Item = (String, String)> {
    list["property"].items().iter().filter_map(|it| it["name"].word().zip(it["value"].scalar()))
}

fn is_true(value: &Value) -> bool {
    value.word().as_deref() == Some("true")
}

/// Each partition's name with the queue's shares in it. Before Hadoop 2.8 the queue has only its own.
fn partitions(queue: &Value) -> Vec<(String, &Value)> {
    let listed = queue.get("capacities").unwrap_or(queue)["queueCapacitiesByPartition"].items();
    let named = listed.iter().map(|shares| (shares["partitionName"].word().unwrap_or_default(), shares));
    if listed.is_empty() { vec![(String::new(), queue)] } else { named.collect() }
}

fn absolute((megabytes, vcores): (u64, u64)) -> String {
    format!("[memory={megabytes},vcores={vcores}]")
}

/// The value of a `capacity` key.
fn capacity(shares: &Value) -> String {
    let entries = shares["queueCapacityVectorInfo"]["capacityVectorEntries"].items().iter();
    let vector: Vec<_> = entries.filter_map(|it| it["resourceName"].word().zip(it["resourceValue"].word())).collect();
    match (vector.first(), known(&shares["weight"]), size(&shares["configuredMinResource"])) {
        (Some((_, first)), ..) if first.ends_with(['%', 'w']) && vector.iter().all(|(_, value)| value == first) => {
            first.strip_suffix('%').and_then(|percent| percent.parse().ok()).map_or(first.clone(), decimal)
        }
        (Some(_), ..) => {
            let part = |(name, value): &(String, String)| {
                format!("{}={}", name.replace("memory-mb", "memory"), value.strip_suffix(".0").unwrap_or(value))
            };
            format!("[{}]", vector.iter().map(part).collect::<Vec<_>>().join(","))
        }
        (_, Some(weight), _) => format!("{}w", decimal(weight)),
        (.., Some(size)) => absolute(size),
        _ => decimal(known(&shares["capacity"]).unwrap_or(0.0)),
    }
}

#[derive(Default)]
struct CapacityKeys {
    keys: Vec<(String, String)>,
    is_mixed: bool,
    preempts: bool,
    preempts_within: bool,
    has_acls: bool,
    left_out: bool,
    /// Memory and vcores in all, going by what a leaf uses and which part of the cluster that is.
    implied_total: Option<(u64, u64)>,
}

impl CapacityKeys {
    fn set(&mut self, path: &str, setting: &str, value: impl Into<String>) {
        self.keys.push((format!("{CAPACITY}{path}.{setting}"), value.into()));
    }

    fn queue(&mut self, path: &str, queue: &Value, parent: Option<&Value>) -> Result<(), RecordProblem> {
        let is_dynamic = |child: &&Value| {
            is_true(&child["isAutoCreatedLeafQueue"]) || child["creationMethod"].word().is_some_and(|it| it != "static")
        };
        let (dynamic, children): (Vec<_>, Vec<_>) = queue["queues"]["queue"].items().iter().partition(is_dynamic);
        self.left_out |= !dynamic.is_empty();
        let name =
            |child: &&Value| child["queueName"].word().and_then(|name| Some(name.rsplit('.').next()?.to_owned()));
        let names: Vec<_> = children
            .iter()
            .map(name)
            .collect::<Option<_>>()
            .ok_or(RecordProblem::UnnamedQueue { parent: path.into() })?;
        if !names.is_empty() {
            self.set(path, "queues", names.join(","));
        }
        let modes =
            children.iter().copied().chain(parent.map(|_| queue)).map(|it| it["mode"].as_str() == Some("absolute"));
        self.is_mixed |= queue["mode"] == "mixed" || children.iter().any(|child| child["mode"] != children[0]["mode"]);
        self.is_mixed |= modes.clone().any(|it| it) && !modes.clone().all(|it| it);
        self.shares(path, "", queue);
        for user in queue["users"]["user"].items() {
            if let Some((name, weight)) =
                user["username"].word().zip(known(&user["userWeight"]).filter(|&it| it != 1.0))
            {
                self.set(path, &format!("user-settings.{name}.weight"), decimal(weight));
            }
        }
        self.settings(path, queue, parent);
        self.auto_creation(path, queue);
        children
            .iter()
            .zip(names)
            .try_for_each(|(child, name)| self.queue(&format!("{path}.{name}"), child, Some(queue)))
    }

    fn shares(&mut self, path: &str, template: &str, queue: &Value) {
        for (label, shares) in partitions(queue).into_iter().filter(|(label, _)| path != "root" || !label.is_empty()) {
            let prefix =
                if label.is_empty() { template.into() } else { format!("{template}accessible-node-labels.{label}.") };
            self.set(path, &format!("{prefix}capacity"), capacity(shares));
            let part = known(&shares["maxCapacity"]).filter(|&percent| percent < 100.0).map(decimal);
            if let Some(most) = size(&shares["configuredMaxResource"]).map(absolute).or(part) {
                self.set(path, &format!("{prefix}maximum-capacity"), most);
            }
        }
    }

    fn settings(&mut self, path: &str, queue: &Value, parent: Option<&Value>) {
        for &(member, setting, usual) in NUMBERS {
            if let Some(number) = queue[member].number().filter(|&number| number != usual) {
                self.set(path, setting, decimal(number));
            }
        }
        let differs = |member: &str| parent.is_none_or(|parent| parent[member] != queue[member]);
        let percent = partitions(queue)
            .into_iter()
            .find(|(label, _)| label.is_empty())
            .and_then(|(_, it)| known(&it["maxAMLimitPercentage"]));
        let ams = known(&queue["configuredMaxAMResourceLimit"]).or(percent.map(|percent| percent / 100.0));
        let labels: Vec<_> = queue["nodeLabels"].items().iter().filter_map(Loose::word).collect();
        let largest = size(&queue["maximumAllocation"]).filter(|_| parent.is_some() && differs("maximumAllocation"));
        let optional = [
            (
                "state",
                queue["state"]
                    .word()
                    .map(|it| it.to_ascii_uppercase().replace("DRAINING", "STOPPED"))
                    .filter(|it| it != "RUNNING"),
            ),
            ("maximum-am-resource-percent", ams.filter(|&part| part > 0.0 && decimal(part) != "0.1").map(decimal)),
            (
                "ordering-policy",
                queue["orderingPolicyInfo"].word().filter(|it| it == "fair" || it == "priority-utilization"),
            ),
            ("accessible-node-labels", (!labels.is_empty() && labels != ["*"]).then(|| labels.join(","))),
            (
                "default-node-label-expression",
                queue["defaultNodeLabelExpression"].word().filter(|it| !it.starts_with('<')),
            ),
            ("disable_preemption", own_flag(queue, parent, "preemptionDisabled")),
            (WITHIN_QUEUE, own_flag(queue, parent, "intraQueuePreemptionDisabled")),
            ("maximum-applications", own_max_apps(queue)),
            ("maximum-allocation-mb", largest.map(|size| size.0.to_string())),
            ("maximum-allocation-vcores", largest.map(|size| size.1.to_string())),
        ];
        optional
            .into_iter()
            .filter_map(|(setting, value)| Some((setting, value?)))
            .for_each(|(setting, value)| self.set(path, setting, value));
        for acl in queue["queueAcls"]["queueAcl"].items() {
            let setting = match acl["accessType"].as_str() {
                Some("SUBMIT_APP") => "acl_submit_applications",
                Some("ADMINISTER_QUEUE") => "acl_administer_queue",
                _ => continue,
            };
            if let Some(list) =
                acl["accessControlList"].scalar().filter(|list| list != if parent.is_some() { " " } else { "*" })
            {
                self.set(path, setting, list);
                self.has_acls = true;
            }
        }
        self.preempts |= queue["preemptionDisabled"].word().as_deref() == Some("false");
        self.preempts_within |= queue["intraQueuePreemptionDisabled"].word().as_deref() == Some("false");
        if let Some((used, percent)) =
            size(&queue["resourcesUsed"]).zip(known(&queue["absoluteUsedCapacity"]).filter(|&it| it > 0.01))
        {
            self.implied_total.get_or_insert(((used.0 as f64 * 100.0 / percent).round() as u64, 0));
        }
    }

    fn auto_creation(&mut self, path: &str, queue: &Value) {
        if queue["autoCreationEligibility"] == "flexible" {
            self.set(path, "auto-queue-creation-v2.enabled", "true");
        } else if is_true(&queue["autoCreateChildQueueEnabled"]) {
            self.set(path, "auto-create-child-queue.enabled", "true");
            // Hadoop 3.5.0 lists the template's keys. A reply may also show its shares as it shows a queue's.
            let template = &queue["leafQueueTemplate"];
            properties(template).for_each(|(name, value)| self.set(path, &name, value));
            if template.get("queueCapacitiesByPartition").or(template.get("capacity")).is_some() {
                self.shares(path, "leaf-queue-template.", template);
            }
        }
        for (member, template) in TEMPLATES {
            for (name, value) in properties(&queue[member]) {
                self.set(path, &format!("auto-queue-creation-v2.{template}.{name}"), value);
            }
        }
    }
}

impl Recording {
    pub(super) fn add_capacity_queues(&mut self, root: &Value) -> Result<(), RecordProblem> {
        let mut found = CapacityKeys::default();
        found.queue("root", root, None)?;
        if found.is_mixed {
            found.keys.push((format!("{CAPACITY}legacy-queue-mode.enabled"), "false".into()));
        }
        // With preemption off, every queue reports it as disabled.
        found.keys.retain(|(key, _)| match key.ends_with(WITHIN_QUEUE) {
            true => found.preempts_within,
            false => found.preempts || !key.ends_with(".disable_preemption"),
        });
        self.defaults.extend(found.preempts_within.then(|| (WITHIN_QUEUE_SWITCH.into(), "true".into())));
        self.defaults.extend(found.preempts.then(|| (MONITOR_SWITCH.into(), "true".into())));
        self.allow_containers_of(&root["maximumAllocation"]);
        for (label, shares) in partitions(root) {
            let implied = found.implied_total.filter(|_| label.is_empty());
            if let Some(total) = size(&shares["effectiveMaxResource"]).or(implied) {
                self.totals.entry(label).or_insert(total);
            }
        }
        if found.left_out {
            self.note(RecordingNote::DynamicQueuesLeftOut);
        }
        let file =
            ConfigFile::of_keys("capacity-scheduler.xml", found.keys.iter().map(|(key, value)| (&**key, &**value)));
        self.queue_file = Some(file.map_err(|problem| RecordProblem::QueueFile(problem.cause))?);
        self.note(RecordingNote::CapacityDefaults);
        if !found.preempts_within {
            self.note(RecordingNote::NoIntraQueuePreemption);
        }
        if found.has_acls {
            self.note(RecordingNote::AclSwitchUnknown);
        }
        Ok(())
    }
}
