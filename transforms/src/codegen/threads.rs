//! Runs a loop's iterations on the OpenMP runtime.
//!
//! ```text
//! for i in first..=last        if there is little work: body(first, last, thread 0)
//!     S(i)                =>   else, on each thread t:  while (low, high) = next chunk: body(low, high, t)
//! ```
//!
//! This is legal because the loop carries no dependence, and each thread has its own copy of the temporaries that
//! live within one iteration. No operation changes, so the results are the same bits at any number of threads.
//!
//! The loop is first emitted in place, where it is a correct serial loop. Once the scratch copy is committed,
//! [`ThreadedLoop::outline`] makes it a function of its bounds and thread number.

use super::emitter::{Copies, Emitter};
use super::team::{ThreadedLoop, available_threads};
use polly_llvm::{IntPredicate, Opcode, Value};
use polly_polyhedral::program::{Expr, For, Op, Space, Threads};

impl Emitter<'_> {
    /// The size of the team that a loop would get here.
    pub(super) fn available_threads(&mut self) -> Value {
        self.generated.calls_library = true;
        available_threads(&self.builder, self.threading)
    }

    /// `None` if no heap buffer is private.
    pub(super) fn plan_copies(&mut self) -> Option<Copies> {
        let (mut offsets, mut start, mut stride) = (Vec::new(), Expr::Const(0), Expr::Const(0));
        for (id, buffer) in &self.program.buffers {
            let Space::Heap { offset, bytes, is_private } = &buffer.space else { continue };
            start = offset.with(Op::Add, bytes);
            if *is_private {
                offsets.push((id, stride.clone()));
                stride = stride.with(Op::Add, bytes);
            }
        }
        if offsets.is_empty() {
            return None;
        }
        let team = self.available_threads();
        Some(Copies { team, start, stride, offsets })
    }

    pub(super) fn on_threads(&mut self, inner: &For, threads: &Threads, first: Value, last: Value) {
        // The estimate may use bounds that the source never gets to, so it may be poison.
        let is_enough = self.wrapping(&threads.is_worthwhile);
        let is_enough = self.builder.freeze(self.is_true(is_enough));
        let is_worthwhile =
            self.builder.binary(Opcode::And, self.builder.icmp(IntPredicate::SLT, first, last), is_enough);
        let share @ [low, high, thread] = [first, last, self.constant(0)].map(|value| self.builder.freeze(value));
        let outside = self.buffers.clone();
        // With a use out here, a slot is neither promoted to a register nor moved into the outlined loop.
        threads.shared.iter().for_each(|id| self.buffers[id] = self.builder.freeze(self.buffers[id]));

        let head = self.block("thread");
        self.builder.br(head);
        self.builder.at_end(head);
        self.aside(|emitter| {
            emitter.privatize_buffers(threads, thread);
            emitter.repeat(inner, low, high);
        });
        let blocks = self.function.blocks().into_iter().skip_while(|&block| block != head).collect();
        let after = self.block("joined");
        self.builder.br(after);
        self.builder.at_end(after);
        self.buffers = outside;

        let threading = self.threading;
        let team = self.copies.as_ref().map_or(self.constant(threading.threads.into()), |copies| copies.team);
        self.generated.calls_library = true;
        self.generated.threaded.push(ThreadedLoop { blocks, share, step: inner.step, is_worthwhile, team, threading });
    }

    fn privatize_buffers(&mut self, threads: &Threads, thread: Value) {
        for id in &threads.private {
            if let Space::Register(element) = self.program.buffers[*id].space {
                let ty = self.type_of(element, 1);
                self.buffers[id] = self.slot(ty);
                // Without this store, a conditional one would seem to reach the loop's next run.
                self.builder.store(ty.zero(), self.buffers[id], 1);
            }
        }
        let (Some(copies), Some(heap)) = (self.copies.take(), self.aligned_heap) else { return };
        let stride = self.wrapping(&copies.stride);
        let own = self.builder.byte_offset(heap, self.operate(Op::Mul, thread, stride, false));
        for (id, offset) in copies.offsets.iter().filter(|(id, _)| threads.private.contains(id)) {
            let offset = self.wrapping(&copies.start.with(Op::Add, offset));
            self.buffers[id] = self.builder.byte_offset(own, offset);
        }
        self.copies = Some(copies);
    }
}
