//! The decisions that are a list: an admission, a move, a commit of proposals, and a round of preemption.

use super::{DecisionRow, DecisionView, RowKind};
use crate::controller::page::Page;
use crate::model::{CheckStage, IdealShare, MoveStep, PreemptionStep, SchedulingStep};
use crate::playback::Logged;
use crate::trace::{DecisionKind, Fact};

/// How many lines are listed, around the one on display.
const MAX_LINES: usize = 60;

pub(super) fn checklist(page: &Page, kind: DecisionKind, lines: &[&Logged]) -> DecisionView {
    let app = lines.iter().find_map(|logged| logged.record.app).map(|app| page.words().app(app)).unwrap_or_default();
    let has_checks = lines.iter().any(|logged| matches!(logged.record.fact, Fact::AppCheck(_)));
    let title = match kind {
        DecisionKind::Admission if has_checks => format!("Does the queue take {app}?"),
        DecisionKind::Admission => "Whose master may start?".into(),
        DecisionKind::Move => format!("May {app} move?"),
        _ => "Preemption: who has too much, and which containers go?".into(),
    };
    DecisionView { title, rows: rows(page, lines), ..DecisionView::default() }
}

pub(super) fn commit(page: &Page, lines: &[&Logged]) -> DecisionView {
    let title = "The committer: which proposals still hold?".into();
    DecisionView { title, rows: rows(page, lines), ..DecisionView::default() }
}

pub(super) fn rows(page: &Page, lines: &[&Logged]) -> Vec<DecisionRow> {
    let shown = lines.iter().position(|logged| Some(logged.position) == page.playback.cursor().shown);
    let start = shown.unwrap_or(0).saturating_sub(MAX_LINES / 2);
    let mut rows = Vec::new();
    let mut stage: Option<CheckStage> = None;
    for logged in lines.iter().skip(start).take(MAX_LINES) {
        match &logged.record.fact {
            Fact::AppCheck(check) if check.stage.is_of_move() && stage.replace(check.stage) != Some(check.stage) => {
                rows.push(DecisionRow::new(RowKind::Heading, check.stage.title(), ""));
            }
            Fact::Preemption(PreemptionStep::IdealShares(shares)) => {
                rows.push(DecisionRow::new(RowKind::Heading, "Ideal shares", "").of_line(page, logged));
                let in_use = shares.iter().filter(|share| share.used.memory() > 0 || share.ideal.memory() > 0);
                rows.extend(in_use.take(MAX_LINES).map(|share| ideal_share(page, share)));
                rows.push(DecisionRow::new(RowKind::Heading, "What is taken", ""));
                continue;
            }
            _ => {}
        }
        rows.push(row(page, &logged.record.fact).of_line(page, logged));
    }
    if let Some(more) = super::super::left_out(lines.len(), MAX_LINES, "line") {
        rows.push(DecisionRow::new(RowKind::Remark, "", more));
    }
    rows
}

fn row(page: &Page, fact: &Fact) -> DecisionRow {
    let words = page.words();
    let kind = match fact {
        Fact::AppCheck(check) => {
            let kind = if check.passed { RowKind::Passed } else { RowKind::Failed };
            let text = if check.passed { words.figures(&check.condition) } else { words.fact(fact) };
            return DecisionRow::new(kind, check.condition.label(), text);
        }
        Fact::Scheduling { step: SchedulingStep::Checked(check), .. } => {
            return DecisionRow::new(RowKind::Passed, check.label(), words.check_figures(check));
        }
        Fact::Blocked { limit, .. } => return DecisionRow::new(RowKind::Failed, limit.limit.label(), words.fact(fact)),
        &Fact::Committing { app, node, size, is_reservation, .. } => {
            let (verb, size) = (if is_reservation { "reserve" } else { "assign" }, words.amount(size));
            let text = format!("{verb} {size} on {} for {}", words.place(node), words.app(app));
            return DecisionRow::new(RowKind::Heading, "Proposal", text);
        }
        Fact::Move(_, MoveStep::RolledBack { .. }) => RowKind::Failed,
        Fact::Admitted { .. }
        | Fact::Activated { .. }
        | Fact::Allocated { .. }
        | Fact::Reserved { .. }
        | Fact::Move(_, MoveStep::Moved { .. })
        | Fact::Preemption(PreemptionStep::Chosen(_) | PreemptionStep::Killed(_)) => RowKind::Outcome,
        _ => RowKind::Remark,
    };
    DecisionRow::new(kind, "", words.fact(fact))
}

fn ideal_share(page: &Page, share: &IdealShare) -> DecisionRow {
    let words = page.words();
    let [used, ideal] = [share.used, share.ideal].map(|size| words.amount(size));
    let text = format!("uses {used}{}, and ideally {ideal}", words.on_partition(share.partition));
    let gauge = (share.ideal.memory() > 0).then(|| share.used.memory() as f32 / share.ideal.memory() as f32);
    DecisionRow { gauge, ..DecisionRow::new(RowKind::Tried, &*share.queue, text) }
}
