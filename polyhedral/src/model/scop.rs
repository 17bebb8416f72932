//! A region's parameters, assumptions, arrays and statements.

use super::access::Element;
use super::ids::{ArrayId, LoopId, NodeId, OpId, ParamId, StmtId};
use super::polynomial::Polynomial;
use super::statement::Statement;
use itertools::Itertools;
use polly_isl::{PwAff, Set};

/// A polynomial in the parameters.
pub type Invariant = Polynomial<ParamId>;

/// The guard keeps the parameters of bounds and subscripts within this magnitude, so that loops cannot overflow.
pub const PARAM_LIMIT: i128 = 1 << 48;

/// Only targets with 64-bit pointers are modelled.
pub const POINTER_BYTES: i64 = 8;

/// An integer or address that does not change in the region.
#[derive(Clone, Debug)]
pub struct Param {
    /// Unique in the region; isl objects refer to the parameter by it.
    pub name: String,
    /// The values that it can have, inclusive.
    pub range: (i128, i128),
    pub origin: Origin,
    /// It appears in a bound, a subscript or a condition, so the guard keeps it within [`PARAM_LIMIT`].
    pub is_affine: bool,
    /// Something in the model needs its value.
    pub is_used: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    /// Computed before the region, or computable in the guard from these parameters.
    Given { from: Vec<ParamId> },
    /// Loaded in the guard: see [`Preload`].
    Preloaded,
    /// A polynomial in other parameters.
    Product(Invariant),
    /// Another parameter over a constant. The guard tests that it divides.
    Quotient(ParamId, i64),
    /// 0 if another parameter is 0, and otherwise 1.
    Truth(ParamId),
}

/// A load that the guard performs.
#[derive(Clone, Debug)]
pub struct Preload {
    pub param: ParamId,
    /// The parameters that its address is computed from.
    pub from: Vec<ParamId>,
    /// The assumptions that must hold for `reached` to be true to the source.
    pub requires: Set,
    /// Those of them that are not affine: the source gets past the checks on its way to the load.
    pub checks: Vec<RangeAssumption>,
    /// When the source performs the load. Otherwise the guard does not either.
    pub reached: Set,
}

/// Bytes that the region reads behind the model's back: a preloaded value, or a table with indirect reads.
#[derive(Clone, Debug)]
pub struct Watched {
    pub name: String,
    pub base: ParamId,
    pub begin: Invariant,
    pub end: Invariant,
    /// The written arrays that may overlap these bytes.
    pub writers: Vec<ArrayId>,
}

/// An indirect read whose reach only a scan of its addresses can tell.
#[derive(Clone, Debug)]
pub struct Gather {
    pub operation: OpId,
    pub pointer: Element,
    pub bytes: i64,
    /// The written arrays that it may overlap.
    pub writers: Vec<ArrayId>,
}

/// The assumption that a sum of `factor * function` terms stays within `range` on `domain`.
#[derive(Clone, Debug)]
pub struct RangeAssumption {
    pub domain: Set,
    pub terms: Vec<(Invariant, PwAff)>,
    pub range: (i128, i128),
}

/// The assumption that a length which the region reads is never below a sum of `factor * function` terms.
#[derive(Clone, Debug)]
pub struct LengthCheck {
    /// Computes `length` and writes nothing. It has only the instances in which the source first meets each length.
    pub statement: Statement,
    pub length: NodeId,
    /// The number of counters that the length depends on.
    pub counters: usize,
    pub index: Vec<(Invariant, PwAff)>,
    /// All the iterations in which the source checks it.
    pub domain: Set,
}

/// A loop of the source, or one that a rewrite added.
#[derive(Clone, Debug, Default)]
pub struct Loop {
    pub name: String,
    /// The source loads a bound or pointer in each iteration, which keeps LLVM from vectorizing it.
    pub reloads: bool,
    /// So does a check in it, which the guard takes over.
    pub has_blocking_check: bool,
    /// The user's say on the loop, which our own unrolling and vector code obey.
    pub forbids_unrolling: bool,
    pub forbids_vectors: bool,
    /// The user has said how to vectorize or unroll it, so that is left to the request.
    pub has_hints: bool,
    /// Statements have been split by chunks of this many of its iterations, and are to be scheduled by them.
    pub chunk: Option<i64>,
    /// The source has a `memset` or `memcpy` here.
    pub is_block_copy: bool,
    /// For an added loop, the source loop whose counter it repeats.
    pub copied_from: Option<LoopId>,
}

impl Loop {
    /// A new loop over the same counter as this one, which is `id`.
    pub(crate) fn copy_of(&self, id: LoopId) -> Loop {
        Loop { copied_from: self.copied_from.or(Some(id)), ..self.clone() }
    }
}

#[derive(Clone, Debug)]
pub struct Array {
    pub name: String,
    pub place: Place,
    /// Something may read the array after the region.
    pub live_out: bool,
}

#[derive(Clone, Debug)]
pub enum Place {
    /// The program's own memory.
    Memory(Layout),
    /// A scalar of the source. It gets storage once the schedule is known.
    Temporary(Element),
    /// A temporary that one statement fills before anything else runs.
    Table(Element),
    /// Stands for `errno` when the order of calls decides its value.
    Errno,
}

