//! What is wrong with an input, and where.

use std::any::Any;
use std::fmt;
use std::panic::RefUnwindSafe;
use std::sync::Arc;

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

    pub fn problem(self, cause: impl Into<Cause>) -> Problem {
        Problem { origin: self, key: None, cause: cause.into(), circumstance: None }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    pub origin: Origin,
    /// The Hadoop key or scenario field at fault.
    pub key: Option<String>,
    pub cause: Cause,
    pub circumstance: Option<Circumstance>,
}

impl Problem {
    pub fn about(self, key: impl Into<String>) -> Self {
        Self { key: Some(key.into()), ..self }
    }

    pub fn given(self, circumstance: Circumstance) -> Self {
        Self { circumstance: Some(circumstance), ..self }
    }
}

/// What a reader should know besides a problem's cause.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Circumstance {
    /// The key's value is `${the key}`.
    SelfDefined,
    UndefinedVariable,
    UnfilledTemplate,
    /// The problem is a warning that is listed among errors.
    OnlyAWarning,
    /// The problem shows only under this seed.
    Seed(u64),
}

/// An enum of the things that can be wrong in one area. Each area declares its own, and `text` has the `Display`.
pub trait CauseKind: fmt::Debug + fmt::Display + PartialEq + Send + Sync + RefUnwindSafe + 'static {}

/// A value of any [`CauseKind`]. One enum could not list them, since most areas lie above this module.
#[derive(Clone, Debug)]
pub struct Cause(Arc<dyn AnyCause>);

trait AnyCause: Any + fmt::Debug + fmt::Display + Send + Sync + RefUnwindSafe {
    fn equals(&self, other: &Cause) -> bool;
}

impl<T: CauseKind> AnyCause for T {
    fn equals(&self, other: &Cause) -> bool {
        other.get() == Some(self)
    }
}

impl Cause {
    /// The cause, if it belongs to the area `T`.
    pub fn get<T: CauseKind>(&self) -> Option<&T> {
        (&*self.0 as &dyn Any).downcast_ref()
    }
}

impl<T: CauseKind> From<T> for Cause {
    fn from(cause: T) -> Self {
        Self(Arc::new(cause))
    }
}

impl PartialEq for Cause {
    fn eq(&self, other: &Self) -> bool {
        self.0.equals(other)
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(&*self.0, f)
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

impl std::error::Error for Problems {}
