//! What the source calls an array, a variable or a function, for remarks.
//!
//! A pointer that is loaded from a structure has no variable of its own. It is named by the way to it, as in
//! `grid->u` or `cells[].mass`, without subscripts and without the private members of the standard library.

use std::fmt;

use crate::graph::reachable;
use itertools::Itertools;
use polly_llvm::{Function, Inst, Opcode, Shape, SourceType, Value};

/// The most loads, offsets and phis that one name is traced through.
const MAX_STEPS: u32 = 16;
const NO_DEBUG_INFO: &str = " (-g gives names)";
/// clang describes a class only in the file that has its constructor.
const NO_MEMBERS: &str = " (-fstandalone-debug gives the names of members)";

/// Words about something in the source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Phrase {
    pub(crate) text: String,
    /// Follows the sentence, and says how to get a name that is missing.
    pub(crate) hint: Option<&'static str>,
}

impl Phrase {
    fn new(path: Option<Path>, otherwise: &str, function: Function) -> Phrase {
        let Some(Path { text, is_opaque, .. }) = path else {
            return Phrase { text: otherwise.into(), hint: (!function.describes_variables()).then_some(NO_DEBUG_INFO) };
        };
        let text = format!("`{}`", text.strip_prefix("this->").unwrap_or(&text));
        match is_opaque {
            true => Phrase { text: format!("a member of {text}"), hint: Some(NO_MEMBERS) },
            false => Phrase { text, hint: None },
        }
    }

    /// Puts it into a sentence.
    pub(crate) fn within(self, sentence: impl FnOnce(&str) -> String) -> Phrase {
        Phrase { text: sentence(&self.text), ..self }
    }

    /// For a remark in which it is the only name.
    pub fn with_hint(&self) -> String {
        format!("{self}{}", self.hint.unwrap_or_default())
    }
}

impl From<&str> for Phrase {
    fn from(text: &str) -> Phrase {
        Phrase { text: text.into(), hint: None }
    }
}

impl fmt::Display for Phrase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// The array that a load, a store or a block copy accesses.
pub fn array(access: Inst) -> Phrase {
    accessed(access, "an array")
}

/// The same, where it may as well be a single variable.
pub fn memory(access: Inst) -> Phrase {
    accessed(access, "memory")
}

fn accessed(access: Inst, otherwise: &str) -> Phrase {
    let (function, address) = (access.block().function(), access.pointer_operand().unwrap_or(access.operand(0)));
    Phrase::new(cell(address, function, MAX_STEPS), otherwise, function)
}

/// The variable that holds the result of `inst`.
pub fn variable(inst: Inst) -> Phrase {
    let function = inst.block().function();
    // A phi may have lost its variable to its next value, or stand for a cell that is stored in each iteration.
    let joined =
        |value: Value| value.as_inst().filter(|inst| inst.opcode() == Opcode::Phi).map_or(Vec::new(), Inst::operands);
    let web = reachable([inst.value()], joined);
    let values = || web.iter().copied().filter(|value| value.as_inst().is_some()).take(MAX_STEPS as usize);
    let stored = |value: Value| {
        let store =
            value.users().into_iter().find(|user| user.opcode() == Opcode::Store && user.operand(0) == value)?;
        cell(store.operand(1), function, MAX_STEPS)
    };
    let path = values().find_map(|value| content(value, function, MAX_STEPS)).or_else(|| values().find_map(stored));
    Phrase::new(path, "a variable", function)
}

/// A function's name without its mangling.
pub fn function(function: Function, caller: Function) -> String {
    let plain = || if caller.is_fortran() { fortran_name(&function.name()) } else { function.name() };
    function.demangled_name().unwrap_or_else(plain)
}

/// flang writes a capital before each scope, as in `_QMmodulePprocedure`, or `_` after an external name.
pub fn fortran_name(symbol: &str) -> String {
    match symbol.strip_prefix("_Q") {
        Some(scopes) => scopes.split(|c: char| c.is_ascii_uppercase()).filter(|scope| !scope.is_empty()).join("::"),
        None => symbol.strip_suffix('_').unwrap_or(symbol).to_lowercase(),
    }
}

/// An expression of the source.
struct Path {
    text: String,
    ty: Option<SourceType>,
    /// It goes on into a class whose members are not described.
    is_opaque: bool,
}

