//! A scenario from and to text, and the place in that text of any of its fields.

use std::sync::Arc;

use indexmap::IndexMap;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml::de::{DeTable, DeValue};

use super::{FileSpec, Overrides, Scenario, ScenarioProblem, VERSION};
use crate::config::text::refuse_if_empty;
use crate::config::{Cause, FileProblem, Origin, Problem, Problems, pasted};
use crate::model::Text;

/// The text that a scenario was read from. The source takes no part in comparisons.
#[derive(Clone, Debug, Default)]
pub struct Source {
    file: Text,
    toml: Option<Arc<str>>,
    /// Keys under `config.set` that came from somewhere else.
    pub(super) foreign_keys: IndexMap<String, Origin>,
    /// What `config.set` held before there were any foreign keys.
    pub(super) own_keys: Option<Overrides>,
}

impl PartialEq for Source {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

type Reader<T> = fn(&Origin, &str) -> Result<T, Problem>;

#[derive(Deserialize)]
struct Versioned {
    version: Option<u32>,
}

/// Whether a text is meant as a scenario, though it may be broken. Many files have a `version` such as "1.0.0".
pub fn looks_like_scenario(text: &str) -> bool {
    let is_whole_number = |value: &str| value.trim().trim_matches(['"', '\'']).parse::<u32>().is_ok();
    if text.trim_start().starts_with('{') {
        let Ok(json) = serde_json::from_str::<serde_json::Value>(text) else { return true };
        return is_whole_number(&json["version"].to_string()) || json["nodes"].is_array() || json["apps"].is_array();
    }
    let mut top_level = text.lines().take_while(|line| !line.starts_with('[')).filter_map(|line| line.split_once('='));
    let is_table = |line: &str| ["[[nodes]]", "[[apps]]", "[config"].iter().any(|it| line.trim_start().starts_with(it));
    top_level.any(|(key, value)| key.trim() == "version" && !value.contains('.'))
        || text.lines().any(is_table)
        || toml::from_str::<Versioned>(text).is_ok_and(|it| it.version.is_some())
}

pub fn from_toml<T: DeserializeOwned>(origin: &Origin, text: &str) -> Result<T, Problem> {
    toml::from_str(text).map_err(|error| {
        let place = error.span().map_or(origin.clone(), |span| origin.clone().at_offset(text, span.start));
        place.problem(FileProblem::Parser(error.message().into()))
    })
}

fn from_json<T: DeserializeOwned>(origin: &Origin, text: &str) -> Result<T, Problem> {
    serde_json::from_str(text).map_err(|error| {
        let cause = error.to_string().replace(&format!(" at line {} column {}", error.line(), error.column()), "");
        origin.clone().at(error.line() as u32, error.column() as u32).problem(FileProblem::Parser(cause))
    })
}

impl Scenario {
    /// Reads TOML, or the same structure as JSON. `file` is the name that error messages use.
    pub fn parse(file: &str, text: &str) -> Result<Self, Problems> {
        let text = text.trim_start_matches('\u{FEFF}');
        let text = &pasted::inside_fences(text).unwrap_or_else(|| text.into());
        refuse_if_empty(file, text)?;
        // A name may well have a non-breaking space in it, so such spaces are replaced only where the text needs it.
        Self::parse_as_written(file, text).or_else(|problems| match pasted::with_ordinary_spaces(text) {
            spaced if spaced == *text => Err(problems),
            spaced => Self::parse_as_written(file, &spaced),
        })
    }

    fn parse_as_written(file: &str, text: &str) -> Result<Self, Problems> {
        if text.trim_start().starts_with('{') {
            return Self::read(Source { file: file.into(), ..Source::default() }, text, from_json, from_json);
        }
        if text.trim_start().starts_with('<') {
            return Err(Origin::new(file).at_line(1).problem(ScenarioProblem::Xml).into());
        }
        Self::read(
            Source { file: file.into(), toml: Some(text.into()), ..Source::default() },
            text,
            from_toml,
            from_toml,
        )
    }

