use super::*;
use crate::scenario::Scenario;
use crate::text::Words;
use crate::trace::Machine;

fn opened(text: &str) -> Playback {
    let plan = Plan::new(Scenario::parse("test.toml", text).unwrap()).unwrap();
    let mut playback = Playback::new(Arc::new(plan), Speed::Clock(1000));
    playback.work(0.0, &|| true);
    playback
}

fn first_look() -> Playback {
    opened(include_str!("../../examples/first-look.toml"))
}

fn settle(playback: &mut Playback) -> String {
    playback.work(0.0, &|| true);
    Words::new(playback.world()).fact(&playback.shown().unwrap().record.fact)
}

fn take(playback: &mut Playback, stride: Stride) -> String {
    playback.stride(stride);
    settle(playback)
}

fn play_to_the_end(playback: &mut Playback) -> Vec<String> {
    playback.play();
    while playback.is_busy() {
        playback.work(50.0, &|| true);
    }
    let words = Words::new(playback.world());
    playback.recent_lines(playback.position()).map(|it| format!("{} {}", it.moment(), words.line(&it.record))).collect()
}

/// The whole state, but for the plan and for whether anyone is watching.
fn state(playback: &Playback) -> String {
    let world = playback.world();
    let mut nodes: Vec<_> = world.rm.nodes.values().map(|node| (node.id, node.state)).collect();
    nodes.sort_by_key(|&(id, _)| id);
    let summary = world.summary(Stop::Time);
    format!(
        "{:?}",
        (
            playback.position(),
            summary,
            nodes,
            &world.rm.scheduler.cluster.nodes,
            &world.rm.kernel.dispatcher,
            &world.nodes
        )
    )
}

#[test]
fn each_stride_shows_what_came_of_it() {
    let mut playback = first_look();
    assert_eq!(take(&mut playback, Stride::Event), "alice submits ingest to etl.");
    assert!(take(&mut playback, Stride::Heartbeat).starts_with("ingest gets container 1.1.1"));
    assert!(take(&mut playback, Stride::Allocate).contains("wants 7 containers"));
    take(&mut playback, Stride::Second);
    assert_eq!(playback.world().now, 2000);
}

#[test]
fn an_action_taken_in_the_middle_of_a_call_replays_from_the_saved_scenario() {
    for events in [1, 3, 17, 60, 95, 140] {
        let mut live = first_look();
        (0..events).for_each(|_| _ = take(&mut live, Stride::Event));
        live.act(ActionKind::Heartbeat { node: "n2".into() }).unwrap();
        live.act(ActionKind::Kill { app: "ingest".into(), user: None }).unwrap();
        let saved = live.world().plan.scenario.to_toml();
        assert_eq!(play_to_the_end(&mut live), play_to_the_end(&mut opened(&saved)), "after {events} events");
    }
}

#[test]
fn seeking_to_any_step_equals_running_to_it() {
    let texts = [
        include_str!("../../examples/first-look.toml"),
        include_str!("../../examples/restart.toml"),
        include_str!("../../examples/failures.toml"),
    ];
    for text in texts {
        let (mut stepper, mut steps) = (opened(text), Vec::new());
        while !stepper.world().has_ended() && steps.len() < 1200 {
            let line = take(&mut stepper, Stride::Event);
            steps.push((stepper.moment(), line, state(&stepper)));
        }
        // A prime stride visits every step, forwards and backwards, seen before or not.
        let mut seeker = opened(text);
        for (moment, _, expected) in (0..steps.len()).map(|index| &steps[index * 7919 % steps.len()]) {
            seeker.seek(moment.to_string().parse().unwrap());
            seeker.work(0.0, &|| true);
            assert_eq!(state(&seeker), *expected, "at {moment}");
        }
        for (_, line, expected) in steps.iter().rev().skip(1).take(300) {
            stepper.step_back(Lines::All);
            assert_eq!((&settle(&mut stepper), &state(&stepper)), (line, expected));
        }
    }
}

#[test]
fn acting_in_the_past_forks_the_run() {
    let mut playback = first_look();
    play_to_the_end(&mut playback);
    playback.seek(Moment::end_of(6000));
    settle(&mut playback);
    playback.act(ActionKind::Kill { app: "train".into(), user: None }).unwrap();
    let saved = playback.world().plan.scenario.to_toml();
    assert_eq!(play_to_the_end(&mut playback), play_to_the_end(&mut opened(&saved)));
    assert_eq!(playback.survey.world.summary(Stop::Ended).apps[1].state, "KILLED");
}

