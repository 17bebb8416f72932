//! Shares a loop that has no model among threads. Each share runs in lanes once its function has its turn.
//!
//! ```text
//! for (i < n) f(i);     =>     on threads: for (i in share) f(i);  then the source's loop, for the last few
//! ```
//!
//! The guard is that of lanes, for one group that holds all iterations.

use super::emitter::Emitter;
use crate::codegen::{Generated, Setting, ThreadedLoop, available_threads, tracer};
use crate::copies::Copies;
use polly_analysis::lanes::{Plan, Table, incoming};
use polly_llvm::{IntPredicate, Loop, Opcode};

pub(crate) fn share(plan: &Plan, of: Loop, setting: Setting) -> Generated {
    let (mut emitter, threading) = (Emitter::new(plan), setting.options.threading);
    let (function, own, phis) = (emitter.function, &emitter.body.cycles[0], of.header().phis());
    let (source, [guard, rest]) =
        (own.preheader.split_edge(own.header), ["guard", "rest"].map(|name| emitter.block(name)));
    own.preheader.terminator().expect("a preheader ends in a branch").set_successor(0, guard);
    emitter.builder.at_end(guard);
    emitter.builder.set_location(own.location);
    emitter.starts = phis.iter().map(|&phi| (phi, incoming(phi, source))).collect();
    let starts = phis.iter().map(|&phi| emitter.variable(phi.ty())).collect::<Vec<_>>();
    phis.iter().zip(&starts).for_each(|(phi, &slot)| emitter.write(slot, emitter.starts[phi]));
    emitter.guard(rest);
    let team = available_threads(&emitter.builder, threading);
    emitter.leave_if(emitter.builder.icmp(IntPredicate::SLT, team, emitter.number(2)), rest).set_metadata("prof", None);
    if setting.options.trace {
        emitter.builder.call(tracer(function, &format!("threaded {}", setting.name)), &[]);
    }
    // Shares are whole groups. The source's loop keeps an iteration, and so gives the results.
    let (builder, lanes) = (&emitter.builder, emitter.number(emitter.lanes));
    let done = emitter.times(builder.binary(Opcode::UDiv, emitter.evaluate(plan.last()), lanes), lanes);
    let ends = [emitter.number(0), builder.binary(Opcode::Sub, done, lanes), emitter.number(0)];
    let share @ [low, high, _] = ends.map(|value| builder.freeze(value));
    let head = emitter.block("thread");
    builder.br(head);
    builder.at_end(head);
    let copies = Copies::of(&of.blocks(), Table::default());
    phis.iter().for_each(|&phi| copies.enter(phi, emitter.state(phi, low), head));
    let (count, header, latch) =
        (emitter.add(builder.binary(Opcode::Sub, high, low), lanes), copies.block(own.header), copies.block(own.latch));
    builder.br(header);
    let blocks = function.blocks().into_iter().skip_while(|&block| block != head).collect();
    // Nothing comes this way, but the exit's phis name it.
    let (unused, after) = (latch.split_edge(emitter.body.exit), emitter.block("joined"));
    for phi in emitter.body.exit.phis() {
        let edge = phi.incoming().iter().position(|&(_, from)| from == unused).expect("the edge was split");
        phi.set_operand(edge, phi.ty().poison());
    }
    builder.before(header.instructions()[0]);
    let counter = builder.phi(emitter.i64);
    let old = latch.terminator().expect("a latch branches");
    builder.before(old);
    let next = builder.binary_nsw(Opcode::Add, counter.value(), emitter.number(1));
    counter.add_incoming(emitter.number(0), head);
    counter.add_incoming(next, latch);
    builder
        .cond_br(builder.icmp(IntPredicate::EQ, next, count), after, header)
        .set_metadata("llvm.loop", old.metadata("llvm.loop"));
    old.erase();

    builder.at_end(after);
    phis.iter().zip(&starts).for_each(|(&phi, &slot)| emitter.write(slot, emitter.state(phi, done)));
    builder.br(rest);
    builder.at_end(rest);
    for (phi, slot) in phis.into_iter().zip(starts) {
        let edge = phi.incoming().iter().position(|&(_, from)| from == source).expect("the edge was split");
        phi.set_operand(edge, emitter.read(slot));
    }
    builder.br(source);
    function.promote_allocas(&emitter.allocas);
    let is_worthwhile = emitter.context.int(1).const_int(-1);
    let threaded = ThreadedLoop { blocks, share, step: emitter.lanes.into(), is_worthwhile, team, threading };
    Generated { calls_library: true, threaded: vec![threaded], ..Generated::in_place() }
}
