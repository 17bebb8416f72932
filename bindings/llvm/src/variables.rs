//! The source's variables and their types, as debug info describes them.

use std::ptr;

use inkwell::llvm_sys::core::LLVMIsAGlobalVariable;

use crate::ffi::{self, Sink};
use crate::handles::{DebugValue, Function, Handle, Inst, Ptr, SourceType, Value};

/// A variable of the source.
#[derive(Clone, Debug)]
pub struct Variable {
    /// As the source spells it.
    pub name: String,
    /// `None` if debug info leaves it out.
    pub ty: Option<SourceType>,
    /// The value is the variable's address, and not its content.
    pub is_address: bool,
    /// It belongs to a function that has been inlined.
    pub is_inlined: bool,
}

/// What a type is made of, without its typedefs and qualifiers.
#[derive(Clone, Debug)]
pub enum Shape {
    /// To this type, or to `void`.
    Pointer(Option<SourceType>),
    /// A pointer that the source uses as if it were the object: a C++ reference, or a Fortran array's descriptor.
    Reference(Option<SourceType>),
    /// Of elements of this type.
    Array(SourceType),
    /// A structure, class or union.
    Record(Vec<Member>),
    /// A number, or anything else that has no parts.
    Scalar,
}

/// A part of a [`Shape::Record`].
#[derive(Clone, Debug)]
pub struct Member {
    /// Empty for a base class or an anonymous member.
    pub name: String,
    /// In bytes.
    pub offset: u64,
    /// Its own type.
    pub ty: SourceType,
}

#[repr(C)]
struct RawType {
    base: Ptr,
    offset_bits: u64,
    size_bits: u64,
    tag: u32,
    has_data_location: bool,
    is_static: bool,
}

/// DWARF's numbers for the kinds of types.
mod tag {
    pub const ARRAY: u32 = 0x01;
    pub const CLASS: u32 = 0x02;
    pub const MEMBER: u32 = 0x0d;
    pub const POINTER: u32 = 0x0f;
    pub const REFERENCE: u32 = 0x10;
    pub const STRUCTURE: u32 = 0x13;
    pub const UNION: u32 = 0x17;
    pub const INHERITANCE: u32 = 0x1c;
    pub const RVALUE_REFERENCE: u32 = 0x42;
}

unsafe extern "C" {
    fn prs_record_type(record: DebugValue) -> Ptr;
    fn prs_record_is_declaration(record: DebugValue) -> bool;
    fn prs_global_type(global: Value) -> Ptr;
    fn prs_source_type(ty: SourceType, out: &mut RawType);
    fn prs_source_type_name(ty: SourceType, out: Sink);
    fn prs_source_type_parts(ty: SourceType, out: Sink);
    fn prs_describes_variables(function: Function) -> bool;
}

impl Function {
    /// Whether it was compiled with `-g`, and not just with line numbers.
    pub fn describes_variables(self) -> bool {
        unsafe { prs_describes_variables(self) }
    }
}

impl Value {
    /// The variable that holds this value or lives at this address.
    pub fn variable(self) -> Option<Variable> {
        let found = if unsafe { LLVMIsAGlobalVariable(self.0) }.is_null() {
            let records = ffi::list::<DebugValue>(|out| unsafe { ffi::prs_debug_records(self, true, out) });
            let plain = records.into_iter().filter(|&record| !unsafe { ffi::prs_record_is_computed(record) });
            // Copies of a value carry other names: prefer the function's own variables, its parameters first, and
            // then the one that gets the value first: `i`, and not the `j` of `j = i`.
            let home = self.as_inst().map(Inst::block);
            let rank = |&record: &DebugValue| unsafe {
                let place = (Some(record.block()) != home, ffi::prs_record_position(record));
                (ffi::prs_record_is_inlined(record), !ffi::prs_record_is_parameter(record), place)
            };
            let record = plain.min_by_key(rank)?;
            Variable {
                name: record.variable_name(),
                ty: SourceType::wrap(unsafe { prs_record_type(record) }),
                is_address: unsafe { prs_record_is_declaration(record) } || !self.debug_values().contains(&record),
                is_inlined: unsafe { ffi::prs_record_is_inlined(record) },
            }
        } else {
            Variable {
                name: ffi::text(|out| unsafe { ffi::prs_global_source_name(self, out) }),
                ty: SourceType::wrap(unsafe { prs_global_type(self) }),
                is_address: true,
                is_inlined: false,
            }
        };
        Some(found).filter(|found| !found.name.is_empty())
    }

    /// The name of its [`Value::variable`].
    pub fn source_name(self) -> Option<String> {
        self.variable().map(|variable| variable.name)
    }
}

impl SourceType {
    fn raw(self) -> RawType {
        let base = ptr::null_mut();
        let mut raw =
            RawType { base, offset_bits: 0, size_bits: 0, tag: 0, has_data_location: false, is_static: false };
        unsafe { prs_source_type(self, &mut raw) };
        raw
    }

    /// Zero if it is not fixed.
    pub fn bytes(self) -> u64 {
        match self.raw() {
            RawType { size_bits: 0, tag, base, .. } if tag != tag::ARRAY => {
                SourceType::wrap(base).map_or(0, Self::bytes)
            }
            raw => raw.size_bits / 8,
        }
    }

    /// Its outermost level.
    pub fn shape(self) -> Shape {
        let raw = self.raw();
        match (raw.tag, SourceType::wrap(raw.base)) {
            (tag::POINTER, base) => Shape::Pointer(base),
            (tag::REFERENCE | tag::RVALUE_REFERENCE, base) => Shape::Reference(base),
            (tag::ARRAY, base) if raw.has_data_location => Shape::Reference(base),
            (tag::ARRAY, Some(base)) => Shape::Array(base),
            (tag::CLASS | tag::STRUCTURE | tag::UNION, _) => {
                let parts = ffi::list::<SourceType>(|out| unsafe { prs_source_type_parts(self, out) });
                Shape::Record(parts.into_iter().filter_map(SourceType::as_member).collect())
            }
            (_, Some(base)) => base.shape(),
            (_, None) => Shape::Scalar,
        }
    }

    fn as_member(self) -> Option<Member> {
        let raw = Some(self.raw()).filter(|raw| matches!(raw.tag, tag::MEMBER | tag::INHERITANCE) && !raw.is_static)?;
        let name = ffi::text(|out| unsafe { prs_source_type_name(self, out) });
        Some(Member { name, offset: raw.offset_bits / 8, ty: SourceType::wrap(raw.base)? })
    }
}
