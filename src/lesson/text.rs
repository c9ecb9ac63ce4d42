//! A lesson's text as a link or the browser's storage holds it: in one piece, with its files inside.

use toml::{Table, Value};

use super::{Lesson, read};
use crate::config::{Origin, Problems};
use crate::scenario::{Action, ActionKind, Scenario, Span};
use crate::text::strings;

impl Lesson {
    /// `scenario` is what the same text says as a scenario, with its files loaded.
    pub fn with_files_inside(file: &str, text: &str, scenario: &Scenario) -> Result<String, Problems> {
        if Scenario::parse(file, text)? == *scenario {
            return Ok(text.into());
        }
        Ok(write(scenario, read::<Table>(file, text)?.remove("steps")))
    }

    /// The text without the keys that a shared scenario leaves out, and the list of those.
    pub fn for_sharing(text: &str) -> Result<(String, Vec<String>), Problems> {
        let (mut scenario, mut steps) = (Scenario::parse("", text)?, read::<Table>("", text)?.remove("steps"));
        let mut sets = Vec::new();
        steps.iter_mut().for_each(|steps| find_sets(steps, &mut sets));
        // As refreshes, the steps' keys are sifted with the scenario's, and keep the variables that they refer to.
        let own_actions = scenario.actions.len();
        for set in &sets {
            let set = Table::clone(set).try_into().map_err(|why| Origin::default().problem(format!("{why}")))?;
            scenario.actions.push(Action { at: Span(0), after_calls: 0, kind: ActionKind::RefreshQueues { set } });
        }
        let mut shared = scenario.for_sharing()?;
        if shared.left_out.is_empty() {
            return Ok((text.into(), Vec::new()));
        }
        for (table, action) in sets.into_iter().zip(shared.scenario.actions.split_off(own_actions)) {
            table.retain(|key, _| matches!(&action.kind, ActionKind::RefreshQueues { set } if set.contains_key(key)));
        }
        Ok((write(&shared.scenario, steps), strings(shared.left_out)))
    }
}

fn find_sets<'a>(value: &'a mut Value, found: &mut Vec<&'a mut Table>) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| find_sets(item, found)),
        Value::Table(table) => {
            for (name, inner) in table.iter_mut() {
                if name == "set" { found.extend(inner.as_table_mut()) } else { find_sets(inner, found) }
            }
        }
        _ => {}
    }
}

fn write(scenario: &Scenario, steps: Option<Value>) -> String {
    format!("{}\n{}", scenario.to_toml(), Table::from_iter(steps.map(|steps| ("steps".to_owned(), steps))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lesson_with_files_travels_in_one_piece_and_without_its_secrets() {
        let text = r#"
            version = 1
            config.files = ["site.properties"]
            [[steps]]
            text = "Look."
            change.set = { "yarn.scheduler.minimum-allocation-mb" = "${step}", "my.password" = "hunter2" }"#;
        let mut scenario = Scenario::parse("", text).unwrap();
        scenario
            .load_files(|_| Ok::<_, String>("yarn.acl.enable=true\nstep=512\nhadoop.zk.auth=hunter2".into()))
            .unwrap();
        let whole = Lesson::with_files_inside("", text, &scenario).unwrap();
        let (shared, left_out) = Lesson::for_sharing(&whole).unwrap();
        assert_eq!((whole.matches("hunter2").count(), shared.matches("hunter2").count()), (2, 0));
        assert!(["hadoop.zk.auth", "my.password"].iter().all(|key| left_out.contains(&key.to_string())));
        for text in [whole, shared] {
            assert!(Lesson::is_one(&text));
            let lesson = Lesson::new("", &text, Scenario::parse("", &text).unwrap()).unwrap();
            assert_eq!(lesson.plans[0].settings.resources.min.memory(), 512);
        }
    }
}
