//! Whatever files an operator has, to a scenario. The kind of each is told from its content.

mod assemble;
mod assign_queues;
mod check;
mod checklist;
mod convert;
mod diagnostics;
mod estimated_queues;
mod excludes;
mod export;
mod files;
mod hosts;
mod jobs;
mod labels;
mod nodes;
mod note;
mod probe;
mod recording;
mod refresh;
mod release;
mod repair;
mod replay;
#[cfg(test)]
mod tests;
mod unpack;
mod unused;

pub use check::{Checked, StartupErrors, as_scenario, check};
pub use convert::{Converted, convert};
pub use diagnostics::Diagnosis;
pub use export::{Export, ExportNote, export};
pub use jobs::JobNote;
pub use note::*;
pub use probe::is_meant_for;
pub use recording::{LogExtract, Oversize, RecordProblem, RecordingNote, Treatment};
pub use refresh::{Refresh, RefreshRefusal, check_refresh};
pub use release::ReleaseSign;
pub use repair::RepairStep;
pub use replay::{QueueReplay, SimulatedAndRecorded, replay};
pub use unpack::Notation;

use crate::config::json::Json;
use crate::config::text::{self, base_name};
use crate::config::{Circumstance, Form, Includes, Origin, Problem, Problems, pasted};
use crate::scenario::{Overrides, Plan, RepairSpec, Scenario, looks_like_scenario};
use assemble::Given;
use excludes::ExcludeFile;
use files::ConfigFile;
use jobs::spark_submit::{self, SparkSubmit};
use recording::Printout;

/// A file's name and its text.
pub type File = (String, String);

#[derive(Clone, Debug)]
pub struct Imported {
    pub scenario: Scenario,
    /// What had to be estimated, changed or left out.
    pub notes: Vec<Note>,
    /// Whether files, settings, applications or actions of the scenario that the files were added to are gone.
    pub has_losses: bool,
    pub reach: Reach,
}

/// How much the files have described.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reach {
    /// Some keys, but no queues.
    Settings,
    /// Queues, nodes or work.
    Cluster,
    /// All of a scenario, which owes nothing to the one that the files were added to.
    Scenario,
}

impl From<Scenario> for Imported {
    fn from(scenario: Scenario) -> Self {
        Self { scenario, notes: Vec::new(), has_losses: false, reach: Reach::Scenario }
    }
}

#[derive(Clone, Debug)]
pub struct ImportError {
    pub problems: Problems,
    pub repair: Option<Box<Repair>>,
}

/// The obvious way to make refused files load.
#[derive(Clone, Debug, PartialEq)]
pub struct Repair {
    /// All the files, to be imported in place of the refused files.
    pub files: Vec<File>,
    pub steps: Vec<RepairStep>,
    /// The names of the files that were changed.
    mended: Vec<String>,
    /// The values that the repair replaces; empty for a key that it adds.
    before: Overrides,
}

impl Repair {
    /// Imports the repaired files, and has the scenario remember what was done to them.
    pub fn import(&self, current: Option<&Scenario>) -> Result<Imported, ImportError> {
        let mut imported = import(&self.files, current)?;
        imported.notes.insert(0, Note::Repaired(self.steps.clone()));
        if !self.mended.is_empty() {
            // A scenario file keeps its repairs as words.
            let spec = RepairSpec { files: self.mended.clone(), text: self.to_string(), before: self.before.clone() };
            imported.scenario.config.repairs.push(spec);
        }
        Ok(imported)
    }
}

impl From<Problems> for ImportError {
    fn from(problems: Problems) -> Self {
        Self { problems, repair: None }
    }
}

impl From<Problem> for ImportError {
    fn from(problem: Problem) -> Self {
        Problems::from(problem).into()
    }
}

