//! How long a queue lets an application live. Models `QueueAppLifetimeAndLimitSettings`.
//!
//! Transcript: `tests/transcripts/capacity/lifetimes.txt`.

use super::QueueProblem;
use super::queues::Keys;
use crate::config::reader::Reader;

/// In seconds. A figure that is not positive sets no limit.
#[derive(Clone, Copy, Debug)]
pub struct Lifetimes {
    pub maximum: i64,
    pub default: i64,
    /// Whether the queue or an ancestor sets `default-application-lifetime`.
    default_is_set: bool,
}

impl Lifetimes {
    pub(super) fn read(reader: &mut Reader, keys: Keys, parent: Option<Self>) -> Self {
        let default_key = keys.of("default-application-lifetime");
        let own_maximum = reader.long(&keys.of("maximum-application-lifetime")).unwrap_or(-1);
        let own_default = reader.long(&default_key).unwrap_or(-1);
        let Some(parent) = parent else {
            return Self { maximum: own_maximum, default: own_default, default_is_set: own_default >= 0 };
        };
        let maximum = if own_maximum >= 0 { own_maximum } else { parent.maximum };
        // Quirk: `setupInheritedDefaultAppLifetime` takes the lesser figure even if the maximum is -1, so a parent's
        // default does not reach a queue without a maximum.
        let default = match own_default {
            0.. => own_default,
            _ if parent.default_is_set => parent.default.min(maximum),
            _ => maximum,
        };
        if maximum > 0 && default > maximum {
            reader.refuse(&default_key, QueueProblem::DefaultLifetimeOverMaximum { default, maximum });
        }
        let default_is_set = own_default >= 0 || parent.default_is_set;
        Self { maximum, default: if default > 0 { default } else { maximum }, default_is_set }
    }

    /// `checkAndGetApplicationLifetime`: what an application gets that has `asked` for so many seconds.
    pub fn granted(&self, asked: i64) -> i64 {
        match asked {
            ..=0 => self.default,
            _ if self.maximum > 0 => asked.min(self.maximum),
            _ => asked,
        }
    }
}
