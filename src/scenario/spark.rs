//! Spark's overhead, in both directions.

use super::Memory;

/// Spark adds a tenth of the heap, and at least so many megabytes.
const LEAST_OVERHEAD: i64 = 384;

/// What Spark adds to a process's heap when it asks for a container.
pub fn with_spark_overhead(heap: Memory) -> Memory {
    Memory(heap.0 + (heap.0 / 10).max(LEAST_OVERHEAD))
}

/// The heap to ask for, so that the whole container has at most so many megabytes.
pub fn spark_heap_within(container: i64) -> i64 {
    (container - LEAST_OVERHEAD).min((container * 10 + 9) / 11)
}
