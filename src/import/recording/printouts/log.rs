//! The ResourceManager's log: the nodes that register, and the summary of each application that ends.

use indexmap::IndexSet;
use serde_json::{Map, Value};

use super::super::{RecordProblem, Recording, RecordingNote, Treatment};
use super::{Located, numbered, resource_after, sized_node};
use crate::config::Properties;
use crate::scenario::{MAX_APPS, MAX_NODES};

const SUMMARY: &str = "appId=application_";
const NODE: &str = "NodeManager from node ";
const CAPABILITY: &str = "registered with capability:";
const TOTALS: [&str; 2] = ["clusterResource=", "clusterResource:"];
/// The fields of a summary that are used, each with its name in an `apps` reply.
const FIELDS: &[(&str, &str)] = &[
    ("appId", "id"),
    ("name", "name"),
    ("user", "user"),
    ("queue", "queue"),
    ("state", "state"),
    ("startTime", "startedTime"),
    ("launchTime", "launchTime"),
    ("finishTime", "finishedTime"),
    ("memorySeconds", "memorySeconds"),
    ("vcoreSeconds", "vcoreSeconds"),
    ("applicationNodeLabel", "appNodeLabelExpression"),
];

pub fn is_of_use(line: &str) -> bool {
    line.contains(SUMMARY)
        || line.contains(CAPABILITY)
        || TOTALS.iter().any(|mark| resource_after(line, mark).is_some())
}

/// `RMAppManager.ApplicationSummary`: fields are parted by commas, and a backslash escapes a comma or `=` in a value.
fn summary(text: &str) -> Value {
    let (mut fields, mut letters) = (vec![String::new()], text.chars());
    while let Some(letter) = letters.next() {
        match letter {
            ',' => fields.push(String::new()),
            _ => fields.last_mut().expect("there is one from the start").extend(if letter == '\\' {
                letters.next()
            } else {
                Some(letter)
            }),
        }
    }
    let used = fields.iter().filter_map(|field| {
        let (name, value) = field.split_once('=')?;
        Some((FIELDS.iter().find(|(known, _)| *known == name)?.1.into(), value.into()))
    });
    Value::Object(used.collect::<Map<_, _>>())
}

/// The id of the application that a line is about, whether it names that, an attempt or a container.
fn app_in(line: &str) -> Option<String> {
    let rest = ["application_", "appattempt_"].iter().find_map(|mark| Some(line.split_once(mark)?.1))?;
    let mut numbers = rest.split(|it: char| !it.is_ascii_digit());
    Some(format!("application_{}_{}", numbers.next().filter(|it| !it.is_empty())?, numbers.next()?))
}

impl Recording {
    pub(super) fn add_log(&mut self, file: &str, text: &str, keys: &Properties) -> Result<(), Located> {
        let (mut mentioned, mut moved, mut largest) = (IndexSet::new(), IndexSet::new(), None);
        for (number, line) in numbered(text) {
            mentioned.extend(app_in(line));
            if let Some(start) = line.find(SUMMARY) {
                let entry = summary(&line[start..]);
                self.add_rest_apps(file, &entry, keys).map_err(|why| (number, why))?;
                let [id, name] = ["id", "name"].map(|member| entry[member].as_str().unwrap_or_default().to_owned());
                self.job_names.insert(id, name);
            } else if let Some((size, (_, host))) = resource_after(line, CAPABILITY).zip(line.split_once(NODE)) {
                self.hosts.insert(host.split('(').next().unwrap_or(host).into(), sized_node(size));
            } else if line.contains(" successfully moved from ") {
                moved.extend(app_in(line));
            }
            largest = largest.max(TOTALS.iter().find_map(|mark| resource_after(line, mark)));
            if mentioned.len() > MAX_APPS {
                return Err((number, RecordProblem::TooManyApps));
            } else if self.hosts.len() > MAX_NODES {
                return Err((number, RecordProblem::TooManyNodes));
            }
        }
        // Most of a running cluster's nodes registered before the log begins.
        let listed: u64 = self.hosts.values().map(|spec| spec.memory.0.unsigned_abs()).sum();
        if let Some(total) = largest.filter(|&(megabytes, _)| megabytes > listed) {
            self.hosts.clear();
            self.totals.insert(String::new(), total);
        }
        for id in &mentioned {
            if !self.job_names.contains_key(id) {
                self.note_of(Treatment::NoSummary, id);
            } else if moved.contains(id) {
                self.note_of(Treatment::Moved, id);
            }
        }
        self.note(RecordingNote::LogInPart);
        Ok(())
    }
}
