//! An exclude file, as an action that drains its hosts. Reads what `HostsFileReader` reads.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::{ImportProblem, Note};
use crate::config::json::{Json, Loose};
use crate::config::text::base_name;
use crate::config::{Origin, Problem};
use crate::scenario::{Action, ActionKind, Duration, Scenario, Span, is_host_name};

/// The file gives no time. By this time the first applications have their containers.
const DRAIN_AT: Span = Span(60_000);

pub struct ExcludeFile {
    name: String,
    /// Each with its timeout in seconds, which is negative for no limit.
    hosts: Vec<(String, Option<i32>)>,
}

impl ExcludeFile {
    /// A bare list of words could be anything, so it counts only if the file's name says what it is.
    pub fn read(name: &str, text: &str) -> Result<Option<Self>, Problem> {
        let hosts = if text.trim_start().starts_with('<') && text.contains("<hosts>") && text.contains("<host>") {
            read_xml(name, text)?
        } else if is_named_as_yarns(name) {
            let words = text.lines().flat_map(|line| line.split_whitespace().take_while(|word| !word.starts_with('#')));
            words.map(|host| (host.to_owned(), None)).collect()
        } else {
            return Ok(None);
        };
        let are_hosts = hosts.iter().all(|(host, _)| is_host_name(without_port(host)));
        Ok(are_hosts.then(|| Self { name: name.into(), hosts }))
    }

    /// Adds an action for each timeout that the file has.
    pub fn drain(&self, scenario: &mut Scenario, notes: &mut Vec<Note>) {
        let names = scenario.node_names();
        let by_short_name = names.iter().map(|name| (short(name), name));
        let nodes: FxHashMap<_, _> =
            by_short_name.chain(names.iter().map(|it| (it.to_ascii_lowercase(), it))).collect();
        let (mut by_timeout, mut unknown) = (IndexMap::<_, Vec<_>>::new(), Vec::new());
        for (host, timeout) in &self.hosts {
            match nodes.get(&without_port(host).to_ascii_lowercase()).or_else(|| nodes.get(&short(host))) {
                Some(&node) => by_timeout.entry(*timeout).or_default().push(node.clone()),
                None => unknown.push(host.clone()),
            }
        }
        let count = self.hosts.len() - unknown.len();
        notes.push(Note::Drained { file: self.name.clone(), count, at: DRAIN_AT.0 });
        if !unknown.is_empty() {
            notes.push(Note::UnknownExcludedHosts { file: self.name.clone(), hosts: unknown });
        }
        for (seconds, nodes) in by_timeout {
            let timeout = seconds.map(|seconds| Duration(u64::try_from(seconds).ok().map(|seconds| seconds * 1000)));
            let kind = ActionKind::Decommission { nodes, timeout, forced: false };
            let action = Action { at: DRAIN_AT, after_calls: 0, kind };
            if !scenario.actions.contains(&action) {
                scenario.actions.push(action);
            }
        }
    }
}

/// HDFS has an exclude file of its own.
fn is_named_as_yarns(name: &str) -> bool {
    let name = base_name(name).to_ascii_lowercase();
    name.contains("exclude") && !name.contains("dfs")
}

fn read_xml(name: &str, text: &str) -> Result<Vec<(String, Option<i32>)>, Problem> {
    let json = Json::or_xml(name, text)?;
    let mut hosts = Vec::new();
    for entry in json.values.iter().flat_map(|(_, top)| top.get("hosts").unwrap_or(top)["host"].items()) {
        let seconds =
            |text: String| text.trim().parse().map_err(|_| Origin::new(name).problem(ImportProblem::BadTimeout(text)));
        let timeout = entry["timeout"].word().map(seconds).transpose()?;
        let names = entry["name"].word().unwrap_or_default();
        hosts.extend(names.split(',').map(str::trim).filter(|it| !it.is_empty()).map(|it| (it.to_owned(), timeout)));
    }
    Ok(hosts)
}

fn without_port(host: &str) -> &str {
    host.split(':').next().unwrap_or(host)
}

/// A host's name without its domain. An address stays whole.
fn short(host: &str) -> String {
    let host = without_port(host);
    let is_address = host.parse::<std::net::Ipv4Addr>().is_ok();
    host.split('.').next().filter(|_| !is_address).unwrap_or(host).to_ascii_lowercase()
}
