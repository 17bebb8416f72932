//! The value of a loop's exit phi as straight-line code.

use crate::arithmetic::{is_true, operate};
use itertools::Itertools;
use polly_analysis::exact::{Expression, Operator, Queries, Scope, Sign};
use polly_analysis::values::width;
use polly_llvm::{Builder, Inst, Loop, Opcode, Type, TypeKind, Value};

/// Larger forms cost more than most loops that they would replace.
const MAX_SIZE: usize = 60;

pub(super) enum ClosedForm {
    /// The loop has nothing to do with it.
    Given(Value),
    /// Computed in integers of `bits` bits, in which no part of it overflows. A pointer is an offset from `base`.
    Computed { expression: Expression, bits: u32, base: Option<Value> },
}

/// Bounds on an expression, if it and all its parts fit in `bits` bits.
fn range(expression: &Expression, bits: u32) -> Option<(i128, i128)> {
    let (low, high) = match expression {
        Expression::Constant(value) => (*value, *value),
        Expression::Value(value, sign) => sign.range(width(value.ty()).ok()?),
        Expression::Iteration(_) => return None,
        Expression::Select(operands) => {
            let (_, a, b) = (range(&operands[0], bits)?, range(&operands[1], bits)?, range(&operands[2], bits)?);
            (a.0.min(b.0), a.1.max(b.1))
        }
        Expression::Apply(operator, operands) => {
            let (a, b) = (range(&operands[0], bits)?, range(&operands[1], bits)?);
            match operator {
                // A wider division is a call to a library, which not every program has.
                Operator::FloorDiv | Operator::FloorMod if bits > 64 && b.0.count_ones() != 1 => return None,
                Operator::FloorMod => (0, b.0),
                Operator::Eq | Operator::Le | Operator::Lt | Operator::And | Operator::Or => (0, 1),
                _ => {
                    let corners = [a.0, a.1].into_iter().cartesian_product([b.0, b.1]);
                    let corners: Vec<i128> = corners.map(|(a, b)| operator.apply(a, b)).collect::<Option<_>>()?;
                    corners.into_iter().minmax().into_option()?
                }
            }
        }
    };
    (low >= i128::MIN >> (129 - bits) && high <= i128::MAX >> (129 - bits)).then_some((low, high))
}

impl ClosedForm {
    /// For a phi in an exit block of `of`.
    pub fn of(phi: Inst, of: Loop, queries: &Queries) -> Option<ClosedForm> {
        let at = phi.block();
        let is_outside =
            |value: Value| value.as_inst().is_none_or(|inst| !of.contains(inst.block()) && inst.block() != at);
        if let Some(given) = phi.operands().into_iter().all_equal_value().ok().filter(|&value| is_outside(value)) {
            return Some(ClosedForm::Given(given));
        }
        let is_ready = |value: Value| is_outside(value) && queries.is_available(value, of.header());
        let is_pointer = matches!(phi.ty().kind(), TypeKind::Pointer { .. });
        let base = is_pointer.then(|| queries.base(phi.value()));
        let signs: &[Sign] = if is_pointer { &[Sign::Unsigned] } else { &[Sign::Signed, Sign::Unsigned] };
        let forms = signs.iter().map_while(|&sign| queries.value(Scope::Loop(of.header()), phi.value(), at, sign));
        let forms = forms.take_while_inclusive(|expression| expression.parts().len() > MAX_SIZE / 2);
        let expression = forms.min_by_key(|expression| expression.parts().len())?;
        let is_computable =
            expression.parts().iter().all(|part| !matches!(part, Expression::Value(value, _) if !is_ready(*value)));
        let native = at.function().module().pointer_bits();
        let bits = [native, 2 * native].into_iter().find(|&bits| range(&expression, bits).is_some())?;
        let divides =
            |part: &&Expression| matches!(part, Expression::Apply(Operator::FloorDiv | Operator::FloorMod, _));
        let needs_library = native < 64 && bits > native && expression.parts().iter().any(divides);
        let form = ClosedForm::Computed { expression, bits, base };
        (is_computable && !needs_library && base.is_none_or(is_ready) && form.size() <= MAX_SIZE).then_some(form)
    }

    pub fn size(&self) -> usize {
        if let ClosedForm::Computed { expression, .. } = self { expression.parts().len() } else { 0 }
    }

    /// Computes it at the top of the block of `phi`.
    pub fn build(&self, phi: Inst) -> Value {
        let (expression, bits, base) = match self {
            ClosedForm::Given(value) => return *value,
            ClosedForm::Computed { expression, bits, base } => (expression, *bits, *base),
        };
        let (context, mut body) = (phi.ty().context(), phi.block().instructions().into_iter());
        let builder = Builder::new(context);
        builder
            .before(body.find(|inst| inst.opcode() != Opcode::Phi && !inst.is_eh_pad()).expect("a block has an end"));
        builder.set_location(phi.location());
        let emitter = Emitter { builder, ty: context.int(bits) };
        let number = emitter.emit(expression);
        let Some(base) = base else { return emitter.builder.int_cast(number, phi.ty(), true) };
        let offset =
            emitter.builder.binary(Opcode::Sub, number, emitter.emit(&Expression::Value(base, Sign::Unsigned)));
        emitter.builder.byte_offset(base, emitter.builder.int_cast(offset, context.int(64), true))
    }
}

struct Emitter {
    builder: Builder,
    ty: Type,
}

impl Emitter {
    fn emit(&self, expression: &Expression) -> Value {
        let builder = &self.builder;
        let operands = expression.operands().iter().map(|operand| self.emit(operand)).collect_vec();
        match expression {
            Expression::Constant(value) => self.ty.const_wide_int(*value),
            // The form may mention a parameter that the loop would not have looked at, and that may be poison.
            Expression::Value(value, Sign::Unsigned) if matches!(value.ty().kind(), TypeKind::Pointer { .. }) => {
                builder.cast(Opcode::PtrToInt, builder.freeze(*value), self.ty)
            }
            Expression::Value(value, sign) => builder.int_cast(builder.freeze(*value), self.ty, *sign == Sign::Signed),
            Expression::Iteration(_) => unreachable!("a form with a counter has no range"),
            Expression::Apply(operator, _) => operate(builder, *operator, operands[0], operands[1], false),
            Expression::Select(_) => builder.select(is_true(builder, operands[0]), operands[1], operands[2]),
        }
    }
}
