//! Changing keys in a file's own text, so that the rest of it stays as its owner wrote it.

mod allocations;
mod splice;

use roxmltree::Node;
use rustc_hash::FxHashMap;
use serde_json::{Map, Value, json};

pub use allocations::set_in_allocations;

use super::form::{holds_keys, logical_lines};
use super::json::{Json, is_metadata};
use super::xml::{Xml, escaped, text_of};
use super::{CAPACITY, Form, Problem};
use splice::Splices;

/// A key and its new value; `None` removes it.
pub type Edit<'a> = (&'a str, Option<&'a str>);

/// The file in which Hadoop expects a key, without its extension.
pub fn home_of(key: &str) -> &'static str {
    match key {
        _ if key.starts_with(CAPACITY) => "capacity-scheduler",
        _ if key.starts_with("yarn.resource-types") => "resource-types",
        _ => "yarn-site",
    }
}

impl Form {
    /// Whether keys can be changed in a file's own text.
    pub fn can_be_rewritten(self) -> bool {
        matches!(self, Self::Xml | Self::Properties | Self::Emr | Self::Ambari)
    }

    /// The name and text of a file with no keys yet.
    pub fn blank(self, home: &str) -> (String, String) {
        match self {
            Self::Properties => (format!("{home}.properties"), String::new()),
            Self::Emr => ("configurations.json".into(), "[]".into()),
            Self::Ambari => {
                let request = json!({ "Clusters": { "desired_config": { "type": home, "properties": {} } } });
                (format!("{home}.json"), request.to_string())
            }
            _ => (format!("{home}.xml"), "<?xml version=\"1.0\"?>\n<configuration>\n</configuration>\n".into()),
        }
    }

    /// The text of a `<configuration>`, a list, or EMR's or Ambari's JSON, with the edits made.
    pub fn rewrite(self, file: &str, text: &str, edits: &[Edit]) -> Result<String, Problem> {
        match self {
            _ if edits.is_empty() => Ok(text.into()),
            Self::Properties => Ok(rewrite_lines(text, edits)),
            Self::Emr | Self::Ambari => rewrite_json(file, text, edits, self == Self::Emr),
            _ => rewrite_xml(file, text, edits),
        }
    }
}

/// XML that is true to itself once saved as UTF-8, with its declaration at the very start.
pub fn as_utf8(xml: &str) -> String {
    let Some((declaration, rest)) = xml.trim_start().split_once("?>").filter(|(it, _)| it.starts_with("<?xml ")) else {
        return xml.into();
    };
    let named = declaration.split_once("encoding").and_then(|(_, tail)| tail.split(['"', '\'']).nth(1));
    let is_wrong = |name: &&str| !name.eq_ignore_ascii_case("utf-8") && (name.contains("16") || !xml.is_ascii());
    let declaration = named.filter(is_wrong).map_or(declaration.into(), |name| declaration.replace(name, "UTF-8"));
    format!("{declaration}?>{rest}")
}

fn rewrite_xml(file: &str, text: &str, edits: &[Edit]) -> Result<String, Problem> {
    fn child<'a, 'b>(property: Node<'a, 'b>, tag: &str) -> Option<Node<'a, 'b>> {
        property.children().rfind(|child| child.has_tag_name(tag))
    }
    let part = |property: Node, tag: &str| {
        child(property, tag).map(text_of).or_else(|| property.attribute(tag).map(str::to_owned)).unwrap_or_default()
    };
    let xml = Xml::parse(file, text)?;
    let mut written = FxHashMap::<String, Vec<Node>>::default();
    for property in xml.root().descendants().filter(|node| node.has_tag_name("property")) {
        written.entry(part(property, "name").trim().into()).or_default().push(property);
    }
    let (mut splices, mut added) = (Splices::new(text, xml.root()), Vec::new());
    for &(key, value) in edits {
        let all = written.get(key).map_or(&[][..], Vec::as_slice);
        let Some(value) = value.map(escaped) else {
            all.iter().for_each(|&property| splices.remove(property));
            continue;
        };
        let mut filled = all.iter().filter(|&&property| !part(property, "value").is_empty());
        let winner = filled.clone().find(|&&it| part(it, "final") == "true").or(filled.next_back()).or(all.last());
        let Some(&property) = winner else {
            let (step, key) = (splices.step, escaped(key));
            added.push(format!("<property>\n{step}<name>{key}</name>\n{step}<value>{value}</value>\n</property>"));
            continue;
        };
        match (child(property, "value"), property.attribute_node("value")) {
            (Some(element), _) => splices.replace(element.range(), format!("<value>{value}</value>")),
            (_, Some(attribute)) => splices.replace(attribute.range(), format!("value=\"{value}\"")),
            _ => splices.append(property, &[format!("<value>{value}</value>")]),
        }
    }
    splices.append(xml.root(), &added);
    Ok(splices.finish())
}

