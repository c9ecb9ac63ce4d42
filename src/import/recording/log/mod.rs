//! A ResourceManager's log, as a night that can be run again: nodes, applications, containers, moves and lost nodes.

mod apps;
mod extract;
mod history;
mod line;
mod nodes;

pub use extract::{LogExtract, Oversize};

use super::printouts::Located;
use super::{RecordProblem, Recording, RecordingNote};
use crate::config::{Properties, SCHEDULER_CLASS};
use crate::model::Millis;
use crate::scenario::{Action, ActionKind, Configuration, MAX_APPS, MAX_NODES, Span};
use history::History;
use line::Line;

pub fn is_of_use(line: &str) -> bool {
    History::default().read(&Line::of(line))
}

pub fn first_log_time(text: &str) -> Option<Millis> {
    text.lines().find_map(|line| Line::of(line).time)
}

impl Recording {
    /// Several files may be parts of one log, so nothing is made of the lines until [`Self::finish_log`].
    pub(super) fn add_log(&mut self, text: &str) -> Result<(), Located> {
        let history = &mut self.log.get_or_insert_default().0;
        for (number, line) in (1..).zip(text.lines()) {
            history.read(&Line::of(line));
            if history.apps.len() > MAX_APPS {
                return Err((number, RecordProblem::TooManyApps));
            } else if history.hosts.len() > MAX_NODES {
                return Err((number, RecordProblem::TooManyNodes));
            }
        }
        Ok(())
    }

    pub(super) fn finish_log(&mut self, keys: &Properties) -> Result<(), RecordProblem> {
        let Some(Log(history)) = self.log.take() else { return Ok(()) };
        self.add_logged_nodes(&history);
        history.apps.iter().try_for_each(|(id, app)| self.add_logged_app(id, app, &history, keys))?;
        self.defaults.extend(history.is_fair.then(|| (SCHEDULER_CLASS.into(), Configuration::scheduler_class("fair"))));
        self.has_local_times = history.start.is_some();
        self.shares = history.shares;
        self.note(RecordingNote::LogInPart);
        if history.apps.len() == 1 {
            self.note(RecordingNote::LogOfOneApp);
        }
        Ok(())
    }

    fn add_action(&mut self, time: Millis, kind: ActionKind) {
        self.actions.push(Action { at: Span(time), after_calls: 0, kind });
    }
}

/// The lines that have been read so far.
#[derive(Default)]
pub struct Log(History);
