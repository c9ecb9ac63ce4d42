//! What is wrong with an input, and where.

use std::fmt;

use serde::Serialize;

use crate::model::Text;

/// A file, or another source of input such as a flag, and the place in it if known.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Origin {
    pub file: Text,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column: Option<u32>,
}

impl Origin {
    pub fn new(file: impl Into<Text>) -> Self {
        Self { file: file.into(), line: None, column: None }
    }

    pub fn at_line(self, line: u32) -> Self {
        Self { line: Some(line), ..self }
    }

    pub fn at(self, line: u32, column: u32) -> Self {
        Self { line: Some(line), column: Some(column), ..self }
    }

    /// The line and column of a byte offset in `text`.
    pub fn at_offset(self, text: &str, offset: usize) -> Self {
        let before = text.get(..offset).unwrap_or(text);
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        self.at(before.matches('\n').count() as u32 + 1, before[line_start..].chars().count() as u32 + 1)
    }

    pub fn problem(self, message: impl Into<String>) -> Problem {
        Problem { origin: self, key: None, message: message.into() }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Problem {
    #[serde(flatten)]
    pub origin: Origin,
    /// The Hadoop key or scenario field at fault.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    pub message: String,
}

impl Problem {
    pub fn about(self, key: impl Into<String>) -> Self {
        Self { key: Some(key.into()), ..self }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Origin { file, line, column } = &self.origin;
        if !file.is_empty() {
            write!(f, "{file}")?;
            line.iter().chain(column).try_for_each(|number| write!(f, ":{number}"))?;
            write!(f, ": ")?;
        }
        if let Some(key) = &self.key {
            write!(f, "{key}: ")?;
        }
        write!(f, "{}", self.message)
    }
}

/// Why an input was refused. It displays one problem a line, each with its file, place and cause.
#[derive(Clone, Debug, PartialEq)]
pub struct Problems(pub(crate) Vec<Problem>);

impl Problems {
    /// All the values, or else all the problems.
    pub(crate) fn gather<T, E: Into<Self>>(results: impl Iterator<Item = Result<T, E>>) -> Result<Vec<T>, Self> {
        let mut problems = Vec::new();
        let values =
            results.filter_map(|result| result.map_err(|error| problems.extend(error.into().0)).ok()).collect();
        if problems.is_empty() { Ok(values) } else { Err(Self(problems)) }
    }
}

impl From<Problem> for Problems {
    fn from(problem: Problem) -> Self {
        Self(vec![problem])
    }
}

impl fmt::Display for Problems {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.0.iter().map(Problem::to_string).collect::<Vec<_>>().join("\n"))
    }
}

impl std::error::Error for Problems {}
