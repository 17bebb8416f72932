//! The machine, and what the function may do on it.

use super::timings::Timings;

/// What the optimizer knows about the machine and the function that it compiles for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Target {
    /// 0 if the function may use no vectors.
    pub vector_bytes: i64,
    /// What our own vector code uses: more than `vector_bytes` where LLVM shies away from the widest registers.
    pub widest_vector_bytes: i64,
    /// How many there are.
    pub vector_registers: i64,
    /// A store under a varying condition can be a vector instruction.
    pub has_masked_stores: bool,
    /// The size of a cache line.
    pub line_bytes: i64,
    /// The size of the first data cache.
    pub l1_bytes: i64,
    /// The size of the second.
    pub l2_bytes: i64,
    /// How long its operations take.
    pub timings: Timings,
    /// The function may call `malloc` and `free`, and use a few kilobytes of stack.
    pub is_hosted: bool,
    /// Other threads can run in the caller's floating-point environment.
    pub has_threads: bool,
}

impl Default for Target {
    /// A modest 64-bit machine.
    fn default() -> Self {
        Target {
            vector_bytes: 16,
            widest_vector_bytes: 16,
            vector_registers: 16,
            has_masked_stores: false,
            line_bytes: 64,
            l1_bytes: 32 << 10,
            l2_bytes: 256 << 10,
            timings: Timings::USUAL,
            is_hosted: true,
            has_threads: true,
        }
    }
}
