//! `polly-address-opt`: computes related addresses from one another, where the target then needs fewer instructions.
//!
//! ```text
//!     a[i * n + j]                  row = a + 8 * (i * n + j)      row[0]
//!     a[i * n + j + 1]        =>                                   row[1]     a constant offset is split off
//!     a[(i + 1) * n + j]            next = row + 8 * n             next[0]    a multiple becomes a step
//!     b[i * n + k + j]              other = b + 8 * ((i * n + j) + k)         a known sum is reused
//! ```
//!
//! Each address is read as a base plus a polynomial, modulo the width of the pointer's index. An extension is taken
//! apart only where flags say that its operand does not wrap; if it did, the address would be poison and the access
//! undefined. The new address has the same base and polynomial. New instructions have no flags, and read only what
//! feeds this access or an earlier one of the block, so they bring in no poison.
//!
//! Only the address operands of plain loads and stores change, and nothing moves between blocks.

mod cost;
mod graph;
mod plan;
mod read;
mod sum;
mod write;

use graph::{Graph, Node, NodeId};
use itertools::Itertools;
use polly_analysis::graph::reachable;
use polly_llvm::{Addressing, Analyses, Block, Function, Inst, Loop, Opcode, Remark, RemarkKind};
use std::collections::HashSet;

/// A longer block is taken in parts, which keeps the time linear.
const MAX_RUN: usize = 1024;

/// Returns whether the function changed.
pub fn run(function: Function, analyses: Analyses) -> bool {
    rewrite(function, analyses, true)
}

/// Leaves innermost loops exactly as the vectorizer expects them.
pub(crate) fn run_before_vectorizer(function: Function, analyses: Analyses) -> bool {
    rewrite(function, analyses, false)
}

fn rewrite(function: Function, analyses: Analyses, in_innermost_loops: bool) -> bool {
    let (target, loops, dominators) =
        (analyses.addressing(function), analyses.loops(function), analyses.dominators(function));
    let (mut addresses, mut saved) = (0, 0);
    // Unreachable code may use a value before defining it.
    for block in function.blocks().into_iter().filter(|&block| dominators.is_reachable(block)) {
        let innermost = loops.loop_of(block).filter(|of| of.sub_loops().is_empty());
        if in_innermost_loops || innermost.is_none() {
            let insts = block.instructions();
            for gain in insts.chunks(MAX_RUN).filter_map(|insts| rewrite_run(block, insts, innermost, target)) {
                (addresses, saved) = (addresses + gain.0, saved + gain.1);
            }
        }
    }
    if addresses > 0 {
        analyses.invalidate(function);
        function.emit(&Remark {
            kind: RemarkKind::Passed,
            pass: "polly-address-opt",
            name: "Addresses",
            location: None,
            message: format!("rewrote address arithmetic (addresses: {addresses}, instructions saved: about {saved})"),
        });
    }
    addresses > 0
}

/// Returns how many addresses changed, and how many instructions that should save.
fn rewrite_run(block: Block, insts: &[Inst], innermost: Option<Loop>, target: Addressing) -> Option<(usize, i64)> {
    let first = *insts.iter().find(|inst| inst.pointer_operand().is_some())?;
    let (function, mut graph) = (block.function(), Graph::default());
    let mut code = read::read(insts, function.module(), &mut graph);
    if let Some(innermost) = innermost {
        // The backend's loop strength reduction rebuilds the other addresses, and does worse if we go first.
        code.accesses.retain(|access| is_irregular(&graph, access.address, innermost));
    }
    let roots = code.accesses.iter().map(|access| access.address).chain(code.kept.iter().map(|kept| kept.node));
    let old = inputs(&graph, roots);
    let (has_index, has_index_and_offset) = (target.is_legal(first, 0, 1), target.is_legal(first, 16, 2));
    let machine = cost::Machine { target, has_index, has_index_and_offset, old: &old };
    let plan = plan::choose(&mut graph, &code, machine)?;
    Some((write::write(insts, &graph, &code, &plan.addresses, function.context()), plan.saved))
}

fn inputs(graph: &Graph, roots: impl IntoIterator<Item = NodeId>) -> HashSet<NodeId> {
    reachable(roots, |node| graph.node(node).operands()).into_iter().collect()
}

/// Whether the backend's loop strength reduction may not be able to follow an address that varies in the loop.
fn is_irregular(graph: &Graph, address: NodeId, within: Loop) -> bool {
    let nodes = inputs(graph, [address]).into_iter().map(|node| graph.node(node)).collect_vec();
    let extends = nodes.iter().any(|node| matches!(node, Node::Extend(..)));
    let mut leaves = nodes.iter().filter_map(|node| if let Node::Leaf(leaf) = node { leaf.as_inst() } else { None });
    leaves.any(|inst| within.contains(inst.block()) && (extends || inst.opcode() == Opcode::Load))
}
