//! Keys and values with where each came from. Models Hadoop's `Configuration`.

use indexmap::IndexMap;
use roxmltree::Node;
use rustc_hash::FxBuildHasher;

use super::hadoop_file::{HadoopFile, MAXIMUM_ALLOCATION};
use super::includes::{Includes, href_of};
use super::xml::{Xml, text_of};
use super::{FileProblem, Hadoop, KeyProblem, Origin, Problem, is_about_scheduling, pasted};

/// How many `${variables}` Hadoop replaces in one value before it gives up.
const MAX_SUBSTITUTIONS: usize = 20;
/// How many bytes variables may add to a value here, so that a small file cannot fill the memory.
const MAX_GROWTH: usize = 1 << 16;
const MAX_INCLUDE_DEPTH: usize = 10;

/// The values of `yarn-default.xml` that the settings read here are likely to refer to.
const DEFAULTS: &[(&str, &str)] = &[
    ("yarn.resourcemanager.max-completed-applications", "1000"),
    ("yarn.resourcemanager.am.max-attempts", "2"),
    ("yarn.scheduler.minimum-allocation-mb", "1024"),
    ("yarn.scheduler.maximum-allocation-mb", "8192"),
    ("yarn.scheduler.minimum-allocation-vcores", "1"),
    ("yarn.scheduler.maximum-allocation-vcores", "4"),
];

