//! Taking nodes out of service, now or at another time.

use super::input::span;
use super::{Field, Form, FormOutcome, Input, Section, Sheet};
use crate::model::{Text, units};
use crate::scenario::{Action, ActionKind, Duration, Span, TimeOfDay};
use crate::sim::World;

/// With the nodes that have been chosen so far.
pub struct DrainForm(pub Vec<Text>);

const TIMEOUT_KEY: &str = "yarn.resourcemanager.nodemanager-graceful-decommission-timeout-secs";

impl Form for DrainForm {
    fn acts(&self, _: &Input) -> bool {
        true
    }

    fn sheet(&self, input: &Input, world: &World) -> Sheet {
        let times = if world.plan.scenario.clock.is_some() {
            "Such as 02:00, or 30m from the start"
        } else {
            "Such as 30m from the start. For a time of day, set the clock in Settings."
        };
        let mut fields = vec![
            Field::text("nodes", "Nodes", self.0.join(", ")).hint("Names, racks, or a range such as n1..n20").wide(),
            Field::optional("at", "At", None::<&str>, "now").hint(times),
        ];
        if !input.is_checked("forced") {
            let usual = Duration(u64::try_from(world.plan.settings.decommission_timeout).ok().map(|it| it * 1000));
            let hint = format!("What still runs then is lost. 10m, or forever ({TIMEOUT_KEY})");
            fields.push(Field::optional("timeout", "Wait at most", None::<&str>, &usual.to_string()).hint(hint));
        }
        fields.push(Field::check("forced", "Shut down at once", false));
        Sheet::new("Drain nodes", "Drain", vec![Section::open("", fields)])
    }

    fn change(&self, input: &mut Input, world: &World) -> Option<FormOutcome> {
        let (nodes, timeout) = (input.list("nodes"), input.optional("timeout", Duration::parse));
        let kind = ActionKind::Decommission { nodes, timeout, forced: input.is_checked("forced") };
        let at = match (world.plan.scenario.clock, TimeOfDay::parse(input.get("at"))) {
            (Some(clock), Ok(time)) => Some(Span(clock.until(time))),
            _ => input.optional("at", span),
        };
        let Some(at) = at else { return Some(FormOutcome::Now(kind)) };
        let mut scenario = world.plan.scenario.draft();
        scenario.actions.push(Action { at, after_calls: 0, kind });
        Some(FormOutcome::set_up(scenario, format!("The nodes are drained {} into the run.", units::duration(at.0))))
    }
}
