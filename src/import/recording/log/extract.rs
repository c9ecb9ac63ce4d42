//! Reads a log that is too large to hold, piece by piece, and keeps only the lines that tell something.

use serde::{Deserialize, Serialize};

use super::history::History;
use super::line::Line;
use crate::config::text::{MAX_FILE_BYTES, too_large};
use crate::config::{Origin, Problem};
use crate::import::ImportProblem;
use crate::import::release::BANNER;

/// Four of the files that log4j rolls over at by default.
const MAX_LOG_BYTES: u64 = 1 << 30;
/// A file that tells nothing in so many bytes is no log. Nor has a log such a long line.
const PATIENCE: u64 = 4 << 20;

#[derive(Default)]
pub struct LogExtract {
    history: History,
    text: String,
    unfinished_line: Vec<u8>,
    bytes_read: u64,
    size: u64,
}

/// Which limit a file is over.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Oversize {
    File,
    Extract,
}

impl Oversize {
    pub fn problem(self, file: &str) -> Problem {
        match self {
            Self::File => too_large(file),
            Self::Extract => Origin::new(file).problem(ImportProblem::LogTellsTooMuch),
        }
    }
}

impl LogExtract {
    /// `size` is that of the file, or 0 where it is not known.
    pub fn new(size: u64) -> Self {
        Self { size, ..Self::default() }
    }

    pub fn push(&mut self, piece: &[u8]) -> Result<(), Oversize> {
        self.bytes_read += piece.len() as u64;
        for part in piece.split_inclusive(|&byte| byte == b'\n') {
            self.unfinished_line.extend(part);
            if part.ends_with(b"\n") {
                self.end_line();
            }
        }
        let is_no_log =
            (self.text.is_empty() && self.bytes_read > PATIENCE) || self.unfinished_line.len() as u64 > PATIENCE;
        if is_no_log || self.bytes_read.max(self.size) > MAX_LOG_BYTES {
            Err(Oversize::File)
        } else if self.text.len() > MAX_FILE_BYTES {
            Err(Oversize::Extract)
        } else {
            Ok(())
        }
    }

    fn end_line(&mut self) {
        let text = String::from_utf8_lossy(&self.unfinished_line);
        let line = Line::of(&text);
        if self.history.read(&line) {
            self.text.extend([line.stamp, " ", line.message, "\n"]);
        } else if text.contains(BANNER) {
            self.text.extend([text.trim_end(), "\n"]);
        }
        self.unfinished_line.clear();
    }

    /// A shorter log that imports as the whole would.
    pub fn finish(mut self) -> String {
        self.end_line();
        self.text
    }
}
