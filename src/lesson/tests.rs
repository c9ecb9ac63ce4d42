use std::fs;
use std::path::Path;

use super::*;
use crate::playback::{Playback, Speed};

fn read(text: &str) -> Result<Lesson, Problems> {
    Lesson::new("lesson.toml", text, Scenario::parse("lesson.toml", text)?)
}

/// Each file's name and text. They are read from disk, so that an author can try a lesson without building again.
fn files() -> Vec<(String, String)> {
    let folder = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("lessons")).unwrap();
    let mut files: Vec<_> = folder
        .map(|entry| entry.unwrap().path())
        .map(|path| (path.file_stem().unwrap().to_string_lossy().into_owned(), fs::read_to_string(&path).unwrap()))
        .collect();
    files.sort();
    files
}

fn begin(text: &str) -> (Course, Playback) {
    let lesson = read(text).unwrap_or_else(|problems| panic!("{problems}"));
    let playback = Playback::new(lesson.plans[0].clone(), Speed::Clock(1));
    (Course::new(lesson), playback)
}

fn go_to(index: usize, course: &mut Course, playback: &mut Playback) {
    course.go_to(index, playback);
    while course.is_under_way() || playback.is_busy() {
        playback.work(0.0, &|| true);
        course.direct(playback);
    }
}

fn is_met(course: &Course, playback: &Playback) -> bool {
    course.verdicts(playback).unwrap().iter().all(|verdict| verdict.met)
}

fn exists(selection: &Selection, playback: &Playback) -> bool {
    let world = playback.world();
    match selection {
        Selection::Job(name) => world.jobs.iter().any(|job| job.name == *name),
        Selection::Node(name) => world.rm.kernel.names.find_node(name).is_some_and(|id| world.nodes.get(id).is_some()),
        Selection::Queue(path) => {
            world.rm.scheduler.policy().queues(&world.rm.scheduler.cluster).iter().any(|queue| queue.path == *path)
        }
        Selection::Container(id) => {
            playback.recent_lines(playback.position()).any(|logged| logged.record.containers.contains(id))
        }
        Selection::Part(_) => true,
    }
}

fn on_display(playback: &Playback) -> String {
    playback.shown().map(|logged| crate::text::Words::new(playback.world()).line(&logged.record)).unwrap_or_default()
}

fn play(name: &str, text: &str) {
    let (mut course, mut playback) = begin(text);
    let mut cues = course.lesson.steps.iter().filter_map(|step| step.until.as_ref());
    assert!(cues.all(|cue| cue.says.is_none()), "{name} depends on the wording of a sentence");
    assert!(course.lesson.steps.iter().any(|step| step.question.is_some()), "{name} asks nothing");
    for index in 0..course.lesson.steps.len() {
        go_to(index, &mut course, &mut playback);
        let step = format!("{name}, step {}", index + 1);
        println!("{step}: {}", on_display(&playback));
        assert_eq!(course.fault, None, "{step}");
        let selection = course.step().select.as_ref();
        assert!(selection.is_none_or(|selection| exists(selection, &playback)), "{step} selects nothing");
        let (mut jumper, mut jumped) = begin(text);
        go_to(index, &mut jumper, &mut jumped);
        assert_eq!((jumped.position(), on_display(&jumped)), (playback.position(), on_display(&playback)), "{step}");
        if let Some(goal) = &course.step().goal {
            println!("  before: {:?}", course.verdicts(&playback));
            assert!(!is_met(&course, &playback), "{step} is met without doing anything");
            let mut solved = playback.world().plan.scenario.draft();
            goal.solution.apply(&mut solved);
            playback.start_again(Arc::new(Plan::new(solved).unwrap()));
            playback.work(0.0, &|| true);
            println!("  after: {:?}", course.verdicts(&playback));
            assert!(is_met(&course, &playback), "{step} is not met by its solution");
        }
    }
}

/// With `--nocapture` it prints what each step has on display, to read beside its text. `LESSON=name` plays just one.
#[test]
fn every_lesson_plays_to_its_end_and_its_goals_need_their_solutions() {
    let only = std::env::var("LESSON").ok();
    let chosen: Vec<_> =
        files().into_iter().filter(|(name, _)| only.as_ref().is_none_or(|only| only == name)).collect();
    assert!(!chosen.is_empty(), "there is no such lesson");
    chosen.iter().for_each(|(name, text)| play(name, text));
}

#[test]
fn every_file_is_built_in_and_all_are_a_small_download() {
    let mut built_in: Vec<_> = super::built_in().map(|(name, _)| name).collect();
    built_in.sort_unstable();
    assert_eq!(built_in, files().iter().map(|(name, _)| name).collect::<Vec<_>>());
    assert!(super::built_in().map(|(_, text)| text.len()).sum::<usize>() < 128_000);
}

#[test]
fn the_manuals_lesson_plays() {
    let manual = fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/lessons.md")).unwrap();
    let (_, rest) = manual.split_once("```toml\n").unwrap();
    play("the manual", rest.split_once("```").unwrap().0);
}

#[test]
fn a_faulty_step_is_refused_with_its_line() {
    let refusal = |step: &str| read(&format!("version = 1\n[[steps]]\ntext = ''\n{step}")).err().unwrap().to_string();
    assert!(refusal("view = 'log'").starts_with("lesson.toml:4:8: `log` is not one of cluster"));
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
fn a_goal_that_cannot_be_checked_is_refused() {
    for (expect, cause) in [("{ app = 'job' }", "condition is needed"), ("{ app = 'jbo', status = 'FAILED' }", "`jbo`")]
    {
        let goal = format!("goal = {{ expect = [{expect}], solution = {{}}, why = '' }}");
        let text = format!("version = 1\napps = [{{ name = 'job' }}]\n[[steps]]\ntext = ''\n{goal}");
        let refusal = read(&text).err().unwrap().to_string();
        assert!(refusal.starts_with("lesson.toml:5: steps[0].goal") && refusal.contains(cause), "{refusal}");
    }
}

#[test]
fn a_lesson_is_known_however_an_editor_has_saved_it() {
    let text = "\u{FEFF}version = 1\r\n  [[ steps ]] # the first\r\ntext = 'Hello'\r\n";
    assert!(Lesson::is_one(text) && !Lesson::is_one("version = 1\n# [[steps]]"));
    assert_eq!(read(text).ok().unwrap().steps[0].text, "Hello");
}

#[test]
fn a_cue_may_give_words_of_the_sentence() {
    let text = "version = 1\napps = [{ name = 'job' }]\n[[steps]]\ntext = ''\nuntil = { says = 'submits job' }";
    let (mut course, mut playback) = begin(text);
    go_to(0, &mut course, &mut playback);
    assert_eq!(playback.shown().unwrap().record.fact.name(), "submitApplication");
}

#[test]
fn a_cue_that_never_comes_is_reported() {
    let (mut course, mut playback) = begin("version = 1\n[[steps]]\ntext = ''\nuntil = { event = 'NEVER' }");
    go_to(0, &mut course, &mut playback);
    assert!(course.fault.is_some());
}
