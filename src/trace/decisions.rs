//! The records of the scheduler's decisions.

use super::{Fact, KnownLimits, Part, ReachedLimit, Record, Weight};
use crate::model::{Decision, Limit, Note};
use crate::sim::{Entry, Occurrence, World};

/// `later` is the rest of the same step of the world.
pub(super) fn decision(world: &World, decision: &Decision, later: &[Entry], known: &mut KnownLimits) -> Record {
    let cluster = &world.rm.scheduler.cluster;
    let awaits_am = |app| cluster.apps.get(&app).is_some_and(|app| app.attempt.is_waiting_for_am_container);
    let record = |fact| Record::new(Part::Scheduler, fact).weighing(Weight::Key);
    match decision.clone() {
        Decision::Activated { app, queue } => {
            let weight = if known.forget(app) { Weight::Key } else { Weight::Detail };
            let fact = Fact::Activated { app, queue, is_waiting_for_am_container: awaits_am(app) };
            record(fact).of_app(app).weighing(weight)
        }
        Decision::QueueCreated { queue, guaranteed } => record(Fact::QueueCreated { queue, guaranteed }),
        Decision::QueueRemoved { queue } => record(Fact::QueueRemoved { queue }),
        Decision::LeafCapacityChanged { queue, label, guaranteed } => {
            record(Fact::LeafCapacityChanged { queue, label, guaranteed })
        }
        Decision::QueueTried { node, queue, used_share, first } => {
            let weight = if later.iter().any(places_something) { Weight::Detail } else { Weight::Routine };
            record(Fact::QueueTried { node, queue, used_share, first }).on_node(node).weighing(weight)
        }
        Decision::Step { node, app, step } => {
            Record { app, node, weight: Weight::Routine, ..record(Fact::Scheduling { node, app, step }) }
        }
        Decision::Blocked { node, app, limit } => {
            let weight = match limit {
                Limit::Stale(_) => Weight::Detail,
                _ if !known.insert(app, &limit, cluster.scale.calculator) => Weight::Routine,
                Limit::LocalityWait { .. }
                | Limit::LocalityDelay { .. }
                | Limit::NoRoom { .. }
                | Limit::StrictLocality => Weight::Detail,
                _ => Weight::Key,
            };
            let limit = ReachedLimit::new(limit, cluster.scale);
            Record { app, node, weight, ..record(Fact::Blocked { node, app, limit }) }
        }
        Decision::Allocated { container, node, size, locality } => {
            known.forget(container.app());
            let fact = Fact::Allocated { container, node, size, locality, is_am: awaits_am(container.app()) };
            record(fact).sent_by(Part::SchedulerQueue).of_container(container).on_node(node)
        }
        Decision::Reserved { container, node, size } => record(Fact::Reserved { container, node, size })
            .sent_by(Part::SchedulerQueue)
            .of_container(container)
            .on_node(node),
        Decision::Unreserved { container, node } => {
            record(Fact::Unreserved { container, node }).of_container(container).on_node(node)
        }
    }
}

fn places_something(entry: &Entry) -> bool {
    matches!(entry.what, Occurrence::Inside(Note::Decision(Decision::Allocated { .. } | Decision::Reserved { .. })))
}
