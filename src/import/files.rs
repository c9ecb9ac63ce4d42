//! Configuration files by what they hold, so that a new file can take the place of an old file.

use super::{File, ImportProblem};
use crate::config::text::base_name;
use crate::config::{
    AllocationFile, CAPACITY, Form, Includes, Origin, Problem, Problems, Properties, home_of, included_by, is_yarn_key,
};
use crate::scenario::{FileSpec, root_queues};

/// What a file is there for, in the order in which Hadoop reads them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Core,
    Site,
    ResourceTypes,
    Profiles,
    /// Capacity's or Fair's.
    Queues,
    MappingRules,
}

#[derive(Clone, Debug)]
pub struct ConfigFile {
    pub name: String,
    pub text: String,
    pub form: Form,
    /// Empty for an update, whose keys depend on the files before it.
    pub properties: Properties,
    pub allocations: Option<AllocationFile>,
}

impl ConfigFile {
    pub fn read(name: &str, text: &str, form: Form) -> Result<Self, Problem> {
        Self::read_beside(name, text, form, &mut Includes::default())
    }

    /// The keys of the files that this file includes are not among its own.
    pub fn read_beside(name: &str, text: &str, form: Form, others: &mut Includes) -> Result<Self, Problem> {
        let mut properties = Properties::default();
        let allocations =
            if form == Form::SchedulerConf { None } else { form.read(name, text, &mut properties, others)? };
        Ok(Self { name: name.into(), text: text.into(), form, properties, allocations })
    }

    /// Reads files that must all be configuration, in the order given, and reports each that is not.
    pub fn read_all(files: &[(impl AsRef<str>, impl AsRef<str>)]) -> Result<Vec<Self>, Problems> {
        let others = &mut Includes::beside(files.iter().map(|(name, _)| name.as_ref()));
        Problems::gather(files.iter().map(|(name, text)| {
            let (name, text) = (name.as_ref(), text.as_ref());
            let form =
                Form::of(name, text)?.ok_or_else(|| Origin::new(name).problem(ImportProblem::NotConfiguration))?;
            Self::read_beside(name, text, form, others)
        }))
    }

    pub fn into_spec(self) -> FileSpec {
        FileSpec::Inline { name: self.name, text: self.text }
    }

    pub fn pair(&self) -> File {
        (self.name.clone(), self.text.clone())
    }

    /// Whether the file stands for `capacity-scheduler.xml`, not for a `yarn-site.xml` with a few of Capacity's keys.
    pub fn is_capacity_file(&self) -> bool {
        let own = self.properties.keys().filter(|key| key.starts_with(CAPACITY)).count();
        self.form != Form::MappingRules
            && (self.properties.contains(&root_queues()) || own * 2 > self.properties.keys().count())
    }

    pub fn has_capacity_queues(&self) -> bool {
        let root = format!("{CAPACITY}root.");
        self.is_capacity_file() && self.properties.keys().any(|key| key.starts_with(&root))
    }

    /// None for a file that only adjusts others.
    pub fn roles(&self) -> Vec<Role> {
        let holds = |role| self.properties.keys().filter(|key| is_yarn_key(key) && role_of(key) == role).count();
        let is_named = |stem: &str| base_name(&self.name).to_ascii_lowercase().contains(stem);
        // A stray key or two make no `yarn-site.xml` of a queue file, nor of another daemon's file.
        let others = self.properties.keys().filter(|key| !is_yarn_key(key)).count();
        let is_stray = self.form == Form::Xml
            && !is_named("yarn-site")
            && ((self.is_capacity_file() && holds(Role::Site) < 5) || holds(Role::Site) * 3 < others);
        let roles = [
            (Role::Core, is_named("core-site")),
            (Role::Site, holds(Role::Site) > 0 && !is_stray && !is_named("core-site")),
            (Role::ResourceTypes, holds(Role::ResourceTypes) > 0),
            (Role::Profiles, self.form == Form::Profiles),
            (Role::Queues, self.allocations.is_some() || self.has_capacity_queues()),
            (Role::MappingRules, self.form == Form::MappingRules),
        ];
        roles.into_iter().filter_map(|(role, is_held)| is_held.then_some(role)).collect()
    }

