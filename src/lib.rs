//! YARN Playground.
