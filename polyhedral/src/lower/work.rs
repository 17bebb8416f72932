//! What a loop on threads needs: an estimate of its work, and the buffers that each thread has for itself.

use super::outline::{For, Outline};
use super::writer::Writer;
use crate::model::{Node, Op, OpClass, Scop};
use crate::program::{Expr, Space, Threads};
use itertools::Itertools;

/// A run of fewer simple operations than this is over before a team has started.
const LEAST_WORK: i64 = 40_000;
/// Estimates of trip counts and of work stop here, so that their product fits in 64 bits.
const MOST_COUNTED: i64 = 1 << 30;

fn counted(amount: Expr) -> Expr {
    amount.with(Op::Max, &Expr::Const(0)).with(Op::Min, &Expr::Const(MOST_COUNTED))
}

/// Roughly the simple operations in one run of a loop, taking its middle iteration as typical.
fn work_of_loop(scop: &Scop, inner: &For) -> Expr {
    let span = inner.last.with(Op::Sub, &inner.first).simplified();
    let trips = inner.spread.map_or_else(
        || counted(span.with(Op::FloorDiv, &Expr::Const(inner.step)).offset(1)),
        |own| Expr::Const(own.copies),
    );
    let middle = inner.first.with(Op::Add, &span.with(Op::FloorDiv, &Expr::Const(2)));
    counted(trips.with(Op::Mul, &work(scop, &inner.body).replaced(&inner.counter(), &middle)))
}

fn work(scop: &Scop, outline: &Outline) -> Expr {
    match outline {
        Outline::For(inner) => work_of_loop(scop, inner),
        Outline::Instance(instance) => {
            let body = &scop.statement(instance.statement).body;
            let weights = body.nodes().map(|(_, node)| match node {
                Node::Op(operation, _) if operation.class == OpClass::Call => 60,
                Node::Op(operation, _) if operation.class == OpClass::Divide => 10,
                _ => i64::from(!node.is_free()),
            });
            Expr::Const(weights.sum::<i64>() + body.writes.len() as i64)
        }
        // The first alternative is the usual one.
        Outline::If(_, parts) if parts[0].instances().next().is_some() => work(scop, &parts[0]),
        Outline::Unswitched(parts) => work(scop, &parts[1]),
        _ => counted(Expr::sum(outline.children().iter().map(|part| work(scop, part)))),
    }
}

impl Writer<'_> {
    /// For a loop that is inside `depth` others in the schedule.
    pub(super) fn threads(&self, inner: &For, depth: usize) -> Threads {
        let members = inner.body.instances().map(|own| self.scop.statement(own.statement)).collect_vec();
        let (mut private, mut shared) = (Vec::from_iter(self.places.private_stages), Vec::new());
        for (&array, own) in &self.places.temporaries {
            let is_used = members.iter().any(|member| member.accesses().any(|(_, access)| access.array == array));
            if is_used && own.storage.scope > depth {
                private.push(own.buffer);
            } else if matches!(self.places.buffers[own.buffer].space, Space::Stack(_))
                || members.iter().any(|member| member.writes(array))
            {
                shared.push(own.buffer);
            }
        }
        let is_enough = || Expr::Const(LEAST_WORK).with(Op::Le, &work_of_loop(self.scop, inner));
        Threads {
            is_worthwhile: if self.options.threading.is_forced { Expr::Const(1) } else { is_enough() },
            private,
            shared,
        }
    }
}
