//! The settings of `yarn-site.xml` for node labels.

use super::reader::Reader;

pub const LABELS_ENABLED: &str = "yarn.node-labels.enabled";

#[derive(Clone, Debug)]
pub struct LabelSettings {
    pub enabled: bool,
    /// The label of every master, whatever its application's.
    pub master_label: Option<String>,
    /// Whether a master without a label may run on a node whose label is not exclusive.
    pub masters_borrow: bool,
}

impl LabelSettings {
    pub(super) fn read(reader: &mut Reader) -> Self {
        let masters = |name: &str| format!("yarn.resourcemanager.node-labels.am.{name}");
        Self {
            enabled: reader.flag(LABELS_ENABLED).unwrap_or(false),
            master_label: reader.text(&masters("default-node-label-expression")),
            masters_borrow: reader.flag(&masters("allow-non-exclusive-allocation")).unwrap_or(false),
        }
    }
}

/// Why Hadoop would not add a label of this name, if it would not.
pub fn check_label_name(name: &str) -> Result<(), String> {
    const MAX_LENGTH: usize = 255;
    let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    if is_plain && name.starts_with(|c: char| c.is_ascii_alphanumeric()) && name.len() <= MAX_LENGTH {
        return Ok(());
    }
    Err(format!(
        "`{name}` is not a label: up to {MAX_LENGTH} letters, digits, `-` and `_`, starting with a letter or digit"
    ))
}
