//! Settings as people keep them outside Hadoop's own files. Each such text is rewritten as `key=value` lines, one file
//! for each of Hadoop's files that it stands for. Every setting stays on its line, so that problems name the right one.

mod fragment;
mod yaml;

use indexmap::{IndexMap, IndexSet};

use super::{File, Note};
use crate::config::json::Json;
use crate::config::{JobSetting, Problem, Problems, is_yarn_key, logical_lines, pasted};
use crate::scenario::looks_like_scenario;

/// Dataproc's prefixes, those of two families of Docker images, and the file that each stands for.
const DATAPROC: &[(&str, &str)] = &[
    ("yarn", "yarn-site"),
    ("capacity-scheduler", "capacity-scheduler"),
    ("core", "core-site"),
    ("mapred", "mapred-site"),
    ("spark", "spark-defaults"),
];
const DOCKER: &[(&str, &str)] =
    &[("YARN_CONF_", "yarn-site"), ("CORE_CONF_", "core-site"), ("MAPRED_CONF_", "mapred-site")];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Notation {
    /// With a blank or a colon after each key, or with prefixes.
    Lines,
    Yaml,
    XmlFragment,
}

struct Setting {
    line: u32,
    key: String,
    value: String,
}

#[derive(Default)]
struct Unpacked {
    settings: Vec<Setting>,
    /// The whole files that the text holds, as a ConfigMap does.
    files: Vec<File>,
}

/// The files with each such text replaced by what it stands for.
pub fn all(files: &[File], notes: &mut Vec<Note>) -> Result<Vec<File>, Problems> {
    Ok(Problems::gather(files.iter().map(|file| one(file, notes)))?.concat())
}

fn one(file @ (name, text): &File, notes: &mut Vec<Note>) -> Result<Vec<File>, Problem> {
    let text = pasted::with_ordinary_spaces(text);
    let text = pasted::inside_fences(&text).unwrap_or(text);
    let Some((notation, Unpacked { settings, files })) = read(name, &text)? else { return Ok(vec![file.clone()]) };
    let (mut homes, mut unused) = (IndexMap::<Option<String>, (u32, String)>::new(), Vec::new());
    let of_use: IndexSet<_> =
        settings.iter().filter(|it| is_about_jobs_or_yarn(&it.key)).filter_map(|it| Some(route(&it.key)?.0)).collect();
    for Setting { line, key, value } in settings {
        let Some((home, key)) = route(&key).filter(|(home, _)| of_use.contains(home)) else {
            unused.push(key);
            continue;
        };
        let (lines, text) = homes.entry(home).or_default();
        let gap = line.saturating_sub(*lines + 1);
        *text += &format!("{}{key}={}\n", "\n".repeat(gap as usize), value.replace('\n', "\\n"));
        *lines += gap + 1;
    }
    notes.push(Note::Unpacked { name: name.clone(), notation, unused });
    let named = |part: Option<String>| part.map_or(name.clone(), |part| format!("{name} ({part})"));
    let held = files.into_iter().map(|(part, text)| (named(Some(part)), text));
    // A ConfigMap may hold a `spark-defaults.conf`.
    let held = Problems::gather(held.map(|file| if is_lines(&file.1) { one(&file, notes) } else { Ok(vec![file]) }));
    let held = held.map_err(|mut problems| problems.0.remove(0))?.concat();
    Ok(homes.into_iter().map(|(home, (_, text))| (named(home), text)).chain(held).collect())
}

