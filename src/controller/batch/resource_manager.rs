//! The ResourceManager alone, taking the oracle's calls.

use crate::model::Note;
use crate::rm::{Call, ResourceManager, wire};
use crate::scheduler::Inquiry;
use crate::text::Words;

#[derive(Default)]
pub struct BareResourceManager(ResourceManager);

pub struct ParsedCall(Call);

impl ParsedCall {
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
