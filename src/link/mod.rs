//! What a playground opens on, written as a URL's fragment. A shared link, the work kept in the browser and an
//! element's attributes are all this.

mod figure;
mod search;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit};
use strum::VariantArray;

pub use figure::{FigureControl, FigureSettings};
pub use search::Search;

use crate::config::text::MAX_FILE_BYTES;
use crate::config::{Origin, Problem};
use crate::playback::{Lanes, Moment, OperateTab, Pane, Selection};
use crate::trace::Machine;

/// The newest format that can be read, and the one that is written.
const VERSION: &str = "1";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Link {
    /// A scenario or a lesson.
    pub text: Option<Packed>,
    /// Scenario A of its comparison.
    pub baseline: Option<Packed>,
    pub search: Search,
    /// The names of built-in ones.
    pub example: Option<String>,
    pub lesson: Option<String>,
    /// Of the lesson, from 1.
    pub step: Option<usize>,
    /// The choice that a learner has made in that step, from 1.
    pub answer: Option<usize>,
    /// The step's scenario, with the learner's changes.
    pub edited: Option<Packed>,
    pub at: Option<Moment>,
    /// The line on display, if it is an earlier one.
    pub shown: Option<Moment>,
    pub select: Option<Selection>,
    pub view: Option<Pane>,
    /// The state machine that is drawn, and the state whose arrows are listed.
    pub machine: Option<Machine>,
    pub state: Option<String>,
    pub lanes: Option<Lanes>,
    /// The node label whose queues are shown.
    pub partition: Option<String>,
    /// The page of Operate.
    pub table: Option<OperateTab>,
    /// The regions of an embedded playground.
    pub views: Option<Vec<Pane>>,
    pub figure: FigureSettings,
    pub is_dark: Option<bool>,
    pub autoplay: bool,
    pub readonly: bool,
}

/// Text that has been compressed, with a checksum, into characters that a URL leaves alone.
#[derive(Clone, Debug, PartialEq)]
pub struct Packed(String);

impl Packed {
    pub fn new(text: &str) -> Self {
        Self(URL_SAFE_NO_PAD.encode(miniz_oxide::deflate::compress_to_vec_zlib(text.as_bytes(), 6)))
    }

    pub fn unpack(&self) -> Result<String, String> {
        let damaged = || "it is damaged; was it cut short when it was copied?".to_owned();
        let compressed = URL_SAFE_NO_PAD.decode(&self.0).map_err(|_| damaged())?;
        let bytes =
            decompress_to_vec_zlib_with_limit(&compressed, MAX_FILE_BYTES).map_err(|error| match error.status {
                TINFLStatus::HasMoreOutput => format!("it unpacks to over the limit of {} MB", MAX_FILE_BYTES >> 20),
                _ => damaged(),
            })?;
        String::from_utf8(bytes).map_err(|_| damaged())
    }
}

impl Link {
    /// `source` is what error messages call it.
    pub fn parse(source: &str, fragment: &str) -> Result<Self, Problem> {
        let mut link = Self::default();
        for (key, value) in form_urlencoded::parse(fragment.trim_start_matches('#').as_bytes()) {
            link.set(&key, &value).map_err(|why| Origin::new(source).problem(why).about(key))?;
        }
        Ok(link)
    }

    fn set(&mut self, key: &str, value: &str) -> Result<(), String> {
        match key {
            "v" if value == VERSION => {}
            "v" => return Err(format!("this release reads version {VERSION}, not {value}")),
            "scenario" => self.text = Some(Packed(value.into())),
            "baseline" => self.baseline = Some(Packed(value.into())),
            "example" => self.example = Some(value.into()),
            "lesson" => self.lesson = Some(value.into()),
            "step" => self.step = Some(value.parse().map_err(|_| format!("`{value}` is not a step’s number"))?),
            "answer" => self.answer = Some(value.parse().map_err(|_| format!("`{value}` is not a choice’s number"))?),
            "edited" => self.edited = Some(Packed(value.into())),
            "at" => self.at = Some(value.parse()?),
            "shown" => self.shown = Some(value.parse()?),
            "select" => self.select = Some(value.parse()?),
            "view" => self.view = Some(Pane::named(value, Pane::TABS)?),
            "machine" => self.machine = Some(machine_named(value)?),
            "state" => self.state = Some(value.into()),
            "lanes" if value.parse::<Lanes>().is_ok() => self.lanes = value.parse().ok(),
            "table" if value.parse::<OperateTab>().is_ok() => self.table = value.parse().ok(),
            "partition" => self.partition = Some(value.into()),
            "views" => {
                self.views = Some(words(value).map(|name| Pane::named(name, Pane::VARIANTS)).collect::<Result<_, _>>()?)
            }
            "theme" => self.is_dark = is_dark(value)?,
            "autoplay" => self.autoplay = true,
            "readonly" => self.readonly = true,
            _ if self.figure.set(key, value)? || self.search.set(key, value)? => {}
            _ => return Err("there is no such setting; is the link damaged?".into()),
        }
        Ok(())
    }

