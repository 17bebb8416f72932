//! The intrinsics, attributes and metadata that a model can hold. What is not listed here is declined.
//!
//! `docs/ir.md` gives the reason for each entry.

use crate::rejection::{Reason, operation_name};
use polly_llvm::{Inst, Opcode, TypeKind};

/// Intrinsics whose result depends on their arguments alone. Others that touch no memory may yet depend on where they
/// stand, as `llvm.frameaddress` does.
const FUNCTIONS: &str = "abs acos arithmetic.fence asin atan atan2 bitreverse bswap canonicalize ceil \
    convert.from.fp16 convert.to.fp16 copysign cos cosh ctlz ctpop cttz exp exp10 exp2 expect expect.with.probability \
    fabs floor fma fmuladd fptosi.sat fptoui.sat frexp fshl fshr is.fpclass ldexp llrint llround log log10 log2 lrint \
    lround maximum maximumnum maxnum minimum minimumnum minnum modf nearbyint pow powi ptrmask rint round roundeven \
    sadd.sat sadd.with.overflow scmp sin sincos sinh smax smin smul.with.overflow sqrt sshl.sat ssub.sat \
    ssub.with.overflow tan tanh threadlocal.address trunc uadd.sat uadd.with.overflow ucmp umax umin \
    umul.with.overflow ushl.sat usub.sat usub.with.overflow";
const FAMILIES: [&str; 6] = ["vector.reduce.", "x86.sse", "x86.ssse3.", "x86.avx", "x86.fma.", "aarch64.neon."];

/// A call with one of these cannot be copied, or passes memory where its operand shows only a pointer.
const PINNING_ATTRIBUTES: [&str; 8] =
    ["noduplicate", "returns_twice", "strictfp", "byval", "inalloca", "preallocated", "sret", "swifterror"];

/// Metadata that is as true of a copy, wherever that stands, as of the original.
pub const KEPT_METADATA: [&str; 12] = [
    "align",
    "annotation",
    "dereferenceable",
    "dereferenceable_or_null",
    "fpmath",
    "nofpclass",
    "nonnull",
    "nontemporal",
    "nosanitize",
    "noundef",
    "range",
    "unpredictable",
];

/// Metadata that only allows or advises something, so that new code can do without it.
#[rustfmt::skip]
const DROPPED_METADATA: [&str; 23] = [
    "DIAssignID", "alias.scope", "callee_type", "callees", "callsite", "captures", "heapallocsite", "invariant.group",
    "invariant.load", "irr_loop", "llvm.access.group", "llvm.loop", "llvm.mem.parallel_loop_access", "make.implicit",
    "memprof", "noalias", "noalias.addrspace", "nofree", "polly.never.runs", "prof", "srcloc", "tbaa", "tbaa.struct",
];

pub(super) fn is_function_of_arguments(intrinsic: &str) -> bool {
    let name = intrinsic.trim_start_matches("llvm.");
    FUNCTIONS.split(' ').any(|known| known == name) || FAMILIES.iter().any(|family| name.starts_with(family))
}

/// Refuses `inst` for its type, its attributes or its metadata.
pub(super) fn check(inst: Inst) -> Result<(), Reason> {
    let module = || inst.block().function().module();
    // Tokens and scalable vectors cannot be kept in a temporary.
    if inst.ty().kind() == TypeKind::Other && module().store_size(inst.ty()) == 0 {
        return Err(Reason::Instruction(operation_name(inst)));
    }
    let is_pinning = |name: &&str| inst.opcode() == Opcode::Call && inst.has_call_attribute(name);
    if let Some(attribute) = PINNING_ATTRIBUTES.into_iter().find(is_pinning) {
        return Err(Reason::Marked(attribute.into()));
    }
    let is_known = |kind: &str| KEPT_METADATA.contains(&kind) || DROPPED_METADATA.contains(&kind);
    let unknown = inst.metadata_kinds().into_iter().find(|kind| !is_known(kind));
    unknown.map_or(Ok(()), |kind| Err(Reason::Marked(format!("!{kind}"))))
}