/// What a file turns out to be.
enum Content {
    Scenario(Box<Scenario>),
    Configuration(Box<ConfigFile>),
    /// With remarks on how it was copied.
    Recording(Json, Vec<Problem>),
    Commands(Vec<SparkSubmit>),
    /// With the text, cleaned of a terminal's colours.
    Printouts(Vec<Printout>, String),
    Diagnostics(Box<(Scenario, Note)>),
    Excludes(ExcludeFile),
    /// The file tells nothing but the release.
    Release,
}

impl Content {
    /// What was typed into a terminal, or printed there.
    fn of_terminal(name: &str, text: &str) -> Result<Option<Self>, Problems> {
        if let Some(file) = ExcludeFile::read(name, text)? {
            return Ok(Some(Self::Excludes(file)));
        } else if text.trim_start().starts_with(['<', '{']) || looks_like_scenario(text) {
            return Ok(None);
        }
        let text = &pasted::with_ordinary_spaces(&anstream::adapter::strip_str(text).to_string());
        let printouts = Printout::all_in(text);
        Ok(if !printouts.is_empty() {
            Some(Self::Printouts(printouts, text.clone()))
        } else if let Some(read) = diagnostics::read(name, text)? {
            Some(Self::Diagnostics(Box::new(read)))
        } else {
            Some(spark_submit::read(name, text)?).filter(|commands| !commands.is_empty()).map(Self::Commands)
        })
    }

    fn of(file @ (name, text): &File, others: &mut Includes) -> Result<Self, Problems> {
        if let Some(content) = Self::of_terminal(name, text)? {
            return Ok(content);
        }
        if let Some(form) = Form::of(name, text)? {
            return Ok(Self::Configuration(Box::new(ConfigFile::read_beside(name, text, form, others)?)));
        }
        let (content, remarks) = pasted::content(name, text);
        if Json::starts(&content) || content.trim_start().starts_with('<') {
            let json = Json::or_xml(name, &content)?;
            if recording::is_recording(&json) {
                return Ok(Self::Recording(json, remarks));
            }
        }
        if looks_like_scenario(&content) {
            return Ok(Self::Scenario(Box::new(Scenario::parse(name, text)?)));
        }
        if release::sign_in(file).is_some() {
            return Ok(Self::Release);
        }
        let why = if text.contains("has not accepted any resources") {
            ImportProblem::NoExecutors
        } else {
            ImportProblem::Unrelated
        };
        Err(Origin::new(name.as_str()).at_line(1).problem(why).into())
    }
}

/// Whether [`check`] can judge a file, which is so even for configuration that is broken.
pub fn is_configuration((name, text): &File) -> bool {
    !matches!(Form::of(name, text), Ok(None)) && !is_of_terminal(name, text)
}

fn is_of_terminal(name: &str, text: &str) -> bool {
    !matches!(Content::of_terminal(name, text), Ok(None))
}

/// Whether a file is empty, or of no kind that can be imported. A broken file of a known kind is not.
fn is_unrelated(file @ (_, text): &File) -> bool {
    let is_unreadable = || Content::of(file, &mut Includes::default()).is_err();
    text.trim().is_empty()
        || (!is_of_terminal(&file.0, text) && !is_configuration(file) && !is_scenario(file) && is_unreadable())
}

/// Whether a file is a scenario, broken or not.
pub fn is_scenario(file: &File) -> bool {
    !is_configuration(file)
        && !is_of_terminal(&file.0, &file.1)
        && looks_like_scenario(&pasted::with_ordinary_spaces(&file.1))
        && !matches!(Content::of(file, &mut Includes::default()), Ok(Content::Recording(..)))
}

