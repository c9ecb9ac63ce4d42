//! Where each part lies on the map of the ResourceManager, and the curves between them.

use super::area::Area;
use crate::controller::Part;

/// The boxes stretch with the picture, and their text keeps its size.
#[derive(Clone, Copy)]
pub struct Layout {
    /// Whether callers, services, dispatchers and handlers stand left to right, and not top to bottom.
    pub is_wide: bool,
    pub width: f32,
    pub height: f32,
}

/// The sizes in which the two maps are given.
const WIDE: (f32, f32) = (800.0, 360.0);
const TALL: (f32, f32) = (360.0, 478.0);
/// The least room for the wide map, and the most height that suits it.
const WIDE_FROM: (f32, f32) = (660.0, 310.0);
const WIDE_UP_TO: f32 = 460.0;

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
    pub fn new(width: f32, height: f32) -> Self {
        let is_wide = width >= WIDE_FROM.0;
        Self { is_wide, width, height: if is_wide { height.clamp(WIDE_FROM.1, WIDE_UP_TO) } else { TALL.1 } }
    }

    fn stretch(self) -> (f32, f32) {
        let (width, height) = if self.is_wide { WIDE } else { TALL };
        (self.width / width, self.height / height)
    }

    /// The captions over the columns or rows, with where each starts.
    pub fn captions(self) -> [(&'static str, f32, f32); 3] {
        let places = match self.is_wide {
            true => [(146.0, 39.0), (338.0, 39.0), (560.0, 39.0)],
            false => [(10.0, 93.0), (10.0, 195.0), (10.0, 331.0)],
        };
        let (names, (across, down)) = (["Services", "Dispatchers", "State machines and handlers"], self.stretch());
        std::array::from_fn(|index| (names[index], places[index].0 * across, places[index].1 * down))
    }

    pub fn area(self, part: Part) -> Area {
        let ([x, y, width, height], (across, down)) =
            (if self.is_wide { wide(part) } else { tall(part) }, self.stretch());
        Area { x: x * across, y: y * down, width: width * across, height: height * down }
    }

    /// An SVG path from one part's edge to the other's.
    pub fn route(self, from: Part, to: Part) -> String {
        let (mut a, mut b) = (self.area(from), self.area(to));
        // The tall map is routed like the wide one, with the axes swapped.
        if !self.is_wide {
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
            points.map(|(x, y)| if !self.is_wide { format!("{y} {x}") } else { format!("{x} {y}") });
        format!("M{start}C{first} {second} {end}")
    }
}

impl Area {
    fn transposed(self) -> Self {
        Self { x: self.y, y: self.x, width: self.height, height: self.width }
    }

    /// The height at which to leave for `other`: as near to its middle as this area's own edge allows.
    fn level_towards(self, other: Self) -> f32 {
        let margin = (self.height / 2.0).min(if self.height > 100.0 { 19.0 } else { 60.0 });
        (other.y + other.height / 2.0).min(self.bottom() - margin).max(self.y + margin)
    }
}

fn wide(part: Part) -> [f32; 4] {
    let cell = |x, width, row: f32, rows: f32| [x, 44.0 + row * 44.5, width, rows * 44.5 - 4.5];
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
