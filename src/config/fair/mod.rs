//! The Fair scheduler's settings.

use super::reader::Reader;
use super::settings::ResourceTypes;
use super::{Origin, Problem};

#[derive(Clone, Debug, Default)]
pub struct AllocationFile;

impl AllocationFile {
    pub fn parse(_file: &str, _text: &str) -> Result<Self, Problem> {
        Ok(Self)
    }

    pub fn set(&mut self, _key: &str, _value: &str, _origin: Origin) -> Result<(), Problem> {
        Ok(())
    }

    pub fn to_xml(&self) -> String {
        "<allocations/>".into()
    }
}

#[derive(Clone, Debug)]
pub struct FairSettings;

impl FairSettings {
    pub(super) fn read(reader: &mut Reader, _file: &AllocationFile, _resources: &ResourceTypes) -> Self {
        reader.refuse(super::SCHEDULER_CLASS, "the Fair scheduler is not modelled");
        Self
    }
}
