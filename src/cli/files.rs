//! Reading the files that arguments name.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::config::text::{self, MAX_FILE_BYTES};
use crate::config::{Origin, Problem, Problems};
use crate::scenario::Scenario;

pub fn read_text(path: &Path) -> Result<String, Problem> {
    let name = path.display().to_string();
    let mut bytes = Vec::new();
    // One byte past the limit is enough to refuse it, even if it is a device that never ends.
    let read = File::open(path).and_then(|file| file.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes));
    read.map_err(|error| io_problem(path, "read", &error))?;
    text::decode(&name, &bytes)
}

pub fn io_problem(path: &Path, verb: &str, error: &io::Error) -> Problem {
    Origin::new(path.display().to_string()).problem(format!("cannot {verb} it: {}", error.kind()))
}

/// A scenario with the text of the configuration files beside it.
pub fn parse_scenario(path: &Path, text: &str) -> Result<Scenario, Problems> {
    let mut scenario = Scenario::parse(&path.display().to_string(), text)?;
    let folder = path.parent().unwrap_or(Path::new(""));
    scenario.load_files(|name| read_text(&folder.join(name)).map_err(|problem| problem.to_string()))?;
    Ok(scenario)
}