    fn read(source: Source, text: &str, versioned: Reader<Versioned>, whole: Reader<Self>) -> Result<Self, Problems> {
        let origin = Origin::new(source.file.clone());
        // The version comes first, since a newer file's other fields may mean nothing to this release.
        let unrelated = || origin.clone().at_line(1).problem(ScenarioProblem::NotAScenario { version: VERSION });
        match versioned(&origin, text).map_err(|why| if looks_like_scenario(text) { why } else { unrelated() })?.version
        {
            Some(VERSION) => Ok(Self { source, ..whole(&origin, text)? }),
            Some(other) => {
                Err(source.problem("version", ScenarioProblem::OtherVersion { version: VERSION, other }).into())
            }
            None if looks_like_scenario(text) => {
                Err(origin.at_line(1).problem(ScenarioProblem::NoVersion { version: VERSION }).into())
            }
            None => Err(unrelated().into()),
        }
    }

    /// Replaces each file name under `config.files` with the text that `read` gives for it.
    pub(crate) fn load_files<E: Into<Cause>>(
        &mut self,
        mut read: impl FnMut(&str) -> Result<String, E>,
    ) -> Result<(), Problems> {
        for (index, file) in self.config.files.iter_mut().enumerate() {
            if let FileSpec::Path(name) = file {
                let text = read(name).map_err(|why| self.source.problem(&format!("config.files[{index}]"), why))?;
                *file = FileSpec::Inline { name: name.clone(), text };
            }
        }
        Ok(())
    }

    /// The name and the text of each configuration file.
    pub(crate) fn inline_files(&self) -> Result<Vec<(&str, &str)>, Problem> {
        let files = self.config.files.iter().enumerate().map(|(index, file)| match file {
            FileSpec::Inline { name, text } => Ok((name.as_str(), text.as_str())),
            FileSpec::Path(name) => {
                let why = ScenarioProblem::FileMissing(name.clone());
                Err(self.source.problem(&format!("config.files[{index}]"), why))
            }
        });
        files.collect()
    }

    /// A problem with the field at a path such as `steps[2].goal`.
    pub(crate) fn problem_at(&self, path: &str, cause: impl Into<Cause>) -> Problem {
        self.source.problem(path, cause)
    }

    pub(crate) fn to_toml(&self) -> String {
        toml::to_string(self).expect("a scenario has nothing that TOML cannot hold")
    }
}

impl Source {
    /// Keeps the name but not the text, whose lines no longer match once the scenario is edited. All keys are now its
    /// own.
    pub(super) fn forget_text(&mut self) {
        self.toml = None;
        self.foreign_keys.clear();
        self.own_keys = None;
    }

    /// A problem with the field at a path such as `apps[0].stages[1].hosts`.
    pub(super) fn problem(&self, path: &str, cause: impl Into<Cause>) -> Problem {
        let steps: Vec<_> = path.split(['.', '[', ']']).filter(|step| !step.is_empty()).collect();
        self.origins(&[steps]).remove(0).problem(cause).about(path)
    }

    /// Where each field stands, or else the nearest that encloses it.
    pub(super) fn origins(&self, paths: &[Vec<&str>]) -> Vec<Origin> {
        let origin = Origin::new(self.file.clone());
        let Some((text, Ok(root))) = self.toml.as_deref().map(|text| (text, DeTable::parse(text))) else {
            return vec![origin; paths.len()];
        };
        let root = DeValue::Table(root.into_inner());
        let newlines: Vec<_> = text.match_indices('\n').map(|(offset, _)| offset).collect();
        let locate = |steps: &Vec<&str>| {
            let (mut value, mut offset) = (&root, 0);
            for &step in steps {
                let Some(inner) = step.parse::<usize>().ok().and_then(|index| value.get(index)).or(value.get(step))
                else {
                    break;
                };
                value = inner.get_ref();
                offset = inner.span().start;
            }
            origin.clone().at_line(newlines.partition_point(|&newline| newline < offset) as u32 + 1)
        };
        paths.iter().map(locate).collect()
    }
}
