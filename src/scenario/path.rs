//! Paths: one way to name anything that can be varied, be it a configuration key or a field of the scenario.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{ActionKind, Configuration, Overrides, PathProblem, QueueEdit, Rebalance, Scalar, Scenario};
use crate::config::spelling::likely;
use crate::config::{CAPACITY, FileProblem, Origin, Problem, Problems, value_for_hadoop};

/// A scenario with other values at some paths.
pub struct Variation {
    pub scenario: Scenario,
    /// All that was set, with the siblings that gave way. `run --set` takes these.
    pub set: Overrides,
    pub rebalanced: Vec<Rebalance>,
}

/// The entry of a scenario that a path leads into, by its place in its list.
#[derive(Clone, Copy)]
enum Entry {
    Seed,
    Hadoop,
    Nodes(usize),
    App(usize),
    Generator(usize),
}

/// Whether the path names a field of the scenario. Any other is a configuration key.
pub fn is_field(path: &str) -> bool {
    path == "seed" || path == "hadoop" || ["nodes.", "apps.", "generate."].iter().any(|list| path.starts_with(list))
}

/// The path of an application's field. A name with dots or spaces is quoted.
pub fn app_path(name: &str, field: &str) -> String {
    let is_plain = name.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_".contains(letter));
    if is_plain { format!("apps.{name}.{field}") } else { format!("apps.{}.{field}", Value::from(name)) }
}

/// A path is written as a dotted key of TOML.
fn steps(path: &str) -> Result<Vec<String>, PathProblem> {
    let mut table: toml::Table = format!("{path} = 0").parse().map_err(|_| PathProblem::Syntax)?;
    let mut steps = Vec::new();
    while table.len() == 1 {
        let (step, inner) = table.into_iter().next().expect("it has one entry");
        steps.push(step);
        match inner {
            toml::Value::Table(inner) => table = inner,
            _ => return Ok(steps),
        }
    }
    Err(PathProblem::Syntax)
}

/// Takes a number from 1 off the front of `steps`. Without a number, the first of the list is meant.
fn take_place(steps: &mut &[String], length: usize) -> Result<usize, PathProblem> {
    let number = steps.first().and_then(|step| step.parse::<usize>().ok());
    if number.is_some() {
        *steps = &steps[1..];
    }
    let number = number.unwrap_or(1);
    (1..=length).contains(&number).then(|| number - 1).ok_or(PathProblem::NoSuchPlace { number, length })
}

fn take_name<'a>(steps: &mut &[String], names: impl Iterator<Item = &'a str> + Clone) -> Result<usize, PathProblem> {
    let name = steps.split_off_first().ok_or(PathProblem::NoField)?;
    let unknown =
        || PathProblem::NoSuchName { name: name.clone(), meant: likely(name, names.clone(), 2).map(Into::into) };
    names.clone().position(|known| known == name).ok_or_else(unknown)
}

/// The place of a field within an entry. Tables that are missing on the way are added.
fn field_in<'a>(mut value: &'a mut Value, mut steps: &[String]) -> Result<&'a mut Value, PathProblem> {
    while let Some(step) = steps.first() {
        if value.is_null() {
            *value = Value::Object(Default::default());
        }
        value = match value {
            Value::Array(list) => {
                let place = take_place(&mut steps, list.len())?;
                &mut list[place]
            }
            Value::Object(fields) => {
                steps = &steps[1..];
                fields.entry(step).or_insert(Value::Null)
            }
            _ => return Err(PathProblem::NotATable(step.clone())),
        };
    }
    Ok(value)
}

fn drop_nulls(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|_, field| !field.is_null());
            fields.values_mut().for_each(drop_nulls);
        }
        Value::Array(list) => list.iter_mut().for_each(drop_nulls),
        _ => {}
    }
}

/// The text counts as TOML if the field takes that, and otherwise as a string. An empty text gives the default.
fn set_field<T: Serialize + DeserializeOwned>(entry: &mut T, steps: &[String], text: &str) -> Result<(), Problem> {
    let with = |new: Value| {
        let mut fields = serde_json::to_value(&*entry).expect("a scenario is plain data");
        *field_in(&mut fields, steps).map_err(|why| Origin::default().problem(why))? = new;
        drop_nulls(&mut fields);
        serde_json::from_value(fields).map_err(|why| Origin::default().problem(FileProblem::Parser(why.to_string())))
    };
    let as_toml = toml::de::ValueDeserializer::parse(text).ok().and_then(|it| serde::Deserialize::deserialize(it).ok());
    *entry = match as_toml {
        _ if text.is_empty() => with(Value::Null)?,
        Some(value) => with(value).or_else(|problem| with(text.into()).map_err(|_| problem))?,
        None => with(text.into())?,
    };
    Ok(())
}

