//! Knobs, the outcome that follows them, and the solver on the page.

use super::*;
use crate::controller::forms::FormKind;
use crate::controller::views::{CompareView, KnobKind, KnobsView, OutcomeView, QueuesView};

const ETL: &str = "yarn.scheduler.capacity.root.etl.capacity";

impl Session {
    fn knobs(&self) -> &KnobsView {
        self.region(|region| if let Region::Knobs(view) = region { view.as_ref() } else { None })
    }

    fn queues(&self) -> &QueuesView {
        self.region(|region| if let Region::Queues(view) = region { view.as_ref() } else { None })
    }

    fn outcome(&self) -> &OutcomeView {
        let Picture::Outcome(view) = self.picture() else { panic!("another picture is shown") };
        view
    }

    fn setting(&self, path: &str) -> String {
        self.controller.page.world().plan.value_at(path).unwrap().unwrap()
    }

    fn verdict(&self) -> Vec<String> {
        self.outcome().verdict.iter().map(|line| format!("{} {}", line.kind.label(), line.text)).collect()
    }
}

fn turn(path: &str, value: &str) -> Command {
    Command::Turn { path: path.into(), value: value.into() }
}

#[test]
fn a_knob_shows_the_same_moment_as_a_run_with_its_value_and_the_earlier_run_behind() {
    let mut session = Session::open("example=first-look&view=outcome&at=20s");
    assert!(!session.outcome().has_ghost);
    let before = session.outcome().apps[0].life.clone().unwrap();
    session.send(turn("nodes.count", "1"));
    let mut direct = Session::with_scenario(&include_str!("../../../examples/first-look.toml").replacen(
        "count = 2",
        "count = 1",
        1,
    ));
    direct.send(seek("20s"));
    assert_eq!(session.state, direct.state);
    assert_eq!(session.outcome().apps[0].ghost.as_ref().unwrap().end, before.end);
    assert!(session.verdict()[0].starts_with("loses "), "{:?}", session.verdict());
    assert_eq!(session.knobs().knobs[0].note, "was 2");
    assert!(session.queues().rows[1].ghost.is_some());
}

#[test]
fn a_drag_is_one_step_for_undo_and_only_its_latest_value_is_run() {
    let mut session = Session::open("example=three-teams&view=outcome&at=30s");
    for value in ["100", "10", "80"] {
        session.send(turn(ETL, value));
    }
    assert_eq!(session.knobs().knobs[0].note, "was 35%; ml 35% → 10.77%; adhoc 30% → 9.23%");
    let plan = session.controller.page.world().plan.clone();
    for value in ["20", "25", "30"] {
        assert!(!session.controller.handle(Request::User(turn(ETL, value))), "no work is due between two turns");
    }
    assert!(std::sync::Arc::ptr_eq(&plan, &session.controller.page.world().plan));
    while session.turn() {}
    assert_eq!((session.setting(ETL), &session.state["time_ms"]), ("30".into(), &30_000.into()));
    session.send(Command::Undo);
    assert!(session.setting(ETL) == "35" && !session.outcome().has_ghost && !session.controller.page.can_undo());
}

#[test]
fn a_value_that_hadoop_refuses_is_told_at_its_knob_and_changes_nothing() {
    let mut session = Session::open("example=first-look&view=outcome&at=5s");
    let before = session.state.clone();
    session.send(turn(ETL, "150"));
    let knob = &session.knobs().knobs[1];
    assert!(
        knob.problem.as_ref().unwrap().starts_with("Refused: ") && knob.values[knob.position].0 == "150",
        "{knob:?}"
    );
    assert_eq!(session.state, before);
    session.send(turn(ETL, "70"));
    assert_eq!((session.setting(ETL), &session.knobs().knobs[1].problem), ("70".into(), &None));
}

