//! Whatever files an operator has, to a scenario. The kind of each is told from its content.

mod assemble;
mod check;
mod deal;
mod export;
mod files;
mod labels;
mod nodes;
mod recording;
mod refresh;
mod repair;
mod replay;
#[cfg(test)]
mod tests;
mod trial;

pub use check::{Faults, as_scenario, check};
pub use export::export;
pub use refresh::{Refresh, check_refresh};
pub use replay::{Beside, QueueReplay, replay};

use crate::config::json::Json;
use crate::config::{Form, Origin, Problem, Problems, text};
use crate::scenario::{Plan, Scenario};
use files::{ConfigFile, base_name};

/// A file's name and its text.
pub type File = (String, String);

#[derive(Clone, Debug)]
pub struct Imported {
    pub scenario: Scenario,
    /// What had to be estimated or changed.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Rejected {
    pub problems: Problems,
    pub repair: Option<Repair>,
}

/// The obvious way to make refused files load.
#[derive(Clone, Debug, PartialEq)]
pub struct Repair {
    pub what: String,
    /// All the files, to be imported in place of those that were refused.
    pub files: Vec<File>,
}

impl From<Problems> for Rejected {
    fn from(problems: Problems) -> Self {
        Self { problems, repair: None }
    }
}

impl From<Problem> for Rejected {
    fn from(problem: Problem) -> Self {
        Problems::from(problem).into()
    }
}

/// What a file turns out to be.
enum Content {
    Scenario(Box<Scenario>),
    Configuration(Box<ConfigFile>),
    Recording(recording::Kind, Json),
}

impl Content {
    fn of((name, text): &File) -> Result<Self, Problems> {
        if let Some(form) = Form::of(name, text)? {
            return Ok(Self::Configuration(Box::new(ConfigFile::read(name, text, form)?)));
        } else if Json::starts(text) || text.trim_start().starts_with('<') {
            let json = Json::or_xml(name, text)?;
            if let Some(kind) = recording::Kind::of(&json) {
                return Ok(Self::Recording(kind, json));
            }
        }
        if ["version", "[[nodes]]", "[[apps]]"].iter().any(|mark| text.contains(mark)) {
            return Ok(Self::Scenario(Box::new(Scenario::parse(name, text)?)));
        }
        let why = "this is none of the kinds that can be imported: a scenario, YARN's configuration, \
            a reply of the ResourceManager's, or an SLS, SYNTH, Rumen or DynoYARN trace";
        Err(Origin::new(name.as_str()).at_line(1).problem(why).into())
    }
}

/// Whether [`check`] can judge a file, which is so even for configuration that is broken.
pub fn is_configuration((name, text): &File) -> bool {
    !matches!(Form::of(name, text), Ok(None))
}

/// Whether a file is a scenario, broken or not.
pub fn is_scenario(file: &File) -> bool {
    !is_configuration(file) && file.1.contains("version") && !matches!(Content::of(file), Ok(Content::Recording(..)))
}

/// Builds a scenario from `files`, keeping of `current` whatever they say nothing about.
/// A refusal's problems end with any warnings that may explain it.
pub fn import(files: &[File], current: Option<&Scenario>) -> Result<Imported, Rejected> {
    // Pasted text has not been through a decoder.
    let cleaned =
        files.iter().map(|(name, pasted)| Ok::<_, Problem>((name.clone(), text::decode(name, pasted.as_bytes())?)));
    let files = Problems::gather(cleaned)?;
    attempt(&files, current).map_err(|(mut problems, warnings)| {
        let loaded = current.and_then(|current| ConfigFile::read_all(&current.inline_files().ok()?).ok());
        let faults = |files: &[File]| attempt(files, current).err().map(|(errors, _)| errors);
        let repair = repair::find(&files, &loaded.unwrap_or_default(), &faults);
        problems.0.extend(
            warnings.into_iter().map(|it| Problem { message: format!("(only a warning) {}", it.message), ..it }),
        );
        Rejected { problems, repair }
    })
}

/// Errors, and warnings that hold regardless.
type Refusal = (Problems, Vec<Problem>);

/// A refusal that has no warnings to go with it.
fn unwarned(problems: impl Into<Problems>) -> Refusal {
    (problems.into(), Vec::new())
}

fn attempt(files: &[File], current: Option<&Scenario>) -> Result<Imported, Refusal> {
    let (mut own, mut configuration, mut recordings) = (None, Vec::new(), Vec::new());
    for ((name, _), content) in files.iter().zip(Problems::gather(files.iter().map(Content::of)).map_err(unwarned)?) {
        match content {
            Content::Scenario(_) if own.is_some() => {
                return Err(unwarned(
                    Origin::new(name.as_str()).problem("this is a second scenario; import one at a time"),
                ));
            }
            Content::Scenario(scenario) => own = Some(*scenario),
            Content::Configuration(file) => configuration.push(*file),
            Content::Recording(kind, json) => recordings.push((name.as_str(), kind, json)),
        }
    }
    if let Some(scenario) = &mut own {
        let take = |wanted: &str| {
            let exact = configuration.iter().position(|file| file.name == wanted);
            let found = exact.or(configuration.iter().position(|file| base_name(&file.name) == base_name(wanted)));
            found
                .map(|index| configuration.remove(index).text)
                .ok_or_else(|| format!("import `{wanted}` together with the scenario"))
        };
        scenario.load_files(take).map_err(unwarned)?;
    }
    match own {
        None if files.is_empty() => Err(unwarned(Origin::default().problem("there is no file to import"))),
        Some(scenario) if configuration.is_empty() && recordings.is_empty() => {
            Ok(Imported { scenario: Plan::new(scenario).map_err(unwarned)?.scenario, notes: Vec::new() })
        }
        Some(own) => assemble::assemble(Some(&own), configuration, &recordings),
        None => {
            // Its title and description spoke of another cluster.
            let current = current.map(|current| Scenario { title: None, description: None, ..current.clone() });
            assemble::assemble(current.as_ref(), configuration, &recordings)
        }
    }
}
