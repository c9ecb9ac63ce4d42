//! The placement algorithm as a board: a column for each node with its tags, and a row for each try of a request.

use serde::{Deserialize, Serialize};

use super::{DecisionView, checklist};
use crate::controller::page::Page;
use crate::model::{BatchedRequests, NodeId, PlacementStep, PlacementTask, SchedulerRequestKey, Tag, units};
use crate::playback::{Logged, Moment};
use crate::trace::Fact;

const MAX_ROWS: usize = 24;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Board {
    pub nodes: Vec<BoardNode>,
    pub rows: Vec<BoardRow>,
    pub note: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BoardNode {
    pub name: String,
    /// Each with whether it is only the algorithm's choice so far.
    pub tags: Vec<(String, bool)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BoardRow {
    pub request: String,
    pub round: String,
    /// For each node, the request's visits.
    pub visits: Vec<Vec<Visit>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Visit {
    /// Its place among the row's visits, from 1.
    pub number: usize,
    pub suits: bool,
    pub text: String,
    pub moment: Moment,
    pub is_current: bool,
}

struct Builder<'a> {
    page: &'a Page,
    board: Board,
    nodes: Vec<NodeId>,
    batch: Option<&'a BatchedRequests>,
    pass: u32,
    /// The request of the last row, while its pass lasts.
    request: Option<SchedulerRequestKey>,
}

/// The work on the application's latest requests, which takes several of its master's calls.
pub(super) fn placement(page: &Page, anchor: &Logged) -> DecisionView {
    let playback = &page.playback;
    let app = anchor.record.app;
    let end = playback.lines_of_call(anchor).next_back().unwrap_or(anchor).position;
    let is_part = |logged: &&Logged| match &logged.record.fact {
        Fact::PlacementTask(PlacementTask::Place(batch)) => Some(batch.app) == app,
        Fact::Placement(of, _) => Some(*of) == app,
        _ => false,
    };
    let mut lines = Vec::new();
    for logged in playback.recent_lines(end).filter(is_part) {
        lines.push(logged);
        if matches!(logged.record.fact, Fact::Placement(_, PlacementStep::Batched { round: 1, .. })) {
            break;
        }
    }
    lines.reverse();
    let mut builder = Builder { page, board: Board::default(), nodes: Vec::new(), batch: None, pass: 0, request: None };
    lines.retain(|logged| !builder.add(logged));
    let mut board = builder.board;
    board.rows.drain(..board.rows.len().saturating_sub(MAX_ROWS));
    DecisionView {
        title: format!("Where do {}’s containers go?", app.map(|app| page.words().app(app)).unwrap_or_default()),
        board: (!board.nodes.is_empty()).then_some(board),
        rows: checklist::rows(page, &lines),
        note: None,
    }
}

impl<'a> Builder<'a> {
    /// Returns whether the board tells all that the line says.
    fn add(&mut self, logged: &'a Logged) -> bool {
        match &logged.record.fact {
            Fact::PlacementTask(PlacementTask::Place(batch)) => self.batch = Some(batch),
            Fact::Placement(_, PlacementStep::Pass { number, nodes, .. }) => {
                self.pass = *number;
                self.request = None;
                if *number == 1 {
                    self.begin_batch(nodes);
                }
            }
            Fact::Placement(_, PlacementStep::Verdict { key, node, limit }) => {
                self.visit(logged, *key, *node, limit.is_none());
            }
            Fact::Placement(_, PlacementStep::TemporaryTags { node, tags }) => {
                let names: Vec<_> = tags.iter().map(|&tag| (self.tag(tag), true)).collect();
                self.tags_of(*node).into_iter().for_each(|tags| tags.extend(names.iter().cloned()));
            }
            Fact::Placement(_, PlacementStep::Committed { node, key }) => {
                let names = self.tags_of_request(*key);
                for (name, is_temporary) in self.tags_of(*node).into_iter().flatten() {
                    *is_temporary &= !names.contains(name);
                }
                return false;
            }
            _ => return false,
        }
        true
    }

    fn begin_batch(&mut self, nodes: &[(NodeId, Vec<(Tag, u32)>)]) {
        let ids: Vec<_> = nodes.iter().map(|&(node, _)| node).collect();
        if ids != self.nodes {
            self.board.rows.clear();
            self.nodes = ids;
        }
        let node = |(id, tags): &(NodeId, Vec<(Tag, u32)>)| {
            let counted =
                |&(tag, count)| if count > 1 { format!("{} ×{count}", self.tag(tag)) } else { self.tag(tag) };
            BoardNode {
                name: self.page.words().place(*id).into(),
                tags: tags.iter().map(|it| (counted(it), false)).collect(),
            }
        };
        self.board.nodes = nodes.iter().map(node).collect();
    }

    fn visit(&mut self, logged: &Logged, key: SchedulerRequestKey, node: NodeId, suits: bool) {
        if self.request.replace(key) != Some(key) {
            let round = self.batch.map_or(1, |batch| batch.round);
            self.board.rows.push(BoardRow {
                request: format!("request {}: {}", key.request, self.tags_of_request(key).join(", ")),
                round: if self.pass > 1 { format!("round {round}, again") } else { format!("round {round}") },
                visits: vec![Vec::new(); self.nodes.len()],
            });
        }
        let Some(column) = self.nodes.iter().position(|&known| known == node) else {
            self.board.note = Some(format!("Only the first {} are shown.", units::counted(self.nodes.len(), "node")));
            return;
        };
        let visits = &mut self.board.rows.last_mut().expect("the request has a row").visits;
        let visit = Visit {
            number: visits.iter().map(Vec::len).sum::<usize>() + 1,
            suits,
            text: self.page.words().fact(&logged.record.fact),
            moment: logged.moment(),
            is_current: self.page.playback.cursor().shown == Some(logged.position),
        };
        visits[column].push(visit);
    }

    fn tag(&self, tag: Tag) -> String {
        self.page.world().rm.kernel.names.tag(tag).to_string()
    }

    fn tags_of(&mut self, node: NodeId) -> Option<&mut Vec<(String, bool)>> {
        Some(&mut self.board.nodes[self.nodes.iter().position(|&known| known == node)?].tags)
    }

    fn tags_of_request(&self, key: SchedulerRequestKey) -> Vec<String> {
        let mut requests = self.batch.iter().flat_map(|batch| &batch.requests).map(|ask| &ask.request);
        let tags = requests.find(|request| request.key == key).into_iter().flat_map(|request| request.tags.iter());
        tags.map(|&tag| self.tag(tag)).collect()
    }
}
