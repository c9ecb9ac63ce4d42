//! Places in a run: the [`Position`] that playback counts in, and the [`Moment`] that links and programs write.

use std::fmt;
use std::str::FromStr;

use serde_with::{DeserializeFromStr, SerializeDisplay};

use crate::model::{Millis, Text, units};

/// A place in a run, by counting. It holds for one build only, since the next may record more of each step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub time: Millis,
    /// How many calls have been made in this instant.
    pub call: u32,
    /// How many steps the world has taken since that call began.
    pub step: u32,
    /// How many of the last step's lines have been shown.
    pub line: u32,
}

impl Position {
    /// Before anything of that instant has happened.
    pub fn start_of(time: Millis) -> Self {
        Self { time, ..Self::default() }
    }

    /// After everything of that instant has happened.
    pub fn end_of(time: Millis) -> Self {
        Self { time, call: u32::MAX, step: u32::MAX, line: u32::MAX }
    }
}

/// A place in a run, by name. It stays on its event when a later release records more of each step.
#[derive(Clone, Debug, PartialEq, SerializeDisplay, DeserializeFromStr)]
pub struct Moment {
    pub time: Millis,
    pub mark: Mark,
}

/// A place within an instant.
#[derive(Clone, Debug, PartialEq)]
pub enum Mark {
    /// `30s`: after all that happens in the instant.
    End,
    /// `30s/2/s4`: the fourth step of the second call has been taken, and nothing of it has been shown.
    Step { call: u32, step: u32 },
    /// `30s/2/s4.allocated.2`: the second fact of that kind in that step. The number is left out for the first.
    Fact { call: u32, step: u32, name: Text, occurrence: u32 },
    /// `30s/2/5`: the fifth line of the second call, counting only the kinds of line that links of `v=1` began with.
    Line { call: u32, number: u32 },
}

impl Moment {
    /// Before the ResourceManager has started, and so before every line.
    pub const START: Self = Self { time: 0, mark: Mark::Step { call: 0, step: 0 } };

    pub fn end_of(time: Millis) -> Self {
        Self { time, mark: Mark::End }
    }
}

impl fmt::Display for Moment {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}ms", self.time)?;
        match &self.mark {
            Mark::End => Ok(()),
            Mark::Step { call, step } => write!(f, "/{call}/s{step}"),
            Mark::Fact { call, step, name, occurrence: 1 } => write!(f, "/{call}/s{step}.{name}"),
            Mark::Fact { call, step, name, occurrence } => write!(f, "/{call}/s{step}.{name}.{occurrence}"),
            Mark::Line { call, number } => write!(f, "/{call}/{number}"),
        }
    }
}

impl FromStr for Moment {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let Some((time, mark)) = text.split_once('/') else { return units::parse_duration(text).map(Self::end_of) };
        let time = units::parse_duration(time)?;
        let mark = parse_mark(mark).ok_or_else(|| format!("`{text}` is not a moment; write 30s, or 30s/2/s5"))?;
        Ok(Self { time, mark })
    }
}

fn parse_mark(text: &str) -> Option<Mark> {
    let Some((call, rest)) = text.split_once('/') else {
        return Some(Mark::Line { call: text.parse().ok()?, number: u32::MAX });
    };
    let call = call.parse().ok()?;
    let Some(rest) = rest.strip_prefix('s') else { return Some(Mark::Line { call, number: rest.parse().ok()? }) };
    let Some((step, fact)) = rest.split_once('.') else { return Some(Mark::Step { call, step: rest.parse().ok()? }) };
    let (name, occurrence) = fact.split_once('.').unwrap_or((fact, "1"));
    Some(Mark::Fact { call, step: step.parse().ok()?, name: name.into(), occurrence: occurrence.parse().ok()? })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_is_written_as_it_is_read() {
        for text in ["30ms", "30ms/2/5", "30ms/2/s4", "30ms/2/s4.allocated", "30ms/2/s4.allocated.2"] {
            assert_eq!(text.parse::<Moment>().unwrap().to_string(), text);
        }
        for text in ["30ms/", "30ms/x/1", "30ms/2/s", "30ms/2/s4.allocated.x", "30ms/2/5/1", "soon"] {
            assert!(text.parse::<Moment>().is_err(), "{text}");
        }
    }
}
