//! Reading the queues' configuration again while running. Models `AdminService.refreshQueues`.
//!
//! Transcripts: `tests/transcripts/capacity/refresh_queues.txt` and `tests/transcripts/fair/reload.txt`.

use std::sync::Arc;

use super::{ConfigFile, Reply, ResourceManager, StartCall, YarnException};
use crate::config::{Mappings, Problems, Properties, SchedulerSettings, Settings};

impl ResourceManager {
    pub(super) fn refresh_queues(
        &mut self,
        capacity: Option<&ConfigFile>,
        fair: Option<&String>,
    ) -> Result<Reply, YarnException> {
        let files = Arc::<StartCall>::make_mut(&mut self.files);
        files.capacity_scheduler = capacity.cloned().or(files.capacity_scheduler.take());
        files.fair_scheduler = fair.cloned().or(files.fair_scheduler.take());
        let settings = files.settings();
        let reservations = settings.as_ref().ok().and_then(|settings| settings.reservations.clone());
        let settings = settings.map(|settings| settings.scheduler);
        let settings = settings.or_else(|problems| without_mappings(files, &problems).ok_or(problems));
        self.scheduler
            .reinitialize(settings.as_ref(), &mut self.kernel)
            .map_err(|why| YarnException::new("IOException", why))?;
        if let Ok(scheduler) = settings {
            self.settings = Arc::new(Settings { scheduler, reservations, ..Settings::clone(&self.settings) });
            self.initialize_new_plans();
        }
        Ok(Reply::None)
    }
}

/// Capacity applies the new queues before it reads the mappings, so a refresh that only the mappings spoil leaves
/// traces. Returns the settings for such a refresh, with the fault noted.
fn without_mappings(files: &StartCall, problems: &Problems) -> Option<SchedulerSettings> {
    let mut keys = match files.capacity_scheduler.as_ref()? {
        ConfigFile::Keys(keys) => keys.clone(),
        ConfigFile::Xml(text) => {
            let mut properties = Properties::default();
            properties.read_xml("", text).ok()?;
            properties.keys().filter_map(|key| Some((key.to_owned(), properties.get(key)?.into()))).collect()
        }
    };
    keys.retain(|key, _| !Mappings::KEYS.contains(&key.as_str()));
    let files = StartCall { capacity_scheduler: Some(ConfigFile::Keys(keys)), ..files.clone() };
    let SchedulerSettings::Capacity(mut capacity) = files.settings().ok()?.scheduler else { return None };
    Arc::make_mut(&mut capacity).mappings.error = Some(problems.clone());
    Some(SchedulerSettings::Capacity(capacity))
}
