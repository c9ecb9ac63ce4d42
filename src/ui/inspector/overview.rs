//! What the inspector shows while nothing is selected: the scenario itself.

use yew::prelude::*;

use super::pieces::{block, cell, table};
use crate::model::units;
use crate::ui::Intent;
use crate::ui::views::View;
use crate::ui::views::widgets::{Icon, icon_button, more};

const MAX_WARNINGS: usize = 100;

pub fn overview(view: View) -> Html {
    let world = view.world();
    let (scenario, warnings) = (&world.plan.scenario, &world.plan.settings.warnings);
    let actions = scenario.actions.iter().enumerate().map(|(index, action)| {
        let text = view.words().action(&action.deed);
        let forget = icon_button(Icon::Close, format!("Take back: {text}"), view.on(Intent::ForgetAction(index)));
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
    html! {
        <>
            <header class="title"><div><span class="muted">{ "Scenario" }</span><h2>{ scenario.title.as_deref().unwrap_or("Your cluster") }</h2></div></header>
            if let Some(description) = &scenario.description { <p>{ description }</p> }
            <p class="muted">{ "Select an application, a queue, a node, a container or a part of the map to look inside it, and to act on it." }</p>
            if !warnings.is_empty() {
                <details class="callout warning" open={warnings.len() <= 3}>
                    <summary>{ format!("{} about the configuration", units::counted(warnings.len(), "warning")) }</summary>
                    <ul>{ for warnings.iter().take(MAX_WARNINGS).map(|warning| html!(<li>{ warning.to_string() }</li>)) }</ul>
                    { more(warnings.len(), MAX_WARNINGS, "warning") }
                </details>
            }
            { table("Refused", ["At", "What and why"], refusals) }
            { table("Actions", ["At", "What", "Take back"], actions) }
            { block("Containers on the nodes", legend()) }
        </>
    }
}

fn legend() -> Html {
    let kinds = [
        ("running", "AM", "An application’s master"),
        ("running", "", "Running, in its application’s colour"),
        ("unstarted", "", "Allocated, but not yet started"),
        ("reserved", "", "Reserved: the node saves up for it"),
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
