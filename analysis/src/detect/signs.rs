//! Quick looks at loops, in any form, that tell which are worth a closer one and which belong together.

use crate::graph::{Visited, reachable};
use crate::loop_metadata;
use crate::model::{has_blocking_check, role};
use crate::region;
use crate::steps::plain_step;
use crate::target::is_system_code;
use itertools::Itertools;
use polly_llvm::{Analyses, Block, Dominators, Function, Inst, IntPredicate, Loop, Opcode, TypeKind, Value};
use polly_polyhedral::Options;

pub(super) fn depth(of: Loop) -> usize {
    1 + of.sub_loops().into_iter().map(depth).max().unwrap_or(0)
}

/// Whether the loop loads an integer or a pointer from a fixed place: a sign of a bound that LLVM could not hoist.
fn reloads(of: Loop) -> bool {
    let is_fixed = |value: Value| value.as_inst().is_none_or(|inst| !of.contains(inst.block()));
    let is_index = |load: &Inst| matches!(load.ty().kind(), TypeKind::Int(32 | 64) | TypeKind::Pointer { .. });
    of.instructions()
        .filter(|inst| inst.opcode() == Opcode::Load)
        .filter(is_index)
        .any(|load| is_fixed(load.operand(0)))
}

pub(super) fn is_block_copy(inst: Inst) -> bool {
    inst.intrinsic_name().is_some_and(|name| name.starts_with("llvm.mem"))
}

/// Whether a nest of two loops only folds integers into running values, as a checksum does, and each row goes on from
/// the remainder or the like of the one before. Then no other order is legal, and the rows cannot overlap.
fn is_one_chain(outer: Loop) -> bool {
    use Opcode::*;
    let [inner] = outer.sub_loops()[..] else { return false };
    let running = |of: Loop| of.header().phis().into_iter().filter(move |phi| plain_step(phi.value(), of).is_none());
    let arriving = |phi: Inst, of: Loop, is_back: bool| {
        let edges = phi.incoming().into_iter().filter(|(_, from)| of.contains(*from) == is_back);
        edges.exactly_one().ok()?.0.as_inst()
    };
    let goes_on = |phi: Inst| {
        let carrier = arriving(phi, inner, false).filter(|start| running(outer).contains(start));
        let next = carrier.and_then(|carrier| arriving(carrier, outer, true));
        next.is_some_and(|next| {
            !inner.contains(next.block()) && matches!(next.opcode(), URem | SRem | UDiv | SDiv | LShr | AShr)
        })
    };
    // Anything costlier might be worth a table.
    let is_cheap = |inst: Inst| {
        !matches!(inst.opcode(), Call | UDiv | SDiv | URem | SRem) && !matches!(inst.ty().kind(), TypeKind::Float(_))
    };
    inner.blocks().len() == 1
        && !outer.instructions().any(Inst::may_write_memory)
        && running(inner).map(goes_on).all_equal_value() == Ok(true)
        && inner.instructions().all(is_cheap)
        && !reloads(inner)
}

/// Whether the loop ends when it finds something in an array or a linked list, which no model can express.
fn is_search(of: Loop) -> bool {
    let moves = |load: Inst| {
        let address = load.operand(0);
        let is_link = |phi: Inst| {
            phi.opcode() == Opcode::Phi && phi.block() == of.header() && phi.operands().contains(&load.value())
        };
        plain_step(address, of).is_some_and(|step| step != 0)
            || address.underlying_object().as_inst().is_some_and(is_link)
    };
    let is_found = |value: Value| value.as_inst().is_some_and(|inst| inst.opcode() == Opcode::Load && moves(inst));
    let ends_on_find = |block: Block| {
        let test = block.terminator()?.condition()?.as_inst()?;
        // An inequality may be a check against a row's length, which the guard can make.
        let is_equality = matches!(test.int_predicate()?, IntPredicate::EQ | IntPredicate::NE);
        let exit = block.successors().into_iter().find(|&next| is_equality && !of.contains(next))?;
        Some(test.operands().into_iter().any(is_found) && region::ordinary_exit(of) == Some(exit))
    };
    of.latches().len() == 1 && of.blocks().into_iter().any(|block| ends_on_find(block) == Some(true))
}

pub(super) fn is_promising(of: Loop, options: &Options) -> bool {
    // A single loop gains only by becoming a vector loop.
    let has_vectors = || !is_system_code(of.header().function());
    (depth(of) > 1 && !is_one_chain(of))
        || (has_vectors() && (reloads(of) || has_blocking_check(of) || of.instructions().any(is_block_copy)))
        || of.instructions().count() as u64 >= options.lone_loop_size
}

/// Whether `of` lies in two loops that go in long or unknown steps, as they do where the author has made tiles.
pub(super) fn is_in_tile(of: Loop) -> bool {
    let leaps = |outer: &Loop| {
        let is_leap = |phi: Inst, next: Inst| {
            let is_own = next.opcode() == Opcode::Add && next.operands().contains(&phi.value());
            let is_fixed = |value: &Value| value.as_inst().is_none_or(|inst| !outer.contains(inst.block()));
            is_own
                && next
                    .operands()
                    .into_iter()
                    .find(is_fixed)
                    .is_some_and(|step| step.as_const_int().is_none_or(|step| step >= 8))
        };
        let starts = of.nest().into_iter().flat_map(|each| each.header().phis()).flat_map(Inst::operands).collect_vec();
        let is_tiled = |phi: Inst| phi.operands().into_iter().filter_map(Value::as_inst).any(|next| is_leap(phi, next));
        outer.header().phis().into_iter().any(|phi| starts.contains(&phi.value()) && is_tiled(phi))
    };
    std::iter::successors(of.parent(), |outer| outer.parent()).filter(leaps).count() >= 2
}

