//! Reports the checks of an admission or a move as they are made. This module models nothing in Hadoop.

use super::Kernel;
use crate::model::{AppCheck, AppId, CheckStage, Condition, Note};

/// The checks that one stage makes of one application.
#[derive(Clone, Copy, Debug)]
pub struct Checklist {
    pub app: AppId,
    pub stage: CheckStage,
}

impl Checklist {
    /// Records a check, and returns whether it has `passed`.
    pub fn check(self, kernel: &mut Kernel, passed: bool, condition: impl FnOnce() -> Condition) -> bool {
        let Self { app, stage } = self;
        kernel.note(|| Note::AppCheck(Box::new(AppCheck { app, stage, condition: condition(), passed })));
        passed
    }
}
