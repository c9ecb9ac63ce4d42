//! Hadoop YARN's ResourceManager, rebuilt so that it can be stopped between any two events.
//!
//! ```
//! use std::time::Duration;
//! use yarn_playground::{Scenario, Simulation};
//!
//! let scenario = Scenario::parse("demo.toml", r#"
//!     version = 1
//!     nodes = [{ count = 2, memory = "8 GB", vcores = 8 }]
//!     apps = [{ name = "etl", stages = [{ count = 4, memory = 2048, duration = "30s" }] }]
//! "#)?;
//! let summary = Simulation::new(scenario)?.run_until(Duration::from_secs(300));
//! assert_eq!(summary.apps[0].status, "SUCCEEDED");
//! # Ok::<(), yarn_playground::Problems>(())
//! ```

#![warn(missing_docs)]
// The page is compiled only for WebAssembly, so only that build can tell what is unused.
#![cfg_attr(not(target_arch = "wasm32"), allow(dead_code, unused_imports))]

// Each module uses only those above it.
mod java;

mod model;

mod config;

mod kernel;

mod placement;

mod scheduler;

mod rm;

mod scenario;

mod sim;

mod import;

mod trace;

mod whatif;

mod why;

mod text;

mod playback;

mod link;

mod lesson;

mod storage;

mod controller;

mod simulation;

#[cfg(target_arch = "wasm32")]
mod ui;

#[doc(hidden)]
pub mod cli;

#[cfg(any(test, fuzzing))]
pub mod fuzzing;

pub use config::Problems;
pub use controller::batch::{Event, WaitReason};
pub use model::{AppId, AttemptId, ContainerId, Resource};
pub use placement::{Candidate, PlacementAlgorithm};
pub use rm::{Caller, Extensions, Processor, Request};
pub use scenario::Scenario;
pub use sim::{AppSummary, ExecutorSummary, RefusedAction, Stop, Summary};
pub use simulation::{Figure, Simulation};
