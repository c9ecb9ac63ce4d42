//! The search of a heartbeat or a pass as a tree: who was offered the node in which order, each check, and where the search stopped.

use super::{DecisionRow, DecisionView, RowKind};
use crate::controller::page::Page;
use crate::controller::views::Colour;
use crate::model::{AppId, Candidate, Check, Limit, Order, Schedulable, SchedulingStep, Standing, Text, units};
use crate::playback::Logged;
use crate::rm::Call;
use crate::trace::Fact;

/// How many of a heartbeat's other containers are listed on each side of the one that is drawn.
const NEARBY_ROUNDS: usize = 3;
/// Of siblings that were not reached, and of those that have declined, so many are drawn in full.
const FEW_SIBLINGS: usize = 3;
/// How many applications are drawn that no order has listed.
const MAX_UNLISTED: usize = 20;

/// A queue or an application in the tree.
struct Branch {
    who: Option<Schedulable>,
    head: DecisionRow,
    /// Its checks and its order, as they came.
    rows: Vec<DecisionRow>,
    /// By their places in [`Tree::branches`].
    children: Vec<usize>,
    has_more: bool,
}

/// The search for one container.
struct Tree<'a> {
    page: &'a Page,
    /// The first is the root.
    branches: Vec<Branch>,
    /// The queue whose order was told last.
    latest_sorted: usize,
    unlisted: usize,
}

/// `anchor` is among `lines`, and tells which of the heartbeat's containers to draw.
pub(super) fn heartbeat(page: &Page, lines: &[&Logged], anchor: &Logged) -> DecisionView {
    let rounds: Vec<_> = lines.chunk_by(|_, next| !next.record.begins_round()).collect();
    let drawn = rounds.iter().rposition(|round| round[0].position <= anchor.position).unwrap_or(0);
    let mut rows = Vec::new();
    for (number, round) in rounds.iter().enumerate().filter(|(number, _)| number.abs_diff(drawn) <= NEARBY_ROUNDS) {
        if rounds.len() > 1 {
            rows.push(summary(page, number, round));
        }
        if number == drawn {
            rows.extend(Tree::of(page, round).into_rows());
        }
    }
    rows.extend(lines.iter().find_map(|logged| match logged.record.fact {
        Fact::Scheduling { step: SchedulingStep::Stopped(why), .. } => {
            Some(DecisionRow::new(RowKind::Remark, "No more", page.words().last_round(why)).of_line(page, logged))
        }
        _ => None,
    }));
    if rows.iter().any(|row| row.kind == RowKind::Outcome) {
        rows.push(DecisionRow::new(RowKind::Remark, "", "The figures above are from just before this container."));
    }
    let node = anchor.record.node.map_or("A node", |node| page.words().place(node));
    let is_pass = |logged: &Logged| matches!(logged.record.fact, Fact::Call(Call::Schedule { .. }));
    let occasion = match page.playback.lines_of_call(anchor).any(is_pass) {
        true => format!("A pass comes to {node}"),
        false => format!("{node}’s heartbeat"),
    };
    let title = match rounds[drawn][0].record.fact {
        Fact::Scheduling { step: SchedulingStep::Offered { free, .. }, .. } => {
            format!("{occasion}: who gets its free {}?", page.words().amount(free))
        }
        Fact::Scheduling { step: SchedulingStep::OfferedPartition { nodes, .. }, .. } => {
            format!("{occasion}: who gets room on any of {}?", units::counted(nodes, "node"))
        }
        _ => occasion,
    };
    DecisionView { title, rows, ..DecisionView::default() }
}

fn summary(page: &Page, number: usize, round: &[&Logged]) -> DecisionRow {
    let outcome = round.iter().rev().find_map(|logged| Some((outcome(page, logged)?, *logged)));
    let (text, line) = match outcome {
        Some((text, line)) => {
            (format!("{}: {text}", line.record.app.map(|app| page.words().app(app)).unwrap_or_default()), line)
        }
        None => (String::new(), round[round.len() - 1]),
    };
    let row = DecisionRow::new(RowKind::Heading, format!("Offer {}", number + 1), text).of_line(page, line);
    DecisionRow { is_current: false, ..row }
}

