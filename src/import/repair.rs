//! The obvious repairs: for a fragment, an overlay, or the syntax of an older release.

use indexmap::{IndexMap, IndexSet};

use super::export::{as_xml, with_edits};
use super::files::{self, ConfigFile, Role};
use super::{File, Repair};
use crate::config::lint::{queue_named_by, respelt};
use crate::config::text::keeping_line_ends;
use crate::config::xml::root_tag;
use crate::config::{CAPACITY, FairRuleProblem, Form, Problem, Problems, Properties, ShareProblem, pasted};
use crate::scenario::{Configuration, Overrides, Scalar, divide, root_queues};

/// Mending one fault can bring the next to light, but not for ever.
const MAX_ROUNDS: usize = 12;
/// Files with more faults than this have no obvious repair.
const MAX_FAULTS: usize = 200;
const MAX_KEYS_SET: usize = 5000;

/// What a repair does, and the keys that it sets for that. An empty value removes a key.
type KeyRepair = (RepairStep, Vec<(String, String)>);

/// Mends `given` until `faults` finds none. `beneath` are files that are already loaded, for an overlay to go on.
pub fn find(
    given: &[File],
    beneath: &[ConfigFile],
    faults: &dyn Fn(&[File]) -> Option<Problems>,
) -> Option<Box<Repair>> {
    let problems = faults(given)?;
    let bases: Vec<_> = beneath.iter().filter(|file| file.properties.contains(&root_queues())).collect();
    if lacks_root(&problems) && !bases.is_empty() {
        let files: Vec<_> = bases.iter().map(|file| file.pair()).chain(given.iter().cloned()).collect();
        if faults(&files).is_none() {
            let steps = vec![RepairStep::LayOver(bases[0].name.clone())];
            return Some(Box::new(Repair { files, steps, mended: Vec::new(), before: Overrides::new() }));
        }
    }
    let (unrelated, mut files): (Vec<_>, Vec<_>) = given.iter().cloned().partition(super::is_unrelated);
    let (mut done, mut problems) = (IndexSet::new(), problems);
    if !unrelated.is_empty() && !files.is_empty() {
        done.insert(RepairStep::LeaveOut(unrelated.into_iter().map(|(name, _)| name).collect()));
        match faults(&files) {
            None => return Some(record(given, files, done)),
            Some(left) => problems = left,
        }
    }
    for _ in 0..MAX_ROUNDS {
        (problems.0.len() <= MAX_FAULTS).then_some(())?;
        let mut steps: Vec<_> = files.iter_mut().filter_map(|file| repair_markup(file, &problems)).collect();
        if steps.is_empty() {
            let (repaired, key_steps) = repair_keys(&files, &problems)?;
            files = repaired;
            steps = key_steps;
        }
        done.extend(steps);
        match faults(&files) {
            None => {
                return Some(record(given, files, done));
            }
            Some(left) => problems = left,
        }
    }
    None
}

fn record(given: &[File], repaired: Vec<File>, steps: IndexSet<RepairStep>) -> Box<Repair> {
    let listing = |files: &[File]| {
        let own: Vec<_> = files.iter().filter(|file| super::is_configuration(file)).cloned().collect();
        Some(IndexMap::<_, _>::from_iter(Configuration::of_files(&own).ok()?.listing()))
    };
    let mut before = Overrides::new();
    // Broken markup has no values to compare with.
    if let Some((old, new)) = listing(given).zip(listing(&repaired)) {
        let changed = old.keys().chain(new.keys()).filter(|key| old.get(*key) != new.get(*key));
        before.extend(changed.map(|key| (key.clone(), Scalar(old.get(key).cloned().unwrap_or_default()))));
    }
    let mended = repaired.iter().filter(|file| !given.contains(file)).map(|(name, _)| name.clone()).collect();
    Box::new(Repair { files: repaired, steps: Vec::from_iter(steps), mended, before })
}

fn lacks_root(problems: &Problems) -> bool {
    problems.0.iter().any(|problem| problem.key == Some(root_queues()) && problem.origin.line.is_none())
}

fn repair_markup((name, text): &mut File, problems: &Problems) -> Option<RepairStep> {
    problems.0.iter().find(|problem| *problem.origin.file == **name && problem.key.is_none())?;
    let mut what = None;
    let repair = |text: &str| {
        let (done, repaired) = repaired_markup(text).ok_or(())?;
        what = Some(done);
        Ok::<_, ()>(repaired)
    };
    *text = keeping_line_ends(&pasted::content(name, text).0, repair).ok()?;
    what
}

