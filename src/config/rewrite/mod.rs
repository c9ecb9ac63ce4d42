//! Changing keys in a file's own text, so that the rest of it stays as its owner wrote it.

mod allocations;
mod sections;
mod splice;

use roxmltree::Node;
use rustc_hash::FxHashMap;
use serde_json::json;

pub use allocations::set_in_allocations;

use super::form::logical_lines;
use super::text::keeping_line_ends;
use super::xml::{Xml, escaped, text_of};
use super::{Form, Problem, pasted};
use splice::Splices;

/// A key and its new value; `None` removes it.
pub type Edit<'a> = (&'a str, Option<&'a str>);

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
        keeping_line_ends(&pasted::content(file, text).0, |text| match self {
            Self::Properties => Ok(rewrite_lines(text, edits)),
            Self::Emr | Self::Ambari => sections::rewrite(file, text, edits, self),
            _ => rewrite_xml(file, text, edits),
        })
    }

    /// Whether EMR's or Ambari's JSON has a section for the file `home`, or can be given one.
    pub fn has_room_for(self, file: &str, text: &str, home: &str) -> bool {
        sections::has_room_for(file, &pasted::content(file, text).0, home, self)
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
        // A fallback counts only while its include is missing.
        if winner.is_none_or(|property| property.ancestors().any(|it| it.has_tag_name("fallback"))) {
            let step = splices.step;
            let (name, value) =
                (format!("{step}<name>{}</name>", escaped(key)), format!("{step}<value>{value}</value>"));
            added.extend(["<property>".into(), name, value, "</property>".into()]);
        }
        let Some(&property) = winner else { continue };
        match (child(property, "value"), property.attribute_node("value")) {
            (Some(element), _) => splices.replace(element.range(), format!("<value>{value}</value>")),
            (_, Some(attribute)) => {
                splices.replace(attribute.range(), format!("value=\"{}\"", value.replace('\n', "&#10;")))
            }
            _ => splices.append(property, &[format!("<value>{value}</value>")]),
        }
    }
    splices.append(xml.root(), &added);
    Ok(splices.finish())
}

fn rewrite_lines(text: &str, edits: &[Edit]) -> String {
    let by_key: FxHashMap<_, _> = edits.iter().copied().collect();
    let mut left = by_key.clone();
    let line_of = |head: &str, value: &str| {
        format!("{head}={}{}\n", if head.ends_with(' ') { " " } else { "" }, value.replace('\n', "\\n"))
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
