//! What the imports so far have made known of a cluster, and what is still a guess.

use super::files::{ConfigFile, Role};
use super::recording::Recording;
use super::{Note, RecordingNote, Treatment};
use crate::scenario::Certainty::{Guessed, InPart, Known};
use crate::scenario::{Certainty, Scenario, Topic};

/// Every checklist has these. Groups are listed only where they matter.
const ALWAYS: [Topic; 5] = [Topic::Queues, Topic::ContainerLimits, Topic::NodeCount, Topic::NodeSize, Topic::Workload];

/// What one import tells of the queues and the work. `nodes` notes what it tells of the nodes.
pub struct Evidence {
    queues: Option<Certainty>,
    has_recorded_apps: bool,
    pub has_jobs: bool,
}

impl Evidence {
    pub fn of(new: &[ConfigFile], recording: &Recording) -> Self {
        let has_file = new.iter().any(|file| file.roles().contains(&Role::Queues));
        let queues = has_file.then_some(Known).or(recording.queue_file.as_ref().map(|_| InPart));
        Self { queues, has_recorded_apps: !recording.apps.is_empty(), has_jobs: false }
    }

    /// `files` are all of the scenario's, and `notes` those of this import.
    pub fn record(self, scenario: &mut Scenario, files: &[ConfigFile], notes: &[Note]) {
        use RecordingNote::{AmAlone, ContainersEstimated, LogOfOneApp, SizesEvened, SizesUnlisted, Treated};
        let is_estimated = |note: &Note| match note {
            Note::Recording(Treated { what, .. }) => {
                matches!(what, Treatment::BeganBeforeLog | Treatment::NoContainerSize)
            }
            _ => matches!(
                note,
                Note::Recording(LogOfOneApp | AmAlone | ContainersEstimated | SizesEvened | SizesUnlisted)
            ),
        };
        let workload = match scenario.imported.get(&Topic::Workload) {
            _ if self.has_recorded_apps => Some(if notes.iter().any(is_estimated) { InPart } else { Known }),
            None | Some(Guessed) if self.has_jobs => Some(InPart),
            _ => None,
        };
        let has_maximum = files.iter().any(|file| file.properties.contains("yarn.scheduler.maximum-allocation-mb"));
        let has_site_file = files.iter().any(|file| file.roles().contains(&Role::Site));
        let groups = notes.iter().rev().find_map(|note| match note {
            Note::NoGroups | Note::GroupsJoined => Some(Guessed),
            Note::StaticGroups(_) => Some(Known),
            _ => None,
        });
        let told = [
            (Topic::Queues, self.queues),
            (Topic::ContainerLimits, has_maximum.then_some(Known).or(has_site_file.then_some(InPart))),
            (Topic::Workload, workload),
            (Topic::Groups, groups),
        ];
        scenario.imported.extend(told.into_iter().filter_map(|(topic, certainty)| Some((topic, certainty?))));
        guess_the_rest(scenario);
    }
}

pub fn guess_the_rest(scenario: &mut Scenario) {
    for topic in ALWAYS {
        scenario.imported.entry(topic).or_insert(Guessed);
    }
    scenario.imported.sort_keys();
}
