//! Creating instructions.

use std::cell::Cell;

use inkwell::llvm_sys::{core::*, prelude::*};

use crate::ffi::{self, UNNAMED};
use crate::handles::{Block, Context, DebugValue, Function, Handle, Inst, Location, Type, Value};
use crate::metadata::nullable;
use crate::mirrors::{FloatPredicate, IntPredicate, Opcode};

/// Inserts instructions at a position. Methods that return a [`Value`] fold constants.
///
/// Mismatched operands panic, because LLVM's release builds would corrupt memory instead.
pub struct Builder {
    raw: LLVMBuilderRef,
    context: Context,
    location: Cell<Option<Location>>,
}

fn assert_same_type(a: Value, b: Value) {
    assert!(a.ty() == b.ty(), "operands differ in type: {a} and {b}");
}

impl Builder {
    /// It has no position yet, and building without one panics.
    pub fn new(context: Context) -> Builder {
        Builder { raw: unsafe { LLVMCreateBuilderInContext(context.0) }, context, location: Cell::new(None) }
    }

    fn positioned(&self) -> LLVMBuilderRef {
        self.block();
        self.raw
    }

    /// Further instructions go after the block's last, even if that is a terminator.
    pub fn at_end(&self, block: Block) {
        unsafe { LLVMPositionBuilderAtEnd(self.raw, block.0) }
    }

    /// Unlike LLVM's builder, this keeps the current location.
    pub fn before(&self, inst: Inst) {
        unsafe { LLVMPositionBuilderBefore(self.raw, inst.0) };
        self.set_location(self.location.get());
    }

    /// Where the next instruction goes. Panics without a position.
    pub fn block(&self) -> Block {
        Block::wrap(unsafe { LLVMGetInsertBlock(self.raw) }).expect("the builder has no position")
    }

    /// The source position of all instructions from now on.
    pub fn set_location(&self, location: Option<Location>) {
        self.location.set(location);
        unsafe { LLVMSetCurrentDebugLocation2(self.raw, nullable(location.map(Location::as_metadata))) }
    }

    /// Has no flags, so integers wrap. Panics unless `opcode` is arithmetic, logic or a shift.
    pub fn binary(&self, opcode: Opcode, a: Value, b: Value) -> Value {
        use Opcode::*;
        let is_integer =
            matches!(opcode, Add | Sub | Mul | UDiv | SDiv | URem | SRem | Shl | LShr | AShr | And | Or | Xor);
        assert!(is_integer || matches!(opcode, FAdd | FSub | FMul | FDiv | FRem), "{opcode:?} is not binary");
        assert_same_type(a, b);
        Value(unsafe { LLVMBuildBinOp(self.positioned(), opcode.into(), a.0, b.0, UNNAMED) })
    }

    /// Adds `nsw` where the opcode takes it.
    pub fn binary_nsw(&self, opcode: Opcode, a: Value, b: Value) -> Value {
        let result = self.binary(opcode, a, b);
        unsafe { ffi::prs_set_nsw(result) };
        result
    }

    /// Flips the sign bit, of zeros and NaNs too.
    pub fn fneg(&self, value: Value) -> Value {
        Value(unsafe { LLVMBuildFNeg(self.positioned(), value.0, UNNAMED) })
    }

    /// Gives `i1`, or a vector of them for vectors.
    pub fn icmp(&self, predicate: IntPredicate, a: Value, b: Value) -> Value {
        assert_same_type(a, b);
        Value(unsafe { LLVMBuildICmp(self.positioned(), predicate.into(), a.0, b.0, UNNAMED) })
    }

    /// Gives `i1`, or a vector of them for vectors. It has no fast-math flags.
    pub fn fcmp(&self, predicate: FloatPredicate, a: Value, b: Value) -> Value {
        assert_same_type(a, b);
        Value(unsafe { LLVMBuildFCmp(self.positioned(), predicate.into(), a.0, b.0, UNNAMED) })
    }

    /// Poison in the operand that is not chosen does no harm.
    pub fn select(&self, condition: Value, then: Value, otherwise: Value) -> Value {
        assert_same_type(then, otherwise);
        Value(unsafe { LLVMBuildSelect(self.positioned(), condition.0, then.0, otherwise.0, UNNAMED) })
    }

    /// Returns `value` itself if it has the type already.
    pub fn cast(&self, opcode: Opcode, value: Value, ty: Type) -> Value {
        Value(unsafe { LLVMBuildCast(self.positioned(), opcode.into(), value.0, ty.0, UNNAMED) })
    }

    /// Extends or truncates, as the widths require.
    pub fn int_cast(&self, value: Value, ty: Type, signed: bool) -> Value {
        Value(unsafe { LLVMBuildIntCast2(self.positioned(), value.0, ty.0, signed.into(), UNNAMED) })
    }

    /// Turns poison into some fixed value, so that it may be branched on.
    pub fn freeze(&self, value: Value) -> Value {
        Value(unsafe { LLVMBuildFreeze(self.positioned(), value.0, UNNAMED) })
    }

    /// An address that may wrap or leave its object. The offset is signed.
    pub fn byte_offset(&self, pointer: Value, mut offset: Value) -> Value {
        Value(unsafe { LLVMBuildGEP2(self.positioned(), self.context.int(8).0, pointer.0, &mut offset.0, 1, UNNAMED) })
    }

    /// An address that is poison if it leaves the object of `pointer`.
    pub fn byte_offset_inbounds(&self, pointer: Value, mut offset: Value) -> Value {
        let byte = self.context.int(8);
        Value(unsafe { LLVMBuildInBoundsGEP2(self.positioned(), byte.0, pointer.0, &mut offset.0, 1, UNNAMED) })
    }

