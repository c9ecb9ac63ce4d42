//! One stored scenario, written as `v=1&name=…&used=…#` and then its link's fragment.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub name: String,
    /// When it was last stored, in milliseconds since 1970.
    pub used: u64,
    /// Kept as text, so that a link which this release cannot read is not lost for that.
    pub link: String,
}

/// What the user has made, without the moment and the view.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Content(Vec<String>);

impl Entry {
    /// Takes anything, since a damaged entry must still be listed, and say what is wrong when it is opened.
    pub fn parse(text: &str) -> Self {
        let (head, link) = text.split_once('#').unwrap_or(("", text));
        let mut entry = Self { name: "Unnamed".into(), link: link.into(), ..Self::default() };
        for (key, value) in form_urlencoded::parse(head.as_bytes()).into_owned() {
            match key.as_str() {
                "name" => entry.name = value,
                "used" => entry.used = value.parse().unwrap_or_default(),
                _ => {}
            }
        }
        entry
    }

    pub fn content(&self) -> Content {
        let is_text = |pair: &&str| pair.starts_with("scenario=") || pair.starts_with("baseline=");
        Content(self.link.split('&').filter(is_text).map(str::to_owned).collect())
    }

    pub fn has_comparison(&self) -> bool {
        self.link.split('&').any(|pair| pair.starts_with("baseline="))
    }
}

impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut head = form_urlencoded::Serializer::new(String::new());
        head.extend_pairs([("v", "1"), ("name", &self.name), ("used", &self.used.to_string())]);
        write!(f, "{}#{}", head.finish(), self.link)
    }
}
