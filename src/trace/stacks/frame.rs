//! A method on Hadoop's stack, and where its source is.

/// Written by `tests/oracle/frames.py`: a line `RELEASE PATH` for each file, then ` NAME LINE` for each of its frames.
const LINES: &str = include_str!("lines.txt");

/// The release whose route of a move the simulation can take.
const OLD_RELEASE: &str = "2.6.0";

/// A method on Hadoop's call stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frame {
    name: &'static str,
    is_of_2_6: bool,
}

/// Where a method is declared.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SourceLine {
    pub release: &'static str,
    /// From the root of Hadoop's repository.
    pub path: &'static str,
    pub line: u32,
}

impl Frame {
    pub(super) const fn new(name: &'static str, is_of_2_6: bool) -> Self {
        Self { name, is_of_2_6 }
    }

    /// `Class.method`. An inner class is `Outer$Inner`, and a constructor is `<init>`.
    pub fn name(self) -> &'static str {
        self.name
    }

    /// Whether it is a method of Hadoop 2.6, which the current release may not have.
    pub fn is_of_2_6(self) -> bool {
        self.is_of_2_6
    }

    /// It searches a table, so it is for the frames on display. A test sees to it that every frame is in the table.
    pub fn source(self) -> Option<SourceLine> {
        let (mut release, mut path) = ("", "");
        for row in LINES.lines() {
            match row.strip_prefix(' ').and_then(|row| row.split_once(' ')) {
                Some((name, line)) if name == self.name && self.is_of_2_6 == (release == OLD_RELEASE) => {
                    return Some(SourceLine { release, path, line: line.parse().ok()? });
                }
                Some(_) => {}
                None => (release, path) = row.split_once(' ')?,
            }
        }
        None
    }

    /// The method's line at its release's tag.
    pub fn url(self) -> Option<String> {
        let SourceLine { release, path, line } = self.source()?;
        // Hadoop's tags have had a prefix since 2.6.4.
        let prefix = if self.is_of_2_6 { "" } else { "rel/" };
        Some(format!("https://github.com/apache/hadoop/blob/{prefix}release-{release}/{path}#L{line}"))
    }
}
