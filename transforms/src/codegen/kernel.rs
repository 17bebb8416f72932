//! The vector code of a matrix kernel, and the moves that feed it.

use super::Emitter;
use itertools::Itertools;
use polly_analysis::model::Recipe;
use polly_llvm::{Inst, IntPredicate, Opcode, Type, Value};
use polly_polyhedral::model::{Element, Node, NodeId, Slot};
use polly_polyhedral::program::{Address, Anchor, Move, MoveKind, RegisterBlock};
use std::collections::HashMap;

impl Emitter<'_> {
    fn slot(&self, address: &Address) -> Value {
        let Anchor::Buffer(buffer) = address.anchor else { unreachable!("a slot is in the kernel's buffer") };
        self.builder.byte_offset(self.buffers[&buffer], self.wrapping(&address.offset))
    }

    pub(super) fn move_value(&mut self, step: &Move) {
        let (ty, alignment) = (self.type_of(step.element), step.element.bytes as u32);
        let Anchor::Buffer(buffer) = step.slot.anchor else { unreachable!("a slot is in the kernel's buffer") };
        let value = match step.kind {
            MoveKind::Zero => ty.zero(),
            MoveKind::Fill(node) => self.evaluate_alone(step.statement, &step.coordinates, node),
            MoveKind::Drain => {
                let (code, load) = (
                    &self.program.statements[&step.statement],
                    self.builder.load(ty, self.slot(&step.slot), alignment),
                );
                let address = code.addresses[&Slot::Write(0)].at(&step.coordinates);
                return self.store(step.statement, &code.body.writes[0].access, &address, load.value());
            }
        };
        self.annotations.mark_access(self.builder.store(value, self.slot(&step.slot), alignment), Some(buffer));
    }

    pub(super) fn register_block(&mut self, block: &RegisterBlock) {
        let code = &self.program.statements[&block.statement];
        let (write, blocking) = (&code.body.writes[0], block.blocking);
        let (element, lanes) = (write.access.element, blocking.lanes as u32);
        let bits = blocking.lanes * block.contraction.widest_bytes * 8;
        self.generated.vector_bits = self.generated.vector_bits.max(bits);

        let is_in_place = self.is_true(self.exact(&block.is_in_place));
        let starts = self.branch(
            is_in_place,
            |emitter| {
                let start = |row: &Vec<_>| {
                    emitter.pointer(block.statement, &write.access, &code.addresses[&Slot::Write(0)].at(row)).0
                };
                block.rows.iter().map(start).collect_vec()
            },
            |emitter| {
                emitter.ast(&block.copy_in);
                let start =
                    |row: i64| emitter.offset(emitter.slot(&block.scratch), row * blocking.columns() * element.bytes);
                (0..blocking.rows).map(start).collect_vec()
            },
        );
        let merged = |row: usize| {
            let start = self.builder.phi(self.context.ptr());
            starts.iter().for_each(|(own, from)| start.add_incoming(own[row], *from));
            start.value()
        };
        let cells = (0..block.rows.len()).map(merged).collect_vec().into_iter().cartesian_product(0..blocking.vectors);
        let cells =
            cells.map(|(start, vector)| self.offset(start, vector * blocking.lanes * element.bytes)).collect_vec();
        let vector_type = self.type_of(element).vector(lanes);
        let initial = cells.iter().map(|&cell| self.builder.load(vector_type, cell, 1).value()).collect_vec();
        let results = self.update_loop(block, &initial);
        results.into_iter().zip(cells).for_each(|(value, cell)| _ = self.builder.store(value, cell, 1));
        let was_copied = self.builder.icmp(IntPredicate::EQ, is_in_place, self.context.int(1).zero());
        self.when(was_copied, |emitter| emitter.ast(&block.copy_out));
    }

    fn offset(&self, pointer: Value, bytes: i64) -> Value {
        self.builder.byte_offset(pointer, self.constant(bytes))
    }

    /// The loop over the depths. Accumulators are listed row by row.
    fn update_loop(&mut self, block: &RegisterBlock, initial: &[Value]) -> Vec<Value> {
        let (contraction, blocking, lanes) = (&block.contraction, block.blocking, block.blocking.lanes as u32);
        let steps = self.exact(&block.steps);
        let panels: HashMap<NodeId, Value> =
            block.panels.iter().map(|(node, start)| (*node, self.slot(start))).collect();
        let (before, header, after) = (self.builder.block(), self.block("kernel"), self.block("exit"));
        self.builder.br(header);
        self.builder.at_end(header);
        let step = self.builder.phi(self.i64);
        let running = initial.iter().map(|value| self.builder.phi(value.ty())).collect_vec();
        let load = |(node, element): (NodeId, Element), width: i64, lane: i64, ty: Type| {
            let depth = self.builder.binary_nsw(Opcode::Mul, step.value(), self.constant(width * element.bytes));
            let pointer = self.offset(self.builder.byte_offset(panels[&node], depth), lane * element.bytes);
            self.builder.load(ty, pointer, self.module.store_size(ty) as u32).value()
        };
        let vector_operands = |vector: i64| {
            let each = contraction.column_operands.iter();
            each.map(|&operand| {
                (
                    operand.0,
                    load(operand, blocking.columns(), vector * blocking.lanes, self.type_of(operand.1).vector(lanes)),
                )
            })
            .collect_vec()
        };
        let columns = (0..blocking.vectors).map(vector_operands).collect_vec();
        let mut results = Vec::new();
        for row in 0..blocking.rows {
            let splat = |&operand: &(NodeId, Element)| {
                (operand.0, self.builder.splat(load(operand, blocking.rows, row, self.type_of(operand.1)), lanes))
            };
            let own = contraction.row_operands.iter().map(splat).collect_vec();
            for column in &columns {
                let accumulator = (contraction.accumulator, running[results.len()].value());
                let mut known = own.iter().chain(column).copied().chain([accumulator]).collect();
                results.push(self.vector_node(
                    block,
                    self.program.statements[&block.statement].body.writes[0].value,
                    &mut known,
                ));
            }
        }
        let next = self.builder.binary_nsw(Opcode::Add, step.value(), self.constant(1));
        let latch = self.builder.cond_br(self.builder.icmp(IntPredicate::SLT, next, steps), header, after);
        latch.set_metadata("llvm.loop", Some(self.annotations.finished_loop_id()));
        let incoming = [(step, self.constant(0), next)].into_iter().chain(itertools::izip!(
            running,
            initial.iter().copied(),
            results.iter().copied()
        ));
        for (phi, first, again) in incoming {
            phi.add_incoming(first, before);
            phi.add_incoming(again, header);
        }
        self.builder.at_end(after);
        results
    }

    fn vector_node(&self, block: &RegisterBlock, id: NodeId, known: &mut HashMap<NodeId, Value>) -> Value {
        if let Some(&value) = known.get(&id) {
            return value;
        }
        let lanes = block.blocking.lanes as u32;
        let value = match &self.program.statements[&block.statement].body[id] {
            Node::Input(input) => self.builder.splat(self.input(&self.model.inputs[input.index()]), lanes),
            Node::Op(operation, operands) => {
                let operands = operands.iter().map(|&operand| self.vector_node(block, operand, known)).collect_vec();
                match self.model.recipes[operation.id.index()] {
                    Recipe::MulAdd(inst, form) => {
                        crate::fusion::build(&self.builder, inst, form, [operands[0], operands[1], operands[2]])
                    }
                    Recipe::Product(inst) => crate::fusion::product(&self.builder, inst, [operands[0], operands[1]]),
                    recipe => self.widened(recipe.inst(), &operands, lanes),
                }
            }
            _ => unreachable!("a contraction combines operands, inputs and its accumulator"),
        };
        known.insert(id, value);
        value
    }

    /// `inst` on vectors, with its fast-math flags. Lanes outside the domain may overflow, so integers may wrap.
    fn widened(&self, inst: Inst, operands: &[Value], lanes: u32) -> Value {
        let (builder, ty) = (&self.builder, inst.ty().vector(lanes));
        builder.set_location(inst.location());
        let value = match (inst.opcode(), inst.intrinsic_name(), inst.int_predicate(), inst.float_predicate()) {
            (_, Some(name), ..) if name == "llvm.abs" => {
                builder.call(self.module.intrinsic(&name, &[ty]), &[operands[0], self.context.int(1).zero()]).value()
            }
            (_, Some(name), ..) => builder.call(self.module.intrinsic(&name, &[ty]), operands).value(),
            (_, _, Some(predicate), _) => builder.icmp(predicate, operands[0], operands[1]),
            (_, _, _, Some(predicate)) => builder.fcmp(predicate, operands[0], operands[1]),
            (Opcode::Select, ..) => builder.select(operands[0], operands[1], operands[2]),
            (Opcode::FNeg, ..) => builder.fneg(operands[0]),
            (opcode, ..) if operands.len() == 1 => builder.cast(opcode, operands[0], ty),
            (opcode, ..) => builder.binary(opcode, operands[0], operands[1]),
        };
        if let Some(copy) = value.as_inst().filter(|copy| copy.opcode() == inst.opcode() && !operands.contains(&value))
        {
            copy.copy_flags_from(inst);
            copy.drop_poison_flags();
            if polly_analysis::fusion::is_open(inst) {
                copy.forbid_contraction();
            }
        }
        value
    }
}
