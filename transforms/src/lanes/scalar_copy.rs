//! A copy of the source's loop, which runs some iterations when a group is given up and then returns to the groups.

use super::emitter::{Emitter, Key, Slot};
use polly_analysis::lanes::Table;
use polly_llvm::{Block, Inst, IntPredicate, Opcode, Value};

/// While groups keep failing, the copy runs twice as long each time, up to this many iterations.
const MAX_RUN: i64 = 4096;

impl Emitter<'_> {
    /// `done` counts the finished iterations, and `run` holds how many the copy is to do before it goes to `groups`.
    pub(super) fn scalar_copy(&mut self, done: Slot, run: Slot, groups: Block) {
        let (body, lane_loop) = (self.body, &self.body.cycles[0]);
        let (first, length) = (self.read(done), self.read(run));
        let end = self.add(first, length);
        self.write(run, self.intrinsic("llvm.smin", &[self.add(length, length), self.number(MAX_RUN)]));
        let starts: Vec<Value> = lane_loop.header.phis().into_iter().map(|phi| self.state(phi, first)).collect();
        let blocks: Table<Block, Block> = body.blocks.keys().map(|&block| (block, self.block("copy"))).collect();
        let (entry, again, back) = (self.builder.block(), self.block("copy.again"), self.block("copy.end"));
        self.builder.br(blocks[&lane_loop.header]);

        let mut copies: Table<Value, Value> = blocks.iter().map(|(old, new)| (old.value(), new.value())).collect();
        copies.insert(lane_loop.header.value(), again.value());
        for inst in body.blocks.keys().flat_map(|block| block.instructions()) {
            self.builder.at_end(blocks[&inst.block()]);
            let copy = if inst.opcode() == Opcode::Phi {
                self.builder.phi(inst.ty())
            } else {
                self.builder.clone_with(inst, &[])
            };
            ["DIAssignID", "llvm.loop"].into_iter().for_each(|kind| copy.set_metadata(kind, None));
            copies.insert(inst.value(), copy.value());
        }
        let new = |value: Value| copies.get(&value).copied().unwrap_or(value);
        let copy = |inst: Inst| new(inst.value()).as_inst().expect("it was cloned");
        for inst in body.instructions() {
            match inst.opcode() {
                Opcode::Phi if inst.block() == lane_loop.header => copy(inst).add_incoming(new(body.next(inst)), again),
                Opcode::Phi => inst
                    .incoming()
                    .into_iter()
                    .for_each(|(value, from)| copy(inst).add_incoming(new(value), blocks[&from])),
                _ => inst
                    .operands()
                    .into_iter()
                    .enumerate()
                    .for_each(|(at, operand)| copy(inst).set_operand(at, new(operand))),
            }
        }
        lane_loop.header.phis().into_iter().zip(starts).for_each(|(phi, start)| copy(phi).add_incoming(start, entry));
        for &(from, exit) in &lane_loop.exits {
            for phi in exit.phis() {
                let edges = phi.incoming().into_iter().filter(|&(_, own)| own == from);
                edges.for_each(|(value, _)| phi.add_incoming(new(value), blocks[&from]));
            }
        }

        self.builder.at_end(blocks[&lane_loop.header]);
        let counter = self.builder.phi(self.i64);
        self.builder.at_end(again);
        let next = self.add(counter.value(), self.number(1));
        counter.add_incoming(first, entry);
        counter.add_incoming(next, again);
        let branch =
            self.builder.cond_br(self.builder.icmp(IntPredicate::NE, next, end), blocks[&lane_loop.header], back);
        branch.set_metadata("llvm.loop", Some(self.loop_id(&lane_loop.attributes, &["unroll.disable"])));
        self.builder.at_end(back);
        self.write(done, end);
        self.carried().into_iter().for_each(|phi| self.set(Key::Phi(phi), new(body.next(phi))));
        self.builder.br(groups);
    }
}
