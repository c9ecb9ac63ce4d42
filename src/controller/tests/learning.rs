//! The first screen, the debugger's steps, and what a learner keeps.

use super::*;
use crate::controller::views::{ClusterView, CodeView, LessonView, Spot};
use crate::playback::Cue;
use crate::trace::FactKind;

impl Session {
    fn cluster(&self) -> &ClusterView {
        let Picture::Cluster(view) = self.picture() else { panic!("another picture is shown") };
        view
    }

    fn code(&self) -> &CodeView {
        let Picture::Code(view) = self.picture() else { panic!("another picture is shown") };
        view
    }

    fn lesson(&self) -> &LessonView {
        self.region(|region| if let Region::Lesson(view) = region { view.as_ref() } else { None })
    }

    fn stack(&self) -> Vec<String> {
        self.code().frames.iter().map(|frame| frame.name.clone()).collect()
    }
}

#[test]
fn the_first_example_has_nothing_that_needs_excusing() {
    let mut session = Session::open(&format!("example={}", examples::FIRST));
    session.send(seek("60s"));
    let playback = &session.controller.page.playback;
    let kinds: Vec<_> = playback.recent_lines(playback.position()).map(|logged| logged.record.fact.kind()).collect();
    assert_eq!(kinds.iter().filter(|&&kind| kind == FactKind::Allocated).count(), 10);
    for odd in [FactKind::MasterSurplus, FactKind::Reserved, FactKind::Normalized] {
        assert!(!kinds.contains(&odd), "{odd:?}");
    }
    assert_eq!(playback.world().plan.settings.warnings, []);
}

#[test]
fn the_cluster_tells_its_story_one_travel_at_a_time() {
    let mut session = Session::open("example=small-cluster&view=cluster");
    let mut labels = Vec::new();
    for _ in 0..5 {
        session.send(Command::Stride(Stride::Next(Lines::OfCluster)));
        labels
            .push(session.cluster().travels.iter().map(|travel| travel.label.clone()).collect::<Vec<_>>().join(" + "));
    }
    assert_eq!(labels, ["submit", "heartbeat + 4 GB", "start the master", "allocate 3", "heartbeat + 4 GB"]);
    let travel = &session.cluster().travels[1];
    assert_eq!((&travel.from, &travel.to), (&Spot::Queue("root.sales".into()), &Spot::Node("n3".into())));
    session.send(Command::StepBack(Lines::OfCluster));
    assert_eq!(session.cluster().travels[0].label, "allocate 3");
}

#[test]
fn a_node_and_a_master_can_be_asked_for_their_next_call() {
    let mut session = Session::open("example=small-cluster&view=cluster&at=4s");
    session.send(session.cluster().nodes[0].1.clone().unwrap());
    assert!(session.caption().text.starts_with("n1 sends its heartbeat"), "{:?}", session.caption());
    session.send(session.cluster().masters[0].action.clone().unwrap().command);
    assert!(session.caption().text.starts_with("report’s master calls allocate"), "{:?}", session.caption());
    assert_eq!(session.cluster().queues[0].figures, "16 GB, 4 GB of it borrowed");
}

#[test]
fn a_silent_node_counts_down() {
    let session = Session::open("lesson=failures&step=4");
    assert_eq!(session.cluster().nodes[0].0.countdown.as_ref().unwrap().0, "lost in 6s");
}

#[test]
fn stepping_over_passes_what_is_called_and_stepping_out_leaves_the_method() {
    let at_update = || {
        let mut session = Session::open("example=small-cluster&view=code");
        let cue = Cue { frame: Some("CapacityScheduler.nodeUpdate".into()), ..Cue::default() };
        session.send(Command::RunUntil(Box::new(cue)));
        session
    };
    let (mut into, mut over) = (at_update(), at_update());
    let update = into.stack();
    into.send(Command::Stride(Stride::Into));
    assert!(into.stack().starts_with(&update) && into.stack().len() > update.len());
    over.send(Command::Stride(Stride::Over));
    assert_eq!(over.code().thread.as_ref().unwrap().0, "RM Event dispatcher");
    let offer = into.stack();
    into.send(Command::Stride(Stride::Out(offer.len() - 1)));
    assert!(!into.stack().starts_with(&offer), "{:?}", into.stack());
    assert!(into.code().frames.iter().all(|frame| frame.url.is_some() && !frame.sentence.is_empty()));
}

#[test]
fn a_move_is_drawn_from_its_true_senders() {
    let mut session = Session::open("lesson=moving&step=4");
    session.send(Command::ShowLogRows(5000));
    let Picture::Sequence(view) = session.picture() else { panic!("another picture is shown") };
    let arrow = |label: &str| {
        let row = view.rows.iter().rfind(|row| row.label == label).unwrap_or_else(|| panic!("no {label}"));
        [row.from, row.to].map(|lane| view.lanes[lane].0.as_str())
    };
    assert_eq!(arrow("moveApplicationAcrossQueue"), ["ClientRMService", "RMAppManager"]);
    assert_eq!(arrow("updateAppDataToStateStore"), ["RMAppManager", "RMStateStore"]);
    assert_eq!(arrow("APP_ACCEPTED → ACCEPTED"), ["AbstractYarnScheduler", "RMAppImpl"]);
    assert!((0..view.lanes.len()).all(|lane| view.rows.iter().any(|row| row.from == lane || row.to == lane)));
}

#[test]
fn a_reload_keeps_her_answer_and_her_edit() {
    let mut session = Session::open("lesson=limits");
    session.send(Command::Answer(2));
    assert_eq!(Session::open(session.kept_link()).lesson().question.as_ref().unwrap().chosen, Some(2));
    session.send(Command::GoToStep(2));
    assert_eq!(session.lesson().controls[0].label, "Edit root.adhoc…");
    session.send(Command::SolveGoal);
    session.send(seek("5s"));
    let reloaded = Session::open(session.kept_link());
    assert_eq!((reloaded.lesson(), &reloaded.state), (session.lesson(), &session.state));
    assert!(reloaded.lesson().goal.as_ref().unwrap().verdicts.as_ref().unwrap()[0].is_met);
}

#[test]
fn run_until_says_when_nothing_has_matched() {
    let mut session = Session::open("example=small-cluster");
    session.send(Command::RunUntil(Box::new(Cue { fact: Some(FactKind::PreemptionKilled), ..Cue::default() })));
    assert_eq!(session.caption().label, "not found");
}

#[test]
fn a_debuggers_step_goes_on_from_the_line_on_display() {
    let mut session = Session::open("example=small-cluster&view=code");
    session.send(Command::Stride(Stride::Next(Lines::OfCluster)));
    session.send(Command::Stride(Stride::Heartbeat));
    let shown = |session: &Session| session.controller.page.playback.shown().unwrap().position;
    let before = shown(&session);
    assert!(before < session.controller.page.playback.position());
    session.send(Command::Stride(Stride::Into));
    session.send(Command::StepBack(Lines::All));
    assert_eq!(shown(&session), before);
    session.send(Command::Stride(Stride::Into));
    assert_eq!((shown(&session).time, shown(&session).call), (before.time, before.call));
}
