//! Reading the files that arguments name, and not writing over them.

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use crate::config::text::{self, MAX_FILE_BYTES};
use crate::config::{Origin, Problem, Problems, Release};
use crate::import;
use crate::scenario::Scenario;

thread_local!(static READ: RefCell<Vec<PathBuf>> = const { RefCell::new(Vec::new()) });

const STDIN: &str = "-";

fn name_of(path: &Path) -> String {
    if path == Path::new(STDIN) { "stdin".into() } else { path.display().to_string() }
}

pub fn read_text(path: &Path) -> Result<String, Problem> {
    let name = name_of(path);
    let mut bytes = Vec::new();
    let source: io::Result<Box<dyn Read>> = if path == Path::new(STDIN) {
        Ok(Box::new(io::stdin()))
    } else {
        File::open(path).map(|file| Box::new(file) as _)
    };
    let unreadable = |error: io::Error| io_problem(path, "read", &error);
    let mut source = source.map_err(unreadable)?;
    source.by_ref().take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    READ.with_borrow_mut(|read| read.push(path.into()));
    if bytes.len() <= MAX_FILE_BYTES {
        return text::decode(&name, &bytes);
    }
    // Only a ResourceManager's log may be larger.
    let mut extract = import::LogExtract::new(path.metadata().map_or(0, |file| file.len()));
    while !bytes.is_empty() {
        extract.push(&bytes).map_err(|why| why.problem(&name))?;
        bytes.clear();
        source.by_ref().take(MAX_FILE_BYTES as u64).read_to_end(&mut bytes).map_err(unreadable)?;
    }
    Ok(extract.finish())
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

/// The scenario among the files, if there is one, and the others by name and text.
pub fn read_all(paths: &[PathBuf]) -> Result<(Option<Scenario>, Vec<import::File>), Problems> {
    let mut files = Problems::gather(paths.iter().map(|path| read_text(path).map(|text| (name_of(path), text))))?;
    let Some(index) = files.iter().position(import::is_scenario) else { return Ok((None, files)) };
    Ok((Some(parse_scenario(&paths[index], &files.remove(index).1)?), files))
}

/// Configuration files, with a scenario standing for its own as they are exported; and the release that it names.
pub fn read_configuration(paths: &[PathBuf]) -> Result<(Vec<import::File>, Option<Release>), Problems> {
    let (scenario, others) = read_all(paths)?;
    let release = scenario.as_ref().and_then(|scenario| scenario.hadoop);
    let exported = scenario.map(|scenario| import::export(&scenario)).transpose()?;
    let native = exported.into_iter().flat_map(|export| export.files).filter(|file| file.form.is_native());
    Ok((native.map(|file| (file.name, file.text)).chain(others).collect(), release))
}

/// Refuses a file that has been read, or is one of the `originals`.
pub fn create(path: &Path, originals: &[PathBuf]) -> Result<File, Problem> {
    let target = path.canonicalize().ok().filter(|target| target.is_file());
    let is_target = |input: &PathBuf| target.is_some() && input.canonicalize().ok() == target;
    if READ.with_borrow(|read| read.iter().chain(originals).any(is_target)) {
        let origin = Origin::new(path.display().to_string());
        return Err(origin.problem("this is one of the files being read; write elsewhere"));
    }
    File::create(path).map_err(|error| io_problem(path, "write", &error))
}

pub fn write(path: &Path, text: &str, originals: &[PathBuf]) -> Result<(), Problem> {
    create(path, originals)?.write_all(text.as_bytes()).map_err(|error| io_problem(path, "write", &error))
}
