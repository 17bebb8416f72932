//! The run-time test that stands between the optimized loops and the original ones.
//!
//! It is a straight run of steps, cheapest and likeliest to fail first: the sizes, the assumptions, the lengths
//! of rows, the shapes of the arrays, their overlap, the row inspector, and the allocation. Each parameter is fetched
//! just before the first step that needs it, except that preloads keep their order.

use super::bounds::{Bounds, Ends, subscript_set};
use super::outline::Action;
use super::scans;
use super::sizes::size_tests;
use super::translate::Translator;
use crate::model::*;
use crate::program::{BUFFER_ALIGNMENT, Expr, Parameter, Purpose, RowSpans, Span, Step};
use crate::schedule::SizeTest;
use itertools::Itertools;
use polly_isl::{PwAff, Set};

const ERRNO_BYTES: i64 = 4;

struct Builder<'a> {
    scop: &'a Scop,
    bounds: &'a Bounds<'a>,
    translator: Translator<'a>,
    steps: Vec<Step>,
    defined: Vec<bool>,
}

/// The first and last row that the region reaches, or `(0, -1)` for none. The guard reads the table in between.
fn exact_rows(scop: &Scop, array: ArrayId) -> Result<Ends> {
    let (translator, known) = (Translator::new(scop), scop.facts());
    let rows = subscript_set(scop, array, 0).intersect_params(&known).coalesce();
    let is_reached = translator.test(&rows.params(), &known)?;
    let end = |end: PwAff, none| {
        Ok::<_, Error>(is_reached.select(&translator.value(&end)?.unwrap_or(Expr::Const(none)), &Expr::Const(none)))
    };
    Ok((end(rows.dim_min(0), 0)?, end(rows.dim_max(0), -1)?))
}

/// The least and greatest value of `Σ factor·x`, given those of each `x`.
fn linear_ends(terms: &[(Expr, Ends)]) -> Ends {
    let (lows, highs): (Vec<Expr>, Vec<Expr>) = (terms.iter())
        .map(|(factor, (low, high))| {
            let (a, b) = (factor.with(Op::Mul, low), factor.with(Op::Mul, high));
            let rises = Expr::Const(0).with(Op::Le, factor);
            (rises.select(&a, &b), rises.select(&b, &a))
        })
        .unzip();
    (Expr::sum(lows), Expr::sum(highs))
}

fn apart(a: &Span, b: &Span) -> Expr {
    a.end.with(Op::Le, &b.begin).with(Op::Or, &b.end.with(Op::Le, &a.begin))
}

/// How far an array reaches: each stride with the ends of its subscript, and the bytes after its base.
struct Reach {
    dims: Vec<(Expr, Ends)>,
    span: Span,
}

/// `heap_bytes` is what the buffers need.
pub(super) fn build(
    scop: &Scop,
    bounds: &Bounds,
    (sizes, heap_bytes): (Option<&SizeTest>, Option<&Expr>),
    options: &Options,
    target: Target,
) -> Result<Vec<Step>> {
    let (translator, defined) = (Translator::new(scop), vec![false; scop.params.len()]);
    let mut builder = Builder { scop, bounds, translator, steps: Vec::new(), defined };
    // Where the assumptions fail the size may come out wrong, but then the guard fails anyway.
    let sizes = sizes.map_or(Ok(Vec::new()), |test| size_tests(scop, bounds, test))?;
    for preload in &scop.preloads {
        builder.preload(preload)?;
    }
    sizes.into_iter().try_for_each(|test| builder.require(test, Purpose::Size))?;
    builder.assumptions()?;
    builder.lengths(options, target)?;
    let spans = builder.memory()?;
    if !target.is_hosted && builder.steps.iter().any(|step| matches!(step, Step::Inspect { .. })) {
        return Err(Error::Declined(
            "checking its row pointers needs a buffer, and this function may not call malloc".into(),
        ));
    }
    builder.define_all()?;
    for gather in &scop.gathers {
        let written = gather.writers.iter().filter_map(|writer| spans.get(writer).cloned()).collect_vec();
        for model in scans::models(scop, gather)? {
            let code = scans::code(&model, options, target, |_| Action::Note)?;
            builder.steps.push(Step::Scan { code, bytes: gather.bytes, written: written.clone() });
        }
    }
    let with_slack =
        |bytes: &Expr| bytes.with(Op::Eq, &Expr::Const(0)).select(&Expr::Const(0), &bytes.offset(BUFFER_ALIGNMENT));
    builder.steps.extend(heap_bytes.map(|bytes| Step::Allocate { bytes: with_slack(bytes) }));
    Ok(builder.steps)
}

