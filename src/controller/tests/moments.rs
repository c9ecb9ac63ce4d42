//! A view is a function of the moment, however the viewer got there.

use rand_core::{RngCore, SeedableRng};
use rand_pcg::Pcg32;

use super::*;
use crate::scenario::ActionKind;
use crate::trace::Machine;

const TABS: [Pane; 7] =
    [Pane::Cluster, Pane::Decision, Pane::Code, Pane::Flow, Pane::Sequence, Pane::Machines, Pane::Charts];

/// So many nodes that the recent lines cover only seconds, and that fast playing goes unwatched.
const LARGE: &str = r#"version = 1
nodes = [{ count = 250 }]
apps = [{ count = 60, every = "100ms", stages = [{ count = 40, duration = "20s" }] }]"#;

impl Session {
    /// Everything on screen about the run, under each tab, and what scripts are told.
    fn sights(&mut self) -> (Vec<Region>, serde_json::Value) {
        let mut sights = Vec::new();
        for tab in TABS {
            self.send(Command::ShowTab(tab));
            sights.push(Region::Picture(Some(self.picture().clone())));
        }
        for region in self.regions.clone() {
            // Whose scenario it is, and what could be undone, are no part of a moment.
            match region {
                Region::Frame(_) | Region::Header(_) | Region::Notice(_) => {}
                Region::Inspector(Some(mut blocks)) => {
                    blocks.retain(|block| !matches!(block, Block::Title { can_close: false, .. }));
                    sights.push(Region::Inspector(Some(blocks)));
                }
                region => sights.push(region),
            }
        }
        (sights, self.state.clone())
    }

    /// Does something that a viewer might.
    fn wander(&mut self, random: &mut Pcg32, length: Millis) {
        let page = &self.controller.page;
        let mut below = |bound: usize| random.next_u32() as usize % bound;
        let (app, node) = (page.world().jobs[below(page.world().jobs.len())].name.clone(), below(3) + 1);
        match below(12) {
            0 => self.send(Command::Stride(Stride::Event)),
            1 => self.send(Command::Stride(Stride::Heartbeat)),
            2 => self.send(Command::Stride(Stride::Allocate)),
            3 => self.send(Command::Stride(Stride::Second)),
            4 => self.send(Command::StepBack(Lines::All)),
            5 | 6 => self.send(Command::Seek(Moment::end_of(below(length as usize) as Millis))),
            7 | 8 => {
                let speeds = [Speed::Story(Weight::Detail), Speed::Clock(10), Speed::Clock(1000)];
                self.send(Command::SetSpeed(speeds[below(3)]));
                self.play_for(below(300) as f64);
                self.send(Command::SetSpeed(Speed::Story(Weight::Key)));
            }
            9 => self.send(select(&[format!("app:{app}"), format!("node:n{node}"), "part:scheduler".into()][below(3)])),
            10 => self.send(Command::ShowMachine([Machine::Attempt, Machine::Container][below(2)], None)),
            _ => self.send(Command::Act(ActionKind::Heartbeat { node: format!("n{node}") })),
        }
    }
}

fn assert_same(found: &(Vec<Region>, serde_json::Value), expected: &(Vec<Region>, serde_json::Value), how: &str) {
    for (found, expected) in found.0.iter().zip(&expected.0) {
        assert_eq!(found, expected, "{how}");
    }
    assert_eq!(found.1, expected.1, "{how}");
}

/// Wanders through a run of this `length`, and at each stop compares the views with those that other ways there give.
fn check_every_way(mut session: Session, seed: u64, length: Millis, stops: usize) {
    let mut random = Pcg32::seed_from_u64(seed);
    for stop in 0..stops {
        (0..3).for_each(|_| session.wander(&mut random, length));
        let expected = session.sights();
        let link = session.kept_link().to_owned();
        let place = format!("seed {seed}, stop {stop}, {}", link.split("&scenario").next().unwrap());

        assert_same(&Session::open(&link).sights(), &expected, &format!("after a reload: {place}"));

        session.send(Command::Stride(Stride::Event));
        session.send(Command::StepBack(Lines::All));
        assert_same(&session.sights(), &expected, &format!("after a step and back: {place}"));

        let crate::link::Link { at, shown, .. } = session.controller.page.link();
        session.send(Command::Seek(Moment::end_of(random.next_u64() % length)));
        let fragment = crate::link::Link { at: at.clone(), shown, ..Default::default() }.fragment();
        session.send(if at.is_some() { Command::Open(Opening::Link(fragment)) } else { Command::Rewind });
        assert_same(&session.sights(), &expected, &format!("after seeking away and back: {place}"));
    }
}

