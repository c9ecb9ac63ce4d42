//! Bringing files in, and taking them out.

use std::rc::Rc;
use std::sync::Arc;

use super::share::{WHOLE_FILES, whole_files_fields};
use super::{Control, Field, Form, FormOutcome, Input, Section, Sheet};
use crate::import;
use crate::model::units;
use crate::scenario::{Configuration, Scenario};
use crate::sim::{Metrics, World};
use crate::text::strings;
use crate::whatif::export;

/// What pasted text is called in messages.
pub const PASTED: &str = "pasted text";

pub struct ImportForm;

/// With what the whole run has come to, wherever in it the user stands.
pub struct ExportForm {
    pub metrics: Rc<Metrics>,
    pub configuration: Arc<Configuration>,
}

impl Form for ImportForm {
    fn sheet(&self, _: &Input, _: &World) -> Sheet {
        let fields = vec![
            Field::prose(
                "Bring capacity-scheduler.xml, fair-scheduler.xml or yarn-site.xml; an export from Ambari, Cloudera or EMR; \
                 the ResourceManager’s REST replies; a workload trace; a scenario or a lesson. You can also drop files anywhere \
                 on the page. They never leave this tab.",
            ),
            Field::new("files", "Choose files", Control::Files).wide(),
            Field::new("text", "Or paste one", Control::Area { placeholder: "<configuration>…" }).wide(),
        ];
        Sheet::new("Import", "Import", vec![Section::open("", fields)])
    }

    fn change(&self, input: &mut Input, _: &World) -> Option<FormOutcome> {
        input.required::<()>("text", |_| Ok(()));
        Some(FormOutcome::Import(vec![(PASTED.into(), input.get("text").into())]))
    }

    fn is_worth_keeping(&self) -> bool {
        false
    }
}

fn download(file: &str, text: impl Fn() -> String + 'static) -> Field {
    Field::new(file, "", Control::Download { file: file.into(), text: Rc::new(text) })
}

impl Form for ExportForm {
    fn sheet(&self, input: &Input, world: &World) -> Sheet {
        let shared = world.plan.scenario.for_sharing().expect("a scenario that runs has files that can be read");
        let choice = whole_files_fields(&strings(&shared.left_out), input);
        let saved = if input.is_checked(WHOLE_FILES) { world.plan.scenario.clone() } else { shared.scenario };
        let scenario = download("scenario.toml", move || saved.to_toml())
            .hint("The set-up and your actions. Drop it here again, or give it to the command line.");
        let measured = |file, write: fn(&Metrics) -> String| {
            let metrics = self.metrics.clone();
            download(file, move || write(&metrics))
        };
        let results = vec![
            measured("apps.csv", export::apps_csv),
            measured("queues.csv", export::queues_csv),
            measured("containers.csv", export::containers_csv),
            measured("run.json", export::json),
            measured("trace.json", export::trace).hint("Perfetto opens it."),
        ];
        let sections = vec![
            Section::open("For Hadoop", configuration(world.plan.scenario.draft(), &self.configuration)),
            Section::open("The scenario", [scenario.wide()].into_iter().chain(choice).collect()),
            Section::open(format!("The run’s figures, up to {}", units::duration(self.metrics.now())), results),
        ];
        Sheet { title: "Export".into(), sections, submit: None }
    }
}

fn configuration(mut scenario: Scenario, latest: &Configuration) -> Vec<Field> {
    scenario.absorb_refreshes(latest);
    let export = match import::export(&scenario) {
        Ok(export) => export,
        Err(problems) => return vec![Field::prose(problems.to_string())],
    };
    let lines = export.changes.iter().flat_map(|change| {
        [("-", &change.old), ("+", &change.new)]
            .map(|(sign, value)| value.as_ref().map(|value| format!("{sign} {} = {value}", change.key)))
    });
    let changes = match lines.flatten().collect::<Vec<_>>().join("\n") {
        _ if export.is_unchanged() => Some(Field::prose("Nothing has been changed.")),
        lines if lines.is_empty() => None,
        lines => {
            Some(Field::new("changes", "What differs from the files that you brought", Control::Listing(lines)).wide())
        }
    };
    let notes = strings(&export.notes).into_iter().map(Field::prose);
    let files = export.files.into_iter().map(|file| {
        let hint = if file.changed { "" } else { "Unchanged." };
        download(&file.name, move || file.text.clone()).hint(hint).wide()
    });
    changes.into_iter().chain(notes).chain(files).collect()
}