/// What was done, and the text after it.
fn repaired_markup(text: &str) -> Option<(RepairStep, String)> {
    let start = text.trim_start();
    let (declaration, body) = start.split_at(if start.starts_with("<?xml") { start.find('>')? + 1 } else { 0 });
    Some(match root_tag(body) {
        _ if !declaration.is_empty() && !declaration.ends_with("?>") => {
            (RepairStep::EndDeclaration, format!("{}?>{body}", declaration.trim_end_matches('>')))
        }
        tag @ ("configuration" | "allocations") if !body.contains(&format!("</{tag}")) => {
            (RepairStep::Close(tag.into()), format!("{}\n</{tag}>\n", start.trim_end()))
        }
        "" | "configuration" | "allocations" => return None,
        tag => {
            let top = if tag == "property" { "configuration" } else { "allocations" };
            (tag == "property" || body.contains("<queue") || body.contains("<pool")).then_some(())?;
            let body = body.trim_end().trim_end_matches(&format!("</{top}>"));
            (RepairStep::Enclose(top.into()), format!("{declaration}<{top}>\n{body}\n</{top}>\n"))
        }
    })
}

fn repair_keys(given: &[File], problems: &Problems) -> Option<(Vec<File>, Vec<RepairStep>)> {
    let is_configuration = |(name, text): &File| matches!(Form::of(name, text), Ok(Some(_)));
    let (own, others): (Vec<_>, Vec<_>) = given.iter().cloned().partition(is_configuration);
    let own = super::check::read(&own).ok()?;
    let old = Configuration::of_files(&files::pairs(&own)).ok()?;
    let mut key_repairs = respell(&old.properties);
    if key_repairs.is_empty() && lacks_root(problems) && own.iter().any(|file| file.roles().contains(&Role::Queues)) {
        key_repairs.push(list_queues(&old.properties));
    } else if key_repairs.is_empty() {
        key_repairs.extend(problems.0.iter().filter_map(|problem| repair_for(problem, &old)));
    }
    let (steps, keys): (Vec<_>, Vec<_>) = key_repairs.into_iter().unzip();
    let set: Overrides = keys.into_iter().flatten().map(|(key, value)| (key, Scalar(value))).collect();
    (1..=MAX_KEYS_SET).contains(&set.len()).then_some(())?;
    let new = old.with(&set).ok()?;
    let keeps_form = own.iter().all(|file| file.form.can_be_rewritten());
    let edits = old.properties.changes_to(&new.properties);
    let repaired =
        if keeps_form { with_edits(&own, &edits) } else { as_xml(&own, &old, &new.properties, &set) }.ok()?;
    Some((files::pairs(&repaired).into_iter().chain(others).collect(), steps))
}

/// A misspelt share or list of queues makes the sums go wrong, so that comes before any other repair.
fn respell(properties: &Properties) -> Vec<KeyRepair> {
    let matters =
        |meant: &str| (meant.ends_with(".capacity") || meant.ends_with(".queues")) && !properties.contains(meant);
    let misspelt = respelt(properties).into_iter().filter(|(_, meant)| matters(meant));
    let key_repair = |(key, meant): (&str, String)| {
        let value = properties.raw(key).unwrap_or_default().to_owned();
        (
            RepairStep::Respell { key: key.into(), meant: meant.clone() },
            vec![(key.into(), String::new()), (meant, value)],
        )
    };
    misspelt.map(key_repair).collect()
}

/// Lists each queue that has keys under its parent. The queues without a capacity share what the others leave.
fn list_queues(properties: &Properties) -> KeyRepair {
    let key = |path: &str, setting: &str| format!("{CAPACITY}{path}.{setting}");
    let mut children = IndexMap::<&str, IndexSet<&str>>::from([("root", IndexSet::new())]);
    for path in properties.keys().filter_map(queue_named_by) {
        let lineage = path.match_indices('.').map(|(dot, _)| &path[..dot]).chain([path]);
        for (parent, name) in lineage.filter_map(|path| path.rsplit_once('.')) {
            children.entry(parent).or_default().insert(name);
        }
    }
    let is_on = |path: &str, setting: &str| properties.raw(&key(path, setting)).is_some_and(|it| it.trim() == "true");
    children.retain(|parent, _| {
        !properties.contains(&key(parent, "queues")) && !is_on(parent, "auto-create-child-queue.enabled")
    });
    let mut keys = Vec::new();
    for (parent, mut names) in children {
        let share_key = |name: &str| key(&format!("{parent}.{name}"), "capacity");
        let percents = names.iter().filter_map(|name| properties.get(&share_key(name))?.trim().parse::<f64>().ok());
        let left = 100.0 - percents.sum::<f64>();
        let mut unset: Vec<_> = names.iter().copied().filter(|name| !properties.contains(&share_key(name))).collect();
        let is_short = names.is_empty() || (left > 0.05 && left < 100.0 && unset.is_empty());
        if parent == "root" && is_short && names.insert("default") {
            unset.push("default");
        }
        let is_weighed =
            names.iter().any(|name| properties.raw(&share_key(name)).is_some_and(|it| it.trim().ends_with('w')));
        let is_stopped = |name: &str| properties.raw(&key(&format!("{parent}.{name}"), "state")) == Some("STOPPED");
        unset.retain(|name| !is_stopped(name));
        let shares = divide(left.max(0.0), &vec![1.0; unset.len()]);
        keys.extend(
            unset
                .iter()
                .zip(shares)
                .map(|(name, share)| (share_key(name), if is_weighed { "1w".into() } else { share.to_string() })),
        );
        keys.push((key(parent, "queues"), Vec::from_iter(names).join(",")));
    }
    (RepairStep::ListQueues, keys)
}

