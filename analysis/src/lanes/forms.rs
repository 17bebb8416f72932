//! Polynomials over a loop's values, their bounds, and the tests that the guard makes of them.

use crate::graph::Visited;
use itertools::Itertools;
use polly_llvm::{Module, Opcode, TypeKind, Value};
use polly_polyhedral::Polynomial;

/// What a [`Form`] is made of. An integer stands for its signed value, and a pointer for its address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Atom {
    /// One of [`Symbols::values`], which the guard knows.
    Fixed(usize),
    /// One of [`Symbols::derived`].
    Derived(usize),
    /// The number of lanes, which is chosen last.
    Lanes,
    /// The address of `errno`.
    Errno,
    /// The first iteration of the window that the loop of this index is in.
    WindowStart(usize),
    /// The iterations of that window.
    WindowLength(usize),
    /// One of [`Symbols::values`], which the loop computes.
    Data(usize),
    /// The iterations that the loop of this index has finished.
    Counter(usize),
}

/// The counter of the lane loop.
pub const LANE: Atom = Atom::Counter(0);

/// An address, a bound or a stride.
pub type Form = Polynomial<Atom>;

/// A value that the guard computes, and that is no polynomial.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Derived {
    /// Rounded down. The divisor is positive.
    Quotient(Form, i64),
    /// The smaller of two.
    Least(Form, Form),
}

/// Holds if, in one of the lists, no form is negative.
pub type Test = Vec<Vec<Form>>;

/// The bytes from `start` up to `end`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Span {
    /// The first.
    pub start: Form,
    /// One past the last.
    pub end: Form,
}

impl Span {
    /// In bytes.
    pub fn length(&self) -> Form {
        self.end.minus(&self.start)
    }

    /// Both ends with `offset` added.
    #[must_use]
    pub fn moved(&self, offset: &Form) -> Span {
        Span { start: self.start.plus(offset), end: self.end.plus(offset) }
    }

    pub(super) fn misses(&self, other: &Span) -> Test {
        vec![vec![other.start.minus(&self.end)], vec![self.start.minus(&other.end)]]
    }
}

/// A form of degree 0.
pub fn number(value: impl Into<i128>) -> Form {
    Form::constant(value.into())
}

/// Whether the guard can compute `form`.
pub fn is_fixed(form: &Form) -> bool {
    !form.atoms().any(|atom| matches!(atom, Atom::Data(_) | Atom::Counter(_)))
}

pub(super) fn has_data(form: &Form) -> bool {
    form.atoms().any(|atom| matches!(atom, Atom::Data(_)))
}

/// `(factor, rest)` with `form = factor * atom + rest`, unless the atom is squared.
pub fn split(form: &Form, atom: Atom) -> Option<(Form, Form)> {
    let with = form.terms().filter(|(atoms, _)| atoms.contains(&atom));
    let without = |(atoms, factor): (&[Atom], i128)| {
        let others = atoms.iter().copied().filter(|&other| other != atom).collect_vec();
        (others.len() + 1 == atoms.len()).then_some((others, factor))
    };
    Some((with.map(without).collect::<Option<Form>>()?, form.filter(|atoms| !atoms.contains(&atom))))
}

/// `form` with `value` in the place of `atom`.
pub fn replaced(form: &Form, atom: Atom, value: &Form) -> Form {
    let replace = |each| Some(if each == atom { value.clone() } else { Form::atom(each) });
    form.substitute(replace).expect("every atom has a replacement")
}

/// Whether `a <= b` by their constant terms alone.
pub(super) fn is_at_most(a: &Form, b: &Form) -> bool {
    b.minus(a).as_constant().is_some_and(|gap| gap >= 0)
}

/// How often a loop's back edge is taken.
#[derive(Clone, Debug)]
pub struct Trip {
    /// The greatest value of the counter, in the counters around it.
    pub last: Form,
    /// The loop has no other way out.
    pub is_exact: bool,
}