impl Path {
    fn new(text: String, ty: Option<SourceType>) -> Path {
        Path { text, ty, is_opaque: false }
    }

    /// Goes down to the number or pointer at `offset`. `link` leads to the first member that is named.
    fn part(mut self, offset: i64, mut link: &'static str, dot: &'static str) -> Path {
        let within = |offset: i64, ty: SourceType| offset.checked_rem_euclid(ty.bytes() as i64).unwrap_or(0);
        let (mut offset, mut is_private) = (self.ty.map_or(0, |ty| within(offset, ty)), false);
        while let Some(shape) = self.ty.map(SourceType::shape) {
            match shape {
                Shape::Array(element) => (self.ty, offset) = (Some(element), within(offset, element)),
                // A container begins with the pointer to its data, for which its own name will do.
                Shape::Record(members) if members.is_empty() => {
                    (self.ty, self.is_opaque) = (None, !is_private && offset != 0);
                }
                Shape::Record(members) => {
                    let before = members.into_iter().filter(|member| member.offset as i64 <= offset);
                    let Some(member) = before.max_by_key(|member| (member.offset, member.ty.bytes())) else { break };
                    is_private |= member.name.starts_with("_M_") || member.name.starts_with("__");
                    if !is_private && !member.name.is_empty() {
                        self.text = format!("{}{}{}", self.text, std::mem::replace(&mut link, dot), member.name);
                    }
                    (self.ty, offset) = (Some(member.ty), offset - member.offset as i64);
                }
                _ => break,
            }
        }
        self
    }
}

/// The expression whose value is `value`.
fn content(value: Value, function: Function, steps: u32) -> Option<Path> {
    let variable = value.variable().filter(|variable| !variable.is_address);
    let loaded = value.as_inst().filter(|inst| inst.opcode() == Opcode::Load);
    // An inlined accessor's own variable says less than what it was loaded from.
    let loaded = loaded.filter(|_| variable.as_ref().is_none_or(|variable| variable.is_inlined));
    let path = loaded.and_then(|load| cell(load.operand(0), function, steps.checked_sub(1)?));
    path.or(variable.map(|variable| Path::new(variable.name, variable.ty)))
}

/// The expression that lives at `address`.
fn cell(mut address: Value, function: Function, mut steps: u32) -> Option<Path> {
    let (mut offset, mut is_indexed) = (0i64, false);
    while address.variable().is_none_or(|variable| variable.is_inlined) && steps > 0 {
        let starts = |phi: Inst| phi.operands().into_iter().find(|start| start.underlying_object() != phi.value());
        address = match (address.gep_parts(function.module()), address.as_inst()) {
            (Some(gep), _) => {
                (offset, is_indexed) = (offset.wrapping_add(gep.constant), is_indexed || !gep.terms.is_empty());
                gep.base
            }
            (_, Some(phi)) if phi.opcode() == Opcode::Phi => starts(phi)?,
            (_, Some(select)) if select.opcode() == Opcode::Select => select.operand(1),
            _ => break,
        };
        steps -= 1;
    }
    let dot = if function.is_fortran() { "%" } else { "." };
    if let Some(variable) = address.variable().filter(|variable| variable.is_address) {
        return Some(Path::new(variable.name, variable.ty).part(offset, dot, dot));
    }
    let Some(pointer) = content(address, function, steps) else { return symbol(address) };
    let (ty, link) = match pointer.ty.map(SourceType::shape) {
        Some(Shape::Pointer(ty)) if !function.is_fortran() => (ty, if is_indexed { "[]." } else { "->" }),
        Some(Shape::Pointer(ty) | Shape::Reference(ty)) => (ty, dot),
        _ => (None, dot),
    };
    Some(Path { ty, ..pointer }.part(offset, link, dot))
}

/// Without debug info, a C global still has its name, and so has an argument in IR that was made to be read.
fn symbol(object: Value) -> Option<Path> {
    let is_plain = |name: &String| name.starts_with(char::is_alphabetic) && !name.contains('.');
    let name = Some(object.name()).filter(|name| (object.is_global() || object.is_argument()) && is_plain(name));
    name.map(|text| Path::new(text, None))
}
