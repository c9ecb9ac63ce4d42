//! Hadoop's own words on the page.

use super::{Session, seek, select};
use crate::controller::forms::{Control, FormKind};
use crate::controller::views::{LogView, Region};
use crate::controller::{Command, Download, Effect, LogFilter};
use crate::trace::Weight;

const SECOND: &str = "application_1700000000000_0002";

/// The second master waits for the AM limit.
fn session() -> Session {
    let mut session = Session::with_scenario(
        "version = 1\nnodes = [{}]\napps = [{ name = 'job', count = 2, stages = [{ duration = '1m' }] }]",
    );
    session.send(seek("5s"));
    session
}

fn hadoops_log(session: &mut Session, text: &str) -> LogView {
    let filter = LogFilter { text: text.into(), least: Weight::Detail, only_selected: false, is_hadoops: true };
    session.send(Command::FilterLog(filter));
    session.region(|region| if let Region::Log(view) = region { view.as_ref() } else { None }).clone()
}

#[test]
fn the_log_shows_filters_and_saves_hadoops_lines() {
    let mut session = session();
    let rows = hadoops_log(&mut session, "").rows;
    let keys: std::collections::BTreeSet<_> = rows.iter().map(|row| (row.moment.to_string(), row.number)).collect();
    assert_eq!(keys.len(), rows.len());

    session.send(Command::Download(Download::Log));
    let Some(Effect::Download { text, .. }) = session.effects.iter().rfind(|it| matches!(it, Effect::Download { .. }))
    else {
        panic!("nothing was saved")
    };
    assert!(text.starts_with("2023-11-14 22:13:20,000 INFO org.apache.hadoop.yarn."), "{text}");
    assert!(rows.len() > 20);
    assert!(text.lines().rev().zip(rows.iter().rev()).all(|(line, row)| line.ends_with(&row.text)), "{text}");

    let found = hadoops_log(&mut session, "rmauditlogger register").rows;
    assert_eq!(found.iter().map(|row| row.name.as_str()).collect::<Vec<_>>(), ["INFO RMAuditLogger"]);
}

#[test]
fn a_wait_has_its_diagnostics_and_a_refused_move_its_command_and_exception() {
    let mut session = session();
    session.send(select("app:job-2"));
    assert!(format!("{:?}", session.inspector()).contains("AM resource limit exceeded.  Details"));

    session.send(Command::OpenForm(FormKind::Move("job-2".into())));
    session.send(Command::Type("queue".into(), "root".into()));
    let command = format!("yarn application -movetoqueue {SECOND} -queue root");
    let form = session.region(|region| if let Region::Form(view) = region { view.as_ref() } else { None });
    assert!(form.sheet.fields().any(|field| field.control == Control::Listing(command.clone())));

    session.send(Command::SubmitForm);
    let notice = session.region(|region| if let Region::Notice(view) = region { view.as_ref() } else { None });
    assert_eq!(notice.details, [format!("On a real cluster: `{command}`")]);

    session.send(seek("6s"));
    let exception = "YarnException: The specified Queue: root is not a Leaf Queue.";
    assert!(format!("{:?}", session.inspector()).contains(exception));
    session.send(Command::Select(None));
    let overview = format!("{:?}", session.inspector());
    assert!(overview.contains(exception) && overview.contains(&command), "{overview}");
}
