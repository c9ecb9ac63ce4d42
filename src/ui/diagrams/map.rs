//! Where each part lies on the Flow map, and the curves between them.

use crate::controller::Part;

#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    /// Left to right: callers, services, queues, handlers.
    Wide,
    /// The same, top to bottom.
    Tall,
}

#[derive(Clone, Copy)]
pub struct Area {
    pub x: f32,
    pub y: f32,
    pub width: f32,
    pub height: f32,
}

/// The routes that messages always take, drawn faintly.
pub const ROADS: &[(Part, Part)] = {
    use Part::*;
    &[
        (Users, AdminService),
        (Users, ClientService),
        (Master, MasterService),
        (Node, Tracker),
        (Clock, Monitors),
        (AdminService, MainQueue),
        (ClientService, MainQueue),
        (MasterService, MainQueue),
        (Launcher, MainQueue),
        (Tracker, MainQueue),
        (Monitors, MainQueue),
        (MainQueue, AppMachine),
        (MainQueue, AttemptMachine),
        (MainQueue, NodeMachine),
        (MainQueue, AppManager),
        (StoreQueue, Store),
        (SchedulerQueue, Scheduler),
    ]
};

impl Layout {
    pub fn view_box(self) -> &'static str {
        match self {
            Self::Wide => "0 0 800 360",
            Self::Tall => "0 0 360 478",
        }
    }

    /// The captions over the columns or rows, with where each starts.
    pub fn captions(self) -> [(&'static str, f32, f32); 3] {
        match self {
            Self::Wide => {
                [("Services", 146.0, 37.0), ("Event queues", 338.0, 37.0), ("State machines and handlers", 560.0, 37.0)]
            }
            Self::Tall => {
                [("Services", 10.0, 92.0), ("Event queues", 10.0, 194.0), ("State machines and handlers", 10.0, 330.0)]
            }
        }
    }

    pub fn area(self, part: Part) -> Area {
        let [x, y, width, height] = if self == Self::Wide { wide(part) } else { tall(part) };
        Area { x, y, width, height }
    }

    /// An SVG path from one part's edge to the other's.
    pub fn route(self, from: Part, to: Part) -> String {
        let (mut a, mut b) = (self.area(from), self.area(to));
        // The tall map is routed like the wide one, with the axes swapped.
        if self == Self::Tall {
            (a, b) = (a.transposed(), b.transposed());
        }
        let (ay, by) = (a.level_towards(b), b.level_towards(a));
        let points = if a.right() < b.x || b.right() < a.x {
            let (ax, bx) = if a.x < b.x { (a.right(), b.x) } else { (a.x, b.right()) };
            let middle = f32::midpoint(ax, bx);
            [(ax, ay), (middle, ay), (middle, by), (bx, by)]
        } else {
            let outside = a.x.min(b.x) - 22.0;
            [(a.x, ay), (outside, ay), (outside, by), (b.x, by)]
        };
        let [start, first, second, end] =
            points.map(|(x, y)| if self == Self::Tall { format!("{y} {x}") } else { format!("{x} {y}") });
        format!("M{start}C{first} {second} {end}")
    }
}

impl Area {
    fn right(self) -> f32 {
        self.x + self.width
    }

    fn transposed(self) -> Self {
        Self { x: self.y, y: self.x, width: self.height, height: self.width }
    }

    /// The height at which to leave for `other`: as near to its middle as this area's own edge allows.
    fn level_towards(self, other: Self) -> f32 {
        let margin = (self.height / 2.0).min(if self.height > 100.0 { 19.0 } else { 60.0 });
        (other.y + other.height / 2.0).clamp(self.y + margin, self.y + self.height - margin)
    }
}

fn wide(part: Part) -> [f32; 4] {
    let cell = |x, width, row: f32, rows: f32| [x, 44.0 + row * 44.5, width, rows * 44.5 - 6.5];
    let caller = |row| cell(2.0, 106.0, row, 1.0);
    let service = |row| cell(146.0, 150.0, row, 1.0);
    let queue = |row, rows| cell(338.0, 180.0, row, rows);
    let handler = |row| cell(560.0, 228.0, row, 1.0);
    match part {
        Part::ResourceManager => [132.0, 2.0, 666.0, 356.0],
        Part::Users => caller(0.5),
        Part::Master => caller(2.0),
        Part::Node => caller(4.0),
        Part::Clock => caller(5.5),
        Part::AdminService => service(0.0),
        Part::ClientService => service(1.0),
        Part::MasterService => service(2.0),
        Part::Launcher => service(3.0),
        Part::Tracker => service(4.0),
        Part::Monitors => service(5.0),
        Part::Tokens => service(6.0),
        Part::MainQueue => queue(0.0, 4.0),
        Part::StoreQueue => queue(4.0, 1.0),
        Part::SchedulerQueue => queue(5.0, 1.0),
        Part::PlacementQueue => queue(6.0, 1.0),
        Part::AppMachine => handler(0.0),
        Part::AttemptMachine => handler(1.0),
        Part::NodeMachine => handler(2.0),
        Part::AppManager => cell(560.0, 111.0, 3.0, 1.0),
        Part::NodesList => cell(677.0, 111.0, 3.0, 1.0),
        Part::Store => handler(4.0),
        Part::Scheduler => handler(5.0),
        Part::ContainerMachine => handler(6.0),
    }
}

fn tall(part: Part) -> [f32; 4] {
    let caller = |column: f32| [2.0 + column * 90.0, 2.0, 86.0, 38.0];
    let service = |column: f32, row: f32| [10.0 + column * 86.0, 98.0 + row * 42.0, 82.0, 38.0];
    let queue = |row: f32| [182.0, 200.0 + row * 39.0, 168.0, 36.0];
    let handler =
        |column: f32, row: f32, columns: f32| [10.0 + column * 86.0, 336.0 + row * 44.0, columns * 86.0 - 4.0, 40.0];
    match part {
        Part::ResourceManager => [2.0, 56.0, 356.0, 420.0],
        Part::Users => caller(0.0),
        Part::Master => caller(1.0),
        Part::Node => caller(2.0),
        Part::Clock => caller(3.0),
        Part::ClientService => service(0.0, 0.0),
        Part::MasterService => service(1.0, 0.0),
        Part::Tracker => service(2.0, 0.0),
        Part::Monitors => service(3.0, 0.0),
        Part::AdminService => service(0.0, 1.0),
        Part::Launcher => service(1.0, 1.0),
        Part::Tokens => service(2.0, 1.0),
        Part::MainQueue => [10.0, 200.0, 168.0, 114.0],
        Part::StoreQueue => queue(0.0),
        Part::SchedulerQueue => queue(1.0),
        Part::PlacementQueue => queue(2.0),
        Part::AppMachine => handler(0.0, 0.0, 2.0),
        Part::AttemptMachine => handler(0.0, 1.0, 2.0),
        Part::NodeMachine => handler(0.0, 2.0, 1.0),
        Part::AppManager => handler(1.0, 2.0, 1.0),
        Part::Scheduler => handler(2.0, 0.0, 2.0),
        Part::ContainerMachine => handler(2.0, 1.0, 2.0),
        Part::Store => handler(2.0, 2.0, 1.0),
        Part::NodesList => handler(3.0, 2.0, 1.0),
    }
}