    /// What is left of the file once `new` files have `taken` over their roles.
    fn outlive(self, new: &[Self], taken: &[Role]) -> Result<Vec<Self>, Problem> {
        let own = self.roles();
        let adjusts_queues = self.form == Form::SchedulerConf || self.is_capacity_file();
        let follows_queues = (own.is_empty() && adjusts_queues) || own == [Role::MappingRules];
        let is_given_again = |file: &Self| file.text == self.text || (own.is_empty() && file.name == self.name);
        if (follows_queues && taken.contains(&Role::Queues)) || new.iter().any(is_given_again) {
            return Ok(Vec::new());
        } else if !own.iter().any(|role| taken.contains(role)) {
            return Ok(vec![self]);
        } else if own.iter().all(|role| taken.contains(role)) {
            return Ok(Vec::new());
        }
        let (gone, kept): (Vec<_>, Vec<_>) =
            self.properties.pairs().partition(|(key, _)| taken.contains(&role_of(key)));
        if self.form.can_be_rewritten() {
            let edits: Vec<_> = gone.into_iter().map(|(key, _)| (key, None)).collect();
            return Ok(vec![Self::read(&self.name, &self.form.rewrite(&self.name, &self.text, &edits)?, self.form)?]);
        }
        let pools = self.allocations.as_ref().filter(|_| !taken.contains(&Role::Queues));
        let pools = pools.map(|pools| Self::read("fair-scheduler.xml", &pools.to_xml(), Form::Allocations));
        std::iter::once(Self::of_keys(&self.name, kept)).chain(pools).collect()
    }

    /// An XML file with these keys.
    pub fn of_keys<'a>(name: &str, keys: impl IntoIterator<Item = (&'a str, &'a str)>) -> Result<Self, Problem> {
        let edits: Vec<_> = keys.into_iter().map(|(key, value)| (key, Some(value))).collect();
        Self::read(name, &Form::Xml.rewrite(name, &Form::Xml.blank("").1, &edits)?, Form::Xml)
    }
}

fn role_of(key: &str) -> Role {
    match home_of(key) {
        "capacity-scheduler" => Role::Queues,
        "resource-types" => Role::ResourceTypes,
        _ => Role::Site,
    }
}

/// Puts `yarn-site.xml` before the queue file, and what adjusts other files last.
pub fn sort(files: &mut [ConfigFile]) {
    files.sort_by_cached_key(|file| file.roles().last().map_or((true, None), |&role| (false, Some(role))));
}

/// `new` files, after what they leave of the `old`. No two have the same name.
pub fn replace(old: Vec<ConfigFile>, new: &[ConfigFile]) -> Result<Vec<ConfigFile>, Problem> {
    let included: Vec<_> = old.iter().flat_map(|file| included_by(&file.text)).collect();
    let is_missing_part = |file: &ConfigFile| {
        included.iter().any(|name| name == base_name(&file.name)) && old.iter().all(|it| it.name != file.name)
    };
    let taken: Vec<_> = new.iter().filter(|file| !is_missing_part(file)).flat_map(ConfigFile::roles).collect();
    let mut files = Vec::new();
    for file in old {
        files.extend(file.outlive(new, &taken)?);
    }
    let kept = files.len();
    files.extend_from_slice(new);
    for index in 0..kept {
        while files.iter().filter(|file| file.name == files[index].name).count() > 1 {
            files[index].name.insert_str(0, "earlier ");
        }
    }
    files.sort_by_cached_key(|file| !file.roles().contains(&Role::Core));
    Ok(files)
}

pub fn pairs(files: &[ConfigFile]) -> Vec<File> {
    files.iter().map(ConfigFile::pair).collect()
}
