//! What a log has told of each application and each node, gathered line by line.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use serde_json::Value;

use super::line::{ContainerNumber, Line, app_in, container_in, summary_in, word_after, word_before};
use crate::import::recording::resource_after;
use crate::model::Millis;

/// Megabytes and vcores.
pub type Size = (u64, u64);

#[derive(Default)]
pub struct History {
    /// The times of the first and of the latest line that told anything.
    pub start: Option<Millis>,
    pub end: Millis,
    /// By id.
    pub apps: IndexMap<String, AppHistory>,
    /// By name, without the port.
    pub hosts: IndexMap<String, HostHistory>,
    /// The largest that the cluster has been.
    pub total: Option<Size>,
    /// Each Capacity queue's part of its parent, by the queue's last name.
    pub shares: IndexMap<String, f64>,
    pub node_expiry: Option<Millis>,
    pub is_fair: bool,
    /// The time of the line that is being read.
    now: Millis,
}

#[derive(Default)]
pub struct AppHistory {
    pub user: Option<String>,
    /// The first that it was seen in.
    pub queue: Option<String>,
    pub submitted: Option<Millis>,
    pub ended: Option<Millis>,
    pub is_killed: bool,
    pub summary: Option<Value>,
    pub containers: BTreeMap<ContainerNumber, ContainerHistory>,
    /// Each size holds for later containers too, up to the next entry.
    pub sizes: BTreeMap<ContainerNumber, Size>,
    /// Fair does not log where a move leads, so the queue stays unknown until a later line names it.
    pub moves: Vec<(Millis, Option<String>)>,
    pub priorities: Vec<(Millis, i32)>,
    /// Whether the log tells when the master fetches a container, which is better than when it was allocated.
    has_transitions: bool,
}

#[derive(Clone, Copy, Default)]
pub struct ContainerHistory {
    /// `None` where that lies outside the log.
    pub started: Option<Millis>,
    pub ended: Option<Millis>,
    pub is_killed: bool,
}

#[derive(Default)]
pub struct HostHistory {
    pub first_seen: Millis,
    pub size: Option<Size>,
    pub rack: Option<String>,
    /// Each state that it has entered.
    pub states: Vec<(Millis, String)>,
}

/// Returns whether that is news.
fn learn<T>(known: &mut Option<T>, told: Option<T>) -> bool {
    let is_news = known.is_none() && told.is_some();
    if is_news {
        *known = told;
    }
    is_news
}

impl History {
    /// Returns whether the line has told anything new. Without the lines that have not, the history is the same.
    pub fn read(&mut self, &Line { time, message, .. }: &Line) -> bool {
        self.now = time.unwrap_or(self.end);
        let of_subject = match summary_in(message) {
            Some(summary) => self.read_summary(summary),
            None => self.read_container(message).or_else(|| self.read_app(message)).or_else(|| self.read_node(message)),
        };
        let is_news = of_subject.unwrap_or(false) | self.read_cluster(message);
        if is_news && time.is_some() {
            self.start = Some(self.start.map_or(self.now, |start| start.min(self.now)));
            self.end = self.end.max(self.now);
        }
        is_news
    }

    fn read_summary(&mut self, summary: Value) -> Option<bool> {
        let app = self.apps.entry(summary["id"].as_str()?.into()).or_default();
        app.note_user_and_queue(summary["user"].as_str(), summary["queue"].as_str());
        app.ended.get_or_insert(self.now);
        app.is_killed = summary["state"] == "KILLED";
        app.summary = Some(summary);
        Some(true)
    }

    fn read_container(&mut self, message: &str) -> Option<bool> {
        let (id, number) = container_in(message)?;
        if let Some((from, to)) =
            message.split_once(" Container Transitioned from ").and_then(|it| it.1.split_once(" to "))
        {
            let is_told = to == "ACQUIRED" || matches!(from, "ACQUIRED" | "RUNNING") && to != "RUNNING";
            is_told.then_some(())?;
            self.apps.entry(id).or_default().note_transition(number, from, to, self.now);
            return Some(true);
        }
        // `SchedulerNode`, the audit log, and Hadoop 2's `LeafQueue`.
        let forms = [
            ("Assigned container ", " of capacity"),
            ("OPERATION=AM Allocated Container", "RESOURCE="),
            ("assignedContainer application", "Resource:"),
        ];
        let (_, size_mark) = forms.into_iter().find(|(form, _)| message.contains(form))?;
        let (size, app) = (resource_after(message, size_mark), self.apps.entry(id).or_default());
        let queue =
            word_after(message, "QUEUENAME=").or(word_after(message, " queue=")).map(|it| it.trim_end_matches(':'));
        let of_app =
            app.note_user_and_queue(word_after(message, "USER="), queue) | app.note_allocation(number, size, self.now);
        let in_use_and_free = resource_after(message, " containers,").zip(resource_after(message, " used and"));
        let node_size = in_use_and_free.map(|(used, free)| (used.0 + free.0, used.1 + free.1));
        let host = word_after(message, " on host ").or(word_after(message, "NodeId: "));
        Some(of_app | host.is_some_and(|host| self.note_host(host, node_size)))
    }

