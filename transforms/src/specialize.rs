//! Gives a loop over short rows a version for each likely length, in which the loops along a row are unrolled.
//!
//! ```text
//! for (p) for (k < d) y[p*d+k] *= g[k];   =>   if (d == 3) for (p) { y[3*p] *= g[0]; y[3*p+1] *= g[1]; .. }
//!                                              else the source's loops
//! ```
//!
//! A version does the source's operations in the source's order. Its strides are constant, so it can be vectorized.

use crate::copies::Copies;
use crate::fusion;
use crate::loop_ids::set_attributes;
use itertools::Itertools;
use polly_analysis::graph::value_operands;
use polly_analysis::lanes::{ShortRows, Table, incoming};
use polly_analysis::loop_metadata::{Attributes, DONE, attribute};
use polly_analysis::region::preheader;
use polly_llvm::{Analyses, Block, Builder, Function, Inst, IntPredicate, Location, Loop, Opcode, TypeKind, Value};

const MAX_DEPTH: usize = 8;

/// `value` computed anew from what `known` replaces, if it depends on that.
fn recomputed(value: Value, known: &mut Table<Value, Value>, builder: &Builder, depth: usize) -> Value {
    let is_open = |inst: &Inst| {
        depth < MAX_DEPTH && inst.is_speculatable() && !matches!(inst.opcode(), Opcode::Load | Opcode::Phi)
    };
    let (None, Some(inst)) = (known.get(&value), value.as_inst().filter(is_open)) else {
        return known.get(&value).copied().unwrap_or(value);
    };
    let old = value_operands(inst);
    let new = old.iter().map(|&operand| recomputed(operand, known, builder, depth + 1)).collect_vec();
    let is_number = !matches!(value.ty().kind(), TypeKind::Float(_));
    *known
        .entry(value)
        .or_insert_with(|| if new != old && is_number { builder.clone_with(inst, &new).value() } else { value })
}

/// Adds the versions of one loop. Returns the headers of their inner loops, each with its count.
fn add_versions(rows: &ShortRows, of: Loop, analyses: Analyses, trace: &dyn Fn(&Builder)) -> Option<Vec<(Block, u32)>> {
    let (function, blocks, before) = (rows.header.function(), of.blocks(), preheader(of)?);
    let is_closed =
        |user: Inst| of.contains(user.block()) || user.incoming().iter().any(|(_, from)| of.contains(*from));
    of.instructions().flat_map(|inst| inst.value().users()).all(is_closed).then_some(())?;
    let (source, builder) = (before.split_edge(rows.header), Builder::new(function.context()));
    builder.set_location(of.location());
    before.terminator()?.erase();
    builder.at_end(before);
    let mut inner = Vec::new();
    for &count in &rows.values {
        let (constant, [entry, other]) =
            (rows.length.ty().const_int(count.into()), ["version", "other"].map(|name| function.append_block(name)));
        builder.cond_br(builder.icmp(IntPredicate::EQ, builder.freeze(rows.length), constant), entry, other);
        builder.at_end(entry);
        trace(&builder);
        let mut known = Table::from_iter([(rows.length, constant)]);
        for operand in of
            .instructions()
            .flat_map(|inst| inst.operands())
            .filter(|value| value.as_inst().is_some_and(|inst| !of.contains(inst.block())))
        {
            recomputed(operand, &mut known, &builder, 0);
        }
        let copies = Copies::of(&blocks, known);
        rows.header.phis().into_iter().for_each(|phi| copies.enter(phi, copies.value(incoming(phi, source)), entry));
        builder.br(copies.block(rows.header));
        fusion::settle(&blocks.iter().map(|&block| copies.block(block)).collect_vec(), analyses);
        for each in of.nest() {
            let id = Attributes::of(each).filter(|name| name != DONE).to_id(function.context());
            each.latches()
                .into_iter()
                .filter_map(|latch| copies.block(latch).terminator())
                .for_each(|end| end.set_metadata("llvm.loop", Some(id)));
        }
        inner.extend(of.sub_loops().into_iter().map(|each| (copies.block(each.header()), count)));
        builder.at_end(other);
    }
    builder.br(source);
    let done = attribute(function.context(), DONE, &[]);
    of.nest().into_iter().for_each(|each| set_attributes(each, &Attributes::of(each).with([done])));
    Some(inner)
}

/// Returns the place of each loop that got versions, with their lengths.
pub(crate) fn run(
    function: Function,
    analyses: Analyses,
    found: &[ShortRows],
    trace: &dyn Fn(&Builder),
) -> Vec<(Option<Location>, Vec<u32>)> {
    let (mut done, mut inner) = (Vec::new(), Vec::new());
    for rows in found {
        let Some(of) = analyses.loops(function).loop_of(rows.header) else { continue };
        let location = of.location();
        if let Some(added) = add_versions(rows, of, analyses, trace) {
            inner.extend(added);
            done.push((location, rows.values.clone()));
            analyses.invalidate(function);
        }
    }
    for (header, count) in inner {
        if analyses.loop_facts(header).trip_count == count {
            analyses.unroll_loop(header, count, false);
        }
    }
    done
}
