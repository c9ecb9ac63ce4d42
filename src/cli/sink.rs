//! Files that a command writes beside its report.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use super::{Failure, files};

/// A file that is written as the run goes on. Its first error is kept for the end.
pub struct Sink {
    path: PathBuf,
    file: io::Result<BufWriter<File>>,
}

impl Sink {
    pub fn create(path: PathBuf) -> Result<Self, Failure> {
        let file = files::create(&path, &[])?;
        Ok(Self { path, file: Ok(BufWriter::new(file)) })
    }

    pub fn line(&mut self, text: impl std::fmt::Display) {
        if let Ok(Err(error)) = self.file.as_mut().map(|file| writeln!(file, "{text}")) {
            self.file = Err(error);
        }
    }

    pub fn fill(mut self, text: &str) -> Result<(), Failure> {
        self.line(text.strip_suffix('\n').unwrap_or(text));
        self.close()
    }

    pub fn close(self) -> Result<(), Failure> {
        self.file
            .and_then(|mut file| file.flush())
            .map_err(|error| files::io_problem(&self.path, "write", &error).into())
    }
}
