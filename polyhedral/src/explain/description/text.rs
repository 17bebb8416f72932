//! Loops with their statements written out as C-like assignments.

use crate::explain::listing::loops;
use crate::lower::{Outline, Translator};
use crate::model::{Access, Error, Node, NodeId, Result, Scop, Statement};
use crate::program::Expr;
use itertools::Itertools;
use std::cell::{Cell, RefCell};

/// A body is a graph, and may be exponentially large as a tree. Beyond this many nodes it is shown as `...`.
const MAX_NODES: usize = 80;

pub(super) fn listing(scop: &Scop, outline: &Outline) -> Result<Vec<String>> {
    let failure = RefCell::new(None);
    let lines = loops(outline, scop, &|statement, counters| {
        Instance { scop, statement, counters, nodes: Cell::new(0) }.text().unwrap_or_else(|error| {
            failure.replace(Some(error));
            String::new()
        })
    });
    failure.into_inner().map_or(Ok(lines), Err)
}

struct Instance<'a> {
    scop: &'a Scop,
    statement: &'a Statement,
    counters: &'a [Expr],
    nodes: Cell<usize>,
}

/// C's sign and binding strength for an instruction that has them.
fn operator(name: &str) -> Option<(&'static str, u8)> {
    Some(match name {
        "or" => ("|", 2),
        "xor" => ("^", 3),
        "and" => ("&", 4),
        "shl" => ("<<", 5),
        "lshr" | "ashr" => (">>", 5),
        "add" | "fadd" => ("+", 6),
        "sub" | "fsub" => ("-", 6),
        "mul" | "fmul" => ("*", 7),
        "sdiv" | "udiv" | "fdiv" => ("/", 7),
        "srem" | "urem" => ("%", 7),
        _ => return None,
    })
}

impl Instance<'_> {
    fn text(&self) -> Result<String> {
        let body = &self.statement.body;
        let mut parts = Vec::new();
        if let Some(condition) = body.condition {
            parts.push(format!("if ({})", self.value(condition, 0)?));
        }
        let writes: Vec<String> = (body.writes.iter())
            .map(|write| Ok::<_, Error>(format!("{} = {}", self.cell(&write.access)?, self.value(write.value, 0)?)))
            .try_collect()?;
        parts.push(writes.join(", "));
        Ok(format!("{};  // {}", parts.join(" "), self.statement.name()))
    }

    fn integer(&self, function: &polly_isl::PwAff) -> Result<String> {
        Ok(Translator::new(self.scop).function(function)?.at(self.counters).display(self.scop))
    }

    fn cell(&self, access: &Access) -> Result<String> {
        let name = self.scop.array(access.array).name.clone();
        access.subscripts.iter().try_fold(name, |text, subscript| Ok(format!("{text}[{}]", self.integer(subscript)?)))
    }

    fn value(&self, id: NodeId, binding: u8) -> Result<String> {
        if self.nodes.replace(self.nodes.get() + 1) >= MAX_NODES {
            return Ok("...".into());
        }
        let formula = |text: String| (if text.contains(' ') { 0 } else { u8::MAX }, text);
        let choice = |[test, then, otherwise]: [NodeId; 3]| -> Result<_> {
            Ok((1, format!("{} ? {} : {}", self.value(test, 2)?, self.value(then, 2)?, self.value(otherwise, 2)?)))
        };
        let (own, text) = match &self.statement.body[id] {
            Node::Input(input) => return Ok(format!("invariant{}", input.0)),
            Node::Bool(value) => return Ok(value.to_string()),
            Node::Read(access) => return self.cell(access),
            Node::Integer(function, _) => formula(self.integer(function)?),
            Node::Within(set) => formula(self.integer(&set.indicator())?),
            Node::Choose(operands) => choice(*operands)?,
            Node::Op(operation, operands) => {
                let name = operation.name.trim_start_matches("llvm.");
                match (name, operator(name), operands.as_slice()) {
                    (_, Some((sign, own)), &[a, b]) => {
                        (own, format!("{} {sign} {}", self.value(a, own)?, self.value(b, own + 1)?))
                    }
                    ("fmuladd", _, &[a, b, c]) => {
                        (6, format!("{} * {} + {}", self.value(a, 7)?, self.value(b, 8)?, self.value(c, 7)?))
                    }
                    ("fneg", _, &[a]) => (8, format!("-{}", self.value(a, 9)?)),
                    ("select", _, &[a, b, c]) => choice([a, b, c])?,
                    _ => {
                        let arguments: Vec<_> = operands.iter().map(|&each| self.value(each, 0)).try_collect()?;
                        return Ok(format!("{name}({})", arguments.join(", ")));
                    }
                }
            }
        };
        Ok(if own < binding { format!("({text})") } else { text })
    }
}
