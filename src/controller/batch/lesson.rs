//! The runs that a lesson goes through.

use std::sync::Arc;

use crate::config::{Origin, Problems};
use crate::lesson::{Course, Lesson};
use crate::playback::{Playback, Speed};
use crate::scenario::{Plan, Scenario};

/// Plays a lesson's steps, and returns each run in turn, with the actions that the steps have taken in it. A change
/// begins a new run, and so does a goal's solution. `scenario` is what the same text says as a scenario.
pub fn lesson_runs(file: &str, text: &str, scenario: Scenario) -> Result<Vec<Arc<Plan>>, Problems> {
    if !Lesson::is_one(text) {
        return Err(Origin::new(file).problem("it has no [[steps]], so it is no lesson").into());
    }
    let mut playback = Playback::new(Arc::new(Plan::new(scenario.clone())?), Speed::Clock(1));
    let mut course = Course::new(Lesson::new(file, text, scenario)?);
    let mut runs: Vec<Arc<Plan>> = Vec::new();
    for index in 0..course.lesson.steps.len() {
        let before = playback.world().plan.clone();
        course.go_to(index, &mut playback);
        // The run so far is the beginning of this step's if the step goes on with it, or with the last solution.
        let start = &playback.world().plan;
        let goes_on =
            |last: &Arc<Plan>| Arc::ptr_eq(start, &before) || last.scenario.to_toml() == start.scenario.to_toml();
        runs.pop_if(|last| goes_on(last));
        while course.is_under_way() {
            playback.work(0.0, &|| true);
            course.direct(&mut playback);
        }
        if let Some(fault) = &course.fault {
            return Err(Origin::new(file).problem(format!("step {}: {fault}", index + 1)).into());
        }
        let plan = &playback.world().plan;
        runs.push(plan.clone());
        if let Some(goal) = &course.step().goal {
            let mut solved = plan.scenario.draft();
            goal.solution.apply(&mut solved);
            runs.push(Arc::new(Plan::new(solved)?));
        }
    }
    Ok(runs)
}