fn outcome(page: &Page, logged: &Logged) -> Option<String> {
    let words = page.words();
    match logged.record.fact {
        Fact::Allocated { container, node, size, .. } => {
            Some(format!("gets {} on {}, as container {container}", words.amount(size), words.place(node)))
        }
        Fact::Reserved { node, size, .. } => Some(format!("reserves {} for {}", words.place(node), words.amount(size))),
        Fact::Proposed { node, size, .. } => Some(format!(
            "is proposed for {} on {}, which the committer has yet to accept",
            words.amount(size),
            words.place(node)
        )),
        _ => None,
    }
}

impl<'a> Tree<'a> {
    fn of(page: &'a Page, round: &[&Logged]) -> Self {
        let root = Branch::new(None, DecisionRow::new(RowKind::Tried, "", ""));
        let mut tree = Self { page, branches: vec![root], latest_sorted: 0, unlisted: 0 };
        for logged in round {
            tree.add(logged);
        }
        tree
    }

    fn add(&mut self, logged: &Logged) {
        let (page, words) = (self.page, self.page.words());
        let row = |kind, label: &str, text| DecisionRow::new(kind, label, text).of_line(page, logged);
        let (queue, row) = match &logged.record.fact {
            Fact::QueueTried { queue, .. } => {
                if let Some(place) = self.find(&Schedulable::Queue(queue.clone())) {
                    let head = &mut self.branches[place].head;
                    *head = DecisionRow { kind: RowKind::Tried, ..head.clone() }.of_line(page, logged);
                }
                return;
            }
            Fact::Scheduling { step: SchedulingStep::Sorted(order), .. } => {
                self.add_children(order);
                let row = row(RowKind::Order, "order", order.rule.text().into());
                // The order of one says nothing.
                if order.candidates.len() == 1 && !row.is_current {
                    return;
                }
                (Some(&order.queue), row)
            }
            Fact::Scheduling { step: SchedulingStep::Checked(check), .. } => {
                let kind = if let Check::Room { fits: false, .. } = check { RowKind::Failed } else { RowKind::Passed };
                let queue = if let Check::QueueMax { queue, .. } = check { Some(queue) } else { None };
                (queue, row(kind, check.label(), words.check_figures(check)))
            }
            Fact::Blocked { node, limit, .. } => {
                let text = words.limit(limit, node.map_or("the node", |node| words.place(node)));
                let queue = if let Limit::QueueMax { queue, .. } = &limit.limit { Some(queue) } else { None };
                (queue, row(RowKind::Failed, limit.limit.label(), text))
            }
            _ => match outcome(page, logged) {
                Some(text) => (None, row(RowKind::Outcome, "", text)),
                None => return,
            },
        };
        let place = match logged.record.app {
            Some(app) => self.branch_of_app(app),
            None => Some(self.branch_of_queue(queue)),
        };
        if let Some(branch) = place.map(|place| &mut self.branches[place]) {
            if branch.head.kind == RowKind::NotReached {
                branch.head.kind = RowKind::Tried;
            }
            branch.rows.push(row);
        }
    }

    fn find(&self, who: &Schedulable) -> Option<usize> {
        self.branches.iter().rposition(|branch| branch.who.as_ref() == Some(who))
    }

    /// A queue that no order has listed is the root.
    fn branch_of_queue(&self, queue: Option<&Text>) -> usize {
        queue.and_then(|queue| self.find(&Schedulable::Queue(queue.clone()))).unwrap_or(0)
    }

    /// `None` if the tree has no room for it.
    fn branch_of_app(&mut self, app: AppId) -> Option<usize> {
        let who = Schedulable::App(app);
        if let Some(place) = self.find(&who) {
            return Some(place);
        }
        self.unlisted += 1;
        let parent = if self.branches[self.latest_sorted].has_more { self.latest_sorted } else { 0 };
        let head = DecisionRow::new(RowKind::Tried, self.page.words().app(app), "");
        let head = DecisionRow { colour: Some(Colour::of(self.page.world(), app)), ..head };
        (self.unlisted <= MAX_UNLISTED).then(|| self.add_branch(parent, Branch::new(Some(who), head)))
    }

