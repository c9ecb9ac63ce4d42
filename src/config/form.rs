//! The forms in which Hadoop's keys travel, told from the content and read into [`Properties`].

use serde::Serialize;
use serde_json::{Map, Value};

use super::hadoop_file::HadoopFile;
use super::includes::Includes;
use super::json::{Json, Loose};
use super::text::refuse_if_empty;
use super::xml::{Xml, root_tag};
use super::{
    AllocationFile, CAPACITY, FileProblem, JobSetting, KeyProblem, Origin, Problem, Properties, cloudera, pasted,
    sections, update,
};

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Form {
    /// Hadoop's `<configuration>`.
    Xml,
    /// The Fair scheduler's `<allocations>`.
    Allocations,
    /// `key=value` lines.
    Properties,
    Emr,
    /// A blueprint, a reply or a request of Ambari's, or any other JSON object of keys.
    Ambari,
    Cloudera,
    /// The JSON reply of `scheduler-conf` or `/conf`.
    Reply,
    /// A request to `scheduler-conf`, which changes what earlier files say.
    SchedulerConf,
    /// What `mapping-rule-json-file` names.
    MappingRules,
    /// `resource-profiles.json`.
    Profiles,
}

impl Form {
    /// `None` for what holds no configuration. Broken XML counts as XML, so that reading it says what is wrong.
    pub fn of(file: &str, text: &str) -> Result<Option<Self>, Problem> {
        let text = &*pasted::content(file, text).0;
        refuse_if_empty(file, text)?;
        if text.trim_start().starts_with('<') {
            return Ok(match root_tag(text) {
                "allocations" | "queue" | "pool" => Some(Self::Allocations),
                "sched-conf" => Some(Self::SchedulerConf),
                "scheduler" | "nodes" | "node" | "apps" | "app" | "clusterMetrics" => None,
                _ => Some(Self::Xml),
            });
        } else if Json::starts(text) {
            return Ok(Self::of_json(&Json::parse(file, text)?));
        }
        let keys = || text.lines().filter_map(|line| Some(line.split_once('=')?.0.trim()));
        let is_toml = keys().any(|key| key == "version") || text.lines().any(|line| line.starts_with("[["));
        Ok(if is_toml {
            None
        } else if keys().any(|key| key.starts_with("yarn.") || JobSetting::has_key(key)) {
            Some(Self::Properties)
        } else {
            (file.to_ascii_lowercase().ends_with(".xml") || text.contains("<property")).then_some(Self::Xml)
        })
    }

    fn of_json(json: &Json) -> Option<Self> {
        let (top, objects) = (&json.values.first()?.1, json.objects());
        let any = |test: &dyn Fn(&Value) -> bool| objects.iter().any(|object| test(object));
        let is_profile = |amounts: &Value| amounts.get("memory-mb").or(amounts.get("vcores")).is_some();
        // A recorded job may carry its whole configuration along.
        let marks = ["scheduler", "schedulerInfo", "queueName", "apps", "app", "startedTime", "jobID", "job.tasks"];
        let is_recording = top.items().first().is_some_and(|first| marks.iter().any(|it| first.get(it).is_some()));
        let is_emr =
            |object: &Value| sections::classification(object).is_some() || sections::emr_role(object).is_some();
        Some(match () {
            _ if is_recording => return None,
            _ if top["version"].is_number() && top.get("properties").is_none() => return None,
            _ if top.get("rules").is_some() => Self::MappingRules,
            _ if update::is_update(top) => Self::SchedulerConf,
            _ if any(&is_emr) => Self::Emr,
            _ if any(&|object| object.as_object().is_some_and(holds_keys) || object["host_groups"].is_array()) => {
                Self::Ambari
            }
            _ if any(&|object| named_value(object).is_some_and(|(name, _)| is_yarn_key(&name))) => Self::Reply,
            _ if any(&cloudera::is_yarn_setting) => Self::Cloudera,
            _ if top.as_object()?.values().map(is_profile).min() == Some(true) => Self::Profiles,
            _ => return None,
        })
    }

    /// Whether Hadoop itself reads a file of this form.
    pub fn is_native(self) -> bool {
        matches!(self, Self::Xml | Self::Allocations | Self::Profiles)
    }

