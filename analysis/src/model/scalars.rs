//! Takes the region's phis out of SSA form: each web of phis that carries one running value becomes a variable.
//!
//! ```text
//! s  = phi [0, entry], [s1, loop]          s = 0
//! s1 = s + a[i]                      =>    loop: s = s + a[i]
//! r  = phi [0, skip], [s1, loop]           skip: s = 0
//! ```
//!
//! Joining values is only a guess that they are never needed at the same time. Where one is needed after the
//! variable has moved on, the statement builder makes a copy.

use crate::graph::{Visited, reachable};
use crate::region::Region;
use indexmap::IndexMap;
use itertools::Itertools;
use polly_llvm::{Inst, Opcode, Value};

#[derive(Default)]
pub(super) struct Webs {
    /// Each member's web. Members are phis, and the instructions that compute their next values.
    pub of: IndexMap<Inst, usize>,
}

/// The value that a phi with only one operand passes on.
pub(super) fn resolve(region: &Region, mut value: Value) -> Value {
    while let Some(phi) = region.definition(value).filter(|inst| inst.opcode() == Opcode::Phi)
        && let Ok(only) = region.incoming(phi).into_iter().map(|(operand, _)| operand).all_equal_value()
    {
        value = only;
    }
    value
}

/// The instructions of the region that `inst` is computed from, over any number of iterations.
pub(super) fn sources(region: &Region, inst: Inst) -> Visited<Inst> {
    reachable([inst], |known| {
        let operands = if known.opcode() == Opcode::Load { Vec::new() } else { known.operands() };
        operands.into_iter().filter_map(|operand| region.definition(operand))
    })
}

impl Webs {
    pub fn new(region: &Region, mut is_closed_form: impl FnMut(Inst) -> bool) -> Webs {
        let all_phis = region.blocks.iter().flat_map(|block| block.phis());
        let phis =
            all_phis.filter(|&phi| resolve(region, phi.value()) == phi.value() && !is_closed_form(phi)).collect_vec();
        let mut webs = Webs { of: phis.iter().copied().zip(0..).collect() };
        let operands = |phi: Inst| {
            region.incoming(phi).into_iter().filter_map(|(operand, _)| region.definition(resolve(region, operand)))
        };
        for &phi in &phis {
            for operand in operands(phi).filter(|&operand| sources(region, operand).contains(&phi)) {
                match webs.of.get(&operand) {
                    Some(&other) => webs.join(other, webs.of[&phi]),
                    None if operand.opcode() == Opcode::Phi => {}
                    None => _ = webs.of.insert(operand, webs.of[&phi]),
                }
            }
        }
        // The value that is left once a loop or a branch is over can stay where it is.
        for &phi in phis.iter().filter(|phi| !region.is_header(phi.block())) {
            for operand in operands(phi) {
                let is_over = region.shared_depth(operand.block(), phi.block()) < region.depth(operand.block());
                let is_merge = operand.opcode() == Opcode::Phi && !region.is_header(operand.block());
                if let Some(&other) = webs.of.get(&operand).filter(|_| is_over || is_merge) {
                    webs.join(other, webs.of[&phi]);
                }
            }
        }
        webs
    }

    pub fn members(&self, web: usize) -> impl Iterator<Item = Inst> {
        self.of.iter().filter(move |(_, own)| **own == web).map(|(member, _)| *member)
    }

    /// Two phis of one block hold different values at the same time, and never share a variable.
    fn join(&mut self, a: usize, b: usize) {
        let blocks = |web| self.members(web).filter(|member| member.opcode() == Opcode::Phi).map(Inst::block);
        if !blocks(a).any(|block| blocks(b).contains(&block)) {
            self.of.values_mut().filter(|web| **web == a).for_each(|web| *web = b);
        }
    }
}
