//! Gives each temporary a place, and each access an address.

use super::bands::Panels;
use super::expr::Translator;
use super::guard::bounds;
use super::{Address, Anchor, Buffer, Code, Expr, Op, Plan};
use crate::model::{Access, ArrayId, Base, Node, Statement, StmtId};
use crate::schedule::Style;
use crate::storage::Extent;
use crate::{Error, Result};
use indexmap::IndexMap;
use itertools::Itertools;

/// The stack that a region may take for buffers, in an ordinary function and in a freestanding one.
const HOSTED_STACK_BYTES: i64 = 4096;
const FREESTANDING_STACK_BYTES: i64 = 256;

pub(super) struct BufferShape {
    pub buffer: Buffer,
    /// For each dimension, the subscript of the first slot and the bytes from one slot to the next.
    dims: Vec<(Expr, Expr)>,
}

/// Lays out the temporaries, and says how many bytes they need from the heap.
pub(super) fn buffers(plan: &Plan, panels: Option<Panels>) -> Result<(IndexMap<ArrayId, BufferShape>, Option<Expr>)> {
    let line = plan.target.line_bytes;
    let mut stack_left = if plan.target.is_hosted { HOSTED_STACK_BYTES } else { FREESTANDING_STACK_BYTES };
    let (mut shapes, mut heap) = (IndexMap::new(), None::<Expr>);
    if let Some(Panels { array, bytes, is_private }) = panels {
        shapes.insert(
            array,
            BufferShape { buffer: Buffer::Heap { offset: Expr::Const(0), is_private }, dims: Vec::new() },
        );
        heap = Some(Expr::Const(bytes));
    }
    for (&array, storage) in plan.storage {
        let mut accesses = plan.scop.users(array).flat_map(Statement::accesses).map(|(_, access)| access);
        let Some(&Access { element, .. }) = accesses.find(|access| access.array == array) else { continue };
        let mut dims = vec![(Expr::Const(0), Expr::Const(0)); storage.dims.len()];
        let mut bytes = Expr::Const((element.bytes as u64).next_power_of_two() as i64);
        for &dim in storage.order.iter().rev() {
            let (first, slots) = match storage.dims[dim] {
                Extent::Single => continue,
                Extent::Window { size, .. } => (Expr::Const(0), Expr::Const(size)),
                Extent::Whole => {
                    let (first, last) = bounds(plan.scop, array, dim)?;
                    let slots = last.with(Op::Sub, &first).with(Op::Add, &Expr::Const(1));
                    (first, slots.with(Op::Max, &Expr::Const(1)))
                }
            };
            // Rows a multiple of a large power of two apart would all fall in the same cache sets.
            if matches!(bytes, Expr::Const(row) if row % (8 * line) == 0) {
                bytes = bytes.with(Op::Add, &Expr::Const(line));
            }
            dims[dim] = (first, bytes.clone());
            bytes = bytes.with(Op::Mul, &slots);
        }
        let users = plan.scop.users(array).map(|user| user.id).collect_vec();
        let is_private =
            plan.tree.shared_loops(&users).iter().take(storage.scope).any(|outer| outer.style == Style::Threaded);
        let buffer = match bytes {
            _ if storage.dims.iter().all(|&extent| extent == Extent::Single) => Buffer::Register(element),
            Expr::Const(bytes) if bytes <= stack_left && !is_private => {
                stack_left -= bytes;
                Buffer::Stack { bytes }
            }
            _ if plan.target.is_hosted => {
                let offset = heap.take().unwrap_or(Expr::Const(0));
                let lines = bytes.with(Op::FloorDiv, &Expr::Const(line)).with(Op::Add, &Expr::Const(1));
                heap = Some(offset.with(Op::Add, &lines.with(Op::Mul, &Expr::Const(line))));
                Buffer::Heap { offset, is_private }
            }
            _ => {
                return Err(Error::Declined(
                    "the better order needs a buffer, and this function may not call malloc".into(),
                ));
            }
        };
        shapes.insert(array, BufferShape { buffer, dims });
    }
    Ok((shapes, heap))
}

pub(super) fn lower(plan: &Plan, buffers: &IndexMap<ArrayId, BufferShape>) -> Result<IndexMap<StmtId, Code>> {
    let translator = Translator { scop: plan.scop };
    let code = |statement: &Statement| {
        let mut integers = std::collections::HashMap::new();
        for (id, node) in statement.body.nodes() {
            match node {
                Node::Integer(value, _) => integers.insert(id, translator.function(value)?),
                Node::Within(set) => integers.insert(id, translator.membership(set)?),
                _ => None,
            };
        }
        let located = statement.accesses().map(|(slot, access)| Ok((slot, address(plan, buffers, statement, access)?)));
        let addresses = located.collect::<Result<_>>()?;
        Ok((statement.id, Code { body: statement.body.clone(), loops: statement.loops.clone(), addresses, integers }))
    };
    plan.scop.statements.iter().map(code).collect()
}

fn address(
    plan: &Plan,
    buffers: &IndexMap<ArrayId, BufferShape>,
    statement: &Statement,
    access: &Access,
) -> Result<Address> {
    let translator = Translator { scop: plan.scop };
    let subscripts: Vec<Expr> =
        access.subscripts.iter().map(|subscript| translator.function(subscript)).try_collect()?;
    if let Some(layout) = plan.scop.array(access.array).layout().filter(|_| !buffers.contains_key(&access.array)) {
        let strides: Vec<Expr> = layout.strides.iter().map(Expr::from_invariant).try_collect()?;
        let terms = strides.iter().zip(&subscripts).map(|(stride, subscript)| stride.with(Op::Mul, subscript));
        let anchor = match &layout.base {
            Base::Pointer(pointer) => Anchor::Pointer(*pointer),
            Base::Rows { table, offset, stride } => {
                let entry = Expr::Const(*stride).with(Op::Mul, &subscripts[0]);
                Anchor::Row(*table, Expr::from_invariant(offset)?.with(Op::Add, &entry))
            }
        };
        return Ok(Address {
            anchor,
            offset: Expr::sum([Expr::from_invariant(&layout.offset)?].into_iter().chain(terms)),
        });
    }
    if subscripts.is_empty() {
        return Ok(Address { anchor: Anchor::Buffer(access.array), offset: Expr::Const(0) });
    }
    let loops = plan.tree.shared_loops(&[statement.id]);
    let (storage, shape) = (&plan.storage[&access.array], &buffers[&access.array]);
    let term = |&dim: &usize| {
        let (first, stride) = &shape.dims[dim];
        let slot = match storage.dims[dim] {
            Extent::Window { depth, size, shift } => {
                let tile =
                    Expr::Coordinate(statement.depth() + loops[..depth].iter().filter(|outer| outer.tile > 1).count());
                subscripts[dim]
                    .with(Op::Add, &Expr::Const(shift))
                    .with(Op::Sub, &Expr::Const(size).with(Op::Mul, &tile))
            }
            Extent::Single | Extent::Whole => subscripts[dim].with(Op::Sub, first),
        };
        stride.with(Op::Mul, &slot)
    };
    Ok(Address { anchor: Anchor::Buffer(access.array), offset: Expr::sum(storage.order.iter().map(term)) })
}