/// What the atoms of a loop's forms stand for.
#[derive(Clone, Debug)]
pub struct Symbols {
    module: Module,
    /// Of [`Atom::Fixed`] and [`Atom::Data`].
    pub values: Visited<Value>,
    /// Of [`Atom::Derived`].
    pub derived: Visited<Derived>,
    /// By loop.
    pub trips: Vec<Option<Trip>>,
    /// The atoms that gain at most 1 in an iteration of the lane loop, each with its start.
    pub cursors: Vec<(Atom, Form)>,
}

impl Symbols {
    pub(super) fn new(module: Module) -> Symbols {
        Symbols {
            module,
            values: Visited::default(),
            derived: Visited::default(),
            trips: Vec::new(),
            cursors: Vec::new(),
        }
    }

    pub(super) fn quotient(&mut self, form: &Form, divisor: i128) -> Option<Form> {
        let varying = form.filter(|atoms| !atoms.is_empty());
        if varying.content() % divisor == 0 {
            return Some(form.map_terms(|_, factor| factor.div_euclid(divisor)));
        }
        let derived = Derived::Quotient(form.clone(), divisor.try_into().ok()?);
        is_fixed(form).then(|| Form::atom(Atom::Derived(self.derived.insert_full(derived).0)))
    }

    /// The shortest span around all of `spans`.
    pub(super) fn hull(&mut self, spans: &[Span]) -> Span {
        let start = self.least(spans.iter().map(|span| span.start.clone()));
        Span { start, end: self.least(spans.iter().map(|span| span.end.scale(-1))).scale(-1) }
    }

    fn least(&mut self, forms: impl Iterator<Item = Form>) -> Form {
        let mut kept: Vec<Form> = Vec::new();
        for form in forms {
            if !kept.iter().any(|other| is_at_most(other, &form)) {
                kept.retain(|other| !is_at_most(&form, other));
                kept.push(form);
            }
        }
        let both = |a, b| Form::atom(Atom::Derived(self.derived.insert_full(Derived::Least(a, b)).0));
        kept.into_iter().reduce(both).expect("there is a span")
    }

    /// What is known of a fixed form's value without running anything.
    pub fn range(&self, form: &Form) -> (i128, i128) {
        // Only differences of addresses are tested, and one that wraps is great either way.
        const ADDRESSES: (i128, i128) = (-(1 << 60), 1 << 60);
        let of = |atom: &Atom| match *atom {
            Atom::Fixed(index) | Atom::Data(index) if matches!(self.values[index].ty().kind(), TypeKind::Int(_)) => {
                self.values[index].known_signed_range(self.module)
            }
            Atom::Derived(index) => match &self.derived[index] {
                Derived::Quotient(form, divisor) => {
                    let (low, high) = self.range(form);
                    (low.div_euclid((*divisor).into()), high.div_euclid((*divisor).into()))
                }
                Derived::Least(a, b) => {
                    let (a, b) = (self.range(a), self.range(b));
                    (a.0.min(b.0), a.1.min(b.1))
                }
            },
            Atom::Lanes => (2, 64),
            _ => ADDRESSES,
        };
        let times = |a: (i128, i128), b: (i128, i128)| {
            let corners = [a.0, a.1].into_iter().cartesian_product([b.0, b.1]).map(|(x, y)| x.saturating_mul(y));
            corners.minmax().into_option().expect("there are four corners")
        };
        let terms = form.terms().map(|(atoms, factor)| atoms.iter().map(of).fold((factor, factor), times));
        terms.fold((0, 0), |sum, term| (term.0.saturating_add(sum.0), term.1.saturating_add(sum.1)))
    }

    /// The place in its descriptor, from 0, of the dimension whose stride `value` is.
    pub(super) fn dimension(&self, value: Value) -> Option<i32> {
        const FIRST_STRIDE: i64 = 40;
        const DIMENSION_BYTES: i64 = 24;
        let load =
            value.as_inst().filter(|inst| inst.opcode() == Opcode::Load && inst.block().function().is_fortran())?;
        let offset = load.operand(0).gep_parts(self.module)?.constant - FIRST_STRIDE;
        (offset >= 0 && offset % DIMENSION_BYTES == 0 && value.ty().kind() == TypeKind::Int(64))
            .then_some((offset / DIMENSION_BYTES) as i32)
    }

