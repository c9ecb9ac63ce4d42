//! The part of Share that builds a figure: its choices, a preview, and the two snippets.

use super::share::{ShareForm, WHOLE_FILES, shareable_link};
use super::{Control, Field, Input};
use crate::config::xml::escaped;
use crate::link::{FigureControl, FigureSettings, Link};
use crate::playback::Pane;
use crate::scenario::Scenario;
use crate::sim::World;
use crate::text::knob_label;

/// In pixels, for an iframe whose preview has not been measured.
const DEFAULT_HEIGHT: u32 = 760;
const CONTROLS: &[(&str, &str)] = &[
    ("", "All, under a title bar"),
    ("none", "None"),
    ("play", "Play"),
    ("step", "Step"),
    ("time", "A slider for the time"),
    ("play time", "Play, and the slider"),
    ("knobs", "Knobs"),
    ("guarantees", "Guarantees to drag"),
];
const PANELS: [Pane; 4] = [Pane::Queues, Pane::Nodes, Pane::Apps, Pane::Inspector];

/// `link` is the shareable link to what is on screen.
pub fn fields(form: &ShareForm, link: Link, input: &Input, world: &World) -> Vec<Field> {
    let (home, tab) = (form.home.as_deref().unwrap_or("./"), link.view.unwrap_or(Pane::Flow));
    let mut fields = choices(tab, input, world);
    let figure = match figure(form, link, input, world) {
        Ok(figure) => figure,
        Err(why) => return [fields, vec![Field::prose(why)]].concat(),
    };
    let address = format!("{home}#{}", figure.fragment());
    if form.home.is_some() {
        fields.push(Field::new("height", "Preview", Control::Preview(address.clone())).starting(DEFAULT_HEIGHT).wide());
    }
    let height = input.get("height").parse().unwrap_or(DEFAULT_HEIGHT);
    let frame = format!(
        "<iframe title=\"YARN Playground\" width=\"100%\" height=\"{height}\" style=\"border: 0\" src=\"{}\"></iframe>",
        escaped(&address)
    );
    let copy = |id, label, text| Field::new(id, label, Control::Listing(text)).wide();
    fields.push(copy("element", "As an element", element(&figure, home, input.is_checked("theme"))));
    fields.push(copy("iframe", "As an iframe, for sites that allow no scripts", frame));
    fields
}

fn choices(tab: Pane, input: &Input, world: &World) -> Vec<Field> {
    let names: Vec<_> = Pane::TABS.iter().map(|&tab| (tab.to_string(), tab.title())).collect();
    let pictures: Vec<_> = names.iter().map(|(name, title)| (name.as_str(), *title)).chain([("", "None")]).collect();
    let is_outcome = tab == Pane::Outcome;
    let mut fields = vec![
        Field::select("picture", "Picture", &tab.to_string(), &pictures),
        Field::select("controls", "Controls", if is_outcome { "knobs" } else { "" }, CONTROLS),
    ];
    if input.get("controls") == "knobs" {
        let knobs = world
            .plan
            .knobs()
            .into_iter()
            .map(|knob| (knob.label.unwrap_or_else(|| knob_label(&knob.path)), knob.path));
        let knobs: Vec<_> = knobs.collect();
        let options: Vec<_> =
            [("", "All")].into_iter().chain(knobs.iter().map(|(label, path)| (&**path, &**label))).collect();
        fields.push(Field::select("knob", "Which knob", "", &options).wide());
    }
    let is_shown = |pane| match pane {
        Pane::Nodes => input.get("controls").is_empty() && tab != Pane::Cluster,
        Pane::Queues => input.get("controls") == "guarantees",
        _ => false,
    };
    fields.extend(PANELS.map(|pane| Field::check(pane.to_string(), pane.title(), is_shown(pane))));
    fields.extend([
        Field::optional("from", "From the time", None::<&str>, "the start"),
        Field::optional("to", "To the time", None::<&str>, "the end"),
        Field::check("readonly", "Read-only", false),
        Field::check("autoplay", "Play at once", false),
        Field::check("theme", "Follow my site’s dark mode", false),
    ]);
    fields
}

fn figure(form: &ShareForm, mut link: Link, input: &Input, world: &World) -> Result<Link, String> {
    let given = ["controls", "from", "to"].into_iter().filter_map(|key| Some((key, input.text(key)?)));
    let fragment = form_urlencoded::Serializer::new(String::new()).extend_pairs(given).finish();
    let settings: FigureSettings = Link::parse("", &fragment).map_err(|problem| problem.to_string())?.figure;
    if settings.controls.as_ref().is_some_and(|controls| controls.contains(&FigureControl::Knobs)) {
        let is_wanted = |path: &str| input.get("knob").is_empty() || input.get("knob") == path;
        let knobs = world.plan.knobs().into_iter().filter(|knob| is_wanted(&knob.path)).collect();
        let scenario = Scenario { knobs, ..world.plan.scenario.clone() };
        link.text = shareable_link(&form.link, &scenario, None, input.is_checked(WHOLE_FILES)).0.text;
    }
    let picture = input.get("picture").parse().ok();
    let panels = PANELS.into_iter().filter(|pane| input.is_checked(&pane.to_string()));
    Ok(Link {
        views: Some(picture.into_iter().chain(panels).collect()),
        view: None,
        // An element has no attribute for it, and the preview is to show what the element will.
        baseline: link.baseline.filter(|_| picture == Some(Pane::Compare)),
        search: Default::default(),
        select: link.select.filter(|selection| selection.may_be_in(&world.plan)),
        figure: settings,
        readonly: input.is_checked("readonly"),
        autoplay: input.is_checked("autoplay"),
        ..link
    })
}

fn element(figure: &Link, home: &str, follows_site: bool) -> String {
    let attribute = |(name, value): (&str, String)| {
        if value.is_empty() { format!(" {name}") } else { format!(" {name}=\"{}\"", escaped(&value)) }
    };
    let settings = figure.settings().into_iter().chain(follows_site.then(|| ("theme", "site".into())));
    let attributes: String = settings.map(attribute).collect();
    let toml = figure.text.as_ref().and_then(|text| text.unpack().ok()).unwrap_or_default();
    // An empty line would end the element in Markdown.
    let inline = format!("\n{}", toml.trim()).replace('&', "&amp;").replace('<', "&lt;");
    let inline = inline.trim_end().replace("\n\n", "&#10;\n");
    format!(
        "<script src=\"{}yarn-playground-loader.js\"></script>\n<yarn-playground{attributes}>{inline}\n</yarn-playground>",
        escaped(home)
    )
}
