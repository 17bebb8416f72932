//! Declarations of the shim, and the conventions for passing text and lists across it.

use std::ffi::{CStr, CString, c_char, c_void};
use std::{iter, slice};

use inkwell::llvm_sys::LLVMTypeKind;
use inkwell::llvm_sys::core::LLVMDisposeMessage;
use inkwell::llvm_sys::prelude::LLVMBuilderRef;

use crate::handles::*;
use crate::mirrors::*;

/// The name of a value that needs none.
pub const UNNAMED: *const c_char = c"".as_ptr();

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Str {
    data: *const u8,
    size: usize,
}

impl From<&str> for Str {
    fn from(text: &str) -> Self {
        Str { data: text.as_ptr(), size: text.len() }
    }
}

impl Str {
    /// # Safety
    /// The bytes must still be alive.
    pub unsafe fn to_owned(self) -> String {
        unsafe { copy_text(self.data.cast(), self.size) }
    }
}

#[repr(C)]
pub struct Sink {
    state: Ptr,
    push: unsafe extern "C" fn(Ptr, *const c_void, usize),
}

impl Sink {
    /// # Safety
    /// The sink must be alive and expect text.
    pub unsafe fn write(&self, text: &str) {
        unsafe { (self.push)(self.state, text.as_ptr().cast(), text.len()) }
    }
}

/// Runs `call` with a sink that hands each pointer and word to `each`.
pub fn drain<R, F: FnMut(Ptr, usize)>(mut each: F, call: impl FnOnce(Sink) -> R) -> R {
    unsafe extern "C" fn push<F: FnMut(Ptr, usize)>(state: Ptr, data: *const c_void, word: usize) {
        unsafe { (*state.cast::<F>())(data.cast_mut(), word) }
    }
    call(Sink { state: (&raw mut each).cast(), push: push::<F> })
}

pub fn list<H: Handle>(call: impl FnOnce(Sink)) -> Vec<H> {
    let mut items = Vec::new();
    drain(|item, _| items.extend(H::wrap(item)), call);
    items
}

pub fn with_text<R>(call: impl FnOnce(Sink) -> R) -> (R, String) {
    let mut text = String::new();
    let result = drain(|data, size| text += &unsafe { copy_text(data.cast(), size) }, call);
    (result, text)
}

pub fn text(call: impl FnOnce(Sink)) -> String {
    with_text(call).1
}

pub fn optional_text(call: impl FnOnce(Sink) -> bool) -> Option<String> {
    let (found, text) = with_text(call);
    found.then_some(text)
}

pub fn checked(call: impl FnOnce(Sink) -> bool) -> Result<(), String> {
    let (succeeded, message) = with_text(call);
    if succeeded { Ok(()) } else { Err(message) }
}

/// # Safety
/// `data` must point to `size` bytes, unless `size` is zero.
pub unsafe fn copy_text(data: *const c_char, size: usize) -> String {
    if size == 0 {
        return String::new();
    }
    String::from_utf8_lossy(unsafe { slice::from_raw_parts(data.cast(), size) }).into_owned()
}

/// # Safety
/// `message` must come from LLVM, and is freed.
pub unsafe fn take_message(message: *mut c_char) -> String {
    unsafe {
        let text = CStr::from_ptr(message).to_string_lossy().into_owned();
        LLVMDisposeMessage(message);
        text
    }
}

pub fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "")).unwrap_or_default()
}

/// Collects one of LLVM's intrusive lists.
pub fn chain<H: Handle, T>(first: *mut T, next: impl Fn(H) -> *mut T) -> Vec<H> {
    iter::successors(H::wrap(first), |&item| H::wrap(next(item))).collect()
}

/// A slice of handles as the array of pointers that the C API reads.
pub fn array<H: Handle, T>(handles: &[H]) -> *mut *mut T {
    handles.as_ptr().cast_mut().cast()
}

#[derive(Default)]
#[repr(C)]
pub struct Wide {
    low: u64,
    high: u64,
}

