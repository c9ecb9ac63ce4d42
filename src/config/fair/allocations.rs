//! What an allocation file's elements mean. Models `AllocationFileParser` and `AllocationFileQueueParser`.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashMap;

use super::file::{AllocationFile, Element};
use super::keys::{PLACEMENT, QUEUE_SETTINGS, TOP_SETTINGS, USER_SETTINGS, nearest};
use super::{FairPolicy, FairProblem, FairQueue, FairRule, FairSize, MAX_FAIR_DEPTH, UNLIMITED, rules};
use crate::config::reader::{Reader, float, trim};
use crate::config::settings::ResourceTypes;
use crate::config::{Acl, Cause, ElementHint, Expected, Origin, PreemptionTimeouts, Problem, ValueProblem};
use crate::model::{Millis, Resource, Text};

const MAX_QUEUES: usize = 20_000;
const POLICY_PACKAGE: &str = "org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.policies.";

pub struct AllocationConfiguration {
    pub queues: Vec<Arc<FairQueue>>,
    pub undeclared: FairQueue,
    pub default_preemption_timeouts: PreemptionTimeouts,
    pub leaves: IndexSet<Text>,
    pub parents: IndexSet<Text>,
    pub user_max_apps: FxHashMap<String, i32>,
    pub default_user_max_apps: i32,
    pub rules: Option<Arc<[FairRule]>>,
}

struct AllocationFileParser<'a, 'p> {
    reader: &'a mut Reader<'p>,
    types: &'a ResourceTypes,
    found: AllocationConfiguration,
    /// Each queue, with where it is first written.
    queues: IndexMap<Text, (FairQueue, Origin)>,
}

pub fn read(
    reader: &mut Reader,
    file: &AllocationFile,
    types: &ResourceTypes,
    rules: &Arc<[FairRule]>,
) -> AllocationConfiguration {
    let found = AllocationConfiguration {
        queues: Vec::new(),
        undeclared: FairQueue::unset(),
        default_preemption_timeouts: PreemptionTimeouts::default(),
        leaves: IndexSet::new(),
        parents: IndexSet::new(),
        user_max_apps: FxHashMap::default(),
        default_user_max_apps: i32::MAX,
        rules: Some(rules.clone()),
    };
    let mut walk = AllocationFileParser { reader, types, found, queues: IndexMap::new() };
    let (queues, others): (Vec<_>, Vec<_>) = file.elements.iter().partition(|element| element.is_queue());
    let last_of: FxHashMap<_, _> = others.iter().enumerate().map(|(index, element)| (&element.tag, index)).collect();
    for (index, element) in others.iter().enumerate() {
        if element.tag == "user" {
            walk.user(element);
        } else if last_of[&element.tag] == index {
            walk.field("fair", element, |walk, key| walk.top_setting(element, key));
        } else {
            walk.warn(element, &format!("fair.{}", element.tag), FairProblem::WrittenAgain);
        }
    }
    walk.top_queues(&queues);
    walk.finish()
}

impl FairQueue {
    fn unset() -> Self {
        Self {
            path: "".into(),
            is_leaf: true,
            weight: 1.0,
            policy: FairPolicy::Fair,
            min: Resource::ZERO,
            max: FairSize::Fixed(UNLIMITED),
            max_of_children: None,
            max_container: None,
            max_running_apps: i32::MAX,
            max_am_share: 0.5,
            preemption_timeouts: PreemptionTimeouts::default(),
            preemptable: true,
            submitters: Acl::parse(" "),
            administrators: Acl::parse(" "),
            reservable: false,
        }
    }
}

impl AllocationFileParser<'_, '_> {
    fn refuse(&mut self, element: &Element, key: &str, why: FairProblem) {
        self.reader.errors.push(element.origin.clone().problem(why).about(key));
    }

    fn warn(&mut self, element: &Element, key: &str, why: FairProblem) {
        self.reader.warnings.push(element.origin.clone().problem(why).about(key));
    }

    /// Reads one setting of `owner`, and reports it under its key if that fails.
    fn field(&mut self, owner: &str, element: &Element, read: impl FnOnce(&mut Self, &str) -> Result<(), Cause>) {
        let key = format!("{owner}.{}", element.tag);
        if let Err(why) = read(self, &key) {
            self.reader.errors.push(element.origin.clone().problem(why).about(key));
        }
    }

