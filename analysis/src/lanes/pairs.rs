//! Whether two accesses to one array can meet in different lanes of a group.
//!
//! The distance between them is `stride * lanes apart + Σ stride * index + rest`. If each stride from that of the lanes
//! upwards is greater than all that the smaller ones can add up to, it is near zero only within one lane.

use super::access::Access;
use super::forms::*;
use super::nest::Nest;
use itertools::Itertools;
use std::collections::BTreeMap;

/// How the order of two accesses matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Relation {
    /// Within a group they never touch the same byte.
    Apart,
    /// Only within one lane.
    SameLane,
    /// Also in different lanes, but then in the order that they have in the body.
    Forward,
    /// Perhaps within one lane, and by the loop's promise not in different ones.
    Promised,
    /// Lanes would change their order.
    Conflict,
}

/// A relation that holds under a test, which is made once or before each group.
#[derive(Clone, Debug)]
pub(super) struct Verdict {
    pub relation: Relation,
    pub test: Test,
    /// Fixed forms that must not be negative.
    pub needs: Vec<Form>,
}

fn always(relation: Relation) -> Verdict {
    Verdict { relation, test: vec![Vec::new()], needs: Vec::new() }
}

/// Whether no inner loop moves `access`.
pub(super) fn is_flat(access: &Access) -> bool {
    access.offset.atoms().all(|atom| !matches!(atom, Atom::Counter(1..)))
}

/// `first` does not come after `second` in the body.
pub(super) fn judge(first: &Access, second: &Access, nest: &Nest) -> Verdict {
    let stride = first.stride(0).filter(|stride| Some(stride) == second.stride(0).as_ref() && !stride.is_zero());
    let gap = first.offset.minus(&second.offset).as_constant();
    let verdict = match (stride, gap) {
        (Some(stride), Some(gap)) if is_flat(first) && stride.degree() == 0 => {
            Some(by_constants(first, second, stride.coefficient(&[]), gap, nest))
        }
        (Some(stride), _) => by_strides(first, second, &stride, nest),
        (None, _) => by_group(first, second, nest),
    };
    verdict.unwrap_or_else(|| {
        always(if is_promised(first, second, nest) { Relation::Promised } else { Relation::Conflict })
    })
}

/// Whether the lane loop promises that the two never meet in different lanes, and lanes keep their order within one.
pub(super) fn is_promised(a: &Access, b: &Access, nest: &Nest) -> bool {
    let body = &nest.body;
    let is_covered = |access: &Access| {
        // Such a store belies the promise. What the guard loads is safe only if later iterations are sure to load it too.
        let stands_still = access.is_write() && access.stride(0).is_some_and(|stride| stride.is_zero());
        body.promise.covers(access.inst) && !stands_still && (access.is_certain || !nest.is_hoisted(access))
    };
    !body.promise.is_empty()
        && is_covered(a)
        && is_covered(b)
        && body.side_exits().next().is_none()
        && !body.is_reordered()
}

fn by_constants(first: &Access, second: &Access, stride: i128, gap: i128, nest: &Nest) -> Verdict {
    // `later` is by how many lanes the first access is behind the second.
    let meets = |later: i128| (1 - i128::from(first.bytes)..second.bytes.into()).contains(&(gap + stride * later));
    let shares_loop =
        nest.body.around(first.inst.block()).any(|cycle| cycle > 0 && nest.body.is_within(second.inst.block(), cycle));
    let is_forward = !shares_loop && first.inst != second.inst;
    let limit = (1..64).find(|&later| meets(later) || (!is_forward && meets(-later)));
    let relation = match limit {
        Some(1) => return always(Relation::Conflict),
        _ if is_forward && (1..64).any(|later| meets(-later)) => Relation::Forward,
        _ if meets(0) => Relation::SameLane,
        _ => Relation::Apart,
    };
    let room = limit.map(|limit| number(limit).minus(&Form::atom(Atom::Lanes)));
    Verdict { needs: room.into_iter().collect(), ..always(relation) }
}

/// An offset without its lane part: the index for each stride greater than `limit`, and all the rest.
fn dimensions(access: &Access, limit: f64, nest: &Nest) -> Option<(BTreeMap<Form, Form>, Form)> {
    let (mut indices, mut rest) = (BTreeMap::<Form, Form>::new(), split(&access.offset, LANE)?.1);
    for cycle in nest.body.around(access.inst.block()).filter(|&cycle| cycle > 0) {
        let (stride, counter) = (access.stride(cycle)?, Form::atom(Atom::Counter(cycle)));
        let size = nest.symbols.sample(&stride);
        if size.abs() > limit {
            let index = indices.entry(stride.scale(size.signum() as i128)).or_default();
            *index = index.plus(&counter.scale(size.signum() as i128));
            rest = rest.minus(&stride.times(&counter));
        }
    }
    Some((indices, rest))
}

/// `form` as a multiple of `stride`, and a rest that is as small as can be told.
fn divided(form: &Form, stride: &Form) -> (Form, Form) {
    let Some(stride) = stride.as_constant() else { return form.divide_affinely(stride) };
    let nearest = |atoms: &[Atom], factor: i128| match atoms {
        [] => (factor + stride / 2).div_euclid(stride),
        _ if factor % stride == 0 => factor / stride,
        _ => 0,
    };
    let quotient = form.map_terms(nearest);
    (quotient.clone(), form.minus(&quotient.scale(stride)))
}

