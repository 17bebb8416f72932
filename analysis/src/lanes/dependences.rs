//! Which accesses must keep their order, and the tests by which all others are independent.

use super::access::Access;
use super::body::Table;
use super::buffers::{self, Buffer};
use super::forms::*;
use super::nest::Nest;
use super::pairs::{Relation, Verdict, is_flat, is_promised, judge};
use super::refusal::Refusal;
use super::waves::Wave;
use crate::graph::Visited;
use crate::types::alias_tags;
use itertools::Itertools;
use polly_llvm::{AliasTags, Analyses, Inst, Opcode, TypeKind, Value};

const MAX_PAIRS: usize = 1500;

/// What is tested while the program runs.
#[derive(Clone, Debug, Default)]
pub struct Tests {
    /// Before the loop.
    pub once: Visited<Test>,
    /// Some of these compare different pointers.
    pub has_overlap: bool,
    /// Some accesses meet in different lanes, or further apart than any group reaches.
    pub ties_lanes: bool,
    /// Before each group, with [`LANE`] as its first iteration.
    pub each_group: Visited<Test>,
    /// The reads whose addresses are data, each with the written addresses that it must miss.
    pub watches: Table<Inst, Vec<Span>>,
}

impl Tests {
    pub(super) fn need(&mut self, needs: impl IntoIterator<Item = Form>) {
        self.once.extend(needs.into_iter().map(|need| vec![vec![need]]));
    }
}

/// How two arrays that the guard could compare are kept apart.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Overlap {
    Tested,
    /// By the loop's promise where it has one. They may then be the same array, and neither can have a stage.
    Promised,
}

#[derive(Default)]
pub(super) struct Dependences {
    /// For the pairs that are not [`Relation::Apart`], with the earlier access first.
    pub relations: Table<(Inst, Inst), Relation>,
    pub private: Vec<Buffer>,
    pub tests: Tests,
}

/// The accesses to one base, and the addresses of those that the guard can bound.
struct Array {
    accesses: Vec<Access>,
    unbounded: Vec<Inst>,
    all: Option<Span>,
    written: Option<Span>,
}

fn array(accesses: Vec<Access>, nest: &mut Nest, tests: &mut Tests) -> Array {
    let (mut unbounded, mut spans) = (Vec::new(), Vec::new());
    for access in &accesses {
        let mut needs = Vec::new();
        let whole = || access.base.allocated_bytes().map(|size| Span { start: number(0), end: number(size) });
        match nest.symbols.span(&access.offset, access.bytes, &every, &mut needs).or_else(whole) {
            Some(span) if is_fixed(&access.origin) => {
                spans.push((access.is_write(), span));
                tests.need(needs);
            }
            _ => unbounded.push(access.inst),
        }
    }
    let mut hull = |reads_too: bool| {
        let spans =
            spans.iter().filter(|(is_write, _)| reads_too || *is_write).map(|(_, span)| span.clone()).collect_vec();
        (!spans.is_empty()).then(|| nest.symbols.hull(&spans).moved(&accesses[0].origin))
    };
    Array { all: hull(true), written: hull(false), unbounded, accesses }
}

impl Dependences {
    /// The accesses to the tables of a wavefront are in order already.
    pub fn new(
        nest: &mut Nest,
        wave: Option<&Wave>,
        overlap: Overlap,
        analyses: Analyses,
    ) -> Result<Dependences, Refusal> {
        let mut found = Dependences::default();
        let mut by_base: Table<Value, Vec<Access>> = Table::default();
        let bases = |base, nest: &Nest| wave.map(|wave| wave.bases(base, nest)).unwrap_or_default();
        for access in nest.accesses.values() {
            for base in bases(access.base, nest).into_iter().chain([access.base]).unique() {
                let origin = nest.symbols.values.get_index_of(&base).filter(|_| base != access.base).map(Atom::Fixed);
                let origin = origin.map_or_else(|| access.origin.clone(), Form::atom);
                by_base.entry(base).or_default().push(Access { base, origin, ..access.clone() });
            }
        }
        let arrays = by_base.into_values().map(|accesses| array(accesses, nest, &mut found.tests)).collect_vec();
        let mut budget = MAX_PAIRS;
        for array in &arrays {
            if bases(array.accesses[0].base, nest).is_empty() {
                found.within(array, nest, &mut budget)?;
            }
            found.beside_errno(array, nest, analyses)?;
        }
        arrays.iter().tuple_combinations().for_each(|(a, b)| found.between(a, b, nest, overlap, analyses));
        Ok(found)
    }

    fn relate(&mut self, a: Inst, b: Inst, relation: Relation, nest: &Nest) {
        self.tests.ties_lanes |= relation == Relation::Forward;
        if relation != Relation::Apart {
            self.relations
                .insert(if nest.body.position(a) <= nest.body.position(b) { (a, b) } else { (b, a) }, relation);
        }
    }