    fn ignore(&mut self, element: &Element, key: &str, known: &[&'static str]) {
        let (tag, (likely, edits)) = (element.tag.as_str(), nearest(&element.tag, known));
        let hint = match tag {
            "minShare" => Some(ElementHint::Spark),
            _ if edits <= 4 && edits < tag.len() / 2 => Some(ElementHint::Misspelt(likely)),
            _ if QUEUE_SETTINGS.contains(&tag) => Some(ElementHint::InsideQueue),
            _ if TOP_SETTINGS.contains(&tag) || tag == "user" => Some(ElementHint::AtTop),
            _ => None,
        };
        self.warn(element, key, FairProblem::Ignored { tag: tag.into(), hint });
    }

    fn user(&mut self, user: &Element) {
        let name = user.attribute("name");
        for element in &user.children {
            self.field(&format!("fair.user.{name}"), element, |walk, key| {
                if element.tag == "maxRunningApps" {
                    walk.found.user_max_apps.insert(name.into(), count(element)?);
                } else {
                    walk.ignore(element, key, USER_SETTINGS);
                }
                Ok(())
            });
        }
    }

    fn top_setting(&mut self, element: &Element, key: &str) -> Result<(), Cause> {
        let (defaults, timeouts) = (&mut self.found.undeclared, &mut self.found.default_preemption_timeouts);
        match element.tag.as_str() {
            "queueMaxResourcesDefault" => self.found.undeclared.max = self.maximum(element, key)?,
            "queueMaxAppsDefault" => defaults.max_running_apps = count(element)?,
            "queueMaxAMShareDefault" => self.found.undeclared.max_am_share = self.am_share(element, key)?,
            "userMaxAppsDefault" => self.found.default_user_max_apps = count(element)?,
            "defaultQueueSchedulingPolicy" | "defaultQueueSchedulingMode" => {
                if text(element)?.eq_ignore_ascii_case("fifo") {
                    return Err(FairProblem::FifoAsDefault.into());
                }
                defaults.policy = policy(element)?;
            }
            "defaultMinSharePreemptionTimeout" => timeouts.min_share_timeout = Some(timeout(element)?),
            "defaultFairSharePreemptionTimeout" => timeouts.fair_share_timeout = Some(timeout(element)?),
            // The older name, which gives way to the newer.
            "fairSharePreemptionTimeout" => {
                timeouts.fair_share_timeout = timeouts.fair_share_timeout.or(Some(timeout(element)?));
            }
            "defaultFairSharePreemptionThreshold" => timeouts.fair_share_threshold = Some(number(element)?),
            "reservation-planner" | "reservation-agent" | "reservation-policy" => self.of_reservations(element, key)?,
            PLACEMENT => match rules::read(element) {
                Ok(rules) => self.found.rules = (!rules.is_empty()).then(|| rules.into()),
                Err(problem) => self.reader.errors.push(problem.about(key)),
            },
            _ => self.ignore(element, key, TOP_SETTINGS),
        }
        Ok(())
    }

    fn of_reservations(&mut self, element: &Element, key: &str) -> Result<(), Cause> {
        text(element)?;
        self.warn(element, key, FairProblem::ReservationSystem);
        Ok(())
    }

    fn top_queues(&mut self, elements: &[&Element]) {
        let everyone = FairQueue { submitters: Acl::Everyone, administrators: Acl::Everyone, ..self.blank("root") };
        self.queues.insert("root".into(), (everyone, Origin::default()));
        for element in elements {
            let name = element.attribute("name");
            if !name.eq_ignore_ascii_case("root") {
                self.queue(element, Some("root"));
            } else if elements.len() > 1 {
                self.refuse(element, "fair.root", FairProblem::BesideRoot);
            } else if name == "root" {
                self.queue(element, None);
            } else {
                // Quirk: `AllocationFileQueueParser.parse` makes these queues under root, but files their settings
                // under paths without it.
                self.warn(element, "fair.root", FairProblem::RootInOtherCase(name.into()));
                self.queue(element, Some("root"));
                for index in 1..self.queues.len() {
                    self.queues[index].0 = self.blank(&self.queues[index].0.path);
                }
            }
        }
    }

    fn blank(&self, path: &str) -> FairQueue {
        FairQueue { path: path.into(), ..self.found.undeclared.clone() }
    }

    fn queue(&mut self, element: &Element, parent: Option<&str>) {
        let name = element.attribute("name").trim();
        let path: Text = parent.map_or_else(|| name.into(), |parent| format!("{parent}.{name}").into());
        let key = format!("fair.{}", path.trim_end_matches('.'));
        let fault = if name.is_empty() {
            Some(FairProblem::Unnamed { tag: element.tag.clone() })
        } else if name.contains('.') {
            Some(FairProblem::DotInName(name.into()))
        } else {
            (path.split('.').count() > MAX_FAIR_DEPTH).then_some(FairProblem::TooDeep { limit: MAX_FAIR_DEPTH })
        };
        if let Some(fault) = fault {
            self.refuse(element, &key, fault);
            return;
        }
        if self.queues.len() > MAX_QUEUES {
            return;
        } else if self.queues.len() == MAX_QUEUES {
            self.refuse(element, &key, FairProblem::TooManyQueues { limit: MAX_QUEUES });
        }
        if parent.is_some() && self.queues.contains_key(&path) {
            self.warn(element, &key, FairProblem::QueueTwice);
        }
        let blank = self.blank(&path);
        let entry = self.queues.entry(path.clone());
        let index = entry.index();
        entry.or_insert_with(|| (blank, element.origin.clone()));
        for field in &element.children {
            if field.is_queue() {
                self.queue(field, Some(&path));
            } else {
                self.field(&key, field, |walk, key| walk.queue_setting(index, field, key));
            }
        }
        let find = |tag: &str| element.children.iter().find(|field| field.tag == tag);
        let is_parent = element.attribute("type") == "parent" || element.children.iter().any(Element::is_queue);
        if is_parent && let Some(field) = find("reservation").or(find("maxAMShare")) {
            let why = FairProblem::OnlyForLeaves { path: path.clone(), tag: field.tag.clone() };
            self.refuse(field, &format!("{key}.{}", field.tag), why);
        }
        if is_parent || find("reservation").is_some() { &mut self.found.parents } else { &mut self.found.leaves }
            .insert(path);
    }

    fn queue_setting(&mut self, index: usize, element: &Element, key: &str) -> Result<(), Cause> {
        let queue = &mut self.queues[index].0;
        let acl = || text(element).map(|_| Acl::parse(&element.text));
        match element.tag.as_str() {
            "weight" => {
                queue.weight = number(element)?;
                if queue.weight < 0.0 {
                    self.warn(element, key, FairProblem::NegativeWeight);
                }
            }
            "maxResources" => self.queues[index].0.max = self.maximum(element, key)?,
            "maxChildResources" => self.queues[index].0.max_of_children = Some(self.maximum(element, key)?),
            "minResources" => {
                let min = FairSize::parse(text(element)?, Resource::ZERO, self.types)?;
                self.queues[index].0.min = self.fixed(min, element, key).unwrap_or_default();
            }
            "maxContainerAllocation" => {
                let max = self.maximum(element, key)?;
                self.queues[index].0.max_container = self.fixed(max, element, key);
            }
            "maxRunningApps" => queue.max_running_apps = count(element)?,
            "maxAMShare" => self.queues[index].0.max_am_share = self.am_share(element, key)?,
            "schedulingPolicy" | "schedulingMode" => queue.policy = policy(element)?,
            "aclSubmitApps" => queue.submitters = acl()?,
            "aclAdministerApps" => queue.administrators = acl()?,
            "minSharePreemptionTimeout" => queue.preemption_timeouts.min_share_timeout = Some(timeout(element)?),
            "fairSharePreemptionTimeout" => queue.preemption_timeouts.fair_share_timeout = Some(timeout(element)?),
            "fairSharePreemptionThreshold" => queue.preemption_timeouts.fair_share_threshold = Some(number(element)?),
            "allowPreemptionFrom" => {
                let word = text(element)?.to_ascii_lowercase();
                queue.preemptable &= word == "true";
                if word.parse::<bool>().is_err() {
                    self.warn(element, key, FairProblem::NotAFlag);
                }
            }
            "reservation" => {
                queue.reservable = true;
                self.warn(element, key, FairProblem::ReservableQueue);
            }
            "aclAdministerReservations" | "aclListReservations" | "aclSubmitReservations" => {
                self.of_reservations(element, key)?;
            }
            _ => self.ignore(element, key, QUEUE_SETTINGS),
        }
        Ok(())
    }

    fn am_share(&mut self, element: &Element, key: &str) -> Result<f32, Cause> {
        let share = number(element)?;
        if share > 1.0 {
            self.warn(element, key, FairProblem::AmShareAboveOne(share));
        } else if share < 0.0 && share != -1.0 {
            self.warn(element, key, FairProblem::NegativeAmShare);
        }
        Ok(share.min(1.0))
    }

    fn maximum(&mut self, element: &Element, key: &str) -> Result<FairSize, Cause> {
        // Quirk: in `FairSchedulerConfiguration.parseNewStyleResource`, "no limit" overflows an `int`, so vcores that
        // are left out come to -1.
        let mut unnamed = UNLIMITED;
        unnamed.0[1] = -1;
        let size = FairSize::parse(text(element)?, unnamed, self.types)?;
        if matches!(size, FairSize::Fixed(size) if size.vcores() < 0) {
            self.warn(element, key, FairProblem::NoVcores);
        }
        Ok(size)
    }

    fn fixed(&mut self, size: FairSize, element: &Element, key: &str) -> Option<Resource> {
        let FairSize::Fixed(size) = size else {
            self.warn(element, key, FairProblem::PercentageIgnored);
            return None;
        };
        Some(size)
    }

    fn finish(mut self) -> AllocationConfiguration {
        for (path, (queue, origin)) in &self.queues {
            let is_leaf = &**path != "root" && !self.found.parents.contains(path);
            let parent = path.rsplit_once('.').and_then(|(parent, _)| self.queues.get(parent));
            let warnings = warnings(queue, is_leaf, parent.map(|(parent, _)| parent), origin);
            self.reader.warnings.extend(warnings);
            self.found.queues.push(Arc::new(FairQueue { is_leaf, ..queue.clone() }));
        }
        // A queue that is written twice can get children after its siblings.
        let order = |path: &str| {
            let ancestors = path.match_indices('.').map(|(dot, _)| &path[..dot]).chain([path]);
            ancestors.map(|path| self.queues.get_index_of(path)).collect::<Vec<_>>()
        };
        self.found.queues.sort_by_cached_key(|queue| order(&queue.path));
        self.found
    }
}

/// What Hadoop accepts in a queue without doing as it says.
fn warnings(queue: &FairQueue, is_leaf: bool, parent: Option<&FairQueue>, origin: &Origin) -> Vec<Problem> {
    let mut warnings = Vec::new();
    let mut warning =
        |tag, why: FairProblem| warnings.push(origin.clone().problem(why).about(format!("fair.{}.{tag}", queue.path)));
    if let Some(parent) = parent.filter(|parent| !parent.policy.allows_child(queue.policy)) {
        let why =
            FairProblem::PolicyUnderParent { own: queue.policy, parent: parent.path.clone(), theirs: parent.policy };
        warning("schedulingPolicy", why);
    } else if queue.policy == FairPolicy::Fifo && !is_leaf {
        warning("schedulingPolicy", FairProblem::FifoParent);
    }
    if matches!(queue.max, FairSize::Fixed(max) if !queue.min.fits_in(max.componentwise_max(Resource::ZERO))) {
        warning("maxResources", FairProblem::MaximumBelowMinimum);
    }
    warnings
}

fn text(element: &Element) -> Result<&str, Cause> {
    match (element.text.is_empty(), element.tag.starts_with("acl")) {
        (true, true) => Err(FairProblem::EmptyAcl.into()),
        (true, false) => Err(FairProblem::EmptyElement.into()),
        (false, _) => Ok(trim(&element.text)),
    }
}

fn parsed<T>(element: &Element, expected: Expected, parse: impl FnOnce(&str) -> Option<T>) -> Result<T, Cause> {
    let text = text(element)?;
    parse(text).ok_or_else(|| ValueProblem::Unreadable { text: text.into(), expected }.into())
}

fn count(element: &Element) -> Result<i32, Cause> {
    parsed(element, Expected::Int, |text| text.parse().ok())
}

/// Quirk: `AllocationFileQueueParser.loadQueue` multiplies by 1000 unchecked, so a timeout that is negative or
/// overflows has always run out.
fn timeout(element: &Element) -> Result<Millis, Cause> {
    let seconds: i64 = parsed(element, Expected::Seconds, |text| text.parse().ok())?;
    Ok(seconds.wrapping_mul(1000).max(0).unsigned_abs())
}

fn number(element: &Element) -> Result<f32, Cause> {
    parsed(element, Expected::Number, float)
}

fn policy(element: &Element) -> Result<FairPolicy, Cause> {
    parsed(element, Expected::FairPolicy, |text| {
        match (text.to_ascii_lowercase().as_str(), text.strip_prefix(POLICY_PACKAGE)) {
            ("fair", _) | (_, Some("FairSharePolicy")) => Some(FairPolicy::Fair),
            ("drf", _) | (_, Some("DominantResourceFairnessPolicy")) => Some(FairPolicy::Drf),
            ("fifo", _) | (_, Some("FifoPolicy")) => Some(FairPolicy::Fifo),
            _ => None,
        }
    })
}
