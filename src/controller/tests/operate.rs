//! The operator's tables.

use super::*;
use crate::controller::forms::{Control, FormKind};
use crate::controller::views::operate::{OperateContent, TableView};
use crate::playback::OperateTab;
use crate::scenario::{ActionKind, AppSpec};

const RACKS: &str = "version = 1
    nodes = [{ count = 2, rack = '/b', names = ['w10', 'w9'] }, { count = 2, rack = '/a' }]
    config.set = { 'fair.root.p.x.maxRunningApps' = 1, 'fair.root.p.y.weight' = 2 }
    apps = [{ name = 'job', queue = 'p.x', count = 3, stages = [{ count = 2, duration = '1m' }] }]";

fn operate(scenario: &str) -> Session {
    let mut session = Session::with_scenario(scenario);
    session.send(Command::ShowTab(Pane::Operate));
    session
}

impl Session {
    fn table(&self) -> &TableView {
        let Picture::Operate(view) = self.picture() else { panic!("Operate is not on screen") };
        let OperateContent::Table(table) = &view.content else { panic!("no table is on screen") };
        table
    }

    fn rows_after(&mut self, command: TableCommand) -> Vec<String> {
        self.send(Command::Operate(command));
        self.table().rows.iter().map(|row| row.name.to_string()).collect()
    }
}

#[test]
fn the_longest_wait_comes_first_and_leads_to_its_reason() {
    let mut session = operate(RACKS);
    assert_eq!(session.rows_after(TableCommand::Show(OperateTab::Applications)), ["job-3", "job-2", "job-1"]);
    assert_eq!(session.rows_after(TableCommand::Filter("LIMIT on running".into())), ["job-3", "job-2"]);
    session.send(Command::GoToWait("job-3".into()));
    let Block::Callout { text, .. } = &session.inspector()[1] else { panic!("the reason is not at the top") };
    assert!(text.contains("maxRunningApps"), "{text}");
    assert!(matches!(&session.inspector()[2], Block::Section { heading, .. } if heading.starts_with("Fixes")));

    session.send(Command::OpenForm(FormKind::Ticket("job-3".into())));
    session.send(Command::Download(Download::FromForm("report.md".into())));
    let Some(Effect::Download { text, .. }) = session.effects.iter().find(|it| matches!(it, Effect::Download { .. }))
    else {
        panic!()
    };
    assert!(text.contains("- fair.root.p.x.maxRunningApps = 1\n+ fair.root.p.x.maxRunningApps = 3"), "{text}");
}

#[test]
fn a_column_sorts_one_way_then_the_other_then_as_at_first() {
    let mut session = operate(RACKS);
    assert_eq!(session.rows_after(TableCommand::Show(OperateTab::Nodes)), ["n3", "n4", "w10", "w9"]);
    let orders = [(); 3].map(|()| session.rows_after(TableCommand::Sort("Node Address".into())).join(" "));
    assert_eq!(orders, ["n3 n4 w9 w10", "w10 w9 n4 n3", "n3 n4 w10 w9"]);
    assert_eq!(session.rows_after(TableCommand::Show(OperateTab::Scheduler))[..3], ["root", "p", "x"]);
    assert_eq!(session.rows_after(TableCommand::Filter("p.".into())), ["root.p.x", "root.p.y"]);
    assert_eq!(Session::open(session.kept_link()).table().headings[0].name, "Queue");
}

#[test]
fn one_action_applies_to_all_ticked_nodes_and_is_undone_at_once() {
    let mut session = operate(RACKS);
    session.send(seek("10s"));
    let steps = [TableCommand::Show(OperateTab::Nodes), TableCommand::Filter("/b".into()), TableCommand::TickAll(true)];
    steps.into_iter().for_each(|step| session.send(Command::Operate(step)));
    session.send(Command::Operate(TableCommand::ActOnTicked(NodeAction::Remove)));
    assert_eq!(session.rows_after(TableCommand::Filter("shutdown".into())), ["w10", "w9"]);
    session.send(Command::Undo);
    assert_eq!(session.table().count, "2 nodes ticked");
    assert!(session.table().rows.is_empty());
}

#[test]
fn a_long_table_shows_a_page_and_searches_all() {
    let queues: String = (1..=300).map(|number| format!("'fair.root.q{number}.weight' = 1\n")).collect();
    let mut session = operate(&format!("version = 1\napps = [{{ count = 2000, at = '8d' }}]\n[config.set]\n{queues}"));
    assert_eq!(session.table().rows.len(), 100);
    assert_eq!(session.rows_after(TableCommand::ShowMore).len(), 200);
    assert_eq!(session.rows_after(TableCommand::Filter("app-1999".into())), ["app-1999"]);
    assert_eq!(session.rows_after(TableCommand::Filter("app-19".into())), ["app-19"]);
    session.send(Command::Operate(TableCommand::Show(OperateTab::Scheduler)));
    assert_eq!(session.rows_after(TableCommand::Filter("q300".into())), ["root.q300"]);
}

#[test]
fn a_job_that_was_submitted_later_stays_listed_before_its_time() {
    let mut session = operate(RACKS);
    session.send(seek("30s"));
    session.send(Command::Act(ActionKind::Submit(Box::new(AppSpec { name: "later".into(), ..AppSpec::default() }))));
    session.send(seek("5s"));
    assert_eq!(session.rows_after(TableCommand::Filter("to come".into())), ["later"]);
    session.send(select("app:later"));
    assert!(matches!(&session.inspector()[0], Block::Title { name, state: None, .. } if name == "later"));
}

#[test]
fn a_move_is_offered_only_to_other_leaves() {
    let mut session = operate(RACKS);
    session.send(seek("10s"));
    session.send(Command::OpenForm(FormKind::Move("job-1".into())));
    let form = session.region(|region| if let Region::Form(view) = region { view.as_ref() } else { None });
    let Some(Control::Select(options)) = form.sheet.fields().map(|field| &field.control).next() else { panic!() };
    assert_eq!(Vec::from_iter(options.iter().map(|(_, label)| &**label)), ["root.p.y", "Another…"]);
}

#[test]
fn the_charts_zoom_in_on_the_present_and_out_to_the_whole_run() {
    let mut session = operate(RACKS);
    session.send(seek("100s"));
    session.send(Command::ShowTab(Pane::Charts));
    let mut press = |label: &str| {
        let charts =
            |session: &Session| if let Picture::Charts(view) = session.picture() { view.clone() } else { panic!() };
        session.send(charts(&session).zoom.into_iter().find(|button| button.label == label).unwrap().command);
        let view = charts(&session);
        (view.axis.start / 1000, view.axis.end / 1000, view.apps.len())
    };
    let (near, whole) = (press("Zoom in"), press("Zoom out"));
    assert!(near.0.midpoint(near.1).abs_diff(100) <= 1 && near.1 - near.0 <= whole.1 / 3 + 1, "{near:?} of {whole:?}");
    assert_eq!((near.2, whole.0, whole.2), (2, 0, 3));
}
