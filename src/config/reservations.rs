//! The settings of the reservation system. Models `ReservationSchedulerConfiguration`, and the reading that
//! `AbstractReservationSystem` and `AlignedPlannerWithGreedy` do.

use rustc_hash::FxHashMap;

use super::reader::Reader;
use super::{CAPACITY, Expected, KeyProblem, SchedulerSettings, SiteProblem};
use crate::model::{Millis, Text};

pub const RESERVATION_SYSTEM: &str = "yarn.resourcemanager.reservation-system.enable";
const SYSTEM: &str = "yarn.resourcemanager.reservation-system.";

/// The classes that are modelled, each with the setting that names it.
const DEFAULT_CLASSES: [(&str, &str); 3] = [
    ("reservation-policy", ".CapacityOverTimePolicy"),
    ("reservation-agent", ".AlignedPlannerWithGreedy"),
    ("reservation-planner", ".SimpleCapacityReplanner"),
];

#[derive(Clone, Debug)]
pub struct ReservationSettings {
    /// How often the plan follower runs. Durations are rounded up to a multiple of this.
    pub step: Millis,
    /// Whether a reservation goes as early as it can, or else as late.
    pub allocate_left: bool,
    /// In how many rounds the agent spreads a stage over the time that it may take.
    pub smoothness_factor: i32,
    /// By the path of each reservable queue.
    pub plans: FxHashMap<Text, PlanSettings>,
}

#[derive(Clone, Copy, Debug)]
pub struct PlanSettings {
    /// The part of the plan that one user may have reserved at any moment.
    pub instantaneous_max: f32,
    /// The part that one user may have reserved on average, over any `window`.
    pub average: f32,
    pub window: Millis,
    /// Whether the applications of an ended reservation move to the default queue. If not, they are killed.
    pub move_on_expiry: bool,
    /// How far ahead reservations are dropped once the plan has become too small.
    pub enforcement_window: Millis,
}

impl ReservationSettings {
    /// `None` while the system is off.
    pub(super) fn read(reader: &mut Reader, scheduler: &SchedulerSettings) -> Option<Self> {
        reader.flag(RESERVATION_SYSTEM).filter(|&is_on| is_on)?;
        let SchedulerSettings::Capacity(capacity) = scheduler else {
            reader.warn(RESERVATION_SYSTEM, SiteProblem::ReservationsWithoutCapacity);
            return None;
        };
        let key = |name: &str| format!("{SYSTEM}{name}");
        let reservable = capacity.queues.iter().filter(|queue| queue.creation.is_reservable);
        Some(Self {
            step: reader.duration(&key("planfollower.time-step")).unwrap_or(1000).max(1),
            allocate_left: reader.flag(&key("favor-early-allocation")).unwrap_or(true),
            smoothness_factor: positive(reader, &key("smoothness-factor")).unwrap_or(10),
            plans: reservable.map(|queue| (queue.path.clone(), PlanSettings::read(reader, &queue.path))).collect(),
        })
    }
}

impl PlanSettings {
    fn read(reader: &mut Reader, path: &str) -> Self {
        let key = |name: &str| format!("{CAPACITY}{path}.{name}");
        for (setting, class) in DEFAULT_CLASSES {
            if reader.text(&key(setting)).is_some_and(|named| !named.trim().ends_with(class)) {
                reader.warn(&key(setting), KeyProblem::NotModelled);
            }
        }
        Self {
            instantaneous_max: reader.float(&key("instantaneous-max-capacity")).unwrap_or(100.0) / 100.0,
            average: reader.float(&key("average-capacity")).unwrap_or(100.0) / 100.0,
            window: reader.millis(&key("reservation-window")).unwrap_or(86_400_000).max(1),
            move_on_expiry: reader.flag(&key("reservation-move-on-expiry")).unwrap_or(true),
            enforcement_window: reader.millis(&key("reservation-enforcement-window")).unwrap_or(3_600_000),
        }
    }
}

fn positive(reader: &mut Reader, key: &str) -> Option<i32> {
    reader.parsed(key, Expected::PositiveInt, |text| text.parse().ok().filter(|&number| number > 0))
}
