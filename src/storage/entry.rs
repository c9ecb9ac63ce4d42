//! One stored scenario, written as `v=1&name=…&used=…&baseline=…#` and then its link's fragment.

use std::fmt;

use crate::link::Packed;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Entry {
    pub name: String,
    /// When it was last stored, in milliseconds since 1970.
    pub used: u64,
    /// Scenario A of its comparison.
    pub baseline: Option<Packed>,
    /// Kept as text, so that a link which this release cannot read is not lost for that.
    pub link: String,
}

/// What the user has made, without the moment and the view.
#[derive(Clone, Debug, PartialEq)]
pub struct Content(String, Option<Packed>);

impl Entry {
    /// Takes anything, since a damaged entry must still be listed, and say what is wrong when it is opened.
    pub fn parse(text: &str) -> Self {
        let (head, link) = text.split_once('#').unwrap_or(("", text));
        let mut entry = Self { name: "Unnamed".into(), link: link.into(), ..Self::default() };
        for (key, value) in form_urlencoded::parse(head.as_bytes()).into_owned() {
            match key.as_str() {
                "name" => entry.name = value,
                "used" => entry.used = value.parse().unwrap_or_default(),
                "baseline" => entry.baseline = Some(value.into()),
                _ => {}
            }
        }
        entry
    }

    pub fn content(&self) -> Content {
        // A link has its scenario last.
        let scenario = self.link.rsplit_once("scenario=").map_or(&*self.link, |(_, packed)| packed);
        Content(scenario.into(), self.baseline.clone())
    }
}

impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut head = form_urlencoded::Serializer::new(String::new());
        head.extend_pairs([("v", "1"), ("name", &self.name), ("used", &self.used.to_string())]);
        head.extend_pairs(self.baseline.iter().map(|baseline| ("baseline", baseline.as_str())));
        write!(f, "{}#{}", head.finish(), self.link)
    }
}
