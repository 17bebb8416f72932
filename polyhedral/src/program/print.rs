//! Code as text, which [`parse`](super::parse) reads back.

use super::code::*;
use super::expr::Expr;
use crate::model::{Element, Kind};
use itertools::Itertools;
use std::fmt::{self, Display, Formatter};

impl Display for Expr {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text(&|param| param.to_string(), 0))
    }
}

impl Display for Address {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.base {
            Base::Pointer(param) => write!(f, "[{param}"),
            Base::Buffer(buffer) => write!(f, "[{buffer}"),
            Base::Argument(at) => write!(f, "[a{at}"),
        }?;
        write!(f, "{} + ({})]", optional(" row ", self.row.as_ref().map(|row| format!("({row})"))), self.offset)
    }
}

fn optional(before: &str, value: Option<impl Display>) -> String {
    value.map(|value| format!("{before}{value}")).unwrap_or_default()
}

fn lanes(element: Element, lanes: u32) -> String {
    let kind = match element.kind {
        Kind::Integer => "int",
        Kind::Float => "float",
        Kind::Other => "bytes",
    };
    format!("<{lanes} x {kind}{}.{}>", element.bytes, element.id)
}

impl Display for Cells {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let notes = [optional(" if ", self.mask), optional(" of ", self.array), optional(" from ", self.origin)];
        write!(f, "{} {} align {}{}", lanes(self.element, self.lanes), self.address, self.alignment, notes.concat())
    }
}

impl Display for Call {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let argument = |argument: &Argument| match argument {
            Argument::Integer(value) => value.to_string(),
            Argument::Pointer(address) => address.to_string(),
        };
        write!(f, "call {}({})", self.routine, self.arguments.iter().map(argument).format(", "))
    }
}

fn block(body: &[Inst], result: Option<ValueId>) -> String {
    let text = body.iter().map(|inst| inst.to_string()).chain(result.map(|value| format!("yield {value}"))).join("\n");
    format!("{{\n{}}}", text.lines().map(|line| format!("  {line}\n")).join(""))
}

impl Display for Compute {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let list = |values: &[ValueId]| values.iter().join(" ");
        match self {
            Compute::Input(input) => write!(f, "{input}"),
            Compute::Flag(value) => write!(f, "{value}"),
            Compute::Integer(value, bits) => write!(f, "integer {bits} ({value})"),
            Compute::Test(value) => write!(f, "test ({value})"),
            Compute::Load(cells) => write!(f, "load {cells}"),
            Compute::Get(variable) => write!(f, "{variable}"),
            Compute::Apply(operation, manner, operands) => {
                let manner = match manner {
                    Manner::Exactly => "",
                    Manner::Reordered => " reordered",
                    Manner::Quietly => " quietly",
                };
                write!(f, "apply{manner} {operation}({})", list(operands))
            }
            Compute::IsNegative(value) => write!(f, "negative {value}"),
            Compute::And(operands) => write!(f, "and {}", list(operands)),
            Compute::Or(operands) => write!(f, "or {}", list(operands)),
            Compute::Select(operands) => write!(f, "select {}", list(operands)),
            Compute::Choose(test, arms) => {
                write!(f, "choose {test} {}", arms.iter().map(|arm| block(&arm.body, Some(arm.value))).format(" else "))
            }
            Compute::Splat(value, lanes) => write!(f, "splat {value} {lanes}"),
            Compute::Build(values) => write!(f, "build ({})", list(values)),
            Compute::Shuffle(vectors, lanes) => write!(f, "shuffle {} ({})", list(vectors), lanes.iter().format(" ")),
            Compute::Extract(vector, lane) => write!(f, "extract {vector} ({lane})"),
            Compute::Mask { live: [first, last], lanes, bytes } => {
                write!(f, "mask {lanes} x {bytes} ({first}) ({last})")
            }
            Compute::Fill(Filler::Nan, like) => write!(f, "nan {like}"),
            Compute::Fill(Filler::One, like) => write!(f, "one {like}"),
        }
    }
}

impl Display for Hints {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let flags = [
            (self.heat == Heat::Warm, " warm"),
            (self.heat == Heat::Finished, " finished"),
            (self.is_parallel, " parallel"),
            (self.has_independent_accesses, " independent"),
            (self.is_protected, " protected"),
        ];
        flags.iter().filter(|(is_set, _)| *is_set).try_for_each(|(_, word)| f.write_str(word))?;
        write!(f, "{}{}", optional(" as ", self.source), optional(" label ", self.label))?;
        self.innermost_of.iter().try_for_each(|source| write!(f, " holds {source}"))
    }
}

impl Display for Inst {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Inst::Let(value, compute) => write!(f, "{value} = {compute}"),
            Inst::Store(value, cells) => write!(f, "store {value} {cells}"),
            Inst::Set(variable, value) => write!(f, "set {variable} {value}"),
            Inst::Prefetch(address) => write!(f, "prefetch {address}"),
            Inst::For(inner) => {
                let For { depth, first, last, step, hints, threads, body } = &**inner;
                let threads = threads.as_ref().map(|Threads { is_worthwhile, private, shared }| {
                    format!(
                        "({is_worthwhile}) private ({}) shared ({})",
                        private.iter().join(" "),
                        shared.iter().join(" ")
                    )
                });
                let threads = optional(" threads ", threads);
                write!(f, "for c{depth} = {first} to {last} step {step}{hints}{threads} {}", block(body, None))
            }
            Inst::If(test, [then, otherwise]) => {
                let otherwise = (!otherwise.is_empty()).then(|| block(otherwise, None));
                write!(f, "when {test} {}{}", block(then, None), optional(" else ", otherwise))
            }
            Inst::Call(call) => write!(f, "{call}"),
            Inst::Fail(operation) => write!(f, "fail {operation}"),
            Inst::Describe(source, counter) => write!(f, "describe {source} ({counter})"),
            Inst::Note(address) => write!(f, "note {address}"),
            Inst::Require(length, least) => write!(f, "require {length} ({least})"),
        }
    }
}

impl Display for Function {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let parameter = |own: &Parameter| if *own == Parameter::Integer { "integer" } else { "pointer" };
        let register =
            |own: &Register| if let &Register::Lanes(of, count) = own { lanes(of, count) } else { "flag".into() };
        let (parameters, variables) = (self.parameters.iter().map(parameter), self.variables.values().map(register));
        write!(f, "({}) variables ({}) {}", parameters.format(" "), variables.format(" "), block(&self.body, None))
    }
}

impl Display for Code {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.routines.iter().try_for_each(|(id, routine)| writeln!(f, "{id} {routine}"))?;
        writeln!(f, "main {}", self.main)
    }
}
