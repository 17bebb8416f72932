//! The bytes that loads and stores touch, and the dependences between them.

use super::expression::Expression;
use super::queries::Queries;
use super::sign::Sign;
use super::translator::{Scope, Translator};
use polly_isl::{Dim, Map, PwAff, Result, Set};
use polly_llvm::{Inst, Opcode, Value};

/// An offset beyond this, by way of an index that is data, only says that nothing is known.
const MAX_DATA_OFFSET: i128 = 1 << 30;

/// The memory that one run of a scope may touch.
#[derive(Clone, Debug, Default)]
pub struct Footprint {
    /// Its loads and stores, in the order of the function's blocks.
    pub accesses: Vec<Access>,
    /// The calls and other instructions that may touch any memory.
    pub opaque: Vec<Inst>,
}

/// One load or store, with the bytes that it covers over all its iterations.
#[derive(Clone, Debug)]
pub struct Access {
    /// The load or store itself.
    pub inst: Inst,
    /// True for a store.
    pub is_write: bool,
    /// The pointer that its address is an offset from: see [`Queries::base`].
    pub base: Value,
    /// The first offset from `base` and the one after the last, over one run of the scope, if it runs the access.
    pub bytes: Option<(Expression, Expression)>,
}

/// Whether two accesses, of which at least one writes, can touch the same byte in one run of the scope.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Dependence {
    /// They are proved never to.
    None,
    /// They may, at distances of which nothing is known.
    Unknown,
    /// For each loop of the scope around both, outermost first: the least and greatest by which the sink's iteration
    /// exceeds the source's, whichever of the two runs first. `None` is unbounded.
    Distances(Vec<(Option<i128>, Option<i128>)>),
}

impl Queries {
    /// What one run of the scope reads and writes.
    pub fn footprint(&self, scope: Scope) -> Footprint {
        let own =
            if let Scope::Loop(header) = scope { self.analyses.loops(self.function).loop_of(header) } else { None };
        let blocks = self.function.blocks().into_iter().filter(|&block| own.is_none_or(|own| own.contains(block)));
        let mut footprint = Footprint::default();
        for inst in blocks.flat_map(|block| block.instructions()) {
            if let Some(pointer) = inst.pointer_operand() {
                let base = self.base(pointer);
                let bytes = self.ask(scope, &[pointer, base], inst.block(), |this| this.extent(inst, base));
                footprint.accesses.push(Access { inst, is_write: inst.opcode() == Opcode::Store, base, bytes });
            } else if inst.may_read_memory() || inst.may_write_memory() {
                footprint.opaque.push(inst);
            }
        }
        footprint
    }

    /// Two reads have none. Anything but a load or store that may touch memory gives [`Dependence::Unknown`].
    pub fn dependence(&self, scope: Scope, source: Inst, sink: Inst) -> Dependence {
        let touches = |inst: Inst| inst.may_read_memory() || inst.may_write_memory();
        if !(touches(source) && touches(sink) && (source.may_write_memory() || sink.may_write_memory())) {
            return Dependence::None;
        }
        let Some((from, to)) = source.pointer_operand().zip(sink.pointer_operand()) else { return Dependence::Unknown };
        let (base, other) = (self.base(from), self.base(to));
        if base != other {
            // LLVM compares the pointers of one iteration, so only their objects can speak for all.
            let objects = [base, other].map(Value::underlying_object);
            let loops = self.analyses.loops(self.function);
            let is_fixed =
                objects.iter().all(|object| object.as_inst().is_none_or(|inst| loops.loop_of(inst.block()).is_none()));
            let are_apart = is_fixed
                && !self.analyses.may_alias(
                    self.function,
                    (objects[0], source),
                    (objects[1], sink),
                    crate::types::alias_tags(source),
                );
            return if are_apart { Dependence::None } else { Dependence::Unknown };
        }
        let question = |this: &mut Translator| this.distances(source, sink, base);
        let found =
            self.flow_for(&[to], sink.block()).and_then(|_| self.ask(scope, &[from, base], source.block(), question));
        found.unwrap_or(Dependence::Unknown)
    }
}

impl Translator {
    /// From the iterations of an access to the offsets of its bytes, and whether data decides about these.
    fn bytes(&mut self, access: Inst, base: Value) -> Result<Option<(Map, bool)>> {
        let (at, module) = (access.block(), self.flow.function.module());
        let ty = if access.opcode() == Opcode::Store { access.operand(0).ty() } else { access.ty() };
        let (size, depth) = (i128::from(module.store_size(ty)), self.depth(at));
        let is_modelled = size > 0 && module.pointer_bits() == 64 && self.is_in_scope(at) && !self.varies(base);
        let Some(pointer) = access.pointer_operand().filter(|_| is_modelled) else { return Ok(None) };
        let offset = self.sum(&[(pointer, 1), (base, -1)], at, Some(Sign::Unsigned))?.function;
        let offset = offset.intersect_domain(&self.context_of(&[pointer], at)?).resized(depth + 1);
        let byte = PwAff::variable(depth + 1, depth);
        let pairs = offset.le_set(&byte).intersect(&byte.lt_set(&offset.add(&PwAff::constant(depth + 1, size))));
        let is_data = |&leaf: &Value| self.varies(leaf) && self.flow.carried_by(leaf).is_none();
        let is_indirect = self.flow.node(pointer).leaves.iter().any(is_data);
        let pairs = self.forgetting(&pairs, |param| self.varies(param) || param == base)?;
        let counters: Vec<PwAff> = (0..depth).map(|dim| PwAff::variable(depth + 1, dim)).collect();
        let iteration = Map::from_functions(depth + 1, &counters).intersect_domain(&pairs);
        Ok(Some((iteration.reverse().apply_range(&byte.to_map()).coalesce(), is_indirect)))
    }

    fn extent(&mut self, access: Inst, base: Value) -> Result<Option<(Expression, Expression)>> {
        let Some((bytes, is_indirect)) = self.bytes(access, base)? else { return Ok(None) };
        let bytes = bytes.range().coalesce();
        let is_near = |end: Option<i128>| end.is_some_and(|end| end.abs() < MAX_DATA_OFFSET);
        if is_indirect && !self.extremes(&bytes, 0).map(|(least, greatest)| is_near(least) && is_near(greatest))? {
            return Ok(None);
        }
        let end = |function: PwAff| {
            let function = function.on_no_inputs();
            self.expression(&function, &function.domain(), access.block())
        };
        let after = bytes.apply(&PwAff::variable(1, 0).add(&PwAff::constant(1, 1)).to_map());
        Ok(end(bytes.dim_min(0))?.zip(end(after.dim_max(0))?))
    }

    fn distances(&mut self, source: Inst, sink: Inst, base: Value) -> Result<Option<Dependence>> {
        let Some(((from, _), (to, _))) = self.bytes(source, base)?.zip(self.bytes(sink, base)?) else {
            return Ok(None);
        };
        let shared = self.shared_depth(source.block(), sink.block());
        let outer = |bytes: Map, at: Inst| bytes.project_out(Dim::In, shared, self.depth(at.block()) - shared);
        let distances: Set = outer(from, source).apply_range(&outer(to, sink).reverse()).deltas();
        if !self.is_possible(&distances)? {
            return Ok(Some(Dependence::None));
        }
        let ranges = (0..shared).map(|dim| self.extremes(&distances, dim)).collect::<Result<_>>()?;
        Ok(Some(Dependence::Distances(ranges)))
    }
}
