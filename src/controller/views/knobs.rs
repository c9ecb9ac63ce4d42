//! The knobs, each with its values and where it stands, and the goals that the outcome is judged by.

use serde::{Deserialize, Serialize};

use crate::controller::page::Page;
use crate::scenario::{Knob, Plan, is_same_value, magnitude};
use crate::text::{knob_label, knob_value, strings};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KnobsView {
    pub knobs: Vec<KnobView>,
    /// What each of the scenario's expectations asks for.
    pub goals: Vec<String>,
    pub can_edit: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KnobView {
    pub path: String,
    pub label: String,
    pub kind: KnobKind,
    /// Each with how it is shown. There are none if the path leads nowhere.
    pub values: Vec<(String, String)>,
    pub position: usize,
    /// What it was in the earlier run, if that differs, and which siblings gave way.
    pub note: String,
    pub problem: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum KnobKind {
    Slider,
    /// Its values are `false` and `true`, in that order.
    Switch,
    List,
}

pub fn knobs(page: &Page) -> KnobsView {
    let plan = &page.world().plan;
    let goals = plan.scenario.expect.iter().filter(|_| page.can_edit()).map(|it| it.check(page.world()).expected());
    KnobsView {
        knobs: plan.knobs().iter().map(|it| knob(page, it)).collect(),
        goals: goals.collect(),
        can_edit: page.can_edit(),
    }
}

fn knob(page: &Page, knob: &Knob) -> KnobView {
    let (plan, path) = (&*page.world().plan, knob.path.as_str());
    let baseline = page.what_if.baseline.as_deref().unwrap_or(plan);
    let value_in = |plan: &Plan| plan.value_at(path).ok().flatten().unwrap_or_default();
    let (turn, before) = (page.last_turn().filter(|turn| turn.path == path), value_in(baseline));
    // A value that was refused stays under the user's hand.
    let present = turn.map_or_else(|| value_in(plan), |turn| turn.value.clone());
    // Suggested values go by the earlier run, so that they stand still while the knob is turned.
    let listed = plan.values_of(knob).map(|own| baseline.values_of(knob).unwrap_or(own));
    let mut values = listed.clone().unwrap_or_default();
    let kind = match values.len() {
        2 if ["false", "true"].iter().all(|word| values.iter().any(|it| it.eq_ignore_ascii_case(word))) => {
            KnobKind::Switch
        }
        3.. if values.iter().all(|value| magnitude(path, value).is_some()) => KnobKind::Slider,
        _ => KnobKind::List,
    };
    for value in
        [&before, &present].into_iter().filter(|it| listed.is_ok() && (kind != KnobKind::Switch || !it.is_empty()))
    {
        if !values.iter().any(|listed| is_same_value(path, listed, value)) {
            values.push(value.clone());
        }
    }
    let size = |value: &String| magnitude(path, value).unwrap_or(f64::MAX);
    match kind {
        KnobKind::Slider => values.sort_by(|one, other| size(one).total_cmp(&size(other))),
        KnobKind::Switch => values = vec!["false".into(), "true".into()],
        KnobKind::List => {}
    }
    let shown = |value: &str| match kind {
        KnobKind::Switch => if value.eq_ignore_ascii_case("true") { "on" } else { "off" }.to_owned(),
        _ => knob_value(path, value),
    };
    let was = (shown(&before) != shown(&present)).then(|| format!("was {}", shown(&before)));
    let siblings = turn.iter().flat_map(|turn| turn.outcome.iter().flat_map(strings));
    let warning = || plan.settings.warnings.iter().find(|warning| warning.key.as_deref() == Some(path));
    let refusal =
        turn.and_then(|turn| turn.outcome.as_ref().err()).map(|why| format!("Refused: {}", why.0[0].message()));
    KnobView {
        path: path.into(),
        label: knob.label.clone().unwrap_or_else(|| knob_label(path)),
        kind,
        position: values.iter().position(|value| is_same_value(path, value, &present)).unwrap_or(0),
        values: values.iter().map(|value| (value.clone(), shown(value))).collect(),
        note: was.into_iter().chain(siblings).collect::<Vec<_>>().join("; "),
        problem: listed.err().map(|why| why.to_string()).or(refusal).or_else(|| Some(warning()?.message())),
    }
}
