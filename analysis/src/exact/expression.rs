//! Answers as plain expression trees, so that a client needs no isl.

use super::Sign;
use super::translator::Translator;
use itertools::Itertools;
use polly_isl::{AstBuild, AstExpr, AstOp, Dim, ExprView, PwAff, Result, Set};
use polly_llvm::{Block, Value};

/// An integer of any size. Truth values are 0 and 1.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Expression {
    Constant(i128),
    /// A parameter: the latest result of this value.
    Value(Value, Sign),
    /// How many iterations the loop with this header has finished.
    Iteration(Block),
    /// `Select` has three operands, and the others two.
    Apply(Operator, Vec<Expression>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Sub,
    Mul,
    /// These two have a positive constant on the right.
    FloorDiv,
    FloorMod,
    Min,
    Max,
    Eq,
    Le,
    Lt,
    And,
    Or,
    Select,
}

impl Operator {
    /// `None` for `Select`, and on overflow.
    pub fn apply(self, a: i128, b: i128) -> Option<i128> {
        match self {
            Operator::Add => a.checked_add(b),
            Operator::Sub => a.checked_sub(b),
            Operator::Mul => a.checked_mul(b),
            Operator::FloorDiv => a.checked_div_euclid(b),
            Operator::FloorMod => a.checked_rem_euclid(b),
            Operator::Min | Operator::And => Some(a.min(b)),
            Operator::Max | Operator::Or => Some(a.max(b)),
            Operator::Eq => Some((a == b).into()),
            Operator::Le => Some((a <= b).into()),
            Operator::Lt => Some((a < b).into()),
            Operator::Select => None,
        }
    }

    /// With how tightly it binds, unless it is written as a call.
    fn spelling(self) -> (&'static str, Option<u8>) {
        match self {
            Operator::Select => ("?", Some(1)),
            Operator::Or => ("||", Some(2)),
            Operator::And => ("&&", Some(3)),
            Operator::Eq => ("==", Some(4)),
            Operator::Le => ("<=", Some(4)),
            Operator::Lt => ("<", Some(4)),
            Operator::Add => ("+", Some(5)),
            Operator::Sub => ("-", Some(5)),
            Operator::Mul => ("*", Some(6)),
            Operator::FloorDiv => ("floordiv", None),
            Operator::FloorMod => ("floormod", None),
            Operator::Min => ("min", None),
            Operator::Max => ("max", None),
        }
    }
}

impl Expression {
    /// `leaf` gives the parameters and iterations. `None` if it does not, or if 128 bits are too few.
    pub fn evaluate(&self, leaf: &impl Fn(&Expression) -> Option<i128>) -> Option<i128> {
        match self {
            Expression::Constant(value) => Some(*value),
            Expression::Apply(Operator::Select, operands) => {
                operands[if operands[0].evaluate(leaf)? != 0 { 1 } else { 2 }].evaluate(leaf)
            }
            Expression::Apply(operator, operands) => {
                operator.apply(operands[0].evaluate(leaf)?, operands[1].evaluate(leaf)?)
            }
            _ => leaf(self),
        }
    }

    /// C-like text. `name` names the parameters and iterations.
    pub fn display(&self, name: &impl Fn(&Expression) -> String) -> String {
        self.text(name, 0)
    }

    fn text(&self, name: &impl Fn(&Expression) -> String, binding: u8) -> String {
        let (operator, operands) = match self {
            Expression::Constant(value) => return value.to_string(),
            Expression::Apply(operator, operands) => (operator, operands),
            _ => return name(self),
        };
        let operand = |index: usize, binding| operands[index].text(name, binding);
        let (own, text) = match operator.spelling() {
            (call, None) => return format!("{call}({}, {})", operand(0, 0), operand(1, 0)),
            ("?", Some(own)) => (own, format!("{} ? {} : {}", operand(0, 2), operand(1, 2), operand(2, 1))),
            (sign, Some(own)) => (own, format!("{} {sign} {}", operand(0, own), operand(1, own + 1))),
        };
        if own < binding { format!("({text})") } else { text }
    }

