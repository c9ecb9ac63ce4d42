//! An allocation file has no keys, so scenarios use ours: `fair.root.etl.weight`, `fair.queueMaxAppsDefault`,
//! `fair.user.bob.maxRunningApps`, and `fair.queuePlacementPolicy`, whose value is its `<rule>` elements.

use super::file::{AllocationFile, Element};
use super::{FairKeyProblem, MAX_FAIR_DEPTH};
use crate::config::{Cause, FileProblem, Origin, Problem, spelling};

pub const PLACEMENT: &str = "queuePlacementPolicy";

pub const TOP_SETTINGS: &[&str] = &[
    "queueMaxResourcesDefault",
    "queueMaxAppsDefault",
    "queueMaxAMShareDefault",
    "userMaxAppsDefault",
    "defaultQueueSchedulingPolicy",
    "defaultQueueSchedulingMode",
    "defaultFairSharePreemptionTimeout",
    "fairSharePreemptionTimeout",
    "defaultMinSharePreemptionTimeout",
    "defaultFairSharePreemptionThreshold",
    "reservation-planner",
    "reservation-agent",
    "reservation-policy",
    PLACEMENT,
];

pub const QUEUE_SETTINGS: &[&str] = &[
    "weight",
    "minResources",
    "maxResources",
    "maxChildResources",
    "maxContainerAllocation",
    "maxRunningApps",
    "maxAMShare",
    "schedulingPolicy",
    "schedulingMode",
    "aclSubmitApps",
    "aclAdministerApps",
    "minSharePreemptionTimeout",
    "fairSharePreemptionTimeout",
    "fairSharePreemptionThreshold",
    "allowPreemptionFrom",
    "reservation",
    "aclAdministerReservations",
    "aclListReservations",
    "aclSubmitReservations",
];

pub const USER_SETTINGS: &[&str] = &["maxRunningApps"];

/// The element that holds a setting.
enum Owner<'a> {
    File,
    User(&'a str),
    /// The names below root.
    Queue(Vec<&'a str>),
}

impl AllocationFile {
    /// Sets one element, creating queues on the way; an empty value removes it. A queue also has `type`, which
    /// may be `parent`, and `removed`, which takes it out of the file when `true`.
    pub fn set(&mut self, key: &str, value: &str, origin: Origin) -> Result<(), Problem> {
        let refuse = |why: Cause| origin.clone().problem(why).about(key);
        let (owner, tag) = split_key(key).map_err(|why| refuse(why.into()))?;
        match (&owner, tag, value.trim()) {
            (Owner::Queue(names), "removed", "true") => {
                let (name, above) = names.split_last().ok_or_else(|| refuse(FairKeyProblem::RootRemoved.into()))?;
                let remove = |siblings: &mut Vec<Element>| siblings.retain(|queue| !is_named(queue, name));
                if above.is_empty() && !self.has_root() {
                    remove(&mut self.elements);
                }
                self.each(&Owner::Queue(above.to_vec()), &mut |parent| remove(&mut parent.children));
            }
            (_, "removed", "" | "false") => {}
            (_, "removed", other) => return Err(refuse(FairKeyProblem::NotAFlag(other.into()).into())),
            (_, "type", "" | "leaf" | "parent") => {
                self.each(&owner, &mut |queue| queue.attributes.retain(|(name, _)| name != "type"));
                if !value.is_empty() {
                    let attributes = &mut self.create(&owner, &origin).attributes;
                    attributes.extend((value.trim() == "parent").then(|| ("type".into(), "parent".into())));
                }
            }
            (_, "type", other) => return Err(refuse(FairKeyProblem::NotAType(other.into()).into())),
            _ => {
                let element = (!value.is_empty()).then(|| setting(tag, value, &origin)).transpose().map_err(refuse)?;
                self.replace(&owner, tag, element);
            }
        }
        Ok(())
    }

    /// What the file says for a key, if anything.
    pub fn get(&self, key: &str) -> Option<String> {
        let (owner, tag) = split_key(key).ok()?;
        let mut owners = self.owners(&owner).into_iter();
        if tag == "type" {
            return owners.any(|queue| queue.attribute("type") == "parent").then(|| "parent".into());
        }
        let top = if matches!(owner, Owner::File) { &self.elements[..] } else { &[] };
        let element = owners.flat_map(|owner| &owner.children).chain(top).rfind(|field| means(field, tag))?;
        if tag == PLACEMENT {
            let mut rules = String::new();
            element.children.iter().for_each(|rule| rule.write(0, &mut rules));
            return Some(rules.trim_end().into());
        }
        Some(if tag.starts_with("acl") { &element.text } else { element.text.trim() }.into())
    }

    fn replace(&mut self, owner: &Owner, tag: &str, element: Option<Element>) {
        if matches!(owner, Owner::File) {
            self.elements.retain(|field| !means(field, tag));
            self.elements.extend(element);
            return;
        }
        self.each(owner, &mut |owner| owner.children.retain(|field| !means(field, tag)));
        if let Some(element) = element {
            let fields = &mut self.create(owner, &element.origin).children;
            fields.insert(fields.iter().position(Element::is_queue).unwrap_or(fields.len()), element);
        }
    }

    fn has_root(&self) -> bool {
        self.elements.iter().any(|element| is_named(element, "root"))
    }

    /// The tag and the names that lead from the top of the file to the owner.
    fn route<'a>(&self, owner: &Owner<'a>) -> (&'static str, Vec<&'a str>) {
        match owner {
            Owner::File => ("", Vec::new()),
            Owner::User(name) => ("user", vec![name]),
            Owner::Queue(names) if self.has_root() || names.is_empty() => ("queue", [&["root"], &names[..]].concat()),
            Owner::Queue(names) => ("queue", names.clone()),
        }
    }

    /// There can be several: Hadoop merges elements of one name.
    fn owners(&self, owner: &Owner) -> Vec<&Element> {
        let (tag, names) = self.route(owner);
        let (mut found, mut level): (Vec<&Element>, Vec<&Element>) = (Vec::new(), self.elements.iter().collect());
        for name in names {
            found = level.into_iter().filter(|element| is_owner(element, tag, name)).collect();
            level = found.iter().flat_map(|element| &element.children).collect();
        }
        found
    }

    fn each(&mut self, owner: &Owner, change: &mut dyn FnMut(&mut Element)) {
        fn descend(level: &mut [Element], tag: &str, names: &[&str], change: &mut dyn FnMut(&mut Element)) {
            let Some((name, rest)) = names.split_first() else { return };
            for element in level.iter_mut().filter(|element| is_owner(element, tag, name)) {
                if rest.is_empty() { change(element) } else { descend(&mut element.children, tag, rest, change) }
            }
        }
        let (tag, names) = self.route(owner);
        descend(&mut self.elements, tag, &names, change);
    }

    /// The element of a user or a queue, made if need be.
    fn create(&mut self, owner: &Owner, origin: &Origin) -> &mut Element {
        let (tag, names) = self.route(owner);
        let new = |name: &str| Element {
            tag: tag.into(),
            attributes: vec![("name".into(), name.into())],
            origin: origin.clone(),
            ..Element::default()
        };
        // Once root is written out, no queue may stand beside it.
        if tag == "queue" && names == ["root"] && !self.has_root() {
            let children = self.elements.extract_if(.., |element| element.is_queue()).collect();
            self.elements.push(Element { children, ..new("root") });
        }
        let index_in = |level: &mut Vec<Element>, name: &str| {
            level.iter().rposition(|element| is_owner(element, tag, name)).unwrap_or_else(|| {
                level.push(new(name));
                level.len() - 1
            })
        };
        let first = index_in(&mut self.elements, names[0]);
        names[1..].iter().fold(&mut self.elements[first], |parent, name| {
            let index = index_in(&mut parent.children, name);
            &mut parent.children[index]
        })
    }
}