impl Scenario {
    /// The entry that a field's path names, and the steps from there to the field.
    fn entry_at(&self, path: &str) -> Result<(Entry, Vec<String>), PathProblem> {
        let all = steps(path)?;
        let mut rest = &all[1..];
        let entry = match all[0].as_str() {
            "seed" => return Ok((Entry::Seed, Vec::new())),
            "hadoop" => return Ok((Entry::Hadoop, Vec::new())),
            "nodes" => Entry::Nodes(take_place(&mut rest, self.nodes.len())?),
            "apps" => Entry::App(take_name(&mut rest, self.apps.iter().map(|app| app.name.as_str()))?),
            _ => Entry::Generator(take_name(&mut rest, self.generate.iter().map(|it| it.name.as_str()))?),
        };
        if rest.is_empty() { Err(PathProblem::NoField) } else { Ok((entry, rest.to_vec())) }
    }

    /// What a field is set to; `None` if it is at a default that files leave out.
    pub(crate) fn field_at(&self, path: &str) -> Result<Option<String>, PathProblem> {
        let (entry, steps) = self.entry_at(path)?;
        let fields = match entry {
            Entry::Seed => serde_json::to_value(self.seed),
            Entry::Hadoop => serde_json::to_value(self.hadoop),
            Entry::Nodes(place) => serde_json::to_value(&self.nodes[place]),
            Entry::App(place) => serde_json::to_value(&self.apps[place]),
            Entry::Generator(place) => serde_json::to_value(&self.generate[place]),
        };
        Ok(match field_in(&mut fields.expect("a scenario is plain data"), &steps)? {
            Value::Null => None,
            Value::String(text) => Some(text.clone()),
            other => Some(other.to_string()),
        })
    }

    fn set_field(&mut self, path: &str, text: &str) -> Result<(), Problem> {
        let (entry, steps) = self.entry_at(path).map_err(|why| Origin::default().problem(why))?;
        match entry {
            Entry::Seed => set_field(&mut self.seed, &steps, text),
            Entry::Hadoop => set_field(&mut self.hadoop, &steps, text),
            Entry::Nodes(place) => set_field(&mut self.nodes[place], &steps, text).map(|()| self.renumber_nodes()),
            Entry::App(place) => set_field(&mut self.apps[place], &steps, text),
            Entry::Generator(place) => set_field(&mut self.generate[place], &steps, text),
        }
    }

    /// A group that has grown pushes the names of later groups up, as it does where no `first` is written.
    fn renumber_nodes(&mut self) {
        let added = self.actions.iter_mut().filter_map(|action| match &mut action.kind {
            ActionKind::AddNodes(spec) => Some(&mut **spec),
            _ => None,
        });
        let mut taken = 1..1_u32;
        for spec in self.nodes.iter_mut().chain(added) {
            spec.first = spec.first.map(|first| if taken.contains(&first) { taken.end } else { first });
            let first = spec.first.unwrap_or(taken.end);
            let start = if first == taken.end { taken.start } else { first };
            taken = start..first.saturating_add(spec.count);
        }
    }

    /// Sets each path, exactly as given. `origin` is what problems with them should name.
    pub(crate) fn set_paths(&mut self, values: Overrides, origin: &Origin) -> Result<(), Problem> {
        let (fields, keys): (Overrides, Overrides) = values.into_iter().partition(|(path, _)| is_field(path));
        for (path, value) in fields {
            let located = |problem: Problem| Problem { origin: origin.clone(), ..problem.about(&path) };
            self.set_field(&path, value.0.trim()).map_err(located)?;
        }
        self.override_keys_from(keys, origin);
        Ok(())
    }

    /// The same for somebody who is trying values out. Keys take units, and a queue's percentage takes from those of
    /// its siblings that are not given, since Hadoop wants them to add up to 100.
    pub(crate) fn varied(&self, values: &Overrides) -> Result<Variation, Problems> {
        let for_hadoop = |(path, Scalar(text)): (&String, &Scalar)| {
            let value = (!is_field(path)).then(|| value_for_hadoop(path, text).ok()).flatten();
            (path.clone(), Scalar(value.unwrap_or_else(|| text.clone())))
        };
        let given: Overrides = values.iter().map(for_hadoop).collect();
        let (mut set, mut rebalanced) = (given.clone(), Vec::new());
        let capacities: Overrides = given.clone().into_iter().filter(|(key, _)| queue_of(key).is_some()).collect();
        if !capacities.is_empty() {
            let before = Configuration::of(self)?;
            let (after, fixed) = (before.with(&capacities)?, capacities.keys().cloned().collect::<Vec<_>>());
            for (key, value) in capacities.iter().filter(|(key, _)| before.get(key).is_some()) {
                let mut edit = QueueEdit::new(&after, false, queue_of(key).unwrap_or_default());
                edit.rebalance(&value.0, &fixed);
                // Percentages that leave no room are for Hadoop to refuse.
                if edit.keys.keys().all(|key| !set.contains_key(key)) {
                    set.extend(edit.keys);
                    rebalanced.extend(edit.rebalanced);
                }
            }
        }
        let mut scenario = self.clone();
        scenario.set_paths(set.clone(), &Origin::default())?;
        Ok(Variation { scenario, set, rebalanced })
    }
}

