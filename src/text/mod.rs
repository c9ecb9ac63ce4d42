//! All the prose. The modules below report what they did as data, and this module puts that data into words.
//!
//! Nothing reads these words back to decide anything.

mod limits;
mod machines;
mod parts;
mod phrases;
mod records;
mod words;

pub use phrases::{listed, sentence};
pub use records::Line;
pub use words::Words;
