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
    /// Where its value comes from.
    pub origin: Origin,
    /// It appears in a bound, a subscript or a condition, so the guard keeps it within [`PARAM_LIMIT`].
    pub is_affine: bool,
    /// Something in the model needs its value.
    pub is_used: bool,
}

/// How the guard gets a parameter's value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    /// Computed before the region, or computable in the guard from these parameters.
    Given {
        /// They are defined first.
        from: Vec<ParamId>,
    },
    /// Loaded in the guard: see [`Preload`].
    Preloaded,
    /// A polynomial in other parameters.
    Product(Invariant),
    /// Another parameter over a constant. The guard tests that it divides.
    Quotient(ParamId, i64),
    /// A polynomial over a positive constant, rounded down.
    Floor(Invariant, i64),
    /// 0 if another parameter is 0, and otherwise 1.
    Truth(ParamId),
}

/// A load that the guard performs.
#[derive(Clone, Debug)]
pub struct Preload {
    /// What it loads.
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
    /// For remarks.
    pub name: String,
    /// The pointer that the bytes are counted from.
    pub base: ParamId,
    /// The first byte.
    pub begin: Invariant,
    /// The byte after the last.
    pub end: Invariant,
    /// The written arrays that may overlap these bytes.
    pub writers: Vec<ArrayId>,
}

/// An indirect read whose reach only a scan of its addresses can tell.
#[derive(Clone, Debug)]
pub struct Gather {
    /// The load.
    pub operation: OpId,
    /// The type of its address.
    pub pointer: Element,
    /// The size of what it loads.
    pub bytes: i64,
    /// The written arrays that it may overlap.
    pub writers: Vec<ArrayId>,
}

/// The assumption that a sum of `factor * function` terms stays within `range` on `domain`.
#[derive(Clone, Debug)]
pub struct RangeAssumption {
    /// The iterations in which it must hold.
    pub domain: Set,
    /// Each factor with its function.
    pub terms: Vec<(Invariant, PwAff)>,
    /// Inclusive.
    pub range: (i128, i128),
}

/// The assumption that a length which the region reads is never below a sum of `factor * function` terms.
#[derive(Clone, Debug)]
pub struct LengthCheck {
    /// Computes `length` and writes nothing. It has only the instances in which the source first meets each length.
    pub statement: Statement,
    /// The node that gives it.
    pub length: NodeId,
    /// The number of counters that the length depends on.
    pub counters: usize,
    /// Each factor with its function.
    pub index: Vec<(Invariant, PwAff)>,
    /// All the iterations in which the source checks it.
    pub domain: Set,
}

/// A loop of the source, or one that a rewrite added.
#[derive(Clone, Debug, Default)]
pub struct Loop {
    /// For remarks.
    pub name: String,
    /// The source loads a bound or pointer in each iteration, which keeps LLVM from vectorizing it.
    pub reloads: bool,
    /// So does a check in it, which the guard takes over.
    pub has_blocking_check: bool,
    /// The user's say on the loop, which our own unrolling and vector code obey.
    pub forbids_unrolling: bool,
    /// The same for vector code.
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

/// Cells that statements read or write.
#[derive(Clone, Debug)]
pub struct Array {
    /// An identifier, for listings and JSCoP.
    pub name: String,
    /// How a remark refers to it.
    pub mention: String,
    /// Where its cells lie.
    pub place: Place,
    /// Something may read the array after the region.
    pub live_out: bool,
}

/// What kind of storage an array has.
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
    /// The pointer, or the table of them.
    pub base: Base,
    /// In bytes.
    pub offset: Invariant,
    /// In bytes, outermost first. The subscript that picks a row from a table has stride 0.
    pub strides: Vec<Invariant>,
    /// The unit of the last subscript.
    pub cell_bytes: i64,
    /// The region has calls that set `errno`, and nothing shows that this array is another object.
    pub may_be_errno: bool,
}

/// What an array's addresses count from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Base {
    /// One pointer for all cells.
    Pointer(ParamId),
    /// The pointer stored at `table + offset + stride·row`, where the first subscript is the row.
    Rows {
        /// Points to the table.
        table: ParamId,
        /// In bytes, of the entry for row 0.
        offset: Invariant,
        /// In bytes, from one entry to the next.
        stride: i64,
    },
}

impl Layout {
    /// Whether the first subscript picks a pointer from a table.
    pub fn has_rows(&self) -> bool {
        matches!(self.base, Base::Rows { .. })
    }
}

impl Array {
    /// One that the source does not have, and that nothing reads after the region.
    pub fn internal(name: String, place: Place) -> Array {
        Array { name, mention: "a buffer".into(), place, live_out: false }
    }

    /// `None` unless it is the program's own memory.
    pub fn layout(&self) -> Option<&Layout> {
        if let Place::Memory(layout) = &self.place { Some(layout) } else { None }
    }

    /// Whether one statement fills it ahead.
    pub fn is_table(&self) -> bool {
        matches!(self.place, Place::Table(_))
    }

    /// Whether we are to find storage for it.
    pub fn is_temporary(&self) -> bool {
        matches!(self.place, Place::Temporary(_) | Place::Table(_))
    }
}

/// The model of one region.
#[derive(Clone, Debug)]
pub struct Scop {
    /// By [`ParamId`].
    pub params: Vec<Param>,
    /// What is known about the parameters on entry.
    pub context: Set,
    /// What the guard must establish about them.
    pub assumed: Set,
    /// The assumptions that are not affine.
    pub assumed_ranges: Vec<RangeAssumption>,
    /// In source order.
    pub lengths: Vec<LengthCheck>,
    /// In the order in which they may run.
    pub preloads: Vec<Preload>,
    /// What no write may overlap, beside the arrays.
    pub watched: Vec<Watched>,
    /// Each comes after those that its address depends on.
    pub gathers: Vec<Gather>,
    /// Pairs of arrays, one of them written, that may overlap.
    pub overlaps: Vec<(ArrayId, ArrayId)>,
    /// By [`LoopId`].
    pub loops: Vec<Loop>,
    /// By [`ArrayId`].
    pub arrays: Vec<Array>,
    /// In source order.
    pub statements: Vec<Statement>,
}

impl Scop {
    /// The array with this id.
    pub fn array(&self, id: ArrayId) -> &Array {
        &self.arrays[id.index()]
    }

    /// Those of all arrays.
    pub fn array_ids(&self) -> impl Iterator<Item = ArrayId> + use<> {
        (0..self.arrays.len()).map(ArrayId::new)
    }

    /// The parameter that isl knows by `name`.
    pub fn param_named(&self, name: &str) -> Option<ParamId> {
        self.params.iter().position(|param| param.name == name).map(ParamId::new)
    }

    /// A statement's place in the source's order.
    pub fn position(&self, id: StmtId) -> Option<usize> {
        self.statements.iter().position(|statement| statement.id == id)
    }

    /// Panics unless the model has it.
    pub fn statement(&self, id: StmtId) -> &Statement {
        &self.statements[self.position(id).expect("the statement is in the model")]
    }

    /// One that no statement has.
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

    /// Whether any statement writes it.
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