    fn within(&mut self, array: &Array, nest: &Nest, budget: &mut usize) -> Result<(), Refusal> {
        if array.written.is_some() && array.accesses.iter().any(|access| nest.is_hoisted(access)) {
            return Err(Refusal::Dependent);
        }
        if nest.is_packed(array.accesses[0].inst) {
            return Ok(());
        }
        if let Some((buffer, needs)) = buffers::private(&array.accesses.iter().collect_vec(), nest) {
            self.private.push(buffer);
            self.tests.need(needs);
            return Ok(());
        }
        let mut known: Table<_, Relation> = Table::default();
        let key =
            |access: &Access| (access.offset.clone(), access.bytes, access.is_write(), nest.body.cycle_of(access.inst));
        for (at, first) in array.accesses.iter().enumerate() {
            for second in array.accesses[at..].iter().filter(|second| first.is_write() || second.is_write()) {
                // Only the difference of the constants matters, unless the accesses move at different speeds.
                let shift = number(if first.stride(0) == second.stride(0) { first.offset.coefficient(&[]) } else { 0 });
                let [a, b] = [first, second]
                    .map(|access| key(&Access { offset: access.offset.minus(&shift), ..access.clone() }));
                let pair = (a, b, first.inst == second.inst, is_promised(first, second, nest));
                if !known.contains_key(&pair) {
                    *budget = budget.checked_sub(1).ok_or(Refusal::Untestable)?;
                    let Verdict { relation, test, needs } = judge(first, second, nest);
                    let stride = first.stride(0).and_then(|stride| stride.as_constant());
                    let gap = first.offset.minus(&second.offset).as_constant().filter(|_| is_flat(first));
                    self.tests.ties_lanes |= gap.zip(stride).is_some_and(|(gap, stride)| gap.abs() >= stride.abs());
                    let is_steady = test.iter().flatten().all(is_fixed);
                    if is_steady { &mut self.tests.once } else { &mut self.tests.each_group }.insert(test);
                    self.tests.need(needs);
                    known.insert(pair.clone(), relation);
                }
                self.relate(first.inst, second.inst, known[&pair], nest);
            }
        }
        Ok(())
    }

    fn between(&mut self, a: &Array, b: &Array, nest: &Nest, overlap: Overlap, analyses: Analyses) {
        let (body, function) = (&nest.body, nest.body.exit.function());
        // Alias analysis speaks of one iteration, in which a chosen pointer has one value.
        let is_chosen = |access: &Access| {
            access.base.as_inst().is_some_and(|inst| body.contains(inst) && inst.opcode() != Opcode::Load)
        };
        let mut answers: Table<_, bool> = Table::default();
        let mut may_alias = |x: &Access, y: &Access, types: bool| {
            let ask =
                || analyses.may_alias(function, (x.base, x.inst), (y.base, y.inst), AliasTags { scopes: false, types });
            is_chosen(x)
                || is_chosen(y)
                || *answers.entry((x.inst.metadata("tbaa"), y.inst.metadata("tbaa"), types)).or_insert_with(ask)
        };
        let mut compares = false;
        for (x, y) in a.accesses.iter().cartesian_product(&b.accesses).filter(|(x, y)| x.is_write() || y.is_write()) {
            // The guard reads before every store, and the source's read saw none of another type.
            if !may_alias(x, y, alias_tags(x.inst).types || nest.is_hoisted(x) || nest.is_hoisted(y)) {
                continue;
            }
            let ((read, from), (write, to)) = if y.is_write() { ((x, a), (y, b)) } else { ((y, b), (x, a)) };
            let is_before = body.position(read.inst) < body.position(write.inst)
                && !body.around(read.inst.block()).any(|cycle| cycle > 0 && body.is_within(write.inst.block(), cycle));
            match (
                from.unbounded.contains(&read.inst),
                to.written.as_ref().filter(|_| !to.unbounded.contains(&write.inst)),
            ) {
                (false, Some(_)) if overlap == Overlap::Tested || !is_promised(x, y, nest) => compares = true,
                _ if is_promised(x, y, nest) => self.relate(x.inst, y.inst, Relation::Promised, nest),
                _ if !read.is_write() && is_before && !may_alias(x, y, true) => {
                    self.relate(read.inst, write.inst, Relation::Forward, nest);
                }
                (true, Some(written)) if !read.is_write() => {
                    self.tests.need([written.length()]);
                    let spans = self.tests.watches.entry(read.inst).or_default();
                    spans.extend(Some(written.clone()).filter(|span| !spans.contains(span)));
                }
                _ => self.relate(x.inst, y.inst, Relation::Conflict, nest),
            }
        }
        let own =
            |own: &Array, other: &Array| if other.written.is_some() { own.all.clone() } else { own.written.clone() };
        if let (true, Some(x), Some(y)) = (compares, own(a, b), own(b, a)) {
            self.tests.has_overlap = true;
            self.tests.once.insert(x.misses(&y));
        }
    }

    /// Math calls write `errno` out of the source's order, so no array of small integers may hold it.
    fn beside_errno(&mut self, array: &Array, nest: &Nest, analyses: Analyses) -> Result<(), Refusal> {
        let Some(call) = nest.body.instructions().find(|&inst| nest.body.sets_errno(inst)) else { return Ok(()) };
        let may_be = |access: &&Access| {
            matches!(access.value().ty().kind(), TypeKind::Int(..=32))
                && analyses.call_may_touch(call.block().function(), call, (access.base, access.inst))
        };
        let errno = Span { start: Form::atom(Atom::Errno), end: Form::atom(Atom::Errno).plus(&number(4)) };
        for access in array.accesses.iter().filter(may_be) {
            match array.all.as_ref().filter(|_| !array.unbounded.contains(&access.inst)) {
                Some(span) => _ = self.tests.once.insert(span.misses(&errno)),
                None if access.is_write() => return Err(Refusal::Untestable),
                None => self.tests.watches.entry(access.inst).or_default().push(errno.clone()),
            }
        }
        Ok(())
    }
}
