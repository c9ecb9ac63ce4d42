//! A scenario as it may leave the machine. Hadoop's files hold passwords, so only what a run depends on goes along.

use indexmap::IndexSet;

use super::{ActionKind, Configuration, FileSpec, Overrides, Scenario};
use crate::config::{Form, Problems, Properties, home_of, is_about_frameworks, is_about_scheduling};

/// This mark stays in a file that has lost keys, wherever that goes from here.
const EXTRACT_MARK: &str =
    "<!-- An extract, with only the keys about scheduling. It must not replace a cluster's file. -->";

pub fn is_extract(text: &str) -> bool {
    text.contains(EXTRACT_MARK)
}

pub struct Shared {
    pub scenario: Scenario,
    /// The keys and the other parts of its files that are not in it.
    pub left_out: Vec<LeftOut>,
}

/// The keys that may be shared: the keys about scheduling and frameworks, and the keys that their values refer to.
struct Shareable(IndexSet<String>);

impl Shareable {
    fn allows(&self, key: &str) -> bool {
        is_about_scheduling(key.trim()) || is_about_frameworks(key.trim()) || self.0.contains(key.trim())
    }

    fn add_variables(&mut self, properties: &Properties) {
        let keys: Vec<_> = properties.keys().filter(|key| self.allows(key)).collect();
        self.0.extend(keys.into_iter().flat_map(|key| properties.variables_of(key)));
    }

    fn filter(&self, set: &mut Overrides, left_out: &mut IndexSet<LeftOut>) {
        left_out.extend(set.extract_if(.., |key, _| !self.allows(key)).map(|(key, _)| LeftOut::Key(key)));
    }
}

impl Scenario {
    fn shareable_keys(&self) -> Result<Shareable, Problems> {
        let (mut keys, mut configuration) = (Shareable(IndexSet::new()), Configuration::of(self)?);
        keys.add_variables(&Configuration::of_files(&self.inline_files()?)?.properties);
        keys.add_variables(&configuration.properties);
        for action in &self.actions {
            if let ActionKind::RefreshQueues { set } = &action.kind {
                configuration = configuration.with(set).unwrap_or(configuration);
                keys.add_variables(&configuration.properties);
            }
        }
        Ok(keys)
    }

    /// The shared scenario runs as the whole scenario does.
    pub(crate) fn for_sharing(&self) -> Result<Shared, Problems> {
        let (keys, files) = (self.shareable_keys()?, self.inline_files()?);
        let configuration = Configuration::of_files(&files)?;
        let private =
            configuration.properties.keys().filter(|key| !keys.allows(key)).map(|key| LeftOut::Key(key.into()));
        let mut left_out: IndexSet<_> = private.collect();
        let has_lost_keys = !left_out.is_empty() || files.iter().any(|(_, text)| is_extract(text));
        left_out.extend(configuration.properties.unread_files.iter().map(|name| LeftOut::UnreadFile(name.clone())));
        let unplain = files.iter().filter(|(name, text)| !holds_only_settings(name, text));
        left_out.extend(unplain.map(|(name, _)| LeftOut::CommentsIn(name.to_string())));
        let mut scenario = self.draft();
        if !left_out.is_empty() {
            scenario.config.files = written_anew(&configuration, &keys, has_lost_keys)?;
        }
        keys.filter(&mut scenario.config.set, &mut left_out);
        scenario.config.repairs.iter_mut().for_each(|repair| keys.filter(&mut repair.before, &mut left_out));
        for action in &mut scenario.actions {
            if let ActionKind::RefreshQueues { set } = &mut action.kind {
                keys.filter(set, &mut left_out);
            }
        }
        Ok(Shared { scenario, left_out: left_out.into_iter().collect() })
    }
}

/// Whether a file is one of Hadoop's own, with nothing in it but settings that count.
fn holds_only_settings(name: &str, text: &str) -> bool {
    let Ok(Configuration { properties, .. }) = Configuration::of_files(&[(name, text)]) else { return false };
    let text = &text.replace(EXTRACT_MARK, "");
    let has_other_text = ["<!", "<description", "<source", "include"].iter().any(|mark| text.contains(mark));
    matches!(Form::of(name, text), Ok(Some(form)) if form.is_native())
        && !has_other_text
        && properties.warnings.is_empty()
        && properties.keys().count() == text.matches("<property").count()
}

/// Writing the files anew, and not cutting keys out of them, leaves no place in which a secret could be overlooked.
fn written_anew(configuration: &Configuration, keys: &Shareable, is_extract: bool) -> Result<Vec<FileSpec>, Problems> {
    let (properties, mut files) = (&configuration.properties, Vec::new());
    for home in ["yarn-site", "resource-types", "capacity-scheduler"] {
        let mut own: Vec<_> = properties.pairs().filter(|(key, _)| home_of(key) == home && keys.allows(key)).collect();
        if home == "capacity-scheduler" {
            own.extend(properties.capacity_maximums.iter().map(|(key, value)| (&**key, &**value)));
        }
        let (name, mut blank) = Form::Xml.blank(home);
        if is_extract {
            blank = blank.replace("<configuration>", &format!("{EXTRACT_MARK}\n<configuration>"));
        }
        let edits: Vec<_> = own.into_iter().map(|(key, value)| (key, Some(value))).collect();
        if !edits.is_empty() {
            files.push((name.clone(), Form::Xml.rewrite(&name, &blank, &edits)?));
        }
    }
    files.extend(configuration.allocations.iter().map(|file| ("fair-scheduler.xml".into(), file.to_xml())));
    files.extend(configuration.profiles.clone());
    Ok(files.into_iter().map(|(name, text)| FileSpec::Inline { name, text }).collect())
}

/// A part of a scenario's configuration that is not shared.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum LeftOut {
    Key(String),
    UnreadFile(String),
    CommentsIn(String),
}
