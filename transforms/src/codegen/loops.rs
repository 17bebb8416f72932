//! Loops and conditions. Loops come out rotated, with a preheader, as the vectorizer wants them.

use super::Emitter;
use itertools::Itertools;
use polly_llvm::{IntPredicate, Opcode, Value};
use polly_polyhedral::model::{Access, Node, NodeId, ParamId, Slot, StmtId};
use polly_polyhedral::program::{Address, Anchor, Ast, Buffer, Expr, For};

/// A cell that a loop keeps in a variable.
struct Held<'a> {
    statement: StmtId,
    address: Address,
    access: &'a Access,
    is_read: bool,
    is_written: bool,
}

/// The instances that run in every iteration.
fn unconditional(body: &Ast) -> Vec<(StmtId, &[Expr])> {
    match body {
        Ast::Block(parts) => parts.iter().flat_map(unconditional).collect(),
        Ast::Instance { statement, coordinates } => vec![(*statement, coordinates)],
        _ => Vec::new(),
    }
}

fn is_innermost(of: &For) -> bool {
    !of.body.descendants().iter().any(|node| matches!(node, Ast::For(_)))
}

fn stands_still(expr: &Expr, depth: usize) -> bool {
    !expr.mentions(&Expr::Loop(depth))
}

impl<'a> Emitter<'a> {
    pub(super) fn ast(&mut self, ast: &Ast) {
        match ast {
            Ast::Block(parts) => parts.iter().for_each(|part| self.ast(part)),
            Ast::Instance { statement, coordinates } => match self.measured.clone() {
                Some(measured) => self.require_length(&measured, *statement, coordinates),
                None => self.instance(*statement, coordinates),
            },
            Ast::If { condition, then, otherwise } => {
                let condition = self.is_true(self.exact(condition));
                self.branch(condition, |emitter| emitter.ast(then), |emitter| emitter.ast(otherwise));
            }
            Ast::IfAlways { probe, then, otherwise } => self.if_always(probe, then, otherwise),
            Ast::Move(step) => self.move_value(step),
            Ast::RegisterBlock(block) => self.register_block(block),
            Ast::For(inner) => {
                self.builder.set_location(self.annotations.location(inner.source));
                let (first, last) = (self.exact(&inner.first), self.exact(&inner.last));
                self.when(self.builder.icmp(IntPredicate::SLE, first, last), |emitter| {
                    emitter.maybe_threaded(inner, first, last)
                });
            }
        }
    }

    /// Runs `then` if the condition of every instance in `probe` holds.
    fn if_always(&mut self, probe: &Ast, then: &Ast, otherwise: &Ast) {
        let flag = self.variable(self.context.int(1));
        self.builder.store(self.context.int(1).const_int(1), flag, 1);
        self.probed = Some(flag);
        self.ast(probe);
        self.probed = None;
        let always = self.builder.load(self.context.int(1), flag, 1).value();
        self.branch(always, |emitter| emitter.unconditionally(then), |emitter| emitter.ast(otherwise));
    }

    /// Code in which the condition of every instance is known to hold.
    fn unconditionally(&mut self, ast: &Ast) {
        let outer = std::mem::replace(&mut self.conditions_hold, true);
        self.ast(ast);
        self.conditions_hold = outer;
    }

    pub(super) fn when(&mut self, condition: Value, then: impl FnOnce(&mut Self)) {
        let (inside, after) = (self.block("then"), self.block("after"));
        self.builder.cond_br(condition, inside, after);
        self.builder.at_end(inside);
        then(self);
        self.builder.br(after);
        self.builder.at_end(after);
    }

    /// Returns what each arm gave, with the block in which it ended.
    pub(super) fn branch<T>(
        &mut self,
        condition: Value,
        then: impl FnOnce(&mut Self) -> T,
        otherwise: impl FnOnce(&mut Self) -> T,
    ) -> [(T, polly_llvm::Block); 2] {
        let (first, second, after) = (self.block("then"), self.block("else"), self.block("after"));
        self.builder.cond_br(condition, first, second);
        self.builder.at_end(first);
        let first = (then(self), self.builder.br(after).block());
        self.builder.at_end(second);
        let second = (otherwise(self), self.builder.br(after).block());
        self.builder.at_end(after);
        [first, second]
    }

