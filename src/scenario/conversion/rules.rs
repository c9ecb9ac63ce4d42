//! Placement rules, as Capacity's JSON mapping rules.

use serde_json::{Value, json};

use super::{ConversionLoss, Converter};
use crate::config::{FairRule, FairRuleKind};

const KEY: &str = "fair.queuePlacementPolicy";

impl Converter<'_> {
    pub(super) fn rules(&mut self) {
        let rules = self.fair.rules.clone().unwrap_or(self.fair.site_rules.clone());
        let rules: Vec<_> = rules.iter().filter_map(|rule| self.rule(rule)).collect();
        if !rules.is_empty() {
            self.set("mapping-rule-format", "json");
            self.set("mapping-rule-json", json!({ "rules": rules }));
            self.set("queue-mappings-override.enable", true);
        }
    }

    fn rule(&mut self, rule: &FairRule) -> Option<Value> {
        use FairRuleKind::*;
        let (policy, member) = match (&rule.kind, rule.parent.as_deref().map(|parent| &parent.kind)) {
            (Specified, None) => ("specified", None),
            (Reject, _) => ("reject", None),
            (Default(queue), _) if queue == "root.default" => ("defaultQueue", None),
            (Default(queue), _) => ("custom", Some(("customPlacement", &**queue))),
            (User, None) => ("user", Some(("parentQueue", "root"))),
            (PrimaryGroup, None) => ("primaryGroup", Some(("parentQueue", "root"))),
            (SecondaryGroup, None) => ("secondaryGroup", Some(("parentQueue", "root"))),
            (User, Some(PrimaryGroup)) => ("primaryGroupUser", Some(("parentQueue", "root"))),
            (User, Some(SecondaryGroup)) => ("secondaryGroupUser", Some(("parentQueue", "root"))),
            (User, Some(Default(parent))) => ("user", Some(("parentQueue", &**parent))),
            _ => {
                self.lose(KEY, ConversionLoss::NestedRule);
                return None;
            }
        };
        let creates_parent = rule.parent.as_ref().map(|parent| parent.create);
        if creates_parent.is_some_and(|creates| creates != rule.create) {
            self.lose(KEY, ConversionLoss::NestedCreateFlags);
        }
        if rule.kind == Specified && rule.create {
            self.lose(KEY, ConversionLoss::UnqualifiedNewQueue);
        }
        let create = rule.kind != Reject && (rule.create || creates_parent == Some(true));
        let mut converted =
            json!({ "type": "user", "matches": "*", "policy": policy, "fallbackResult": "skip", "create": create });
        if let Some((name, queue)) = member {
            converted[name] = queue.into();
        }
        Some(converted)
    }
}