/// `None` for a text that is in one of Hadoop's own forms, or has none of its settings.
fn read(name: &str, text: &str) -> Result<Option<(Notation, Unpacked)>, Problem> {
    let has_prefix = |setting: &Setting| route(&setting.key).is_some_and(|(home, _)| home.is_some());
    let is_of_use = |it: &Unpacked| !it.files.is_empty() || it.settings.iter().any(|it| is_about_jobs_or_yarn(&it.key));
    Ok(if super::is_of_terminal(name, text) {
        None
    } else if Json::starts(text) {
        // JSON is YAML too, and only Dataproc's is not read elsewhere.
        let may_be_dataproc = DATAPROC.iter().any(|(prefix, _)| text.contains(&format!("\"{prefix}:")));
        let json = may_be_dataproc.then(|| yaml::read(name, text).ok()).flatten();
        json.filter(|it| it.settings.iter().any(has_prefix)).map(|it| (Notation::Yaml, it))
    } else if text.trim_start().starts_with("<?xml") || looks_like_scenario(text) && !yaml::looks_like(text) {
        None
    } else if fragment::looks_like(text) {
        Some((Notation::XmlFragment, fragment::read(text))).filter(|(_, it)| is_of_use(it))
    } else if yaml::looks_like(text) {
        match yaml::read(name, text) {
            Ok(unpacked) => Some((Notation::Yaml, unpacked)).filter(|(_, it)| is_of_use(it)),
            Err(problem) if text.contains("yarn.") => return Err(problem),
            Err(_) => None,
        }
    } else {
        is_lines(text).then(|| (Notation::Lines, Unpacked { settings: lines(text).collect(), files: Vec::new() }))
    })
}

/// Whether it lists settings of use, of which some are not plain `key=value`.
fn is_lines(text: &str) -> bool {
    let is_plain = |line: &str| line.split_once('=').is_some_and(|(key, _)| !key.trim().contains([' ', '\t', ':']));
    let is_other = |(_, _, line): &(_, _, String)| {
        let key = setting(0, line).key;
        is_about_jobs_or_yarn(&key) && (!is_plain(line) || route(&key).is_some_and(|(home, _)| home.is_some()))
    };
    !text.contains("<property") && !text.contains("<allocations") && logical_lines(text).iter().any(is_other)
}

fn lines(text: &str) -> impl Iterator<Item = Setting> {
    logical_lines(text).into_iter().map(|(number, _, line)| setting(number, &line))
}

/// As in a Java properties file, a key ends at the first `=`, `:` or blank. Dataproc's colon is a part of the key.
fn setting(line: u32, text: &str) -> Setting {
    let text = text.trim().trim_start_matches("export ");
    let is_prefix = |head: &str| !head.is_empty() && head.chars().all(|it| it.is_ascii_lowercase() || it == '-');
    let start = text
        .split_once(':')
        .filter(|(head, rest)| is_prefix(head) && !rest.starts_with(' '))
        .map_or(0, |(head, _)| head.len() + 1);
    let end = text[start..].find(['=', ':', ' ', '\t']).map_or(text.len(), |end| start + end);
    let rest = text[end..].trim_start();
    Setting { line, key: text[..end].into(), value: rest.strip_prefix(['=', ':']).unwrap_or(rest).trim().into() }
}

fn is_about_jobs_or_yarn(key: &str) -> bool {
    route(key).is_some_and(|(_, key)| is_yarn_key(&key) || JobSetting::has_key(&key))
}

/// The file that a key's prefix names, if it has one, and the key as Hadoop spells it. `None` for what is no key of
/// Hadoop's.
fn route(key: &str) -> Option<(Option<String>, String)> {
    if let Some((prefix, key)) = key.split_once(':') {
        return DATAPROC.iter().find(|(known, _)| *known == prefix).map(|(_, home)| (Some((*home).into()), key.into()));
    }
    if let Some((home, key)) = DOCKER.iter().find_map(|(prefix, home)| Some((home, key.strip_prefix(prefix)?))) {
        let key = key.replace("___", "-").replace("__", "@").replace('_', ".").replace('@', "_");
        return Some((Some((*home).into()), key));
    }
    // Apache's own image has `YARN-SITE.XML_yarn.nodemanager...`.
    if let Some((file, key)) = key.split_once(".XML_") {
        return Some((Some(file.to_ascii_lowercase()), key.into()));
    }
    let is_key = key.contains('.') && key.chars().all(|it| it.is_ascii_alphanumeric() || ".-_/".contains(it));
    is_key.then(|| (None, key.into()))
}
