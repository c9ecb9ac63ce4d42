//! Ids, sizes and times as the `toString` of Hadoop's records gives them.

use std::fmt;

use time::{Duration, UtcDateTime};

use super::HadoopWords;
use crate::model::{AppId, AttemptId, CLUSTER_TIMESTAMP, ContainerId, Label, Millis, NodeId, Resource};

pub(super) const NODE_PORT: u16 = 8041;
pub(super) const NODE_HTTP_PORT: u16 = 8042;
pub(super) const WEB_ADDRESS: &str = "http://localhost:8088";

/// An id in full.
#[derive(Clone, Copy)]
pub(super) struct Id<T>(pub T);

impl fmt::Display for Id<AppId> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "application_{CLUSTER_TIMESTAMP}_{:04}", self.0.0)
    }
}

impl fmt::Display for Id<AttemptId> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "appattempt_{CLUSTER_TIMESTAMP}_{:04}_{:06}", self.0.app.0, self.0.number)
    }
}

impl fmt::Display for Id<ContainerId> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let ContainerId { attempt, epoch, number } = self.0;
        out.write_str("container_")?;
        if epoch > 0 {
            write!(out, "e{epoch:02}_")?;
        }
        write!(out, "{CLUSTER_TIMESTAMP}_{:04}_{:02}_{number:06}", attempt.app.0, attempt.number)
    }
}

/// What `System.currentTimeMillis` gives at this virtual time.
pub(super) fn epoch_millis(time: Millis) -> u64 {
    CLUSTER_TIMESTAMP.saturating_add(time)
}

pub(super) fn date_time(time: Millis) -> UtcDateTime {
    UtcDateTime::UNIX_EPOCH.saturating_add(Duration::milliseconds(epoch_millis(time).try_into().unwrap_or(i64::MAX)))
}

/// `Float.toString`, which has an exponent for very small and very large numbers.
pub(super) fn java_float(number: f32) -> String {
    if number == 0.0 || (1e-3..1e7).contains(&number.abs()) {
        return format!("{number:?}");
    }
    let text = format!("{number:E}");
    if text.contains('.') { text } else { text.replace('E', ".0E") }
}

impl<'a> HadoopWords<'a> {
    pub(super) fn node(self, node: NodeId) -> String {
        format!("{}:{NODE_PORT}", self.0.place(node))
    }

    pub(super) fn label(self, label: Label) -> &'a str {
        self.0.names().label(label)
    }

    /// The name, the amount and the unit of each type after memory and vcores.
    pub(super) fn extra_types(self, size: Resource) -> impl Iterator<Item = (&'a str, i64, &'a str)> {
        let types = self.0.resource_types().iter().zip(size.0).zip(self.0.resource_units());
        types.skip(2).map(|((name, amount), unit)| (&**name, amount, &**unit))
    }

    pub(super) fn resource(self, size: Resource) -> String {
        let extras = self.extra_types(size).filter(|&(_, amount, _)| amount != 0);
        let extras: Vec<_> = extras.map(|(name, amount, unit)| format!(", {name}: {amount}{unit}")).collect();
        let vcores = size.vcores().min(i32::MAX.into());
        format!("<memory:{}, vCores:{vcores}{}>", size.memory(), extras.concat())
    }
}