#[derive(Clone, Debug, PartialEq)]
struct Property {
    value: String,
    origin: Origin,
    is_final: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct JobSetting {
    pub key: String,
    pub value: String,
    pub origin: Origin,
}

impl JobSetting {
    pub fn has_key(key: &str) -> bool {
        ["spark.", "mapreduce.", "yarn.app.mapreduce."].iter().any(|prefix| key.starts_with(prefix))
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Properties {
    entries: IndexMap<String, Property, FxBuildHasher>,
    /// Who reads the keys, and so which keys count and what their defaults are.
    pub hadoop: Hadoop,
    /// What reading the files turned up that Hadoop passes over in silence.
    pub warnings: Vec<Problem>,
    /// The names of the files and sections that came along, and that the ResourceManager does not read.
    pub unread_files: Vec<String>,
    /// The settings of Spark and MapReduce, whichever file they stand in, in order.
    pub job_settings: Vec<JobSetting>,
    /// The keys of [`MAXIMUM_ALLOCATION`] that stand in `capacity-scheduler.xml`, with their values.
    pub capacity_maximums: Vec<(String, String)>,
}

impl Properties {
    /// Adds the properties of a `<configuration>` file. A later value wins, unless the earlier value is `<final>`.
    pub fn read_xml(&mut self, file: &str, text: &str) -> Result<(), Problem> {
        self.read_xml_with(file, text, &mut Includes::default(), 0)
    }

    /// `depth` counts the includes that have led to this file.
    pub(super) fn read_xml_with(
        &mut self,
        file: &str,
        text: &str,
        includes: &mut Includes,
        depth: usize,
    ) -> Result<(), Problem> {
        let xml = Xml::parse(file, text)?;
        let top = xml.root().tag_name().name();
        if top != "configuration" && !xml.root().descendants().any(|node| node.has_tag_name("property")) {
            let message = FileProblem::NotConfiguration { top: top.into() };
            return Err(xml.origin_of(xml.root()).problem(message));
        }
        self.warnings.extend(xml.template_warning());
        let mut open = vec![xml.root()];
        while let Some(element) = open.pop() {
            let origin = xml.origin_of(element);
            match href_of(element) {
                Some(_) if depth == MAX_INCLUDE_DEPTH => {
                    return Err(origin.problem(FileProblem::IncludesTooDeep { limit: MAX_INCLUDE_DEPTH }));
                }
                // The fallback inside this element does not count.
                Some(href) if includes.is_given(href) => {
                    if let Some((name, text)) = includes.take(href) {
                        let (text, remarks) = pasted::content(name, text);
                        self.warnings.extend(remarks);
                        self.read_xml_with(name, &text, includes, depth + 1)?;
                    }
                    continue;
                }
                Some(href) => self.warnings.push(origin.problem(match element.first_element_child() {
                    Some(_) => FileProblem::IncludeFallsBack { href: href.into() },
                    None => FileProblem::IncludeMissing { href: href.into() },
                })),
                None if element.has_tag_name("property") => self.add_element(element, origin),
                None => {}
            }
            open.extend(element.children().filter(Node::is_element).rev());
        }
        Ok(())
    }

    /// Adds the `keys` of one `file`, as far as the ResourceManager takes them from there.
    pub fn merge(&mut self, keys: Self, file: &HadoopFile) {
        match file {
            HadoopFile::Other(name) => self.unread_files.push(name.clone()),
            _ => self.warnings.extend(keys.warnings),
        }
        for (key, Property { value, origin, is_final }) in keys.entries {
            if JobSetting::has_key(&key) {
                self.job_settings.push(JobSetting { key: key.clone(), value: value.clone(), origin: origin.clone() });
            }
            if file.gives(&key) {
                self.add(&key, &value, origin, is_final);
                continue;
            }
            self.warnings.extend(file.warning(&key).map(|why| origin.problem(why).about(&key)));
            if *file == HadoopFile::CapacityScheduler && MAXIMUM_ALLOCATION.contains(&&*key) {
                self.capacity_maximums.push((key, value));
            }
        }
    }

    fn add_element(&mut self, element: Node, origin: Origin) {
        let part = |name: &str| {
            let child = element.children().rfind(|child| child.has_tag_name(name)).map(text_of);
            child.filter(|text| !text.is_empty()).or_else(|| element.attribute(name).map(str::to_owned))
        };
        let Some(key) = part("name").map(|name| name.trim().to_owned()) else {
            self.warnings.push(origin.problem(FileProblem::UnnamedProperty));
            return;
        };
        let Some(value) = part("value") else { return };
        self.add(&key, &value, origin, part("final").as_deref() == Some("true"));
    }

    /// Adds a key as a file does: over an earlier value, unless that is final.
    pub(super) fn add(&mut self, key: &str, value: &str, origin: Origin, is_final: bool) {
        match self.entries.get(key) {
            // An empty value leaves the key as it was.
            _ if value.is_empty() => return,
            Some(earlier) if earlier.is_final => {
                self.warnings.push(origin.problem(KeyProblem::AfterFinal).about(key));
                return;
            }
            Some(Property { value: earlier, origin: Origin { file, line: Some(line), .. }, .. })
                if *file == origin.file && *earlier != value =>
            {
                let message = KeyProblem::SetTwice { line: *line, earlier: earlier.clone() };
                self.warnings.push(origin.clone().problem(message).about(key));
            }
            Some(Property { value: earlier, origin: Origin { file, .. }, .. })
                if *earlier != value && is_about_scheduling(key) =>
            {
                let message = KeyProblem::OverridesFile { file: file.clone(), earlier: earlier.clone() };
                self.warnings.push(origin.clone().problem(message).about(key));
            }
            _ => {}
        }
        self.entries.insert(key.into(), Property { value: value.into(), origin, is_final });
    }

    /// Sets a key whatever it was before. An empty value unsets it.
    pub fn set(&mut self, key: &str, value: impl Into<String>, origin: Origin) {
        let value = value.into();
        if value.is_empty() {
            self.entries.shift_remove(key.trim());
        } else {
            self.entries.insert(key.trim().to_owned(), Property { value, origin, is_final: false });
        }
    }

    /// A key's value with its `${variables}` filled in from other keys, as far as such keys exist.
    pub fn get(&self, key: &str) -> Option<String> {
        self.substitute(key, |_| {})
    }

    /// The keys that a key's value refers to, directly or through others.
    pub fn variables_of(&self, key: &str) -> Vec<String> {
        let mut names = Vec::new();
        self.substitute(key, |name| names.push(name.to_owned()));
        names
    }

    fn substitute(&self, key: &str, mut on_variable: impl FnMut(&str)) -> Option<String> {
        let raw = &self.entries.get(key)?.value;
        let mut value = raw.clone();
        for _ in 0..MAX_SUBSTITUTIONS {
            let Some(variable) = first_variable(&value) else { break };
            let name = &value[variable.start + 2..variable.end - 1];
            on_variable(name);
            // No environment is read, so `${env.NAME:-fallback}` always falls back.
            let fallback = name.strip_prefix("env.").and_then(|name| Some(name.split_once('-')?.1));
            let default = DEFAULTS.iter().find(|(key, _)| *key == name).map(|(_, value)| *value);
            let Some(filling) = fallback.or_else(|| Some(&self.entries.get(name)?.value)).or(default) else { break };
            if value.len() + filling.len() > raw.len() + MAX_GROWTH || filling.contains(&value[variable.clone()]) {
                return Some(raw.clone());
            }
            value = [&value[..variable.start], filling, &value[variable.end..]].concat();
        }
        Some(value)
    }

    pub fn contains(&self, key: &str) -> bool {
        self.entries.contains_key(key)
    }

    pub fn origin(&self, key: &str) -> Option<&Origin> {
        self.entries.get(key).map(|property| &property.origin)
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.entries.keys().map(String::as_str)
    }

    /// A value as written, `${variables}` and all.
    pub fn raw(&self, key: &str) -> Option<&str> {
        self.entries.get(key).map(|property| property.value.as_str())
    }

    /// Every key with its value as written.
    pub fn pairs(&self) -> impl Iterator<Item = (&str, &str)> {
        self.entries.iter().map(|(key, property)| (key.as_str(), property.value.as_str()))
    }

    pub fn retain(&mut self, keep: impl Fn(&str) -> bool) {
        self.entries.retain(|key, _| keep(key));
    }

    /// The keys that `new` writes differently, each with its value there.
    pub fn changes_to<'a>(&'a self, new: &'a Self) -> Vec<(&'a str, Option<&'a str>)> {
        let written = new.pairs().filter(|&(key, value)| self.raw(key) != Some(value));
        let removed = self.keys().filter(|key| !new.contains(key)).map(|key| (key, None));
        written.map(|(key, value)| (key, Some(value))).chain(removed).collect()
    }
}

/// The innermost first `${name}`.
fn first_variable(value: &str) -> Option<std::ops::Range<usize>> {
    value.match_indices("${").find_map(|(start, _)| {
        let length = value[start + 2..].find(['}', '$', ' ']).filter(|&length| length > 0)?;
        value[start + 2 + length..].starts_with('}').then(|| start..start + length + 3)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(body: &str) -> Properties {
        let mut properties = Properties::default();
        properties.read_xml("site.xml", &format!("<configuration>{body}</configuration>")).unwrap();
        properties
    }

    #[test]
    fn the_last_value_wins_unless_an_earlier_one_is_final() {
        let properties = read(
            "<property><name> a </name><value>1</value></property>
             <property><name>a</name><value>2<!-- was 1 -->0</value><final>true</final></property>
             <property name='a' value='3'/>",
        );
        assert_eq!(properties.get("a").unwrap(), "20");
        let warnings: Vec<_> = properties.warnings.iter().map(Problem::to_string).collect();
        assert_eq!(
            warnings,
            [
                "site.xml:2: a: also set on line 1, to `1`; the last one wins",
                "site.xml:3: a: ignored, since an earlier value is <final>"
            ]
        );
    }

    #[test]
    fn variables_are_filled_in_and_loops_end() {
        let properties = read(
            "<property name='size' value='${${which}}${env.UNIT:-MB}'/><property name='which' value='big'/>
             <property name='big' value='8'/><property name='ping' value='${pong}'/><property name='pong' value='${ping}'/>",
        );
        assert_eq!(properties.get("size").unwrap(), "8MB");
        assert!(properties.get("ping").unwrap().starts_with("${"));
    }

    #[test]
    fn deep_nesting_is_refused_before_it_can_overflow_the_stack() {
        let problem = Properties::default().read_xml("deep.xml", &"<a x='/>'>".repeat(100_000)).unwrap_err();
        assert_eq!(problem.to_string(), "deep.xml:1:1001: elements nest more than 100 deep");
    }
}
