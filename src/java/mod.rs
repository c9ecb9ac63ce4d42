//! Imitations of Java's collections, for the places where the order in which a collection yields its items shows in
//! Hadoop's answers.

pub mod collections;
pub mod concurrent_skip_list_set;
pub mod hash_set;
mod priority_queue;
pub mod tree_set;

pub use priority_queue::PriorityQueue;
