//! Walks over graphs.

use polly_llvm::{Block, Function, Inst, Opcode, Value};
use rustc_hash::{FxBuildHasher, FxHashSet};
use std::hash::Hash;

/// A set in the order of insertion. Every function of a build is walked, so the standard hash would show.
pub type Visited<T> = indexmap::IndexSet<T, FxBuildHasher>;

/// `start` and all that `next` leads to from there, breadth first.
pub fn reachable<T: Copy + Eq + Hash, I: IntoIterator<Item = T>>(
    start: impl IntoIterator<Item = T>,
    mut next: impl FnMut(T) -> I,
) -> Visited<T> {
    let mut found: Visited<T> = start.into_iter().collect();
    let mut visited = 0;
    while let Some(&node) = found.get_index(visited) {
        found.extend(next(node));
        visited += 1;
    }
    found
}

/// `function` and all in its module that lead to it by direct calls.
pub fn with_callers(function: Function) -> Visited<Function> {
    reachable([function], |callee| callee.callers().into_iter().map(|call| call.block().function()))
}

/// The reachable blocks in reverse postorder.
pub fn flow_order(function: Function) -> Vec<Block> {
    let (mut order, mut seen) = (Vec::new(), FxHashSet::from_iter([function.entry()]));
    let mut stack = vec![(function.entry(), function.entry().successors())];
    while let Some((block, successors)) = stack.last_mut() {
        match successors.pop() {
            Some(next) if seen.insert(next) => stack.push((next, next.successors())),
            Some(_) => {}
            None => {
                order.push(*block);
                stack.pop();
            }
        }
    }
    order.reverse();
    order
}

/// The operands that an instruction computes with: for a call, its arguments.
pub fn value_operands(inst: Inst) -> Vec<Value> {
    if inst.opcode() == Opcode::Call { inst.arguments() } else { inst.operands() }
}
