//! Writes an outline as instructions.

use super::evaluation::{Evaluation, Point};
use super::frame::Frame;
use super::outline::{Action, For, Instance, Outline};
use super::writer::Writer;
use crate::model::options::Vectorizer;
use crate::model::{Node, NodeId, Op, Slot};
use crate::program::{self, Argument, Call, Code, Compute, Expr, Heat, Hints, Inst, Parameter, Register, ValueId};
use itertools::Itertools;

/// `outline` with each written-out loop of scalars replaced by its copies.
fn unrolled(outline: &Outline) -> Outline {
    outline.map(&|node| match node {
        Outline::For(own) if own.spread.is_some() => {
            let copies = 0..own.spread.map_or(0, |spread| spread.copies);
            Outline::sequence(copies.map(|copy| own.body.replaced(&own.counter(), &Expr::Const(copy))))
        }
        other => other,
    })
}

impl Writer<'_> {
    pub(super) fn code(mut self, outline: &Outline) -> Code {
        self.reporting_failed_roots(outline, |writer| writer.write(outline));
        Code { routines: self.routines, main: self.function }
    }

    /// What `write` makes of `outline`, and then `errno` set once if any of its square roots has failed.
    fn reporting_failed_roots(&mut self, outline: &Outline, write: impl FnOnce(&mut Self)) {
        let runs = outline.instances().filter(|own| own.action == Action::Run);
        let mut nodes = runs.flat_map(|own| self.scop.statement(own.statement).body.nodes());
        let root = nodes
            .find_map(|(_, node)| if let Node::Op(op, _) = node { op.defers_errno().then_some(op.id) } else { None });
        let flag = root.map(|_| self.flag(false));
        let outer = std::mem::replace(&mut self.failed_root, flag);
        write(self);
        if let Some((root, flag)) = root.zip(flag) {
            let has_failed = self.define(Compute::Get(flag));
            self.branch(has_failed, |writer| writer.push(Inst::Fail(root)), |_| {});
        }
        self.failed_root = outer;
    }

    fn write(&mut self, outline: &Outline) {
        match outline {
            Outline::Sequence(parts) => parts.iter().for_each(|part| self.write(part)),
            Outline::Instance(instance) => self.instance(instance),
            Outline::If(test, arms) => {
                let test = self.integer(test);
                self.either(test, |writer| writer.write(&arms[0]), |writer| writer.write(&arms[1]));
            }
            Outline::Unswitched(parts) => {
                let flag = self.flag(true);
                self.probed = Some(flag);
                self.write(&parts[0]);
                let always = self.define(Compute::Get(flag));
                self.branch(always, |writer| writer.unconditionally(&parts[1]), |writer| writer.write(&parts[2]));
            }
            Outline::Routine(body) => self.call(body),
            Outline::For(inner) => match outline.as_nest().filter(|_| self.frame.is_some()) {
                Some((loops, instance @ Instance { action: Action::Run | Action::Staged, .. })) => {
                    let (depths, spread): (Vec<_>, Vec<_>) = loops.into_iter().partition(|own| own.spread.is_none());
                    self.accumulate(instance, &depths, &spread);
                }
                Some((loops, instance @ &Instance { action: Action::Fill(stage), .. })) if inner.spread.is_some() => {
                    self.fill(instance, &loops, stage);
                }
                _ if inner.spread.is_some() => self.write(&unrolled(outline)),
                _ => {
                    let is_entered = if inner.is_entered {
                        Expr::Const(1)
                    } else {
                        self.integer(&inner.first.with(Op::Le, &inner.last))
                    };
                    self.either(is_entered, |writer| writer.entered(inner), |_| {});
                }
            },
        }
    }

    /// Code in which the condition of every instance is known to hold.
    fn unconditionally(&mut self, outline: &Outline) {
        let outer = std::mem::replace(&mut self.conditions_hold, true);
        self.write(outline);
        self.conditions_hold = outer;
    }

    fn call(&mut self, body: &Outline) {
        let mut inside =
            Writer::new(self.scop, self.places, self.options, Some(Frame::new(body.loops().map(|own| own.depth))));
        inside.write(body);
        let arguments = inside.frame.into_iter().flat_map(|frame| frame.arguments).collect_vec();
        let kind = |argument: &Argument| {
            if let Argument::Integer(_) = argument { Parameter::Integer } else { Parameter::Pointer }
        };
        let function = program::Function { parameters: arguments.iter().map(kind).collect(), ..inside.function };
        let known = self.routines.iter().find(|(_, known)| **known == function).map(|(id, _)| id);
        let routine = known.unwrap_or_else(|| self.routines.push(function));
        self.push(Inst::Call(Call { routine, arguments }));
    }

    /// A loop that is known to run at least once.
    fn entered(&mut self, inner: &For) {
        let has_loops = inner.body.loops().any(|own| own.spread.is_none());
        if has_loops || self.frame.is_some() {
            return self.repeat(inner, |writer| writer.write(&inner.body));
        }
        let inner = &For { body: unrolled(&inner.body), ..inner.clone() };
        let is_open = inner.hints.is_parallel && inner.hints.heat != Heat::Finished && inner.hints.label.is_none();
        let strides = if is_open && inner.threaded_at.is_none() { self.likely_strides(inner) } else { Vec::new() };
        let are_likely =
            Expr::all(strides.iter().map(|&(param, likely)| Expr::Param(param).with(Op::Eq, &Expr::Const(likely))));
        let with_adjacent_cells = |writer: &mut Self| {
            writer.assumed = strides;
            writer.innermost(inner);
            writer.assumed.clear();
        };
        self.either(are_likely, with_adjacent_cells, |writer| writer.innermost(&inner.clone().cooled(Heat::Warm)));
    }

    /// Whether `inner` moves an access by a stride that is not known. Without gathers, LLVM's vector code for that takes
    /// three times as long as scalar code.
    fn walks_columns(&self, inner: &For) -> bool {
        fn is_scaled(offset: &Expr, moving: &[Expr]) -> bool {
            let Expr::Binary(op, a, b) = offset else { return false };
            let scales = |factor: &Expr, index: &Expr| {
                factor.params().next().is_some() && moving.iter().any(|each| index.mentions(each))
            };
            (*op == Op::Mul && (scales(a, b) || scales(b, a))) || is_scaled(a, moving) || is_scaled(b, moving)
        }
        let walks = |own: &Instance| {
            let moving = own
                .coordinates
                .iter()
                .positions(|at| at.mentions(&inner.counter()))
                .map(Expr::Coordinate)
                .collect_vec();
            self.places.statements[&own.statement].addresses.values().any(|address| is_scaled(&address.offset, &moving))
        };
        self.assumed.is_empty() && inner.body.instances().any(walks)
    }

    fn innermost(&mut self, inner: &For) {
        // Threads could not share a variable.
        let held = if inner.threaded_at.is_none() { self.held_cells(inner) } else { Vec::new() };
        for own in &held {
            let variable = self.function.variables.push(Register::Lanes(own.cell.element, 1));
            if own.is_read {
                let value = self.define(Compute::Load(own.cell.clone()));
                self.push(Inst::Set(variable, value));
            }
            self.held.insert((own.statement, own.cell.address.clone()), variable);
        }
        let runs = inner.body.instances().filter(|own| own.action == Action::Run);
        let innermost_of =
            runs.filter_map(|own| self.scop.statement(own.statement).loops.last().copied()).unique().collect();
        let hints = Hints {
            innermost_of,
            is_protected: self.guards_exceptions(&inner.body, inner, false) || self.walks_columns(inner),
            ..inner.hints.clone()
        };
        let described = For { hints, ..inner.clone() };
        match self.steady_condition(inner) {
            Some((instance, condition)) => {
                let holds = self.alone(instance, condition);
                self.branch(
                    holds,
                    |writer| writer.repeat(&described, |writer| writer.unconditionally(&inner.body)),
                    |_| {},
                );
            }
            None => self.repeat(&described, |writer| writer.write(&inner.body)),
        }
        for own in held {
            let variable = self.held.remove(&(own.statement, own.cell.address.clone())).expect("the cell is held");
            if own.is_written {
                let value = self.define(Compute::Get(variable));
                self.push(Inst::Store(value, own.cell));
            }
        }
    }

    /// The loop `inner` around what `body` writes.
    pub(super) fn repeat(&mut self, inner: &For, body: impl FnOnce(&mut Self)) {
        let (depth, first, last) = (self.depth(inner.depth), self.integer(&inner.first), self.integer(&inner.last));
        let threads =
            inner.threaded_at.filter(|_| !self.is_in_thread && self.frame.is_none()).map(|at| self.threads(inner, at));
        let outside = self.is_in_thread;
        self.is_in_thread |= threads.is_some();
        // Threads could not share the note of a failed root.
        let (body, ()) = match threads {
            Some(_) => self.block(|writer| writer.reporting_failed_roots(&inner.body, body)),
            None => self.block(body),
        };
        self.is_in_thread = outside;
        let marks_accesses = !inner.hints.innermost_of.is_empty() && self.options.vectorizer != Vectorizer::None;
        let hints = match self.frame {
            Some(_) => Hints { heat: Heat::Finished, ..Hints::default() },
            None => Hints {
                has_independent_accesses: inner.hints.has_independent_accesses && marks_accesses,
                ..inner.hints.clone()
            },
        };
        self.push(Inst::For(Box::new(program::For { depth, first, last, step: inner.step, hints, threads, body })));
    }

    fn alone(&mut self, instance: &Instance, node: NodeId) -> ValueId {
        let mut own = Evaluation::new(self, instance, &[], &[node]);
        self.value(&mut own, node, &Point::default())
    }

    fn instance(&mut self, instance: &Instance) {
        let body = &self.scop.statement(instance.statement).body;
        match instance.action {
            Action::Run | Action::Staged => self.run(instance),
            Action::Fill(stage) => self.fill(instance, &[], stage),
            Action::Probe => {
                let holds = self.alone(instance, body.condition.expect("only conditions are probed"));
                self.latch(self.probed.expect("a probe has a flag"), holds, Compute::And);
            }
            Action::Note => {
                let address = self.alone(instance, body.writes[0].value);
                self.push(Inst::Note(address));
            }
            Action::Require(node, least) => {
                let length = self.alone(instance, node);
                self.push(Inst::Require(length, Expr::Argument(least)));
            }
        }
    }

    fn run(&mut self, instance: &Instance) {
        let (statement, point) = (self.scop.statement(instance.statement), &Point::default());
        for (&source, counter) in statement.loops.iter().zip(&instance.coordinates) {
            self.push(Inst::Describe(self.scop.loops[source.index()].copied_from.unwrap_or(source), counter.clone()));
        }
        let (body, addresses) = (&statement.body, &self.places.statements[&statement.id].addresses);
        let condition = body.condition.filter(|_| !self.conditions_hold);
        let mut own = Evaluation::new(self, instance, &[], &body.roots().chain(condition).collect_vec());
        let holds = condition.map(|condition| self.value(&mut own, condition, point));
        let mut run = |writer: &mut Self| {
            body.roots().for_each(|root| _ = writer.value(&mut own, root, point));
            for (index, write) in body.writes.iter().enumerate() {
                let (value, address) = (
                    writer.value(&mut own, write.value, point),
                    writer.address(&addresses[&Slot::Write(index)], &instance.coordinates),
                );
                let held = writer.held.get(&(statement.id, address.clone()));
                writer.push(held.map_or_else(
                    || Inst::Store(value, writer.cell(&write.access, address)),
                    |&held| Inst::Set(held, value),
                ));
            }
        };
        match holds {
            Some(holds) => self.branch(holds, run, |_| {}),
            None => run(self),
        }
    }
}
