//! What is wrong with an input, in words. A message is a lower-case fragment that follows the place and the key.

mod capacity;
mod config;
mod fair;
mod scenario;

use std::fmt;

use serde::{Serialize, Serializer};

use crate::config::{Cause, CauseKind, Circumstance, Origin, Problem, Problems};

impl Problem {
    /// The cause, without the place and the key.
    pub fn message(&self) -> String {
        let cause = &self.cause;
        match self.circumstance {
            None => cause.to_string(),
            Some(Circumstance::SelfDefined) => {
                format!("{cause}; the key is defined as itself, which works only where a `-D` option supplies it")
            }
            Some(Circumstance::UndefinedVariable) => format!("{cause}; no file here defines that variable"),
            Some(Circumstance::UnfilledTemplate) => format!("{cause}; {}", config::TEMPLATE),
            Some(Circumstance::OnlyAWarning) => format!("(only a warning) {cause}"),
            Some(Circumstance::Seed(seed)) => format!("{cause} (with seed {seed})"),
        }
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
        write!(f, "{}", self.message())
    }
}

impl fmt::Display for Problems {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.0.iter().map(Problem::to_string).collect::<Vec<_>>().join("\n"))
    }
}

impl Serialize for Problem {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Members<'a> {
            #[serde(flatten)]
            origin: &'a Origin,
            #[serde(skip_serializing_if = "Option::is_none")]
            key: Option<&'a str>,
            message: String,
        }
        Members { origin: &self.origin, key: self.key.as_deref(), message: self.message() }.serialize(serializer)
    }
}

/// The page and the command word their own problems. No module below this one may.
impl CauseKind for String {}

impl From<&str> for Cause {
    fn from(message: &str) -> Self {
        message.to_owned().into()
    }
}

/// `; did you mean …?`, if there is a likely name.
fn did_you_mean(meant: Option<impl fmt::Display>) -> String {
    meant.map(|meant| format!("; did you mean {meant}?")).unwrap_or_default()
}
