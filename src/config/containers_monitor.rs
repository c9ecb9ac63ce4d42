//! A NodeManager's checks of the memory that containers use. Models `ContainersMonitorImpl`.

use super::reader::{Reader, float};
use super::{Expected, ValueProblem};
use crate::model::{Millis, OverMemoryLimit};

pub const PMEM_CHECK: &str = "yarn.nodemanager.pmem-check-enabled";
pub const VMEM_CHECK: &str = "yarn.nodemanager.vmem-check-enabled";
pub const VMEM_RATIO: &str = "yarn.nodemanager.vmem-pmem-ratio";

#[derive(Clone, Copy, Debug)]
pub struct ContainersMonitor {
    checks_physical: bool,
    checks_virtual: bool,
    vmem_ratio: f32,
    interval: Millis,
}

impl ContainersMonitor {
    pub(super) fn read(reader: &mut Reader) -> Self {
        let ratio = |text: &str| float(text).filter(|&ratio| ratio > 0.99);
        let mut interval = |monitor: &str| {
            let key = format!("yarn.nodemanager.{monitor}-monitor.interval-ms");
            lenient(reader, &key, Expected::Millis, |text| text.parse().ok().filter(|it| (1..1 << 40).contains(it)))
        };
        Self {
            interval: interval("container").or(interval("resource")).unwrap_or(3000),
            checks_physical: reader.flag(PMEM_CHECK).unwrap_or(true),
            checks_virtual: reader.flag(VMEM_CHECK).unwrap_or(true),
            vmem_ratio: lenient(reader, VMEM_RATIO, Expected::VmemRatio, ratio).unwrap_or(2.1),
        }
    }

    /// `checkLimit`: when and why a container of so many megabytes is killed, if its process uses so many from the
    /// `start`. The first check kills only at twice the limit, since a young process may be in the middle of a fork.
    pub fn check_limit(
        &self,
        container: i64,
        [physical, r#virtual]: [i64; 2],
        start: Millis,
    ) -> Option<(Millis, OverMemoryLimit)> {
        let virtual_limit = (f64::from(self.vmem_ratio) * container as f64) as i64;
        let checks = [
            self.checks_virtual.then_some(OverMemoryLimit {
                is_virtual: true,
                used: r#virtual,
                limit: virtual_limit,
                container,
            }),
            self.checks_physical.then_some(OverMemoryLimit {
                is_virtual: false,
                used: physical,
                limit: container,
                container,
            }),
        ];
        let over = |factor: i64| checks.into_iter().flatten().find(|it| it.used > it.limit.saturating_mul(factor));
        let first_check = (start + 1).next_multiple_of(self.interval);
        over(2).map(|it| (first_check, it)).or_else(|| over(1).map(|it| (first_check + self.interval, it)))
    }
}

/// A bad value stops only a NodeManager, so it is no reason to refuse a ResourceManager's files.
fn lenient<T>(reader: &mut Reader, key: &str, expected: Expected, parse: impl Fn(&str) -> Option<T>) -> Option<T> {
    let text = reader.text(key)?;
    let value = parse(text.trim());
    if value.is_none() {
        reader.warn(key, ValueProblem::Unreadable { text: text.trim().into(), expected });
    }
    value
}
