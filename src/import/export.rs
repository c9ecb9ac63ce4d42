//! A scenario's configuration as files for a real cluster: the user's own, with `config.set` written in.

use serde::Serialize;

use super::files::{self, ConfigFile};
use crate::config::rewrite::{Edit, as_utf8, set_in_allocations};
use crate::config::text::base_name;
use crate::config::{
    CAPACITY, Form, HadoopFile, Includes, Problem, Problems, Properties, SCHEDULER_CLASS, SchedulerSettings, home_of,
    is_yarn_key, pasted, update,
};
use crate::model::Millis;
use crate::scenario::{AM_LABEL, ActionKind, Configuration, Overrides, Scenario, is_extract, root_queues};

const SITE: &str = "yarn-site";
const RESOURCE_TYPES: &str = "resource-types";
const CAPACITY_FILE: &str = "capacity-scheduler";
/// The files in which Hadoop expects keys, without their `.xml`.
const HOMES: [&str; 3] = [SITE, RESOURCE_TYPES, CAPACITY_FILE];
const FAIR_FILE: &str = "fair-scheduler.xml";
const UPDATE_FILE: &str = "scheduler-conf.xml";
const STOP_FILE: &str = "scheduler-conf-stop-first.xml";

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Export {
    pub changes: Vec<KeyChange>,
    /// Hadoop's own files, then the other forms that the configuration came in, then requests to `scheduler-conf`.
    pub files: Vec<ExportedFile>,
    /// What else whoever applies the files has to know.
    pub notes: Vec<ExportNote>,
    #[serde(skip)]
    has_refreshes: bool,
}

/// `None` stands for a key that is not set.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct KeyChange {
    pub key: String,
    pub old: Option<String>,
    pub new: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ExportedFile {
    pub name: String,
    pub form: Form,
    /// Whether any of the changes is in it.
    pub changed: bool,
    pub text: String,
}

/// Refuses what Hadoop would not start on.
pub fn export(scenario: &Scenario) -> Result<Export, Problems> {
    let (given, set) = (scenario.inline_files()?, &scenario.config.set);
    let (files, mut old) = (ConfigFile::read_all(&given)?, Configuration::of_files(&given)?);
    let mut new = Configuration::of(scenario)?;
    let is_capacity = matches!(new.settings()?.scheduler, SchedulerSettings::Capacity(_));
    let has_queues = old.properties.keys().chain(set.keys().map(|key| key.trim())).any(|key| key.starts_with(CAPACITY));
    let is_implied = |key: &str| match key {
        _ if old.properties.contains(key) || set.contains_key(key) => false,
        AM_LABEL => true,
        SCHEDULER_CLASS => old.allocations.is_some(),
        _ => key.starts_with(CAPACITY) && !has_queues,
    };
    new.properties.retain(|key| !is_implied(key));
    let edits = old.properties.changes_to(&new.properties);
    let repairs = &scenario.config.repairs;
    let is_repaired = |file: &&ConfigFile| repairs.iter().any(|repair| repair.files.contains(&file.name));
    let named = files.iter().map(with_hadoops_name).collect::<Result<Vec<_>, _>>()?;
    let before = as_xml(&named, &old, &old.properties, &Overrides::new())?;
    let mut written = as_xml(&named, &old, &new.properties, set)?;
    let is_wrapper = |file: &ConfigFile| !file.form.is_native() && file.form.can_be_rewritten();
    written.extend(with_edits(&files, &edits)?.into_iter().filter(is_wrapper));
    let has_refreshes = scenario.actions.iter().any(|action| matches!(action.kind, ActionKind::RefreshQueues { .. }));
    let mut export = Export { changes: Vec::new(), files: Vec::new(), notes: notes(scenario), has_refreshes };
    for file in written {
        let is_same = |earlier: &ConfigFile| earlier.text == file.text;
        let changed = !before.iter().chain(&files).any(is_same) || files.iter().filter(is_repaired).any(is_same);
        let (content, remarks) = pasted::content(&file.name, &file.text);
        let text = as_utf8(if remarks.is_empty() { &content } else { content.trim_start() });
        let name = file_name(&file);
        let is_brought = files.iter().any(|given| given.form == Form::Xml && file_name(given) == name);
        if is_extract(&text) || (name == format!("{SITE}.xml") && !is_brought) {
            export.notes.push(ExportNote::OnlyAnExtract(name.clone()));
        }
        export.add(&name, file.form, changed, text);
    }
    if is_capacity && edits.iter().any(|(key, _)| key.starts_with(CAPACITY)) {
        let mut running = old.clone();
        running.add_default_queue();
        let mut requests = update::write(&running.properties, &new.properties);
        // Without her queue file, nothing is known of the queues that run now.
        if !old.properties.contains(&root_queues()) {
            requests.stop_first.clear();
        }
        export.add_requests(requests);
    }
    for (key, was) in repairs.iter().flat_map(|repair| &repair.before) {
        let was = Some(was.0.clone()).filter(|was| !was.is_empty());
        export.changes.push(KeyChange { key: key.clone(), old: was, new: old.get(key) });
    }
    let owned = |value: Option<&str>| value.map(str::to_owned);
    export.changes.extend(edits.iter().map(|&(key, new)| KeyChange {
        key: key.into(),
        old: owned(old.properties.raw(key)),
        new: owned(new),
    }));
    for (key, value) in set.iter().filter(|(key, _)| key.starts_with("fair.")) {
        let next = old.with(&Overrides::from([(key.clone(), value.clone())]))?;
        let (was, now) = (old.get(key), next.get(key).or_else(|| key.ends_with(".removed").then(|| value.0.clone())));
        if was != now && old.allocations != next.allocations {
            export.changes.push(KeyChange { key: key.clone(), old: was, new: now });
        }
        old = next;
    }
    Ok(export)
}