fn by_strides(first: &Access, second: &Access, stride: &Form, nest: &Nest) -> Option<Verdict> {
    let (symbols, mut needs) = (&nest.symbols, Vec::new());
    let apart = stride.scale(symbols.sample(stride).signum() as i128);
    needs.push(apart.clone());
    let group = apart.times(&Form::atom(Atom::Lanes).minus(&number(1)));
    // The least and the greatest value of `a - b`, whose inner counters run independently.
    let mut range = |a: &Form, b: &Form| {
        let (a, b) = (symbols.span(a, 0, &every, &mut needs)?, symbols.span(b, 0, &every, &mut needs)?);
        Some([a.start.minus(&b.end), a.end.minus(&b.start)])
    };
    // How far the two can reach past each other, upwards and downwards.
    let reach = |[low, high]: &[Form; 2]| [high.plus(&number(first.bytes)), number(second.bytes).minus(low)];
    let whole = range(&split(&first.offset, LANE)?.1, &split(&second.offset, LANE)?.1)?;
    let far = reach(&whole).map(|reach| vec![reach.plus(&group).scale(-1)]);

    let [(a, a_rest), (b, b_rest)] = [first, second]
        .map(|access| dimensions(access, symbols.sample(&apart), nest))
        .into_iter()
        .collect::<Option<Vec<_>>>()?
        .try_into()
        .ok()?;
    let by_size = |a: &&Form, b: &&Form| symbols.sample(a).total_cmp(&symbols.sample(b));
    let strides = a.keys().chain(b.keys()).unique().sorted_by(by_size).collect_vec();
    let mut fixed = a_rest.minus(&b_rest).filter(|atoms| !atoms.iter().any(|atom| matches!(atom, Atom::Counter(_))));
    let (mut a_rest, mut ranges) = (a_rest, Vec::new());
    for &stride in strides.iter().rev() {
        let (shift, rest) = divided(&fixed, stride);
        (fixed, a_rest) = (rest, a_rest.minus(&shift.times(stride)));
        let [a, b] = [&a, &b].map(|indices| indices.get(stride).cloned().unwrap_or_default());
        ranges.push((stride, range(&a.plus(&shift), &b)?));
    }
    let lowest = range(&a_rest, &b_rest)?;
    let mut near = reach(&lowest).map(|reach| apart.minus(&reach)).to_vec();
    let mut below = [lowest[0].minus(&group), lowest[1].plus(&group)];
    for (stride, [low, high]) in ranges.into_iter().rev() {
        near.extend(reach(&below).map(|reach| stride.minus(&reach)).into_iter().chain([stride.clone()]));
        below = [below[0].plus(&low.times(stride)), below[1].plus(&high.times(stride))];
    }

    let is_possible = |all: &Vec<Form>| all.iter().all(|form| is_modest(form) && !symbols.is_hopeless(form));
    let never_meet = reach(&lowest).iter().any(|reach| reach.as_constant().is_some_and(|bytes| bytes <= 0));
    let is_same = is_possible(&near) && !never_meet;
    let is_plain = is_possible(&near) && first.offset.minus(&second.offset).degree() == 0;
    let test = [near].into_iter().chain(far.into_iter().filter(|_| !is_plain)).filter(is_possible).collect_vec();
    (!test.is_empty()).then_some(Verdict {
        relation: if is_same { Relation::SameLane } else { Relation::Apart },
        test,
        needs,
    })
}

/// For accesses that move at different speeds, and so may cross: one of them stands still, as a pivot does.
fn by_group(first: &Access, second: &Access, nest: &Nest) -> Option<Verdict> {
    let (symbols, mut needs) = (&nest.symbols, Vec::new());
    let (a, b) = (first.stride(0)?, second.stride(0)?);
    if a == b || [(first, &a), (second, &b)].iter().any(|(access, stride)| access.is_write() && stride.is_zero()) {
        return None;
    }
    let mut of_group = |access: &Access| {
        // The test is made without regard for overflow, so the guard must have computed the ends.
        let ends = symbols.span(&access.offset, access.bytes, &every, &mut needs)?;
        needs.push(ends.length());
        let one = symbols.span(&access.offset, access.bytes, &nest.inside(0), &mut needs)?;
        let last = Form::atom(LANE).plus(&Form::atom(Atom::Lanes)).minus(&number(1));
        let [start, end] = [one.start, one.end.scale(-1)].map(|form| {
            let step = split(&form, LANE)?.0;
            let falls = symbols.sample(&step) < 0.0;
            needs.push(step.scale(if falls { -1 } else { 1 }));
            Some(if falls { replaced(&form, LANE, &last) } else { form })
        });
        Some(Span { start: start?, end: end?.scale(-1) })
    };
    let mut test = of_group(first)?.misses(&of_group(second)?);
    // A test that fails in nearly every group would only slow the loop down.
    let at_end = symbols.trips[0].as_ref()?.last.clone();
    let can_hold = |form: &Form| [&number(0), &at_end].iter().any(|at| !symbols.is_hopeless(&replaced(form, LANE, at)));
    test.retain(|all| all.iter().all(can_hold));
    (!test.is_empty()).then_some(Verdict { relation: Relation::Apart, test, needs })
}
