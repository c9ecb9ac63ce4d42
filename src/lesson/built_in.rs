//! The lessons in `lessons/`, in the order in which to take them.

macro_rules! lessons {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("../../lessons/", $name, ".toml")))),*]
    };
}

/// Each track's title, with each of its lessons' name and text.
pub const TRACKS: &[(&str, &[(&str, &str)])] = &[
    ("Start here", lessons!["containers", "application", "heartbeat"]),
    ("Who gets the room", lessons!["decision", "admission", "limits", "locality", "fair-shares", "preemption"]),
    ("When the room is given", lessons!["asynchronous", "plan"]),
    ("Masters and their requests", lessons!["allocate", "placement", "distributed-shell"]),
    ("Inside the ResourceManager", lessons!["start-up", "dispatchers", "moving", "failures"]),
    (
        "Hadoop’s source",
        lessons!["source-start-up", "source-admission", "source-allocate", "source-move", "source-clients"],
    ),
];

/// Each lesson's name and text.
pub fn built_in() -> impl Iterator<Item = (&'static str, &'static str)> {
    TRACKS.iter().flat_map(|(_, lessons)| lessons.iter().copied())
}
