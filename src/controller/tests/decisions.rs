//! The Decision view shows the numbers that the engine has decided by.

use std::sync::Arc;

use super::*;
use crate::controller::examples::EXAMPLES;
use crate::controller::views::{DecisionRow, DecisionView, RowKind};
use crate::model::{Check, Resource, Schedulable, SchedulingStep, Standing};
use crate::playback::Cue;
use crate::scenario::is_within;
use crate::sim::World;
use crate::text::Words;
use crate::trace::{Fact, FactKind, Record};

impl Session {
    fn decision(&self) -> &DecisionView {
        let Picture::Decision(view) = self.picture() else { panic!("another picture is shown") };
        view
    }

    fn rows(&self, kind: RowKind) -> Vec<&DecisionRow> {
        self.decision().rows.iter().filter(|row| row.kind == kind).collect()
    }
}

/// What the scheduler's books said before a placement: what they say after its step, less what `later` has changed.
struct Books<'a> {
    world: &'a World,
    /// The placement, and the rest of its step.
    later: Vec<&'a Record>,
}

impl Books<'_> {
    /// Of the containers that are assigned from here on, the memory of those that `counts`.
    fn assigned(&self, counts: impl Fn(&Record) -> bool) -> i64 {
        let is_assigned = |record: &&&Record| matches!(record.fact, Fact::Allocated { .. }) && counts(record);
        self.later.iter().filter(is_assigned).filter_map(|record| record.fact.size()).map(|size| size.memory()).sum()
    }

    /// Capacity counts a reservation as used, and each partition by itself.
    fn used_by_queue(&self, path: &str) -> Option<i64> {
        let (world, node) = (self.world, self.later[0].node?);
        let scheduler = &world.rm.scheduler;
        if self.later.iter().any(|record| matches!(record.fact, Fact::Reserved { .. } | Fact::Unreserved { .. })) {
            return None;
        }
        let queues = scheduler.policy().queues_in(&scheduler.cluster, scheduler.cluster.label_of(node));
        let used = queues.iter().find(|queue| *queue.path == *path).expect("the queue exists").used;
        let queue_of = |record: &Record| scheduler.policy().path_of(scheduler.cluster.apps[&record.app.unwrap()].queue);
        Some(used.memory() - self.assigned(|record| is_within(&queue_of(record), path)))
    }

    fn free(&self) -> i64 {
        let node = self.later[0].node.unwrap();
        self.world.rm.scheduler.cluster.nodes[&node].free().memory() + self.assigned(|_| true)
    }
}

/// Checks the placement that is on display, and returns how many of its figures were recounted.
fn check_placement(page: &Page) -> usize {
    let (playback, words) = (&page.playback, Words::new(page.world()));
    let shown = playback.shown().unwrap();
    let Fact::Allocated { container, size, .. } = shown.record.fact else { panic!("no placement") };
    let before = playback.lines_of_call(shown).rev().skip(1).map(|logged| &logged.record);
    let round: Vec<_> =
        before.take_while(|record| !record.begins_round() && !matches!(record.fact, Fact::Allocated { .. })).collect();
    let later = [shown].into_iter().chain(playback.unshown_lines()).map(|logged| &logged.record).collect();
    let books = Books { world: page.world(), later };
    let Picture::Decision(view) = crate::controller::views::picture(page) else { panic!("another picture") };
    if view.board.is_some() {
        return 0;
    }
    let outcome = view.rows.iter().find(|row| row.is_current).expect("the placement is drawn");
    assert!(outcome.text.contains(&words.amount(size)) && outcome.text.ends_with(&container.to_string()), "{view:?}");
    let mut recounted = 0;
    let mut expect_row = |drawn: String, told: Resource, booked: Option<i64>| {
        assert!(view.rows.iter().any(|row| row.text.starts_with(&drawn)), "{drawn} is not in {view:?}");
        assert!(booked.is_none_or(|booked| booked == told.memory()), "{drawn}, but the books have {booked:?}");
        recounted += usize::from(booked.is_some());
    };
    for record in round.iter().filter(|record| record.app.is_none_or(|app| app == container.app())) {
        let Fact::Scheduling { step, .. } = &record.fact else { continue };
        match step {
            SchedulingStep::Checked(check @ Check::Room { need, free, fits }) => {
                assert!(*fits && *need == size);
                expect_row(words.check_figures(check), *free, Some(books.free()));
            }
            SchedulingStep::Checked(
                check @ (Check::QueueMax { queue, used, .. } | Check::MaxResources { queue, used, .. }),
            ) => {
                expect_row(words.check_figures(check), *used, books.used_by_queue(queue));
            }
            SchedulingStep::Checked(check @ Check::UserLimit { used, limit, .. }) => {
                let reserves = !page.world().rm.scheduler.cluster.apps[&container.app()].attempt.reserved.is_empty();
                let gives_up = books.later.iter().any(|record| matches!(record.fact, Fact::Unreserved { .. }));
                assert!(used.memory() <= limit.memory() || reserves || gives_up, "{check:?}");
                expect_row(words.check_figures(check), *used, None);
            }
            SchedulingStep::Sorted(order) => {
                let first = &order.candidates[0];
                let booked = if let Schedulable::Queue(path) = &first.who { books.used_by_queue(path) } else { None };
                expect_row(words.standing(first, order.rule), first.used, booked);
                let shares = order.candidates.iter().filter_map(|candidate| match candidate.standing {
                    Standing::Capacity { used_capacity, guaranteed, .. } if !guaranteed.is_zero() => {
                        Some(used_capacity)
                    }
                    _ => None,
                });
                assert!(order.rule != crate::model::OrderRule::Utilization || shares.is_sorted(), "{order:?}");
            }
            _ => {}
        }
    }
    recounted
}

