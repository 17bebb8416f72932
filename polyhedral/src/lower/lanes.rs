//! Lowers blocks with lanes, given the code that runs their cells in turn.
//!
//! ```text
//! for (i in block)                 for (i) for (j) for (k = f(i, j); k < low) S(i, j, k);
//!   for (j in block)               if (the block is full) routine { for (k = low; k <= high) all cells at once }
//!     for (k = f(i, j); ...) =>    else routine { the same, with idle rows and lanes }
//!       S(i, j, k);                for (i) for (j) for (k = high + 1; k <= g(i, j)) S(i, j, k);
//! ```
//!
//! Where several loops are summed over, as in a convolution with padding, a lane is instead idle in each iteration that
//! its cell lacks. The checker has shown that the cells are independent, and each still takes its `k` in order.

use super::generator::Generator;
use super::outline::{Action, For, Outline, Spread, extreme_in};
use crate::model::{Op, Result};
use crate::program::{Expr, Heat};
use crate::schedule::{Block, Edge, Loop};
use itertools::Itertools;

/// The loop over the points of one block.
#[derive(Clone)]
struct Axis<'a> {
    points: &'a For,
    block: Block,
    start: Expr,
}

fn around<'a>(loops: impl DoubleEndedIterator<Item = &'a For>, body: Outline) -> Outline {
    loops.rev().fold(body, |body, outer| For { body, ..outer.clone() }.into())
}

/// Whether `bound` moves by at most one from one iteration of `outer` to the next.
fn is_gradual(bound: &Expr, outer: &For) -> bool {
    let mut terms = bound.terms(Op::Min).into_iter().flat_map(|term| term.terms(Op::Max));
    terms.all(|term| matches!(term.stride(&outer.counter()), Some(Expr::Const(-1..=1))))
}

/// `depths` around all cells at once, `steps` of its innermost iterations at a time.
fn gang(axes: &[Axis], depths: &[&For], instance: Outline, is_full: bool, steps: i64) -> Outline {
    let mut depths = depths.iter().copied().cloned().map(|own| own.cooled(Heat::Finished)).collect_vec();
    let mut cells = instance;
    if let (2.., Some(innermost)) = (steps, depths.last_mut()) {
        let each = For::new(innermost.depth + 1, (Expr::Const(0), Expr::Const(0)), Outline::NOTHING);
        let body = cells.replaced(&innermost.counter(), &innermost.counter().with(Op::Add, &each.counter()));
        cells = each.spread_from(&Expr::Const(0), Spread { lanes: 1, copies: steps, is_full: true }, body).into();
        innermost.step = steps;
    }
    let cells = axes.iter().rev().fold(cells, |body, Axis { points, block, start }| {
        points.spread_from(start, Spread { lanes: block.lanes, copies: block.copies, is_full }, body).into()
    });
    around(depths.iter(), cells)
}

/// The routine for a block that the domain cuts. With many rows it takes one vector of each at a time, which skips the
/// idle ones and leaves registers for the masks.
fn edge(axes: &[Axis], depths: &[&For], instance: &Outline, steps: i64) -> Option<Outline> {
    /// So many accumulators keep the arithmetic units busy.
    const ENOUGH_ROWS: i64 = 4;
    let (Axis { points, block, start }, rows) = axes.split_last()?;
    if block.copies == 1 || rows.iter().map(|axis| axis.block.copies).product::<i64>() < ENOUGH_ROWS {
        return Some(routine(&gang(axes, depths, instance.clone(), false, steps)));
    }
    let (outer, lanes) = (rows.iter().map(|axis| axis.points).collect_vec(), Expr::Const(block.lanes));
    let vector = |end: &Expr, op: Op, further: Op| {
        let fixed = end.terms(op).into_iter().filter(|term| depths.iter().all(|each| !term.mentions(&each.counter())));
        Some(extreme_in(&outer, further, &Expr::extreme(op, fixed.cloned())?)?.less(start).with(Op::FloorDiv, &lanes))
    };
    let ends = (vector(&points.first, Op::Max, Op::Min)?, vector(&points.last, Op::Min, Op::Max)?);
    let vectors =
        For { is_entered: true, ..For::new(depths.last()?.depth + 2, ends, Outline::NOTHING) }.cooled(Heat::Finished);
    let start = start.with(Op::Add, &lanes.with(Op::Mul, &vectors.counter()));
    let first = Expr::extreme(Op::Max, [start.clone(), points.first.clone()])?;
    let points = &points.between(first, Expr::extreme(Op::Min, [start.offset(block.lanes - 1), points.last.clone()])?);
    let one = [rows, &[Axis { points, block: Block { copies: 1, ..*block }, start }]].concat();
    Some(For { body: routine(&gang(&one, depths, instance.clone(), false, steps)), ..vectors }.into())
}

