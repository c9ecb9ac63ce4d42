//! Changing keys in EMR's and Ambari's JSON, each in the section that stands for its file.

use serde_json::{Value, json};

use super::Edit;
use crate::config::json::Json;
use crate::config::sections::{Section, sections};
use crate::config::{Form, Problem, home_of};

pub fn rewrite(file: &str, text: &str, edits: &[Edit], form: Form) -> Result<String, Problem> {
    let json = Json::parse(file, text)?;
    let sections = sections(&json);
    let mut values: Value = json.values.iter().map(|(_, value)| value.clone()).collect();
    let mut homeless = Vec::new();
    for &(key, value) in edits {
        let is_holder =
            |it: &&Section| it.reaches_resource_manager() && it.file.gives(key) && it.members.contains_key(key);
        let mut targets: Vec<_> = sections.iter().filter(is_holder).collect();
        if let (Some(value), true) = (value, targets.is_empty()) {
            match home(&sections, home_of(key)) {
                Some(section) => targets.push(section),
                None => homeless.push((key, value)),
            }
        }
        for section in targets {
            let members = values.pointer_mut(&section.pointer).and_then(Value::as_object_mut);
            let members = members.expect("a section points at its object");
            match value {
                Some(value) => members.insert(key.into(), value.into()),
                None => members.shift_remove(key),
            };
        }
    }
    homeless.sort_by_key(|(key, _)| home_of(key));
    for keys in homeless.chunk_by(|(one, _), (other, _)| home_of(one) == home_of(other)) {
        let (home, properties) = (home_of(keys[0].0), Value::from_iter(keys.iter().copied()));
        cluster_files(&mut values[0], form).push(match form {
            Form::Emr => json!({ "Classification": home, "Properties": properties }),
            _ => json!({ home: { "properties": properties } }),
        });
    }
    Ok(values.as_array().into_iter().flatten().map(|value| format!("{value:#}\n")).collect())
}

/// Ambari's replies and requests get no new section: sent back, it would replace the whole of that file.
pub fn has_room_for(file: &str, text: &str, name: &str, form: Form) -> bool {
    let Ok(json) = Json::parse(file, text) else { return false };
    let is_blueprint = |top: &Value| top["configurations"].is_array() || top["host_groups"].is_array();
    form == Form::Emr
        || home(&sections(&json), name).is_some()
        || json.values.first().is_some_and(|it| is_blueprint(&it.1))
}

/// The whole cluster's section for a file. A section without a name stands for the files whose keys it has.
fn home<'a>(sections: &'a [Section<'a>], file: &str) -> Option<&'a Section<'a>> {
    let holds_its_like = |section: &Section| section.members.keys().any(|key| home_of(key) == file);
    let is_home = |section: &&Section| section.name.map_or_else(|| holds_its_like(section), |name| name == file);
    sections.iter().filter(|section| section.group.is_none()).rfind(is_home)
}

/// The list of the whole cluster's files, which is made if there is none.
fn cluster_files(top: &mut Value, form: Form) -> &mut Vec<Value> {
    let is_list_or_section = top.is_array() || crate::config::sections::classification(top).is_some();
    let list = match form {
        _ if is_list_or_section => top,
        Form::Emr if top["Cluster"].is_object() => &mut top["Cluster"]["Configurations"],
        Form::Emr => &mut top["Configurations"],
        _ => &mut top["configurations"],
    };
    if !list.is_array() {
        *list = Value::from_iter(Some(list.take()).filter(|old| !old.is_null()));
    }
    list.as_array_mut().expect("it was just made one")
}
