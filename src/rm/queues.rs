//! Changes to queues while running: moving an application, and reading the configuration again.

use std::sync::Arc;

use super::{ConfigFile, Refusal, Reply, ResourceManager, StartCall};
use crate::config::Settings;
use crate::model::{AppId, AppState};
use crate::scheduler::QueueAccess;

impl ResourceManager {
    pub(super) fn move_app(&mut self, id: AppId, user: &str, queue: &str) -> Result<Reply, Refusal> {
        let refuse = |why| Refusal::new(Refusal::OTHER, why);
        let state = self.app_for(id, user)?.state;
        if !self.queue_allows(queue, QueueAccess::Submit, user)
            && !self.queue_allows(queue, QueueAccess::Administer, user)
        {
            return Err(refuse(format!("the ACLs of {queue} do not let {user} submit")));
        } else if !matches!(state, AppState::Accepted | AppState::Running) {
            return Err(refuse(format!("an application that is {state} cannot be moved")));
        }
        let (policy, cluster) = self.scheduler.parts();
        policy.check_move(cluster, id, queue, &mut self.kernel).map_err(refuse)?;
        let path = policy.move_app(cluster, id, queue, &mut self.kernel).map_err(refuse)?;
        self.apps.entry(id).and_modify(|app| app.queue = path);
        Ok(Reply::None)
    }

    pub(super) fn refresh_queues(
        &mut self,
        capacity: Option<&ConfigFile>,
        fair: Option<&String>,
    ) -> Result<Reply, Refusal> {
        let files = Arc::<StartCall>::make_mut(&mut self.files);
        files.capacity_scheduler = capacity.cloned().or(files.capacity_scheduler.take());
        files.fair_scheduler = fair.cloned().or(files.fair_scheduler.take());
        let settings = files.settings().map(|settings| settings.scheduler);
        let (policy, cluster) = self.scheduler.parts();
        policy.refresh(settings.as_ref(), cluster, &mut self.kernel).map_err(|why| Refusal::new("IOException", why))?;
        if let Ok(scheduler) = settings {
            self.settings = Arc::new(Settings { scheduler, ..Settings::clone(&self.settings) });
        }
        Ok(Reply::None)
    }
}
