//! Takes several steps at a time of a loop in which grids trade places, so that each sweep has addresses of its own.
//!
//! ```text
//! for (t) { sweep(a, b); swap(a, b); }     =>     for (t by 2) { sweep(a, b); sweep(b, a); }
//! ```
//!
//! The same goes for three grids that rotate, and for two that are picked by the parity of the step.

use polly_analysis::lanes::incoming;
use polly_analysis::model::has_role;
use polly_llvm::{Analyses, Inst, Loop, Opcode, TypeKind, Unrolled};

const MAX_GRIDS: usize = 3;

/// After how many iterations `phi` picks the same grid again, if it picks one.
fn own_period(phi: Inst, of: Loop) -> Option<usize> {
    let next = |phi: &Inst| incoming(*phi, of.latches()[0]).as_inst();
    if matches!(phi.ty().kind(), TypeKind::Pointer { .. }) {
        let is_own = |inst: &Inst| inst.opcode() == Opcode::Phi && inst.block() == of.header();
        let turns = std::iter::successors(Some(phi), |own| next(own).filter(is_own));
        return turns
            .take(MAX_GRIDS + 1)
            .skip(1)
            .position(|own| own == phi)
            .map(|at| at + 1)
            .filter(|&count| count > 1);
    }
    let constant = |inst: Inst, at: usize| inst.operand(at).as_const_int();
    let is_parity = |user: Inst| match user.opcode() {
        Opcode::And => constant(user, 1) == Some(1),
        _ => user.opcode() == Opcode::Trunc && user.ty().kind() == TypeKind::Int(1),
    };
    let step = next(&phi)?;
    let alternates = match step.opcode() {
        Opcode::Add => constant(step, 1) == Some(1) && phi.value().users().into_iter().any(is_parity),
        Opcode::Xor => constant(step, 1).is_some() && step.operand(0) == phi.value(),
        Opcode::Sub => constant(step, 0).is_some() && step.operand(1) == phi.value(),
        _ => false,
    };
    // Only from a known start does the parity of each copy become a constant.
    (alternates && phi.operands().iter().any(|start| start.as_const_int().is_some())).then_some(2)
}

/// The period with which `of` uses its grids, around sweeps of two or more dimensions that could be tiled in time.
pub(super) fn period(of: Loop, analyses: Analyses) -> Option<u32> {
    let has_sweeps = of.latches().len() == 1 && of.sub_loops().iter().any(|inner| !inner.sub_loops().is_empty());
    let phis = if has_sweeps { of.header().phis() } else { Vec::new() };
    let count = phis.into_iter().filter_map(|phi| own_period(phi, of)).max()?;
    of.instructions().all(|inst| has_role(inst, analyses)).then_some(count as u32)
}

/// Returns whether the function has changed.
pub(super) fn unroll(of: Loop, count: u32, analyses: Analyses) -> bool {
    let header = of.header();
    analyses.loop_facts(header).can_copy && analyses.unroll_loop(header, count, true).0 != Unrolled::No
}
