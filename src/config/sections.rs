//! EMR's and Ambari's JSON, which holds many of Hadoop's files: for the whole cluster, and for groups of its hosts.

use rustc_hash::FxHashMap;
use serde_json::{Map, Value};

use super::form::{holds_keys, named_value};
use super::hadoop_file::HadoopFile;
use super::json::{Json, Loose, is_metadata};
use super::{KeyProblem, Properties};

/// The keys of one file.
pub struct Section<'a> {
    /// The file's classification or type, if the JSON gives one.
    pub name: Option<&'a str>,
    pub file: HadoopFile,
    pub members: &'a Map<String, Value>,
    /// The JSON pointer to `members`, within the list of the text's top-level values.
    pub pointer: String,
    /// The host group, instance group or fleet that the section is limited to.
    pub group: Option<&'a Value>,
}

/// The member of EMR's group or fleet that says whether it is `MASTER`, `CORE` or `TASK`.
pub(super) fn emr_role(object: &Value) -> Option<String> {
    ["InstanceRole", "InstanceGroupType", "InstanceFleetType"]
        .iter()
        .find_map(|name| Some(object[name].word()?.to_ascii_uppercase()))
}

pub(super) fn has_component(group: &Value, name: &str) -> bool {
    group["components"]
        .items()
        .iter()
        .any(|component| component["name"].word().is_some_and(|it| it.eq_ignore_ascii_case(name)))
}

pub(super) fn classification(object: &Value) -> Option<&str> {
    object["Classification"].as_str().or(object["classification"].as_str())
}

impl Section<'_> {
    pub fn reaches_resource_manager(&self) -> bool {
        self.group
            .is_none_or(|group| emr_role(group).as_deref() == Some("MASTER") || has_component(group, "RESOURCEMANAGER"))
    }

    /// Ambari writes `"capacity-scheduler": "null"` among the keys, which is none of Hadoop's.
    pub(super) fn pairs(&self) -> impl Iterator<Item = (&str, String)> {
        let members = self.members.iter().filter(|&(key, value)| key != "capacity-scheduler" || value != "null");
        members.filter_map(|(key, value)| Some((key.trim(), value.scalar()?)))
    }
}

/// What the objects around a value say about it.
#[derive(Clone, Default)]
struct Context<'a> {
    pointer: String,
    /// The name of the member that the value is, or of the list that it is in.
    member: &'a str,
    name: Option<&'a str>,
    group: Option<&'a Value>,
}

/// In the order of the text.
pub fn sections(json: &Json) -> Vec<Section<'_>> {
    let mut found = Vec::new();
    for (index, (_, value)) in json.values.iter().enumerate() {
        collect(value, Context { pointer: format!("/{index}"), ..Context::default() }, &mut found);
    }
    found
}

fn collect<'a>(value: &'a Value, context: Context<'a>, found: &mut Vec<Section<'a>>) {
    if let Value::Array(items) = value {
        for (index, item) in items.iter().enumerate() {
            collect(item, Context { pointer: format!("{}/{index}", context.pointer), ..context.clone() }, found);
        }
    }
    let Value::Object(members) = value else { return };
    let Context { pointer, member, name, group } = context;
    let is_flat = !members.values().any(|value| value.is_object() || value.is_array());
    if holds_keys(members) || (name.is_some() && is_flat && classification(value).is_none()) {
        let file = name.map_or_else(|| HadoopFile::of_file(member), HadoopFile::of_section);
        let name = name.or(Some(member).filter(|member| member.contains('-')));
        found.push(Section { name, file, members, pointer, group });
        return;
    }
    let group = group.or((member == "host_groups" || emr_role(value).is_some()).then_some(value));
    let own_name = classification(value).or(value["type"].as_str().filter(|_| members.contains_key("properties")));
    for (key, inner) in members.iter().filter(|(key, _)| !is_metadata(key)) {
        // A blueprint's `configurations` lists objects whose one member is named after a file.
        let is_file = member == "configurations" && own_name.is_none() && inner.is_object();
        let inner_name = match key.as_str() {
            // EMR nests `export` inside `yarn-env`, and it is the outer name that says which file is meant.
            "Properties" | "properties" | "Configurations" => name.or(own_name),
            _ => is_file.then_some(key.as_str()),
        };
        let pointer = format!("{pointer}/{}", key.replace('~', "~0").replace('/', "~1"));
        let member = if key == "properties" { member } else { key };
        collect(inner, Context { pointer, member, name: inner_name, group }, found);
    }
}

/// Adds the keys that the ResourceManager gets. The keys of its own host group go over the cluster's.
pub fn read(json: &Json, into: &mut Properties) {
    let sections = sections(json);
    let mut holders = FxHashMap::<&str, usize>::default();
    sections.iter().flat_map(Section::pairs).for_each(|(key, _)| *holders.entry(key).or_default() += 1);
    let (mut seen, mut files) = (FxHashMap::<&str, usize>::default(), Vec::new());
    for section in &sections {
        let mut keys = Properties::default();
        for (key, value) in section.pairs() {
            let (lines, index) = (json.lines_of(key), seen.entry(key).or_default());
            let mut origin = json.origin_of(key);
            if lines.len() == holders[key] {
                origin.line = Some(lines[*index]);
            } else if let ([.., earlier, _], 0) = (lines, *index) {
                // Of two equal members of an object only the last reaches us.
                let why = KeyProblem::MemberTwice { line: *earlier };
                keys.warnings.push(origin.clone().problem(why).about(key));
            }
            *index += 1;
            match section.group {
                // The group's nodes take these; see `host_groups`.
                Some(_) if key.starts_with("yarn.nodemanager.") => {}
                _ if section.reaches_resource_manager() => keys.add(key, &value, origin, false),
                _ => keys.warnings.extend(for_workers_only(key).map(|why| origin.problem(why).about(key))),
            }
        }
        files.push((section, keys));
    }
    files.sort_by_key(|(section, _)| (section.group.is_some(), section.file == HadoopFile::CapacityScheduler));
    files.into_iter().for_each(|(section, keys)| into.merge(keys, &section.file));
}

fn for_workers_only(key: &str) -> Option<KeyProblem> {
    let why = KeyProblem::ForWorkersOnly;
    (super::known::is_site_key(key) || key.starts_with(super::CAPACITY)).then_some(why)
}

/// Adds the keys of a reply of `/conf` or `scheduler-conf`, which lists them as `{"name": ..., "value": ...}`.
pub fn read_listed(json: &Json, into: &mut Properties) {
    for (key, value) in json.objects().into_iter().filter_map(named_value).filter(|(key, _)| key.contains('.')) {
        into.add(&key, &value, json.origin_of(&key), false);
    }
}
