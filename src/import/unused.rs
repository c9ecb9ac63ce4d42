//! Notes on the files, and the parts of files, that play no part in a run.

use indexmap::IndexSet;
use rustc_hash::FxHashSet;

use super::files::{ConfigFile, Role};
use super::{File, Note, nodes};
use crate::config::text::base_name;
use crate::config::{
    AllocationFile, Form, HadoopFile, JobSetting, STATIC_GROUPS, Settings, included_by, is_about_scheduling,
    is_yarn_key,
};

/// The files without copies such as `yarn-site.xml.bak`, which Hadoop does not read beside the file itself.
pub fn without_backups(files: &[File], notes: &mut Vec<Note>) -> Vec<File> {
    let is_kept = |(name, _): &&File| {
        let mut others = files.iter().map(|(other, _)| other).filter(|other| *other != name);
        let original = others.find(|other| other.ends_with(".xml") && name.starts_with(*other));
        notes.extend(original.map(|original| Note::Backup { name: name.clone(), original: original.clone() }));
        original.is_none()
    };
    files.iter().filter(is_kept).cloned().collect()
}

/// Takes the files that say nothing to the ResourceManager out of `new`, so that they replace none of the `loaded`.
pub fn set_aside(new: &mut Vec<ConfigFile>, loaded: &[ConfigFile], notes: &mut Vec<Note>) {
    let all = || new.iter().chain(loaded);
    let (variables, included) = (variables(all()), all().flat_map(|it| included_by(&it.text)).collect::<Vec<_>>());
    new.retain(|file| {
        let name = &file.name;
        if file.allocations.as_ref().is_some_and(AllocationFile::is_sparks) {
            notes.push(Note::SparkPools(name.clone()));
            return false;
        }
        let is_used = file.allocations.is_some()
            || matches!(file.form, Form::SchedulerConf | Form::Profiles)
            || file.properties.keys().any(|key| is_yarn_key(key) || key == STATIC_GROUPS || variables.contains(key))
            || included.iter().any(|it| it == base_name(name))
            || !included_by(&file.text).is_empty()
            || super::jobs::is_described_by(file)
            || !nodes::host_groups_in(file, &mut Vec::new()).is_empty();
        if !is_used {
            notes.push(match unread_files(file) {
                Some(names) => Note::OnlyUnreadFiles { name: name.clone(), unread: names },
                None => Note::NoYarnSettings(name.clone()),
            });
            let warnings = Settings::warnings(&file.properties, &AllocationFile::default());
            notes.extend(warnings.into_iter().map(Note::Warning));
        }
        is_used
    });
}

/// What is passed over in files that are used.
pub fn notes(files: &[ConfigFile]) -> Vec<Note> {
    let (variables, mut notes) = (variables(files.iter()), Vec::new());
    for file @ ConfigFile { name, properties, .. } in files {
        let is_for_jobs = |name: &String| {
            ["spark", "mapred"].iter().any(|it| name.starts_with(it)) && super::jobs::is_described_by(file)
        };
        let unread = unread_files(file)
            .map(|names| names.into_iter().filter(|name| !is_for_jobs(name)).collect::<Vec<_>>())
            .filter(|names| !names.is_empty());
        notes.extend(unread.map(|names| Note::SomeUnreadFiles { name: name.clone(), unread: names }));
        let idle: Vec<_> = properties
            .keys()
            .filter(|key| !is_about_scheduling(key) && *key != STATIC_GROUPS && !variables.contains(*key))
            .filter(|key| !(JobSetting::has_key(key) && super::jobs::is_described_by(file)))
            .map(str::to_owned)
            .collect();
        if !idle.is_empty() {
            notes.push(Note::IdleKeys { name: name.clone(), keys: idle });
        }
        if file.is_capacity_file() && !file.roles().contains(&Role::Site) {
            let stray = properties.keys().filter(|key| !HadoopFile::CapacityScheduler.gives(key));
            let stray = Some(stray.map(str::to_owned).collect::<Vec<_>>()).filter(|keys| !keys.is_empty());
            notes.extend(stray.map(|keys| Note::StrayKeys { name: name.clone(), keys }));
        }
        if file.form == Form::Cloudera && !file.text.contains("\"default\"") {
            notes.push(Note::ClouderaDefaults(name.clone()));
        }
    }
    notes
}

fn variables<'a>(files: impl Iterator<Item = &'a ConfigFile>) -> FxHashSet<String> {
    files.flat_map(|file| file.properties.keys().flat_map(|key| file.properties.variables_of(key))).collect()
}

fn unread_files(file: &ConfigFile) -> Option<Vec<String>> {
    let names: IndexSet<_> = file.properties.unread_files.iter().cloned().collect();
    (!names.is_empty()).then(|| Vec::from_iter(names))
}