fn notes(scenario: &Scenario) -> Vec<ExportNote> {
    let repairs = scenario.config.repairs.iter();
    let mut notes: Vec<_> =
        repairs.map(|it| ExportNote::Repaired { files: it.files.clone(), repair: it.text.clone() }).collect();
    let refreshes = scenario.actions.iter().filter(|action| matches!(action.kind, ActionKind::RefreshQueues { .. }));
    let times: Vec<_> = refreshes.map(|action| action.at.0).collect();
    if !times.is_empty() {
        notes.push(ExportNote::RefreshesLeftOut(times));
    }
    notes
}

impl Export {
    pub fn is_unchanged(&self) -> bool {
        self.changes.is_empty() && self.files.iter().all(|file| !file.changed) && !self.has_refreshes
    }

    fn add_requests(&mut self, requests: update::Requests) {
        self.add(UPDATE_FILE, Form::SchedulerConf, true, requests.update);
        if !requests.still_set.is_empty() {
            self.notes.push(ExportNote::StillSet { keys: requests.still_set, file: UPDATE_FILE });
        }
        if !requests.stop_first.is_empty() {
            self.add(STOP_FILE, Form::SchedulerConf, true, requests.stop);
            self.notes.push(ExportNote::StopFirst { queues: requests.stop_first, file: STOP_FILE });
        }
    }

    fn add(&mut self, wanted: &str, form: Form, changed: bool, text: String) {
        let others = (2..).map(|number| format!("{number}-{wanted}"));
        let is_free = |name: &String| self.files.iter().all(|file| file.name != *name);
        let name = std::iter::once(wanted.to_owned()).chain(others).find(is_free).unwrap_or_default();
        self.files.push(ExportedFile { name, form, changed, text });
    }
}

/// The file's own name if that suits its form, which pasted text's does not.
pub(super) fn file_name(file: &ConfigFile) -> String {
    let home =
        if file.is_capacity_file() { CAPACITY_FILE } else { file.properties.keys().last().map_or(SITE, home_of) };
    let usual = match file.form {
        Form::Allocations => FAIR_FILE.into(),
        Form::Profiles => "resource-profiles.json".into(),
        form => form.blank(home).0,
    };
    let own = base_name(&file.name);
    let suits = own.rsplit_once('.').is_some_and(|(stem, end)| !stem.is_empty() && usual.ends_with(&format!(".{end}")));
    if suits && !own.contains(':') { own.into() } else { usual }
}

/// The file under the name that it is exported by, without the keys that Hadoop would not take from a file so named.
fn with_hadoops_name(file: &ConfigFile) -> Result<ConfigFile, Problem> {
    let name = file_name(file);
    let misplaced = file.properties.keys().filter(|key| !HadoopFile::of_file(&name).gives(key));
    let removals: Vec<_> = misplaced.map(|key| (key, None)).collect();
    if file.form != Form::Xml || removals.is_empty() {
        return Ok(file.clone());
    }
    ConfigFile::read(&name, &file.form.rewrite(&name, &file.text, &removals)?, file.form)
}