    /// Neither volatile nor atomic. `alignment` is in bytes, and a power of two.
    pub fn load(&self, ty: Type, pointer: Value, alignment: u32) -> Inst {
        let load = Inst(unsafe { LLVMBuildLoad2(self.positioned(), ty.0, pointer.0, UNNAMED) });
        load.set_alignment(alignment);
        load
    }

    /// Neither volatile nor atomic. `alignment` is in bytes, and a power of two.
    pub fn store(&self, value: Value, pointer: Value, alignment: u32) -> Inst {
        let store = Inst(unsafe { LLVMBuildStore(self.positioned(), value.0, pointer.0) });
        store.set_alignment(alignment);
        store
    }

    /// A stack slot at the top of the current function. The position does not move.
    pub fn entry_alloca(&self, ty: Type) -> Inst {
        unsafe { ffi::prs_build_entry_alloca(self.positioned(), ty) }
    }

    /// Marks the beginning or the end of the life of an `alloca`.
    pub fn lifetime(&self, slot: Value, begins: bool) {
        assert!(slot.allocated_bytes().is_some(), "{slot} is no stack slot");
        unsafe { ffi::prs_build_lifetime(self.positioned(), slot, begins) }
    }

    /// A phi after the current block's other phis, wherever in the block the position is.
    pub fn phi(&self, ty: Type) -> Inst {
        unsafe { ffi::prs_build_phi(self.positioned(), ty) }
    }

    /// Ends the block. The phis of `to` are left to the caller.
    pub fn br(&self, to: Block) -> Inst {
        Inst(unsafe { LLVMBuildBr(self.positioned(), to.0) })
    }

    /// Ends the block. The targets' phis are left to the caller.
    pub fn cond_br(&self, condition: Value, then: Block, otherwise: Block) -> Inst {
        Inst(unsafe { LLVMBuildCondBr(self.positioned(), condition.0, then.0, otherwise.0) })
    }

    /// Ends a block that control must never get to.
    pub fn unreachable(&self) -> Inst {
        Inst(unsafe { LLVMBuildUnreachable(self.positioned()) })
    }

    /// Ends the block; `None` is for a `void` function.
    pub fn ret(&self, value: Option<Value>) -> Inst {
        Inst(match value {
            Some(value) => unsafe { LLVMBuildRet(self.positioned(), value.0) },
            None => unsafe { LLVMBuildRetVoid(self.positioned()) },
        })
    }

    /// A vector whose lanes are zero, and are not read, where `mask` is false.
    pub fn masked_load(&self, ty: Type, pointer: Value, alignment: u32, mask: Value) -> Inst {
        unsafe { ffi::prs_build_masked_load(self.positioned(), ty, pointer, alignment, mask) }
    }

    /// Writes the lanes in which `mask` is true.
    pub fn masked_store(&self, value: Value, pointer: Value, alignment: u32, mask: Value) -> Inst {
        unsafe { ffi::prs_build_masked_store(self.positioned(), value, pointer, alignment, mask) }
    }

    /// A direct call, typed by the callee's signature.
    pub fn call(&self, callee: Function, arguments: &[Value]) -> Inst {
        unsafe { ffi::prs_build_call(self.positioned(), callee, arguments.as_ptr(), arguments.len()) }
    }

    /// A field of a struct or array value, from 0.
    pub fn extract_value(&self, aggregate: Value, index: u32) -> Value {
        Value(unsafe { LLVMBuildExtractValue(self.positioned(), aggregate.0, index, UNNAMED) })
    }

    /// A vector with the scalar `value` in every lane.
    pub fn splat(&self, value: Value, lanes: u32) -> Value {
        let poison = value.ty().vector(lanes).poison();
        self.shuffle(self.insert_element(poison, value, 0), poison, &vec![0; lanes as usize])
    }

    fn lane(&self, lane: u32) -> Value {
        self.context.int(32).const_int(lane.into())
    }

    /// A copy of `vector` with one lane replaced. Lanes count from 0.
    pub fn insert_element(&self, vector: Value, element: Value, lane: u32) -> Value {
        Value(unsafe { LLVMBuildInsertElement(self.positioned(), vector.0, element.0, self.lane(lane).0, UNNAMED) })
    }

    /// Lanes count from 0.
    pub fn extract_element(&self, vector: Value, lane: Value) -> Value {
        Value(unsafe { LLVMBuildExtractElement(self.positioned(), vector.0, lane.0, UNNAMED) })
    }

    /// Picks lanes from `a` followed by `b`.
    pub fn shuffle(&self, a: Value, b: Value, lanes: &[u32]) -> Value {
        assert_same_type(a, b);
        let lanes: Vec<Value> = lanes.iter().map(|&lane| self.lane(lane)).collect();
        let mask = unsafe { LLVMConstVector(ffi::array(&lanes), lanes.len() as u32) };
        Value(unsafe { LLVMBuildShuffleVector(self.positioned(), a.0, b.0, mask, UNNAMED) })
    }

    /// Copies an instruction with its type, flags, metadata and location. `operands` replace its leading operands,
    /// which for a call are the arguments.
    pub fn clone_with(&self, original: Inst, operands: &[Value]) -> Inst {
        assert!(operands.len() <= original.operand_count(), "too many operands for {original}");
        unsafe { ffi::prs_build_clone(self.positioned(), original, operands.as_ptr(), operands.len()) }
    }

    /// Says that from here on, the variable of `record` is described by `value`.
    pub fn debug_value(&self, record: DebugValue, value: Value) {
        unsafe { ffi::prs_build_debug_value(self.positioned(), record, value) }
    }
}

impl Drop for Builder {
    fn drop(&mut self) {
        unsafe { LLVMDisposeBuilder(self.raw) }
    }
}
