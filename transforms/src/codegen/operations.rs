//! The source's operations, on scalars and on vectors.

use super::emitter::Emitter;
use polly_analysis::fusion;
use polly_analysis::model::{Input, KEPT_METADATA, Recipe};
use polly_llvm::{Inst, IntPredicate, Opcode, Type, TypeKind, Value};
use polly_polyhedral::model::{InputId, OpId};
use polly_polyhedral::program::{Expr, Filler, Manner, Op};

impl Emitter<'_> {
    pub(super) fn input(&mut self, id: InputId) -> Value {
        match (self.names.inputs.get(&id), &self.model.inputs[id.index()]) {
            (Some(value), _) | (_, Input::Value(value)) => *value,
            (_, Input::Param(param)) => self.params[param.index()].expect("every preload is defined").0,
            (_, Input::Polynomial(polynomial, bits)) => {
                let value =
                    self.wrapping(&Expr::from_invariant(polynomial).expect("a step's coefficients fit in 64 bits"));
                self.builder.int_cast(value, self.context.int(*bits), true)
            }
        }
    }

    pub(super) fn apply(&self, operation: OpId, manner: Manner, operands: &[Value]) -> Value {
        let recipe = self.model.recipes[operation.index()];
        // The source may have vectors of its own.
        let lanes = operands
            .first()
            .filter(|first| first.ty() != recipe.inst().operand(0).ty())
            .and_then(|first| lanes_of(first.ty()));
        if !matches!(recipe, Recipe::Induction(_)) {
            self.locate(recipe.inst().location());
        }
        let value = match (recipe, lanes) {
            (Recipe::Induction(phi), _) => {
                let travelled = self.builder.binary(Opcode::Mul, operands[1], operands[2]);
                match phi.ty().kind() {
                    TypeKind::Pointer { .. } => self.builder.byte_offset(operands[0], travelled),
                    _ => self.builder.binary(Opcode::Add, operands[0], travelled),
                }
            }
            (Recipe::MulAdd(inst, form), _) => {
                crate::fusion::build(&self.builder, inst, form, [operands[0], operands[1], operands[2]])
            }
            (Recipe::Product(inst), _) => crate::fusion::product(&self.builder, inst, [operands[0], operands[1]]),
            (Recipe::Clone(call), _) if manner == Manner::Quietly => {
                self.builder.call(self.module.intrinsic("llvm.sqrt", &[call.ty()]), operands).value()
            }
            (Recipe::Clone(inst), Some(lanes)) => self.widened(inst, operands, lanes),
            (Recipe::Clone(inst), None) => self.cloned(inst, operands, manner),
        };
        if manner != Manner::Reordered && !self.names.is_routine {
            recipe.inst().debug_values().into_iter().for_each(|record| self.builder.debug_value(record, value));
        }
        value
    }

    fn cloned(&self, inst: Inst, operands: &[Value], manner: Manner) -> Value {
        let copy = self.builder.clone_with(inst, operands);
        let dropped = copy.metadata_kinds().into_iter().filter(|kind| !KEPT_METADATA.contains(&kind.as_str()));
        dropped.for_each(|kind| copy.set_metadata(&kind, None));
        if fusion::is_open(inst) {
            copy.forbid_contraction();
        }
        if self.names.is_routine {
            copy.set_location(None);
        } else if inst.opcode() == Opcode::Load {
            self.annotations.mark_access(copy, None);
        }
        if manner == Manner::Reordered {
            copy.drop_poison_flags();
        }
        copy.value()
    }

    /// Makes the library call with an operand for which it fails.
    pub(super) fn fail(&self, operation: OpId) {
        let call = self.model.recipes[operation.index()].inst();
        self.builder
            .clone_with(call, &[self.builder.cast(Opcode::SIToFP, self.constant(-1), call.ty())])
            .drop_poison_flags();
    }

    pub(super) fn vector(&self, scalars: &[Value]) -> Value {
        let empty = scalars[0].ty().vector(scalars.len() as u32).poison();
        scalars.iter().zip(0..).fold(empty, |vector, (&scalar, lane)| self.builder.insert_element(vector, scalar, lane))
    }

    /// Compares in integers as wide as the elements, which is the form that a blend or a masked move takes.
    pub(super) fn mask(&mut self, [first, last]: &[Expr; 2], lanes: u32, bytes: u32) -> Value {
        let ty = self.context.int(8 * bytes);
        let numbers = self.vector(&(0..lanes).map(|lane| ty.const_int(lane.into())).collect::<Vec<_>>());
        let [from, to] = [(first, IntPredicate::SGE), (last, IntPredicate::SLE)].map(|(end, predicate)| {
            let end = self.exact(&end.with(Op::Max, &Expr::Const(-1)).with(Op::Min, &Expr::Const(lanes.into())));
            self.builder.icmp(predicate, numbers, self.builder.splat(self.builder.int_cast(end, ty, true), lanes))
        });
        self.builder.binary(Opcode::And, from, to)
    }

    pub(super) fn filler(&self, filler: Filler, ty: Type) -> Value {
        let bits = self.context.int(8 * self.module.store_size(ty.element()) as u32);
        let scalar = match filler {
            Filler::Nan => self.builder.cast(Opcode::BitCast, bits.const_int(-1), ty.element()),
            Filler::One => self.builder.cast(Opcode::SIToFP, bits.const_int(1), ty.element()),
        };
        let constant = lanes_of(ty).map_or(scalar, |lanes| self.builder.splat(scalar, lanes));
        self.builder.call(self.module.intrinsic("llvm.arithmetic.fence", &[ty]), &[constant]).value()
    }

    /// `inst` on vectors, with its fast-math flags. Lanes outside the domain may overflow, so integers may wrap.
    fn widened(&self, inst: Inst, operands: &[Value], lanes: u32) -> Value {
        let (builder, ty) = (&self.builder, inst.ty().vector(lanes));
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
            if fusion::is_open(inst) {
                copy.forbid_contraction();
            }
        }
        value
    }
}

fn lanes_of(ty: Type) -> Option<u32> {
    if let TypeKind::Vector { lanes, .. } = ty.kind() { Some(lanes) } else { None }
}
