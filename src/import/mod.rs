//! Whatever files an operator has, to a scenario. The kind of each is told from its content.

mod deal;

use crate::config::{Origin, Problem, Problems};
use crate::scenario::{FileKind, Plan, Scenario};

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

/// Builds a scenario from `files`, keeping of `current` whatever they say nothing about.
pub fn import(files: &[File], current: Option<&Scenario>) -> Result<Imported, Rejected> {
    let kinds = files.iter().map(|(name, text)| FileKind::of(name, text)).collect::<Result<Vec<_>, _>>()?;
    if let Some(index) = kinds.iter().position(|&kind| kind == FileKind::Scenario) {
        let mut scenario = Scenario::parse(&files[index].0, &files[index].1)?;
        scenario.load_files(|wanted| {
            let found = files.iter().find(|(name, _)| name.rsplit('/').next() == wanted.rsplit('/').next());
            found.map(|(_, text)| text.clone()).ok_or_else(|| format!("import `{wanted}` together with the scenario"))
        })?;
        return Ok(Imported { scenario: Plan::new(scenario)?.scenario, notes: Vec::new() });
    }
    if files.is_empty() {
        return Err(Origin::default().problem("there is no file to import").into());
    }
    let mut scenario = current.map_or_else(|| Scenario::parse("", "version = 1"), |current| Ok(current.draft()))?;
    files.iter().zip(kinds).for_each(|((name, text), kind)| scenario.replace_file(kind, name, text));
    let mut notes = Vec::new();
    let settings = Plan::new(scenario.clone())?.settings;
    deal::deal(&mut scenario, &settings, &mut notes);
    Ok(Imported { scenario, notes })
}
