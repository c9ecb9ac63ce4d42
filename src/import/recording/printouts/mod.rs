//! What YARN's commands print, and what the ResourceManager logs.

mod lists;
mod queues;

use super::{RecordProblem, Recording, log};
use crate::config::{Origin, Problem};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Printout {
    NodeList,
    ApplicationList,
    Top,
    /// Of `yarn queue -status` or `mapred queue -list`.
    Queues,
    Log,
}

/// A problem, with the number of its line.
pub(super) type Located = (u32, RecordProblem);

impl Printout {
    /// Every kind that the text has, since people paste several commands at once.
    pub fn all_in(text: &str) -> Vec<Self> {
        let has_line = |test: &dyn Fn(&str) -> bool| text.lines().any(|line| test(line.trim()));
        let marks = [
            (Self::NodeList, has_line(&|line| line.starts_with("Node-Id") && line.contains("Node-State"))),
            (
                Self::ApplicationList,
                has_line(&|line| line.starts_with("Application-Id") && line.contains("Application-Name")),
            ),
            (Self::Top, has_line(&|line| line.starts_with("NodeManager(s):"))),
            (Self::Queues, has_line(&|line| line.starts_with("Queue Name :"))),
            (Self::Log, has_line(&log::is_of_use)),
        ];
        marks.into_iter().filter_map(|(kind, is_there)| is_there.then_some(kind)).collect()
    }
}

impl Recording {
    pub fn add_printout(&mut self, kind: Printout, file: &str, text: &str) -> Result<(), Problem> {
        let read = match kind {
            Printout::NodeList => self.add_node_list(text),
            Printout::ApplicationList => self.add_application_list(text),
            Printout::Top => self.add_top(text),
            Printout::Queues => self.add_queue_list(file, text),
            Printout::Log => self.add_log(text),
        };
        read.map_err(|(line, why)| Origin::new(file).at_line(line).problem(why))
    }
}

fn numbered(text: &str) -> impl Iterator<Item = (u32, &str)> + Clone {
    (1..).zip(text.lines().map(str::trim))
}

/// The megabytes and vcores of the first `<memory:8192, vCores:8>` after `mark`.
pub fn resource_after(text: &str, mark: &str) -> Option<(u64, u64)> {
    let rest = text.split_once(mark)?.1.trim_start().strip_prefix("<memory:")?;
    let (amounts, _) = rest.split_once('>')?;
    let number = |text: &str| {
        text.trim_start().split(|it: char| !it.is_ascii_digit()).next()?.parse().ok().filter(|&it: &u64| it < 1 << 40)
    };
    Some((number(amounts)?, number(amounts.split_once("vCores:")?.1)?))
}

pub(super) fn sized_node((megabytes, vcores): (u64, u64)) -> crate::scenario::NodeSpec {
    super::node("", megabytes.clamp(1, 1 << 30) as u32, vcores.clamp(1, 1_000_000) as u32)
}