impl Builder<'_> {
    fn require(&mut self, test: Expr, purpose: Purpose) -> Result<()> {
        if let Expr::Binary(Op::And, first, second) = &test {
            self.require((**first).clone(), purpose)?;
            return self.require((**second).clone(), purpose);
        }
        if test == Expr::Const(0) {
            return Err(Error::Declined(match purpose {
                Purpose::Shape => "a subscript runs past the end of its row".into(),
                _ => "its run-time test could never pass".into(),
            }));
        }
        let repeated =
            self.steps.iter().any(|step| matches!(step, Step::Require { test: known, .. } if *known == test));
        if test != Expr::Const(1) && !repeated {
            test.params().try_for_each(|param| self.define(param))?;
            self.steps.push(Step::Require { test, purpose });
        }
        Ok(())
    }

    fn define(&mut self, param: ParamId) -> Result<()> {
        if self.defined[param.index()] {
            return Ok(());
        }
        let step = match &self.scop.params[param.index()].origin {
            Origin::Preloaded => return Err(Error::Internal("a load is needed before its turn".into())),
            Origin::Given { from } => {
                from.iter().try_for_each(|&operand| self.define(operand))?;
                Step::Define { param, when: Expr::Const(1) }
            }
            Origin::Product(product) => {
                product.atoms().try_for_each(|factor| self.define(factor))?;
                Step::Derive { param, value: Expr::from_invariant(product)? }
            }
            Origin::Floor(of, by) => {
                of.atoms().try_for_each(|part| self.define(part))?;
                Step::Derive { param, value: Expr::from_invariant(of)?.with(Op::FloorDiv, &Expr::Const(*by)) }
            }
            &Origin::Truth(of) => {
                self.define(of)?;
                Step::Derive {
                    param,
                    value: Expr::Param(of).with(Op::Eq, &Expr::Const(0)).with(Op::Eq, &Expr::Const(0)),
                }
            }
            &Origin::Quotient(of, by) => {
                let (of, by) = (Expr::Param(of), Expr::Const(by));
                self.require(of.with(Op::FloorMod, &by).with(Op::Eq, &Expr::Const(0)), Purpose::Assumption)?;
                Step::Derive { param, value: of.with(Op::FloorDiv, &by) }
            }
        };
        self.finish_definition(param, step)
    }

    fn define_all(&mut self) -> Result<()> {
        self.scop.params.iter().positions(|param| param.is_used).try_for_each(|param| self.define(ParamId::new(param)))
    }

    fn finish_definition(&mut self, param: ParamId, step: Step) -> Result<()> {
        self.steps.push(step);
        self.defined[param.index()] = true;
        let (known, limit) = (self.scop.params[param.index()].range, self.scop.params[param.index()].limited_range());
        if self.scop.params[param.index()].is_affine && known != limit {
            let (value, low, high) = (Expr::Param(param), Expr::Const(limit.0 as i64), Expr::Const(limit.1 as i64));
            self.require(low.with(Op::Le, &value).with(Op::And, &value.with(Op::Le, &high)), Purpose::Limit)?;
        }
        Ok(())
    }

    fn known(&self, set: &Set) -> Result<Set> {
        Ok(self.scop.context.intersect(&param_ranges(&self.scop.params, &set.used_params()?)))
    }

    fn preload(&mut self, preload: &Preload) -> Result<()> {
        // The context may speak of parameters that are not loaded yet, so these tests do without it.
        let ranges = |set: &Set| set.used_params().map(|names| param_ranges(&self.scop.params, &names));
        let (requires, reached) = (ranges(&preload.requires)?, ranges(&preload.reached)?.intersect(&preload.requires));
        self.require(self.translator.test(&preload.requires, &requires)?, Purpose::Assumption)?;
        let known = preload.requires.intersect(&requires);
        preload.checks.iter().try_for_each(|check| self.within_range(check, &known))?;
        let when = self.translator.test(&preload.reached, &reached)?;
        when.params().chain(preload.from.iter().copied()).try_for_each(|param| self.define(param))?;
        self.finish_definition(preload.param, Step::Define { param: preload.param, when })
    }

    fn assumptions(&mut self) -> Result<()> {
        let scop = self.scop;
        self.require(self.translator.test(&scop.assumed, &self.known(&scop.assumed)?)?, Purpose::Assumption)?;
        scop.assumed_ranges.iter().try_for_each(|range| self.within_range(range, &scop.facts()))
    }

    fn within_range(&mut self, RangeAssumption { domain, terms, range }: &RangeAssumption, known: &Set) -> Result<()> {
        let (low, high) = self.sum_ends(terms, domain, known)?;
        let limit = |value: i128| Expr::Const(value.clamp(i64::MIN.into(), i64::MAX.into()) as i64);
        let inside = limit(range.0).with(Op::Le, &low).with(Op::And, &high.with(Op::Le, &limit(range.1)));
        let unused = self.translator.test(&domain.params().complement(), known)?;
        self.require(unused.with(Op::Or, &inside), Purpose::Assumption)
    }

    /// Bounds on `Σ factor·function` over `domain`, wherever `known` holds.
    fn sum_ends(&self, terms: &[(Invariant, PwAff)], domain: &Set, known: &Set) -> Result<Ends> {
        let term = |(factor, function): &(Invariant, PwAff)| {
            Ok((Expr::from_invariant(factor)?, self.bounds.of_set(&domain.apply(&function.to_map()), known)?))
        };
        Ok(linear_ends(&terms.iter().map(term).collect::<Result<Vec<_>>>()?))
    }

    fn lengths(&mut self, options: &Options, target: Target) -> Result<()> {
        let (scop, checks) = (self.scop, self.scop.lengths.iter());
        if !scop.lengths.is_empty() {
            self.define_all()?;
            let model =
                Scop { statements: checks.clone().map(|check| check.statement.clone()).collect(), ..scop.clone() };
            let least = checks.map(|check| Ok(self.sum_ends(&check.index, &check.domain, &scop.facts())?.1));
            let least: Vec<Expr> = least.collect::<Result<_>>()?;
            let mut code = scans::code(&model, options, target, |id| {
                Action::Require(scop.lengths[id.index()].length, id.index())
            })?;
            code.main.parameters = vec![Parameter::Integer; least.len()];
            self.steps.push(Step::Measure { code, least });
        }
        Ok(())
    }

    fn reach(&self, array: ArrayId, layout: &Layout) -> Result<Reach> {
        let dim = |(dim, stride)| Ok((Expr::from_invariant(stride)?, self.bounds.of_subscripts(array, dim)?));
        let dims = layout.strides.iter().enumerate().map(dim).collect::<Result<Vec<_>>>()?;
        let ((low, high), offset) = (linear_ends(&dims), Expr::from_invariant(&layout.offset)?);
        let end = offset.with(Op::Add, &high).with(Op::Add, &Expr::Const(layout.cell_bytes));
        Ok(Reach { dims, span: Span { begin: offset.with(Op::Add, &low), end } })
    }

    /// Whether constant strides and what is known of the parameters settle the test of [`Builder::shape`].
    fn has_known_shape(&self, array: ArrayId, layout: &Layout) -> Result<bool> {
        let Some(strides) = layout.strides.iter().map(Invariant::as_constant).collect::<Option<Vec<_>>>() else {
            return Ok(false);
        };
        for dim in 1..strides.len() {
            let values =
                subscript_set(self.scop, array, dim).intersect_params(&self.scop.facts()).simple_hull().to_set();
            let widest =
                values.times(&values).deltas().dim_max_val(0).to_bound()?.filter(|&widest| widest < PARAM_LIMIT);
            if strides[dim - 1] != 0 && widest.is_none_or(|widest| (widest + 1) * strides[dim] > strides[dim - 1]) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Different subscripts name different cells if each stride clears all that the smaller ones span.
    fn shape(&mut self, layout: &Layout, reach: &Reach) -> Result<()> {
        let magnitude = |stride: &Expr| stride.with(Op::Max, &Expr::Const(0).with(Op::Sub, stride));
        let dims = reach.dims.iter().skip(usize::from(layout.has_rows()));
        let dims = dims.map(|(stride, (low, high))| (magnitude(stride), high.with(Op::Sub, low))).collect_vec();
        for (index, (stride, extent)) in dims.iter().enumerate() {
            let others = dims.iter().enumerate().filter(|(other, _)| *other != index).map(|(_, (other, extent))| {
                let spanned = other.with(Op::Mul, extent);
                // A cell-sized stride is the smallest that any dimension can have.
                let smallest = *other == Expr::Const(layout.cell_bytes);
                if smallest { spanned } else { other.with(Op::Le, stride).select(&spanned, &Expr::Const(0)) }
            });
            if *stride != Expr::Const(layout.cell_bytes) {
                let clears = Expr::sum(others).with(Op::Add, &Expr::Const(layout.cell_bytes)).with(Op::Le, stride);
                self.require(clears.with(Op::Or, &extent.with(Op::Le, &Expr::Const(0))), Purpose::Shape)?;
            }
        }
        Ok(())
    }

    /// Tests shapes and overlap, and returns the spans of the flat arrays that it had to look at.
    fn memory(&mut self) -> Result<indexmap::IndexMap<ArrayId, Span>> {
        let scop = self.scop;
        let is_used = |array: ArrayId| scop.users(array).next().is_some();
        let overlaps = scop.overlaps.iter().filter(|&&(a, b)| is_used(a) && is_used(b)).collect_vec();
        let mut spans: indexmap::IndexMap<ArrayId, Span> = Default::default();
        let mut rows: Vec<(RowSpans, bool)> = Vec::new();
        let mut inspected: Vec<(Span, bool)> = Vec::new();
        let has_rows = scop.array_ids().any(|id| is_used(id) && scop.array(id).layout().is_some_and(Layout::has_rows));
        for array in scop.array_ids().filter(|&array| is_used(array)) {
            let Some(layout) = scop.array(array).layout() else { continue };
            let is_written = scop.is_written(array);
            let compared = has_rows || layout.may_be_errno || overlaps.iter().any(|(a, b)| *a == array || *b == array);
            if !is_written && !compared {
                continue;
            }
            let reach = self.reach(array, layout)?;
            if is_written && !self.has_known_shape(array, layout)? {
                self.shape(layout, &reach)?;
            }
            if layout.may_be_errno {
                let bytes = reach.span.end.with(Op::Sub, &reach.span.begin);
                self.require(Expr::Const(ERRNO_BYTES).with(Op::Lt, &bytes), Purpose::Overlap)?;
            }
            match &layout.base {
                Base::Pointer(pointer) => _ = spans.insert(array, reach.span.after(*pointer)),
                Base::Rows { table, offset, stride } => {
                    let ((first, last), offset) = (exact_rows(scop, array)?, Expr::from_invariant(offset)?);
                    let (low, high) = linear_ends(&[(Expr::Const(*stride), (first.clone(), last.clone()))]);
                    let end = offset.with(Op::Add, &high).with(Op::Add, &Expr::Const(POINTER_BYTES));
                    inspected.push((Span { begin: offset.with(Op::Add, &low), end }.after(*table), false));
                    rows.push((
                        RowSpans { table: *table, offset, stride: *stride, first, last, span: reach.span },
                        is_written,
                    ));
                }
            }
        }
        for (a, b) in overlaps.iter().filter_map(|(a, b)| spans.get(a).zip(spans.get(b))) {
            self.require(apart(a, b), Purpose::Overlap)?;
        }
        for watched in &scop.watched {
            let span = Span { begin: Expr::from_invariant(&watched.begin)?, end: Expr::from_invariant(&watched.end)? };
            let span = span.after(watched.base);
            for written in watched.writers.iter().filter_map(|writer| spans.get(writer)) {
                self.require(apart(&span, written), Purpose::Overlap)?;
            }
            if watched.writers.iter().any(|writer| is_used(*writer) && !spans.contains_key(writer)) {
                inspected.push((span, false));
            }
        }
        if !rows.is_empty() {
            inspected.extend(spans.iter().map(|(&array, span)| (span.clone(), scop.is_written(array))));
            self.inspect(rows, inspected)?;
        }
        Ok(spans)
    }

    fn inspect(&mut self, rows: Vec<(RowSpans, bool)>, others: Vec<(Span, bool)>) -> Result<()> {
        let of_rows =
            rows.iter().flat_map(|(rows, _)| [&rows.offset, &rows.first, &rows.last, &rows.span.begin, &rows.span.end]);
        let of_others = others.iter().flat_map(|(span, _)| [&span.begin, &span.end]);
        of_rows.chain(of_others).flat_map(Expr::params).try_for_each(|param| self.define(param))?;
        self.steps.push(Step::Inspect { rows, others });
        Ok(())
    }
}
