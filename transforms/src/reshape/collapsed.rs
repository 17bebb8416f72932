//! Turns a loop that finds its row and column by a division, as OpenMP's `collapse` does, back into a nest.
//!
//! ```text
//! for (v = lo; v <= hi; v++)            for (v = lo; v < first * n; v++) ..       the rest of a row
//!   f(v / n, v % n);             =>     for (r = first; r < end; r++)
//!                                         for (c = 0; c < n; c++) f(r, c);        whole rows
//!                                       for (v = end * n; v <= hi; v++) ..        the start of a row
//! ```
//!
//! It is legal for `lo >= 0` and `n > 0`. Otherwise, and without a whole row, the source's loop does it all.

use crate::copies::Copies;
use crate::loop_ids::set_attributes;
use itertools::Itertools;
use polly_analysis::lanes::{Table, incoming};
use polly_analysis::loop_metadata::{Attributes, DONE, attribute};
use polly_analysis::model::has_role;
use polly_analysis::region::preheader;
use polly_llvm::{Analyses, Block, Builder, Inst, IntPredicate, Loop, Opcode, TypeKind, Value};

/// With shorter rows of a known length, a compiler's division by a constant is cheaper than a loop.
const LEAST_CONSTANT_ROW: i128 = 8;

/// A loop whose `counter` goes up by one to `bound + past`, and no further.
pub(super) struct Flat {
    counter: Inst,
    bound: Value,
    past: i64,
    row: Value,
}

fn is_division(inst: Inst) -> bool {
    matches!(inst.opcode(), Opcode::SDiv | Opcode::UDiv | Opcode::SRem | Opcode::URem)
}

/// `counter`, and its copies in other widths.
fn aliases(counter: Inst) -> Vec<Value> {
    let casts = counter
        .value()
        .users()
        .into_iter()
        .filter(|user| matches!(user.opcode(), Opcode::Trunc | Opcode::SExt | Opcode::ZExt));
    let wide = casts.filter(|cast| matches!(cast.ty().kind(), TypeKind::Int(32 | 64)));
    [counter].into_iter().chain(wide).map(Inst::value).collect()
}

pub(super) fn find(of: Loop, analyses: Analyses) -> Option<Flat> {
    use IntPredicate::*;
    let is_outside = |value: Value| value.as_inst().is_none_or(|inst| !of.contains(inst.block()));
    let latch = of.latches().into_iter().exactly_one().ok()?;
    let (counter, row) = of.header().phis().into_iter().find_map(|phi| {
        let by_row = |user: &Inst| is_division(*user) && of.contains(user.block()) && is_outside(user.operand(1));
        Some((phi, aliases(phi).into_iter().flat_map(Value::users).find(by_row)?.operand(1)))
    })?;
    let next = incoming(counter, latch)
        .as_inst()
        .filter(|next| next.opcode() == Opcode::Add && next.operand(0) == counter.value())?;
    let end = latch.terminator().filter(|end| end.opcode() == Opcode::Br)?;
    let test = end.condition()?.as_inst()?;
    let (predicate, stays) = (test.int_predicate()?, end.successors()[0] == of.header());
    let past = match (predicate, stays) {
        (NE | SLT | ULT, true) | (EQ | SGE | UGE, false) => 0,
        (SLE | ULE, true) | (SGT | UGT, false) => 1,
        _ => return None,
    };
    let ahead = [counter, next].iter().position(|own| own.value() == test.operand(0))? as i64;
    let has_one_exit =
        of.blocks().into_iter().all(|block| block == latch || block.successors().into_iter().all(|to| of.contains(to)));
    let is_plain = next.operand(1).as_const_int() == Some(1)
        && matches!(counter.ty().kind(), TypeKind::Int(32 | 64))
        && is_outside(test.operand(1))
        && row.as_const_int().is_none_or(|length| length >= LEAST_CONSTANT_ROW)
        && has_one_exit
        && of.instructions().all(|inst| has_role(inst, analyses));
    is_plain.then_some(Flat { counter, bound: test.operand(1), past: past - ahead, row })
}

/// A copy of the loop that is entered from the builder's block with `starts`, and does not leave.
fn copy(of: Loop, starts: &[Value], builder: &Builder) -> (Copies, Block) {
    let copies = Copies::of(&of.blocks(), Table::default());
    of.header().phis().into_iter().zip(starts).for_each(|(phi, &start)| copies.enter(phi, start, builder.block()));
    builder.br(copies.block(of.header()));
    let (latch, exit) =
        (copies.block(of.latches()[0]), of.latches()[0].successors().into_iter().find(|&to| !of.contains(to)));
    // The new block takes the edge's place in the exit's phis.
    let after = latch.split_edge(exit.expect("the latch leaves"));
    (copies, after)
}

/// Makes the copy of the latch go round while `goes_on` holds.
fn end_with(latch: Block, header: Block, after: Block, builder: &Builder, goes_on: impl FnOnce() -> Value) {
    let old = latch.terminator().expect("a latch branches");
    builder.before(old);
    builder.cond_br(goes_on(), header, after).set_metadata("llvm.loop", old.metadata("llvm.loop"));
    old.erase();
}