/// Builds a scenario from `files`, keeping of `current` whatever they say nothing about.
/// A refusal's problems end with any warnings that may explain it.
pub fn import(files: &[File], current: Option<&Scenario>) -> Result<Imported, ImportError> {
    // Pasted text has not been through a decoder.
    let cleaned =
        files.iter().map(|(name, pasted)| Ok::<_, Problem>((name.clone(), text::decode(name, pasted.as_bytes())?)));
    let mut notes = Vec::new();
    let cleaned = Problems::gather(cleaned)?;
    // Unpacking keeps only a file's settings.
    let sign = cleaned.iter().filter(|(_, text)| !looks_like_scenario(text)).find_map(release::sign_in);
    let files = unpack::all(&cleaned, &mut notes)?;
    let imported =
        attempt(&files, current, sign.clone()).map(|it| Imported { notes: [notes, it.notes].concat(), ..it });
    imported.map_err(|(mut problems, warnings)| {
        let loaded = current.and_then(|current| ConfigFile::read_all(&current.inline_files().ok()?).ok());
        let faults = |files: &[File]| attempt(files, current, sign.clone()).err().map(|(errors, _)| errors);
        let repair = repair::find(&files, &loaded.unwrap_or_default(), &faults);
        problems.0.extend(warnings.into_iter().map(|it| it.given(Circumstance::OnlyAWarning)));
        ImportError { problems, repair }
    })
}

/// Errors, and warnings that hold regardless.
type ErrorsAndWarnings = (Problems, Vec<Problem>);

/// A refusal that has no warnings to go with it.
fn unwarned(problems: impl Into<Problems>) -> ErrorsAndWarnings {
    (problems.into(), Vec::new())
}

fn attempt(
    files: &[File],
    current: Option<&Scenario>,
    release: Option<ReleaseSign>,
) -> Result<Imported, ErrorsAndWarnings> {
    let mut notes = Vec::new();
    let files = &unused::without_backups(files, &mut notes);
    let (mut own, mut given) = (None, Given { release, ..Given::default() });
    let loaded = current.iter().flat_map(|current| &current.config.files).map(|file| file.name());
    let others = &mut Includes::beside(files.iter().map(|(name, _)| name.as_str()).chain(loaded));
    let contents = Problems::gather(files.iter().map(|file| Content::of(file, others))).map_err(unwarned)?;
    for (index, ((name, text), content)) in files.iter().zip(contents).enumerate() {
        if let Some((first, _)) = files[..index].iter().find(|(_, earlier)| earlier == text) {
            notes.push(Note::SameFile { name: name.clone(), first: first.clone() });
            continue;
        }
        match content {
            Content::Scenario(_) | Content::Diagnostics(_) if own.is_some() => {
                return Err(unwarned(Origin::new(name.as_str()).problem(ImportProblem::SecondScenario)));
            }
            Content::Scenario(scenario) => own = Some(*scenario),
            Content::Configuration(file) => given.configuration.push(*file),
            Content::Excludes(file) => given.excludes.push(file),
            Content::Release => {}
            Content::Commands(commands) => given.commands.extend(commands),
            Content::Printouts(kinds, text) => given.printouts.push((kinds, &**name, text)),
            Content::Diagnostics(read) => {
                checklist::guess_the_rest(own.insert(read.0));
                notes.push(read.1);
            }
            Content::Recording(json, remarks) => {
                notes.extend(remarks.into_iter().map(Note::Warning));
                given.recordings.push((name.as_str(), json));
            }
        }
    }
    if let Some(scenario) = &mut own {
        let configuration = &mut given.configuration;
        let take = |wanted: &str| {
            let exact = configuration.iter().position(|file| file.name == wanted);
            let found = exact.or(configuration.iter().position(|file| base_name(&file.name) == base_name(wanted)));
            found.map(|index| configuration.remove(index).text).ok_or_else(|| ImportProblem::FileMissing(wanted.into()))
        };
        scenario.load_files(take).map_err(unwarned)?;
    }
    match own {
        None if files.is_empty() => Err(unwarned(Origin::default().problem(ImportProblem::NoFiles))),
        Some(scenario) if given.is_empty() => {
            Ok(Imported { notes, ..Plan::new(scenario).map_err(unwarned)?.scenario.into() })
        }
        Some(scenario) => Ok(Imported { reach: Reach::Scenario, ..assemble::assemble(Some(&scenario), given, notes)? }),
        None => assemble::assemble(current, given, notes),
    }
}
