//! Hadoop YARN's ResourceManager, rebuilt so that it can be stopped between any two events.

// The page is compiled only for WebAssembly, so only that build can tell what is unused.
#![cfg_attr(not(target_arch = "wasm32"), allow(dead_code, unused_imports))]

// Each module uses only those above it.
mod model;

mod config;

mod kernel;

mod placement;

mod scheduler;

mod rm;

#[doc(hidden)]
pub mod cli;