pub(super) fn split(of: Loop, flat: &Flat) -> Option<()> {
    use {IntPredicate::*, Opcode::*};
    let (header, latch, before) = (of.header(), of.latches()[0], preheader(of)?);
    let (function, phis) = (header.function(), header.phis());
    let (context, builder, source) = (function.context(), Builder::new(function.context()), before.split_edge(header));
    let (i64, at) = (context.int(64), phis.iter().position(|&phi| phi == flat.counter)?);
    let starts = phis.iter().map(|&phi| incoming(phi, source)).collect_vec();
    let nexts = |copies: &Copies| phis.iter().map(|&phi| copies.value(incoming(phi, latch))).collect_vec();
    let (wide, narrow) = (
        |value| builder.int_cast(builder.freeze(value), i64, true),
        |value, like: Value| builder.int_cast(value, like.ty(), true),
    );
    let [splits, head, whole, rows, more] =
        ["splits", "head", "whole", "rows", "more"].map(|name| function.append_block(name));
    let merged = |values: &[Value], from: Block| {
        let merge = |&value: &Value| Some(builder.phi(value.ty())).inspect(|phi| phi.add_incoming(value, from));
        values.iter().filter_map(merge).collect_vec()
    };
    let add_edge = |phis: &[Inst], values: Vec<Value>, from: Block| {
        phis.iter().zip(values).for_each(|(phi, value)| phi.add_incoming(value, from))
    };
    let values = |phis: &[Inst]| phis.iter().map(|phi| phi.value()).collect_vec();
    builder.set_location(of.location());
    before.terminator()?.erase();
    builder.at_end(before);
    let (low, length, one) = (wide(starts[at]), wide(flat.row), i64.const_int(1));
    let past_last = builder.binary(Add, wide(flat.bound), i64.const_int(flat.past + 1));
    // All must fit the narrowest type that the counter is seen in.
    let is_narrow = aliases(flat.counter).iter().any(|alias| alias.ty() != i64);
    let limit = i64.const_int(if is_narrow { i32::MAX.into() } else { 1 << 62 });
    let sane = [
        builder.icmp(ULT, low, limit),
        builder.icmp(ULT, builder.binary(Sub, length, one), limit),
        builder.icmp(ULE, past_last, limit),
    ];
    let is_sane = sane.into_iter().reduce(|a, b| builder.binary(And, a, b))?;
    let divisor = builder.select(is_sane, length, one);
    let first = builder.binary(UDiv, builder.binary(Add, low, builder.binary(Sub, divisor, one)), divisor);
    let end = builder.binary(UDiv, past_last, divisor);
    builder.cond_br(builder.binary(And, is_sane, builder.icmp(ULT, first, end)), splits, source);
    builder.at_end(splits);
    let row_start = builder.binary_nsw(Mul, first, length);
    builder.cond_br(builder.icmp(EQ, low, row_start), whole, head);

    builder.at_end(head);
    let (leading, after) = copy(of, &starts, &builder);
    end_with(leading.block(latch), leading.block(header), after, &builder, || {
        builder.icmp(NE, nexts(&leading)[at], narrow(row_start, starts[at]))
    });
    // Nothing comes this way, but the exit's phis name the block.
    let passed = leading.block(latch).split_edge(after);
    passed.terminator()?.set_successor(0, whole);
    builder.at_end(whole);
    let entering = merged(&starts, splits);
    add_edge(&entering, nexts(&leading), passed);
    builder.br(rows);

    builder.at_end(rows);
    let (carried, row) = (merged(&values(&entering), whole), merged(&[first], whole)[0]);
    let (inside, after) = copy(of, &values(&carried), &builder);
    builder.at_end(inside.block(header));
    let column = merged(&[i64.zero()], rows)[0];
    builder.before(inside.block(header).instructions()[inside.block(header).phis().len()]);
    for division in aliases(flat.counter)
        .into_iter()
        .flat_map(Value::users)
        .filter(|user| of.contains(user.block()) && is_division(*user) && user.operand(1) == flat.row)
    {
        let known = if matches!(division.opcode(), SDiv | UDiv) { row } else { column };
        inside.value(division.value()).replace_all_uses_with(narrow(known.value(), division.value()));
    }
    // LLVM writes a remainder as `v - v / n * n`, in which the frozen length must be seen to be `n`.
    let counter = builder.binary_nsw(
        Add,
        builder.binary_nsw(Mul, row.value(), builder.int_cast(flat.row, i64, true)),
        column.value(),
    );
    inside.value(flat.counter.value()).replace_all_uses_with(narrow(counter, starts[at]));
    end_with(inside.block(latch), inside.block(header), after, &builder, || {
        let next = builder.binary_nsw(Add, column.value(), one);
        column.add_incoming(next, inside.block(latch));
        builder.icmp(NE, next, length)
    });
    let row_end = inside.block(latch).split_edge(after);
    row_end.terminator()?.erase();
    builder.at_end(row_end);
    let next_row = builder.binary_nsw(Add, row.value(), one);
    add_edge(&carried, nexts(&inside), row_end);
    row.add_incoming(next_row, row_end);
    builder.cond_br(builder.icmp(NE, next_row, end), rows, more);
    builder.at_end(more);
    let mut resumed = nexts(&inside);
    let rows_end = builder.binary_nsw(Mul, end, length);
    resumed[at] = narrow(rows_end, starts[at]);
    builder.cond_br(builder.icmp(EQ, rows_end, past_last), after, source);

    builder.at_end(source);
    let remaining = merged(&starts, before);
    add_edge(&remaining, resumed, more);
    for (phi, start) in phis.iter().zip(remaining) {
        phi.set_operand(phi.incoming().iter().position(|&(_, from)| from == source)?, start.value());
    }
    let done = attribute(context, DONE, &[]);
    for each in of.nest() {
        set_attributes(each, &Attributes::of(each).with([done]));
        each.latches()
            .into_iter()
            .filter_map(|own| leading.block(own).terminator())
            .for_each(|end| end.set_metadata("llvm.loop", each.id()));
    }
    Some(())
}
