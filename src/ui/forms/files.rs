//! Bringing files in, and taking them out.

use super::{Change, Control, Field, Form, Input, Section, Sheet};
use crate::sim::World;

/// What pasted text is called in messages.
pub const PASTED: &str = "pasted text";

pub struct ImportForm;
pub struct ExportForm;

impl Form for ImportForm {
    fn sheet(&self, _: &Input, _: &World) -> Sheet {
        let fields = vec![
            Field::prose(
                "Bring a capacity-scheduler.xml, fair-scheduler.xml, yarn-site.xml or a scenario. You can also drop files anywhere on the page. They never leave this tab.",
            ),
            Field::new("files", "Choose files", Control::Files).wide(),
            Field::new("text", "Or paste one", Control::Area { placeholder: "<configuration>…" }).wide(),
        ];
        Sheet::new("Import", "Import", vec![Section::open("", fields)])
    }

    fn change(&self, input: &mut Input, _: &World) -> Option<Change> {
        input.required::<()>("text", |_| Ok(()));
        Some(Change::Import(vec![(PASTED.into(), input.get("text").into())]))
    }
}

impl Form for ExportForm {
    fn sheet(&self, _: &Input, world: &World) -> Sheet {
        let download = Control::Download { file: "scenario.toml".into(), text: world.plan.scenario.to_toml() };
        let scenario = Field::new("scenario", "", download).hint(
            "Everything on this page, your actions included. Drop it here again, or give it to the command line.",
        );
        Sheet {
            title: "Export".into(),
            sections: vec![Section::open("The scenario", vec![scenario.wide()])],
            submit: None,
        }
    }

    fn change(&self, _: &mut Input, _: &World) -> Option<Change> {
        None
    }
}