#[test]
fn every_view_is_the_same_by_play_seek_back_and_reload() {
    let examples = [
        ("first-look", 90_000),
        ("user-limits", 400_000),
        ("restart", 90_000),
        ("failures", 900_000),
        ("fair-preemption", 120_000),
        ("placement-processor", 30_000),
    ];
    for (seed, (name, length)) in (1..).zip(examples) {
        check_every_way(Session::open(&format!("example={name}")), seed, length, 8);
    }
}

#[test]
fn that_holds_on_a_large_cluster_too() {
    check_every_way(Session::with_scenario(LARGE), 1, 60_000, 5);
}

#[test]
fn a_job_that_ended_long_ago_still_has_its_states_and_its_sequence() {
    let mut session = Session::open("example=busy-day&select=app:query-1&view=machines&at=3h");
    let Picture::Machines(view) = session.picture() else { panic!() };
    assert_eq!((view.subject.as_str(), view.states[view.present].as_str()), ("query-1", "FINISHED"));
    let visited: Vec<_> = view.path.iter().map(|(_, to, _)| view.states[*to].as_str()).collect();
    assert_eq!(visited, ["NEW_SAVING", "SUBMITTED", "ACCEPTED", "RUNNING", "FINAL_SAVING", "FINISHING", "FINISHED"]);
    session.send(Command::ShowTab(Pane::Sequence));
    let Picture::Sequence(view) = session.picture() else { panic!() };
    assert!(view.rows.iter().any(|row| row.label == "ATTEMPT_FINISHED → FINISHED"));
}

#[test]
fn back_after_an_event_restores_what_a_heartbeat_had_shown() {
    let mut session = Session::open("example=first-look&at=0ms");
    session.send(Command::Stride(Stride::Heartbeat));
    let before = session.sights();
    assert!(session.caption().text.starts_with("ingest gets container 1.1.1"));
    session.send(Command::Stride(Stride::Event));
    assert_ne!(session.sights(), before);
    session.send(Command::StepBack(Lines::All));
    assert_eq!(session.sights(), before);
}

#[test]
fn a_link_has_the_machine_the_state_and_the_partition() {
    let mut session = Session::open("example=labels&at=20s");
    session.send(Command::ShowPartition("gpu".into()));
    session.send(Command::ShowMachine(Machine::Container, Some("RESERVED".into())));
    let mut reloaded = Session::open(session.kept_link());
    let Picture::Machines(view) = reloaded.picture() else { panic!() };
    assert_eq!((view.machine, view.states[view.chosen].as_str()), (Machine::Container, "RESERVED"));
    reloaded.send(Command::ShowTab(Pane::Flow));
    let queues = reloaded.region(|region| if let Region::Queues(view) = region { view.as_ref() } else { None });
    assert!(queues.partitions.contains(&("gpu".into(), true)));
}

#[test]
fn the_end_of_a_run_reads_the_same_after_a_reload() {
    for (example, label) in [("fifo", "the end"), ("placement-scheduler", "at rest")] {
        let mut session = Session::open(&format!("example={example}"));
        session.send(Command::SetSpeed(Speed::Clock(1000)));
        session.send(Command::Play);
        assert_eq!(session.caption().label, label);
        assert_eq!(Session::open(session.kept_link()).caption(), session.caption());
        assert!(session.state["event"].is_object());
    }
}

#[test]
fn lines_after_a_jump_back_keep_the_names_of_what_came_later() {
    let text = "version = 1\nnodes = [{}]\nactions = [{ at = '2s', add_nodes = { rack = '/later' } }]";
    let mut session = Session::with_scenario(text);
    session.send(seek("4s"));
    session.send(Command::Revisit(Moment::end_of(1000)));
    let log = session.region(|region| if let Region::Log(view) = region { view.as_ref() } else { None });
    assert!(log.rows.iter().any(|row| row.is_future && row.text.contains("n2")));
}

/// Each line of the file has an example, a moment as that release wrote it, and what was on display there.
#[test]
fn released_moments_open_on_the_same_event() {
    let lines: Vec<_> = include_str!("../../../tests/released/244cdbb/moments.txt").lines().collect();
    let lines: Vec<Vec<_>> = lines.iter().map(|line| line.split('\t').collect()).collect();
    assert!(lines.len() > 500);
    for lines in lines.chunk_by(|one, next| one[0] == next[0]) {
        let mut session = Session::open(&format!("example={}", lines[0][0]));
        for line in lines {
            session.send(seek(line[1]));
            let found = ["name", "app", "node"].map(|field| session.state["event"][field].as_str().unwrap_or("-"));
            assert_eq!(found, line[2..], "{line:?}");
        }
    }
}