fn repair_for(problem: &Problem, configuration: &Configuration) -> Option<KeyRepair> {
    let (key, properties) = (problem.key.as_deref()?, &configuration.properties);
    let value = configuration.get(key).unwrap_or_default();
    let set = |what: RepairStep, new: &str| Some((what, vec![(key.into(), new.into())]));
    let (owner, setting) = key.rsplit_once('.')?;
    // Ambari wrote -1 for a label that nobody uses, and Hadoop 2.6 passed over it.
    let is_placeholder = |key: &&str| key.contains(".accessible-node-labels.") && properties.raw(key) == Some("-1");
    match setting {
        _ if value.trim() == format!("${{{key}}}") => set(RepairStep::UnsetSelfDefined, ""),
        "ordering-policy" => set(RepairStep::RemoveOrderingPolicy { key: key.into() }, ""),
        "state" if value != value.trim() => set(RepairStep::TrimStates, value.trim()),
        "maxAMShare" if value.parse::<f32>().is_ok() => set(RepairStep::RemoveParentAmShare, ""),
        "defaultQueueSchedulingPolicy" | "defaultQueueSchedulingMode" if value.eq_ignore_ascii_case("fifo") => {
            set(RepairStep::FairAsDefault, "fair")
        }
        "queuePlacementPolicy" if matches!(problem.cause.get(), Some(FairRuleProblem::Unreachable { .. })) => {
            set(RepairStep::RemoveUnreachableRules, &value[..value.rfind("\n<rule")?])
        }
        "minResources" | "maxResources" => {
            let megabytes: u32 = value.to_ascii_lowercase().trim_end_matches("mb").trim().parse().ok()?;
            let vcores = if setting == "minResources" { 0 } else { 1_000_000 };
            set(RepairStep::MemoryOnlySizes, &format!("{megabytes} mb, {vcores} vcores"))
        }
        _ if key.starts_with(CAPACITY) && properties.keys().any(|key| is_placeholder(&key)) => {
            let removed = properties.keys().filter(is_placeholder).map(|key| (key.into(), String::new()));
            Some((RepairStep::RemoveLabelPlaceholders, removed.collect()))
        }
        "queues" => match problem.cause.get().and_then(ShareProblem::label) {
            Some(label) => share_label(owner.strip_prefix(CAPACITY)?, label, properties),
            None => scale_children(owner.strip_prefix(CAPACITY)?, properties),
        },
        _ => None,
    }
}

fn children_of(parent: &str, properties: &Properties) -> Vec<String> {
    let listed = properties.get(&format!("{CAPACITY}{parent}.queues")).unwrap_or_default();
    listed
        .split(',')
        .map(str::trim)
        .filter(|name| !name.is_empty())
        .map(|name| format!("{CAPACITY}{parent}.{name}."))
        .collect()
}

/// A fragment gives a label to queues further down, and leaves out the levels above them.
fn share_label(parent: &str, label: &str, properties: &Properties) -> Option<KeyRepair> {
    let (setting, mut children) = (format!("accessible-node-labels.{label}.capacity"), children_of(parent, properties));
    children.iter().all(|child| !properties.contains(&format!("{child}{setting}"))).then_some(())?;
    let uses: Vec<_> = properties.keys().filter(|key| key.ends_with(&setting)).take(MAX_FAULTS).collect();
    children.retain(|child| uses.iter().any(|key| key.starts_with(child)));
    let shares = children.iter().zip(divide(100.0, &vec![1.0; children.len()]));
    let keys = shares.map(|(child, share)| (format!("{child}{setting}"), share.to_string()));
    Some((RepairStep::ShareLabel { parent: parent.into(), label: label.into() }, keys.collect()))
}

fn scale_children(parent: &str, properties: &Properties) -> Option<KeyRepair> {
    let keys: Vec<_> = children_of(parent, properties).into_iter().map(|child| child + "capacity").collect();
    let share =
        |key: &String| properties.get(key)?.trim().parse().ok().filter(|share: &f64| (0.0..=100.0).contains(share));
    let shares: Vec<_> = keys.iter().map(share).collect::<Option<_>>()?;
    let sum: f64 = shares.iter().sum();
    let what = RepairStep::ScaleChildren { parent: parent.into() };
    (sum > 0.0 && (sum - 100.0).abs() > 0.01)
        .then(|| (what, keys.into_iter().zip(divide(100.0, &shares).iter().map(f64::to_string)).collect()))
}

/// One thing that a repair does.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum RepairStep {
    LayOver(String),
    LeaveOut(Vec<String>),
    EndDeclaration,
    Close(String),
    Enclose(String),
    Respell { key: String, meant: String },
    ListQueues,
    UnsetSelfDefined,
    RemoveOrderingPolicy { key: String },
    TrimStates,
    RemoveParentAmShare,
    FairAsDefault,
    RemoveUnreachableRules,
    MemoryOnlySizes,
    RemoveLabelPlaceholders,
    ShareLabel { parent: String, label: String },
    ScaleChildren { parent: String },
}
