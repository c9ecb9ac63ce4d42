//! The ResourceManager alone, taking the oracle's calls.

use std::sync::Arc;

use super::steps::Step;
use crate::config::Release;
use crate::model::Note;
use crate::rm::{Call, ResourceManager, wire};
use crate::scenario::{Plan, Scenario};
use crate::scheduler::Inquiry;
use crate::sim::{Actor, Entry, Occurrence, World};
use crate::text::Words;
use crate::trace::Tracer;

#[derive(Default)]
pub struct BareResourceManager(ResourceManager);

pub struct ParsedCall(Call);

impl ParsedCall {
    /// A `start` that names no release gets this one.
    pub fn on_release(mut self, release: Option<Release>) -> Self {
        if let Call::Start(start) = &mut self.0 {
            start.hadoop = start.hadoop.or(release);
        }
        self
    }

    pub fn is_start(&self) -> bool {
        matches!(self.0, Call::Start(_))
    }
}

impl BareResourceManager {
    /// Reads a line of JSON.
    pub fn parse(&mut self, line: &str) -> serde_json::Result<ParsedCall> {
        wire::read_call(line, &mut self.0.kernel.names).map(ParsedCall)
    }

    /// Makes the call, and returns the answer as a line of JSON. Only a watched call's has its events and transitions.
    pub fn answer(&mut self, call: &ParsedCall, is_watched: bool) -> String {
        wire::exchange(&mut self.0, &call.0, is_watched).answer.to_string()
    }

    /// The answer to a watched call, with Hadoop's log, its exception, and each application's diagnostics.
    pub fn answer_in_words(&mut self, call: &ParsedCall) -> String {
        let wire::Exchange { mut answer, refusal, notes } = wire::exchange(&mut self.0, &call.0, true);
        let (rm, words) = (&self.0, Words::new(&self.0).hadoop());
        let lines = notes.iter().flat_map(|note| match note {
            Note::Logged(statement) => words.lines_of(statement),
            _ => Vec::new(),
        });
        answer["log"] = lines.map(|line| line.written_at(rm.kernel.now)).collect();
        if let Some(message) = refusal.and_then(|refusal| refusal.message) {
            answer["exception"] = words.exception(&message).into();
        }
        let mut inquiry = Inquiry::new(&rm.scheduler, &rm.kernel);
        let diagnostics = rm.apps.keys().filter_map(|&app| Some((app, rm.diagnostics(app, &mut inquiry)?)));
        answer["diagnostics"] = diagnostics.map(|(app, it)| (app.to_string(), words.diagnostics(&it))).collect();
        answer.to_string()
    }

    /// Makes the call with all that follows from it, and says no more than why it was refused.
    pub fn make(&mut self, call: &ParsedCall) -> Result<(), String> {
        self.0.call(&call.0).map_err(|refusal| refusal.to_string())?;
        self.0.drain_events();
        self.0.launcher_events.clear();
        Ok(())
    }

    /// How many containers have been allocated or reserved since the start.
    pub fn containers(&self) -> u64 {
        self.0.scheduler.cluster.allocations + self.0.scheduler.cluster.reservations
    }
}

/// The same, telling its steps instead of its answers. A tracer reads a world, so the ResourceManager sits in an empty
/// one, which is never stepped.
pub struct TracedResourceManager {
    world: World,
    tracer: Tracer,
}

impl Default for TracedResourceManager {
    fn default() -> Self {
        let scenario = Scenario::parse("rm", "version = 1").expect("an empty scenario is valid");
        let mut world = World::new(Arc::new(Plan::new(scenario).expect("an empty scenario is valid")));
        world.watch(true);
        Self { world, tracer: Tracer::default() }
    }
}

impl TracedResourceManager {
    pub fn parse(&mut self, line: &str) -> serde_json::Result<ParsedCall> {
        wire::read_call(line, &mut self.world.rm.kernel.names).map(ParsedCall)
    }

    /// Makes the call, and returns a line of JSON: a list of steps for the call, and one for each event that follows.
    pub fn steps(&mut self, ParsedCall(call): &ParsedCall) -> String {
        let answer = self.world.rm.call(call);
        let made = Occurrence::Call(Actor::Administrator, call.clone());
        let mut units = vec![self.take_steps(Some(made), Some(Occurrence::Answer(Actor::Administrator, answer)))];
        while self.world.rm.dispatch(1) > 0 {
            units.push(self.take_steps(None, None));
        }
        self.world.rm.launcher_events.clear();
        serde_json::to_string(&units).expect("a step has only text for keys")
    }

    fn take_steps(&mut self, before: Option<Occurrence>, after: Option<Occurrence>) -> Vec<Step> {
        let kernel = &mut self.world.rm.kernel;
        let inside = kernel.take_notes().into_iter().map(Occurrence::Inside);
        let entries: Vec<_> =
            before.into_iter().chain(inside).chain(after).map(|what| Entry { time: kernel.now, what }).collect();
        let records = self.tracer.records(&self.world, &entries);
        records.iter().map(|record| Step::new(record, Words::new(&self.world))).collect()
    }
}
