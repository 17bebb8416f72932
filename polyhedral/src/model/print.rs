//! The model as text, for `print<polly-scops>` and the log.

use super::access::Access;
use super::body::{Body, Node};
use super::ids::{NodeId, ParamId};
use super::scop::{Base, Invariant, Origin, Place, Scop};
use super::statement::Statement;
use itertools::Itertools;
use polly_isl::{Dim, Map, PwAff};
use std::fmt;

impl Scop {
    /// As text, with the names of the parameters.
    pub fn show(&self, invariant: &Invariant) -> String {
        invariant.display(|param| self.params[param.index()].name.clone())
    }

    /// The source order of a statement, as a relation to its time.
    fn source_time(&self, position: usize) -> Map {
        let (statement, dims) = (&self.statements[position], self.statements[position].depth());
        let rank = |depth: usize| {
            let earlier = self.statements[..=position].iter().filter(|other| other.shared_loops(statement) >= depth);
            let siblings = earlier.map(|other| other.loops.get(depth).ok_or(other.id)).dedup().count();
            PwAff::constant(dims, siblings as i128 - 1)
        };
        let time = (0..dims).flat_map(|depth| [rank(depth), PwAff::variable(dims, depth)]).chain([rank(dims)]);
        Map::from_functions(dims, &time.collect_vec()).named(Dim::In, &statement.name())
    }

    fn write_statement(&self, f: &mut fmt::Formatter<'_>, position: usize, statement: &Statement) -> fmt::Result {
        let name = statement.name();
        let loops = statement.loops.iter().map(|id| &self.loops[id.index()].name).join(", ");
        writeln!(f, "  statement {name} in ({loops})")?;
        writeln!(f, "    domain {}", statement.domain.drop_unused_params().named(&name))?;
        writeln!(f, "    schedule {}", self.source_time(position))?;
        let relation = |access: &Access| {
            let map = Map::from_functions(statement.depth(), &access.subscripts).drop_unused_params();
            map.named(Dim::In, &name).named(Dim::Out, &self.array(access.array).name)
        };
        let Body { condition, writes, .. } = &statement.body;
        let list = |ids: &[NodeId]| ids.iter().map(|id| format!("v{}", id.0)).join(", ");
        for (id, node) in statement.body.nodes() {
            let text = match node {
                Node::Input(input) => format!("input {}", input.0),
                Node::Bool(value) => value.to_string(),
                Node::Integer(value, bits) => format!("i{bits} {}", value.drop_unused_params()),
                Node::Within(set) => format!("within {}", set.drop_unused_params()),
                Node::Read(access) => format!("read {}", relation(access)),
                Node::Op(operation, operands) => format!("{} {}", operation.name, list(operands)),
                Node::Choose(operands) => format!("choose {}", list(operands)),
            };
            writeln!(f, "    v{} = {text}", id.0)?;
        }
        condition.iter().try_for_each(|condition| writeln!(f, "    only if v{}", condition.0))?;
        writes
            .iter()
            .try_for_each(|write| writeln!(f, "    write v{} to {}", write.value.0, relation(&write.access)))?;
        statement.reduction().map_or(Ok(()), |_| writeln!(f, "    reduction"))
    }
}

impl fmt::Display for Scop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let param = |id: ParamId| &self.params[id.index()].name;
        writeln!(f, "  context {}", self.context.drop_unused_params())?;
        writeln!(f, "  assumptions {}", self.assumed.drop_unused_params())?;
        for range in &self.assumed_ranges {
            let terms = range.terms.iter().map(|(factor, function)| format!("({}) * {function}", self.show(factor)));
            writeln!(f, "  assumed in {}..={}: {}", range.range.0, range.range.1, terms.format(" + "))?;
        }
        for derived in &self.params {
            match &derived.origin {
                Origin::Product(product) => writeln!(f, "  parameter {} = {}", derived.name, self.show(product))?,
                Origin::Quotient(of, by) => writeln!(f, "  parameter {} = {} / {by}", derived.name, param(*of))?,
                Origin::Floor(of, by) => {
                    writeln!(f, "  parameter {} = floor(({}) / {by})", derived.name, self.show(of))?
                }
                Origin::Truth(of) => writeln!(f, "  parameter {} = {} != 0", derived.name, param(*of))?,
                Origin::Given { .. } | Origin::Preloaded => {}
            }
        }
        for preload in &self.preloads {
            writeln!(f, "  preload {} if {}", param(preload.param), preload.reached.drop_unused_params())?;
        }
        for array in self.array_ids().filter(|&id| self.users(id).next().is_some()).map(|id| self.array(id)) {
            match &array.place {
                Place::Memory(layout) => {
                    let base = match &layout.base {
                        Base::Pointer(pointer) => param(*pointer).clone(),
                        Base::Rows { table, .. } => format!("rows of {}", param(*table)),
                    };
                    let strides = layout.strides.iter().map(|stride| self.show(stride)).join(", ");
                    write!(f, "  array {} at {base} + {}, strides [{strides}]", array.name, self.show(&layout.offset))?;
                }
                _ => write!(f, "  temporary {}", array.name)?,
            }
            writeln!(f, "{}", if array.live_out { ", live out" } else { "" })?;
        }
        for &(a, b) in &self.overlaps {
            writeln!(f, "  may overlap {}, {}", self.array(a).name, self.array(b).name)?;
        }
        self.statements.iter().enumerate().try_for_each(|(at, statement)| self.write_statement(f, at, statement))
    }
}
