//! What to say of a call that stands in the way.

use super::advice::Advice;
use super::reason::Reason;
use crate::names;
use polly_llvm::{Analyses, Inst, TypeKind};

/// The beginnings of the symbols that take memory from the heap or give it back.
const ALLOCATORS: [&str; 8] = ["malloc", "calloc", "realloc", "aligned_alloc", "_Znw", "_Zna", "_Zdl", "_Zda"];
const FORTRAN_LIBRARY: &str = "_FortranA";

pub(crate) fn blame_call(call: Inst, analyses: Analyses) -> Reason {
    let caller = call.block().function();
    let Some(callee) = call.callee() else {
        return if call.is_inline_asm() { Reason::Assembly } else { Reason::IndirectCall };
    };
    let (symbol, is_library) = (callee.name(), analyses.library_function(caller, call).is_some());
    let takes_memory = call.arguments().iter().any(|argument| matches!(argument.ty().kind(), TypeKind::Pointer { .. }));
    let advice = match symbol.strip_prefix(FORTRAN_LIBRARY) {
        Some(routine) if routine.starts_with("io") => return Reason::InputOutput,
        Some(routine) => return Reason::FortranLibrary(routine.into()),
        None if symbol.starts_with("llvm.stack") => return Reason::StackArray,
        None if symbol.starts_with("llvm.") => None,
        None if is_library && (symbol == "free" || ALLOCATORS.iter().any(|start| symbol.starts_with(start))) => {
            Some(Advice::AllocateBefore)
        }
        None if is_library || callee.is_interposable() => Some(Advice::MoveOut),
        None if !callee.is_declaration() => (!caller.is_fortran()).then_some(Advice::Inline),
        None if takes_memory || caller.is_fortran() => Some(Advice::Define),
        None if call.ty().kind() == TypeKind::Void => Some(Advice::MoveOut),
        None => Some(Advice::DeclareConst),
    };
    Reason::Call(names::function(callee, caller), advice)
}