#[test]
fn a_guarantee_is_dragged_as_a_percentage_or_a_weight() {
    let mut session = Session::open("example=first-look");
    session.send(Command::DragGuarantee { queue: "root.ml".into(), percent: 75 });
    assert_eq!(session.setting(ETL), "25");
    let mut session = Session::open("example=weights");
    let row = session.queues().rows.iter().find(|row| row.handle.is_some()).unwrap().clone();
    session.send(Command::DragGuarantee { queue: row.path.to_string(), percent: 20 });
    assert_eq!(session.queues().rows.iter().find(|it| it.path == row.path).unwrap().handle.unwrap().percent, 20);
}

#[test]
fn a_field_and_a_reason_can_be_made_knobs() {
    let mut session = Session::open("example=am-limit-blocks-second-app&at=30s&select=app:second");
    let from_reason = session.inspector().iter().find_map(|block| match block {
        Block::Callout { settings, .. } => settings.first()?.turn.clone(),
        _ => None,
    });
    session.send(from_reason.unwrap());
    let knob = session.knobs().knobs[0].clone();
    assert_eq!((knob.kind, &*knob.values[knob.position].1), (KnobKind::Slider, "10%"));
    session.send(turn(&knob.path, "0.5"));
    assert_eq!(session.state["apps"][1]["state"], "RUNNING");
    for (form, field, kind) in [
        (FormKind::Settings, "yarn.resourcemanager.scheduler.monitor.enable", KnobKind::Switch),
        (FormKind::Settings, "yarn.scheduler.capacity.resource-calculator", KnobKind::List),
        (FormKind::EditApp("second".into()), "stages[0].count", KnobKind::Slider),
    ] {
        session.send(Command::OpenForm(form));
        let form = session.region(|region| if let Region::Form(view) = region { view.as_ref() } else { None });
        session.send(form.knobs.iter().find(|(id, _)| id == field).unwrap().1.clone());
        assert_eq!((session.knobs().knobs[0].kind, &session.knobs().knobs[0].problem), (kind, &None), "{field}");
    }
    assert_eq!(session.knobs().knobs[0].path, "apps.second.stages.1.count");
}

#[test]
fn the_solver_answers_the_example_and_one_command_applies_the_answer() {
    let mut session = Session::open("example=three-teams&view=outcome");
    assert!(session.verdict()[0].starts_with("NOT MET every application in ml"));
    session.send(Command::OpenForm(FormKind::Solve));
    session.send(Command::SubmitForm);
    let Picture::Compare(CompareView::Solution(view)) = session.picture().clone() else {
        panic!("there is no solution")
    };
    assert!(view.extent.starts_with("The search was exhaustive") && session.most_jobs == 3, "{view:?}");
    session.send(view.buttons[0].command.clone());
    assert!(session.verdict()[..3].iter().all(|line| line.starts_with("met ")), "{:?}", session.verdict());
    assert!(session.verdict()[0].ends_with("(not met before)"));
}

#[test]
fn a_reload_finds_the_knobs_the_goals_and_the_ghost() {
    let mut session = Session::open("example=first-look&view=outcome&at=9s");
    session.send(Command::OpenForm(FormKind::Goal));
    session.send(Command::SubmitForm);
    session.send(turn("nodes.count", "5"));
    let reloaded = Session::open(session.kept_link());
    assert_eq!((reloaded.outcome(), reloaded.knobs()), (session.outcome(), session.knobs()));
    session.send(Command::ResetKnobs);
    assert_eq!((session.setting("nodes.count"), session.knobs().goals.len()), ("2".into(), 1));
}

#[test]
fn a_command_between_two_quick_turns_does_not_lose_the_moment() {
    let mut session = Session::open("example=nightly-pipeline&view=outcome&at=1h");
    for count in ["3", "2"] {
        let page = &mut session.controller.page;
        page.handle(Command::Turn { path: "nodes.count".into(), value: count.into() });
        page.handle(Command::SetDark(None));
    }
    session.send(Command::SetDark(None));
    let world = session.controller.page.world();
    assert_eq!((world.now, world.nodes.iter().len()), (3_600_000, 2));
}
