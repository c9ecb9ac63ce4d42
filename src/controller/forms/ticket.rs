//! The report on a wait, to attach to a ticket.

use super::{Control, Field, Form, Input, Section, Sheet};
use crate::controller::jobs::FoundFix;
use crate::controller::page::Page;
use crate::model::units;
use crate::scenario::Plan;
use crate::sim::World;
use crate::text::{Ticket, TicketFix, Worded, Words, checklist, executors_of};
use crate::whatif::differences;
use crate::why::{self, Cause};

const FILE: &str = "report.md";

pub struct TicketForm {
    heading: String,
    standing: Option<String>,
    causes: Vec<Worded<Cause>>,
    /// The best first.
    fixes: Vec<TicketFix>,
    conclusion: Option<String>,
    link: Option<String>,
}

impl TicketForm {
    pub fn new(page: &Page, name: &str) -> Option<Self> {
        let (world, found) = (page.world(), &page.remedy.as_ref()?.found);
        let (job, words) = (world.find_job(name)?, Words::new(world));
        let status = world.job_status(job)?;
        let id = job.plan.spec.id.as_ref().map(|id| format!(" ({id})")).unwrap_or_default();
        let time =
            world.plan.scenario.clock.map_or(units::duration(world.now), |clock| clock.after(world.now).to_string());
        Some(Self {
            heading: format!("{name}{id}: {} in {} at {time}", status.state_name(), status.queue),
            standing: executors_of(world, job),
            causes: why::of_job(world, job).into_iter().map(|cause| words.cause(cause)).collect(),
            fixes: found.fixes.iter().filter_map(|fix| with_differences(&world.plan, fix)).collect(),
            conclusion: found.conclusion.clone(),
            link: page.mode.home.as_ref().map(|home| format!("{home}#{}", page.link_for_sharing().fragment())),
        })
    }

    fn text(&self, input: &Input, world: &World) -> String {
        let ticket = Ticket {
            heading: &self.heading,
            standing: self.standing.as_deref(),
            causes: &self.causes,
            fix: self.fixes.get(input.get("fix").parse::<usize>().unwrap_or(0)),
            conclusion: self.conclusion.as_deref(),
            checklist: &checklist(&world.plan),
            link: self.link.as_deref(),
        };
        ticket.to_string()
    }
}

fn with_differences(plan: &Plan, fix: &FoundFix) -> Option<TicketFix> {
    let mut scenario = plan.scenario.draft();
    fix.change.apply(&mut scenario);
    let differences = differences::between(plan, &Plan::new(scenario).ok()?);
    Some(TicketFix { title: fix.title.clone(), differences, verdict: format!("{} {}", fix.outcome, fix.cost) })
}

impl Form for TicketForm {
    fn sheet(&self, input: &Input, world: &World) -> Sheet {
        let choices = self.fixes.iter().enumerate().map(|(index, fix)| (index.to_string(), fix.title.clone()));
        let choice = Field::new("fix", "The change to propose", Control::Select(choices.collect())).starting(0).wide();
        let hint =
            "Its link holds the scenario: the scheduling keys of your files, and the names of hosts, users and jobs.";
        let mut fields = Vec::from_iter((self.fixes.len() > 1).then_some(choice));
        fields.push(Field::new(FILE, "", Control::Download(FILE.into())).hint(hint).wide());
        fields.push(Field::new("report", "Report", Control::Listing(self.text(input, world))).wide());
        Sheet { title: "Report for a ticket".into(), sections: vec![Section::open("", fields)], submit: None }
    }

    fn file(&self, _: &str, input: &Input, world: &World) -> Option<String> {
        Some(self.text(input, world))
    }
}
