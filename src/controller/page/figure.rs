//! A figure: which parts of the page it has, and the range of time that it keeps to.

use super::Page;
use crate::config::{Origin, Problem};
use crate::link::{FigureControl, FigureSettings};
use crate::playback::{Cue, Lines, Moment, Pane, Selection};
use crate::trace::Machine;

/// How the element sits in its document.
#[derive(Clone, Default, PartialEq)]
pub struct Mode {
    /// The regions to show; `None` for the full playground.
    pub views: Option<Vec<Pane>>,
    pub figure: FigureSettings,
    pub is_readonly: bool,
    /// An embedded playground that fills the window for now.
    pub is_expanded: bool,
    /// A figure whose attributes were refused has nothing to show but why.
    pub is_blank: bool,
    /// Where the full playground is, if anywhere.
    pub home: Option<String>,
}

impl Mode {
    pub fn is_embedded(&self) -> bool {
        self.views.is_some() && !self.is_expanded
    }

    pub fn shows(&self, pane: Pane) -> bool {
        self.is_expanded || self.views.as_ref().is_none_or(|views| views.contains(&pane))
    }
}

impl Page {
    /// What the author has asked for, as far as it holds. It does not in the window, nor in a lesson.
    pub fn figure(&self) -> Option<&FigureSettings> {
        (self.mode.is_embedded() && self.study.is_none()).then_some(&self.mode.figure)
    }

    /// The controls of a bare figure.
    pub fn controls(&self) -> Option<&[FigureControl]> {
        self.figure()?.controls.as_deref()
    }

    pub fn can_edit(&self) -> bool {
        (!self.mode.is_readonly || self.mode.is_expanded) && self.controls().is_none()
    }

    /// Whether the user has something that a bare figure has only on request.
    pub fn offers(&self, control: FigureControl) -> bool {
        self.controls().map_or(self.can_edit(), |controls| controls.contains(&control))
    }

    /// A bare figure without an inspector keeps to its author's subject.
    pub fn is_selection_pinned(&self) -> bool {
        self.controls().is_some() && !self.mode.shows(Pane::Inspector)
    }

    /// The lines that stepping and playing stop at. A state machine that stands alone has only its own changes to show.
    pub fn lines(&self) -> Lines {
        if self.controls().is_none() || self.tab != Pane::Machines {
            return self.tab.lines();
        }
        let machine = self.pinned_machine();
        let job = self.selection.as_ref().and_then(|selection| selection.job(self.world()));
        let app =
            job.and_then(|name| self.playback.survey.world.find_job(&name)?.app).filter(|_| machine != Machine::Node);
        let container = if let (Some(Selection::Container(id)), Machine::Container) = (&self.selection, machine) {
            Some(*id)
        } else {
            None
        };
        Lines::Changes { machine, app: app.map(|app| app.0), container }
    }

    pub fn pinned_machine(&self) -> Machine {
        self.machine.unwrap_or(match self.selection {
            Some(Selection::Container(_)) => Machine::Container,
            Some(Selection::Node(_)) => Machine::Node,
            _ => Machine::Application,
        })
    }

    /// Sets off for where the figure opens, and says what is wrong with settings that only its scenario can tell of.
    pub(super) fn begin_figure(&mut self, source: &str) -> Result<(), Problem> {
        let Some(figure) = self.figure().cloned() else { return Ok(()) };
        self.playback.speed = figure.speed.unwrap_or(self.playback.speed);
        if let Some(selection) = self.selection.take_if(|it| !it.may_be_in(&self.playback.world().plan)) {
            return Err(Origin::new(source).problem(format!("the scenario has no `{selection}`")).about("select"));
        }
        let (Some(state), machine) = (figure.until, self.pinned_machine()) else { return Ok(()) };
        if !machine.states().contains(&&*state) {
            let why = format!("`{state}` is not one of {}", machine.states().join(", "));
            return Err(Origin::new(source).problem(why).about("until"));
        }
        let mut cue = Cue { changes: Some(machine), becomes: Some(state), ..Cue::default() };
        match &self.selection {
            Some(Selection::Job(name)) => cue.app = Some(name.to_string()),
            Some(Selection::Node(name)) => cue.node = Some(name.to_string()),
            Some(Selection::Container(id)) => cue.container = Some(*id),
            _ => {}
        }
        self.playback.run_until(cue);
        Ok(())
    }

    pub fn is_at_end_of_range(&self) -> bool {
        self.figure().and_then(|figure| figure.to).is_some_and(|to| self.world().now >= to)
    }

    /// Brings a run that has left the figure's range back to its edge.
    pub(super) fn keep_to_range(&mut self) {
        let Some(figure) = self.figure().filter(|_| !self.playback.is_travelling()) else { return };
        let (now, was_playing) = (self.world().now, self.playback.is_playing);
        match (figure.from, figure.to) {
            (Some(from), _) if now < from => {
                self.playback.seek(Moment::end_of(from));
                self.playback.is_playing = was_playing;
            }
            (_, Some(to)) if now > to => self.playback.seek(Moment::end_of(to)),
            _ => {}
        }
    }
}
