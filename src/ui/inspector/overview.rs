//! What the inspector shows while nothing is selected: the scenario itself.

use yew::prelude::*;

use super::pieces::{block, cell, table};
use crate::import;
use crate::model::units;
use crate::ui::Intent;
use crate::ui::views::View;
use crate::ui::views::widgets::{Icon, icon_button, message, more};

const MAX_WARNINGS: usize = 100;

pub fn overview(view: View) -> Html {
    let world = view.world();
    let (scenario, warnings) = (&world.plan.scenario, &world.plan.settings.warnings);
    let actions = scenario.actions.iter().enumerate().map(|(index, action)| {
        let text = view.words().action(&action.kind);
        let forget = icon_button(
            Icon::Close,
            format!("Take back: {text}"),
            view.on(Intent::edit("The action is gone.", move |scenario| scenario.forget_action(index))),
        );
        [cell(units::duration(action.at.0)), cell(text), forget]
    });
    let refusals = world.refusals.iter().rev().map(|refusal| {
        let what = format!(
            "{} {}: {}",
            refusal.action.replace('_', " "),
            refusal.app.as_deref().unwrap_or_default(),
            refusal.text
        );
        [cell(units::duration(refusal.time_ms)), cell(what)]
    });
    let survey = &view.page.playback.survey;
    let expectations = scenario.expect.iter().filter(|_| survey.is_whole()).map(|expectation| {
        let verdict = expectation.check(&survey.world);
        [cell(if verdict.met { "✓" } else { "✕" }), cell(format!("{}: {}", verdict.expected(), verdict.found()))]
    });
    let (kind, name) = match view.page.is_full() && view.page.is_hers() {
        true => ("Your scenario", view.page.document.borrow().name.clone()),
        false => ("Scenario", scenario.title.clone().unwrap_or("Your cluster".into())),
    };
    html! {
        <>
            <div class="title"><div><span class="muted">{ kind }</span><h2>{ name }</h2></div></div>
            if let Some(description) = &scenario.description { <p>{ description }</p> }
            <p class="muted">{ "Select an application, a queue, a node, a container or a part of the map to look inside it, and to act on it." }</p>
            if !warnings.is_empty() {
                <details class="callout warning" open={warnings.len() <= 3}>
                    <summary>{ format!("{} about the configuration", units::counted(warnings.len(), "warning")) }</summary>
                    <ul>{ for warnings.iter().take(MAX_WARNINGS).map(|warning| html!(<li>{ message(&warning.to_string()) }</li>)) }</ul>
                    { more(warnings.len(), MAX_WARNINGS, "warning") }
                </details>
            }
            { table("Expected of the whole run", ["Met", "What"], expectations) }
            { replay(view) }
            { table("Refused", ["At", "What and why"], refusals) }
            { table("Actions", ["At", "What", "Take back"], actions) }
            { block("Containers on the nodes", legend()) }
        </>
    }
}

/// How far a workload that was rebuilt from a recording can be trusted.
fn replay(view: View) -> Html {
    let survey = &view.page.playback.survey;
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

fn legend() -> Html {
    let kinds = [
        ("running", "AM", "An application’s master"),
        ("running", "", "Running, in its application’s colour"),
        ("unstarted", "", "Allocated, but not yet started"),
        ("reserved", "", "Reserved: the node saves up for it"),
        ("chosen", "9s", "Chosen for preemption, with the time left"),
        ("doomed", "✕", "Taken away; the node has yet to stop it"),
    ];
    html! {
        <ul class="key">
            for (kind, mark, meaning) in kinds {
                <li><span class={classes!("container", kind)} aria-hidden="true">{ mark }</span>{ meaning }</li>
            }
        </ul>
    }
}
