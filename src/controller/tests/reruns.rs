//! Fixes, comparisons and sweeps, which go through the pool.

use std::sync::Arc;

use super::*;
use crate::controller::forms::FormKind;
use crate::controller::jobs::JobNews;
use crate::controller::page::RUN_LIMITS;
use crate::controller::views::CompareView;
use crate::whatif::{Comparison, export};

const STUCK: &str = "example=am-limit-blocks-second-app&at=2m";

impl Session {
    fn compare_view(&self) -> &CompareView {
        let Picture::Compare(view) = self.picture() else { panic!("another tab is shown") };
        view
    }

    fn fixes(&self) -> &[Block] {
        let section = self.inspector().iter().find_map(|block| match block {
            Block::Section { blocks, .. } if matches!(blocks[0], Block::Fixes(_)) => Some(blocks),
            _ => None,
        });
        section.expect("fixes are sought")
    }

    fn sweep(&mut self, values: &str) {
        self.send(Command::ShowTab(Pane::Compare));
        self.send(Command::OpenForm(FormKind::Sweep));
        self.send(Command::Type("values".into(), values.into()));
        self.send(Command::SubmitForm);
    }

    fn downloaded(&mut self, download: Download) -> String {
        self.send(Command::Download(download));
        let text = self.effects.iter().rev().find_map(|effect| match effect {
            Effect::Download { text, .. } => Some(text.clone()),
            _ => None,
        });
        text.expect("there is a file")
    }
}

#[test]
fn a_fix_from_the_pool_ends_the_wait() {
    let mut session = Session::open(STUCK);
    assert_eq!(session.state["apps"][1]["state"], "ACCEPTED");
    session.send(select("app:second"));
    assert!(matches!(session.fixes(), [Block::Fixes(fixes), _] if fixes[0].xml.is_some()));
    session.send(Command::ApplyFix(0));
    assert_eq!((&session.state["time_ms"], &session.state["apps"][1]["state"]), (&120_000.into(), &"RUNNING".into()));
}

#[test]
fn a_job_is_cancelled_when_nobody_waits_for_it() {
    let mut session = Session::open(STUCK);
    session.is_pool_working = false;
    for cancel in [Command::Select(None), Command::SearchForFixes(false)] {
        session.send(select("app:second"));
        assert_eq!(session.jobs.len(), 1);
        session.send(cancel);
        assert_eq!(session.jobs.len(), 0);
    }
    session.sweep("0.1..0.5");
    assert!(matches!(session.compare_view(), CompareView::Working(_)) && !session.jobs.is_empty());
    session.send(Command::CancelWhatIf);
    assert_eq!(session.jobs.len(), 0);
}

#[test]
fn a_comparison_has_the_figures_that_one_thread_gets() {
    let mut session = Session::open("example=first-look");
    session.send(Command::TryScheduler("fair".into()));
    session.send(Command::ShowTab(Pane::Compare));
    let page = &session.controller.page;
    let (a, b) = (page.what_if.baseline.clone().unwrap(), Arc::clone(&page.world().plan));
    let mut alone = Comparison::new(a, vec![b], RUN_LIMITS);
    alone.work(|| true);
    let expected = export::comparison_csv(&alone.result().unwrap().unwrap(), &["A", "B"]);
    assert_eq!(session.downloaded(Download::Comparison), expected);
    assert_eq!(session.most_jobs, 3, "one more than there are threads");
}

#[test]
fn a_run_that_fails_in_the_pool_is_made_by_the_controller() {
    let mut pooled = Session::open(STUCK);
    pooled.sweep("0.1,lots,0.5");
    let mut failing = Session::open(STUCK);
    failing.is_pool_working = false;
    failing.sweep("0.1,lots,0.5");
    while let Some((id, _)) = failing.jobs.pop() {
        failing.controller.handle(Request::Job { id, news: JobNews { is_done: true, progress: 1.0, result: None } });
        while failing.turn() {}
    }
    let CompareView::Sweep(view) = failing.compare_view() else { panic!("the sweep has not ended") };
    assert_eq!(view.rows.iter().map(|row| row.figures.is_ok()).collect::<Vec<_>>(), [true, false, true]);
    assert_eq!(failing.downloaded(Download::Sweep), pooled.downloaded(Download::Sweep));
}
