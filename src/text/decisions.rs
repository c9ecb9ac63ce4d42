//! The scheduler's decisions in words.

use super::obstacles::Obstacles;
use super::{Line, Part, Weight, Words, sentence};
use crate::model::{Decision, Limit, NodeType, Note, Resource, units};
use crate::sim::{Entry, Occurrence};

impl Words<'_> {
    /// `later` is the rest of the same step.
    pub(super) fn decision(self, decision: &Decision, later: &[Entry], obstacles: &mut Obstacles) -> Line {
        let line = |label: &str, text: String| Line::new(Part::Scheduler, label, text);
        match *decision {
            Decision::Activated { app, ref queue } => {
                let weight = if obstacles.clear(app) { Weight::Key } else { Weight::Detail };
                let awaits_master =
                    self.0.rm.scheduler.cluster.apps.get(&app).is_some_and(|it| it.attempt.is_waiting_for_am_container);
                let order = if awaits_master { ", its master’s first" } else { "" };
                let text = format!(
                    "{} is activated in {queue}: it may be given containers at coming heartbeats{order}.",
                    self.app(app)
                );
                line("activate", text).of_app(app).weighing(weight)
            }
            Decision::QueueCreated { ref queue, guaranteed } => {
                let share = match guaranteed {
                    Resource::ZERO => "no guarantee for now".into(),
                    _ => format!("a guarantee of {}", self.amount(guaranteed)),
                };
                line("create queue", format!("{queue} did not exist, so it is created, with {share}."))
                    .weighing(Weight::Key)
            }
            Decision::LeafCapacityChanged { ref queue, label, guaranteed } => {
                let on = self.on_partition(label);
                let text = match guaranteed {
                    Some(size) => format!(
                        "{queue} has applications waiting, so its parent now guarantees it {}{on}.",
                        self.amount(size)
                    ),
                    None => format!("{queue} has no applications, so its parent takes its guarantee{on} back."),
                };
                line("manage queue", text).weighing(Weight::Key)
            }
            Decision::QueueTried { node, ref queue, used_share, first } => {
                let (name, used) = (self.place(node), units::percent(used_share));
                let text = match first {
                    true => format!("{name} is offered to {queue} first: it wants more, and uses {used} of its share."),
                    false => format!("Next, {name} is offered to {queue}, which uses {used} of its share."),
                };
                line("try queue", text).on_node(node).routine_if(!later.iter().any(places_something))
            }
            Decision::Blocked { node, app, ref limit } => {
                let why = self.limit(limit, node.map_or("the node", |node| self.place(node)));
                let is_news = obstacles.record(app, limit, &why);
                let text = app.map_or_else(|| sentence(&why), |app| format!("{} must wait: {why}.", self.app(app)));
                let weight = match limit {
                    _ if !is_news => Weight::Routine,
                    Limit::LocalityDelay { .. } | Limit::NoRoom { .. } | Limit::StrictLocality => Weight::Detail,
                    _ => Weight::Key,
                };
                Line { app, node, weight, ..line("limit", text) }
            }
            Decision::Allocated { container, node, size, locality } => {
                obstacles.clear(container.app());
                let is_master = self
                    .0
                    .rm
                    .scheduler
                    .cluster
                    .apps
                    .get(&container.app())
                    .is_some_and(|app| app.attempt.is_waiting_for_am_container);
                let purpose = match locality {
                    _ if is_master => " for its master",
                    NodeType::Node => ", a host that it asked for",
                    NodeType::Rack => ", in a rack that it asked for",
                    NodeType::OffSwitch => "",
                };
                let (app, host) = (self.app(container.app()), self.place(node));
                let text = format!("{app} gets container {container} ({}) on {host}{purpose}.", self.size(size));
                line("allocate", text)
                    .sent_by(Part::SchedulerQueue)
                    .of_app(container.app())
                    .on_node(node)
                    .weighing(Weight::Key)
            }
            Decision::Reserved { container, node, size } => {
                let (app, host) = (self.app(container.app()), self.place(node));
                let text = format!(
                    "{host} has no room for {app}’s {} yet, so it is reserved: nothing else goes there.",
                    self.amount(size)
                );
                line("reserve", text)
                    .sent_by(Part::SchedulerQueue)
                    .of_app(container.app())
                    .on_node(node)
                    .weighing(Weight::Key)
            }
            Decision::Unreserved { container, node } => {
                let text = format!("{}’s reservation on {} is given up.", self.app(container.app()), self.place(node));
                line("unreserve", text).of_app(container.app()).on_node(node).weighing(Weight::Key)
            }
        }
    }
}

fn places_something(entry: &Entry) -> bool {
    matches!(entry.what, Occurrence::Inside(Note::Decision(Decision::Allocated { .. } | Decision::Reserved { .. })))
}
