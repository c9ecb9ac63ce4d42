//! What Hadoop would say of a world's applications and actions.

use crate::scenario::ActionKind;
use crate::scheduler::Inquiry;
use crate::sim::{Job, RefusedAction, World};
use crate::text::{Words, hadoop};

/// Gives the diagnostics of any number of jobs at one moment, and shares the work between them.
pub struct Reporter<'a> {
    world: &'a World,
    inquiry: Inquiry<'a>,
}

impl<'a> Reporter<'a> {
    pub fn new(world: &'a World) -> Self {
        Self { world, inquiry: Inquiry::new(&world.rm.scheduler, &world.rm.kernel) }
    }

    /// `None` if Hadoop says nothing, or what it says is not modelled.
    pub fn diagnostics(&mut self, job: &Job) -> Option<String> {
        let diagnostics = self.world.rm.diagnostics(job.app?, &mut self.inquiry)?;
        Some(Words::new(self.world).hadoop().diagnostics(&diagnostics)).filter(|text| !text.is_empty())
    }
}

/// The exception with which Hadoop has refused an action or a call.
pub fn exception(world: &World, refusal: &RefusedAction) -> Option<String> {
    Some(Words::new(world).hadoop().exception(refusal.exception.as_ref()?))
}

/// The `yarn` command for an action. An application has an id only once `world` has had it submitted.
pub fn command(world: &World, action: &ActionKind) -> Option<String> {
    hadoop::command_of_action(action, |name| world.find_job(name)?.app)
}
