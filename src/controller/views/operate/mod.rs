//! The operator's tables. Their columns are named as on the ResourceManager's own pages.

mod apps;
mod nodes;
mod queues;
mod table;

use serde::{Deserialize, Serialize};
use strum::VariantArray;

pub use nodes::matching_nodes;
pub use table::{Cell, Heading, TableRow, TableView};

use super::{ChartsView, memory_of};
use crate::controller::page::Page;
use crate::model::{NodeState, RmAppState, Text};
use crate::playback::{OperateTab, Selection};
use crate::sim::World;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OperateView {
    /// Labels with their values.
    pub metrics: Vec<(String, String)>,
    pub tabs: Vec<OperateTab>,
    pub tab: OperateTab,
    pub content: OperateContent,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum OperateContent {
    Table(TableView),
    Charts(ChartsView),
}

pub(super) fn operate(page: &Page) -> OperateView {
    let content = match page.tables.tab {
        OperateTab::Applications => OperateContent::Table(apps::table(page)),
        OperateTab::Scheduler => OperateContent::Table(queues::table(page)),
        OperateTab::Nodes => OperateContent::Table(nodes::table(page)),
        OperateTab::Charts => OperateContent::Charts(super::charts::charts(page)),
    };
    OperateView { metrics: metrics(page.world()), tabs: OperateTab::VARIANTS.into(), tab: page.tables.tab, content }
}

fn metrics(world: &World) -> Vec<(String, String)> {
    let (rm, cluster) = (&world.rm, &world.rm.scheduler.cluster);
    let apps = |state| rm.apps.values().filter(|app| app.state == state).count().to_string();
    let nodes = |state| rm.nodes.values().filter(|node| node.state == state).count().to_string();
    let used = cluster.nodes.values().map(|node| node.used.memory()).sum();
    let metrics = [
        ("Apps Pending", apps(RmAppState::Accepted)),
        ("Apps Running", apps(RmAppState::Running)),
        ("Apps Completed", world.ended_jobs().to_string()),
        ("Containers Running", cluster.nodes.values().map(|node| node.containers.len()).sum::<usize>().to_string()),
        ("Memory Used", memory_of(used, cluster.size().memory())),
        ("Active Nodes", nodes(NodeState::Running)),
        ("Lost Nodes", nodes(NodeState::Lost)),
        ("Unhealthy Nodes", nodes(NodeState::Unhealthy)),
    ];
    let of_draining = [
        ("Decommissioning Nodes", nodes(NodeState::Decommissioning)),
        ("Decommissioned Nodes", nodes(NodeState::Decommissioned)),
    ];
    let of_draining = of_draining.into_iter().filter(|_| !rm.excluded.is_empty());
    metrics.into_iter().chain(of_draining).map(|(label, value)| (label.into(), value)).collect()
}

fn row(page: &Page, name: Text, selection: Selection) -> TableRow {
    TableRow {
        name,
        depth: 0,
        is_selected: page.is_selected(&selection),
        selection,
        is_ticked: false,
        cells: Vec::new(),
    }
}
