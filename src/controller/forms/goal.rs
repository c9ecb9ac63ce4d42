//! Adding a goal: one condition on some applications.

use indexmap::IndexSet;

use super::input::{span, whole};
use super::{Field, Form, FormOutcome, Input, Section, Sheet};
use crate::scenario::{Expectation, TimeOfDay};
use crate::sim::World;

const MAX_CHOICES: usize = 200;
const CONDITIONS: &[(&str, &str)] = &[
    ("starts_within", "Each starts within"),
    ("ends_within", "Each succeeds within"),
    ("ends_by", "Each succeeds by the time of day"),
    ("mean_wait_within", "On average they start within"),
    ("max_preempted", "They lose to preemption at most"),
];

pub struct GoalForm;

impl Form for GoalForm {
    fn sheet(&self, input: &Input, world: &World) -> Sheet {
        let apps: IndexSet<_> = world.jobs.iter().map(|job| &job.plan.base_name).collect();
        let apps = apps.into_iter().take(MAX_CHOICES).map(|name| (format!("app:{name}"), name.to_string()));
        let queues = world.queues().into_iter().skip(1).take(MAX_CHOICES);
        let queues = queues.map(|queue| (format!("queue:{}", queue.path), format!("Those in {}", queue.path)));
        let subjects: Vec<_> =
            [(String::new(), "All applications".into())].into_iter().chain(apps).chain(queues).collect();
        let subjects: Vec<_> = subjects.iter().map(|(value, label)| (value.as_str(), label.as_str())).collect();
        let mut fields = vec![
            Field::select("subject", "Of", "", &subjects).wide(),
            Field::select("condition", "Condition", CONDITIONS[0].0, CONDITIONS),
        ];
        match input.get("condition") {
            "ends_by" => fields.extend([
                Field::text("time", "Time of day", "06:00"),
                Field::text("clock", "The run begins at", world.plan.scenario.clock.unwrap_or_default()),
            ]),
            "max_preempted" => fields.push(Field::text("count", "Containers", 0)),
            _ => fields.push(Field::text("limit", "Time", "1m").hint("It counts from each one’s submission.")),
        }
        Sheet::new("Add a goal", "Add", vec![Section::open("", fields)])
    }

    fn change(&self, input: &mut Input, world: &World) -> Option<FormOutcome> {
        let named = |kind| input.get("subject").strip_prefix(kind).map(String::from);
        let mut goal = Expectation { app: named("app:"), queue: named("queue:"), ..Expectation::default() };
        let mut scenario = world.plan.scenario.draft();
        match input.get("condition") {
            "starts_within" => goal.starts_within = Some(input.required("limit", span)),
            "ends_within" => goal.ends_within = Some(input.required("limit", span)),
            "mean_wait_within" => goal.mean_wait_within = Some(input.required("limit", span)),
            "max_preempted" => goal.max_preempted = Some(input.required("count", whole)),
            _ => {
                goal.ends_by = Some(input.required("time", TimeOfDay::parse));
                scenario.clock = Some(input.required("clock", TimeOfDay::parse));
            }
        }
        scenario.expect.push(goal);
        Some(FormOutcome::Question(Box::new(scenario)))
    }
}
