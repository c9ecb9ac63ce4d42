//! Releases, passes, draining and plans, as the page offers and shows them.

use super::*;
use crate::controller::forms::FormKind;
use crate::controller::views::RowKind;
use crate::model::NodeState;

impl Session {
    fn fill_in(&mut self, form: FormKind, fields: &[(&str, &str)]) {
        self.send(Command::OpenForm(form));
        for &(id, value) in fields {
            self.send(Command::Type(id.into(), value.into()));
        }
        self.send(Command::SubmitForm);
    }

    fn node_states(&self) -> Vec<NodeState> {
        self.controller.page.world().rm.nodes.values().map(|node| node.state).collect()
    }
}

#[test]
fn nodes_are_drained_at_a_time_of_day() {
    use NodeState::{Decommissioned, Decommissioning, Running};
    let mut session = Session::with_scenario(
        "version = 1\nclock = '01:50'\nnodes = [{ count = 3 }]\napps = [{ stages = [{ count = 23, duration = '1h' }] }]",
    );
    session.fill_in(FormKind::Drain(Vec::new()), &[("nodes", "n2..n3"), ("at", "02:00"), ("timeout", "5m")]);
    for (moment, state) in [("9m", Running), ("11m", Decommissioning), ("16m", Decommissioned)] {
        session.send(seek(moment));
        assert_eq!(session.node_states(), [Running, state, state], "at {moment}");
    }
}

#[test]
fn an_attempt_that_a_drain_has_ended_names_its_node() {
    let mut session = Session::with_scenario(
        "version = 1\nnodes = [{ count = 1 }]\napps = [{ name = 'a', stages = [{ duration = '1h' }] }]
        actions = [{ at = '1m', decommission = { node = 'n1', timeout = '1m' } }]",
    );
    session.send(select("app:a"));
    session.send(seek("130s"));
    let shown = format!("{:?}", session.inspector());
    assert!(shown.contains("Attempt 1 failed: the master's container was lost."), "{shown}");
    assert!(shown.contains(" is DECOMMISSIONED."), "{shown}");
}

#[test]
fn a_reservation_made_in_the_form_is_drawn_in_its_plan() {
    let mut session = Session::with_scenario(
        "version = 1\nnodes = [{ count = 1 }]\napps = [{ stages = [{ duration = '5m' }] }]\n[config.set]
        'yarn.resourcemanager.reservation-system.enable' = true
        'yarn.scheduler.capacity.root.default.reservable' = true",
    );
    session.send(seek("5s"));
    for _ in 0..2 {
        session.fill_in(FormKind::Reserve("root.default".into()), &[("deadline", "2m")]);
        session.send(Command::Stride(Stride::Heartbeat));
    }
    session.send(Command::ShowTab(Pane::Charts));
    let Picture::Charts(view) = session.picture() else { panic!("another picture is shown") };
    let layers: Vec<_> =
        view.plans[0].layers.iter().map(|it| (&*it.name, &it.top.times[..], &it.top.values[..])).collect();
    let times = &[60_000, 120_000][..];
    assert_eq!(layers, [("1: slot1", times, &[0.5, 0.0][..]), ("2: slot2", times, &[1.0, 0.0][..])]);
}

#[test]
fn an_application_that_names_a_reservation_is_submitted_when_that_begins() {
    let plan = include_str!("../../../lessons/plan.toml").split("[[steps]]").next().unwrap();
    let mut session = Session::with_scenario(plan);
    session.fill_in(FormKind::NewApp, &[("name", "timely"), ("reservation", "month-end")]);
    session.send(seek("61s"));
    let world = session.controller.page.world();
    let job = world.find_job("timely").unwrap();
    assert_eq!((job.due, world.job_status(job).unwrap().state_name()), (60_000, "ACCEPTED"));
}

#[test]
fn decision_shows_a_pass_and_the_proposals_that_go_stale() {
    let mut session = Session::with_scenario(
        "version = 1\nnodes = [{ count = 3 }]\napps = [{ stages = [{ count = 2, duration = '5s' }] }]",
    );
    session.fill_in(FormKind::Settings, &[("hadoop", "3.5"), ("yarn.scheduler.maximum-allocation-mb", "4096")]);
    session.send(Command::ShowTab(Pane::Decision));
    let decide_until = |session: &mut Session, title: &str| {
        (0..20).find_map(|_| {
            session.send(Command::Stride(Stride::Next(crate::playback::Lines::Outcomes)));
            let Picture::Decision(view) = session.picture() else { panic!("another picture is shown") };
            view.title.starts_with(title).then(|| view.rows.last().map(|row| row.kind))
        })
    };
    assert!(decide_until(&mut session, "A pass comes to n").is_some());
    assert_eq!(decide_until(&mut session, "The committer"), Some(Some(RowKind::Outcome)));

    let mut session = Session::open("v=1&lesson=asynchronous&step=5");
    session.send(Command::ShowTab(Pane::Decision));
    let Picture::Decision(view) = session.picture() else { panic!("another picture is shown") };
    let verdicts: Vec<_> = view.rows.iter().map(|row| row.kind).filter(|&kind| kind != RowKind::Heading).collect();
    assert_eq!(verdicts, [RowKind::Outcome, RowKind::Outcome, RowKind::Failed], "{view:?}");
}

#[test]
fn code_says_whose_frames_it_shows_for_an_older_release() {
    for (release, has_caveat) in [("3.3", true), ("3.5", false)] {
        let mut session = Session::with_scenario(&format!("version = 1\nhadoop = '{release}'\nnodes = [{{}}]"));
        session.send(Command::ShowTab(Pane::Code));
        session.send(Command::Stride(Stride::Into));
        let Picture::Code(view) = session.picture() else { panic!("another picture is shown") };
        assert_eq!(view.caveat.is_some(), has_caveat);
    }
}
