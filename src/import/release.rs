//! Which release of Hadoop a cluster runs, going by what its files happen to say.

use strum::VariantArray;

use super::File;
use crate::config::Release;

/// The line of a daemon's first log entry that has its version.
pub const BANNER: &str = "STARTUP_MSG:   version =";

/// Something in a file that tells the release.
#[derive(Clone, Debug, PartialEq)]
pub struct ReleaseSign {
    pub file: String,
    /// Such as `EMR 7.2.0`.
    pub words: String,
    /// The first two numbers of Hadoop's version.
    pub line: (u32, u32),
    /// The nearest that is modelled.
    pub release: Release,
}

#[derive(Clone, Copy, strum::Display)]
enum Product {
    Hadoop,
    #[strum(serialize = "EMR")]
    Emr,
    #[strum(serialize = "Dataproc image")]
    Dataproc,
}

/// The words that a product's version follows. Hadoop's own word goes first, as the surest.
const MARKS: &[(Product, &[&str])] = &[
    (Product::Hadoop, &[BANNER, "hadoopVersion"]),
    (Product::Emr, &["ReleaseLabel", "releaseLabel", "release-label", "release_label"]),
    (Product::Dataproc, &["imageVersion", "image-version", "image_version"]),
];

impl Product {
    /// The line of Hadoop that a version of the product ships. All lines before 3.3 count as 3.2.
    fn hadoop_in(self, version: (u32, u32)) -> Option<(u32, u32)> {
        match (self, version) {
            (Self::Hadoop, _) => Some(version),
            (Self::Emr, (..=5, _) | (6, ..=8)) | (Self::Dataproc, (1, _) | (2, 0)) => Some((3, 2)),
            (Self::Emr, (6, _) | (7, ..=3)) | (Self::Dataproc, (2, ..=3)) => Some((3, 3)),
            (Self::Emr, (7, _)) => Some((3, 4)),
            _ => None,
        }
    }
}

pub fn sign_in((file, text): &File) -> Option<ReleaseSign> {
    // What `hadoop version` prints.
    let printed = text.contains("\nSource code repository ").then_some((Product::Hadoop, "Hadoop "));
    let marks = MARKS.iter().flat_map(|&(product, marks)| marks.iter().map(move |&mark| (product, mark)));
    printed.into_iter().chain(marks).find_map(|(product, mark)| {
        let version = version_at(text.split_once(mark)?.1);
        let mut numbers = version.split('.').map(str::parse);
        let line = product.hadoop_in((numbers.next()?.ok()?, numbers.next()?.ok()?))?;
        let nearest = Release::VARIANTS.iter().find(|release| release.line() >= line);
        let release = nearest.copied().unwrap_or(Release::LATEST);
        Some(ReleaseSign { file: file.clone(), words: format!("{product} {version}"), line, release })
    })
}

/// The digits and dots that follow any quotes and separators.
fn version_at(text: &str) -> &str {
    let text = text.trim_start_matches([' ', '"', '\'', ':', '=', '>']).trim_start_matches("emr-");
    text.split(|letter: char| !letter.is_ascii_digit() && letter != '.').next().unwrap_or_default()
}
