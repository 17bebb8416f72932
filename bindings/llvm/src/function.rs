//! Functions.

use std::fmt;

use inkwell::llvm_sys::{LLVMLinkage, core::*};

use crate::ffi;
use crate::handles::{Block, Context, Function, Handle, Inst, Location, Module, Value};

/// What decides how a function is compiled, as opposed to what it does.
const TARGET_ATTRIBUTES: &[&str] = &[
    "target-cpu",
    "target-features",
    "tune-cpu",
    "prefer-vector-width",
    "min-legal-vector-width",
    "vscale_range",
    "frame-pointer",
    "uwtable",
    "noredzone",
    "noimplicitfloat",
    "use-soft-float",
    "no-builtins",
    "no-trapping-math",
    "denormal-fp-math",
    "denormal-fp-math-f32",
    "probe-stack",
    "branch-target-enforcement",
    "sign-return-address",
    "sign-return-address-key",
    "null_pointer_is_valid",
    "fn_ret_thunk_extern",
    "guarded-control-stack",
    "no-stack-arg-probe",
    "ptrauth-auth-traps",
    "ptrauth-calls",
    "ptrauth-returns",
    "shadowcallstack",
    "speculative_load_hardening",
    "stack-probe-size",
    "stackrealign",
    "zero-call-used-regs",
];

/// Promises that a new call to `malloc` or to a threading runtime would break.
const EFFECT_ATTRIBUTES: &[&str] = &["nofree", "nosync", "memory", "speculatable"];

impl Function {
    /// Its address, as an operand.
    pub fn value(self) -> Value {
        Value(self.0)
    }

    /// The symbol, which is mangled in C++ and Fortran.
    pub fn name(self) -> String {
        self.value().name()
    }

    /// The qualified name of a C++ function, without its parameters.
    pub fn demangled_name(self) -> Option<String> {
        ffi::optional_text(|out| unsafe { ffi::prs_demangled_name(self, out) })
    }

    /// Whether the source gives it `__attribute__((annotate(text)))`.
    pub fn has_annotation(self, text: &str) -> bool {
        ffi::text(|out| unsafe { ffi::prs_annotations(self, out) }).split('\0').any(|each| each == text)
    }

    /// Whether its branch weights are counts from a run.
    pub fn has_profile(self) -> bool {
        unsafe { ffi::prs_has_profile(self) }
    }

    /// Whether flang made the module.
    pub fn is_fortran(self) -> bool {
        unsafe { ffi::prs_is_fortran(self) }
    }

    /// The module that declares or defines it.
    pub fn module(self) -> Module {
        Module(unsafe { LLVMGetGlobalParent(self.0) })
    }

    /// That of its module.
    pub fn context(self) -> Context {
        self.module().context()
    }

    /// Whether it has no body in this module.
    pub fn is_declaration(self) -> bool {
        unsafe { LLVMIsDeclaration(self.0) != 0 }
    }

    /// Whether the linker may replace this body by one that behaves differently.
    pub fn is_interposable(self) -> bool {
        unsafe { ffi::prs_is_interposable(self) }
    }

    /// In the order of the text, with unreachable ones. The entry is first.
    pub fn blocks(self) -> Vec<Block> {
        unsafe { ffi::chain(LLVMGetFirstBasicBlock(self.0), |block: Block| LLVMGetNextBasicBlock(block.0)) }
    }

    /// Panics for a declaration.
    pub fn entry(self) -> Block {
        Block::wrap(unsafe { LLVMGetFirstBasicBlock(self.0) }).expect("a declaration has no entry block")
    }

    /// The formal arguments, in order.
    pub fn params(self) -> Vec<Value> {
        unsafe { (0..LLVMCountParams(self.0)).map(|index| Value(LLVMGetParam(self.0, index))).collect() }
    }

    /// Adds an empty block at the end. LLVM may change the name, or drop it.
    pub fn append_block(self, name: &str) -> Block {
        Block(unsafe { LLVMAppendBasicBlockInContext(self.context().0, self.0, ffi::c_string(name).as_ptr()) })
    }

    /// Takes the name of an enum attribute, such as `optsize`, or of a string attribute.
    pub fn has_attribute(self, name: &str) -> bool {
        unsafe { ffi::prs_has_attribute(self, name.into()) }
    }

    /// The value of a function attribute such as `"target-cpu"`.
    pub fn string_attribute(self, name: &str) -> Option<String> {
        ffi::optional_text(|out| unsafe { ffi::prs_string_attribute(self, name.into(), out) })
    }

    /// Adds an enum attribute without a value, or a string attribute given as `key` or `key=value`.
    pub fn add_attribute(self, attribute: &str) {
        let (name, value) = attribute.split_once('=').unwrap_or((attribute, ""));
        unsafe { ffi::prs_add_attribute(self, name.into(), value.into()) }
    }

