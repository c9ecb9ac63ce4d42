//! Bringing files in, and taking them out.

use std::sync::Arc;

use super::share::{WHOLE_FILES, whole_files_fields};
use super::{Control, Field, Form, FormOutcome, Input, Section, Sheet};
use crate::config::Problems;
use crate::import::{self, Export};
use crate::model::units;
use crate::playback::Playback;
use crate::scenario::{Configuration, Scenario};
use crate::sim::{Metrics, World};
use crate::text::{checklist, strings};
use crate::whatif::export;

/// What pasted text is called in messages.
pub const PASTED: &str = "pasted text";

const SCENARIO_FILE: &str = "scenario.toml";
/// The files with a run's figures: each one's name, a hint, and what writes it.
const FIGURE_FILES: [(&str, &str, Writer); 5] = [
    ("apps.csv", "", export::apps_csv),
    ("queues.csv", "", export::queues_csv),
    ("containers.csv", "", export::containers_csv),
    ("run.json", "", export::json),
    ("trace.json", "Perfetto opens it.", export::trace),
];

type Writer = fn(&Metrics) -> String;

pub struct ImportForm;

/// With what the whole run has come to, wherever in it the user stands.
pub struct ExportForm {
    metrics: Metrics,
    configuration: Arc<Configuration>,
}

impl Form for ImportForm {
    fn sheet(&self, _: &Input, world: &World) -> Sheet {
        let placeholder = "A spark-submit line, settings, what a yarn command printed, diagnostics, a log…".into();
        let fields = vec![
            Field::new("text", "Paste what you have", Control::Area { placeholder }).wide(),
            Field::new("files", "Or choose files", Control::Files).wide(),
            Field::prose(
                "Each paste adds to the scenario; My scenarios starts an empty one. Hadoop’s XML files, exports from Ambari, Cloudera, EMR or Dataproc, REST \
                 replies, traces, scenarios and lessons are read too. You can also paste or drop anywhere on the page. \
                 Nothing leaves this tab.",
            ),
        ];
        let mut sections = vec![Section::open("", fields)];
        let items = Some(checklist(&world.plan)).filter(|items| !items.is_empty());
        let field = items.map(|items| Field::new("checklist", "", Control::Checklist(items)).wide());
        sections.extend(field.map(|field| Section::open("What is known of your cluster", vec![field])));
        Sheet::new("Import", "Import", sections)
    }

    fn change(&self, input: &mut Input, _: &World) -> Option<FormOutcome> {
        input.required::<()>("text", |_| Ok(()));
        Some(FormOutcome::Import(vec![(PASTED.into(), input.get("text").into())]))
    }

    fn is_worth_keeping(&self) -> bool {
        false
    }
}

fn download(file: &str) -> Field {
    Field::new(file, "", Control::Download(file.into()))
}

impl ExportForm {
    pub fn new(playback: &Playback) -> Self {
        let (world, survey) = (playback.world(), &playback.survey);
        let latest = if survey.world.now >= world.now { &survey.world } else { world };
        Self { metrics: survey.metrics.clone(), configuration: latest.configuration.clone() }
    }

    fn export(&self, scenario: &Scenario) -> Result<Export, Problems> {
        let mut scenario = scenario.draft();
        scenario.absorb_refreshes(&self.configuration);
        import::export(&scenario)
    }
}

impl Form for ExportForm {
    fn sheet(&self, input: &Input, world: &World) -> Sheet {
        let shared = world.plan.scenario.for_sharing().expect("a scenario that runs has files that can be read");
        let choice = whole_files_fields(&strings(&shared.left_out), input);
        let scenario = download(SCENARIO_FILE)
            .hint("The set-up and your actions. Drop it here again, or give it to the command line.");
        let results = FIGURE_FILES.iter().map(|&(file, hint, _)| download(file).hint(hint)).collect();
        let sections = vec![
            Section::open("For Hadoop", configuration(self.export(&world.plan.scenario))),
            Section::open("The scenario", [scenario.wide()].into_iter().chain(choice).collect()),
            Section::open(format!("The run’s figures, up to {}", units::duration(self.metrics.now())), results),
        ];
        Sheet { title: "Export".into(), sections, submit: None }
    }

    fn file(&self, name: &str, input: &Input, world: &World) -> Option<String> {
        let scenario = &world.plan.scenario;
        if let Some((.., write)) = FIGURE_FILES.iter().find(|(file, ..)| *file == name) {
            Some(write(&self.metrics))
        } else if name != SCENARIO_FILE {
            self.export(scenario).ok()?.files.into_iter().find(|file| file.name == name).map(|file| file.text)
        } else if input.is_checked(WHOLE_FILES) {
            Some(scenario.to_toml())
        } else {
            Some(scenario.for_sharing().ok()?.scenario.to_toml())
        }
    }
}

fn configuration(export: Result<Export, Problems>) -> Vec<Field> {
    let export = match export {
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
    let files =
        export.files.iter().map(|file| download(&file.name).hint(if file.changed { "" } else { "Unchanged." }).wide());
    changes.into_iter().chain(notes).chain(files).collect()
}
