//! The settings of `yarn-site.xml` for node labels.

use super::SiteProblem;
use super::reader::Reader;

pub const LABELS_ENABLED: &str = "yarn.node-labels.enabled";

#[derive(Clone, Debug)]
pub struct LabelSettings {
    pub enabled: bool,
    /// The label of every master, whatever its application's.
    pub am_label: Option<String>,
    /// Whether a master without a label may run on a node whose label is not exclusive.
    pub ams_borrow: bool,
}

impl LabelSettings {
    pub(super) fn read(reader: &mut Reader) -> Self {
        let ams = |name: &str| format!("yarn.resourcemanager.node-labels.am.{name}");
        Self {
            enabled: reader.flag(LABELS_ENABLED).unwrap_or(false),
            am_label: reader.text(&ams("default-node-label-expression")),
            ams_borrow: reader.flag(&ams("allow-non-exclusive-allocation")).unwrap_or(false),
        }
    }
}

/// Refuses a name that Hadoop would not give a label. Models `NodeLabelUtil.checkAndThrowLabelName`.
pub fn check_label_name(name: &str) -> Result<(), SiteProblem> {
    const MAX_LENGTH: usize = 255;
    let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    if is_plain && name.starts_with(|c: char| c.is_ascii_alphanumeric()) && name.len() <= MAX_LENGTH {
        return Ok(());
    }
    Err(SiteProblem::BadLabelName { name: name.into(), limit: MAX_LENGTH })
}