impl From<Wide> for i128 {
    fn from(wide: Wide) -> i128 {
        (u128::from(wide.high) << 64 | u128::from(wide.low)) as i128
    }
}

#[repr(u32)]
pub enum Property {
    Nsw,
    Nuw,
    Exact,
    Disjoint,
    NonNeg,
    SameSign,
    Reassoc,
    Contract,
    Simple,
    InlineAsm,
    NoInline,
    Convergent,
    Bundles,
    MayThrow,
    WillReturn,
    MayRead,
    MayWrite,
    SideEffects,
    OnlyErrno,
    Speculatable,
    EhPad,
}

#[repr(C)]
pub struct AnalysisVTable {
    pub name: Str,
    pub run: extern "C" fn(Function, Analyses) -> Ptr,
    pub drop: unsafe extern "C" fn(Ptr),
}

#[derive(Default)]
#[repr(C)]
pub struct RawTarget {
    pub vector_bits: u32,
    pub vector_registers: u32,
    pub cache_line: u32,
    pub l1_bytes: u32,
    pub l2_bytes: u32,
    pub masked_store: bool,
}

#[repr(C)]
pub struct RawPass {
    pub name: Str,
    pub body: Ptr,
    pub run: unsafe extern "C" fn(Ptr, Function, Analyses, Level) -> bool,
}

#[repr(C)]
pub struct RawOption {
    pub name: Str,
    pub help: Str,
    pub value_name: Str,
    pub handler: Ptr,
    pub handle: unsafe extern "C" fn(Ptr, Str, &Sink) -> bool,
}