    /// Adds a file's keys; returns the allocation file if it is or holds one.
    pub fn read(
        self,
        file: &str,
        text: &str,
        into: &mut Properties,
        includes: &mut Includes,
    ) -> Result<Option<AllocationFile>, Problem> {
        let (text, remarks) = pasted::content(file, text);
        let (text, mut keys) = (&*text, Properties::default());
        into.warnings.extend(remarks);
        match self {
            Self::Xml => {
                keys.read_xml_with(file, text, includes, 0)?;
                into.merge(keys, &HadoopFile::of_file(file));
            }
            Self::Allocations => {
                into.warnings.extend(Xml::parse(file, text)?.template_warning());
                return AllocationFile::parse(file, text).map(Some);
            }
            Self::Properties => {
                read_lines(file, text, &mut keys)?;
                into.merge(keys, &HadoopFile::of_file(file));
            }
            Self::Emr | Self::Ambari => sections::read(&Json::parse(file, text)?, into),
            Self::Reply => sections::read_listed(&Json::parse(file, text)?, into),
            Self::Cloudera => return cloudera::read(&Json::parse(file, text)?, into),
            Self::SchedulerConf => update::apply(file, text, into)?,
            Self::MappingRules => {
                let rules = Json::parse(file, text)?.values.first().map(|(_, rules)| rules.to_string());
                into.set(&format!("{CAPACITY}mapping-rule-format"), "json", Origin::new(file));
                into.set(&format!("{CAPACITY}mapping-rule-json"), rules.unwrap_or_default(), Origin::new(file));
                into.set(&format!("{CAPACITY}mapping-rule-json-file"), "", Origin::new(file));
            }
            Self::Profiles => {}
        }
        Ok(None)
    }
}

/// Whether a key is one of YARN's own. MapReduce has keys that start with `yarn.` too.
pub fn is_yarn_key(key: &str) -> bool {
    key.starts_with("yarn.") && !key.starts_with("yarn.app.") && !key.starts_with("yarn.io/")
}

/// Whether an object is one of YARN's files.
pub(super) fn holds_keys(members: &Map<String, Value>) -> bool {
    members.keys().any(|key| is_yarn_key(key.trim_start()))
}

/// The parts of `{"name": ..., "value": ...}`.
pub(super) fn named_value(object: &Value) -> Option<(String, String)> {
    Some((object["name"].word().or_else(|| object["key"].word())?, object["value"].scalar()?))
}

/// Each line that is neither blank nor a comment, joined with its continuation lines, and its number and place.
pub fn logical_lines(text: &str) -> Vec<(u32, std::ops::Range<usize>, String)> {
    let (mut lines, mut start, mut continues) = (Vec::<(u32, std::ops::Range<usize>, String)>::new(), 0, false);
    for (number, whole) in (1..).zip(text.split_inclusive('\n')) {
        let (line, end) = (whole.trim_end_matches(['\r', '\n']).trim_start(), start + whole.len());
        let is_comment = !continues && (line.is_empty() || line.starts_with(['#', '!', ';']) || line.starts_with("//"));
        let content = line.strip_suffix('\\').unwrap_or(line);
        match lines.last_mut() {
            Some((_, place, joined)) if continues => {
                place.end = end;
                joined.push_str(content);
            }
            _ if is_comment => {}
            _ => lines.push((number, start..end, content.into())),
        }
        start = end;
        continues = !is_comment && content.len() < line.len();
    }
    lines
}

fn read_lines(file: &str, text: &str, into: &mut Properties) -> Result<(), Problem> {
    let file = Origin::new(file);
    for (number, _, line) in logical_lines(text) {
        let origin = file.clone().at_line(number);
        let Some((key, value)) = line.split_once('=').filter(|(key, _)| !key.trim().is_empty()) else {
            return Err(origin.problem(FileProblem::NotKeyAndValue));
        };
        // Spaces mean something in an ACL, so an ACL loses only the space that `key = value` puts there.
        let value = match key.contains("acl") && !key.contains("acl.enable") {
            true => value.strip_prefix(' ').filter(|rest| key.ends_with(' ') && !rest.is_empty()).unwrap_or(value),
            false => value.trim(),
        };
        let unquoted = value.strip_prefix('"').and_then(|it| it.strip_suffix('"')).filter(|it| !it.contains('"'));
        if unquoted.is_some() {
            into.warnings.push(origin.clone().problem(KeyProblem::Quoted).about(key.trim()));
        }
        let value = unquoted.unwrap_or(value);
        into.add(key.trim(), &value.replace("\\n", "\n"), origin, false);
    }
    Ok(())
}
