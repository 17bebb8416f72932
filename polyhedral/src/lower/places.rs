//! Gives each temporary and each stage a buffer, and each access an address in terms of its instance's coordinates.

use super::generator::Generator;
use super::outline::{Action, Outline};
use super::translate::Translator;
use crate::model::{self, Access, ArrayId, Element, Error, Node, NodeId, Op, Result, Slot, Statement, StmtId, Target};
use crate::program::{Address, BUFFER_ALIGNMENT, Base, Buffer, BufferId, Expr, Space};
use crate::schedule::{Extent, Loop, Panels, Storage};
use cranelift_entity::PrimaryMap;
use indexmap::IndexMap;
use itertools::Itertools;
use std::collections::HashMap;

/// The stack that a region may take for buffers, in an ordinary function and in a freestanding one.
const HOSTED_STACK_BYTES: i64 = 4096;
const FREESTANDING_STACK_BYTES: i64 = 256;

/// Where a stage holds one value.
pub(super) struct Staged {
    /// The stage's number among the statement's.
    pub stage: usize,
    pub node: NodeId,
    pub element: Element,
    pub address: Address,
}

/// The expressions of one statement.
#[derive(Default)]
pub(super) struct Located {
    pub addresses: HashMap<Slot, Address>,
    /// The values of the body's `Integer` and `Within` nodes.
    pub integers: HashMap<NodeId, Expr>,
    pub staged: Vec<Staged>,
}

pub(super) struct Temporary {
    pub buffer: BufferId,
    pub storage: Storage,
    /// For each dimension, the subscript of the first slot and the bytes from one slot to the next.
    dims: Vec<(Expr, Expr)>,
}

#[derive(Default)]
pub(super) struct Places {
    pub buffers: PrimaryMap<BufferId, Buffer>,
    pub temporaries: IndexMap<ArrayId, Temporary>,
    /// The buffer for the stages that each thread fills for itself.
    pub private_stages: Option<BufferId>,
    pub statements: HashMap<StmtId, Located>,
    /// The end of the last buffer on the heap.
    pub heap_bytes: Option<Expr>,
}

/// The coordinate with the iteration of the tile loop at `at`.
fn tile_coordinate(statement: &Statement, path: &[&Loop], at: usize) -> Expr {
    Expr::Coordinate(statement.depth() + path[..at].iter().filter(|outer| outer.tile > 1).count())
}

impl Places {
    pub fn new(generator: &Generator, outline: &Outline, target: Target) -> Result<Places> {
        let (mut places, translator) = (Places::default(), Translator::new(generator.scop));
        let mut stack_left = if target.is_hosted { HOSTED_STACK_BYTES } else { FREESTANDING_STACK_BYTES };
        for (&array, storage) in generator.checked.iter().flat_map(|checked| checked.storage()) {
            places.add_temporary(generator, (array, storage), target, &mut stack_left)?;
        }
        for statement in &generator.scop.statements {
            let mut own = Located::default();
            for (id, node) in statement.body.nodes() {
                match node {
                    Node::Integer(value, _) => own.integers.insert(id, translator.function(value)?),
                    Node::Within(set) => own.integers.insert(id, translator.membership(set)?),
                    _ => None,
                };
            }
            for (slot, access) in statement.accesses() {
                own.addresses.insert(slot, places.address(generator, statement, access)?);
            }
            places.statements.insert(statement.id, own);
        }
        let filled = outline.instances().filter(|own| matches!(own.action, Action::Fill(_))).map(|own| own.statement);
        let filled = filled.unique().collect_vec();
        [false, true].into_iter().try_for_each(|is_private| places.add_stages(generator, &filled, is_private))?;
        Ok(places)
    }

    fn on_heap(&mut self, bytes: Expr, is_private: bool) -> Space {
        let offset = self.heap_bytes.take().unwrap_or(Expr::Const(0));
        self.heap_bytes = Some(offset.with(Op::Add, &bytes));
        Space::Heap { offset, bytes, is_private }
    }

    fn add_temporary(
        &mut self,
        generator: &Generator,
        (array, storage): (ArrayId, &Storage),
        target: Target,
        stack_left: &mut i64,
    ) -> Result<()> {
        let (scop, line) = (generator.scop, target.line_bytes);
        let mut accesses = scop.users(array).flat_map(Statement::accesses).map(|(_, access)| access);
        let Some(&Access { element, .. }) = accesses.find(|access| access.array == array) else { return Ok(()) };
        let mut dims = vec![(Expr::Const(0), Expr::Const(0)); storage.dims.len()];
        let mut bytes = Expr::Const((element.bytes as u64).next_power_of_two() as i64);
        for &dim in storage.order.iter().rev() {
            let (first, slots) = match storage.dims[dim] {
                Extent::Single => continue,
                Extent::Window { size, .. } => (Expr::Const(0), Expr::Const(size)),
                Extent::Whole => {
                    let (first, last) = generator.bounds.of_subscripts(array, dim)?;
                    (first.clone(), last.with(Op::Sub, &first).offset(1).with(Op::Max, &Expr::Const(1)))
                }
            };
            // Rows a multiple of a large power of two apart would all fall in the same cache sets.
            if matches!(bytes, Expr::Const(row) if row % (8 * line) == 0) {
                bytes = bytes.offset(line);
            }
            dims[dim] = (first, bytes.clone());
            bytes = bytes.with(Op::Mul, &slots);
        }
        let shared = generator.tree.shared_loops(&scop.users(array).map(|user| user.id).collect_vec());
        let is_private =
            shared.iter().filter(|outer| !outer.is_within_block()).take(storage.scope).any(|outer| outer.is_threaded);
        let space = match bytes {
            _ if storage.dims.iter().all(|&extent| extent == Extent::Single) => Space::Register(element),
            Expr::Const(bytes) if bytes <= *stack_left && !is_private => {
                *stack_left -= bytes;
                Space::Stack(bytes)
            }
            _ if target.is_hosted => {
                let unit = Expr::Const(BUFFER_ALIGNMENT);
                self.on_heap(bytes.with(Op::FloorDiv, &unit).offset(1).with(Op::Mul, &unit), is_private)
            }
            _ => {
                return Err(Error::Declined(
                    "the better order needs a buffer, and this function may not call malloc".into(),
                ));
            }
        };
        let buffer = self.buffers.push(Buffer { array: Some(array), space });
        self.temporaries.insert(array, Temporary { buffer, storage: storage.clone(), dims });
        Ok(())
    }