unsafe extern "C" {
    // values.cpp
    pub fn prs_operand_text(value: Value, out: Sink);
    pub fn prs_has_vector_routine(analyses: Analyses, call: Inst) -> bool;
    pub fn prs_block_count(analyses: Analyses, block: Block) -> u64;
    pub fn prs_global_source_name(global: Value, out: Sink);
    pub fn prs_type_kind(ty: Type) -> LLVMTypeKind;
    pub fn prs_next_instruction(block: Block, previous: Ptr) -> Ptr;
    pub fn prs_debug_records(value: Value, declares: bool, out: Sink);
    pub fn prs_record_name(record: DebugValue, out: Sink);
    pub fn prs_record_is_computed(record: DebugValue) -> bool;
    pub fn prs_record_is_inlined(record: DebugValue) -> bool;
    pub fn prs_record_is_parameter(record: DebugValue) -> bool;
    pub fn prs_record_position(record: DebugValue) -> u32;
    pub fn prs_record_block(record: DebugValue) -> Block;
    pub fn prs_const_int(value: Value, out: &mut Wide) -> bool;
    pub fn prs_users(value: Value, out: Sink);
    pub fn prs_gep_parts(value: Value, module: Module, constant: &mut i64, terms: Sink) -> Ptr;
    pub fn prs_is_inbounds(value: Value) -> bool;
    pub fn prs_underlying_object(value: Value) -> Value;
    pub fn prs_signed_range(value: Value, module: Module, min: &mut Wide, max: &mut Wide) -> bool;
    pub fn prs_inst_has(inst: Inst, property: Property) -> bool;
    pub fn prs_has_call_attribute(call: Inst, name: Str) -> bool;
    pub fn prs_const_float(value: Value, out: &mut f64) -> bool;
    pub fn prs_allocated_bytes(value: Value, out: &mut u64) -> bool;
    pub fn prs_forbid_contraction(inst: Inst);
    pub fn prs_metadata_kinds(inst: Inst, out: Sink);
    pub fn prs_build_lifetime(builder: LLVMBuilderRef, slot: Value, begins: bool);
    pub fn prs_switch_cases(switch: Inst, out: Sink);
    pub fn prs_callee(inst: Inst) -> Ptr;
    pub fn prs_intrinsic_name(function: Function, out: Sink);
    pub fn prs_drop_poison_flags(inst: Inst);
    pub fn prs_drop_ub_implying(inst: Inst);
    pub fn prs_copy_flags(to: Inst, from: Inst);
    pub fn prs_erase_inst(inst: Inst);
    pub fn prs_metadata(inst: Inst, kind: Str) -> Ptr;
    pub fn prs_set_metadata(inst: Inst, kind: Str, node: Ptr);
    pub fn prs_set_branch_weights(inst: Inst, weights: *const u32, count: usize);
    pub fn prs_distinct_node(context: Context, operands: *const Metadata, count: usize, own: bool) -> Metadata;
    pub fn prs_md_is_node(metadata: Metadata) -> bool;
    pub fn prs_md_is_location(metadata: Metadata) -> bool;
    pub fn prs_md_operands(metadata: Metadata, out: Sink);
    pub fn prs_md_string(metadata: Metadata, out: Sink) -> bool;
    pub fn prs_md_value(metadata: Metadata) -> Ptr;
    pub fn prs_location_file(location: Location, out: Sink);
    pub fn prs_demangled_name(function: Function, out: Sink) -> bool;
    pub fn prs_annotations(function: Function, out: Sink);
    pub fn prs_has_profile(function: Function) -> bool;
    pub fn prs_is_fortran(function: Function) -> bool;
    pub fn prs_function_location(function: Function) -> Ptr;
    pub fn prs_set_nsw(value: Value);
    pub fn prs_add_no_wrap(inst: Inst, is_signed: bool);
    pub fn prs_pointer_type(context: Context) -> Type;
    pub fn prs_array_type(element: Type, length: u64) -> Type;
    pub fn prs_build_entry_alloca(builder: LLVMBuilderRef, ty: Type) -> Inst;
    pub fn prs_build_phi(builder: LLVMBuilderRef, ty: Type) -> Inst;
    pub fn prs_build_call(builder: LLVMBuilderRef, callee: Function, arguments: *const Value, count: usize) -> Inst;
    pub fn prs_build_clone(builder: LLVMBuilderRef, original: Inst, operands: *const Value, count: usize) -> Inst;
    pub fn prs_build_debug_value(builder: LLVMBuilderRef, record: DebugValue, value: Value);

    // functions.cpp
    pub fn prs_parse_into(module: Module, text: Str, error: Sink) -> bool;
    pub fn prs_link_ir(module: Module, text: Str, error: Sink) -> bool;
    pub fn prs_verify_function(function: Function, error: Sink) -> bool;
    pub fn prs_has_attribute(function: Function, name: Str) -> bool;
    pub fn prs_string_attribute(function: Function, name: Str, out: Sink) -> bool;
    pub fn prs_add_attribute(function: Function, name: Str, value: Str);
    pub fn prs_copy_attribute(to: Function, from: Function, name: Str);
    pub fn prs_remove_attribute(function_or_call: Value, name: Str);
    pub fn prs_attributes_identity(function: Function) -> Ptr;
    pub fn prs_is_interposable(function: Function) -> bool;
    pub fn prs_instruction_count(function: Function) -> usize;
    pub fn prs_erase_function(function: Function);
    pub fn prs_is_promotable(inst: Inst) -> bool;
    pub fn prs_promote_allocas(function: Function, allocas: *const Inst, count: usize);
    pub fn prs_remove_unreachable_blocks(function: Function);
    pub fn prs_has_address_taken(block: Block) -> bool;
    pub fn prs_predecessors(block: Block, out: Sink);
    pub fn prs_split_block(at: Inst) -> Block;
    pub fn prs_split_edge(from: Block, to: Block) -> Block;
    pub fn prs_repair_ssa(original: Inst, copy: Value, copy_block: Block);
    pub fn prs_outline(blocks: *const Block, count: usize) -> Ptr;
    pub fn prs_inline_call(call: Inst) -> bool;
    pub fn prs_copy_function(function: Function, pairs: Sink) -> Function;
    pub fn prs_commit_copy(copy: Function, original: Function, attributes_before: Ptr);
    pub fn prs_are_equivalent(a: Function, b: Function) -> bool;
    pub fn prs_build_masked_load(
        builder: LLVMBuilderRef,
        ty: Type,
        pointer: Value,
        alignment: u32,
        mask: Value,
    ) -> Inst;
    pub fn prs_build_masked_store(
        builder: LLVMBuilderRef,
        value: Value,
        pointer: Value,
        alignment: u32,
        mask: Value,
    ) -> Inst;
    pub fn prs_is_dead_global(global: Value) -> bool;

    // analyses.cpp
    pub fn prs_rust_analysis(manager: Analyses, function: Function, slot: usize, table: &AnalysisVTable) -> Ptr;
    pub fn prs_invalidate(manager: Analyses, function: Function);
    pub fn prs_clear_analyses(manager: Analyses, function: Function);
    pub fn prs_loops(manager: Analyses, function: Function) -> LoopInfo;
    pub fn prs_top_level_loops(info: LoopInfo, out: Sink);
    pub fn prs_loop_of(info: LoopInfo, block: Block) -> Ptr;
    pub fn prs_loop_header(of: Loop) -> Block;
    pub fn prs_loop_blocks(of: Loop, out: Sink);
    pub fn prs_sub_loops(of: Loop, out: Sink);
    pub fn prs_loop_parent(of: Loop) -> Ptr;
    pub fn prs_loop_contains(of: Loop, block: Block) -> bool;
    pub fn prs_loop_id(of: Loop) -> Ptr;
    pub fn prs_loop_location(of: Loop) -> Ptr;
    pub fn prs_dominators(manager: Analyses, function: Function) -> Dominators;
    pub fn prs_dominates(tree: Dominators, a: Block, b: Block) -> bool;
    pub fn prs_is_reachable(tree: Dominators, block: Block) -> bool;
    pub fn prs_idom(tree: Dominators, block: Block) -> Ptr;
    pub fn prs_may_alias(
        manager: Analyses,
        f: Function,
        a: Value,
        at_a: Inst,
        b: Value,
        at_b: Inst,
        tags: AliasTags,
    ) -> bool;
    pub fn prs_call_may_touch(manager: Analyses, f: Function, call: Inst, pointer: Value, access: Inst) -> bool;
    pub fn prs_is_dereferenceable(
        manager: Analyses,
        f: Function,
        ptr: Value,
        offset: i64,
        bytes: u64,
        at: Inst,
    ) -> bool;
    pub fn prs_is_never_poison(manager: Analyses, function: Function, value: Value, at: Inst) -> bool;
    pub fn prs_is_library_call(manager: Analyses, function: Function, call: Inst) -> bool;
    pub fn prs_has_library_function(manager: Analyses, function: Function, name: Str) -> bool;
    pub fn prs_inline_compatible(manager: Analyses, caller: Function, callee: Function) -> bool;
    pub fn prs_fma_cost(manager: Analyses, function: Function, ty: Type) -> i64;
    pub fn prs_target(manager: Analyses, function: Function, out: &mut RawTarget);

    // passes.cpp
    pub fn prs_register_pass(builder: PassBuilder, pass: RawPass);
    pub fn prs_add_pass(builder: PassBuilder, at: Position, pass: RawPass);
    pub fn prs_run_passes(manager: Analyses, function: Function, pipeline: Str, error: Sink) -> bool;
    pub fn prs_managers_new(functions: &mut Ptr) -> Ptr;
    pub fn prs_managers_delete(managers: Ptr);

    // host.cpp
    pub fn prs_llvm_major() -> u32;
    pub fn prs_watch_list_option(name: Str, handler: Ptr, report: unsafe extern "C" fn(Ptr, Str));
    pub fn prs_evict_option(name: Str, storage: HostStorage, values: Sink) -> bool;
    pub fn prs_register_option(option: RawOption);
    pub fn prs_emit_remark(f: Function, kind: RemarkKind, pass: *const c_char, name: Str, location: Ptr, message: Str);
    pub fn prs_remarks_enabled(context: Context, kind: RemarkKind, pass: Str) -> bool;
    pub fn prs_emit_error(context: Context, message: Str);
    pub fn prs_print(to_errors: bool, text: Str);
}