#[test]
fn a_cue_stops_at_its_line_or_at_the_end() {
    let mut playback = first_look();
    let cue = Cue {
        app: Some("train".into()),
        changes: Some(Machine::Application),
        becomes: Some("RUNNING".into()),
        ..Cue::default()
    };
    playback.run_until(cue.clone());
    assert!(settle(&mut playback).starts_with("train goes from ACCEPTED to RUNNING"));
    assert_eq!(playback.stopped, None);
    playback.run_until(cue);
    playback.work(0.0, &|| true);
    assert_eq!(playback.stopped, Some(Stop::Ended));
}

#[test]
fn a_large_cluster_plays_untold_and_tells_the_last_of_it_on_pausing() {
    let mut playback = opened("version = 1\nnodes = [{ count = 50 }]\napps = [{ stages = [{ duration = '10m' }] }]");
    playback.play();
    playback.work(200.0, &|| true);
    assert!(playback.is_hurrying() && playback.shown().is_none());
    playback.pause();
    settle(&mut playback);
    assert_eq!(playback.world().now, 200_000);
    assert!(playback.recent_lines(playback.position()).next().unwrap().position.time > 199_000);
}

#[test]
fn moments_only_go_forwards_over_a_refused_restart() {
    let broken = r#"refresh_queues = { set = { "yarn.scheduler.capacity.root.default.capacity" = 70 } }"#;
    let actions = format!("{{ at = '2s', {broken} }}, {{ at = '2500ms', restart = {{}} }}");
    let mut playback = opened(&format!("version = 1\nnodes = [{{}}]\napps = [{{}}]\nactions = [{actions}]"));
    while playback.world().now < 3000 {
        let before = playback.position();
        take(&mut playback, Stride::Event);
        assert!(playback.position() > before, "{:?} after {before:?}", playback.position());
    }
}

#[test]
fn a_queue_is_not_concerned_by_one_whose_name_only_begins_with_its_own() {
    let mut playback = first_look();
    playback.seek(Moment::end_of(5000));
    settle(&mut playback);
    let concerns = |path: &str| {
        let queue = Selection::Queue(path.into());
        playback.recent_lines(playback.position()).any(|logged| queue.is_concerned_by(&logged.record, playback.world()))
    };
    assert!(concerns("root.etl") && !concerns("root.et"));
}

#[test]
fn copies_that_are_submitted_before_the_first_play_arrive_in_order() {
    let mut playback = first_look();
    let action = "version = 1\nactions = [{ submit = { name = 'copy', queue = 'etl', count = 10 } }]";
    playback.act(Scenario::parse("test.toml", action).unwrap().actions.remove(0).kind).unwrap();
    playback.work(0.0, &|| true);
    take(&mut playback, Stride::Second);
    let apps = playback.world().summary(Stop::Time).apps;
    let numbers: Vec<u32> = apps.iter().filter_map(|app| app.name.strip_prefix("copy-")?.parse().ok()).collect();
    assert_eq!(numbers, Vec::from_iter(1..=10));
}

#[test]
fn a_seek_records_only_the_last_of_many_submissions() {
    let jobs = "count = 1000, stages = [{ duration = '1m' }]";
    for workload in [format!("apps = [{{ {jobs} }}]"), format!("actions = [{{ submit = {{ {jobs} }} }}]")] {
        let mut playback = opened(&format!("version = 1\nnodes = [{{}}]\n{workload}"));
        playback.seek(Moment::end_of(5000));
        settle(&mut playback);
        // All of them would come to half a million lines.
        assert!((20_000..120_000).contains(&playback.history.len()), "{}", playback.history.len());
        assert_eq!(playback.world().summary(Stop::Time).apps.len(), 1000);
    }
}

#[test]
fn a_long_play_keeps_only_so_many_lines() {
    let mut playback = opened("version = 1\nnodes = [{ count = 8 }]\napps = [{ stages = [{ duration = '2h' }] }]");
    let lines = play_to_the_end(&mut playback);
    assert!(playback.world().now > 7_200_000 && lines.len() == 20_000 && playback.history.len() < 100_000);
}

#[test]
fn a_moment_that_names_nothing_stands_for_the_place_before() {
    let mut playback = first_look();
    let mut find = |moment: &str| {
        playback.seek(moment.parse().unwrap());
        settle(&mut playback);
        playback.position()
    };
    let last_of_the_call = find("0ms/5/999");
    assert_eq!((last_of_the_call.time, last_of_the_call.call), (0, 5));
    assert_eq!(find("0ms/5/s1.a-fact-of-a-later-release").step, 1);
    assert_eq!(find("0ms/5/s999.call"), last_of_the_call);
    assert_eq!(find("1ms/3/4"), Position::start_of(1));
}
