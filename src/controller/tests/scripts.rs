//! What the element's methods do, and when the page is told.

use super::*;
use crate::storage::Ownership;

#[test]
fn a_call_that_makes_no_sense_is_refused_and_changes_nothing() {
    let mut session = Session::open("example=fifo&at=5s");
    let before = session.state.clone();
    let files = vec![("bad.toml".into(), "version = 1\nnodes = 3".into())];
    let calls = [
        (ScriptCall::Step("leap".into()), "`leap` is not one of"),
        (ScriptCall::Seek("soon".into()), "`soon` is not a length of time"),
        (ScriptCall::Select(Some("etl".into())), "`etl` selects nothing"),
        (ScriptCall::Open { source: "load".into(), fragment: String::new(), files, is_first: false }, "bad.toml:2"),
    ];
    for (call, cause) in calls {
        assert!(session.call(call).unwrap_err().starts_with(cause), "{cause}");
        assert_eq!(session.state, before);
    }
}

#[test]
fn a_listener_hears_what_is_stepped_through_but_not_the_way_to_a_moment() {
    let mut session = Session::open("example=first-look");
    session.controller.handle(Request::Listen);
    session.call(ScriptCall::Step("event".into())).unwrap();
    session.call(ScriptCall::Step("event".into())).unwrap();
    session.call(ScriptCall::Seek("30s".into())).unwrap();
    assert_eq!(session.events.iter().map(|event| &*event.name).collect::<Vec<_>>(), ["submitApplication", "START"]);
    session.call(ScriptCall::Seek(session.events[1].moment.clone())).unwrap();
    assert_eq!(session.state["event"]["name"], "START");
}

#[test]
fn steps_that_are_asked_for_during_a_seek_follow_it() {
    let mut patient = Session::open("example=busy-day");
    let mut hasty = Session::open("example=busy-day");
    for command in
        [seek("2h"), Command::Stride(Stride::Second), Command::Stride(Stride::Heartbeat), Command::StepBack(Lines::All)]
    {
        patient.send(command.clone());
        hasty.controller.handle(Request::User(command));
    }
    while hasty.turn() {}
    assert_eq!(hasty.state, patient.state);
}

#[test]
fn no_update_is_sent_while_the_page_is_drawing_the_last() {
    let mut session = Session::open("example=first-look");
    let clock = || session.now.replace(session.now.get() + TICK);
    let mut step = |request| {
        session.controller.handle(request);
        session.controller.work(&clock).update.map(|update| update.page.commands_done)
    };
    let event = || Request::User(Command::Stride(Stride::Event));
    assert_eq!([step(event()), step(event()), step(event()), step(Request::Drawn)], [Some(1), None, None, Some(3)]);
}

#[test]
fn an_element_out_of_sight_does_not_play() {
    let mut session = Session::open("example=first-look");
    session.controller.handle(Request::SetVisible(false));
    session.send(Command::Play);
    assert_eq!((&session.state["playing"], &session.state["time_ms"]), (&true.into(), &0.into()));
    session.controller.handle(Request::SetVisible(true));
    while session.turn() {}
    assert_eq!(session.state["ended"], true);
}

#[test]
fn an_example_is_stored_only_once_the_user_has_changed_it() {
    let mut session = Session::open("example=fifo");
    assert_eq!(session.effects, []);
    let mut ownership_after = |command| {
        session.send(command);
        let Some(Effect::Keep(work)) = session.effects.pop() else { panic!("nothing is kept") };
        work.ownership
    };
    assert_eq!(ownership_after(Command::Stride(Stride::Second)), Ownership::Borrowed);
    assert_eq!(ownership_after(Command::TryScheduler("fair".into())), Ownership::Changed);
    assert_eq!(ownership_after(Command::Undo), Ownership::Changed);
}
