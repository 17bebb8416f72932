//! Metadata and debug info.

use std::ptr;

use inkwell::llvm_sys::{core::*, debuginfo::*, prelude::*};

use crate::ffi;
use crate::handles::{Block, DebugValue, Handle, Location, Metadata, Value};
use crate::types::TypeKind;

pub(crate) fn nullable(metadata: Option<Metadata>) -> LLVMMetadataRef {
    metadata.map_or(ptr::null_mut(), |metadata| metadata.0)
}

impl Metadata {
    /// `None` stands for a null operand. Empty unless this is a node.
    pub fn operands(self) -> Vec<Option<Metadata>> {
        let mut operands = Vec::new();
        ffi::drain(
            |operand, _| operands.push(Metadata::wrap(operand)),
            |out| unsafe { ffi::prs_md_operands(self, out) },
        );
        operands
    }

    /// The text of a metadata string.
    pub fn as_str(self) -> Option<String> {
        ffi::optional_text(|out| unsafe { ffi::prs_md_string(self, out) })
    }

    /// An integer, sign-extended, except that `i1 true` is 1.
    pub fn as_int(self) -> Option<i128> {
        let value = Value::wrap(unsafe { ffi::prs_md_value(self) })?;
        let number = value.as_const_int()?;
        Some(if value.ty().kind() == TypeKind::Int(1) { -number } else { number })
    }

    /// Whether it can have operands, unlike a string or a wrapped value.
    pub fn is_node(self) -> bool {
        unsafe { ffi::prs_md_is_node(self) }
    }

    /// `None` unless it is a `DILocation`.
    pub fn as_location(self) -> Option<Location> {
        unsafe { ffi::prs_md_is_location(self) }.then_some(Location(self.0))
    }
}

/// Wraps a constant, or unwraps a `metadata` argument of an intrinsic.
impl From<Value> for Metadata {
    fn from(value: Value) -> Metadata {
        Metadata(unsafe { LLVMValueAsMetadata(value.0) })
    }
}

impl Location {
    /// 0 for code that belongs to no line.
    pub fn line(self) -> u32 {
        unsafe { LLVMDILocationGetLine(self.0) }
    }

    /// From 1, or 0 if it is unknown.
    pub fn column(self) -> u32 {
        unsafe { LLVMDILocationGetColumn(self.0) }
    }

    /// The name of its scope's file.
    pub fn file(self) -> String {
        ffi::text(|out| unsafe { ffi::prs_location_file(self, out) })
    }

    /// The call that the code was inlined for.
    pub fn inlined_at(self) -> Option<Location> {
        Location::wrap(unsafe { LLVMDILocationGetInlinedAt(self.0) })
    }

    /// The `DILocation`, as a loop's id holds it.
    pub fn as_metadata(self) -> Metadata {
        Metadata(self.0)
    }
}

impl DebugValue {
    /// As the source spells it.
    pub fn variable_name(self) -> String {
        ffi::text(|out| unsafe { ffi::prs_record_name(self, out) })
    }

    /// The block in which the record stands.
    pub fn block(self) -> Block {
        unsafe { ffi::prs_record_block(self) }
    }
}
