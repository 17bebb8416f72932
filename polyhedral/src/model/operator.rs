//! The operators of integer expressions, for the generated program and for the value analysis's answers.

use itertools::Itertools;
use polly_isl::AstOp;

/// Truth values are 0 and 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// `a + b`
    Add,
    /// `a - b`
    Sub,
    /// `a * b`
    Mul,
    /// These two have a positive constant on the right.
    FloorDiv,
    /// The remainder of [`Op::FloorDiv`], which is never negative.
    FloorMod,
    /// The lesser.
    Min,
    /// The greater.
    Max,
    /// `a == b`
    Eq,
    /// `a <= b`
    Le,
    /// `a < b`
    Lt,
    /// Both hold.
    And,
    /// Either holds.
    Or,
}

impl Op {
    /// Every operator, with `<=` before `<` so that a search by spelling finds the longer.
    pub(crate) const ALL: [Op; 12] = {
        use Op::*;
        [Add, Sub, Mul, FloorDiv, FloorMod, Min, Max, Eq, Le, Lt, And, Or]
    };

    /// Bounds on the result, for operands of at most 64 bits.
    pub fn range(self, a: (i128, i128), b: (i128, i128)) -> (i128, i128) {
        match self {
            Op::Add => (a.0 + b.0, a.1 + b.1),
            Op::Sub => (a.0 - b.1, a.1 - b.0),
            Op::Mul => [a.0 * b.0, a.0 * b.1, a.1 * b.0, a.1 * b.1].into_iter().minmax().into_option().unwrap_or(a),
            Op::FloorDiv => (a.0.div_euclid(b.0), a.1.div_euclid(b.0)),
            Op::FloorMod => (0, b.0 - 1),
            Op::Min => (a.0.min(b.0), a.1.min(b.1)),
            Op::Max => (a.0.max(b.0), a.1.max(b.1)),
            Op::Eq | Op::Le | Op::Lt | Op::And | Op::Or => (0, 1),
        }
    }

    /// `None` on overflow.
    pub fn apply(self, a: i128, b: i128) -> Option<i128> {
        match self {
            Op::Add => a.checked_add(b),
            Op::Sub => a.checked_sub(b),
            Op::Mul => a.checked_mul(b),
            Op::FloorDiv => a.checked_div_euclid(b),
            Op::FloorMod => a.checked_rem_euclid(b),
            Op::Min | Op::And => Some(a.min(b)),
            Op::Max | Op::Or => Some(a.max(b)),
            Op::Eq => Some((a == b).into()),
            Op::Le => Some((a <= b).into()),
            Op::Lt => Some((a < b).into()),
        }
    }

    /// What isl's `op` joins `operands` by, once this has rearranged them. `None` for a selection or a call.
    pub fn from_isl<T>(op: AstOp, operands: &mut Vec<T>, zero: T) -> Option<Op> {
        match op {
            AstOp::Minus => operands.insert(0, zero),
            AstOp::Ge | AstOp::Gt => operands.reverse(),
            _ => {}
        }
        Some(match op {
            AstOp::And | AstOp::AndThen => Op::And,
            AstOp::Or | AstOp::OrElse => Op::Or,
            AstOp::Max => Op::Max,
            AstOp::Min => Op::Min,
            AstOp::Add => Op::Add,
            AstOp::Minus | AstOp::Sub => Op::Sub,
            AstOp::Mul => Op::Mul,
            AstOp::Div | AstOp::FloorDiv | AstOp::PositiveDiv => Op::FloorDiv,
            AstOp::PositiveRem | AstOp::ZeroRem => Op::FloorMod,
            AstOp::Eq => Op::Eq,
            AstOp::Le | AstOp::Ge => Op::Le,
            AstOp::Lt | AstOp::Gt => Op::Lt,
            AstOp::Cond | AstOp::Select | AstOp::Call => return None,
        })
    }

    /// C-like text, for a place that binds as tightly as `binding`. `operand` gives that of operand 0 or 1, likewise.
    pub fn text(self, binding: u8, operand: impl Fn(usize, u8) -> String) -> String {
        match self.spelling() {
            (name, None) => format!("{name}({}, {})", operand(0, 0), operand(1, 0)),
            (sign, Some(own)) if own < binding => format!("({} {sign} {})", operand(0, own), operand(1, own + 1)),
            (sign, Some(own)) => format!("{} {sign} {}", operand(0, own), operand(1, own + 1)),
        }
    }

    /// With how tightly it binds, unless it is written as a call. `?:` has 1.
    pub(crate) fn spelling(self) -> (&'static str, Option<u8>) {
        match self {
            Op::Or => ("||", Some(2)),
            Op::And => ("&&", Some(3)),
            Op::Eq => ("==", Some(4)),
            Op::Le => ("<=", Some(4)),
            Op::Lt => ("<", Some(4)),
            Op::Add => ("+", Some(5)),
            Op::Sub => ("-", Some(5)),
            Op::Mul => ("*", Some(6)),
            Op::FloorDiv => ("floordiv", None),
            Op::FloorMod => ("floormod", None),
            Op::Min => ("min", None),
            Op::Max => ("max", None),
        }
    }
}
