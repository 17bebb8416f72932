//! What `llvm.loop.parallel_accesses` promises: that a loop carries no dependence between two accesses that are both
//! in its access groups. It says nothing of one iteration, of other loops, or of other accesses.
//!
//! clang also makes the promise where the source does not, and there it is not believed:
//!
//! - A local array in the body of a `simd` loop is one slot that all iterations reuse.
//! - A loop of `omp for schedule(dynamic)` is marked, although its iterations may share their thread's scratch space.

use crate::loop_metadata::Attributes;
use polly_llvm::{Function, Inst, Loop, Metadata, Opcode};

/// How the calls start by which an OpenMP thread gets its share of a loop.
const SHARING_CALLS: [&str; 3] = ["__kmpc_dispatch_", "__kmpc_for_static_", "__kmpc_dist"];

/// The promise of one loop.
#[derive(Clone, Debug, Default)]
pub struct Promise {
    groups: Vec<Metadata>,
}

fn shares_loops(function: Function) -> bool {
    let instructions = function.blocks().into_iter().flat_map(|block| block.instructions());
    let mut callees =
        instructions.filter(|inst| inst.opcode() == Opcode::Call).filter_map(Inst::callee).map(Function::name);
    callees.any(|name| SHARING_CALLS.iter().any(|start| name.starts_with(start)))
}

impl Promise {
    /// Empty if the loop makes none.
    pub fn of(of: Loop) -> Promise {
        let attributes = Attributes::of(of);
        let groups = attributes.operands("parallel_accesses");
        let is_meant = || attributes.has("vectorize.enable") || !shares_loops(of.header().function());
        if !groups.is_empty() && is_meant() { Promise { groups } } else { Promise::default() }
    }

    /// Whether it covers nothing.
    pub fn is_empty(&self) -> bool {
        self.groups.is_empty()
    }

    /// Whether `access`, which is in the loop, is a load or store that the promise speaks of.
    pub fn covers(&self, access: Inst) -> bool {
        let Some((own, pointer)) = access.metadata("llvm.access.group").zip(access.pointer_operand()) else {
            return false;
        };
        let is_local = pointer.underlying_object().as_inst().is_some_and(|slot| slot.opcode() == Opcode::Alloca);
        // A group is an empty node, and any other lists groups.
        !is_local && own.operands().into_iter().flatten().chain([own]).any(|group| self.groups.contains(&group))
    }
}
