//! The value analysis: the one translator from IR to isl.
//!
//! For a region, and on demand, it gives an integer or pointer as a polynomial in the loop counters and the
//! parameters, a condition as a set, and a block as the set of iterations that run it.
//!
//! ```text
//! for (int i = 1; i < n; i++) a[i * lda + (unsigned)(i - k)] ...
//!
//!   address: a + 4*i*lda + 4*i - 4*k     needs: i - k >= 0     domain: { [i] : 1 <= i < n }
//! ```
//!
//! A polynomial is always right modulo the width of its type. Where an operation has to know the number itself,
//! as a comparison or an extension does, the answer carries a [`Need`]: the polynomial must lie in the type's
//! range. A client assumes the needs where it uses the answer, and the guard tests them.

mod affine;
mod arithmetic;
mod assumptions;
mod checks;
mod conditions;
mod domains;
mod params;
mod recurrences;

pub(crate) use assumptions::Assumptions;
pub(crate) use checks::Limited;
pub(crate) use domains::later_iterations;
pub use params::{ParamInfo, ParamSource, readable_name};
pub use recurrences::Recurrence;
pub(crate) use recurrences::start_and_step;

use crate::region::Region;
use crate::rejection::Cause;
use polly_isl::{PwAff, Set};
use polly_llvm::{Analyses, Block, Function, Inst, Module, Type, TypeKind, Value};
use polly_polyhedral::Polynomial;
use polly_polyhedral::model::ParamId;
use std::collections::HashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Atom {
    Param(ParamId),
    /// The counter of the enclosing loop at this depth.
    Counter(usize),
    /// A piecewise affine function, such as a minimum or a quotient, by its index.
    Piece(usize),
}

pub type Poly = Polynomial<Atom>;

/// What a pointer is an offset from.
#[derive(Clone, Debug)]
pub enum Pointer {
    Param(ParamId),
    /// What `load` finds at `entry` bytes after `table`.
    Row {
        table: ParamId,
        entry: Poly,
        load: Inst,
    },
}

/// Two loads of one entry give the same row: the guard tests that nothing writes to the table.
impl PartialEq for Pointer {
    fn eq(&self, other: &Pointer) -> bool {
        match (self, other) {
            (Pointer::Param(a), Pointer::Param(b)) => a == b,
            (Pointer::Row { table: a, entry: x, .. }, Pointer::Row { table: b, entry: y, .. }) => (a, x) == (b, y),
            _ => false,
        }
    }
}

/// The condition that `poly` lies in `range`, inclusive.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Need {
    pub poly: Poly,
    pub range: (i128, i128),
}

/// An integer, or a pointer as a base and an offset in bytes.
#[derive(Clone, Debug, Default)]
pub struct Symbolic {
    pub base: Option<Pointer>,
    pub poly: Poly,
    /// The polynomial is the signed value itself, not just congruent to it.
    pub is_exact: bool,
    pub needs: Vec<Need>,
}

/// The iterations in which a truth value holds.
#[derive(Clone, Debug)]
pub struct Condition {
    pub set: Set,
    pub needs: Vec<Need>,
}

pub type Answer<T> = Result<T, Cause>;

/// Sets and functions with more pieces than this are not worth having.
pub(crate) const MAX_PIECES: usize = 24;
/// How far operands are followed from one question.
const MAX_NESTING: u32 = 200;

pub struct Values<'a> {
    pub region: &'a Region,
    function: Function,
    module: Module,
    analyses: Analyses,
    /// Loads at unchanging addresses may become parameters.
    hoist_loads: bool,
    /// Conditions that hold on entry may simplify domains.
    use_context: bool,
    pub params: Vec<ParamInfo>,
    pieces: Vec<PwAff>,
    nesting: u32,
    symbolic: HashMap<Value, Answer<Symbolic>>,
    conditions: HashMap<Value, Answer<Condition>>,
    invariance: HashMap<Value, bool>,
    /// For a phi that never changes, the operand that stands for it.
    pub stand_ins: HashMap<Value, Value>,
    /// Those that have been asked for, with what their being invariant needs.
    invariant_phis: Vec<(Value, Vec<Need>)>,
    /// The parameter that each hoisted load became.
    pub hoisted: indexmap::IndexMap<Inst, ParamId>,
    /// The checks that are taken to pass because a length in memory is large enough.
    pub(crate) limited: Vec<Limited>,
    origins: HashMap<Block, (Poly, Option<(Inst, bool)>)>,
    control: domains::Cache,
    facts: Option<Vec<Set>>,
}

/// The width of an integer of at most 64 bits, or of an ordinary pointer.
pub fn width(ty: Type) -> Answer<u32> {
    match ty.kind() {
        TypeKind::Int(bits) if bits <= 64 => Ok(bits),
        TypeKind::Pointer { address_space: 0 } => Ok(64),
        _ => Err(Cause::Type),
    }
}

