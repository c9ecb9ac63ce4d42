//! What a viewer is looking at. Links, lessons and the element's attributes all write these the same way.

use std::fmt;
use std::str::FromStr;

use strum::{Display, EnumString, VariantArray};

use crate::model::{ContainerId, Text};
use crate::text::{Line, Part, Words};

/// A region of the page.
#[derive(Clone, Copy, Debug, PartialEq, Display, EnumString, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Pane {
    Flow,
    Sequence,
    Machines,
    Charts,
    Compare,
    Nodes,
    Apps,
    Queues,
    Inspector,
    Log,
}

impl Pane {
    /// Those that take turns in the middle of the page.
    pub const TABS: &[Self] = Self::VARIANTS.split_at(5).0;

    pub fn named(name: &str, among: &[Self]) -> Result<Self, String> {
        name.parse().ok().filter(|pane| among.contains(pane)).ok_or_else(|| {
            let names: Vec<_> = among.iter().map(Self::to_string).collect();
            format!("`{name}` is not one of {}", names.join(", "))
        })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Selection {
    Node(Text),
    Queue(Text),
    Job(Text),
    Container(ContainerId),
    Part(Part),
}

impl Selection {
    pub fn is_concerned_by(&self, line: &Line, words: Words) -> bool {
        let job = || words.0.job_of(line.app?);
        match self {
            Self::Node(name) => line.node.is_some_and(|node| words.place(node) == &**name),
            Self::Job(name) => job().is_some_and(|job| job.name == *name),
            Self::Container(id) => {
                let is_named =
                    |id: String| line.text.split([' ', ',', ':']).any(|word| word.trim_end_matches('.') == id);
                line.app == Some(id.app()) && is_named(id.to_string())
            }
            Self::Part(part) => line.to == *part || line.from == Some(*part),
            Self::Queue(path) => {
                let job_status = || words.0.job_status(job()?);
                let goes_on =
                    |rest: &str| rest.starts_with(|next: char| next.is_ascii_alphanumeric() || "_-".contains(next));
                let is_named = line.text.split(&**path).skip(1).any(|rest| !goes_on(rest));
                is_named || job_status().is_some_and(|job_status| job_status.queue == *path)
            }
        }
    }
}

impl fmt::Display for Selection {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Node(name) => write!(f, "node:{name}"),
            Self::Queue(path) => write!(f, "queue:{path}"),
            Self::Job(name) => write!(f, "app:{name}"),
            Self::Container(id) => write!(f, "container:{id}"),
            Self::Part(part) => write!(f, "part:{part}"),
        }
    }
}

impl FromStr for Selection {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.split_once(':') {
            Some(("node", name)) => Ok(Self::Node(name.into())),
            Some(("queue", path)) => Ok(Self::Queue(path.into())),
            Some(("app", name)) => Ok(Self::Job(name.into())),
            Some(("container", id)) => id.parse().map(Self::Container),
            Some(("part", name)) => name.parse().map(Self::Part).map_err(|_| format!("the map has no part `{name}`")),
            _ => Err(format!(
                "`{text}` selects nothing; write app:etl, queue:root.etl, node:n1, container:1.1.2 or part:scheduler"
            )),
        }
    }
}
