//! Trial copies of functions.

use std::collections::HashMap;

use inkwell::llvm_sys::core::*;

use crate::ffi;
use crate::handles::{Analyses, Block, Function, Handle, Inst, Ptr, Value};

/// A copy of a function to work on, which leaves no trace unless committed.
///
/// The copy lives in the same module and shares the original's debug info. When it goes, so does every unused
/// declaration, internal function and internal variable added since it was made.
pub struct Scratch {
    original: Function,
    copy: Function,
    analyses: Analyses,
    copies: HashMap<Value, Value>,
    attributes: Ptr,
    last_variable: Option<Value>,
}

/// A handle that [`Scratch::copy_of`] can translate.
pub trait Copied: Copy {
    #[doc(hidden)]
    fn through(self, map: impl Fn(Value) -> Value) -> Self;
}

impl Copied for Value {
    fn through(self, map: impl Fn(Value) -> Value) -> Value {
        map(self)
    }
}

impl Copied for Inst {
    fn through(self, map: impl Fn(Value) -> Value) -> Inst {
        Inst(map(self.value()).0)
    }
}

impl Copied for Block {
    fn through(self, map: impl Fn(Value) -> Value) -> Block {
        Block(unsafe { LLVMValueAsBasicBlock(map(self.value()).0) })
    }
}

impl Function {
    /// The function that this one is a scratch copy of, or else itself.
    pub fn original(self) -> Function {
        self.name().strip_suffix(".polly.scratch").and_then(|name| self.module().function(name)).unwrap_or(self)
    }
}

impl Scratch {
    /// `None` for a declaration, and for a function whose blocks or frame are referred to from outside.
    pub fn new(original: Function, analyses: Analyses) -> Option<Scratch> {
        let escapes = |inst: Inst| inst.intrinsic_name().is_some_and(|name| name == "llvm.localescape");
        if original.is_declaration()
            || original.blocks().into_iter().any(Block::has_address_taken)
            || original.entry().instructions().into_iter().any(escapes)
        {
            return None;
        }
        let mut pairs = Vec::new();
        let copy = ffi::drain(
            |value, _| pairs.push(Value(value.cast())),
            |out| unsafe { ffi::prs_copy_function(original, out) },
        );
        Some(Scratch {
            original,
            copy,
            analyses,
            copies: pairs.chunks_exact(2).map(|pair| (pair[0], pair[1])).collect(),
            attributes: unsafe { ffi::prs_attributes_identity(copy) },
            last_variable: Value::wrap(unsafe { LLVMGetLastGlobal(original.module().0) }),
        })
    }

    /// The copy. Its name differs, so emit remarks on the original.
    pub fn function(&self) -> Function {
        self.copy
    }

    /// The function that was copied, which stays as it is until the copy is committed.
    pub fn original(&self) -> Function {
        self.original
    }

    /// The counterpart as it was made, so ask before running passes on the copy. Constants are their own.
    pub fn copy_of<T: Copied>(&self, original: T) -> T {
        original.through(|value| self.copies.get(&value).copied().unwrap_or(value))
    }

    /// Replaces the original's body by the copy's, and repeats changes to the copy's function attributes.
    /// Handles to the copy's blocks and instructions stay valid.
    pub fn commit(self) {
        self.analyses.clear(self.original);
        self.analyses.clear(self.copy);
        unsafe { ffi::prs_commit_copy(self.copy, self.original, self.attributes) }
    }

    fn added_globals(&self) -> Vec<Value> {
        unsafe {
            let first_variable = match self.last_variable {
                Some(last) => LLVMGetNextGlobal(last.0),
                None => LLVMGetFirstGlobal(self.original.module().0),
            };
            let mut added = ffi::chain(LLVMGetNextFunction(self.copy.0), |added: Value| LLVMGetNextFunction(added.0));
            added.extend(ffi::chain(first_variable, |added: Value| LLVMGetNextGlobal(added.0)));
            added
        }
    }

    fn erase(&self, global: Value) {
        match global.as_function() {
            Some(function) => {
                self.analyses.clear(function);
                function.erase();
            }
            None => unsafe { LLVMDeleteGlobal(global.0) },
        }
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let mut added = self.added_globals();
        self.erase(self.copy.value());
        // Erasing one global can free the last use of another.
        while let Some(index) = added.iter().position(|&global| unsafe { ffi::prs_is_dead_global(global) }) {
            self.erase(added.remove(index));
        }
    }
}