    /// Everything but the texts, as an element's attributes.
    pub fn settings(&self) -> Vec<(&'static str, String)> {
        let views = self.views.as_ref().map(|views| views.iter().map(Pane::to_string).collect::<Vec<_>>().join(" "));
        let settings = [
            ("example", self.example.clone()),
            ("lesson", self.lesson.clone()),
            ("step", self.step.map(|step| step.to_string())),
            ("at", self.at.as_ref().map(Moment::to_string)),
            ("shown", self.shown.as_ref().map(Moment::to_string)),
            ("select", self.select.as_ref().map(Selection::to_string)),
            ("view", self.view.map(|view| view.to_string())),
            ("machine", self.machine.map(|machine| machine.to_string())),
            ("state", self.state.clone()),
            ("lanes", self.lanes.map(|lanes| lanes.to_string())),
            ("partition", self.partition.clone()),
            ("table", self.table.map(|table| table.to_string())),
            ("views", views),
            ("theme", self.is_dark.map(|is_dark| if is_dark { "dark" } else { "light" }.into())),
            ("autoplay", self.autoplay.then(String::new)),
            ("readonly", self.readonly.then(String::new)),
        ];
        settings.into_iter().chain(self.figure.settings()).filter_map(|(key, value)| Some((key, value?))).collect()
    }

    /// Without the `#`. The text comes last, so that a link that is cut short fails its checksum.
    pub fn fragment(&self) -> String {
        let mut fragment = form_urlencoded::Serializer::new(String::new());
        fragment.append_pair("v", VERSION).extend_pairs(self.settings()).extend_pairs(self.search.settings());
        fragment.extend_pairs(self.answer.map(|answer| ("answer", answer.to_string())));
        fragment.extend_pairs(self.edited.as_ref().map(|text| ("edited", &text.0)));
        fragment.extend_pairs(self.baseline.as_ref().map(|text| ("baseline", &text.0)));
        fragment.extend_pairs(self.text.as_ref().map(|text| ("scenario", &text.0))).finish()
    }
}

/// The names in a list, which may have commas, spaces and line breaks between them.
fn words(list: &str) -> impl Iterator<Item = &str> {
    list.split(|letter: char| letter == ',' || letter.is_whitespace()).filter(|name| !name.is_empty())
}

/// `None` follows the system. The element turns `site` into one of the others where it can.
pub fn is_dark(theme: &str) -> Result<Option<bool>, String> {
    match theme {
        "light" | "dark" => Ok(Some(theme == "dark")),
        "auto" | "site" => Ok(None),
        _ => Err(format!("`{theme}` is not one of light, dark, auto, site")),
    }
}

fn machine_named(name: &str) -> Result<Machine, String> {
    name.parse().map_err(|_| {
        let names: Vec<_> = Machine::VARIANTS.iter().map(Machine::to_string).collect();
        format!("`{name}` is not one of {}", names.join(", "))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn opened(fragment: &str) -> Result<String, String> {
        Link::parse("the link", fragment).map_err(|problem| problem.to_string())?.text.ok_or("no text")?.unpack()
    }

    #[test]
    fn a_link_keeps_everything_and_names_stay_text() {
        let link = Link {
            text: Some(Packed::new("version = 1\ntitle = \"<script>&’\"")),
            baseline: Some(Packed::new("version = 1")),
            at: Some("14316ms/2/s5.allocated".parse().unwrap()),
            machine: Some(Machine::Attempt),
            partition: Some("gpu".into()),
            select: Some(Selection::Job("a&b=c #<d>".into())),
            views: Some(vec![Pane::Flow, Pane::Log]),
            figure: Link::parse(
                "",
                "controls=play,knobs&from=1s&to=90s&until=accepted&lanes=RMAppImpl+users&speed=10x",
            )
            .unwrap()
            .figure,
            search: Link::parse("", "vary=a%3D1..4&vary=b%3Dx%2Cy&solve=&budget=9").unwrap().search,
            is_dark: Some(true),
            readonly: true,
            ..Link::default()
        };
        assert_eq!(Link::parse("the link", &link.fragment()).unwrap(), link);
        assert!(!link.fragment().contains(['<', ' ', '#', '"']));
    }

    #[test]
    fn a_link_of_version_1_opens() {
        assert_eq!(opened("v=1&at=30000ms%2F2%2F5&scenario=eJwrSy0qzszPU7BVMAQAGfADtQ").unwrap(), "version = 1");
    }

    #[test]
    fn a_link_that_is_cut_short_anywhere_is_refused() {
        let link =
            Link { text: Some(Packed::new(include_str!("../../examples/fifo.toml"))), ..Link::default() }.fragment();
        (0..link.len()).for_each(|length| assert!(opened(&link[..length]).is_err(), "{length}"));
    }

    #[test]
    fn a_newer_or_endless_link_says_so() {
        assert!(opened("v=2&scenario=x").unwrap_err().contains("reads version 1, not 2"));
        assert!(Packed::new(&" ".repeat(MAX_FILE_BYTES + 1)).unpack().unwrap_err().contains("over the limit"));
    }
}
