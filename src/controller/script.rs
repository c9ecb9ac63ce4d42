//! What the element's attributes and methods do.

use super::page::Page;
use super::{Command, ScriptCall};
use crate::config::Origin;
use crate::link::{self, Link};
use crate::playback::{Lines, Selection, Stride};
use crate::scenario::{FileSpec, Scenario};

impl Page {
    /// Returns why the call was refused, if it was. The page shows a refusal of files or a link as well.
    pub(super) fn obey(&mut self, call: ScriptCall, is_touched: bool) -> Result<(), String> {
        self.take_wanted_value();
        let (earlier, is_theme) = (self.notice.take_if(|notice| notice.is_error), matches!(call, ScriptCall::Theme(_)));
        let outcome = self.carry_out(call);
        if let Some(refusal) = self.notice.as_ref().filter(|notice| notice.is_error) {
            return Err(refusal.details.join("\n"));
        }
        // The full playground's refusal of its address stays until the user has seen it.
        let is_unseen = !is_touched && !self.mode.is_embedded();
        if self.notice.is_none() && (is_unseen || is_theme || self.mode.is_blank) {
            self.notice = earlier;
        }
        outcome
    }

    /// Nothing is left of what other attributes had chosen.
    fn open_attributes(&mut self, fragment: &str, files: Vec<(String, String)>, source: &str) {
        (self.selection, self.machine) = (None, None);
        self.partition.clear();
        let has_opened = self.follow(Link::parse(source, fragment), files, source);
        self.forget_arrival();
        self.blank_unless(has_opened);
    }

    fn blank_unless(&mut self, has_opened: bool) {
        self.mode.is_blank = !has_opened && self.mode.is_embedded();
        if self.mode.is_blank {
            self.retitle_for_figure();
        }
    }

    fn select_for_script(&mut self, text: Option<String>) -> Result<(), String> {
        let selection: Option<Selection> = text.filter(|text| !text.is_empty()).map(|text| text.parse()).transpose()?;
        if let Some(selection) = selection.as_ref().filter(|selection| !selection.may_be_in(&self.world().plan)) {
            return Err(format!("the scenario has no `{selection}`"));
        }
        self.select(selection);
        Ok(())
    }

    fn carry_out(&mut self, call: ScriptCall) -> Result<(), String> {
        match call {
            ScriptCall::Open { source, fragment, files, is_first: true } => {
                self.open_attributes(&fragment, files, &source)
            }
            ScriptCall::Open { source, fragment, files, is_first: false } => {
                let has_opened = self.follow(Link::parse(&source, &fragment), files, &source);
                self.mode.is_blank &= !has_opened;
            }
            ScriptCall::Resume { wanted, fallback, is_first } => self.resume(wanted, fallback, is_first),
            ScriptCall::Refuse(why) => {
                self.complain(Origin::new("<yarn-playground>").problem(why).into());
                self.blank_unless(false);
            }
            ScriptCall::Step(stride) => self.handle(step_command(&stride)?),
            ScriptCall::Play => self.handle(Command::Play),
            ScriptCall::Pause => self.handle(Command::Pause),
            ScriptCall::Seek(moment) => self.handle(Command::Seek(moment.parse()?)),
            ScriptCall::Select(selection) => self.select_for_script(selection)?,
            ScriptCall::Set(path, value) => self.turn(path, value).map_err(|problems| problems.to_string())?,
            ScriptCall::Theme(theme) => self.is_dark = link::is_dark(theme.as_deref().unwrap_or("auto"))?,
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