    fn add_branch(&mut self, parent: usize, branch: Branch) -> usize {
        let place = self.branches.len();
        self.branches.push(branch);
        self.branches[parent].children.push(place);
        place
    }

    fn add_children(&mut self, order: &Order) {
        let parent = self.branch_of_queue(Some(&order.queue));
        self.latest_sorted = parent;
        self.branches[parent].has_more = order.has_more;
        for (rank, candidate) in (1..).zip(&order.candidates) {
            let words = self.page.words();
            let label = format!("{rank}. {}", words.schedulable(&candidate.who));
            let colour = match candidate.who {
                Schedulable::App(app) => Some(Colour::of(self.page.world(), app)),
                Schedulable::Queue(_) => None,
            };
            let head = DecisionRow::new(RowKind::NotReached, label, words.standing(candidate, order.rule));
            let head = DecisionRow { colour, gauge: gauge(candidate), ..head };
            self.add_branch(parent, Branch::new(Some(candidate.who.clone()), head));
        }
    }

    /// All rows of the branch and of those below it.
    fn rows_within(&self, place: usize) -> Vec<&DecisionRow> {
        let branch = &self.branches[place];
        let below = branch.children.iter().flat_map(|&child| self.rows_within(child));
        [&branch.head].into_iter().chain(&branch.rows).chain(below).collect()
    }

    fn into_rows(self) -> Vec<DecisionRow> {
        let mut rows = Vec::new();
        self.write_contents(0, 0, &mut rows);
        rows
    }

    fn write_contents(&self, place: usize, depth: usize, rows: &mut Vec<DecisionRow>) {
        let branch = &self.branches[place];
        rows.extend(branch.rows.iter().map(|row| DecisionRow { depth, ..row.clone() }));
        let (reached, waiting): (Vec<usize>, Vec<usize>) =
            branch.children.iter().partition(|&&child| self.branches[child].head.kind != RowKind::NotReached);
        for &child in &reached {
            let within = self.rows_within(child);
            let has_won = within.iter().any(|row| row.kind == RowKind::Outcome);
            let kind = if has_won { RowKind::Winner } else { RowKind::Tried };
            let head = DecisionRow { depth, kind, ..self.branches[child].head.clone() };
            let refusal = within.iter().find(|row| row.kind == RowKind::Failed);
            let is_folded = reached.len() > FEW_SIBLINGS && !has_won && !within.iter().any(|row| row.is_current);
            if let Some(&refusal) = refusal.filter(|_| is_folded) {
                let text = format!("{} · stopped by the {}", head.text, refusal.label);
                rows.push(DecisionRow { text, moment: refusal.moment.clone(), ..head });
            } else {
                rows.push(head);
                self.write_contents(child, depth + 1, rows);
            }
        }
        let listed = waiting.iter().take(FEW_SIBLINGS);
        rows.extend(listed.map(|&child| DecisionRow { depth, ..self.branches[child].head.clone() }));
        if waiting.len() > FEW_SIBLINGS {
            let count = units::counted(waiting.len() - FEW_SIBLINGS, "other");
            let label = if branch.has_more { format!("over {count}") } else { count };
            rows.push(DecisionRow { depth, ..DecisionRow::new(RowKind::NotReached, label, "") });
        }
    }
}

impl Branch {
    fn new(who: Option<Schedulable>, head: DecisionRow) -> Self {
        Self { who, head, rows: Vec::new(), children: Vec::new(), has_more: false }
    }
}

fn gauge(candidate: &Candidate) -> Option<f32> {
    match candidate.standing {
        Standing::Capacity { used_capacity, .. } => Some(used_capacity),
        Standing::Fair { fair_share, .. } if fair_share.memory() > 0 => {
            Some(candidate.used.memory() as f32 / fair_share.memory() as f32)
        }
        _ => None,
    }
    .filter(|share| share.is_finite())
}