pub(crate) fn signed_range(bits: u32) -> (i128, i128) {
    (-(1 << (bits - 1)), (1 << (bits - 1)) - 1)
}

impl Symbolic {
    fn exactly(poly: Poly) -> Symbolic {
        Symbolic { poly, is_exact: true, ..Default::default() }
    }

    #[must_use]
    fn needing(mut self, needs: &[Need]) -> Symbolic {
        for need in needs {
            if !self.needs.contains(need) {
                self.needs.push(need.clone());
            }
        }
        self
    }

    /// This value in the place of all of `values`: it needs what they need, and is exact only if they all are.
    fn standing_for(self, values: &[Symbolic]) -> Symbolic {
        let merged = Symbolic { is_exact: values.iter().all(|value| value.is_exact), ..self };
        values.iter().fold(merged, |all, value| all.needing(&value.needs))
    }

    fn within(self, range: (i128, i128)) -> Symbolic {
        let holds = self.poly.as_constant().is_some_and(|value| range.0 <= value && value <= range.1);
        let need = (!holds).then(|| Need { poly: self.poly.clone(), range });
        self.needing(need.as_slice())
    }

    /// The same value, with a polynomial that is the signed number.
    #[must_use]
    pub fn signed(self, bits: u32) -> Symbolic {
        if self.is_exact { self } else { Symbolic { is_exact: true, ..self.within(signed_range(bits)) } }
    }

    /// The same value, with a polynomial that is the unsigned number. It is exact in any wider type.
    #[must_use]
    pub fn unsigned(self, bits: u32) -> Symbolic {
        match self.poly.as_constant() {
            Some(value) => Symbolic { poly: Poly::constant(value.rem_euclid(1 << bits)), is_exact: true, ..self },
            None => Symbolic { is_exact: true, ..self.within((0, (1 << bits) - 1)) },
        }
    }
}

impl<'a> Values<'a> {
    pub fn new(region: &'a Region, analyses: Analyses, options: &polly_polyhedral::Options) -> Self {
        let function = region.preheader.function();
        Values {
            region,
            function,
            module: function.module(),
            analyses,
            hoist_loads: options.hoist_invariant_loads,
            use_context: options.use_context,
            params: Vec::new(),
            pieces: Vec::new(),
            nesting: 0,
            symbolic: HashMap::new(),
            conditions: HashMap::new(),
            invariance: HashMap::new(),
            stand_ins: HashMap::new(),
            invariant_phis: Vec::new(),
            hoisted: Default::default(),
            limited: Vec::new(),
            origins: HashMap::new(),
            control: Default::default(),
            facts: None,
        }
    }

    /// `value` as seen from the block `at`.
    pub fn value(&mut self, value: Value, at: Block) -> Answer<Symbolic> {
        let symbolic = match self.symbolic.get(&value) {
            Some(known) => known.clone(),
            None => {
                // A value that is met again while it is being translated depends on itself.
                self.symbolic.insert(value, Err(Cause::Carried));
                let answer = self.nested(|values| values.translate(value));
                self.symbolic.insert(value, answer.clone());
                answer
            }
        }?;
        let visible = self.region.definition(value).map_or(0, |inst| self.region.shared_depth(inst.block(), at));
        let entry = if let Some(Pointer::Row { entry, .. }) = &symbolic.base { Some(entry) } else { None };
        let polys = symbolic.needs.iter().map(|need| &need.poly).chain([&symbolic.poly]).chain(entry);
        let depth = polys.map(|poly| self.depth(poly)).max();
        match self.region.definition(value).filter(|_| depth > Some(visible)) {
            Some(inst) => self.after_loops(symbolic, inst.block(), visible),
            None => Ok(symbolic),
        }
    }

    fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> Answer<T>) -> Answer<T> {
        self.nesting += 1;
        let answer = if self.nesting > MAX_NESTING { Err(Cause::Complex) } else { work(self) };
        self.nesting -= 1;
        answer
    }

    /// The number of enclosing loops that `poly` needs.
    pub fn depth(&self, poly: &Poly) -> usize {
        let of_atom = |atom| match atom {
            Atom::Param(_) => 0,
            Atom::Counter(depth) => depth + 1,
            Atom::Piece(index) => self.pieces[index].dim(polly_isl::Dim::In).unwrap_or(0),
        };
        poly.atoms().map(of_atom).max().unwrap_or(0)
    }
}

/// The polynomial in the parameters alone, if it is one.
pub fn as_invariant(poly: &Poly) -> Option<polly_polyhedral::model::Invariant> {
    poly.substitute(|atom| if let Atom::Param(param) = atom { Some(Polynomial::atom(param)) } else { None })
}

/// Whether a term has a counter or a piecewise function in it.
pub fn varies(atoms: &[Atom]) -> bool {
    atoms.iter().any(|atom| !matches!(atom, Atom::Param(_)))
}
