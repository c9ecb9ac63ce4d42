//! The containers that Spark asks for. Follows `Client` and `ResourceProfile` of Spark 3.5.

use super::{AppSpec, DeployMode, Framework, Memory};

/// Spark adds a tenth of the heap, and at least so many megabytes.
const LEAST_OVERHEAD: i64 = 384;

/// The container for a process with this heap. Without an `overhead`, Spark works one out.
pub fn with_spark_overhead(heap: Memory, overhead: Option<Memory>) -> Memory {
    Memory(heap.0 + overhead.map_or((heap.0 / 10).max(LEAST_OVERHEAD), |overhead| overhead.0))
}

/// The heap to ask for, so that the whole container has at most so many megabytes.
pub fn spark_heap_within(container: i64, overhead: Option<Memory>) -> i64 {
    overhead.map_or((container - LEAST_OVERHEAD).min((container * 10 + 9) / 11), |overhead| container - overhead.0)
}

impl AppSpec {
    /// Whether the master's container holds Spark's driver, which knows how far the job has come.
    pub fn has_driver_in_am(&self) -> bool {
        self.framework == Some(Framework::Spark) && self.deploy_mode != Some(DeployMode::Client)
    }

    /// What `am.memory` is unless it is given. Under Spark it is the heap.
    pub fn usual_am_memory(&self) -> Memory {
        Memory(match self.framework {
            Some(Framework::Spark) if !self.has_driver_in_am() => 512,
            Some(Framework::Spark) | None => 1024,
            Some(Framework::Mapreduce) => 1536,
            Some(Framework::DistributedShell) => 100,
        })
    }

    /// What the master's container is asked for with.
    pub fn am_container_memory(&self) -> Memory {
        let memory = self.am.memory.unwrap_or(self.usual_am_memory());
        if self.framework == Some(Framework::Spark) { with_spark_overhead(memory, self.am.overhead) } else { memory }
    }
}
