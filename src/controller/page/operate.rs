//! What the operator has done to her tables, and what she can do from them.

use std::collections::BTreeSet;

use super::{Notice, Page};
use crate::controller::views::operate::matching_nodes;
use crate::controller::{NodeAction, TableCommand};
use crate::model::{Text, units};
use crate::playback::{Moment, OperateTab, Selection};
use crate::scenario::ActionKind;
use crate::why::WorstWait;

/// How many rows a table shows at first, and how many more each time.
pub const PAGE_ROWS: usize = 100;

#[derive(Default)]
pub struct Tables {
    pub tab: OperateTab,
    pub filter: String,
    /// A column's name, and whether it is sorted the other way than at its first press.
    pub sort: Option<(String, bool)>,
    pub more_pages: usize,
    pub ticked: BTreeSet<Text>,
}

impl Page {
    pub(super) fn handle_table(&mut self, command: TableCommand) {
        let tables = &mut self.tables;
        match command {
            TableCommand::Show(tab) => *tables = Tables { tab, ..Tables::default() },
            TableCommand::Filter(text) => (tables.filter, tables.more_pages) = (text, 0),
            TableCommand::Sort(column) => {
                tables.sort = match tables.sort.take().filter(|(sorted, _)| *sorted == column) {
                    None => Some((column, false)),
                    Some((_, is_reversed)) => (!is_reversed).then_some((column, true)),
                }
            }
            TableCommand::ShowMore => tables.more_pages += 1,
            TableCommand::Tick(node) => _ = tables.ticked.remove(&node) || tables.ticked.insert(node),
            TableCommand::TickAll(false) => tables.ticked.clear(),
            TableCommand::TickAll(true) => self.tables.ticked = matching_nodes(self),
            TableCommand::ActOnTicked(action) => self.act_on_ticked(action),
        }
    }

    /// Those of them that are in the cluster.
    pub fn ticked_nodes(&self) -> impl Iterator<Item = &Text> {
        let world = self.world();
        let is_on = |name: &&Text| {
            world.rm.kernel.names.find_node(name).and_then(|id| world.nodes.get(id)).is_some_and(|it| it.is_on)
        };
        self.tables.ticked.iter().filter(is_on)
    }

    fn act_on_ticked(&mut self, action: NodeAction) {
        let (on_node, what): (fn(String) -> ActionKind, _) = match action {
            NodeAction::TurnUnhealthy => (|node| ActionKind::Unhealthy { node }, "Unhealthy from the next heartbeat"),
            NodeAction::Silence => (|node| ActionKind::Silence { node }, "Silent from now on"),
            NodeAction::Recover => (|node| ActionKind::Recover { node }, "Well from the next heartbeat"),
            NodeAction::Remove => (|node| ActionKind::RemoveNode { node }, "Removed"),
        };
        let actions: Vec<_> = self.ticked_nodes().map(|node| on_node(node.to_string())).collect();
        let (title, before) = (format!("{what}: {}.", units::counted(actions.len(), "node")), self.present());
        self.reset_log();
        match self.playback.act_all(actions) {
            Ok(()) => {
                self.remember(before);
                self.notice = Some(Notice::of_change(title, Vec::new()));
            }
            Err(problems) => self.complain(problems.into()),
        }
    }

    /// In the whole run, once that has been worked out. `place` is the job's among all.
    pub fn worst_wait(&self, place: usize) -> Option<WorstWait> {
        let survey = &self.playback.survey;
        survey.waits.worst_of(&survey.world, survey.world.jobs.get(place).filter(|_| survey.stop.is_some())?)
    }

    pub fn worst_wait_of(&self, name: &str) -> Option<WorstWait> {
        self.worst_wait(self.playback.survey.world.jobs.iter().position(|job| *job.name == *name)?)
    }

    pub(super) fn go_to_wait(&mut self, name: Text) {
        if let Some(wait) = self.worst_wait_of(&name) {
            self.playback.seek(Moment::end_of(wait.moment));
        }
        self.select(Some(Selection::Job(name)));
    }
}
