//! A report to attach to a ticket: the cause with its arithmetic, the change as a diff, the verdict and a link.

use std::fmt;

use super::{ChecklistItem, Worded};
use crate::model::units;
use crate::scenario::Certainty;
use crate::sim::{Job, World};
use crate::whatif::Difference;
use crate::why::{Cause, Setting};

/// It is written as Markdown, which reads well as plain text too.
pub struct Ticket<'a> {
    /// The application, where it stands, and when.
    pub heading: &'a str,
    pub standing: Option<&'a str>,
    pub causes: &'a [Worded<Cause>],
    pub fix: Option<&'a TicketFix>,
    /// What there is to say if no setting helps.
    pub conclusion: Option<&'a str>,
    pub checklist: &'a [ChecklistItem],
    pub link: Option<&'a str>,
}

pub struct TicketFix {
    pub title: String,
    pub differences: Vec<Difference>,
    pub verdict: String,
}

/// How many executors a Spark job has.
pub fn executors_of(world: &World, job: &Job) -> Option<String> {
    let (count, wanted) = world.am_of(job)?.executors().filter(|&(_, wanted)| wanted > 0)?;
    Some(match count < wanted as usize {
        true => format!("It has {count} of {}.", units::counted(wanted, "executor")),
        false => format!("It has {}, which is all that it asks for.", units::counted(count, "executor")),
    })
}

impl fmt::Display for Ticket<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "# {}\n\n## Cause", self.heading)?;
        self.standing.iter().try_for_each(|text| writeln!(f, "\n{text}"))?;
        for cause in self.causes {
            writeln!(f, "\n**{}.** {}", cause.reason.label(), cause.text)?;
            for Setting { key, value, is_default } in &cause.settings {
                writeln!(f, "- `{key} = {value}`{}", if *is_default { " (default)" } else { "" })?;
            }
        }
        if let Some(TicketFix { title, differences, verdict }) = self.fix {
            writeln!(f, "\n## Change\n\n{title}.\n\n```diff")?;
            for Difference { key, from, to } in differences {
                from.iter().try_for_each(|value| writeln!(f, "- {key} = {value}"))?;
                to.iter().try_for_each(|value| writeln!(f, "+ {key} = {value}"))?;
            }
            writeln!(f, "```\n\n## Verdict\n\nIn a rerun of the whole scenario with this change: {verdict}")?;
        } else {
            writeln!(f, "\n## Verdict\n\n{}", self.conclusion.unwrap_or("No change that was tried helps."))?;
        }
        let mut doubts = self.checklist.iter().filter(|item| item.certainty != Certainty::Known).peekable();
        if doubts.peek().is_some() {
            writeln!(f, "\n## What this rests on\n")?;
        }
        doubts
            .try_for_each(|item| writeln!(f, "- {} ({}): {}", item.topic.label(), item.certainty.label(), item.text))?;
        self.link.iter().try_for_each(|link| writeln!(f, "\n[Open this moment in YARN Playground]({link})"))
    }
}
