//! Answers as plain expression trees, so that a client needs no isl.

use super::sign::Sign;
use super::translator::Translator;
use itertools::Itertools;
use polly_isl::{AstBuild, AstExpr, AstOp, Dim, ExprView, PwAff, Result, Set};
use polly_llvm::{Block, Value};
pub use polly_polyhedral::Op as Operator;

/// An integer of any size. Truth values are 0 and 1.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Expression {
    /// The number itself, in no particular type.
    Constant(i128),
    /// A parameter: the latest result of this value.
    Value(Value, Sign),
    /// How many iterations the loop with this header has finished.
    Iteration(Block),
    /// An operation on unbounded integers, which never wraps.
    Apply(Operator, Box<[Expression; 2]>),
    /// The second unless the first is 0, and else the third.
    Select(Box<[Expression; 3]>),
}

impl Expression {
    /// `leaf` gives the parameters and iterations. `None` if it does not, or if 128 bits are too few.
    pub fn evaluate(&self, leaf: &impl Fn(&Expression) -> Option<i128>) -> Option<i128> {
        match self {
            Expression::Constant(value) => Some(*value),
            Expression::Select(operands) => {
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
        let operand = |index: usize, binding| self.operands()[index].text(name, binding);
        match self {
            Expression::Constant(value) => value.to_string(),
            Expression::Apply(operator, _) => operator.text(binding, operand),
            Expression::Select(_) if binding > 1 => format!("({})", self.text(name, 0)),
            Expression::Select(_) => format!("{} ? {} : {}", operand(0, 2), operand(1, 2), operand(2, 1)),
            _ => name(self),
        }
    }

    /// The direct parts, in order; none for a leaf.
    pub fn operands(&self) -> &[Expression] {
        match self {
            Expression::Apply(_, operands) => &operands[..],
            Expression::Select(operands) => &operands[..],
            _ => &[],
        }
    }

    /// This expression and all that are inside it.
    pub fn parts(&self) -> Vec<&Expression> {
        self.operands().iter().flat_map(Expression::parts).chain([self]).collect()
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
        Ok(match Operator::from_isl(op, &mut operands, Expression::Constant(0)) {
            Some(operator) => {
                operands.into_iter().reduce(|all, next| Expression::Apply(operator, Box::new([all, next])))
            }
            None => operands.try_into().ok().filter(|_| op != AstOp::Call).map(Expression::Select),
        })
    }
}
