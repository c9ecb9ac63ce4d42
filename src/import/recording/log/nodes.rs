//! The nodes that a log tells of, and what happened to them.

use indexmap::IndexMap;

use super::history::{History, HostHistory, Size};
use crate::import::recording::printouts::sized_node;
use crate::import::recording::{Recording, RecordingNote, Treatment, node};
use crate::model::Millis;
use crate::scenario::{ActionKind, MAX_NODES, NodeSpec};

const EXPIRY_KEY: &str = "yarn.nm.liveness-monitor.expiry-interval-ms";
const USUAL_EXPIRY: Millis = 600_000;

impl Recording {
    pub(super) fn add_logged_nodes(&mut self, log: &History) {
        let mut counts = IndexMap::<Size, usize>::new();
        log.hosts.values().filter_map(|host| host.size).for_each(|size| *counts.entry(size).or_default() += 1);
        match counts.into_iter().max_by_key(|&(_, count)| count) {
            Some((usual, _)) => self.add_sized_nodes(log, usual),
            None => {
                self.totals.extend(log.total.map(|total| (String::new(), total)));
                self.host_names.extend(log.hosts.keys().cloned());
            }
        }
        if log.start.is_some() {
            self.defaults
                .extend(log.node_expiry.filter(|&it| it >= 1000).map(|it| (EXPIRY_KEY.into(), it.to_string())));
            log.hosts.iter().for_each(|(name, host)| self.add_node_actions(name, host, log));
        }
    }

    fn add_sized_nodes(&mut self, log: &History, usual: Size) {
        for (name, host) in &log.hosts {
            let rack = node(host.rack.as_deref().unwrap_or_default(), 0, 0).rack;
            self.logged_hosts.insert(name.clone(), NodeSpec { rack, ..sized_node(host.size.unwrap_or(usual)) });
        }
        // Most of a running cluster's nodes registered before the log begins, and an idle node is never mentioned.
        let listed: u64 = log.hosts.values().map(|host| host.size.unwrap_or(usual).0).sum();
        let missing =
            log.total.map_or(0, |(megabytes, _)| megabytes.saturating_sub(listed)) as f64 / usual.0.max(1) as f64;
        let count = (missing.round() as usize).min(MAX_NODES - log.hosts.len());
        self.implied_hosts.extend((1..=count).map(|number| (format!("unlisted-{number}"), sized_node(usual))));
        if count > 0 {
            self.note(RecordingNote::NodesUnlisted(count));
        }
    }

    fn add_node_actions(&mut self, name: &str, host: &HostHistory, log: &History) {
        let (start, node) = (log.start.unwrap_or(0), || name.to_owned());
        let first_submission = || log.apps.values().find_map(|app| app.submitted).unwrap_or(Millis::MAX);
        let mut is_away = false;
        for (index, &(time, ref state)) in host.states.iter().enumerate() {
            let comes_back = || host.states[index..].iter().any(|(_, later)| later == "RUNNING");
            let is_new = index == 0 && time < host.first_seen + 1000;
            let (time, kind) = match state.as_str() {
                "RUNNING" if is_new && time > first_submission() => {
                    self.note_of(Treatment::JoinedLate, name);
                    self.add_action(start, ActionKind::Silence { node: node() });
                    (time, ActionKind::Recover { node: node() })
                }
                "RUNNING" if is_away => (time, ActionKind::Recover { node: node() }),
                "LOST" => (
                    time.saturating_sub(log.node_expiry.unwrap_or(USUAL_EXPIRY)).max(start),
                    ActionKind::Silence { node: node() },
                ),
                "SHUTDOWN" | "DECOMMISSIONED" | "REBOOTED" if !comes_back() => {
                    (time, ActionKind::RemoveNode { node: node() })
                }
                // A node that has been removed cannot come back, and to the scheduler an unhealthy node is as good as gone.
                "SHUTDOWN" | "DECOMMISSIONED" | "REBOOTED" | "UNHEALTHY" => {
                    (time, ActionKind::Unhealthy { node: node() })
                }
                _ => continue,
            };
            is_away = state != "RUNNING";
            self.add_action(time, kind);
        }
    }
}
