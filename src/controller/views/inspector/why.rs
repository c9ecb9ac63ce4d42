//! Why something waits, and the changes that would end the wait.

use super::blocks::{
    Block, CalloutKind, FixView, SettingView, Span, cell, error, link, open, paragraph, section, table,
};
use crate::controller::Command;
use crate::controller::forms::FormKind;
use crate::controller::hadoop::{self, Reporter};
use crate::controller::page::{Page, Remedy, Search};
use crate::controller::views::{Button, ProgressView, left_out};
use crate::model::units;
use crate::playback::Selection;
use crate::scenario::{Certainty, Knob};
use crate::sim::Job;
use crate::text::{Worded, executors_of, listed, sentence};
use crate::why::{self, Cause, Remark, Setting};

const MAX_NODES: usize = 12;

fn settings(page: &Page, settings: &[Setting]) -> Vec<SettingView> {
    let view = |Setting { key, value, is_default }: &Setting| SettingView {
        key: key.clone(),
        value: if *is_default { format!("{value} (default)") } else { value.to_string() },
        turn: (page.can_edit() && page.study.is_none()).then(|| Command::AddKnob(Knob::at(key))),
    };
    settings.iter().map(view).collect()
}

pub fn remarks(page: &Page, remarks: Vec<Remark>) -> Vec<Block> {
    let callout = |remark: Worded<Remark>| Block::Callout {
        kind: CalloutKind::Plain,
        heading: None,
        settings: settings(page, &remark.settings),
        text: remark.text,
    };
    remarks.into_iter().map(|remark| callout(page.words().remark(remark))).collect()
}

/// The reasons, the fixes, and whatever else might surprise.
pub fn answer(page: &Page, job: &Job) -> Vec<Block> {
    let world = page.world();
    let causes = why::of_job(world, job).into_iter().map(|cause| page.words().cause(cause));
    let mut blocks: Vec<_> = causes.enumerate().map(|(index, it)| cause(page, &it, index == 0)).collect();
    if blocks.is_empty() {
        blocks.extend(world.job_status(job).and_then(|status| status.diagnostics).map(|why| error(sentence(&why))));
    }
    // The fixes stand right under the first reason, where they are seen without scrolling.
    let after_first = blocks.len().min(1);
    blocks.splice(after_first..after_first, page.remedy.as_ref().map(|remedy| fixes(remedy, job)));
    if page.remedy.is_none() && page.worst_wait_of(&job.name).is_some() && page.controls().is_none() {
        blocks.push(Block::Actions(vec![Button::new("Go to its longest wait", Command::GoToWait(job.name.clone()))]));
    }
    blocks.splice(..0, executors_of(world, job).map(paragraph));
    blocks.extend(guesses(page));
    blocks.extend(in_hadoops_words(page, job));
    blocks.extend(remarks(page, why::remarks(world, job)));
    blocks
}

/// An answer about an imported cluster is only as good as what is known of that.
fn guesses(page: &Page) -> Option<Block> {
    let guessed = page.world().plan.scenario.imported.iter().filter(|&(_, &certainty)| certainty == Certainty::Guessed);
    let topics: Vec<_> = guessed.map(|(topic, _)| topic.label().to_lowercase()).collect();
    let blocks = vec![
        paragraph(format!("Nothing has told of your {} yet.", listed(&topics))),
        Block::Actions(vec![open("Paste more…", FormKind::Import)]),
    ];
    (!topics.is_empty()).then(|| section("This answer rests on guesses", blocks))
}

/// The job's diagnostics, and the exception of its latest call or action that was refused.
fn in_hadoops_words(page: &Page, job: &Job) -> Vec<Block> {
    let world = page.world();
    let refusal = world.refusals.iter().rfind(|refusal| refusal.app.as_ref() == Some(&job.name));
    let texts = [
        ("Hadoop’s diagnostics: ", Reporter::new(world).diagnostics(job)),
        ("Hadoop’s exception: ", refusal.and_then(|refusal| hadoop::exception(world, refusal))),
    ];
    let aside = |(label, text): (&str, Option<_>)| Some(Block::Aside(vec![cell(label), Span::Code(text?)]));
    texts.into_iter().filter_map(aside).collect()
}

fn cause(page: &Page, cause: &Worded<Cause>, is_first: bool) -> Block {
    let kind = match cause.reason {
        reason if reason.is_routine() => CalloutKind::Plain,
        reason if reason.is_refusal() => CalloutKind::Error,
        _ => CalloutKind::Warning,
    };
    let heading = format!("{}{}.", if is_first { "" } else { "Then: " }, cause.reason.label());
    Block::Callout { kind, heading: Some(heading), text: cause.text.clone(), settings: settings(page, &cause.settings) }
}

fn fixes(remedy: &Remedy, job: &Job) -> Block {
    let fixes = remedy.found.fixes.iter().map(|fix| FixView {
        title: if fix.is_complete { fix.title.clone() } else { format!("Helps only in part: {}", fix.title) },
        outcome: fix.outcome.clone(),
        cost: fix.cost.clone(),
        xml: fix.xml.clone(),
    });
    let mut blocks = vec![Block::Fixes(fixes.collect())];
    blocks.extend(match remedy.search {
        Search::Running { progress, .. } => {
            let cancel = Command::SearchForFixes(false);
            Some(Block::Progress(ProgressView { label: "Trying".into(), fraction: progress, cancel }))
        }
        Search::Stopped => Some(Block::Actions(vec![Button::new("Look again", Command::SearchForFixes(true))])),
        Search::Done => remedy.found.conclusion.as_ref().map(paragraph),
    });
    if remedy.search == Search::Done {
        blocks.push(Block::Actions(vec![open("Report for a ticket…", FormKind::Ticket(job.name.clone()))]));
    }
    section("Fixes, each tried in a rerun", blocks)
}

/// What each node would say to the job, and how long it has waited for what.
pub fn evidence(page: &Page, job: &Job) -> Vec<Block> {
    let world = page.world();
    let requests = why::verdicts(world, job, MAX_NODES).into_iter().map(|request| {
        let request = page.words().answers(&request);
        let rows = request.nodes.iter().map(|answer| {
            let verdict = cell(format!("{} {}", if answer.reason.is_some() { "✕" } else { "✓" }, answer.text));
            vec![link(&answer.node, Selection::Node(answer.node.clone())), verdict]
        });
        Block::Table {
            heading: format!("Where {} could go", request.request),
            columns: vec!["Node".into(), "Verdict".into()],
            rows: rows.collect(),
            left_out: left_out(request.nodes_left_out, 0, "node"),
        }
    });
    let waits = page.playback.survey.waits.of_job(world, job).into_iter();
    let waits = waits.map(|(reason, time)| [cell(reason.label()), cell(units::duration(time.div_ceil(100) * 100))]);
    let has_rows = |block: &Block| matches!(block, Block::Table { rows, .. } if !rows.is_empty());
    requests.filter(has_rows).chain(table("It has waited", ["For", "So long"], waits)).collect()
}
