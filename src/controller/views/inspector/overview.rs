//! What the inspector shows while nothing is selected: the scenario itself.

use super::blocks::{Block, Span, cell, open, paragraph, section, table};
use crate::controller::forms::FormKind;
use crate::controller::page::Page;
use crate::controller::views::left_out;
use crate::controller::{Command, hadoop};
use crate::import;
use crate::model::units;
use crate::playback::Pane;
use crate::text::checklist;

const MAX_WARNINGS: usize = 100;
const HINT: &str = "Select anything in the picture to look inside it, and to act on it.";

pub fn overview(page: &Page) -> Vec<Block> {
    let scenario = &page.world().plan.scenario;
    let (kind, name) = match page.is_full() && page.is_hers() {
        true => ("Your scenario", page.document.borrow().name.clone()),
        false => ("Scenario", scenario.title.clone().unwrap_or("Your cluster".into())),
    };
    let blocks = [
        Some(Block::Title { kind: kind.into(), name, state: None, can_close: false }),
        scenario.description.as_ref().map(paragraph),
        Some(Block::Aside(vec![cell(HINT)])),
        known_and_guessed(page),
        warnings(page),
        expectations(page),
        replay(page),
        refusals(page),
        exceptions(page),
        actions(page),
        commands(page),
        (page.tab != Pane::Operate).then(|| section("Containers on the nodes", vec![Block::ContainerKey])),
    ];
    blocks.into_iter().flatten().collect()
}

fn known_and_guessed(page: &Page) -> Option<Block> {
    let items = Some(checklist(&page.world().plan)).filter(|items| !items.is_empty())?;
    let paste = Block::Actions(vec![open("Paste more…", FormKind::Import)]);
    Some(section("What is known of your cluster", vec![Block::Checklist(items), paste]))
}

fn warnings(page: &Page) -> Option<Block> {
    let warnings = &page.world().plan.settings.warnings;
    (!warnings.is_empty()).then(|| Block::Warnings {
        summary: format!("{} about the configuration", units::counted(warnings.len(), "warning")),
        warnings: warnings.iter().take(MAX_WARNINGS).map(ToString::to_string).collect(),
        left_out: left_out(warnings.len(), MAX_WARNINGS, "warning"),
    })
}

fn expectations(page: &Page) -> Option<Block> {
    let survey = &page.playback.survey;
    let rows = page.world().plan.scenario.expect.iter().filter(|_| survey.is_whole()).map(|expectation| {
        let verdict = expectation.check(&survey.world);
        [cell(if verdict.met { "✓" } else { "✕" }), cell(format!("{}: {}", verdict.expected(), verdict.found()))]
    });
    table("Expected of the whole run", ["Met", "What"], rows)
}

fn refusals(page: &Page) -> Option<Block> {
    let rows = page.world().refusals.iter().rev().map(|refusal| {
        let (action, app) = (refusal.action.replace('_', " "), refusal.app.as_deref().unwrap_or_default());
        [cell(units::duration(refusal.time_ms)), cell(format!("{action} {app}: {}", refusal.text))]
    });
    table("Refused", ["At", "What and why"], rows)
}

fn exceptions(page: &Page) -> Option<Block> {
    let rows = page.world().refusals.iter().rev().filter_map(|refusal| {
        Some([cell(units::duration(refusal.time_ms)), Span::Code(hadoop::exception(page.world(), refusal)?)])
    });
    table("The refusals in Hadoop’s words", ["At", "Exception"], rows)
}

fn actions(page: &Page) -> Option<Block> {
    let rows = page.world().plan.scenario.actions.iter().enumerate().map(|(index, action)| {
        let text = page.words().action(&action.kind);
        let forget = Span::Remove { label: format!("Take back: {text}"), command: Command::ForgetAction(index) };
        [cell(units::duration(action.at.0)), cell(text), forget]
    });
    table("Actions", ["At", "What", "Take back"], rows)
}

/// The survey has run ahead, so it knows the ids of applications that are yet to be submitted.
fn commands(page: &Page) -> Option<Block> {
    let rows = page.world().plan.scenario.actions.iter().filter_map(|action| {
        let command =
            [page.world(), &page.playback.survey.world].iter().find_map(|it| hadoop::command(it, &action.kind));
        Some([cell(units::duration(action.at.0)), Span::Code(command?)])
    });
    table("The actions on a real cluster", ["At", "Command"], rows)
}

/// How far a workload that was rebuilt from a recording can be trusted.
fn replay(page: &Page) -> Option<Block> {
    let survey = &page.playback.survey;
    let queues = if survey.is_whole() { import::replay(&survey.world, &survey.metrics) } else { Vec::new() };
    let rows = queues.iter().flat_map(|queue| {
        let name = format!("{} ({})", queue.queue, units::counted(queue.apps, "app"));
        let seconds: fn(u64) -> String = |millis| units::duration(millis / 1000 * 1000);
        let figures = [
            ("run time", Some(queue.run_time_ms), seconds),
            ("GB·s", queue.memory_seconds, |megabytes| (megabytes / 1024).to_string()),
            ("vcore·s", queue.vcore_seconds, |vcores| vcores.to_string()),
        ];
        figures.into_iter().enumerate().filter_map(move |(index, (what, beside, show))| {
            let beside = beside?;
            Some([
                cell(if index == 0 { name.as_str() } else { "" }),
                cell(what),
                cell(show(beside.simulated)),
                cell(show(beside.recorded)),
            ])
        })
    });
    table("This replay beside the recording", ["Queue", "Total", "Here", "Recorded"], rows)
}