/// As a routine, whose loops count from 0 so that it is the same for nests with other bounds.
pub(super) fn routine(body: &Outline) -> Outline {
    let from_zero = |node| match node {
        Outline::For(own) if own.spread.is_none() && !body.loops().any(|each| own.first.mentions(&each.counter())) => {
            For { first: Expr::Const(0), ..own.shifted(&own.first) }.into()
        }
        Outline::Routine(inner) => *inner,
        other => other,
    };
    Outline::Routine(Box::new(body.map(&from_zero)))
}

impl Generator<'_> {
    /// Code for `rolled`, which stands for the last loop of `path`. `None` if its cells have too little in common.
    pub(super) fn in_lanes(&self, rolled: &Outline, path: &[&Loop]) -> Result<Option<Outline>> {
        let (own, Some((loops, instance))) = (path[path.len() - 1], rolled.as_nest()) else { return Ok(None) };
        let blocks = [own].into_iter().chain(own.body.loops()).take_while(|each| each.is_within_block());
        let axes = blocks.zip(&loops).map(|(each, points)| {
            let at =
                path.iter().rposition(|tile| tile.tile > 1 && tile.block == each.block && tile.rows == each.rows)?;
            Some(Axis { points, block: each.block?, start: Expr::Const(path[at].tile).with(Op::Mul, &Expr::Loop(at)) })
        });
        let Some(axes) = axes.collect::<Option<Vec<_>>>() else { return Ok(None) };
        let stage = path.iter().flat_map(|outer| &outer.stages).next().filter(|_| instance.action == Action::Run);
        let is_large =
            stage.map(|stage| self.is_large(instance.statement).map(|test| (test, stage.small))).transpose()?;
        Ok(cut(&axes, &loops[axes.len()..], &Outline::Instance(instance.clone()), is_large))
    }
}

/// Moves the bounds of `depths` that depend on the lane to the loop over the lanes. `None` if they depend on more.
fn padded(axes: &[Axis], depths: &[&For], instance: &Outline, mut is_full: Expr) -> Option<Outline> {
    let (Axis { points, block, start }, rows) = axes.split_last()?;
    let (lane, mut live, mut level) = (points.counter(), (*points).clone(), Vec::new());
    for own in depths {
        let mut ends = Vec::new();
        for (end, op, sign) in [(&own.first, Op::Max, 1), (&own.last, Op::Min, -1)] {
            let mut others = rows.iter().map(|axis| axis.points).chain(depths.iter().copied());
            others.all(|other| !end.mentions(&other.counter())).then_some(())?;
            let (slanted, plain): (Vec<_>, Vec<_>) =
                end.terms(op).into_iter().cloned().partition(|term| term.mentions(&lane));
            let plain = Expr::extreme(op, plain)?;
            for term in slanted {
                // `room + slope * lane` must not be negative.
                let gap = Expr::linear([(own.counter(), sign), (term, -sign)]);
                let Expr::Const(slope @ (..=-1 | 1..)) = gap.stride(&lane)? else { return None };
                let room =
                    gap.replaced(&lane, &Expr::Const(0)).simplified().with(Op::FloorDiv, &Expr::Const(slope.abs()));
                match slope {
                    1.. => live.first = live.first.with(Op::Max, &Expr::Const(0).less(&room)),
                    _ => live.last = live.last.with(Op::Min, &room),
                }
                let tightest = gap.replaced(&lane, &start.offset(if slope > 0 { 0 } else { block.size() - 1 }));
                is_full = is_full
                    .with(Op::And, &Expr::Const(0).at_most(&tightest.replaced(&own.counter(), &plain).simplified()));
            }
            ends.push(plain);
        }
        level.push(For { is_entered: true, ..own.between(ends[0].clone(), ends[1].clone()) });
    }
    let (level, cut) = (level.iter().collect_vec(), Axis { points: &live, block: *block, start: start.clone() });
    let full = routine(&gang(axes, &level, instance.clone(), true, 1));
    Some(Outline::either(is_full, full, edge(&[rows, &[cut]].concat(), &level, instance, 1)?))
}

