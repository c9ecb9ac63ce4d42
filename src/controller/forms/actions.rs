//! Actions on a running application that need more than a click.

use super::field::OTHER;
use super::input::{memory, whole};
use super::{Field, Form, FormOutcome, Input, Section, Sheet};
use crate::model::{ContainerId, QueueState, Text, units};
use crate::scenario::{ActionKind, ManualAllocate, ManualAsk};
use crate::scheduler::QueueView;
use crate::sim::World;

pub struct MoveForm(pub Text);
pub struct PriorityForm(pub Text);
pub struct AllocateForm(pub Text);
pub struct ResizeForm(pub ContainerId);

fn user_field() -> Field {
    Field::optional("user", "As user", None::<&str>, "its owner")
}

impl Form for MoveForm {
    fn acts(&self, _: &Input) -> bool {
        true
    }

    fn sheet(&self, input: &Input, world: &World) -> Sheet {
        let present = world.find_job(&self.0).and_then(|job| world.job_status(job)).map(|job_status| job_status.queue);
        let queues = world.queues();
        let can_take_it = |queue: &&QueueView| {
            queue.is_leaf && queue.state == QueueState::Running && Some(&queue.path) != present.as_ref()
        };
        let paths: Vec<_> = queues.iter().filter(can_take_it).map(|queue| (&*queue.path, &*queue.path)).collect();
        let mut options = vec![
            Field::check("fault", "Make the scheduler fail", false)
                .hint("After the store has been written, to see the roll-back."),
            Field::check("legacy", "Take Hadoop 2.6’s route", false)
                .hint("A MOVE event through the dispatcher and the state machine."),
        ];
        if input.is_checked("legacy") || input.is_checked("fault") {
            options.push(Field::prose("Hadoop 3.5.0 has no such call, so this run can no longer be replayed on it."));
        }
        let mut fields =
            Field::pick_or_type("queue", "To queue", paths.first().map_or(OTHER, |path| path.0), &paths, input);
        fields.push(user_field());
        Sheet::new(
            format!("Move {}", self.0),
            "Move",
            vec![Section::open("", fields), Section::open("To compare", options)],
        )
    }

    fn change(&self, input: &mut Input, _: &World) -> Option<FormOutcome> {
        Some(FormOutcome::Now(ActionKind::Move {
            app: self.0.to_string(),
            queue: input.picked_or_typed("queue"),
            user: input.text("user"),
            fault: input.is_checked("fault"),
            hadoop_2_6: input.is_checked("legacy"),
        }))
    }
}

impl Form for PriorityForm {
    fn acts(&self, _: &Input) -> bool {
        true
    }

    fn sheet(&self, _: &Input, world: &World) -> Sheet {
        let app = world.find_job(&self.0).and_then(|job| world.rm.apps.get(&job.app?));
        let priority = Field::text("priority", "Priority", app.map_or(0, |app| app.priority))
            .hint(format!("Higher goes first. This cluster’s highest is {}.", world.rm.settings.max_priority))
            .keyed("yarn.cluster.max-application-priority");
        Sheet::new(format!("Priority of {}", self.0), "Set", vec![Section::open("", vec![priority, user_field()])])
    }

    fn change(&self, input: &mut Input, _: &World) -> Option<FormOutcome> {
        let priority = input.required("priority", whole);
        Some(FormOutcome::Now(ActionKind::SetPriority { app: self.0.to_string(), priority, user: input.text("user") }))
    }
}

impl Form for AllocateForm {
    fn sheet(&self, _: &Input, _: &World) -> Sheet {
        let empty = |id, label, example| Field::optional(id, label, None::<&str>, example);
        let ask = vec![
            empty("count", "Containers", "no change").hint("The new total at this priority, not an addition."),
            Field::text("memory", "Memory each", "2 GB"),
            Field::text("vcores", "Vcores each", 1),
            Field::text("priority", "Priority", 1),
            empty("at", "Node or rack", "anywhere").hint("It counts only beside a total for anywhere."),
            Field::check("strict", "Do not relax to this level", false),
        ];
        let others = vec![
            empty("release", "Release", "1.1.2, 1.1.3"),
            empty("blacklist", "Blacklist", "n1"),
            empty("unblacklist", "Take off the blacklist", "n1"),
        ];
        Sheet::new(
            format!("{}’s next allocate call", self.0),
            "Send",
            vec![Section::open("Ask", ask), Section::open("Give back and avoid", others)],
        )
    }

    fn change(&self, input: &mut Input, _: &World) -> Option<FormOutcome> {
        let ask = input.optional("count", whole).map(|count| ManualAsk {
            count,
            memory: input.required("memory", memory),
            vcores: input.required("vcores", whole),
            priority: input.required("priority", whole),
            at: input.text("at"),
            strict: input.is_checked("strict"),
        });
        let release = input.list("release").into_iter().filter_map(|id| {
            let refuse = |_: &_| input.refuse("release", &format!("“{id}” is not a container; write one like 1.1.2"));
            id.parse::<ContainerId>().inspect_err(refuse).ok()
        });
        let release = release.collect();
        let (blacklist, unblacklist) = (input.list("blacklist"), input.list("unblacklist"));
        let call =
            ManualAllocate { app: self.0.to_string(), ask: ask.into_iter().collect(), release, blacklist, unblacklist };
        Some(FormOutcome::Now(ActionKind::Allocate(Box::new(call))))
    }
}

impl Form for ResizeForm {
    fn sheet(&self, _: &Input, world: &World) -> Sheet {
        let size = world.rm.scheduler.cluster.container(self.0).map(|container| container.size).unwrap_or_default();
        let fields = vec![
            Field::text("memory", "Memory", units::memory(size.memory())),
            Field::text("vcores", "Vcores", size.vcores()),
            Field::prose(
                "The master asks for it in its next allocate call. An increase waits for room on the same node.",
            ),
        ];
        Sheet::new(format!("Resize container {}", self.0), "Ask for it", vec![Section::open("", fields)])
    }

    fn change(&self, input: &mut Input, _: &World) -> Option<FormOutcome> {
        let (memory, vcores) = (input.required("memory", memory), input.optional("vcores", whole));
        Some(FormOutcome::Now(ActionKind::ResizeContainer { container: self.0, memory, vcores }))
    }
}
