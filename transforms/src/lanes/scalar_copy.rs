//! A copy of the source's loop, which runs some iterations when a group is given up and then returns to the groups.

use super::emitter::{Emitter, Key, Slot};
use crate::copies::Copies;
use itertools::Itertools;
use polly_analysis::lanes::Table;
use polly_llvm::{Block, IntPredicate};

/// While groups keep failing, the copy runs twice as long each time, up to this many iterations.
const MAX_RUN: i64 = 4096;

impl Emitter<'_> {
    /// `done` counts the finished iterations, and `run` holds how many the copy is to do before it goes to `groups`.
    pub(super) fn scalar_copy(&mut self, done: Slot, run: Slot, groups: Block) {
        let (body, lane_loop) = (self.body, &self.body.cycles[0]);
        let (first, length, entry) = (self.read(done), self.read(run), self.builder.block());
        let end = self.add(first, length);
        self.write(run, self.intrinsic("llvm.smin", &[self.add(length, length), self.number(MAX_RUN)]));
        let copies = Copies::of(&body.blocks.keys().copied().collect_vec(), Table::default());
        let (header, latch) = (copies.block(lane_loop.header), copies.block(lane_loop.latch));
        lane_loop.header.phis().into_iter().for_each(|phi| copies.enter(phi, self.state(phi, first), entry));
        self.builder.br(header);

        let (again, back) = (latch.split_edge(header), self.block("copy.end"));
        latch.terminator().expect("a latch branches").set_metadata("llvm.loop", None);
        again.terminator().expect("it leads to the header").erase();
        self.builder.at_end(header);
        let counter = self.builder.phi(self.i64);
        self.builder.at_end(again);
        let next = self.add(counter.value(), self.number(1));
        counter.add_incoming(first, entry);
        counter.add_incoming(next, again);
        let branch = self.builder.cond_br(self.builder.icmp(IntPredicate::NE, next, end), header, back);
        branch.set_metadata("llvm.loop", Some(self.loop_id(&lane_loop.attributes, &["unroll.disable"])));
        self.builder.at_end(back);
        self.write(done, end);
        self.carried().into_iter().for_each(|phi| self.set(Key::Phi(phi), copies.value(body.next(phi))));
        self.builder.br(groups);
    }
}