/// Hadoop's own files in place of `files`, which make up `old`: with the keys of `new`, and the `fair.` keys of `set`.
pub(super) fn as_xml(
    files: &[ConfigFile],
    old: &Configuration,
    new: &Properties,
    set: &Overrides,
) -> Result<Vec<ConfigFile>, Problems> {
    let mut native: Vec<_> = files.iter().filter(|file| file.form.is_native()).cloned().collect();
    let held = Configuration::of_files(&files::pairs(&native))?.properties;
    let needs_pools = old.allocations.is_some() || set.keys().any(|key| key.starts_with("fair."));
    if needs_pools && native.iter().all(|file| file.form != Form::Allocations) {
        let text = old.allocations.clone().unwrap_or_default().to_xml();
        native.push(ConfigFile::read(FAIR_FILE, &text, Form::Allocations)?);
    }
    for file in native.iter_mut().filter(|file| file.form == Form::Allocations) {
        for (key, value) in set.iter().filter(|(key, _)| key.starts_with("fair.")) {
            file.text = set_in_allocations(&file.name, &file.text, key, &value.0)?;
        }
    }
    with_edits(&native, &held.changes_to(new))
}

/// Each key is changed wherever it is written. A new key goes with its like, or else into a new XML file.
pub(super) fn with_edits(files: &[ConfigFile], edits: &[Edit]) -> Result<Vec<ConfigFile>, Problems> {
    let mut files = files.to_vec();
    let mut routed = vec![Vec::new(); files.len()];
    let by_name =
        |home: &str| files.iter().rposition(|it| it.form == Form::Xml && base_name(&it.name) == format!("{home}.xml"));
    let mut homes = HOMES.map(|home| by_name(home).or_else(|| files.iter().rposition(|file| is_home(file, home))));
    for &(key, value) in edits {
        let mut holders: Vec<_> = (0..files.len()).filter(|&index| files[index].properties.contains(key)).collect();
        if holders.is_empty() && value.is_some() {
            let home = HOMES.iter().position(|home| *home == home_of(key)).unwrap_or(0);
            if homes[home].is_none() {
                homes[home] = Some(files.len());
                let (name, text) = Form::Xml.blank(HOMES[home]);
                files.push(ConfigFile::read(&name, &text, Form::Xml)?);
                routed.push(Vec::new());
            }
            holders.extend(homes[home]);
        }
        holders.into_iter().for_each(|index| routed[index].push((key, value)));
    }
    let names: Vec<_> = files.iter().map(|file| file.name.clone()).collect();
    let others = &mut Includes::beside(names.iter().map(String::as_str));
    let rewritten = files.into_iter().zip(routed).map(|(file, edits)| match file.form {
        form if edits.is_empty() || !form.can_be_rewritten() => Ok(file),
        form => ConfigFile::read_beside(&file.name, &form.rewrite(&file.name, &file.text, &edits)?, form, others),
    });
    Problems::gather(rewritten)
}

fn is_home(file: &ConfigFile, home: &str) -> bool {
    let holds_its_like = file.properties.keys().any(|key| is_yarn_key(key) && home_of(key) == home);
    match file.form {
        Form::Emr | Form::Ambari => file.form.has_room_for(&file.name, &file.text, home),
        form if !form.can_be_rewritten() => false,
        _ if base_name(&file.name).starts_with(home) => true,
        _ if base_name(&file.name).starts_with("core-site") => false,
        Form::Xml if home != RESOURCE_TYPES => holds_its_like && file.is_capacity_file() == (home == CAPACITY_FILE),
        _ => holds_its_like,
    }
}

/// What whoever applies the files has to know.
#[derive(Clone, Debug, PartialEq)]
pub enum ExportNote {
    OnlyAnExtract(String),
    /// A repair as the scenario records it.
    Repaired {
        files: Vec<String>,
        repair: String,
    },
    RefreshesLeftOut(Vec<Millis>),
    StillSet {
        keys: Vec<String>,
        file: &'static str,
    },
    StopFirst {
        queues: Vec<String>,
        file: &'static str,
    },
}
