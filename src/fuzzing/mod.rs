//! Every reader as a function of text, for `fuzz/`. What a reader accepts is also run, described and written back.

#[cfg(test)]
mod extremes;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use crate::config::{Origin, Problems};
use crate::import;
use crate::lesson::{Course, Lesson};
use crate::link::Link;
use crate::placement;
use crate::playback::{Playback, Speed};
use crate::rm::{ResourceManager, wire};
use crate::scenario::{Overrides, Plan, Scalar, Scenario};
use crate::sim::{Metrics, Stop, World};
use crate::text::Words;
use crate::trace::Tracer;
use crate::whatif::export;
use crate::why;

/// It may refuse the text, but never panic, hang or run out of memory.
pub type Reader = fn(&str) -> Result<(), Problems>;

/// By name. Configuration and traces come in through the same door.
pub const READERS: [(&str, Reader); 7] = [
    ("configuration", files),
    ("trace", files),
    ("scenario", scenario),
    ("lesson", lesson),
    ("constraint", constraint),
    ("link", link),
    ("call", calls),
];

const STEPS: usize = 600;
/// A larger world is planned but not run: the fuzzer would take its being slow for a hang.
const MOST_NODES_AND_APPS: usize = 2000;

const WORKLOAD: &str = r#"
    version = 1
    nodes = [{ count = 2 }]
    [[apps]]
    count = 2
    [[apps.stages]]
    count = 9
    memory = 3000
    duration = "2s"
"#;

fn refusal(why: impl ToString) -> Problems {
    Origin::default().problem(why.to_string()).into()
}

fn is_small(plan: &Plan) -> bool {
    plan.nodes.len() + plan.submissions.len() <= MOST_NODES_AND_APPS
}

fn run(scenario: Scenario) -> Result<(), Problems> {
    let plan = Plan::new(scenario)?;
    if !is_small(&plan) {
        return Ok(());
    }
    Scenario::parse("written.toml", &plan.scenario.to_toml()).expect("what was written can be read");
    _ = import::export(&plan.scenario);
    for knob in plan.knobs() {
        let Some(value) = plan.values_of(&knob).ok().and_then(|mut values| values.pop()) else { continue };
        _ = plan.scenario.varied(&Overrides::from([(knob.path, Scalar(value))]));
    }
    let (mut world, mut tracer, mut metrics) = (World::new(Arc::new(plan)), Tracer::default(), Metrics::default());
    world.watch(true);
    for _ in 0..STEPS {
        world.step();
        metrics.observe(&mut world);
        let entries = world.take_entries();
        for record in tracer.records(&world, &entries) {
            Words::new(&world).line(&record);
        }
    }
    metrics.catch_up(&world);
    for cause in world.jobs.iter().take(5).flat_map(|job| why::of_job(&world, job)) {
        Words::new(&world).cause(cause);
    }
    _ = (world.summary(Stop::Time), world.has_stalled(), export::apps_csv(&metrics), export::trace(&metrics));
    Ok(())
}

/// A form feed separates one file from the next.
fn files(text: &str) -> Result<(), Problems> {
    let files: Vec<_> = (1..).zip(text.split('\x0c')).map(|(n, text)| (format!("file{n}"), text.into())).collect();
    let current = Scenario::parse("current.toml", WORKLOAD).expect("the workload is valid");
    run(import::import(&files, Some(&current)).map_err(|rejected| rejected.problems)?.scenario)
}

fn scenario(text: &str) -> Result<(), Problems> {
    run(Scenario::parse("scenario.toml", text)?)
}

fn lesson(text: &str) -> Result<(), Problems> {
    let scenario = Scenario::parse("lesson.toml", text)?;
    let (plan, lesson) = (Plan::new(scenario.clone())?, Lesson::new("lesson.toml", text, scenario)?);
    if !is_small(&plan) {
        return Ok(());
    }
    let (last, mut playback) = (lesson.steps.len() - 1, Playback::new(Arc::new(plan), Speed::Clock(1)));
    let mut course = Course::new(lesson);
    course.go_to(text.len() % (last + 1), &mut playback);
    for _ in 0..20 {
        let looks = std::cell::Cell::new(0);
        playback.work(0.0, &|| looks.replace(looks.get() + 1) < 10);
        course.direct(&mut playback);
    }
    Ok(())
}

fn constraint(text: &str) -> Result<(), Problems> {
    placement::parse(text).map_err(refusal)?;
    let mut scenario = Scenario::parse("constraint.toml", WORKLOAD).expect("the workload is valid");
    let stage = &mut scenario.apps[0].stages[0];
    (stage.tags, stage.constraint) = (vec!["zk".into()], Some(text.into()));
    let handler = ["scheduler", "placement-processor"][text.len() % 2];
    let key = "yarn.resourcemanager.placement-constraints.handler";
    scenario.config.set.insert(key.into(), Scalar(handler.into()));
    run(scenario)
}

fn link(text: &str) -> Result<(), Problems> {
    let link = Link::parse("the link", text.trim_end())?;
    assert_eq!(Link::parse("the link", &link.fragment()).expect("what was written can be read"), link);
    link.text.map_or(Ok(()), |packed| scenario(&packed.unpack().map_err(refusal)?))
}

/// One a line. It goes on after a line that is no call, and reports the first.
fn calls(text: &str) -> Result<(), Problems> {
    let (mut rm, mut outcome) = (ResourceManager::default(), Ok(()));
    for line in text.lines() {
        let call = wire::read_call(line, &mut rm.kernel.names).map_err(refusal);
        outcome = outcome.and(call.map(|call| _ = wire::exchange(&mut rm, &call, true)));
    }
    outcome
}
