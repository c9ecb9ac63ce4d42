//! Fair's configuration to the files of the Capacity scheduler.

use super::export::{Export, export};
use super::{ImportProblem, Imported, Note};
use crate::config::{Form, Origin, Problems};
use crate::scenario::{ConversionLoss, Scenario};

pub struct Converted {
    /// With the same nodes and workload.
    pub scenario: Scenario,
    /// It has only Hadoop's own files.
    pub export: Export,
    pub lost: Vec<(String, ConversionLoss)>,
}

pub fn convert(imported: &Imported) -> Result<Converted, Problems> {
    let mut scenario = imported.scenario.draft();
    let is_made_up = |note: &Note| matches!(note, Note::NodeCountAssumed(_) | Note::NodesFitted { .. });
    let lost = scenario.convert_to_capacity(!imported.notes.iter().any(is_made_up))?;
    let lost = lost.ok_or_else(|| Origin::default().problem(ImportProblem::NotFair))?;
    let mut export = export(&scenario)?;
    export.files.retain(|file| file.form == Form::Xml);
    export.notes.retain(|note| matches!(note, super::ExportNote::OnlyAnExtract(_)));
    Ok(Converted { scenario, export, lost })
}
