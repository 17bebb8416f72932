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
/// With fewer rows, the way into a version costs what it saves.
const LEAST_ROWS: i64 = 16;

/// The versions of one loop.
pub(crate) struct Versions {
    pub location: Option<Location>,
    pub lengths: Vec<u32>,
    /// The block that all of them come after.
    pub entry: Block,
    /// The headers of their inner loops, each with its count.
    inner: Vec<(Block, u32)>,
}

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

fn add_versions(rows: &ShortRows, of: Loop, analyses: Analyses, trace: &dyn Fn(&Builder)) -> Option<Versions> {
    let (function, blocks, before) = (rows.header.function(), of.blocks(), preheader(of)?);
    let is_closed =
        |user: Inst| of.contains(user.block()) || user.incoming().iter().any(|(_, from)| of.contains(*from));
    of.instructions().flat_map(|inst| inst.value().users()).all(is_closed).then_some(())?;
    let (source, builder) = (before.split_edge(rows.header), Builder::new(function.context()));
    builder.set_location(of.location());
    before.terminator()?.erase();
    builder.at_end(before);
    let length = builder.freeze(rows.length);
    let is = |count: u32| builder.icmp(IntPredicate::EQ, length, length.ty().const_int(count.into()));
    let is_short = rows.values.iter().map(|&count| is(count)).reduce(|a, b| builder.binary(Opcode::Or, a, b))?;
    let are_many =
        rows.rows.map(|rows| builder.icmp(IntPredicate::SGE, builder.freeze(rows), rows.ty().const_int(LEAST_ROWS)));
    let (first, mut inner) = (function.append_block("versions"), Vec::new());
    builder.cond_br(are_many.map_or(is_short, |many| builder.binary(Opcode::And, is_short, many)), first, source);
    builder.at_end(first);
    for &count in &rows.values {
        let (constant, [entry, other]) =
            (length.ty().const_int(count.into()), ["version", "other"].map(|name| function.append_block(name)));
        builder.cond_br(is(count), entry, other);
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
    builder.unreachable();
    let done = attribute(function.context(), DONE, &[]);
    of.nest().into_iter().for_each(|each| set_attributes(each, &Attributes::of(each).with([done])));
    Some(Versions { location: of.location(), lengths: rows.values.clone(), entry: first, inner })
}

pub(crate) fn run(
    function: Function,
    analyses: Analyses,
    found: &[ShortRows],
    trace: &dyn Fn(&Builder),
) -> Vec<Versions> {
    let one = |rows: &ShortRows| {
        let versions = add_versions(rows, analyses.loops(function).loop_of(rows.header)?, analyses, trace)?;
        analyses.invalidate(function);
        for &(header, count) in &versions.inner {
            if analyses.loop_facts(header).trip_count == count {
                analyses.unroll_loop(header, count, false);
            }
        }
        Some(versions)
    };
    found.iter().filter_map(one).collect()
}
