//! One instance of a statement, from its expression graph.

use super::Emitter;
use itertools::Itertools;
use polly_analysis::fusion;
use polly_analysis::model::{Input, KEPT_METADATA, Recipe};
use polly_llvm::{FloatPredicate, Inst, Opcode, TypeKind, Value};
use polly_polyhedral::model::{Access, Node, NodeId, Operation, Slot, StmtId};
use polly_polyhedral::program::{Address, Anchor, Buffer, Code, Expr};

/// An instance under way, with the nodes that are available at the builder's position.
#[derive(Clone)]
struct Instance<'a> {
    id: StmtId,
    code: &'a Code,
    coordinates: &'a [Expr],
    /// The operations of a reduction, whose partial results may differ from the source's.
    reordered: Vec<NodeId>,
    values: Vec<Option<Value>>,
}

impl<'a> Emitter<'a> {
    fn start<'b>(&self, id: StmtId, coordinates: &'b [Expr]) -> Instance<'b>
    where
        'a: 'b,
    {
        let code = &self.program.statements[&id];
        let reordered = self.scop.statement(id).reduction().unwrap_or_default();
        Instance { id, code, coordinates, reordered, values: vec![None; code.body.nodes().len()] }
    }

    pub(super) fn evaluate_alone(&mut self, id: StmtId, coordinates: &[Expr], node: NodeId) -> Value {
        self.node(&mut self.start(id, coordinates), node)
    }

    pub(super) fn instance(&mut self, id: StmtId, coordinates: &[Expr]) {
        let mut instance = self.start(id, coordinates);
        self.describe_counters(&instance);
        let body = &instance.code.body;
        let condition =
            body.condition.filter(|_| !self.conditions_hold).map(|condition| self.node(&mut instance, condition));
        if let Some((flag, holds)) = self.probed.zip(condition) {
            let so_far = self.builder.load(holds.ty(), flag, 1).value();
            self.builder.store(self.builder.binary(Opcode::And, so_far, holds), flag, 1);
            return;
        }
        let mut run = |emitter: &mut Self| {
            body.roots().for_each(|root| _ = emitter.node(&mut instance, root));
            for (index, write) in body.writes.iter().enumerate() {
                let value = emitter.node(&mut instance, write.value);
                if let Some(ends) = emitter.scanned {
                    return emitter.note_address(ends, value);
                }
                emitter.store(id, &write.access, &instance.code.addresses[&Slot::Write(index)].at(coordinates), value);
            }
        };
        match condition {
            Some(condition) => self.when(condition, run),
            None => run(self),
        }
    }

    /// Lets a debugger show the source's loop variables.
    fn describe_counters(&self, instance: &Instance) {
        for (source, coordinate) in instance.code.loops.iter().zip(instance.coordinates) {
            let source = self.scop.loops[source.index()].copied_from.unwrap_or(*source);
            let Some((phi, rises)) = self.model.loops.get(source.index()).and_then(|source| source.variable) else {
                continue;
            };
            for record in phi.debug_values() {
                let counter = self.exact(coordinate);
                let value = if rises { counter } else { self.builder.binary(Opcode::Sub, self.constant(0), counter) };
                self.builder.debug_value(record, self.builder.int_cast(value, phi.ty(), true));
            }
        }
    }

    fn node(&mut self, instance: &mut Instance, id: NodeId) -> Value {
        if let Some(known) = instance.values[id.index()] {
            return known;
        }
        let code = instance.code;
        let integer = |emitter: &Self| emitter.wrapping(&code.integers[&id].at(instance.coordinates));
        let value = match &code.body[id] {
            Node::Input(input) => self.input(&self.model.inputs[input.index()]),
            Node::Bool(value) => self.context.int(1).const_int((*value).into()),
            Node::Integer(_, bits) => self.builder.int_cast(integer(self), self.context.int(*bits), true),
            Node::Within(_) => self.is_true(integer(self)),
            Node::Read(access) => {
                self.load(instance.id, access, &code.addresses[&Slot::Read(id)].at(instance.coordinates))
            }
            Node::Op(operation, operands) => {
                let operands = operands.iter().map(|&operand| self.node(instance, operand)).collect_vec();
                self.operation(operation, &operands, instance.reordered.contains(&id))
            }
            &Node::Choose([condition, then, otherwise]) => self.choose(instance, condition, [then, otherwise]),
        };
        instance.values[id.index()] = Some(value);
        value
    }

    fn choose(&mut self, instance: &mut Instance, condition: NodeId, arms: [NodeId; 2]) -> Value {
        let condition = self.node(instance, condition);
        let is_free = |arm: &NodeId| instance.values[arm.index()].is_some() || instance.code.body[*arm].is_free();
        if arms.iter().all(is_free) {
            let [then, otherwise] = arms.map(|arm| self.node(instance, arm));
            return self.builder.select(condition, then, otherwise);
        }
        let [then, otherwise] = arms.map(|arm| {
            let mut inside = instance.clone();
            move |emitter: &mut Self| emitter.node(&mut inside, arm)
        });
        let results = self.branch(condition, then, otherwise);
        let merged = self.builder.phi(results[0].0.ty());
        results.into_iter().for_each(|(value, from)| merged.add_incoming(value, from));
        merged.value()
    }

    pub(super) fn input(&self, input: &Input) -> Value {
        match input {
            Input::Value(value) => *value,
            Input::Param(param) => self.params[param.index()].expect("every preload is defined").0,
            Input::Polynomial(polynomial, bits) => {
                let expr = Expr::from_invariant(polynomial).expect("a step's coefficients fit in 64 bits");
                self.builder.int_cast(self.wrapping(&expr), self.context.int(*bits), true)
            }
        }
    }

    fn operation(&mut self, operation: &Operation, operands: &[Value], is_reordered: bool) -> Value {
        let (original, value) = match self.model.recipes[operation.id.index()] {
            Recipe::Induction(phi) => {
                let travelled = self.builder.binary(Opcode::Mul, operands[1], operands[2]);
                match phi.ty().kind() {
                    TypeKind::Pointer { .. } => (phi, self.builder.byte_offset(operands[0], travelled)),
                    _ => (phi, self.builder.binary(Opcode::Add, operands[0], travelled)),
                }
            }
            Recipe::MulAdd(inst, form) => {
                self.builder.set_location(inst.location());
                (inst, crate::fusion::build(&self.builder, inst, form, [operands[0], operands[1], operands[2]]))
            }
            Recipe::Product(inst) => {
                self.builder.set_location(inst.location());
                (inst, crate::fusion::product(&self.builder, inst, [operands[0], operands[1]]))
            }
            Recipe::Clone(call) if operation.defers_errno() => (call, self.square_root(call, operands[0])),
            Recipe::Clone(inst) => {
                let copy = self.builder.clone_with(inst, operands);
                let dropped = copy.metadata_kinds().into_iter().filter(|kind| !KEPT_METADATA.contains(&kind.as_str()));
                dropped.for_each(|kind| copy.set_metadata(&kind, None));
                if fusion::is_open(inst) {
                    copy.forbid_contraction();
                }
                if inst.opcode() == Opcode::Load {
                    self.annotations.mark_access(copy, None);
                }
                if is_reordered {
                    copy.drop_poison_flags();
                }
                (inst, copy.value())
            }
        };
        if !is_reordered {
            original.debug_values().into_iter().for_each(|record| self.builder.debug_value(record, value));
        }
        value
    }

    /// The instruction in place of the library call. It notes a failure, for which `join` makes one call.
    fn square_root(&mut self, call: Inst, operand: Value) -> Value {
        let (flag, builder) = (self.context.int(1), &self.builder);
        builder.set_location(call.location());
        let has_failed = self.failed_root.expect("a region with square roots has the flag").0;
        let fails = builder.fcmp(FloatPredicate::OLT, operand, call.ty().zero());
        builder.store(builder.binary(Opcode::Or, builder.load(flag, has_failed, 1).value(), fails), has_failed, 1);
        builder.call(self.module.intrinsic("llvm.sqrt", &[call.ty()]), &[operand]).value()
    }

    fn origin(&self, access: &Access) -> Option<Inst> {
        Some(self.model.recipes[access.origin?.index()].inst())
    }

    /// Where a cell is, and whether that is a variable of ours.
    pub(super) fn pointer(&self, statement: StmtId, access: &Access, address: &Address) -> (Value, bool) {
        if let Some(location) = self.origin(access).and_then(Inst::location) {
            self.builder.set_location(Some(location));
        }
        if let Some(&variable) = self.held.get(&(statement, address.clone())) {
            return (variable, true);
        }
        let own =
            |param: polly_polyhedral::model::ParamId| self.params[param.index()].expect("every base is defined").0;
        let base = match &address.anchor {
            Anchor::Pointer(param) => own(*param),
            Anchor::Row(table, entry) => {
                let row = self.builder.load(
                    self.context.ptr(),
                    self.builder.byte_offset(own(*table), self.wrapping(entry)),
                    1,
                );
                self.annotations.mark_access(row, None);
                row.value()
            }
            Anchor::Buffer(array) if matches!(self.program.buffers[array], Buffer::Register(_)) => {
                return (self.buffers[array], true);
            }
            Anchor::Buffer(array) => self.buffers[array],
        };
        (self.builder.byte_offset(base, self.wrapping(&address.offset)), false)
    }

    /// Gives a load or store what we know of its array, and what the source asks of it.
    fn annotate(&self, inst: Inst, access: &Access) {
        self.annotations.mark_access(inst, Some(access.array));
        let original = self.origin(access).filter(|_| !self.program.buffers.contains_key(&access.array));
        for (original, kind) in original.into_iter().cartesian_product(["nontemporal", "nosanitize"]) {
            inst.set_metadata(kind, original.metadata(kind));
        }
    }

    fn alignment(&self, access: &Access) -> u32 {
        if self.program.buffers.contains_key(&access.array) {
            (access.element.bytes as u32).next_power_of_two().min(16)
        } else {
            access.alignment
        }
    }

    pub(super) fn load(&self, statement: StmtId, access: &Access, address: &Address) -> Value {
        let (pointer, is_variable) = self.pointer(statement, access, address);
        let load = self.builder.load(self.type_of(access.element), pointer, self.alignment(access));
        // The tables of lengths are read by no statement of the region, so they have no scope.
        if !is_variable && self.measured.is_none() {
            self.annotate(load, access);
        }
        let original = self.origin(access).filter(|origin| origin.opcode() == Opcode::Load && origin.ty() == load.ty());
        original
            .into_iter()
            .flat_map(Inst::debug_values)
            .for_each(|record| self.builder.debug_value(record, load.value()));
        load.value()
    }

    pub(super) fn store(&self, statement: StmtId, access: &Access, address: &Address, value: Value) {
        let (pointer, is_variable) = self.pointer(statement, access, address);
        let store = self.builder.store(value, pointer, self.alignment(access));
        if !is_variable {
            self.annotate(store, access);
        }
    }
}
