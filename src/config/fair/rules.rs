//! Reads the rules that choose an application's queue. Models `QueuePlacementPolicy`.

use std::sync::Arc;

use super::file::Element;
use super::keys::nearest;
use super::{FairRuleProblem, rooted_path};
use crate::config::Problem;

const NAMES: &[&str] =
    &["specified", "user", "primaryGroup", "secondaryGroupExistingQueue", "nestedUserQueue", "default", "reject"];

#[derive(Clone, Debug, PartialEq)]
pub struct FairRule {
    pub kind: FairRuleKind,
    /// Whether the rule may choose a queue that the file does not declare.
    pub create: bool,
    /// Chooses the queue under which this rule's queue goes; root if there is none.
    pub parent: Option<Box<FairRule>>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum FairRuleKind {
    Specified,
    User,
    PrimaryGroup,
    SecondaryGroup,
    Default(String),
    Reject,
}

impl FairRule {
    /// Whether Hadoop takes it that no application gets past this rule.
    fn is_terminal(&self) -> bool {
        let own = match self.kind {
            FairRuleKind::Reject => true,
            FairRuleKind::Specified | FairRuleKind::SecondaryGroup => false,
            _ => self.create,
        };
        own && self.parent.as_ref().is_none_or(|parent| parent.is_terminal())
    }
}

/// The rules that `allow-undeclared-pools` and `user-as-default-queue` stand for.
pub(super) fn from_site(create: bool, by_user: bool) -> Arc<[FairRule]> {
    let rule = |kind, create| FairRule { kind, create, parent: None };
    let default = (!by_user || !create).then(|| rule(FairRuleKind::Default("root.default".into()), true));
    let user = by_user.then(|| rule(FairRuleKind::User, create));
    [Some(rule(FairRuleKind::Specified, create)), user, default].into_iter().flatten().collect()
}

pub(super) fn read(policy: &Element) -> Result<Vec<FairRule>, Problem> {
    if policy.text.is_empty() && policy.children.is_empty() {
        return Err(refusal(policy, FairRuleProblem::NoRules));
    }
    let elements: Vec<_> = rules_in(policy).collect();
    let rules = elements.iter().map(|element| with_parent(element)).collect::<Result<Vec<_>, _>>()?;
    match (rules.iter().position(FairRule::is_terminal), elements.last()) {
        (Some(index), _) if index + 1 < rules.len() => {
            let [terminal, next] = [index, index + 1].map(|index| elements[index].attribute("name"));
            let why = FairRuleProblem::Unreachable { next: next.into(), terminal: terminal.into() };
            Err(refusal(elements[index + 1], why))
        }
        (None, Some(last)) => Err(refusal(last, FairRuleProblem::NoTerminal)),
        _ => Ok(rules),
    }
}

fn refusal(element: &Element, why: FairRuleProblem) -> Problem {
    element.origin.clone().problem(why)
}

fn rules_in(element: &Element) -> impl Iterator<Item = &Element> {
    element.children.iter().filter(|child| child.tag.eq_ignore_ascii_case("rule"))
}

fn with_parent(element: &Element) -> Result<FairRule, Problem> {
    let (rule, name) = (alone(element)?, element.attribute("name"));
    let Some(inner) = rules_in(element).last() else {
        let missing = || refusal(element, FairRuleProblem::NoParentRule);
        return if name == "nestedUserQueue" { Err(missing()) } else { Ok(rule) };
    };
    let (parent, parent_name) = (alone(inner)?, inner.attribute("name"));
    if matches!(name, "specified" | "default" | "reject") {
        Err(refusal(inner, FairRuleProblem::UnwantedParentRule(name.into())))
    } else if matches!(parent_name, "reject" | "nestedUserQueue") || parent.kind == rule.kind {
        Err(refusal(inner, FairRuleProblem::UnfitParentRule { name: name.into(), parent: parent_name.into() }))
    } else {
        Ok(FairRule { parent: Some(Box::new(parent)), ..rule })
    }
}

fn alone(element: &Element) -> Result<FairRule, Problem> {
    let kind = match element.attribute("name") {
        "specified" => FairRuleKind::Specified,
        "user" | "nestedUserQueue" => FairRuleKind::User,
        "primaryGroup" => FairRuleKind::PrimaryGroup,
        "secondaryGroupExistingQueue" => FairRuleKind::SecondaryGroup,
        "default" => {
            let queue = element.attribute("queue");
            let usable = !queue.is_empty() && queue.trim().trim_matches('.') == queue;
            FairRuleKind::Default(rooted_path(if usable { queue } else { "default" }))
        }
        "reject" => FairRuleKind::Reject,
        "" => return Err(refusal(element, FairRuleProblem::Unnamed)),
        other => {
            let why = FairRuleProblem::Unknown { name: other.into(), meant: nearest(other, NAMES).0 };
            return Err(refusal(element, why));
        }
    };
    let create = element.attribute("create");
    Ok(FairRule { kind, create: create.is_empty() || create.eq_ignore_ascii_case("true"), parent: None })
}