    /// Makes this function compile for the same processor and floating-point mode as `other`.
    pub fn copy_target_attributes_from(self, other: Function) {
        for &name in TARGET_ATTRIBUTES {
            unsafe { ffi::prs_copy_attribute(self, other, name.into()) }
        }
    }

    /// Whether the two are compiled for the same processor and floating-point mode.
    pub fn has_same_target_as(self, other: Function) -> bool {
        let of = |function: Function, name| (function.has_attribute(name), function.string_attribute(name));
        // This one only records what the function's own code needs.
        let mut deciding = TARGET_ATTRIBUTES.iter().filter(|&&name| name != "min-legal-vector-width");
        deciding.all(|name| of(self, name) == of(other, name))
    }

    /// Whether the two have the same type, attributes and instructions, so that either can stand for the other.
    pub fn is_equivalent_to(self, other: Function) -> bool {
        !self.is_declaration() && !other.is_declaration() && unsafe { ffi::prs_are_equivalent(self, other) }
    }

    /// Whether a garbage collector manages its pointers.
    pub fn has_collector(self) -> bool {
        !unsafe { LLVMGetGC(self.0) }.is_null()
    }

    /// Hides it from other modules, so that LLVM may delete it once it is unused.
    pub fn set_internal(self) {
        unsafe { LLVMSetLinkage(self.0, LLVMLinkage::LLVMInternalLinkage) }
    }

    /// The direct calls and invokes of this function.
    pub fn callers(self) -> Vec<Inst> {
        let calls_self = |user: &Inst| user.is_call() && unsafe { LLVMGetCalledValue(user.0) } == self.0;
        self.value().users().into_iter().filter(calls_self).collect()
    }

    /// Over all blocks, without debug records.
    pub fn instruction_count(self) -> usize {
        unsafe { ffi::prs_instruction_count(self) }
    }

    /// The line that the function starts on, in its own scope.
    pub fn location(self) -> Option<Location> {
        Location::wrap(unsafe { ffi::prs_function_location(self) })
    }

    /// Runs LLVM's verifier. The error is what that prints.
    pub fn verify(self) -> Result<(), String> {
        ffi::checked(|error| unsafe { ffi::prs_verify_function(self, error) })
    }

    /// Deletes the function. If it was ever analyzed, call [`crate::Analyses::clear`] first.
    pub fn erase(self) {
        unsafe { ffi::prs_erase_function(self) }
    }

    /// Whether mem2reg has work to do, which marks raw front-end output.
    pub fn has_promotable_allocas(self) -> bool {
        !self.is_declaration() && self.entry().instructions().into_iter().any(Inst::is_promotable_alloca)
    }

    /// Turns those of `allocas` that allow it into SSA values, erasing them with their loads and stores.
    pub fn promote_allocas(self, allocas: &[Inst]) {
        let mut seen = std::collections::HashSet::new();
        let mut allocas = allocas.to_vec();
        allocas.retain(|&alloca| alloca.is_promotable_alloca() && seen.insert(alloca));
        if !allocas.is_empty() {
            unsafe { ffi::prs_promote_allocas(self, allocas.as_ptr(), allocas.len()) }
        }
    }

    /// Phis of reachable blocks survive, even with one edge left.
    pub fn remove_unreachable_blocks(self) {
        if !self.is_declaration() {
            unsafe { ffi::prs_remove_unreachable_blocks(self) }
        }
    }

    /// Withdraws the promises about memory and synchronization, here and at direct calls of this function.
    pub fn forget_effects(self) {
        for holder in self.callers().into_iter().map(Inst::value).chain([self.value()]) {
            for &name in EFFECT_ATTRIBUTES {
                unsafe { ffi::prs_remove_attribute(holder, name.into()) }
            }
        }
    }

    /// Rewrites the uses of `original` outside its block, now that `copy` stands for it at the end of `copy_block`.
    /// A debug use that would need a phi of its own becomes "optimized out".
    pub fn repair_ssa(self, original: Inst, copy: Value, copy_block: Block) {
        assert!(original.ty() == copy.ty(), "{copy} cannot stand for {original}");
        unsafe { ffi::prs_repair_ssa(original, copy, copy_block) }
    }

    /// Inlines and erases a direct call, if LLVM can. Ask [`crate::Analyses::can_inline`] whether it is allowed.
    pub fn inline_call(self, call: Inst) -> bool {
        call.callee().is_some() && unsafe { ffi::prs_inline_call(call) }
    }

    /// Moves `blocks`, which are entered only through the first, into a new internal function, and calls that.
    pub fn outline(self, blocks: &[Block]) -> Option<Function> {
        assert!(!blocks.is_empty() && blocks.iter().all(|block| block.function() == self));
        Function::wrap(unsafe { ffi::prs_outline(blocks.as_ptr(), blocks.len()) })
    }
}

impl fmt::Display for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value().fmt(f)
    }
}