    /// A loop that is known to run at least once.
    pub(super) fn entered(&mut self, inner: &For, first: Value, last: Value) {
        let strides = self.likely_strides(inner);
        let is_likely = |&(param, likely): &(ParamId, i64)| {
            self.builder.icmp(IntPredicate::EQ, self.exact(&Expr::Param(param)), self.constant(likely))
        };
        let Some(are_likely) = strides.iter().map(is_likely).reduce(|a, b| self.builder.binary(Opcode::And, a, b))
        else {
            return self.with_held_cells(inner, first, last);
        };
        let with_adjacent_cells = |emitter: &mut Self| {
            let general = emitter.params.clone();
            for &(param, likely) in &strides {
                let known = emitter.constant(likely);
                emitter.params[param.index()] = general[param.index()].map(|(own, _)| (own, known));
            }
            emitter.with_held_cells(inner, first, last);
            emitter.params = general;
        };
        self.branch(are_likely, with_adjacent_cells, |emitter| emitter.with_held_cells(inner, first, last));
    }

    /// The strides for which a vector loop gets a version of its own, as LLVM would have given the source's.
    fn likely_strides(&self, inner: &For) -> Vec<(ParamId, i64)> {
        if !inner.is_parallel
            || inner.is_remainder
            || inner.label.is_some()
            || !is_innermost(inner)
            || self.is_in_guard()
        {
            return Vec::new();
        }
        let of_instance = |(id, coordinates): (StmtId, &[Expr])| {
            let addresses = &self.program.statements[&id].addresses;
            let moves = |slot: &Slot| !stands_still(&addresses[slot].at(coordinates).offset, inner.depth);
            let moving = self.scop.statement(id).accesses().filter(|(slot, _)| moves(slot));
            moving.filter_map(|(_, access)| self.scop.likely_stride(access.array)).collect_vec()
        };
        let instances = inner.body.descendants().into_iter().filter_map(Ast::instance);
        instances.flat_map(of_instance).unique_by(|(param, _)| *param).collect()
    }

    fn is_in_guard(&self) -> bool {
        self.scanned.is_some() || self.measured.is_some()
    }

    fn with_held_cells(&mut self, inner: &For, first: Value, last: Value) {
        let held = if self.is_in_guard() { Vec::new() } else { self.held_cells(inner) };
        for cell in &held {
            let variable = self.variable(self.type_of(cell.access.element));
            if cell.is_read {
                self.builder.store(self.load(cell.statement, cell.access, &cell.address), variable, 1);
            }
            self.held.insert((cell.statement, cell.address.clone()), variable);
        }
        match self.steady_condition(inner).filter(|_| !self.conditions_hold) {
            Some((statement, coordinates, condition)) => {
                let holds = self.evaluate_alone(statement, coordinates, condition);
                self.when(holds, |emitter| {
                    emitter.repeat_body(inner, first, last, |emitter| emitter.unconditionally(&inner.body))
                });
            }
            None => self.repeat_body(inner, first, last, |emitter| emitter.ast(&inner.body)),
        }
        for cell in held {
            let variable = self.held.remove(&(cell.statement, cell.address.clone())).expect("the cell is held");
            if cell.is_written {
                let value = self.builder.load(self.type_of(cell.access.element), variable, 1).value();
                self.store(cell.statement, cell.access, &cell.address, value);
            }
        }
    }

    fn repeat_body(&mut self, inner: &For, first: Value, last: Value, body: impl FnOnce(&mut Self)) {
        let is_innermost = is_innermost(inner);
        let (before, header, after) = (self.builder.block(), self.block("loop"), self.block("exit"));
        self.builder.br(header);
        self.builder.at_end(header);
        let counter = self.builder.phi(self.i64);
        self.counters.resize(self.counters.len().max(inner.depth + 1), counter.value());
        self.counters[inner.depth] = counter.value();
        let is_parallel = self.marks_parallel_loops && is_innermost && inner.is_parallel && !inner.shares_buffer;
        self.annotations.access_group = is_parallel.then(|| self.context.distinct_node(&[]));
        body(self);

        self.builder.set_location(self.annotations.location(inner.source));
        let members = inner.body.descendants().into_iter().filter(|_| is_innermost).filter_map(|node| match node {
            Ast::Instance { statement, .. } => self.program.statements[statement].loops.last().copied(),
            _ => None,
        });
        let innermost_of = members.unique().collect_vec();
        let is_protected = is_innermost && self.guards_exceptions(&inner.body, inner.depth, false);
        let next = self.builder.binary_nsw(Opcode::Add, counter.value(), self.constant(inner.step));
        let latch = self.builder.cond_br(self.builder.icmp(IntPredicate::SLE, next, last), header, after);
        latch.set_metadata("llvm.loop", Some(self.annotations.loop_id(inner, &innermost_of, is_protected)));
        self.annotations.access_group = None;
        counter.add_incoming(first, before);
        counter.add_incoming(next, latch.block());
        self.builder.at_end(after);
    }

