//! Applications whose arrivals and sizes are drawn from the seed.

use rand_pcg::Pcg32;
use serde::{Deserialize, Serialize};

use super::draw::Draw;
use super::{AmSpec, AppSpec, Duration, Extras, FieldProblem, Framework, Memory, Span, StageSpec, is_default};

/// A stream of applications, named `name-1`, `name-2` and so on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Generator {
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    user: Option<Draw<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    queue: Option<Draw<String>>,
    /// The first arrives one gap after this.
    #[serde(default, skip_serializing_if = "is_default")]
    at: Span,
    /// The gap between two arrivals.
    every: Draw<Span>,
    #[serde(skip_serializing_if = "Option::is_none")]
    until: Option<Span>,
    #[serde(skip_serializing_if = "Option::is_none")]
    count: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    priority: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    label: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    framework: Option<Framework>,
    #[serde(default, skip_serializing_if = "is_default")]
    am: AmSpec,
    stages: Vec<DrawnStage>,
}

/// Drawn once for each application; its tasks are alike.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct DrawnStage {
    #[serde(skip_serializing_if = "Option::is_none")]
    count: Option<Draw<u32>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    memory: Option<Draw<Memory>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    vcores: Option<Draw<u32>>,
    #[serde(default, skip_serializing_if = "is_default")]
    resources: Extras,
    duration: Draw<Span>,
}

/// Each application is planned on its own, so this bounds their memory.
const MAX_STAGES: usize = 10;

/// A field, and what is wrong with it.
type FieldError = (String, FieldProblem);

fn error(field: &str, why: FieldProblem) -> FieldError {
    (field.into(), why)
}

impl Generator {
    /// The queues that the generator draws from.
    pub fn queues_mut(&mut self) -> &mut [String] {
        match self.queue.get_or_insert_with(|| Draw::Fixed(AppSpec::default().queue)) {
            Draw::Fixed(queue) => std::slice::from_mut(queue),
            Draw::OneOf(queues) => queues,
            Draw::Shaped(_) => &mut [],
        }
    }

    /// The applications in order of arrival. After an error, the rest mean nothing.
    pub(super) fn apps(&self, seed: u64) -> impl Iterator<Item = Result<AppSpec, FieldError>> {
        // Seeded by name as well, so that adding or removing another generator changes nothing here.
        let name = self
            .name
            .bytes()
            .fold(0xcbf2_9ce4_8422_2325, |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
        let (mut random, mut at) = (<Pcg32 as rand_core::SeedableRng>::seed_from_u64(seed ^ name), self.at);
        let apps = (1..=self.count.unwrap_or(u32::MAX)).map(move |number| self.app(number, &mut at, &mut random));
        apps.take_while(|app| app.as_ref().map_or(true, |app| self.until.is_none_or(|until| app.at <= until)))
    }

    fn app(&self, number: u32, at: &mut Span, random: &mut Pcg32) -> Result<AppSpec, FieldError> {
        if self.name.trim().is_empty() {
            return Err(error("name", FieldProblem::Empty));
        } else if self.until.is_none() && self.count.is_none() {
            return Err(error("until", FieldProblem::EndlessArrivals));
        } else if self.until.is_some_and(|until| until < self.at) {
            return Err(error("until", FieldProblem::UntilBeforeAt));
        } else if self.stages.len() > MAX_STAGES {
            return Err(error("stages", FieldProblem::TooManyStages { limit: MAX_STAGES }));
        }
        at.0 += self.every.draw(random).map_err(|why| error("every", why))?.0;
        let plain = AppSpec::default();
        let mut pick = |field, names: &Option<Draw<String>>, otherwise: &String| {
            names.as_ref().unwrap_or(&Draw::Fixed(otherwise.clone())).pick(random).map_err(|why| error(field, why))
        };
        let (user, queue) = (pick("user", &self.user, &plain.user)?, pick("queue", &self.queue, &plain.queue)?);
        let stages = self.stages.iter().enumerate().map(|(index, stage)| {
            stage.draw(&self.label, random).map_err(|(field, why)| (format!("stages[{index}].{field}"), why))
        });
        Ok(AppSpec {
            name: format!("{}-{number}", self.name),
            user,
            queue,
            at: *at,
            priority: self.priority,
            label: self.label.clone(),
            framework: self.framework,
            am: self.am.clone(),
            stages: stages.collect::<Result<_, _>>()?,
            ..plain
        })
    }
}

/// Whether `name` is `base` with a number, as copies and generated applications are named.
pub fn is_copy_of(name: &str, base: &str) -> bool {
    let number = name.strip_prefix(base).and_then(|rest| rest.strip_prefix('-'));
    number.is_some_and(|number| !number.is_empty() && number.bytes().all(|byte| byte.is_ascii_digit()))
}

impl DrawnStage {
    fn draw(&self, label: &Option<String>, random: &mut Pcg32) -> Result<StageSpec, FieldError> {
        let mut number = |field, draw: &Option<Draw<u32>>| {
            draw.as_ref().unwrap_or(&Draw::Fixed(1)).draw(random).map_err(|why| error(field, why))
        };
        let (count, vcores) = (number("count", &self.count)?, number("vcores", &self.vcores)?);
        let memory = self.memory.as_ref().unwrap_or(&Draw::Fixed(Memory(0))).draw(random);
        Ok(StageSpec {
            count,
            vcores,
            memory: self.memory.is_some().then_some(memory.map_err(|why| error("memory", why))?),
            resources: self.resources.clone(),
            duration: Duration(Some(self.duration.draw(random).map_err(|why| error("duration", why))?.0)),
            label: label.clone(),
            ..StageSpec::default()
        })
    }
}

#[cfg(test)]
mod tests {
    use crate::scenario::{Plan, Scenario};