/// `is_large` says when there are stages to read, with the size up to which there are none.
fn cut(axes: &[Axis], depths: &[&For], instance: &Outline, is_large: Option<(Expr, i64)>) -> Option<Outline> {
    let (points, (outermost, deeper)) = (axes.iter().map(|axis| axis.points).collect_vec(), depths.split_first()?);
    let (is_masked, steps) = (axes.last()?.block.edge == Edge::Masked, axes.last()?.block.steps);
    let is_level = |own: &&For| {
        points.iter().all(|each| !own.first.mentions(&each.counter()) && !own.last.mentions(&each.counter()))
    };
    // Only then has each row a cell, and are the lanes that any row has next to each other.
    let is_solid = points.iter().tuple_combinations().all(|(outer, inner)| {
        let ends = [&inner.first, &inner.last];
        ends.iter().all(|end| is_gradual(end, outer) && (inner.is_entered || !end.mentions(&outer.counter())))
    });
    if !is_solid || !deeper.iter().all(|own| own.is_entered) {
        return None;
    }
    let mut is_full = Vec::new();
    for Axis { points: own, block, start } in axes {
        is_full.push(extreme_in(&points, Op::Max, &own.first)?.at_most(start));
        is_full.push(start.offset(block.size() - 1).at_most(&extreme_in(&points, Op::Min, &own.last)?));
    }
    let is_full = Expr::all(is_full);
    let has_cells = Expr::all(points.iter().filter(|own| !own.is_entered).map(|own| own.first.at_most(&own.last)));
    if !deeper.iter().all(is_level) {
        let is_possible = is_masked && outermost.is_entered && is_large.is_none();
        return Some(Outline::only_if(has_cells, is_possible.then(|| padded(axes, depths, instance, is_full))??));
    }
    let (low, mut high) =
        (extreme_in(&points, Op::Max, &outermost.first)?, extreme_in(&points, Op::Min, &outermost.last)?);
    let steps = if deeper.is_empty() { steps } else { 1 };
    let rounds = high.with(Op::Sub, &low).offset(1).simplified().with(Op::FloorDiv, &Expr::Const(steps));
    if steps > 1 {
        high = low.with(Op::Add, &Expr::Const(steps).with(Op::Mul, &rounds)).offset(-1);
    }
    let middle = For { is_entered: true, ..outermost.between(low.clone(), high.clone()) };
    let depths = [&[&middle], deeper].concat();
    let full = |instance: &Outline| routine(&gang(axes, &depths, instance.clone(), true, steps));
    let any = |instance: &Outline| if is_masked { edge(axes, &depths, instance, steps) } else { Some(full(instance)) };
    let both = |instance: &Outline| {
        Some(Outline::either(if is_masked { is_full.clone() } else { Expr::Const(0) }, full(instance), any(instance)?))
    };
    let vectors = match is_large {
        Some((is_large, small)) => {
            // Small sizes are worth a second version only if they may have many full blocks.
            let unpacked = if small > 2 * axes.last()?.block.size() { both(instance)? } else { any(instance)? };
            Outline::either(is_large, both(&instance.with_action(Action::Staged))?, unpacked)
        }
        None => both(instance)?,
    };

    let has_cells = if is_masked { has_cells } else { is_full };
    let is_whole = (&low, &high) == (&outermost.first, &outermost.last);
    let has_depths = if is_whole && outermost.is_entered { Expr::Const(1) } else { low.at_most(&high) };
    let is_on = has_cells.with(Op::And, &has_depths);
    let slice =
        |first, last| around(points.iter().copied(), outermost.between(first, last).into()).cooled(Heat::Finished);
    let earliest = extreme_in(&points, Op::Min, &outermost.first)?;
    let head = Outline::only_if(earliest.with(Op::Lt, &low), slice(outermost.first.clone(), low.offset(-1)));
    let head = (low != outermost.first).then_some(head);
    let vectors = Outline::sequence(head.into_iter().chain([vectors]));
    Some(if high != outermost.last {
        let latest = extreme_in(&points, Op::Max, &outermost.last)?;
        let is_left = is_on.with(Op::Eq, &Expr::Const(0)).with(Op::Or, &high.with(Op::Lt, &latest));
        let rest = slice(is_on.select(&high.offset(1), &outermost.first), outermost.last.clone());
        Outline::sequence([Outline::only_if(is_on, vectors), Outline::only_if(is_left, rest)])
    } else if is_masked && is_whole {
        Outline::only_if(is_on, vectors)
    } else {
        Outline::either(is_on, vectors, slice(outermost.first.clone(), outermost.last.clone()))
    })
}
