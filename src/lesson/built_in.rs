//! The lessons in `lessons/`, in the order in which to take them.

macro_rules! lessons {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("../../lessons/", $name, ".toml")))),*]
    };
}

/// Each one's name and text.
pub const BUILT_IN: &[(&str, &str)] = lessons![
    "start-up",
    "application",
    "dispatchers",
    "heartbeat",
    "allocate",
    "distributed-shell",
    "admission",
    "limits",
    "locality",
    "fair-shares",
    "placement",
    "moving",
    "preemption",
    "failures",
];
