//! The settings by which an author cuts a figure down to one idea.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};

use super::words;
use crate::model::{Millis, units};
use crate::playback::Speed;
use crate::trace::{Part, Weight};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct FigureSettings {
    /// With these a figure is _bare_: it has them and its views, and nothing else.
    pub controls: Option<Vec<FigureControl>>,
    /// The range of time that it keeps to.
    pub from: Option<Millis>,
    pub to: Option<Millis>,
    /// The state at whose first showing it opens.
    pub until: Option<String>,
    /// The lanes that a sequence is cut down to; all if there are none.
    pub lanes: Vec<Part>,
    pub speed: Option<Speed>,
}

#[derive(Clone, Copy, Debug, PartialEq, Display, EnumString, VariantArray, Serialize, Deserialize)]
#[strum(serialize_all = "lowercase")]
pub enum FigureControl {
    Play,
    /// Forwards and back, by what the picture can show.
    Step,
    Heartbeat,
    Allocate,
    Second,
    /// The slider.
    Time,
    Knobs,
    /// The marks on the queues' bars can be dragged.
    Guarantees,
    /// The link to the full playground.
    Open,
}

impl FigureControl {
    /// Whether it goes through the run line by line, so that there is a sentence to show.
    pub fn tells(self) -> bool {
        matches!(self, Self::Play | Self::Step | Self::Heartbeat | Self::Allocate | Self::Second)
    }
}

impl FigureSettings {
    /// Returns whether the key is one of these settings.
    pub(super) fn set(&mut self, key: &str, value: &str) -> Result<bool, String> {
        match key {
            "controls" => {
                self.controls =
                    Some(words(value).filter(|&name| name != "none").map(control).collect::<Result<_, _>>()?)
            }
            "from" => self.from = Some(units::parse_duration(value)?),
            "to" => self.to = Some(units::parse_duration(value)?),
            "until" => self.until = Some(value.trim().to_ascii_uppercase()),
            "lanes" => self.lanes = words(value).map(lane).collect::<Result<_, _>>()?,
            "speed" => self.speed = Some(speed(value)?),
            _ => return Ok(false),
        }
        match self.from.zip(self.to) {
            Some((from, to)) if from >= to => Err("`from` must be before `to`".into()),
            _ => Ok(true),
        }
    }

    pub(super) fn settings(&self) -> [(&'static str, Option<String>); 6] {
        let joined = |names: Vec<String>| Some(names.join(" ")).filter(|text| !text.is_empty());
        let controls = |controls: &Vec<_>| {
            joined(controls.iter().map(FigureControl::to_string).collect()).unwrap_or("none".into())
        };
        let speed = |speed| match speed {
            Speed::Story(Weight::Detail) => "steps".into(),
            Speed::Story(_) => "highlights".into(),
            Speed::Clock(rate) => rate.to_string(),
        };
        [
            ("controls", self.controls.as_ref().map(controls)),
            ("from", self.from.map(units::duration)),
            ("to", self.to.map(units::duration)),
            ("until", self.until.clone()),
            ("lanes", joined(self.lanes.iter().map(Part::to_string).collect())),
            ("speed", self.speed.map(speed)),
        ]
    }
}

fn control(name: &str) -> Result<FigureControl, String> {
    name.parse().map_err(|_| {
        let names: Vec<_> = FigureControl::VARIANTS.iter().map(FigureControl::to_string).collect();
        format!("`{name}` is not one of none, {}", names.join(", "))
    })
}

/// By its name on the map, or by the class that a sequence shows for it.
fn lane(name: &str) -> Result<Part, String> {
    let is_it = |part: &Part| part.to_string() == name || part.about().class.eq_ignore_ascii_case(name);
    Part::VARIANTS.iter().copied().find(is_it).ok_or_else(|| {
        let names: Vec<_> = Part::VARIANTS.iter().map(Part::to_string).collect();
        format!("`{name}` is not `class`, `thread`, a class such as RMAppImpl, or one of {}", names.join(", "))
    })
}

fn speed(text: &str) -> Result<Speed, String> {
    match (text, text.trim_end_matches(['x', '×']).parse()) {
        ("steps", _) => Ok(Speed::Story(Weight::Detail)),
        ("highlights", _) => Ok(Speed::Story(Weight::Key)),
        (_, Ok(rate @ 1..=100_000)) => Ok(Speed::Clock(rate)),
        _ => Err(format!("`{text}` is not steps, highlights, or a whole number of times real time up to 100000")),
    }
}
