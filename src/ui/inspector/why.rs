//! Why something waits, and the changes that would end the wait.

use yew::prelude::*;

use super::pieces::{block, cell, link, table};
use crate::model::units;
use crate::sim::Job;
use crate::text::sentence;
use crate::ui::views::View;
use crate::ui::views::widgets::{button, copy_button, message, more, progress};
use crate::ui::{Intent, Selection};
use crate::why::{self, Fix, Remark, Setting};

const MAX_NODES: usize = 12;

fn settings(settings: &[Setting]) -> Html {
    let line = |setting: &Setting| {
        let key = setting.key.trim_start_matches("yarn.scheduler.capacity").replace('.', ".\u{200B}");
        html!(<code title={setting.key.clone()}>{ format!("{key} = {}{}", setting.value, if setting.is_default { " (default)" } else { "" }) }</code>)
    };
    settings.iter().map(line).collect()
}

pub fn remarks(view: View, remarks: Vec<Remark>) -> Html {
    remarks
        .into_iter()
        .map(|remark| view.words().remark(remark))
        .map(|remark| html!(<p class="callout plain">{ message(&remark.text) }{ settings(&remark.settings) }</p>))
        .collect()
}

/// The reasons, the fixes, and whatever else might surprise.
pub fn answer(view: View, job: &Job) -> Html {
    let (world, diagnostics) =
        (view.world(), view.world().job_status(job).and_then(|job_status| job_status.diagnostics));
    let causes = why::of_job(world, job);
    let cause = |(index, cause): (usize, &why::Cause)| {
        let cause = view.words().cause(cause.clone());
        let tone = match cause.reason {
            reason if reason.is_routine() => "plain",
            reason if reason.is_refusal() => "error",
            _ => "warning",
        };
        let heading = format!("{}{}. ", if index > 0 { "Then: " } else { "" }, cause.reason.label());
        html!(<p class={classes!("callout", tone)}><strong>{ heading }</strong>{ message(&cause.text) }{ settings(&cause.settings) }</p>)
    };
    html! {
        <>
            { for causes.iter().enumerate().map(cause) }
            if let Some(why) = diagnostics.filter(|_| causes.is_empty()) { <p class="callout error">{ message(&sentence(&why)) }</p> }
            { fixes(view) }
            { remarks(view, why::remarks(world, job)) }
        </>
    }
}

fn fixes(view: View) -> Html {
    let Some(remedy) = &view.page.remedy else { return Html::default() };
    let fix = |(index, fix): (usize, &Fix)| {
        html! {
            <li>
                <strong>{ if fix.is_complete { "" } else { "Helps only in part: " } }{ view.words().title(fix) }</strong><span>{ fix.outcome.to_string() }{ " " }<span class="muted">{ fix.cost.to_string() }</span></span>
                <div class="actions">
                    <button type="button" class={(index == 0).then_some("primary")} onclick={view.on(Intent::ApplyFix(index))}>{ "Apply" }</button>
                    { for fix.xml().map(|xml| copy_button("Copy the XML", xml)) }
                </div>
            </li>
        }
    };
    let search = &remedy.search;
    block(
        "Fixes, each tried in a rerun",
        html! {
            <>
                <ul class="fixes">{ for search.fixes().iter().enumerate().map(fix) }</ul>
                if remedy.is_running {
                    { progress("Trying", search.progress(), view.on(Intent::SearchForFixes(false))) }
                } else if search.progress() < 1.0 {
                    { button("Go on looking", view.on(Intent::SearchForFixes(true))) }
                }
                if let Some(conclusion) = search.conclusion() { <p>{ conclusion.to_string() }</p> }
            </>
        },
    )
}

/// How long it has waited for what, and what each node would say to it.
pub fn evidence(view: View, job: &Job) -> Html {
    let world = view.world();
    let totals = view.page.playback.survey.waits.of_job(world, job);
    let waits = totals
        .into_iter()
        .map(|(reason, time)| [cell(reason.label()), cell(units::duration(time.div_ceil(100) * 100))]);
    let requests = why::verdicts(world, job, MAX_NODES).into_iter().map(|request| {
        let request = view.words().answers(&request);
        let rows = request.nodes.iter().map(|answer| [link(view, &answer.node, Selection::Node(answer.node.clone())), cell(format!("{} {}", if answer.reason.is_some() { "✕" } else { "✓" }, answer.text))]);
        let shown = request.nodes.len();
        html!(<>{ table(format!("Where {} could go", request.request), ["Node", "Verdict"], rows) }{ more(shown + request.nodes_left_out, shown, "node") }</>)
    });
    html!(<>{ for requests }{ table("It has waited", ["For", "So long"], waits) }</>)
}
