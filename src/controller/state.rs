//! What scripts are told of the run. `www/yarn-playground-types.d.ts` is generated from these types.

use serde::Serialize;

use crate::model::Text;
use crate::playback::{Logged, Playback};
use crate::sim::{AppSummary, NodeManager, RefusedAction, Stop, World};
use crate::text::{ToldVerdict, Words};
use crate::trace::Weight;
use crate::whatif::Verdict;

/// One line of the event log.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct YarnEvent {
    /// The virtual time.
    pub time_ms: u64,
    /// For `seek` and the `at` attribute.
    pub moment: String,
    /// Hadoop's name for the call or the event, where it has one.
    pub name: String,
    /// A sentence for people; its wording may change.
    pub text: String,
    /// Whether it happens all the time, and changed nothing.
    pub routine: bool,
    /// The application that it is about.
    pub app: Option<String>,
    /// The node that it is about.
    pub node: Option<String>,
}

/// How the run on screen stands.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct YarnState {
    pub time_ms: u64,
    /// For `seek` and the `at` attribute.
    pub moment: String,
    pub playing: bool,
    /// Whether every application has ended and every action has been taken.
    pub ended: bool,
    /// How many were ever allocated.
    pub containers: u64,
    /// Those that have been submitted, as in `yarn-playground run --json`.
    pub apps: Vec<AppSummary>,
    /// Parents before their children.
    pub queues: Vec<YarnQueue>,
    pub nodes: Vec<YarnNode>,
    pub refusals: Vec<RefusedAction>,
    /// Of the whole run; `null` until that has been worked out.
    pub expectations: Option<Vec<ToldVerdict>>,
    /// The line on display.
    pub event: Option<YarnEvent>,
}

/// A queue's memory on the nodes without a label, in megabytes.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct YarnQueue {
    pub path: Text,
    pub leaf: bool,
    /// Under the Fair scheduler, the steady share.
    pub guaranteed_mb: i64,
    pub max_mb: i64,
    pub used_mb: i64,
    pub pending_mb: i64,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct YarnNode {
    pub name: Text,
    /// Hadoop's state; `null` while the ResourceManager does not know the node.
    pub state: Option<&'static str>,
    pub memory_mb: i64,
    pub vcores: i64,
    pub used_mb: i64,
    pub used_vcores: i64,
    pub containers: usize,
}

pub(super) fn state_of(playback: &Playback) -> YarnState {
    let world = playback.world();
    let summary = world.summary(Stop::Time);
    let last_line = || playback.standstill().and(playback.recent_lines(playback.position()).next());
    YarnState {
        time_ms: summary.time_ms,
        moment: playback.moment().to_string(),
        playing: playback.is_playing,
        ended: world.has_ended(),
        containers: summary.containers,
        apps: summary.apps,
        queues: queues(world),
        nodes: world.nodes.iter().map(|it| node(world, it)).collect(),
        refusals: summary.refusals,
        expectations: playback
            .survey
            .is_whole()
            .then(|| Verdict::all(&playback.survey.world).iter().map(Verdict::told).collect()),
        event: playback.shown().or_else(last_line).map(|logged| event_of(logged, world)),
    }
}

pub fn event_of(logged: &Logged, world: &World) -> YarnEvent {
    let (record, words) = (&logged.record, Words::new(world));
    YarnEvent {
        time_ms: record.time,
        moment: logged.moment().to_string(),
        name: record.fact.name().into(),
        text: words.fact(&record.fact),
        routine: record.weight == Weight::Routine,
        app: record.app.map(|app| words.app(app)),
        node: record.node.map(|node| words.place(node).to_owned()),
    }
}

fn queues(world: &World) -> Vec<YarnQueue> {
    let size = world.rm.scheduler.cluster.size().memory();
    let queues = world.queues().into_iter().map(|queue| YarnQueue {
        leaf: queue.is_leaf,
        guaranteed_mb: queue.guaranteed.memory(),
        max_mb: queue.max.memory().min(size),
        used_mb: queue.used.memory(),
        pending_mb: queue.pending.memory(),
        path: queue.path,
    });
    queues.collect()
}

fn node(world: &World, node: &NodeManager) -> YarnNode {
    let scheduled = world.rm.scheduler.cluster.nodes.get(&node.id);
    let used = scheduled.map(|it| it.size - it.free()).unwrap_or_default();
    YarnNode {
        name: world.rm.kernel.names.place(node.id).clone(),
        state: world.rm.nodes.get(&node.id).map(|it| it.state.into()),
        memory_mb: node.size.memory(),
        vcores: node.size.vcores(),
        used_mb: used.memory(),
        used_vcores: used.vcores(),
        containers: scheduled.map_or(0, |it| it.containers.iter().count()),
    }
}
