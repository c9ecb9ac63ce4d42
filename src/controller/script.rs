//! What the element's attributes and methods do, and what scripts are told.

use super::page::Page;
use super::protocol::YarnState;
use super::{Command, ScriptCall, YarnEvent};
use crate::config::Origin;
use crate::link::Link;
use crate::playback::{Lines, Logged, Playback, Stride};
use crate::scenario::{FileSpec, Scenario};
use crate::sim::{Stop, World};
use crate::text::Words;
use crate::trace::Weight;

impl Page {
    /// Returns why the call was refused, if it was. The page shows a refusal of files or a link as well.
    pub(super) fn obey(&mut self, call: ScriptCall, is_touched: bool) -> Result<(), String> {
        let earlier = self.notice.take_if(|notice| notice.is_error);
        let outcome = self.carry_out(call);
        if let Some(refusal) = self.notice.as_ref().filter(|notice| notice.is_error) {
            return Err(refusal.details.join("\n"));
        }
        // The full playground's refusal of its address stays until the user has seen it.
        if self.notice.is_none() && !is_touched && !self.mode.is_embedded() {
            self.notice = earlier;
        }
        outcome
    }

    fn carry_out(&mut self, call: ScriptCall) -> Result<(), String> {
        match call {
            ScriptCall::Open { source, fragment, files, is_first } => {
                self.follow(Link::parse(&source, &fragment), files, &source);
                if is_first {
                    self.forget_arrival();
                }
            }
            ScriptCall::Resume { wanted, fallback, is_first } => self.resume(wanted, fallback, is_first),
            ScriptCall::Refuse(why) => self.complain(Origin::new("<yarn-playground>").problem(why).into()),
            ScriptCall::Step(stride) => self.handle(step_command(&stride)?),
            ScriptCall::Play => self.handle(Command::Play),
            ScriptCall::Pause => self.handle(Command::Pause),
            ScriptCall::Seek(moment) => self.handle(Command::Seek(moment.parse()?)),
            ScriptCall::Select(selection) => {
                let selection = selection.filter(|text| !text.is_empty()).map(|text| text.parse()).transpose()?;
                self.handle(Command::Select(selection));
            }
            ScriptCall::Theme(theme) => {
                let chosen = theme.filter(|theme| theme == "light" || theme == "dark");
                self.handle(Command::SetDark(chosen.map(|theme| theme == "dark")));
            }
        }
        Ok(())
    }
}

fn step_command(stride: &str) -> Result<Command, String> {
    match stride {
        "event" => Ok(Command::Stride(Stride::Event)),
        "heartbeat" => Ok(Command::Stride(Stride::Heartbeat)),
        "allocate" => Ok(Command::Stride(Stride::Allocate)),
        "second" => Ok(Command::Stride(Stride::Second)),
        "back" => Ok(Command::StepBack(Lines::All)),
        _ => Err(format!("`{stride}` is not one of event, heartbeat, allocate, second, back")),
    }
}

/// The files that a scenario names beside itself, which the element has to fetch.
pub fn files_named_by(text: &str) -> Vec<String> {
    let files = Scenario::parse("", text).map(|scenario| scenario.config.files).unwrap_or_default();
    files.into_iter().filter_map(|file| if let FileSpec::Path(name) = file { Some(name) } else { None }).collect()
}

pub(super) fn state_of(playback: &Playback) -> YarnState {
    let world = playback.world();
    let summary = world.summary(Stop::Time);
    let last_line = || playback.standstill().and(playback.recent_lines(playback.position()).next());
    YarnState {
        time_ms: summary.time_ms,
        moment: playback.moment().to_string(),
        playing: playback.is_playing,
        ended: world.has_ended(),
        containers: summary.containers,
        apps: summary.apps,
        refusals: summary.refusals,
        event: playback.shown().or_else(last_line).map(|logged| event_of(logged, world)),
    }
}

pub fn event_of(logged: &Logged, world: &World) -> YarnEvent {
    let (record, words) = (&logged.record, Words::new(world));
    YarnEvent {
        time_ms: record.time,
        moment: logged.moment().to_string(),
        name: record.fact.name().into(),
        text: words.fact(&record.fact),
        routine: record.weight == Weight::Routine,
        app: record.app.map(|app| words.app(app)),
        node: record.node.map(|node| words.place(node).to_owned()),
    }
}