    /// This expression and all that are inside it.
    pub fn parts(&self) -> Vec<&Expression> {
        let operands = if let Expression::Apply(_, operands) = self { &operands[..] } else { &[] };
        operands.iter().flat_map(Expression::parts).chain([self]).collect()
    }
}

impl Translator {
    /// `function` wherever `known` holds. Their dimensions count the outermost loops around `at`.
    pub fn expression(&self, function: &PwAff, known: &Set, at: Block) -> Result<Option<Expression>> {
        let names = (0..function.dim(Dim::In)?).map(|dim| format!("i{dim}")).collect_vec();
        let known = self.bounded(&known.intersect(&function.domain()))?.coalesce();
        if known.is_empty()? {
            return Ok(None);
        }
        let function = function.intersect_domain(&known).coalesce();
        let function = match &function.pieces()?[..] {
            [(_, only)] => only.to_pw_aff(),
            _ => function.gist(&known),
        };
        let function = function.with_inputs_as_params(&names);
        self.convert(&AstBuild::new(&function.domain()).expr_from_pw_aff(&function), at)
    }

    /// 1 on `set`, and 0 elsewhere.
    pub fn membership(&self, set: &Set, at: Block) -> Result<Option<Expression>> {
        let names = (0..set.dim(Dim::Out)?).map(|dim| format!("i{dim}")).collect_vec();
        let set = set.gist(&self.bounded(&set.universe_like())?).coalesce();
        let set = PwAff::constant(names.len(), 0).intersect_domain(&set).with_inputs_as_params(&names).domain();
        self.convert(&AstBuild::new(&set.universe_like()).expr_from_set(&set), at)
    }

    fn convert(&self, expr: &AstExpr, at: Block) -> Result<Option<Expression>> {
        if let Some(constant) = expr.as_constant()? {
            return Ok(constant.to_bound()?.map(Expression::Constant));
        }
        let (op, arguments) = match expr.view()? {
            ExprView::Op(op, arguments) => (op, arguments),
            ExprView::Int(value) => return Ok(Some(Expression::Constant(value.into()))),
            ExprView::Name(name) => {
                let dim = name.strip_prefix('i').and_then(|digits| digits.parse::<usize>().ok());
                let param = || self.param_named(&name).map(|value| Expression::Value(value, Sign::natural(value)));
                return Ok(dim.map(|dim| Expression::Iteration(self.nest(at)[dim].header())).or_else(param));
            }
        };
        let operands: Option<Vec<_>> = arguments.iter().map(|argument| self.convert(argument, at)).try_collect()?;
        let Some(mut operands) = operands else { return Ok(None) };
        match op {
            AstOp::Minus => operands.insert(0, Expression::Constant(0)),
            AstOp::Ge | AstOp::Gt => operands.reverse(),
            _ => {}
        }
        let operator = match op {
            AstOp::And | AstOp::AndThen => Operator::And,
            AstOp::Or | AstOp::OrElse => Operator::Or,
            AstOp::Max => Operator::Max,
            AstOp::Min => Operator::Min,
            AstOp::Add => Operator::Add,
            AstOp::Minus | AstOp::Sub => Operator::Sub,
            AstOp::Mul => Operator::Mul,
            AstOp::Div | AstOp::FloorDiv | AstOp::PositiveDiv => Operator::FloorDiv,
            AstOp::PositiveRem | AstOp::ZeroRem => Operator::FloorMod,
            AstOp::Eq => Operator::Eq,
            AstOp::Le | AstOp::Ge => Operator::Le,
            AstOp::Lt | AstOp::Gt => Operator::Lt,
            AstOp::Cond | AstOp::Select => return Ok(Some(Expression::Apply(Operator::Select, operands))),
            AstOp::Call => return Ok(None),
        };
        Ok(operands.into_iter().reduce(|all, next| Expression::Apply(operator, vec![all, next])))
    }
}