fn rewrite_lines(text: &str, edits: &[Edit]) -> String {
    let by_key: FxHashMap<_, _> = edits.iter().copied().collect();
    let mut left = by_key.clone();
    let line_of = |head: &str, value: &str| match head.contains("acl") {
        true => format!("{head}={}{value}\n", if head.ends_with(' ') { " " } else { "" }),
        false => format!("{head}={}{}\n", if head.ends_with(' ') { " " } else { "" }, value.replace('\n', " ")),
    };
    let (mut result, mut copied) = (String::new(), 0);
    for (_, place, line) in logical_lines(text) {
        let head = line.split('=').next().unwrap_or_default();
        if let Some(value) = by_key.get(head.trim()) {
            result += &text[copied..place.start];
            result.extend(value.map(|value| line_of(head, value)));
            left.remove(head.trim());
            copied = place.end;
        }
    }
    result += &text[copied..];
    if !result.is_empty() && !result.ends_with('\n') {
        result.push('\n');
    }
    result.extend(
        edits.iter().filter(|(key, _)| left.contains_key(key)).filter_map(|&(key, it)| Some(line_of(key, it?))),
    );
    result
}

fn rewrite_json(file: &str, text: &str, edits: &[Edit], is_emr: bool) -> Result<String, Problem> {
    let mut top: Value = Json::parse(file, text)?.values.into_iter().map(|(_, value)| value).collect();
    for &(key, value) in edits {
        let mut files = Vec::new();
        files_in(&mut top, &mut files);
        let is_home = |members: &Map<String, Value>| members.keys().any(|other| home_of(other) == home_of(key));
        let home = (files.iter().rposition(|members| members.contains_key(key)))
            .or_else(|| files.iter().position(|members| is_home(members)))
            .or((!is_emr && !files.is_empty()).then_some(0));
        match (value, home) {
            (None, _) => files.into_iter().for_each(|members| _ = members.shift_remove(key)),
            (Some(value), Some(home)) => _ = files[home].insert(key.into(), value.into()),
            (Some(value), None) if is_emr => {
                classifications(&mut top[0])
                    .push(json!({ "Classification": home_of(key), "Properties": { key: value } }));
            }
            (Some(value), None) => {
                top[0] =
                    json!({ "Clusters": { "desired_config": { "type": home_of(key), "properties": { key: value } } } });
            }
        }
    }
    Ok(top.as_array().into_iter().flatten().map(|value| format!("{value:#}\n")).collect())
}

/// The objects that stand for one of YARN's files each.
fn files_in<'a>(value: &'a mut Value, found: &mut Vec<&'a mut Map<String, Value>>) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| files_in(item, found)),
        Value::Object(members) => match holds_keys(members) {
            true => found.push(members),
            false => members.iter_mut().filter(|(name, _)| !is_metadata(name)).for_each(|(_, it)| files_in(it, found)),
        },
        _ => {}
    }
}

/// EMR's list of files, which a request or a reply has under `Configurations`.
fn classifications(top: &mut Value) -> &mut Vec<Value> {
    let pointer = ["/Configurations", "/Cluster/Configurations"].into_iter().find(|it| top.pointer(it).is_some());
    let list = top.pointer_mut(pointer.unwrap_or("")).expect("it was just found");
    if !list.is_array() {
        *list = Value::Array(vec![list.take()]);
    }
    list.as_array_mut().expect("it was just made one")
}
