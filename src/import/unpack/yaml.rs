//! Settings anywhere in YAML: Ansible's variables, Helm's values, a Compose file's environment, a ConfigMap.

use saphyr_parser::{Event, Parser};

use super::{Setting, Unpacked, setting};
use crate::config::{FileProblem, Origin, Problem};

const FILE_ENDINGS: [&str; 3] = [".xml", ".conf", ".properties"];

enum Open {
    List,
    /// With the key that waits for its value, and with the value of a `name` that waits for its `value`.
    Mapping {
        key: Option<(u32, String)>,
        name: Option<String>,
    },
}

/// Flat `key: value` lines are read as well without YAML, so only what nests counts.
pub fn looks_like(text: &str) -> bool {
    let opens = |line: &str| !line.contains(['=', '<']) && (line.ends_with(':') || line.contains(": |"));
    let lines =
        || text.lines().map(str::trim_end).filter(|line| !line.is_empty() && !line.trim_start().starts_with('#'));
    let nests = |(line, next): (&str, &str)| opens(line) && next.starts_with([' ', '-']);
    lines().next() == Some("---") || lines().zip(lines().skip(1)).any(nests)
}

/// It goes by events, so that no alias is expanded and no depth of nesting uses the stack.
pub fn read(file: &str, text: &str) -> Result<Unpacked, Problem> {
    let (mut found, mut open) = (Unpacked::default(), Vec::new());
    for event in Parser::new_from_str(text) {
        let (event, span) = event.map_err(|why| {
            Origin::new(file).at_line(why.marker().line() as u32).problem(FileProblem::Parser(why.info().to_string()))
        })?;
        let line = span.start.line() as u32;
        match (event, open.last_mut()) {
            (Event::Scalar(text, ..), Some(Open::List)) if text.contains('=') => {
                found.settings.push(setting(line, &text))
            }
            (Event::Scalar(text, ..), Some(Open::Mapping { key, name })) => match key.take() {
                None => *key = Some((line, text.into())),
                Some((_, key)) if key == "name" => *name = Some(text.into()),
                Some((line, key)) => found.add(line, name.take_if(|_| key == "value").unwrap_or(key), &text),
            },
            (Event::Alias(_), Some(Open::Mapping { key, .. })) => {
                if let Some((line, key)) = key.take() {
                    found.settings.push(Setting { line, key: format!("{key} (an alias)"), value: String::new() });
                }
            }
            (start @ (Event::MappingStart(..) | Event::SequenceStart(..)), outer) => {
                if let Some(Open::Mapping { key, .. }) = outer {
                    *key = None;
                }
                open.push(if matches!(start, Event::MappingStart(..)) {
                    Open::Mapping { key: None, name: None }
                } else {
                    Open::List
                });
            }
            (Event::MappingEnd | Event::SequenceEnd, _) => _ = open.pop(),
            _ => {}
        }
    }
    Ok(found)
}

impl Unpacked {
    fn add(&mut self, line: u32, key: String, value: &str) {
        if FILE_ENDINGS.iter().any(|ending| key.ends_with(ending)) && value.contains(['\n', '<']) {
            // The blank lines keep the numbers of the YAML.
            self.files.push((key, "\n".repeat(if value.starts_with("<?xml") { 0 } else { line as usize }) + value));
        } else {
            self.settings.push(Setting { line, key, value: value.into() });
        }
    }
}