#[test]
fn every_placement_in_the_examples_is_drawn_with_the_numbers_in_the_books() {
    let (mut placements, mut recounted) = (0, 0);
    for example in EXAMPLES.iter().flat_map(|(_, examples)| *examples) {
        let mut page = Page::new(Setup::default());
        let plan = Plan::new(examples::find(example.name).unwrap()).unwrap();
        page.playback.start_again(Arc::new(plan));
        page.tab = Pane::Decision;
        page.playback.work(0.0, &|| true);
        let mut left = page.playback.survey.world.summary(crate::sim::Stop::Time).containers;
        while left > 0 {
            page.playback.run_until(Cue { fact: Some(FactKind::Allocated), ..Cue::default() });
            page.playback.travel(&|| true);
            if page.playback.stopped.is_some() {
                break;
            }
            recounted += check_placement(&page);
            placements += 1;
            left -= 1;
        }
    }
    println!("{placements} placements, {recounted} figures recounted");
    assert!(placements > 1000 && recounted > 2 * placements);
}

#[test]
fn the_search_stops_at_the_first_queue_that_takes_the_node() {
    let session = Session::open("example=small-cluster&view=decision&at=22400ms");
    let labels = |kind| session.rows(kind).iter().map(|row| row.label.clone()).collect::<Vec<_>>();
    assert_eq!(session.decision().title, "n3’s heartbeat: who gets its free 4 GB?");
    assert_eq!(labels(RowKind::Winner), ["1. research", "1. model"]);
    assert_eq!(labels(RowKind::NotReached), ["2. sales"]);
    assert_eq!(session.rows(RowKind::NotReached)[0].text, "100%: uses 12 GB, guaranteed 12 GB");
    assert_eq!(session.rows(RowKind::Remark)[0].text, "the node is full");
}

#[test]
fn it_steps_and_shows_nothing_ahead_of_its_line() {
    let mut session = Session::open("example=small-cluster&view=decision");
    let mut seen = Vec::new();
    while session.rows(RowKind::Outcome).iter().all(|row| !row.text.starts_with("gets")) {
        session.send(Command::Stride(Stride::Next(Lines::OfDecisions)));
        let current: Vec<_> = session.decision().rows.iter().filter(|row| row.is_current).collect();
        seen.extend(current.iter().map(|row| row.label.clone()));
    }
    let search = ["queue’s maximum", "order", "1. sales", "queue’s maximum", "order", "user limit", "queue’s headroom"];
    assert!(seen.windows(search.len()).any(|labels| labels == search), "{seen:?}");
    assert!(seen.contains(&"queue is a leaf".into()) && seen.contains(&"masters’ limit".into()), "{seen:?}");
}

#[test]
fn thirty_queues_take_few_rows() {
    let names: Vec<_> = (1..=30).map(|number| format!("q{number}")).collect();
    let weights = names.iter().map(|name| format!("'fair.root.{name}.weight' = 1\n"));
    let apps = names
        .iter()
        .map(|name| format!("{{ name = '{name}', queue = '{name}', stages = [{{ count = 9, duration = '9s' }}] }},"));
    let (weights, apps): (String, String) = (weights.collect(), apps.collect());
    let mut session = Session::with_scenario(&format!(
        "version = 1\nnodes = [{{ count = 30 }}]\napps = [{apps}]\n[config.set]\n{weights}"
    ));
    session.send(Command::ShowTab(Pane::Decision));
    session.send(Command::RunUntil(Box::new(Cue { container: "5.1.1".parse().ok(), ..Cue::default() })));
    assert!(session.decision().rows.len() < 16, "{:?}", session.decision());
    assert!(session.rows(RowKind::NotReached).last().unwrap().label.ends_with(" others"));
}

#[test]
fn the_board_shows_each_visit_and_the_temporary_tags() {
    let session = Session::open("lesson=source-allocate&step=6");
    let board = session.decision().board.as_ref().unwrap();
    assert!(board.nodes.iter().all(|node| node.tags == [("region".into(), true)]), "{board:?}");
    let suits = |row: usize| board.rows[row].visits.iter().flatten().filter(|visit| visit.suits).count();
    assert_eq!((board.rows.len(), suits(0), suits(1)), (2, 3, 0));
}
