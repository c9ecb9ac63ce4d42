//! The only way in for the page, the command and the public API. Commands go in, and views in the user's words come
//! out. Nothing here knows the DOM, files or threads, so all of it is tested natively.

pub mod batch;
pub mod catalog;
mod command;
mod examples;
pub mod forms;
mod hadoop;
mod jobs;
mod pace;
mod page;
mod protocol;
mod script;
mod state;
#[cfg(test)]
mod tests;
pub mod views;

use std::sync::Arc;

pub use command::{
    Baseline, Command, Download, GivenFile, LogFilter, NodeAction, Opening, StorageNews, TableCommand, Unsaved,
};
pub use jobs::Job;
pub use protocol::{Effect, Outcome, PageUpdate, Request, ScriptCall, Setup};
pub use script::files_named_by;
use state::event_of;

// The plain values that commands and views are made of.
pub use crate::config::text::MAX_FILE_BYTES;
pub use crate::config::xml::{escaped, without_forbidden_characters};
pub use crate::import::LogExtract;
pub use crate::link::FigureControl;
pub use crate::model::{ContainerId, Millis, Text, units};
pub use crate::playback::{Lanes, Lines, Moment, Pane, Selection, Speed, Stride};
pub use crate::scenario::Certainty;
use crate::scenario::Plan;
pub use crate::text::{ChecklistItem, VerdictKind, VerdictLine, glossary};
pub use crate::trace::{Part, Weight};
use pace::{Activity, Pace};
use page::Page;
use protocol::{Answer, Update};
use views::Region;

/// One playground, as seen from the page's thread: it takes [`Request`]s, and works when it is given time.
pub struct Controller {
    page: Page,
    pace: Pace,
    /// What the page has been sent so far.
    sent: Sent,
    /// The ids of the scripts' calls that wait for the run to get somewhere.
    waiting: Vec<u32>,
    answers: Vec<Answer>,
    commands_received: u32,
    /// Whether the user has done anything that is worth keeping.
    is_touched: bool,
    /// Whether she has done so since the last update.
    has_new_work: bool,
}

#[derive(Default)]
struct Sent {
    regions: Vec<Region>,
    state: String,
    plan: Option<Arc<Plan>>,
    commands_done: u32,
}

impl Controller {
    pub fn new(setup: Setup) -> Self {
        Self {
            page: Page::new(setup),
            pace: Pace::default(),
            sent: Sent::default(),
            waiting: Vec::new(),
            answers: Vec::new(),
            commands_received: 0,
            is_touched: false,
            has_new_work: false,
        }
    }

    /// Returns whether [`Self::work`] must come before the next request, which may count on this one's outcome.
    pub fn handle(&mut self, request: Request) -> bool {
        let is_question = matches!(request, Request::User(_) | Request::Script { .. });
        let may_be_overtaken = matches!(&request, Request::User(command) if command.is_part_of_drag());
        if is_question {
            self.pace.note_question();
        }
        match request {
            Request::User(command) => {
                self.commands_received += 1;
                self.is_touched |= command.counts_as_work();
                self.has_new_work |= command.counts_as_work();
                self.page.handle(command);
            }
            Request::Script { id, call } => match self.page.obey(call, self.is_touched) {
                Ok(()) => self.waiting.push(id),
                Err(refusal) => self.answers.push(Answer { id, refusal: Some(refusal) }),
            },
            Request::Progress(progress) => self.page.progress = progress,
            Request::Listen => _ = self.page.playback.heard.get_or_insert_default(),
            Request::SetVisible(is_visible) => self.pace.is_visible = is_visible,
            Request::Drawn => self.pace.is_page_drawing = false,
            Request::Job { id, news } => {
                self.page.hear_from_job(id, news);
                self.pace.note_change();
            }
        }
        is_question && !may_be_overtaken
    }

    /// Works for a few milliseconds. `clock` tells the real time in those.
    pub fn work(&mut self, clock: &dyn Fn() -> f64) -> Outcome {
        if let Some(slice) = self.pace.begin_slice(clock(), self.activity()) {
            let before = (self.page.playback.cursor(), self.activity());
            self.page.work(slice.elapsed, &|| clock() < slice.deadline);
            // A story stands still while its sentence is read.
            if before.1 != Activity::Playing || before != (self.page.playback.cursor(), self.activity()) {
                self.pace.note_change();
            }
        }
        let update = self.pace.begin_update(clock(), self.activity()).then(|| self.update());
        Outcome { update, jobs: self.page.pool.take_orders(), rest: self.pace.rest(clock(), self.activity()) }
    }

    fn activity(&self) -> Activity {
        let playback = &self.page.playback;
        if self.page.is_travelling() {
            Activity::Travelling
        } else if playback.is_hurrying() || (playback.is_playing && playback.survey.stop.is_none()) {
            Activity::Hurrying
        } else if playback.is_playing {
            Activity::Playing
        } else if self.page.is_busy() {
            Activity::Working
        } else if self.page.pool.is_busy() {
            Activity::AwaitingJobs
        } else {
            Activity::Idle
        }
    }

    fn update(&mut self) -> Update {
        let has_arrived = !self.page.is_travelling();
        if has_arrived {
            self.answers.extend(self.waiting.drain(..).map(|id| Answer { id, refusal: None }));
            self.sent.commands_done = self.commands_received;
        }
        let plan = self.page.world().plan.clone();
        let is_new_plan = !self.sent.plan.replace(plan.clone()).is_some_and(|sent| Arc::ptr_eq(&sent, &plan));
        // The moment of a run that moves by itself is kept only when it stops, or the user does something.
        let is_at_rest = has_arrived && !self.page.playback.is_playing;
        let has_new_work = std::mem::take(&mut self.has_new_work);
        if self.is_touched && self.page.is_full() && (is_new_plan || is_at_rest || has_new_work) {
            self.page.keep();
        }
        let heard = self.page.playback.heard.as_mut().map(std::mem::take).unwrap_or_default();
        let page = PageUpdate {
            regions: self.changed_regions(),
            effects: std::mem::take(&mut self.page.effects),
            commands_done: self.sent.commands_done,
        };
        Update {
            page,
            state: self.changed_state(),
            scenario: is_new_plan.then(|| plan.scenario.to_toml()),
            events: heard.iter().map(|logged| event_of(logged, self.page.world())).collect(),
            answers: std::mem::take(&mut self.answers),
        }
    }

    fn changed_regions(&mut self) -> Vec<Region> {
        let regions = views::regions(&self.page);
        let changed = regions.iter().filter(|region| !self.sent.regions.contains(region)).cloned().collect();
        self.sent.regions = regions;
        changed
    }

    fn changed_state(&mut self) -> Option<String> {
        let state = serde_json::to_string(&state::state_of(&self.page.playback)).expect("a state is plain data");
        if state == self.sent.state {
            return None;
        }
        self.sent.state.clone_from(&state);
        Some(state)
    }
}
