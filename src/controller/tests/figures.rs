//! Figures, and the attributes that cut them down.

use super::*;
use crate::controller::views::{FrameView, TransportView};

impl Session {
    fn figure(attributes: &str) -> (Self, Result<(), String>) {
        let mut session = Self::open("views=flow");
        let opened = session.set_attributes(attributes);
        (session, opened)
    }

    fn set_attributes(&mut self, attributes: &str) -> Result<(), String> {
        self.call(ScriptCall::Open {
            source: "figure".into(),
            fragment: attributes.into(),
            files: Vec::new(),
            is_first: true,
        })
    }

    fn frame(&self) -> &FrameView {
        self.region(|region| if let Region::Frame(view) = region { Some(view) } else { None })
    }

    fn transport(&self) -> &TransportView {
        self.region(|region| if let Region::Transport(view) = region { Some(view) } else { None })
    }
}

#[test]
fn a_wrong_attribute_is_named_and_stands_over_no_other_scenario() {
    for (attribute, cause, is_blank) in [
        ("example=nothing", "there is no example `nothing`", true),
        ("controls=play+jump", "controls: `jump` is not one of none, play", true),
        ("lanes=Nobody", "`Nobody` is not `class`", true),
        ("from=9s&to=3s", "`from` must be before `to`", true),
        ("select=app:nobody", "select: the scenario has no `app:nobody`", false),
        ("select=queue:root.nobody", "has no `queue:root.nobody`", false),
        ("until=DONE", "`DONE` is not one of NEW", false),
    ] {
        let (mut session, opened) = Session::figure(&format!("example=first-look&views=flow&{attribute}"));
        assert!(opened.as_ref().unwrap_err().contains(cause), "{opened:?}");
        session.call(ScriptCall::Theme(Some("dark".into()))).unwrap();
        assert_eq!(
            (session.frame().is_blank, session.controller.page.notice.is_some()),
            (is_blank, true),
            "{attribute}"
        );
        session.set_attributes("example=fifo&views=flow%0A++nodes").unwrap();
        assert!(!session.frame().is_blank && session.controller.page.notice.is_none());
    }
}

#[test]
fn a_pinned_machine_steps_by_its_subjects_changes_and_keeps_the_inspector_away() {
    let (mut session, _) = Session::figure("example=first-look&views=machines&controls=step&select=app:train");
    let mut states = Vec::new();
    for _ in 0..4 {
        session.send(session.transport().event.clone());
        session.send(select("node:n1"));
        let Picture::Machines(view) = session.picture() else { panic!("another picture is shown") };
        states.push(format!("{} {}", view.subject, view.states[view.present]));
    }
    assert_eq!(states, ["train NEW_SAVING", "train SUBMITTED", "train ACCEPTED", "train RUNNING"]);
    assert!(session.regions.contains(&Region::Inspector(None)));
    session.set_attributes("views=machines").unwrap();
    assert_eq!(session.controller.page.selection, None);
}

#[test]
fn a_sequence_keeps_to_its_lanes_and_ends_at_its_state() {
    let lanes = "users+ClientRMService+app-manager+RMAppImpl+scheduler";
    let (session, _) = Session::figure(&format!(
        "example=first-look&views=sequence&controls=none&select=app:train&until=accepted&lanes={lanes}"
    ));
    let Picture::Sequence(view) = session.picture() else { panic!("another picture is shown") };
    let labels: Vec<_> = view.rows.iter().map(|row| row.label.as_str()).collect();
    assert_eq!(
        (view.lanes.len(), labels[0], labels[labels.len() - 1]),
        (5, "submitApplication", "APP_ACCEPTED → ACCEPTED")
    );
    assert!(labels.len() <= 9, "{labels:?}");
}

#[test]
fn a_figure_keeps_to_its_range_of_time() {
    let (mut session, _) =
        Session::figure("example=first-look&views=queues&controls=play+time&from=10s&to=14s&speed=10");
    let time = |session: &Session| session.state["time_ms"].as_u64().unwrap();
    assert_eq!((time(&session), session.transport().start, session.transport().end), (10_000, 10_000, 14_000));
    session.send(Command::Play);
    assert_eq!((time(&session), &session.state["playing"]), (14_000, &false.into()));
    session.play_for(150.0);
    assert!((10_001..14_000).contains(&time(&session)), "{}", time(&session));
    session.send(Command::Rewind);
    assert_eq!(time(&session), 10_000);
}

#[test]
fn a_script_sets_a_path_and_reads_queues_nodes_and_goals() {
    let (mut session, _) = Session::figure("example=three-teams&views=queues&controls=none&at=20s");
    session.call(ScriptCall::Set("nodes.count".into(), "20".into())).unwrap();
    let state = session.state.clone();
    assert_eq!(
        (state["nodes"].as_array().unwrap().len(), &state["queues"][0]["guaranteed_mb"]),
        (20, &(20 * 16_384).into())
    );
    let on_nodes: i64 = state["nodes"].as_array().unwrap().iter().map(|node| node["used_mb"].as_i64().unwrap()).sum();
    assert_eq!((&state["queues"][0]["used_mb"], &state["expectations"][1]["met"]), (&on_nodes.into(), &true.into()));
    let refusal = session.call(ScriptCall::Set("nodes.cuont".into(), "2".into())).unwrap_err();
    assert!(refusal.contains("unknown field `cuont`") && session.state == state, "{refusal}");
}
