//! Reorders a body without branches, so that what one iteration hands to a later one comes first.
//!
//! ```text
//! a[i] = b[i-1] + 1;          b[i] = c[i] * 2;
//! b[i] = c[i] * 2;      =>    a[i] = b[i-1] + 1;
//! ```
//!
//! Accesses that can meet within an iteration keep their order. All else is judged again on the new order.

use super::access::Access;
use super::body::Table;
use super::nest::Nest;
use crate::graph::value_operands;
use itertools::Itertools;
use polly_llvm::{Inst, Opcode};
use std::collections::BTreeSet;

const MAX_ACCESSES: usize = 64;

/// Whether `first`, which the source has before `second`, must come before it, and whether after it.
fn demands(first: &Access, second: &Access) -> (bool, bool) {
    let stride = first.stride(0).and_then(|stride| stride.as_constant());
    let (Some(stride), Some(gap)) = (stride, first.offset.minus(&second.offset).as_constant()) else {
        return (true, false);
    };
    let meets = |later: i128| (1 - i128::from(first.bytes)..second.bytes.into()).contains(&(gap + stride * later));
    ((-4..=0).any(meets), (1..=4).any(meets) && !meets(0))
}

/// `None` if the body has branches, or a cycle of dependences among its accesses.
pub(super) fn reordered(nest: &Nest) -> Option<Nest> {
    let body = Some(&nest.body).filter(|body| body.blocks.len() == 1 && nest.accesses.len() <= MAX_ACCESSES)?;
    let is_inner = |inst: &Inst| body.contains(*inst) && inst.opcode() != Opcode::Phi;
    let all = body.instructions().collect_vec();
    let mut edges: Vec<(Inst, Inst)> = Vec::new();
    for &inst in all.iter().filter(|inst| is_inner(inst)) {
        for operand in
            value_operands(inst).into_iter().filter_map(|value| value.as_inst()).filter(|&inst| body.contains(inst))
        {
            let before = if nest.delays(operand) { body.next(operand).as_inst() } else { Some(operand) };
            edges.extend(before.filter(is_inner).map(|before| (before, inst)));
        }
    }
    for (a, b) in
        nest.accesses.values().tuple_combinations().filter(|(a, b)| a.base == b.base && (a.is_write() || b.is_write()))
    {
        let (forward, backward) = demands(a, b);
        edges.extend(
            [(a.inst, b.inst)]
                .into_iter()
                .filter(|_| forward)
                .chain([(b.inst, a.inst)].into_iter().filter(|_| backward)),
        );
    }
    edges.extend(all.iter().copied().filter(|&inst| body.sets_errno(inst)).tuple_windows::<(_, _)>());
    edges.extend(all[..all.len() - 1].iter().map(|&inst| (inst, all[all.len() - 1])));

    let mut waits: Table<Inst, usize> = edges.iter().map(|&(_, later)| later).counts().into_iter().collect();
    let later = edges.into_iter().into_group_map();
    let mut ready: BTreeSet<usize> = all.iter().positions(|inst| !waits.contains_key(inst)).collect();
    let mut order = Vec::new();
    while let Some(next) = ready.pop_first() {
        order.push(all[next]);
        for inst in later.get(&all[next]).into_iter().flatten() {
            waits[inst] -= 1;
            ready.extend((waits[inst] == 0).then(|| body.position(*inst)));
        }
    }
    let mut nest = (order.len() == all.len() && order != all).then(|| nest.clone())?;
    nest.body.roles = order.iter().map(|inst| (*inst, body.roles[inst])).collect();
    nest.accesses.sort_by_cached_key(|inst, _| nest.body.position(*inst));
    Some(nest)
}
