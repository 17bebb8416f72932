//! Splits a loop's range into segments in which its tests on the counter, clamps and remainders are trivial.
//!
//! ```text
//! for (i = 0; i < n; i++)                   for (i = 0; i < min(k, n - 1); i++) o[i] = a[i + 1];
//!   o[i] = i < k ? a[(i + 1) % n]     =>    for (; i < n - 1; i++) o[i] = b[i];
//!                : b[i];                    ...
//! ```
//!
//! The ends are found while the program runs: at the start of a segment each piece says how long it stays as it is.
//! It is legal because a version computes the same values within its segment, and the segments keep their order.

use super::counted::{Counted, Frame};
use super::pieces::{LEAST_STRETCH, Piece};
use crate::copies::Copies;
use itertools::Itertools;
use polly_analysis::lanes::Table;
use polly_analysis::loop_metadata::DONE;
use polly_llvm::{Analyses, Builder, Inst, IntPredicate, Opcode, Value};

/// A longer segment without a version is left to the source's loop, with all that follows it.
const MAX_EDGE: i64 = 16;

/// What stands for a piece in a version.
enum Simple {
    /// The version says which result, and this says which version.
    Chosen(Value),
    Fixed(Value),
    /// The counterpart of one of the source's values.
    Operand(Value),
    /// Counts up from this.
    Rising(Value),
}

/// A piece at the start of a segment.
struct State {
    value: Value,
    simple: Simple,
    /// Whether `simple` is right, and for how many more iterations that stays as it is.
    holds: Value,
    steady: Value,
}

fn state(piece: Piece, frame: &Frame, now: Value) -> State {
    let (builder, counted) = (&frame.builder, frame.counted);
    let truth = now.ty().context().int(1).const_int(-1);
    match piece {
        Piece::Choice(value) => {
            let steady = counted.inside(value).map_or(frame.number(-1), |test| frame.steady_test(test, now));
            State { value, simple: Simple::Chosen(frame.at(value, now)), holds: truth, steady }
        }
        Piece::Point(test) => {
            let usual = truth.ty().const_int(-i64::from(test.int_predicate() == Some(IntPredicate::NE)));
            let holds = builder.icmp(IntPredicate::EQ, frame.at(test.value(), now), usual);
            State { value: test.value(), simple: Simple::Fixed(usual), holds, steady: frame.steady_test(test, now) }
        }
        Piece::Clamp(call) => {
            let (side, name) = (counted.moving_side(call).expect("one side moves"), call.intrinsic_name());
            let (moving, name) = (call.operand(side), name.expect("it is an intrinsic"));
            let order = (name.starts_with("llvm.s"), name.ends_with("min"));
            let holds = builder.icmp(IntPredicate::EQ, frame.at(call.value(), now), frame.at(moving, now));
            let steady = frame.steady(moving, call.operand(1 - side), Some(order), now);
            State { value: call.value(), simple: Simple::Operand(moving), holds, steady }
        }
        Piece::Period(inst) => period(inst, frame, now),
    }
}

fn period(inst: Inst, frame: &Frame, now: Value) -> State {
    use {IntPredicate::*, Opcode::*};
    let (builder, ty) = (&frame.builder, inst.ty());
    let side = frame.counted.moving_side(inst).expect("one side moves");
    let [moving, fixed] = [side, 1 - side].map(|at| frame.at(inst.operand(at), now));
    let (one, greatest) = (ty.const_int(1), ty.const_int(if ty == now.ty() { i64::MAX } else { i32::MAX.into() }));
    let length = if inst.opcode() == And { builder.binary(Add, fixed, one) } else { fixed };
    let is_regular = match inst.opcode() {
        And => builder.icmp(EQ, builder.binary(And, length, fixed), ty.zero()),
        _ => builder.icmp(SGE, moving, ty.zero()),
    };
    let is_long = builder.icmp(SGE, length, ty.const_int(LEAST_STRETCH));
    let can_hold = builder.binary(And, is_long, builder.icmp(EQ, frame.step(inst.operand(side)), one));
    let holds = builder.binary(And, can_hold, is_regular);
    let divisor = builder.select(is_long, length, one);
    let place =
        if inst.opcode() == And { builder.binary(And, moving, fixed) } else { builder.binary(URem, moving, divisor) };
    let mut room = builder.binary(Sub, builder.binary(Sub, length, one), place);
    if inst.opcode() != And {
        room = frame.least(room, builder.binary(Sub, greatest, moving));
    }
    let steady = builder.select(holds, builder.int_cast(room, now.ty(), false), frame.number(-1));
    let simple = match inst.opcode() {
        SDiv | UDiv => Simple::Fixed(builder.binary(UDiv, moving, divisor)),
        _ => Simple::Rising(place),
    };
    State { value: inst.value(), simple, holds, steady }
}

