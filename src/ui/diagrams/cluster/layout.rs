//! Where everything in the Cluster picture lies. One unit is one pixel, so that text keeps its size.

use crate::controller::views::{ClusterView, Spot};
use crate::ui::diagrams::area::Area;

const MARGIN: f32 = 12.0;
const GAP: f32 = 8.0;
/// The room for a heading above a column or a row.
pub const HEADING: f32 = 24.0;
const CARD_HEIGHT: f32 = 50.0;
const QUEUE_HEIGHT: f32 = 52.0;
const NODE_HEIGHT: f32 = 92.0;
/// Below this width the ResourceManager stands under the users and the masters, not between them.
const SIDE_BY_SIDE: f32 = 820.0;

pub struct Layout {
    pub height: f32,
    /// The whole columns.
    pub users: Area,
    pub masters: Area,
    pub resource_manager: Area,
    pub nodes: Area,
    nodes_across: usize,
}

impl Layout {
    pub fn new(view: &ClusterView, width: f32, height: f32) -> Self {
        let is_wide = width >= SIDE_BY_SIDE;
        let inner = width - 2.0 * MARGIN;
        let cards = view.users.len().max(1) as f32 * (CARD_HEIGHT + GAP) - GAP;
        let queues = 36.0 + view.queues.len().max(1) as f32 * QUEUE_HEIGHT;
        let nodes_across = ((inner / if is_wide { 170.0 } else { 110.0 }) as usize).clamp(1, view.nodes.len().max(1));
        let nodes_height = view.nodes.len().max(1).div_ceil(nodes_across) as f32 * (NODE_HEIGHT + GAP);
        let area = |x, y, width, height| Area { x, y, width, height };
        let (users, masters, resource_manager) = if is_wide {
            let (left, right) = ((0.21 * inner).min(240.0), (0.27 * inner).min(290.0));
            let top = HEADING + ((height - 420.0) / 5.0).clamp(4.0, 40.0);
            (
                area(MARGIN, top, left, cards),
                area(width - MARGIN - right, top, right, cards),
                area(MARGIN + left + 76.0, top, inner - left - right - 76.0 - 112.0, queues.max(cards)),
            )
        } else {
            let half = (inner - GAP) / 2.0;
            (
                area(MARGIN, HEADING, half, cards),
                area(MARGIN + half + GAP, HEADING, half, cards),
                area(MARGIN, HEADING + cards + 36.0, inner, queues),
            )
        };
        let spare = height - resource_manager.bottom() - nodes_height - MARGIN;
        let between = if is_wide { spare.clamp(60.0, 150.0) } else { 52.0 };
        let nodes_width = inner.min(nodes_across as f32 * 340.0);
        let nodes = area((width - nodes_width) / 2.0, resource_manager.bottom() + between, nodes_width, nodes_height);
        Self { height: nodes.bottom(), users, masters, resource_manager, nodes, nodes_across }
    }

    pub fn card(&self, column: Area, row: usize) -> Area {
        Area { y: column.y + row as f32 * (CARD_HEIGHT + GAP), height: CARD_HEIGHT, ..column }
    }

    /// A master stands in its user's row.
    pub fn row_of(view: &ClusterView, job: &str) -> Option<usize> {
        view.users.iter().position(|card| *card.job == *job)
    }

    pub fn queue(&self, row: usize) -> Area {
        let Area { x, y, width, .. } = self.resource_manager;
        Area { x: x + 8.0, y: y + 32.0 + row as f32 * QUEUE_HEIGHT, width: width - 16.0, height: QUEUE_HEIGHT - 4.0 }
    }

    pub fn node(&self, index: usize) -> Area {
        let pitch = (self.nodes.width + GAP) / self.nodes_across as f32;
        let (row, column) = (index / self.nodes_across, index % self.nodes_across);
        Area {
            x: self.nodes.x + column as f32 * pitch,
            y: self.nodes.y + row as f32 * (NODE_HEIGHT + GAP),
            width: pitch - GAP,
            height: NODE_HEIGHT,
        }
    }

    /// `None` if the picture does not have it.
    pub fn spot(&self, view: &ClusterView, spot: &Spot) -> Option<Area> {
        Some(match spot {
            Spot::User(job) => self.card(self.users, Self::row_of(view, job)?),
            Spot::Master(job) => self.card(self.masters, Self::row_of(view, job)?),
            Spot::Queue(path) => self.queue(view.queues.iter().position(|queue| queue.path == *path)?),
            Spot::Node(name) => self.node(view.nodes.iter().position(|(node, _)| node.name == *name)?),
            Spot::ResourceManager => self.resource_manager,
        })
    }
}