/// A cell lies at `base + offset + Σ stride·subscript`, and is `cell_bytes` long.
#[derive(Clone, Debug)]
pub struct Layout {
    pub base: Base,
    pub offset: Invariant,
    /// In bytes, outermost first. The subscript that picks a row from a table has stride 0.
    pub strides: Vec<Invariant>,
    pub cell_bytes: i64,
    /// The region has calls that set `errno`, and nothing shows that this array is another object.
    pub may_be_errno: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Base {
    Pointer(ParamId),
    /// The pointer stored at `table + offset + stride·row`, where the first subscript is the row.
    Rows {
        table: ParamId,
        offset: Invariant,
        stride: i64,
    },
}

impl Layout {
    pub fn has_rows(&self) -> bool {
        matches!(self.base, Base::Rows { .. })
    }
}

impl Array {
    pub fn layout(&self) -> Option<&Layout> {
        if let Place::Memory(layout) = &self.place { Some(layout) } else { None }
    }

    pub fn is_table(&self) -> bool {
        matches!(self.place, Place::Table(_))
    }

    pub fn is_temporary(&self) -> bool {
        matches!(self.place, Place::Temporary(_) | Place::Table(_))
    }
}

#[derive(Clone, Debug)]
pub struct Scop {
    pub params: Vec<Param>,
    /// What is known about the parameters on entry.
    pub context: Set,
    /// What the guard must establish about them.
    pub assumed: Set,
    pub assumed_ranges: Vec<RangeAssumption>,
    /// In source order.
    pub lengths: Vec<LengthCheck>,
    /// In the order in which they may run.
    pub preloads: Vec<Preload>,
    pub watched: Vec<Watched>,
    /// Each comes after those that its address depends on.
    pub gathers: Vec<Gather>,
    /// Pairs of arrays, one of them written, that may overlap.
    pub overlaps: Vec<(ArrayId, ArrayId)>,
    pub loops: Vec<Loop>,
    pub arrays: Vec<Array>,
    /// In source order.
    pub statements: Vec<Statement>,
}

impl Scop {
    pub fn array(&self, id: ArrayId) -> &Array {
        &self.arrays[id.index()]
    }

    pub fn array_ids(&self) -> impl Iterator<Item = ArrayId> + use<> {
        (0..self.arrays.len()).map(ArrayId::new)
    }

    pub fn param_named(&self, name: &str) -> Option<ParamId> {
        self.params.iter().position(|param| param.name == name).map(ParamId::new)
    }

    pub fn position(&self, id: StmtId) -> Option<usize> {
        self.statements.iter().position(|statement| statement.id == id)
    }

    pub fn statement(&self, id: StmtId) -> &Statement {
        &self.statements[self.position(id).expect("the statement is in the model")]
    }

    pub fn fresh_statement_id(&self) -> StmtId {
        StmtId(self.statements.iter().map(|statement| statement.id.0 + 1).max().unwrap_or(0))
    }

    /// For a vector whose stride is a parameter of its own, such as `incx` in the BLAS: that parameter, and the value
    /// by which the cells are adjacent. Callers nearly always pass that.
    pub fn likely_stride(&self, array: ArrayId) -> Option<(ParamId, i64)> {
        let layout = self.array(array).layout()?;
        let [stride] = &layout.strides[..] else { return None };
        let Ok((&[param], factor)) = stride.terms().exactly_one() else { return None };
        let matrices = self.arrays.iter().filter_map(Array::layout).filter(|other| other.strides.len() > 1);
        let is_row_length = matrices.flat_map(|matrix| &matrix.strides).any(|stride| stride.atoms().contains(&param));
        let factor = i64::try_from(factor).ok().filter(|factor| layout.cell_bytes % factor == 0)?;
        let name = &self.params[param.index()].name;
        let is_bound =
            self.statements.iter().any(|each| each.domain.param_names().is_ok_and(|names| names.contains(name)));
        (!is_row_length && !is_bound).then_some((param, layout.cell_bytes / factor))
    }

    pub fn is_written(&self, array: ArrayId) -> bool {
        self.statements.iter().any(|statement| statement.writes(array))
    }

    /// The statements that read or write `array`.
    pub fn users(&self, array: ArrayId) -> impl Iterator<Item = &Statement> {
        self.statements.iter().filter(move |statement| statement.accesses().any(|(_, access)| access.array == array))
    }

    /// What holds of the parameters once the guard has passed.
    pub fn facts(&self) -> Set {
        self.context.intersect(&self.assumed)
    }
}

/// The parameter set that bounds each of `names` by its range and by [`PARAM_LIMIT`].
pub fn param_ranges(params: &[Param], names: &[String]) -> Set {
    params.iter().filter(|param| names.contains(&param.name)).fold(Set::any_params(), |all, param| {
        let (low, high) = param.limited_range();
        let value = PwAff::param(0, &param.name);
        all.intersect(
            &PwAff::constant(0, low).le_set(&value).intersect(&value.le_set(&PwAff::constant(0, high))).params(),
        )
    })
}

impl Param {
    /// Its range where it appears in a bound or subscript.
    pub fn limited_range(&self) -> (i128, i128) {
        (self.range.0.max(-PARAM_LIMIT), self.range.1.min(PARAM_LIMIT))
    }
}