    const ETL: &str = r#"
[[generate]]
name = "etl"
user = ["alice", "bob"]
every = { mean = "30s" }
until = "10h"
stages = [{ count = { median = 8, p95 = 40 }, memory = ["1 GB", "2 GB"], duration = { min = "10s", max = "1m" } }]
"#;

    fn plan(text: &str) -> Result<Plan, String> {
        Scenario::parse("day.toml", &format!("version = 1\n{text}")).and_then(Plan::new).map_err(|why| why.to_string())
    }

    fn drawn(text: &str) -> Vec<(u64, String, u32)> {
        let plan = plan(text).unwrap();
        let etl = plan.submissions.iter().filter(|(_, name, _)| name.starts_with("etl"));
        etl.map(|(at, _, job)| (*at, job.spec.user.clone(), job.stages[0].spec.count)).collect()
    }

    #[test]
    fn arrivals_follow_their_rate_and_the_seed_alone() {
        let apps = drawn(ETL);
        assert!((1100..1300).contains(&apps.len()), "{} in ten hours, at two a minute", apps.len());
        assert!(apps.iter().all(|(at, ..)| *at <= 36_000_000));
        assert_ne!(apps, drawn(&format!("seed = 2{ETL}")));
        assert_eq!(apps, drawn(&format!("{}{ETL}", ETL.replace("etl", "ml"))));
        assert_eq!(apps, drawn(&ETL.replace(r#"["1 GB", "2 GB"]"#, "512")));
    }

    /// Saved scenarios and links rely on this.
    #[test]
    fn what_a_seed_draws_never_changes() {
        assert_eq!(drawn(ETL)[..2], [(1381, "alice".into(), 7), (15_988, "alice".into(), 16)]);
    }

    #[test]
    fn a_generator_reads_back_from_what_is_written() {
        let scenario = plan(ETL).unwrap().scenario;
        assert_eq!(Scenario::parse("again.toml", &scenario.to_toml()).unwrap(), scenario);
        assert_eq!(Scenario::parse("again.json", &serde_json::to_string(&scenario).unwrap()).unwrap(), scenario);
    }

    #[test]
    fn a_mistake_is_reported_once_with_its_place() {
        let cases = [
            (r#"until = "10h""#, "", "day.toml:3: generate[0].until: the arrivals need an end"),
            (r#"{ mean = "30s" }"#, r#""0s""#, "generate[0].count: over the limit of 100000 applications"),
            (r#"mean = "30s""#, r#"min = "30s""#, "day.toml:6: generate[0].every: a distribution has"),
            (r#""30s""#, "30", "day.toml:6:18: `30` is not a length of time"),
            ("p95 = 40", "p95 = 4", "day.toml:8: generate[0].stages[0].count: `median` must be above 0"),
            (r#""1m""#, r#""1s""#, "generate[0].stages[0].duration: `min` is above `max`"),
            (r#"["1 GB", "2 GB"]"#, "0", "generate[0].stages[0].memory: must be above 0"),
            (r#"["alice", "bob"]"#, "[]", "day.toml:5: generate[0].user: the list is empty"),
        ];
        for (good, bad, message) in cases {
            let error = plan(&ETL.replace(good, bad)).unwrap_err();
            assert!(error.contains(message) && error.lines().count() == 1, "{error}");
        }
    }
}
