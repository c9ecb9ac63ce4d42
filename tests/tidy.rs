//! The layering that `docs/architecture.md` describes, checked on the source's text.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// Each module may use only those before it.
const LAYERS: &[&str] = &[
    "java",
    "model",
    "config",
    "kernel",
    "placement",
    "scheduler",
    "rm",
    "scenario",
    "sim",
    "import",
    "trace",
    "whatif",
    "why",
    "text",
    "playback",
    "link",
    "lesson",
    "storage",
    "controller",
    "simulation",
    "fuzzing",
    "cli",
    "ui",
    "bin",
];

/// The outermost modules, each with the only ones that it may use. A run is reached through the controller alone.
const OUTSIDE: &[(&str, &[&str])] =
    &[("ui", &["controller", "storage"]), ("cli", &["controller", "config", "import", "model", "scenario", "text"])];

/// What only the outermost modules may know: files, arguments, threads, the wall clock and the browser.
const ENVIRONMENT: &[&str] =
    &["std::fs", "std::env", "std::thread", "Instant", "SystemTime", "clap::", "web_sys", "js_sys", "yew::"];

struct Source {
    path: PathBuf,
    module: String,
    /// Without its comments and its tests.
    code: String,
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect()
}

fn sources() -> Vec<Source> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let source = |path: PathBuf| {
        let text = std::fs::read_to_string(&path).unwrap();
        let path = path.strip_prefix(&root).unwrap().with_extension("");
        let is_test = path.iter().any(|part| ["tests", "properties", "transcripts"].iter().any(|name| part == *name));
        let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        let code: Vec<_> = code.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
        let module = path.iter().next().unwrap().to_str().unwrap().to_owned();
        (!is_test && module != "lib").then(|| Source { path, module, code: code.join("\n") })
    };
    let sources: Vec<_> = files(&root)
        .into_iter()
        .filter(|path| path.extension().is_some_and(|it| it == "rs"))
        .filter_map(source)
        .collect();
    assert!(sources.len() > 200);
    sources
}

impl Source {
    fn words(&self) -> impl Iterator<Item = &str> {
        self.code.split(|letter: char| !letter.is_alphanumeric() && letter != '_')
    }

    /// The other modules that the file names. A grouped import, which would hide them, shows as an empty name.
    fn uses(&self) -> BTreeSet<&str> {
        let names = self.code.split("crate::").skip(1);
        let names =
            names.filter_map(|rest| rest.split(|letter: char| !letter.is_alphanumeric() && letter != '_').next());
        names.filter(|name| *name != self.module).collect()
    }
}

#[test]
fn each_module_uses_only_those_below_it() {
    let layer = |module: &str| LAYERS.iter().position(|known| *known == module);
    for source in sources() {
        let own = layer(&source.module).unwrap_or_else(|| panic!("{} is in no layer", source.module));
        for used in source.uses() {
            assert!(layer(used).is_some_and(|it| it < own), "{:?} uses crate::{used}", source.path);
        }
    }
}

#[test]
fn the_page_and_the_command_reach_a_run_only_through_the_controller() {
    for source in sources() {
        let Some((_, allowed)) = OUTSIDE.iter().find(|(module, _)| *module == source.module) else { continue };
        for used in source.uses() {
            assert!(allowed.contains(&used), "{:?} uses crate::{used}", source.path);
        }
        assert!(source.words().all(|word| word != "World"), "{:?} names World", source.path);
    }
}

#[test]
fn only_the_page_and_the_command_know_their_environment() {
    for source in sources().iter().filter(|source| !["ui", "cli", "bin", "fuzzing"].contains(&&*source.module)) {
        for name in ENVIRONMENT {
            let is_named =
                if name.contains("::") { source.code.contains(name) } else { source.words().any(|word| word == *name) };
            assert!(!is_named, "{:?} names {name}", source.path);
        }
    }
}
