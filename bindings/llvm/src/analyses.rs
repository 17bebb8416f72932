//! LLVM's analyses, through the host's analysis manager.

use crate::ffi::{self, RawTarget};
use crate::handles::{Analyses, Block, Dominators, Function, Inst, LoopInfo, Type, Value};
use crate::mirrors::AliasTags;
use crate::types::TypeKind;

/// What LLVM knows about the processor that a function is compiled for.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct TargetFacts {
    /// The preferred vector width. Under 64 without vector registers, or without a target.
    pub vector_bits: u32,
    /// How many the target reports.
    pub vector_registers: u32,
    /// In bytes. Each size is `None` if the target does not tell.
    pub cache_line: Option<u32>,
    /// Of the first-level data cache.
    pub l1_bytes: Option<u32>,
    /// Of the second-level cache.
    pub l2_bytes: Option<u32>,
    /// Whether a vector of floats of the preferred width can be stored under a mask.
    pub has_masked_store: bool,
}

fn is_pointer(value: Value) -> bool {
    matches!(value.ty().kind(), TypeKind::Pointer { .. })
}

fn defined(function: Function) -> Function {
    assert!(!function.is_declaration(), "{} has no body to analyze", function.name());
    function
}

impl Analyses {
    /// Cached until the function is invalidated. Panics for a declaration.
    pub fn loops(self, function: Function) -> LoopInfo {
        unsafe { ffi::prs_loops(self, defined(function)) }
    }

    /// Cached until the function is invalidated. Panics for a declaration.
    pub fn dominators(self, function: Function) -> Dominators {
        unsafe { ffi::prs_dominators(self, defined(function)) }
    }

    /// Whether accesses at any offsets from two base pointers may overlap. Each comes with an access that lends its
    /// alias tags.
    pub fn may_alias(self, function: Function, a: (Value, Inst), b: (Value, Inst), tags: AliasTags) -> bool {
        !is_pointer(a.0)
            || !is_pointer(b.0)
            || unsafe { ffi::prs_may_alias(self, defined(function), a.0, a.1, b.0, b.1, tags) }
    }

    /// Whether a call may read or write at any offset from a base pointer. Alias scopes are not used.
    pub fn call_may_touch(self, function: Function, call: Inst, (base, access): (Value, Inst)) -> bool {
        !is_pointer(base) || unsafe { ffi::prs_call_may_touch(self, defined(function), call, base, access) }
    }

    /// Whether `bytes` at `pointer + offset` can be loaded at `at` without trapping. Alignment is not checked.
    pub fn is_dereferenceable(self, function: Function, pointer: Value, offset: i64, bytes: u64, at: Inst) -> bool {
        is_pointer(pointer)
            && unsafe { ffi::prs_is_dereferenceable(self, defined(function), pointer, offset, bytes, at) }
    }

    /// Whether `value` is neither poison nor undefined at `at`.
    pub fn is_never_poison(self, function: Function, value: Value, at: Inst) -> bool {
        unsafe { ffi::prs_is_never_poison(self, defined(function), value, at) }
    }

    /// The callee's name, if the call is known to have that library function's meaning.
    pub fn library_function(self, function: Function, call: Inst) -> Option<String> {
        let callee = call.callee()?;
        unsafe { ffi::prs_is_library_call(self, function, call) }.then(|| callee.name())
    }

    /// Whether the library that `-fveclib` names can compute `call` for a whole vector.
    pub fn has_vector_routine(self, call: Inst) -> bool {
        call.callee().is_some() && !call.may_write_memory() && unsafe { ffi::prs_has_vector_routine(self, call) }
    }

    /// Whether `function` may be given a call to this library function.
    pub fn has_library_function(self, function: Function, name: &str) -> bool {
        unsafe { ffi::prs_has_library_function(self, function, name.into()) }
    }

    /// Whether the callee's body is final and suits the caller's target and attributes. Ignores `noinline`.
    pub fn can_inline(self, function: Function, call: Inst) -> bool {
        call.callee().is_some_and(|callee| {
            !callee.is_declaration()
                && !callee.is_interposable()
                && unsafe { ffi::prs_inline_compatible(self, function, callee) }
        })
    }

    /// How often the block ran, according to the profile. Zero without one.
    pub fn profile_count(self, block: Block) -> u64 {
        unsafe { ffi::prs_block_count(self, block) }
    }

    /// Whether a fused multiply-add of this scalar type is one instruction.
    pub fn has_fma(self, function: Function, ty: Type) -> bool {
        const LIBRARY_CALL_COST: i64 = 10;
        (1..LIBRARY_CALL_COST).contains(&unsafe { ffi::prs_fma_cost(self, function, ty) })
    }

    /// Goes by the function's own attributes, which may differ from its module's other functions'.
    pub fn target(self, function: Function) -> TargetFacts {
        let mut raw = RawTarget::default();
        unsafe { ffi::prs_target(self, function, &mut raw) };
        let known = |bytes| Some(bytes).filter(|&bytes| bytes != 0);
        TargetFacts {
            vector_bits: raw.vector_bits,
            vector_registers: raw.vector_registers,
            cache_line: known(raw.cache_line),
            l1_bytes: known(raw.l1_bytes),
            l2_bytes: known(raw.l2_bytes),
            has_masked_store: raw.masked_store,
        }
    }

    /// Drops what is known about a function's body. Never call this while an analysis is running.
    pub fn invalidate(self, function: Function) {
        unsafe { ffi::prs_invalidate(self, function) }
    }

    /// Drops even the results that survive invalidation, as is needed before erasing a function.
    pub fn clear(self, function: Function) {
        unsafe { ffi::prs_clear_analyses(self, function) }
    }

    /// Invalidates a function, then runs a pipeline such as `instcombine,simplifycfg` on it without remarks.
    pub fn run_passes(self, function: Function, pipeline: &str) -> Result<(), String> {
        self.invalidate(defined(function));
        ffi::checked(|error| unsafe { ffi::prs_run_passes(self, function, pipeline.into(), error) })
    }
}