fn is_named(element: &Element, name: &str) -> bool {
    element.is_queue() && element.attribute("name").trim() == name
}

fn is_owner(element: &Element, tag: &str, name: &str) -> bool {
    if tag == "user" { element.tag == tag && element.attribute("name") == name } else { is_named(element, name) }
}

/// Whether the element is the setting `tag`, under either of its names.
fn means(element: &Element, tag: &str) -> bool {
    element.tag.replace("ingMode", "ingPolicy") == tag.replace("ingMode", "ingPolicy")
}

fn setting(tag: &str, value: &str, origin: &Origin) -> Result<Element, Cause> {
    fn relocate(element: &mut Element, origin: &Origin) {
        element.origin = origin.clone();
        element.children.iter_mut().for_each(|child| relocate(child, origin));
    }
    let mut element = Element { tag: tag.into(), text: value.into(), ..Element::default() };
    if tag == PLACEMENT {
        let rules = AllocationFile::parse("", &format!("<allocations>{value}</allocations>"));
        element.text.clear();
        element.children = rules.map_err(|problem| problem.cause)?.elements;
        if element.children.is_empty() {
            return Err(FairKeyProblem::NoRules.into());
        }
    } else if value.chars().any(|c| c < ' ' && !c.is_ascii_whitespace()) {
        return Err(FileProblem::ControlCharacters.into());
    }
    relocate(&mut element, origin);
    Ok(element)
}

fn split_key(key: &str) -> Result<(Owner<'_>, &str), FairKeyProblem> {
    let rest = key.trim().strip_prefix("fair.").ok_or(FairKeyProblem::NoPrefix)?;
    let (path, tag) = rest.rsplit_once('.').unwrap_or(("", rest));
    let mut names = path.split('.');
    let (owner, known) = match (names.next(), path.strip_prefix("user.")) {
        _ if path.is_empty() => (Owner::File, TOP_SETTINGS),
        (_, Some(user)) => (Owner::User(user), USER_SETTINGS),
        (Some("root"), _) => (Owner::Queue(names.collect()), QUEUE_SETTINGS),
        _ => return Err(FairKeyProblem::NotUnderRoot(rest.into())),
    };
    match &owner {
        Owner::Queue(names) if names.len() >= MAX_FAIR_DEPTH => Err(FairKeyProblem::TooDeep { limit: MAX_FAIR_DEPTH }),
        Owner::Queue(names) if names.iter().any(|name| name.is_empty() || name.trim() != *name) => {
            Err(FairKeyProblem::BadName)
        }
        Owner::Queue(_) if matches!(tag, "type" | "removed") => Ok((owner, tag)),
        _ if known.contains(&tag) => Ok((owner, tag)),
        _ => Err(FairKeyProblem::Unknown { tag: tag.into(), meant: nearest(tag, known).0 }),
    }
}

/// The known name that takes the fewest edits to reach, case aside, and how many.
pub fn nearest(name: &str, known: &[&'static str]) -> (&'static str, usize) {
    let measured = known.iter().map(|&other| (other, spelling::edits(name, other)));
    measured.min_by_key(|&(_, edits)| edits).unwrap_or((known[0], usize::MAX))
}
