//! The NodeManagers in Ambari's host groups, Cloudera's host templates, and EMR's instance groups and fleets.

use serde_json::Value;

use super::hadoop_file::HadoopFile;
use super::json::{Json, Loose};
use super::sections::{emr_role, has_component, sections};
use super::{Form, Origin, Properties, cloudera};

/// Hosts that each run a NodeManager with the same settings.
pub struct HostGroup {
    pub count: u32,
    /// The keys that the group has over the cluster's.
    pub keys: Properties,
}

/// `notes` gets what had to be assumed.
pub fn host_groups(json: &Json, form: Form, notes: &mut Vec<HostGroupNote>) -> Vec<HostGroup> {
    let (objects, sections) = (json.objects(), sections(json));
    let (mut groups, mut without_nodes) = (Vec::new(), Vec::new());
    for &group in &objects {
        let roles = group["roleConfigGroupsRefNames"].items().iter().filter_map(Value::as_str);
        let mut keys = Properties::default();
        let count = if let Some(role) = roles.into_iter().find(|role| role.contains("NODEMANAGER")) {
            keys = cloudera::keys_of_role_group(json, role);
            cardinality(group, notes)
        } else if has_component(group, "NODEMANAGER") {
            cardinality(group, notes)
        } else if matches!(emr_role(group).as_deref(), Some("CORE" | "TASK")) {
            instances(group, notes)
        } else {
            let name = group["name"].word().filter(|_| group["components"].is_array());
            without_nodes.extend(name);
            continue;
        };
        let own = sections
            .iter()
            .filter(|it| it.file == HadoopFile::Site && it.group.is_some_and(|it| std::ptr::eq(it, group)));
        // In reverse, so that of a fleet's instance types the first wins.
        for section in own.rev() {
            section.pairs().for_each(|(key, value)| keys.set(key, value, Origin::default()));
        }
        groups.push(HostGroup { count, keys });
    }
    if !without_nodes.is_empty() {
        notes.push(HostGroupNote::WithoutNodes(without_nodes));
    }
    // EMR's short form counts the master too, which runs a NodeManager only when it is alone.
    let total = objects.iter().find_map(|object| object["Instances"]["InstanceCount"].number());
    if let Some(total) = total.filter(|_| groups.is_empty() && form == Form::Emr) {
        groups.push(HostGroup { count: (total as u32).max(2) - 1, keys: Properties::default() });
    }
    groups.retain(|group| group.count > 0);
    groups
}

/// The size may be written as `7`, `7+` or `7-9`.
fn cardinality(group: &Value, notes: &mut Vec<HostGroupNote>) -> u32 {
    let (name, written) = (group["name"].word().or(group["refName"].word()), group["cardinality"].word());
    let least = written.as_ref().and_then(|it| it.split(['+', '-']).next()?.trim().parse::<f64>().ok());
    let count = least.map_or(1, |least| least as u32);
    if written.is_none_or(|written| written.parse::<f64>().is_err()) {
        notes.push(HostGroupNote::InexactSize { name: name.unwrap_or_default(), count });
    }
    count
}

/// A fleet is sized in units, of which each instance supplies its type's `WeightedCapacity`.
fn instances(group: &Value, notes: &mut Vec<HostGroupNote>) -> u32 {
    let role = emr_role(group).unwrap_or_default();
    if group.get("InstanceFleetType").is_none() {
        let count = group["InstanceCount"].number().or(group["RequestedInstanceCount"].number());
        notes.extend(count.is_none().then_some(HostGroupNote::NoInstanceCount { role }));
        return count.map_or(1, |count| count as u32);
    }
    let types = group.get("InstanceTypeConfigs").unwrap_or(&group["InstanceTypeSpecifications"]).items();
    if let [first, _, ..] = types {
        let name = first["InstanceType"].word().unwrap_or_default();
        notes.push(HostGroupNote::MixedFleet { role, first: name });
    }
    let weight = types.first().and_then(|first| first["WeightedCapacity"].number()).unwrap_or(1.0).max(1.0);
    let targets = ["TargetOnDemandCapacity", "TargetSpotCapacity"].map(|name| group[name].number().unwrap_or(0.0));
    targets.map(|units| (units / weight).ceil()).iter().sum::<f64>() as u32
}

/// What had to be assumed about a group of hosts.
#[derive(Clone, Debug, PartialEq)]
pub enum HostGroupNote {
    WithoutNodes(Vec<String>),
    InexactSize { name: String, count: u32 },
    NoInstanceCount { role: String },
    MixedFleet { role: String, first: String },
}
