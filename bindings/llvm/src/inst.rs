//! Instructions.

use std::fmt;

use inkwell::llvm_sys::{core::*, debuginfo::*};
use inkwell::values::InstructionValue;

use crate::ffi::{self, Property};
use crate::handles::{Block, DebugValue, Function, Handle, Inst, Location, Metadata, Type, Value};
use crate::metadata::nullable;
use crate::mirrors::{FloatPredicate, IntPredicate, Opcode};

macro_rules! properties {
    ($($(#[$doc:meta])* $name:ident => $property:ident,)*) => {$(
        $(#[$doc])*
        pub fn $name(self) -> bool {
            unsafe { ffi::prs_inst_has(self, Property::$property) }
        }
    )*};
}

impl Inst {
    properties! {
        /// Its result is poison if it wraps as a signed number.
        has_nsw => Nsw,
        /// Its result is poison if it wraps as an unsigned number.
        has_nuw => Nuw,
        /// A division or right shift that is poison if it leaves a remainder.
        is_exact => Exact,
        /// An `or` that is poison if its operands share a bit, and so is an addition.
        is_disjoint => Disjoint,
        /// A `zext` or `uitofp` that is poison for a negative operand.
        is_nneg => NonNeg,
        /// An `icmp` that is poison if its operands' signs differ.
        has_same_sign => SameSign,
        /// Has the fast-math flag by which operations may be regrouped.
        allows_reassoc => Reassoc,
        /// Has the fast-math flag by which a product and a sum may be fused.
        allows_contract => Contract,
        /// A load or store that is neither volatile nor atomic.
        is_simple => Simple,
        /// A call whose callee is assembly text.
        is_inline_asm => InlineAsm,
        /// A call that is marked `noinline`.
        is_noinline_call => NoInline,
        /// A call that must not come to depend on other conditions, such as a barrier.
        is_convergent => Convergent,
        /// A call with operands beyond its arguments, such as `"deopt"` or `"funclet"`.
        has_operand_bundles => Bundles,
        /// Whether it may unwind out of the function.
        may_throw => MayThrow,
        /// Whether it is known to finish, if only by unwinding.
        will_return => WillReturn,
        /// True of volatile and ordered stores too.
        may_read_memory => MayRead,
        /// True of volatile and ordered loads too.
        may_write_memory => MayWrite,
        /// Whether it may write, unwind or never return.
        may_have_side_effects => SideEffects,
        /// A call that may access `errno` and nothing else. False for calls that access no memory.
        touches_only_errno => OnlyErrno,
        /// Whether it could run anywhere that its present operands are available.
        is_speculatable => Speculatable,
        /// A `landingpad`, `catchswitch`, `catchpad` or `cleanuppad`.
        is_eh_pad => EhPad,
    }

    fn inkwell(self) -> InstructionValue<'static> {
        unsafe { InstructionValue::new(self.0) }
    }

    /// Its result, as an operand.
    pub fn value(self) -> Value {
        Value(self.0)
    }

    /// A call of an intrinsic is a `Call` like any other.
    pub fn opcode(self) -> Opcode {
        self.inkwell().get_opcode()
    }

    /// Of its result: `void` for a store or a branch.
    pub fn ty(self) -> Type {
        self.value().ty()
    }

    /// It must have been inserted in one.
    pub fn block(self) -> Block {
        Block(unsafe { LLVMGetInstructionParent(self.0) })
    }

    pub(crate) fn operand_count(self) -> usize {
        unsafe { LLVMGetNumOperands(self.0) as usize }
    }

    /// LLVM's operand list, which includes a branch's targets and, last, a call's callee.
    pub fn operands(self) -> Vec<Value> {
        (0..self.operand_count()).map(|index| self.operand(index)).collect()
    }

    /// In LLVM's order: a store has its value first, and a call its callee last. Panics beyond the last.
    pub fn operand(self, index: usize) -> Value {
        assert!(index < self.operand_count(), "no operand {index} in {self}");
        Value(unsafe { LLVMGetOperand(self.0, index as u32) })
    }

    /// Does not check the type. Panics beyond the last operand.
    pub fn set_operand(self, index: usize, value: Value) {
        assert!(index < self.operand_count(), "no operand {index} in {self}");
        unsafe { LLVMSetOperand(self.0, index as u32, value.0) }
    }

    /// `None` unless it is an `icmp`.
    pub fn int_predicate(self) -> Option<IntPredicate> {
        self.inkwell().get_icmp_predicate()
    }

    /// `None` unless it is an `fcmp`.
    pub fn float_predicate(self) -> Option<FloatPredicate> {
        self.inkwell().get_fcmp_predicate()
    }

    /// A phi's values, one for each edge.
    pub fn incoming(self) -> Vec<(Value, Block)> {
        let count = if self.opcode() == Opcode::Phi { unsafe { LLVMCountIncoming(self.0) } } else { 0 };
        let edge = |i| unsafe { (Value(LLVMGetIncomingValue(self.0, i)), Block(LLVMGetIncomingBlock(self.0, i))) };
        (0..count).map(edge).collect()
    }

    /// Appends an edge to a phi, even if it has one from that block. Panics for other instructions.
    pub fn add_incoming(self, mut value: Value, mut from: Block) {
        assert!(self.opcode() == Opcode::Phi, "{self} is not a phi");
        unsafe { LLVMAddIncoming(self.0, &mut value.0, &mut from.0, 1) }
    }

    /// Whether it is of a kind that ends a block, as `invoke` is too.
    pub fn is_terminator(self) -> bool {
        !unsafe { LLVMIsATerminatorInst(self.0) }.is_null()
    }

    fn successor_count(self) -> usize {
        if self.is_terminator() { unsafe { LLVMGetNumSuccessors(self.0) as usize } } else { 0 }
    }

    /// One block for each edge. A branch's true side, or a switch's default, comes first.
    pub fn successors(self) -> Vec<Block> {
        (0..self.successor_count()).map(|index| Block(unsafe { LLVMGetSuccessor(self.0, index as u32) })).collect()
    }

    /// Redirects one edge, without updating phis.
    pub fn set_successor(self, index: usize, to: Block) {
        assert!(index < self.successor_count(), "no successor {index} in {self}");
        unsafe { LLVMSetSuccessor(self.0, index as u32, to.0) }
    }

    /// What a conditional branch or a switch tests.
    pub fn condition(self) -> Option<Value> {
        match self.opcode() {
            Opcode::Br if self.successor_count() == 2 => Some(Value(unsafe { LLVMGetCondition(self.0) })),
            Opcode::Switch => Some(self.operand(0)),
            _ => None,
        }
    }

    /// A switch's cases, without the default.
    pub fn switch_cases(self) -> Vec<(Value, Block)> {
        if self.opcode() != Opcode::Switch {
            return Vec::new();
        }
        let values = ffi::list(|out| unsafe { ffi::prs_switch_cases(self, out) });
        values.into_iter().zip(self.successors().into_iter().skip(1)).collect()
    }

    /// Sets one weight for each successor.
    pub fn set_branch_weights(self, weights: &[u32]) {
        unsafe { ffi::prs_set_branch_weights(self, weights.as_ptr(), weights.len()) }
    }

    fn has_alignment(self) -> bool {
        matches!(
            self.opcode(),
            Opcode::Load | Opcode::Store | Opcode::Alloca | Opcode::AtomicRMW | Opcode::AtomicCmpXchg
        )
    }

    /// In bytes; 1 for instructions that have none.
    pub fn alignment(self) -> u32 {
        if self.has_alignment() { unsafe { LLVMGetAlignment(self.0) }.max(1) } else { 1 }
    }

    /// Panics unless it has an alignment and `bytes` is a power of two.
    pub fn set_alignment(self, bytes: u32) {
        assert!(self.has_alignment() && bytes.is_power_of_two(), "cannot align {self} to {bytes}");
        unsafe { LLVMSetAlignment(self.0, bytes) }
    }

    /// Panics unless it is a load or store.
    pub fn set_volatile(self) {
        assert!(self.pointer_operand().is_some(), "{self} is no load or store");
        unsafe { LLVMSetVolatile(self.0, 1) }
    }

    /// The address of a load or store.
    pub fn pointer_operand(self) -> Option<Value> {
        match self.opcode() {
            Opcode::Load => Some(self.operand(0)),
            Opcode::Store => Some(self.operand(1)),
            _ => None,
        }
    }

    /// The target of a direct call or invoke whose signature matches.
    pub fn callee(self) -> Option<Function> {
        Function::wrap(unsafe { ffi::prs_callee(self) })
    }

    pub(crate) fn is_call(self) -> bool {
        matches!(self.opcode(), Opcode::Call | Opcode::Invoke | Opcode::CallBr)
    }

    /// Of a call or invoke, without the callee and operand bundles. Empty for anything else.
    pub fn arguments(self) -> Vec<Value> {
        let count = if self.is_call() { unsafe { LLVMGetNumArgOperands(self.0) } } else { 0 };
        (0..count as usize).map(|index| self.operand(index)).collect()
    }

    /// The called intrinsic's name without type suffixes, such as `llvm.fmuladd`.
    pub fn intrinsic_name(self) -> Option<String> {
        let callee = self.callee()?;
        Some(ffi::text(|out| unsafe { ffi::prs_intrinsic_name(callee, out) })).filter(|name| !name.is_empty())
    }

    /// Whether this is an `alloca` that can become SSA values.
    pub fn is_promotable_alloca(self) -> bool {
        unsafe { ffi::prs_is_promotable(self) }
    }

    /// `None` without debug info. The line may be 0, for code that has no one place.
    pub fn location(self) -> Option<Location> {
        Location::wrap(unsafe { LLVMInstructionGetDebugLoc(self.0) })
    }

    /// `None` removes it.
    pub fn set_location(self, location: Option<Location>) {
        unsafe { LLVMInstructionSetDebugLoc(self.0, nullable(location.map(Location::as_metadata))) }
    }

    /// The node attached under a name such as `tbaa`, given without the `!`.
    pub fn metadata(self, kind: &str) -> Option<Metadata> {
        Metadata::wrap(unsafe { ffi::prs_metadata(self, kind.into()) })
    }

    /// The kinds of its metadata, without the debug location.
    pub fn metadata_kinds(self) -> Vec<String> {
        let mut kinds = Vec::new();
        ffi::drain(
            |data, size| kinds.push(unsafe { ffi::copy_text(data.cast(), size) }),
            |out| unsafe { ffi::prs_metadata_kinds(self, out) },
        );
        kinds
    }

    /// Whether a call or its callee has this enum attribute, as a whole or on an argument.
    pub fn has_call_attribute(self, name: &str) -> bool {
        self.is_call() && unsafe { ffi::prs_has_call_attribute(self, name.into()) }
    }

    /// Clears the `contract` flag.
    pub fn forbid_contraction(self) {
        unsafe { ffi::prs_forbid_contraction(self) }
    }

    /// Replaces the node of that kind; `None` removes it.
    pub fn set_metadata(self, kind: &str, node: Option<Metadata>) {
        unsafe { ffi::prs_set_metadata(self, kind.into(), nullable(node).cast()) }
    }

    /// Drops the flags, return attributes and metadata that can make the result poison.
    pub fn drop_poison_flags(self) {
        unsafe { ffi::prs_drop_poison_flags(self) }
    }

    /// Sets `nsw` or `nuw` on an addition, subtraction, multiplication or left shift.
    pub fn add_no_wrap(self, is_signed: bool) {
        assert!(matches!(self.opcode(), Opcode::Add | Opcode::Sub | Opcode::Mul | Opcode::Shl), "{self} cannot wrap");
        unsafe { ffi::prs_add_no_wrap(self, is_signed) }
    }

    /// Drops what may only be true where the instruction stood, alias tags included.
    pub fn drop_ub_implying_attributes_and_metadata(self) {
        unsafe { ffi::prs_drop_ub_implying(self) }
    }

    /// Copies the wrapping, exactness and fast-math flags that apply.
    pub fn copy_flags_from(self, other: Inst) {
        unsafe { ffi::prs_copy_flags(self, other) }
    }

    /// Deletes the instruction. Remaining uses become poison.
    pub fn erase(self) {
        unsafe { ffi::prs_erase_inst(self) }
    }

    /// The records that give its result to a source variable.
    pub fn debug_values(self) -> Vec<DebugValue> {
        self.value().debug_values()
    }
}

impl From<Inst> for Value {
    fn from(inst: Inst) -> Value {
        inst.value()
    }
}

impl fmt::Display for Inst {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value().fmt(f)
    }
}