    fn read_app(&mut self, message: &str) -> Option<bool> {
        let (id, now) = (app_in(message)?, self.now);
        let is_audit_of = |operation: &str| {
            word_after(message, "OPERATION=") == Some(operation) && message.contains("RESULT=SUCCESS")
        };
        if message.contains("Accepted application ") || is_audit_of("Submit") {
            self.is_fair |= message.contains("in queue: ") && message.contains("currently num of applications");
            let app = self.apps.entry(id).or_default();
            app.submitted.get_or_insert(now);
            app.note_user_and_queue(word_after(message, "from user: ").or(word_after(message, "USER=")), None);
            // Only the scheduler's line has the queue that placement rules have chosen.
            learn(&mut app.queue, word_after(message, "in queue: ").map(String::from));
        } else if let Some(from) = word_after(message, " successfully moved from ") {
            let app = self.apps.entry(id).or_default();
            learn(&mut app.queue, Some(from.into()));
            app.moves.push((now, word_after(message, " to: ").map(String::from)));
        } else if is_audit_of("Move") && self.is_fair {
            self.apps.entry(id).or_default().moves.push((now, None));
        } else if message.contains("' is updated in queue") {
            let priority = word_after(message, "Priority '")?.parse().ok()?;
            self.apps.entry(id).or_default().priorities.push((now, priority));
        } else {
            let state = word_after(message.split_once(" State change from ")?.1, " to ")?;
            matches!(state, "FINISHED" | "FAILED" | "KILLED").then_some(())?;
            let app = self.apps.entry(id).or_default();
            (app.ended, app.is_killed) = (Some(now), state == "KILLED");
        }
        Some(true)
    }

    fn read_node(&mut self, message: &str) -> Option<bool> {
        let now = self.now;
        if let Some(size) = resource_after(message, "registered with capability:") {
            self.host(word_after(message, "NodeManager from node ")?).size = Some(size);
        } else if let Some((_, change)) = message.split_once(" Node Transitioned from ") {
            let state = word_after(change, " to ")?.into();
            self.host(word_before(message, " Node Transitioned from ")?).states.push((now, state));
        } else if let Some((host, rack)) = word_after(message, "Resolved ").zip(word_after(message, " to /")) {
            return Some(learn(&mut self.hosts.get_mut(host)?.rack, Some(rack.into())));
        } else {
            // Only a node's id has a port.
            word_after(message, "Expired:").filter(|id| id.contains(':'))?;
            let seconds: u32 = word_after(message, " Timed out after ")?.parse().ok()?;
            return Some(learn(&mut self.node_expiry, Some(Millis::from(seconds) * 1000)));
        }
        Some(true)
    }

    fn read_cluster(&mut self, message: &str) -> bool {
        let total = ["clusterResource=", "clusterResource:", "cluster capacity:"]
            .iter()
            .find_map(|mark| resource_after(message, mark));
        let has_grown = total > self.total;
        self.total = self.total.max(total);
        let forms = [(": capacity=", ": capacity="), (" update max app related", ", Cap: ")];
        let share = forms.into_iter().find_map(|(after_name, before_share)| {
            let name = word_before(message, after_name)?.rsplit('.').next()?;
            Some((name, word_after(message, before_share)?.parse().ok().filter(|part| (0.0..=1.0).contains(part))?))
        });
        has_grown | share.is_some_and(|(name, part)| self.shares.insert(name.into(), part) != Some(part))
    }

    fn host(&mut self, id: &str) -> &mut HostHistory {
        let (name, first_seen) = (id.split(':').next().unwrap_or(id), self.now);
        self.hosts.entry(name.into()).or_insert_with(|| HostHistory { first_seen, ..HostHistory::default() })
    }

    fn note_host(&mut self, id: &str, size: Option<Size>) -> bool {
        let known_hosts = self.hosts.len();
        learn(&mut self.host(id).size, size) || self.hosts.len() > known_hosts
    }
}

impl AppHistory {
    pub fn size_of(&self, container: ContainerNumber) -> Option<Size> {
        self.sizes.range(..=container).next_back().map(|(_, &size)| size)
    }

    fn note_user_and_queue(&mut self, user: Option<&str>, queue: Option<&str>) -> bool {
        let unknown = self.moves.last_mut().map_or(&mut self.queue, |(_, queue)| queue);
        learn(unknown, queue.map(String::from)) | learn(&mut self.user, user.map(String::from))
    }

    fn note_allocation(&mut self, container: ContainerNumber, size: Option<Size>, now: Millis) -> bool {
        let new_size = size.filter(|&size| self.size_of(container) != Some(size));
        self.sizes.extend(new_size.map(|size| (container, size)));
        let is_only_sign =
            !self.has_transitions && learn(&mut self.containers.entry(container).or_default().started, Some(now));
        is_only_sign || new_size.is_some()
    }

    fn note_transition(&mut self, number: ContainerNumber, from: &str, to: &str, now: Millis) {
        self.has_transitions = true;
        let container = self.containers.entry(number).or_default();
        match (from, to) {
            (_, "ACQUIRED") => container.started = Some(now),
            ("RUNNING", _) | (_, "COMPLETED") => (container.ended, container.is_killed) = (Some(now), to == "KILLED"),
            // It was never started.
            _ => _ = self.containers.remove(&number),
        }
    }
}