/// Whether the function has anything that the search could take up, once its loops are in canonical form.
pub fn has_candidates(function: Function, analyses: Analyses, options: &Options, every_loop: bool) -> bool {
    let nests =
        analyses.loops(function).top_level().into_iter().filter(|&nest| !loop_metadata::is_done(nest)).collect_vec();
    (every_loop && !nests.is_empty())
        || nests.iter().any(|&nest| is_promising(nest, options))
        || (!is_system_code(function) && nests.iter().tuple_windows().any(|(&a, &b)| share_data(a, b)))
}

/// Whether each candidate among `siblings` and inside them has a call, an access or a search that rules it out. This
/// needs no canonical form, and so spares most functions of ordinary programs a copy.
pub fn are_all_blocked(siblings: &[Loop], analyses: Analyses, options: &Options) -> bool {
    let is_blocked = |of: &Loop| {
        let blocks = region::working_blocks(*of);
        let has_misfit =
            || blocks.iter().flat_map(|block| block.instructions()).any(|inst| role(inst, analyses).is_err());
        let has_search = || of.nest().into_iter().any(|each| blocks.contains(&each.header()) && is_search(each));
        // The canonical form may make two loops of one with several latches.
        of.latches().len() == 1 && (has_search() || has_misfit())
    };
    let (blocked, open): (Vec<Loop>, Vec<Loop>) = siblings.iter().copied().partition(is_blocked);
    let users = open.iter().flat_map(|&each| objects(each, false)).counts();
    let may_join_run = |of: Loop| objects(of, true).iter().any(|object| users[object] > 1);
    !open.iter().any(|&each| each.latches().len() > 1 || is_promising(each, options) || may_join_run(each))
        && blocked.iter().all(|each| are_all_blocked(&each.sub_loops(), analyses, options))
}

/// The objects that the loop accesses, or only those that it stores to.
fn objects(of: Loop, only_stored: bool) -> Vec<Value> {
    let accesses = of.instructions().filter(|inst| !only_stored || inst.opcode() == Opcode::Store);
    // Pointers that are loaded in each loop anew are told apart by where they come from.
    let origin = |pointer: Value| {
        let object = pointer.underlying_object();
        object.as_inst().and_then(Inst::pointer_operand).map_or(object, Value::underlying_object)
    };
    accesses.filter_map(Inst::pointer_operand).map(origin).unique().collect()
}

/// Whether either loop stores to something that the other accesses.
pub(super) fn share_data(first: Loop, second: Loop) -> bool {
    [(first, second), (second, first)].into_iter().any(|(writer, other)| {
        let accessed = objects(other, false);
        objects(writer, true).iter().any(|object| accessed.contains(object))
    })
}

/// Two nests that read one matrix can share its trip through the cache.
pub(super) fn reads_alike(first: Loop, second: Loop) -> bool {
    depth(first) > 1
        && depth(second) > 1
        && objects(first, false).iter().any(|object| objects(second, false).contains(object))
}

/// The arguments, globals and results of calls that `values` are computed or loaded from.
fn roots(values: impl IntoIterator<Item = Value>) -> Visited<Value> {
    let inputs = |value: Value| match value.as_inst() {
        Some(call) if call.opcode() == Opcode::Call => call.intrinsic_name().map_or(Vec::new(), |_| call.arguments()),
        Some(inst) => inst.operands(),
        None => Vec::new(),
    };
    let all = reachable(values, inputs).into_iter();
    all.filter(|&value| value.as_const_int().is_none() && inputs(value).is_empty()).collect()
}

/// Whether `second` may run without `first` for another reason than that `first` is empty, as after
/// `if (beta != 1) scale(c);`. A region that starts with `first` would then be passed by.
pub(super) fn is_optional(first: Loop, second: Loop, dominators: Dominators) -> bool {
    if dominators.dominates(first.header(), second.header()) {
        return false;
    }
    let instructions = || [first, second].into_iter().flat_map(Loop::instructions);
    let lengths = instructions().filter(|&inst| is_block_copy(inst)).map(|call| call.operand(2));
    let sizes = roots(instructions().filter_map(Inst::condition).chain(lengths));
    let above = std::iter::successors(dominators.idom(first.header()), |&block| dominators.idom(block));
    let on_the_way = above.take_while_inclusive(|&block| !dominators.dominates(block, second.header()));
    let parts = reachable(on_the_way.filter_map(|block| block.terminator()?.condition()), |test| {
        let joins = |inst: &Inst| matches!(inst.opcode(), Opcode::And | Opcode::Or | Opcode::Select | Opcode::Freeze);
        test.as_inst()
            .filter(|inst| joins(inst) && inst.ty().kind() == TypeKind::Int(1))
            .map_or(Vec::new(), Inst::operands)
    });
    let is_on_floats = |test: Value| test.as_inst().is_some_and(|inst| inst.opcode() == Opcode::FCmp);
    parts.into_iter().any(|test| !test.is_constant() && (is_on_floats(test) || roots([test]).is_disjoint(&sizes)))
}