    /// One buffer for the stages inside threaded loops, or for the others. The statements take turns in it.
    fn add_stages(&mut self, generator: &Generator, statements: &[StmtId], is_private: bool) -> Result<()> {
        let (buffer, mut most, mut is_needed) = (self.buffers.next_key(), 0, Expr::Const(0));
        for &id in statements {
            let (statement, path, mut end) = (generator.scop.statement(id), generator.tree.shared_loops(&[id]), 0);
            let stages =
                path.iter().enumerate().flat_map(|(at, outer)| outer.stages.iter().map(move |stage| (at, stage)));
            for (index, (at, stage)) in stages.enumerate() {
                if path[..=at].iter().any(|outer| outer.is_threaded) != is_private {
                    continue;
                }
                let Panels { span, block, depths } =
                    Panels::new(stage, &path, at).expect("the checker has found the panels");
                let (width, length) = (path[block].tile, path[depths].tile);
                let within = |counter: usize, tile: usize| {
                    let row = Expr::Coordinate(counter).offset(path[tile].rows[&id].constant);
                    Expr::linear([(row, 1), (tile_coordinate(statement, &path, tile), -path[tile].tile)])
                };
                let panel = [(block, 1), (span, -path[span].tile / width)]
                    .map(|(at, by)| (tile_coordinate(statement, &path, at), by));
                let cell = [
                    (Expr::linear(panel), width * length),
                    (within(stage.depth, depths), width),
                    (within(stage.axis, block), 1),
                ];
                for &(node, element) in &stage.values {
                    let offset =
                        Expr::linear([(Expr::linear(cell.clone()), element.bytes), (Expr::Const(1), end)]).simplified();
                    let address = Address { base: Base::Buffer(buffer), row: None, offset };
                    self.statements.entry(id).or_default().staged.push(Staged { stage: index, node, element, address });
                    end += (path[span].tile * length * element.bytes / BUFFER_ALIGNMENT + 1) * BUFFER_ALIGNMENT;
                }
            }
            if end > 0 {
                (most, is_needed) = (most.max(end), is_needed.with(Op::Or, &generator.is_large(id)?));
            }
        }
        if most > 0 {
            let space = self.on_heap(is_needed.select(&Expr::Const(most), &Expr::Const(0)), is_private);
            self.buffers.push(Buffer { array: None, space });
            self.private_stages = is_private.then_some(buffer);
        }
        Ok(())
    }

    fn address(&self, generator: &Generator, statement: &Statement, access: &Access) -> Result<Address> {
        let translator = Translator::new(generator.scop);
        let mut subscripts: Vec<Expr> =
            access.subscripts.iter().map(|subscript| translator.function(subscript)).try_collect()?;
        if let Some(Temporary { buffer, storage, dims }) = self.temporaries.get(&access.array) {
            let path = generator
                .tree
                .shared_loops(&[statement.id])
                .into_iter()
                .filter(|outer| !outer.is_within_block())
                .collect_vec();
            let term = |&dim: &usize| {
                let slot = match storage.dims[dim] {
                    Extent::Window { depth, size, shift } => Expr::linear([
                        (subscripts[dim].offset(shift), 1),
                        (tile_coordinate(statement, &path, depth), -size),
                    ]),
                    Extent::Single | Extent::Whole => subscripts[dim].with(Op::Sub, &dims[dim].0),
                };
                dims[dim].1.with(Op::Mul, &slot)
            };
            return Ok(Address {
                base: Base::Buffer(*buffer),
                row: None,
                offset: Expr::sum(storage.order.iter().map(term)),
            });
        }
        // Only the guard's scans write to a temporary without storage, and they never use its address.
        let Some(layout) = generator.scop.array(access.array).layout() else {
            return Ok(Address { base: Base::Argument(0), row: None, offset: Expr::Const(0) });
        };
        if let Some(&rows) = generator.checked.and_then(|checked| checked.rings().get(&access.array)) {
            let (first, _) = generator.bounds.of_subscripts(access.array, 0)?;
            subscripts[0] =
                first.with(Op::Add, &subscripts[0].with(Op::Sub, &first).with(Op::FloorMod, &Expr::Const(rows)));
        }
        let strides: Vec<Expr> = layout.strides.iter().map(Expr::from_invariant).try_collect()?;
        let terms = strides.iter().zip(&subscripts).map(|(stride, subscript)| stride.with(Op::Mul, subscript));
        let (pointer, row) = match &layout.base {
            model::Base::Pointer(pointer) => (*pointer, None),
            model::Base::Rows { table, offset, stride } => (
                *table,
                Some(Expr::from_invariant(offset)?.with(Op::Add, &Expr::Const(*stride).with(Op::Mul, &subscripts[0]))),
            ),
        };
        Ok(Address {
            base: Base::Pointer(pointer),
            row,
            offset: Expr::sum([Expr::from_invariant(&layout.offset)?].into_iter().chain(terms)),
        })
    }
}
