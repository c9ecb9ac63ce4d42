use super::*;
use crate::playback::{Playback, Speed};

fn read(text: &str) -> Result<Lesson, Problems> {
    Lesson::new("lesson.toml", text, Scenario::parse("lesson.toml", text)?)
}

fn begin(text: &str) -> (Course, Playback) {
    let lesson = read(text).unwrap_or_else(|problems| panic!("{problems}"));
    let playback = Playback::new(lesson.plans[0].clone(), Speed::Clock(1));
    (Course::new(lesson), playback)
}

fn go_to(index: usize, course: &mut Course, playback: &mut Playback) {
    course.go_to(index, playback);
    while course.is_under_way() || playback.is_busy() {
        playback.work(0.0, || true);
        course.direct(playback);
    }
}

fn is_met(course: &Course, playback: &Playback) -> bool {
    course.verdicts(playback).unwrap().iter().all(|verdict| verdict.met)
}

fn exists(selection: &Selection, playback: &Playback) -> bool {
    let world = &playback.world;
    match selection {
        Selection::Job(name) => world.jobs.iter().any(|job| job.name == *name),
        Selection::Node(name) => world.rm.kernel.names.find_place(name).is_some_and(|id| world.nodes.get(id).is_some()),
        Selection::Queue(path) => {
            world.rm.scheduler.policy().queues(&world.rm.scheduler.cluster).iter().any(|queue| queue.path == *path)
        }
        Selection::Container(id) => {
            playback.log.up_to(playback.position).any(|(_, line)| line.text.contains(&id.to_string()))
        }
        Selection::Part(_) => true,
    }
}

/// With `--nocapture` it prints what each step has on display, to read beside its text.
#[test]
fn every_lesson_plays_to_its_end_and_its_goals_need_their_solutions() {
    for (name, text) in BUILT_IN {
        let (mut course, mut playback) = begin(text);
        assert!(
            course.lesson.steps.iter().any(|step| step.question.is_some() || step.goal.is_some()),
            "{name} asks nothing"
        );
        for index in 0..course.lesson.steps.len() {
            go_to(index, &mut course, &mut playback);
            let step = format!("{name}, step {}", index + 1);
            println!("{step}: {}", playback.current.as_ref().map(|(_, line)| line.to_string()).unwrap_or_default());
            assert_eq!(course.fault, None, "{step}");
            assert!(
                course.step().select.as_ref().is_none_or(|selection| exists(selection, &playback)),
                "{step} selects nothing"
            );
            let (mut jumper, mut jumped) = begin(text);
            go_to(index, &mut jumper, &mut jumped);
            assert_eq!(jumped.position, playback.position, "jumping to {step}");
            if let Some(goal) = &course.step().goal {
                assert!(!is_met(&course, &playback), "{step} is met without doing anything");
                let mut solved = playback.world.plan.scenario.draft();
                goal.solution.apply(&mut solved);
                playback.start_again(Arc::new(Plan::new(solved).unwrap()));
                playback.work(0.0, || true);
                assert!(is_met(&course, &playback), "{step}: {:?}", course.verdicts(&playback));
            }
        }
    }
}

#[test]
fn a_faulty_step_is_refused_with_its_line() {
    let refusal = |step: &str| read(&format!("version = 1\n[[steps]]\ntext = ''\n{step}")).err().unwrap().to_string();
    assert!(refusal("view = 'log'").starts_with("lesson.toml:4:8: `log` is not one of flow"));
    assert!(
        refusal("question = { choices = ['a'], answer = 2, why = '' }")
            .starts_with("lesson.toml:4: steps[0].question.answer")
    );
    assert!(
        refusal("change.set = { 'yarn.scheduler.minimum-allocation-mb' = -1 }")
            .starts_with("lesson.toml:4: steps[0].change")
    );
}

#[test]
fn a_cue_that_never_comes_is_reported() {
    let (mut course, mut playback) = begin("version = 1\n[[steps]]\ntext = ''\nuntil = { event = 'NEVER' }");
    go_to(0, &mut course, &mut playback);
    assert!(course.fault.is_some());
}