    /// A likely value, for guessing signs and the order of strides. The guard tests whatever is guessed.
    pub(super) fn sample(&self, form: &Form) -> f64 {
        let of = |atom: &Atom| match *atom {
            Atom::Fixed(index) => match (self.dimension(self.values[index]), self.values[index].as_inst()) {
                (Some(dimension), _) => 8.0 * 2000f64.powi(dimension),
                (_, Some(inst)) if inst.opcode() == Opcode::Phi => 10.0,
                _ => 1000.0,
            },
            Atom::Derived(index) => match &self.derived[index] {
                Derived::Quotient(form, divisor) => self.sample(form) / *divisor as f64,
                Derived::Least(a, b) => self.sample(a).min(self.sample(b)),
            },
            _ => 4.0,
        };
        form.terms().map(|(atoms, factor)| atoms.iter().map(of).product::<f64>() * factor as f64).sum()
    }

    /// Whether `form` is negative for all but freak sizes.
    pub(super) fn is_hopeless(&self, form: &Form) -> bool {
        const SMALL: i128 = 4;
        let form = replaced(form, Atom::Lanes, &number(2));
        let is_size = |atom: Atom| matches!(atom, Atom::Fixed(index) if matches!(self.values[index].ty().kind(), TypeKind::Int(_)));
        let falls = form.atoms().all(is_size) && form.terms().all(|(atoms, factor)| factor < 0 || atoms.is_empty());
        let at_small_sizes =
            || form.terms().map(|(atoms, factor)| factor * SMALL.pow(atoms.len() as u32)).sum::<i128>();
        self.range(&form).1 < 0 || (falls && at_small_sizes() < 0)
    }

    /// The least value of `form` as the atoms run that `runs` accepts. It holds if none of `needs` is negative.
    pub(super) fn lowest(&self, form: &Form, runs: &impl Fn(Atom) -> bool, needs: &mut Vec<Form>) -> Option<Form> {
        const MAX_TABLE: i128 = 1 << 16;
        let order = |atom: &Atom| (matches!(atom, Atom::Data(_)), *atom);
        let is_running = |atom: &Atom| matches!(atom, Atom::Data(_) | Atom::Counter(_)) && runs(*atom);
        let Some(atom) = form.atoms().filter(is_running).max_by_key(order) else { return Some(form.clone()) };
        let (low, high) = match atom {
            Atom::Counter(cycle) => (Form::default(), self.trips.get(cycle)?.as_ref()?.last.clone()),
            _ if let Some((_, start)) = self.cursors.iter().find(|(own, _)| *own == atom) => {
                (start.clone(), start.plus(&self.trips[0].as_ref()?.last))
            }
            _ => Some(self.range(&Form::atom(atom)))
                .filter(|(low, high)| high.saturating_sub(*low) <= MAX_TABLE)
                .map(|(low, high)| (number(low), number(high)))?,
        };
        let (factor, rest) = split(form, atom)?;
        let rises = self.sample(&factor) >= 0.0;
        if factor.degree() > 0 {
            let least = self.lowest(&factor.scale(if rises { 1 } else { -1 }), &every, needs)?;
            needs.push(least);
        }
        let end = rest.plus(&factor.times(if rises { &low } else { &high }));
        is_modest(&end).then(|| self.lowest(&end, runs, needs))?
    }

    /// What accesses of `bytes` at `offset` cover, as in [`Self::lowest`].
    pub(super) fn span(
        &self,
        offset: &Form,
        bytes: i64,
        runs: &impl Fn(Atom) -> bool,
        needs: &mut Vec<Form>,
    ) -> Option<Span> {
        let (start, highest) = (self.lowest(offset, runs, needs)?, self.lowest(&offset.scale(-1), runs, needs)?);
        Some(Span { start, end: number(bytes).minus(&highest) })
    }
}

/// Lets all atoms run.
pub(super) fn every(_: Atom) -> bool {
    true
}

/// Whether `form` is small enough to go on computing with.
pub(super) fn is_modest(form: &Form) -> bool {
    form.degree() <= 5 && form.terms().count() <= 40 && form.terms().all(|(_, factor)| i64::try_from(factor).is_ok())
}
