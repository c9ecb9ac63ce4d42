//! Reserving a part of a plan queue for a time to come.

use super::input::{at_least_one, memory, span, whole};
use super::{Field, Form, FormOutcome, Input, Section, Sheet};
use crate::model::{Text, units};
use crate::scenario::{Action, ActionKind, ReservationSpec, ReservedStageSpec, Span};
use crate::sim::World;

/// With the path of the reservable queue.
pub struct ReserveForm(pub Text);

impl Form for ReserveForm {
    fn sheet(&self, _: &Input, world: &World) -> Sheet {
        let is_free = |name: &String| world.plan.scenario.reservations().all(|(_, spec)| spec.name != *name);
        let name = (1..).map(|number| format!("slot{number}")).find(is_free).unwrap_or_default();
        let in_minutes = |minutes: u64| units::duration((world.now / 60_000 + minutes) * 60_000);
        let fields = vec![
            Field::text("name", "Name", name).hint("An application names it to run in it."),
            Field::text("user", "User", "alice"),
            Field::text("count", "Containers", 4),
            Field::text("memory", "Memory each", "1 GB"),
            Field::text("vcores", "Vcores each", 1),
            Field::text("duration", "Each for", "1m"),
            Field::text("gang", "At the same time", 4).hint("At least so many run together."),
            Field::text("arrival", "Not before", in_minutes(1)).hint("From the start of the run"),
            Field::text("deadline", "Done by", in_minutes(3)),
        ];
        let sections = vec![Section::open("", fields), Section::when(world.now > 0)];
        Sheet::new(format!("Reserve in {}", self.0), "Reserve", sections)
    }

    fn change(&self, input: &mut Input, world: &World) -> Option<FormOutcome> {
        let stage = ReservedStageSpec {
            count: input.required("count", at_least_one),
            memory: input.required("memory", memory),
            vcores: input.required("vcores", whole),
            resources: Default::default(),
            duration: input.required("duration", span),
            gang: input.required("gang", at_least_one),
        };
        let spec = ReservationSpec {
            name: input.required("name", |text| Ok(text.into())),
            queue: self.0.to_string(),
            user: input.required("user", |text| Ok(text.into())),
            arrival: input.required("arrival", span),
            deadline: input.required("deadline", span),
            interpreter: Default::default(),
            stages: vec![stage],
        };
        let (title, kind) = (format!("Added the reservation {}.", spec.name), ActionKind::Reserve(Box::new(spec)));
        if input.is_now() {
            return Some(FormOutcome::Now(kind));
        }
        let mut scenario = world.plan.scenario.draft();
        scenario.actions.push(Action { at: Span(0), after_calls: 0, kind });
        Some(FormOutcome::set_up(scenario, title))
    }
}