/// Puts in `copies` what stands for each piece. `chosen` has the results of the choices.
fn simplify(frame: &Frame, states: &[State], chosen: &Table<Value, Value>, copies: &Copies) {
    let (Counted { of, latch, .. }, builder) = (frame.counted, &frame.builder);
    let (header, latch) = (copies.block(of.header()), copies.block(*latch));
    for State { value, simple, .. } in states {
        let new = match *simple {
            Simple::Chosen(_) => chosen[value],
            Simple::Fixed(new) => new,
            Simple::Operand(operand) => copies.value(operand),
            Simple::Rising(start) => {
                builder.before(header.instructions()[0]);
                let phi = builder.phi(start.ty());
                builder.before(latch.terminator().expect("a latch branches"));
                let next = builder.binary_nsw(Opcode::Add, phi.value(), start.ty().const_int(1));
                header
                    .predecessors()
                    .into_iter()
                    .for_each(|from| phi.add_incoming(if from == latch { next } else { start }, from));
                phi.value()
            }
        };
        let old = copies.value(*value);
        for inst in of.blocks().into_iter().flat_map(|block| copies.block(block).instructions()) {
            inst.operands().into_iter().positions(|operand| operand == old).for_each(|at| inst.set_operand(at, new));
        }
    }
}

/// Emits a version for each result of the `open` choices.
fn versions(frame: &Frame, open: &[(Value, Value)], chosen: Table<Value, Value>, emit: &dyn Fn(&Table<Value, Value>)) {
    let Some((&(value, test), rest)) = open.split_first() else { return emit(&chosen) };
    let [yes, no] = ["version", "other"].map(|name| frame.finish.function().append_block(name));
    frame.builder.cond_br(test, yes, no);
    for (block, result) in [(yes, -1), (no, 0)] {
        frame.builder.at_end(block);
        versions(frame, rest, chosen.clone().into_iter().chain([(value, test.ty().const_int(result))]).collect(), emit);
    }
}

pub(super) fn run(counted: &Counted, pieces: &[Piece], analyses: Analyses, trace: &dyn Fn(&Builder)) -> Option<()> {
    use {IntPredicate::*, Opcode::*};
    let frame = Frame::open(counted, LEAST_STRETCH, analyses)?;
    let (builder, function) = (&frame.builder, counted.latch.function());
    let [top, inside, edge, short, next] =
        ["segment", "inside", "edge", "short", "next"].map(|name| function.append_block(name));
    trace(builder);
    builder.br(top);
    builder.at_end(top);
    let now = frame.done();
    let states = pieces.iter().map(|&piece| state(piece, &frame, now)).collect_vec();
    let last = states.iter().fold(builder.binary(Sub, frame.last, now), |last, own| frame.least(last, own.steady));
    let count = builder.binary_nsw(Add, last, frame.number(1));
    builder.cond_br(states.iter().map(|own| own.holds).reduce(|a, b| builder.binary(And, a, b))?, inside, edge);

    builder.at_end(inside);
    let choice = |own: &State| if let Simple::Chosen(test) = own.simple { Some((own.value, test)) } else { None };
    versions(&frame, &states.iter().filter_map(choice).collect_vec(), Table::default(), &|chosen| {
        frame.copy(last, count, &[], |copies, _| simplify(&frame, &states, chosen, copies));
        builder.br(next);
    });
    builder.at_end(edge);
    builder.cond_br(builder.icmp(ULT, last, frame.number(MAX_EDGE)), short, frame.finish);
    builder.at_end(short);
    frame.copy(last, count, &[DONE, "disable_nonforced"], |_, _| {});
    builder.br(next);
    builder.at_end(next);
    let again = builder.cond_br(builder.icmp(ULE, frame.done(), frame.last), top, frame.finish);
    again.set_metadata("llvm.loop", Some(crate::loop_ids::done_id(function.context())));
    frame.close();
    Some(())
}