/// The queue whose capacity on the nodes without a label a key sets.
pub fn queue_of(key: &str) -> Option<&str> {
    let queue = key.strip_prefix(CAPACITY)?.strip_suffix(".capacity")?;
    (!queue.contains(".accessible-node-labels.")).then_some(queue)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scenario::Plan;
    use crate::text::strings;

    const TEXT: &str = r#"version = 1
        nodes = [{ count = 2 }, { count = 1, first = 3, memory = "16 GB" }]
        apps = [{ name = "a.b", framework = "spark", stages = [{ duration = "1s" }, { duration = "2s" }] }]
        generate = [{ name = "query", every = "1m", count = 3, stages = [{ duration = "1s" }] }]
        [config.set]
        "yarn.scheduler.capacity.root.queues" = "x,y,z"
        "yarn.scheduler.capacity.root.x.capacity" = 50
        "yarn.scheduler.capacity.root.y.capacity" = 30
        "yarn.scheduler.capacity.root.z.capacity" = 20"#;

    fn varied(values: &[(&str, &str)]) -> Result<Variation, Problems> {
        let values = values.iter().map(|&(path, value)| (path.into(), Scalar(value.into()))).collect();
        Scenario::parse("test.toml", TEXT).unwrap().varied(&values)
    }

    #[test]
    fn what_is_set_at_a_path_is_found_there() {
        for (path, value, found) in [
            ("nodes.count", "7", Some("7")),
            ("nodes.2.memory", "32768", Some("32 GB")),
            ("nodes.1.label", "123", Some("123")),
            ("apps.\"a.b\".executors.max", "5", Some("5")),
            ("apps.'a.b'.stages.2.duration", "1 minute", Some("1m")),
            ("apps.\"a.b\".stages.count", "4", Some("4")),
            ("apps.\"a.b\".framework", "", None),
            ("generate.query.every", "30s", Some("30s")),
            ("seed", "9", Some("9")),
        ] {
            let scenario = varied(&[(path, value)]).unwrap().scenario;
            assert_eq!(scenario.field_at(path).unwrap().as_deref(), found, "{path}");
            assert!(Plan::new(scenario).is_ok(), "{path}");
        }
        assert_eq!(app_path("a.b", "at"), "apps.\"a.b\".at");
    }

    #[test]
    fn a_path_that_leads_nowhere_is_refused_with_its_cause() {
        for (path, value, cause) in [
            ("nodes.cuont", "2", "nodes.cuont: unknown field `cuont`"),
            ("nodes.count", "many", "invalid type: string \"many\""),
            ("nodes.count", "-1", "integer `-1`"),
            ("nodes.3.count", "1", "there is no number 3; the list has 2"),
            ("nodes.0.count", "1", "there is no number 0"),
            ("nodes.count.x", "1", "has no part `x`"),
            ("nodes.2", "1", "names no field"),
            ("apps.a-b.at", "1s", "there is no `a-b`; did you mean a.b?"),
            ("apps.a b.at", "1s", "in quotes"),
            ("apps.a = 1\nb.at", "1s", "in quotes"),
        ] {
            let problem = varied(&[(path, value)]).err().unwrap().to_string();
            assert!(problem.contains(cause), "{problem}");
        }
    }

    #[test]
    fn the_siblings_that_are_not_given_make_room() {
        let [x, y] = ["x", "y"].map(|name| format!("{CAPACITY}root.{name}.capacity"));
        assert_eq!(strings(varied(&[(&x, "75%")]).unwrap().rebalanced), ["y 30% → 15%", "z 20% → 10%"]);
        assert_eq!(strings(varied(&[(&x, "10"), (&y, "20")]).unwrap().rebalanced), ["z 20% → 70%"]);
        let crowded = varied(&[(&x, "60"), (&y, "60")]).unwrap();
        assert!(crowded.rebalanced.is_empty() && Plan::new(crowded.scenario).is_err());
    }
}