    /// Whether a test that varies along the loop at `depth` keeps an operation in `ast` from raising an exception.
    fn guards_exceptions(&self, ast: &Ast, depth: usize, is_tested: bool) -> bool {
        let Ast::Instance { statement, coordinates } = ast else {
            let varies = ast.expressions().iter().any(|expr| !stands_still(expr, depth));
            return ast.children().into_iter().any(|part| self.guards_exceptions(part, depth, is_tested || varies));
        };
        let code = &self.program.statements[statement];
        let tested = code.body.reach(code.body.protecting_conditions(), Node::operands);
        code.body.nodes().any(|(id, node)| match node {
            Node::Op(operation, _) => is_tested && operation.may_raise,
            Node::Read(_) if tested[id.index()] => {
                !code.addresses[&Slot::Read(id)].at(coordinates).expressions().all(|expr| stands_still(expr, depth))
            }
            Node::Integer(..) | Node::Within(_) if tested[id.index()] => {
                !stands_still(&code.integers[&id].at(coordinates), depth)
            }
            _ => false,
        })
    }

    /// The cells that can be loaded before the loop and stored after it: those that every iteration touches.
    fn held_cells(&self, inner: &For) -> Vec<Held<'a>> {
        let mut held = Vec::new();
        let sure = unconditional(&inner.body);
        // A statement that also runs under a condition might reach a held cell by an address of another form.
        let always_runs = |id: StmtId| {
            let is_own = |node: &&Ast| matches!(node, Ast::Instance { statement, .. } if *statement == id);
            inner.body.descendants().into_iter().filter(is_own).count()
                == sure.iter().filter(|(own, _)| *own == id).count()
        };
        for &(id, coordinates) in sure.iter().filter(|(id, _)| always_runs(*id)) {
            let (statement, code) = (self.scop.statement(id), &self.program.statements[&id]);
            let evaluated = code.body.always_evaluated();
            let located = statement
                .accesses()
                .map(|(slot, access)| (code.addresses[&slot].at(coordinates), slot, access))
                .collect_vec();
            for (address, _, access) in located.iter().unique_by(|(address, ..)| address) {
                let alike = located.iter().filter(|(other, ..)| other == address).collect_vec();
                let is_sure = |slot: Slot| match slot {
                    Slot::Read(node) => evaluated[node.index()],
                    _ => code.body.condition.is_none(),
                };
                let is_steady = |(_, slot, other): &&(_, Slot, &Access)| {
                    inner.steady.contains(&(id, *slot)) && is_sure(*slot) && other.same_cell(access)
                };
                let in_register = matches!(address.anchor, Anchor::Buffer(array) if matches!(self.program.buffers[&array], Buffer::Register(_)));
                let is_new = !held.iter().any(|cell: &Held| cell.statement == id && cell.address == *address);
                if !in_register
                    && is_new
                    && alike.iter().all(is_steady)
                    && address.expressions().all(|expr| stands_still(expr, inner.depth))
                {
                    let has = |is_write| alike.iter().any(|(_, slot, _)| matches!(slot, Slot::Write(_)) == is_write);
                    held.push(Held {
                        statement: id,
                        address: address.clone(),
                        access,
                        is_read: has(false),
                        is_written: has(true),
                    });
                }
            }
        }
        held
    }

    /// The condition of the loop's only statement, if it is the same in every iteration.
    fn steady_condition<'b>(&self, inner: &'b For) -> Option<(StmtId, &'b [Expr], NodeId)> {
        let Ast::Instance { statement, coordinates } = &inner.body else { return None };
        let code = &self.program.statements[statement];
        let needed = code.body.reach([code.body.condition?], Node::operands);
        let is_steady = |(id, node): (NodeId, &Node)| match node {
            Node::Read(access) => {
                let address = code.addresses[&Slot::Read(id)].at(coordinates);
                let is_rewritten = code.body.writes.iter().any(|write| write.access.same_cell(access));
                inner.steady.contains(&(*statement, Slot::Read(id)))
                    && !is_rewritten
                    && address.expressions().all(|expr| stands_still(expr, inner.depth))
            }
            Node::Integer(..) | Node::Within(_) => stands_still(&code.integers[&id].at(coordinates), inner.depth),
            _ => true,
        };
        code.body.nodes().filter(|(id, _)| needed[id.index()]).all(is_steady).then_some((
            *statement,
            coordinates,
            code.body.condition?,
        ))
    }
}
