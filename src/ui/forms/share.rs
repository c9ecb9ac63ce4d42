//! The link to what is on screen, and the two ways to embed it.

use super::{Control, Field, Form, Input, Section, Sheet};
use crate::config::xml::escaped;
use crate::link::{Link, Packed};
use crate::playback::Pane;
use crate::sim::World;

pub struct ShareForm {
    pub link: Link,
    pub home: Option<String>,
}

impl Form for ShareForm {
    fn sheet(&self, input: &Input, world: &World) -> Sheet {
        let home = self.home.as_deref().unwrap_or("./");
        let link = self.link.clone().or_scenario(|| Packed::new(&world.plan.scenario.to_toml()));
        let toml = link.text.as_ref().and_then(|text| text.unpack().ok());
        let views = [link.view.unwrap_or(Pane::Flow), Pane::Nodes].into();
        let figure = Link {
            views: Some(views),
            view: None,
            readonly: input.is_checked("readonly"),
            autoplay: input.is_checked("autoplay"),
            ..link.clone()
        };
        let attribute = |(name, value): (&str, String)| {
            if value.is_empty() { format!(" {name}") } else { format!(" {name}=\"{}\"", escaped(&value)) }
        };
        let attributes: String = figure.settings().into_iter().map(attribute).collect();
        // An empty line would end the element in Markdown.
        let inline = format!("\n{}", toml.unwrap_or_default().trim()).replace('&', "&amp;").replace('<', "&lt;");
        let inline = inline.trim_end().replace("\n\n", "&#10;\n");
        let element = format!(
            "<script type=\"module\" src=\"{}yarn-playground.js\"></script>\n<yarn-playground{attributes}>{inline}\n</yarn-playground>",
            escaped(home)
        );
        let frame = format!(
            "<iframe title=\"YARN Playground\" width=\"100%\" height=\"760\" style=\"border: 0\" src=\"{}\"></iframe>",
            escaped(&format!("{home}#{}", figure.fragment()))
        );
        let copy = |id, label, text| Field::new(id, label, Control::Listing(text)).wide();
        let sections = vec![
            Section::open(
                "",
                vec![
                    copy("link", "Link", format!("{home}#{}", link.fragment()))
                        .hint("It holds the scenario, your actions and this moment. No server sees it. Imported files are in it whole, passwords included."),
                ],
            ),
            Section::open(
                "Embed it",
                vec![
                    Field::check("readonly", "Read-only", false),
                    Field::check("autoplay", "Play at once", false),
                    copy("element", "As an element", element),
                    copy("iframe", "As an iframe, for sites that allow no scripts", frame),
                ],
            ),
        ];
        Sheet { title: "Share".into(), sections, submit: None }
    }
}
