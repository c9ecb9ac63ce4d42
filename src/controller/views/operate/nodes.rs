//! The table of nodes, by rack. Its rows can be ticked, to act on many nodes at once.

use std::collections::BTreeSet;

use super::table::{Cell, Column, Table, TableRow, TableView};
use crate::controller::forms::{FormKind, NodeForm};
use crate::controller::page::Page;
use crate::controller::views::nodes::state_of;
use crate::controller::views::{Button, fraction};
use crate::controller::{Command, NodeAction, TableCommand};
use crate::model::{NodeState, Text, units};
use crate::playback::Selection;
use crate::scenario::ActionKind;
use crate::scheduler::SchedulerNode;
use crate::sim::{NodeManager, World};

const ACTIONS: [(&str, NodeAction); 4] = [
    ("Turn unhealthy", NodeAction::TurnUnhealthy),
    ("Go silent", NodeAction::Silence),
    ("Recover", NodeAction::Recover),
    ("Remove", NodeAction::Remove),
];

pub fn table(page: &Page) -> TableView {
    let row = |node: &&NodeManager| {
        let name = page.world().rm.kernel.names.place(node.id);
        TableRow {
            is_ticked: page.tables.ticked.contains(name),
            ..super::row(page, name.clone(), Selection::Node(name.clone()))
        }
    };
    let (view, ticked) = (nodes(page.world()).view(&page.tables, row), page.tables.ticked.len());
    let add = Button::new("Add nodes", Command::OpenForm(FormKind::Node(NodeForm::Add)));
    let buttons = if ticked == 0 { vec![add] } else { buttons_for_ticked(page) };
    let count = if ticked == 0 { view.count } else { format!("{} ticked", units::counted(ticked, "node")) };
    TableView { count, buttons, has_ticks: page.can_edit().then_some(ticked > 0), ..view }
}

fn buttons_for_ticked(page: &Page) -> Vec<Button> {
    let rm = &page.world().rm;
    let is_excluded = |name: &&Text| rm.kernel.names.find_node(name).is_some_and(|id| rm.excluded.contains_key(&id));
    let mut buttons = Vec::new();
    let running: Vec<_> = page.ticked_nodes().cloned().collect();
    if !running.is_empty() {
        let on_ticked = |(label, action)| Button::new(label, Command::Operate(TableCommand::ActOnTicked(action)));
        buttons.push(Button::new("Drain…", Command::OpenForm(FormKind::Drain(running))));
        buttons.extend(ACTIONS.map(on_ticked));
    }
    let nodes: Vec<_> = page.tables.ticked.iter().filter(is_excluded).map(Text::to_string).collect();
    if !nodes.is_empty() {
        buttons.push(Button::new("Recommission", Command::Act(ActionKind::Recommission { nodes })));
    }
    buttons
}

/// The names of all that the filter lets through, shown or not.
pub fn matching_nodes(page: &Page) -> BTreeSet<Text> {
    let (table, names) = (nodes(page.world()), &page.world().rm.kernel.names);
    let matching = table.matching(&page.tables.filter).into_iter();
    matching.map(|node| names.place(node.id).clone()).collect()
}

fn nodes(world: &World) -> Table<'_, &NodeManager> {
    let (names, cluster) = (&world.rm.kernel.names, &world.rm.scheduler.cluster);
    let booked = |name, cell: fn(&SchedulerNode) -> Cell| {
        Column::number(name, move |node: &&NodeManager| cluster.nodes.get(&node.id).map(cell))
    };
    let gauge = |node: &SchedulerNode| {
        let used = fraction(node.used.memory(), node.size.memory());
        Cell::Gauge { used, wanted: used, guarantee: None, maximum: 1.0 }
    };
    let columns = vec![
        Column::words("Node Address", |node: &&NodeManager| Some(Cell::text(names.place(node.id)))),
        Column::words("Rack", |node: &&NodeManager| Some(Cell::text(names.place(node.rack)))),
        Column::words("Node State", |node: &&NodeManager| {
            Some(Cell::Badge(state_of(world, node).unwrap_or(NodeState::Running.into())))
        }),
        booked("Use", gauge),
        booked("Containers", |node| Cell::count(node.containers.len())),
        booked("Mem Used", |node| Cell::memory(node.used.memory())),
        booked("Mem Avail", |node| Cell::memory(node.free().memory())),
        booked("VCores Used", |node| Cell::count(node.used.vcores())),
        booked("VCores Avail", |node| Cell::count(node.free().vcores())),
        Column::words("Node Labels", |node: &&NodeManager| Some(Cell::text(names.label(cluster.label_of(node.id))))),
    ];
    let mut items: Vec<_> = world.nodes.iter().collect();
    items.sort_by_key(|node| names.place(node.rack));
    Table { noun: "node", items, columns }
}
