//! The proof that the generated loops can do their arithmetic in 64 bits.

use super::{Ast, Expr, Op, Program, fits};
use crate::model::Scop;
use crate::{Error, Result};
use itertools::Itertools;

/// Proves that no bound, condition or coordinate can overflow for parameters that pass the guard.
pub(super) fn check_for_overflow(scop: &Scop, program: &Program) -> Result<()> {
    fn check(ast: &Ast, scop: &Scop, program: &Program, loops: &mut Vec<(i128, i128)>) -> Option<()> {
        let leaf = |leaf: &Expr| match leaf {
            Expr::Param(param) => scop.params[param.index()].limited_range(),
            Expr::Loop(depth) => loops[*depth],
            _ => unreachable!("constants have their own range, and coordinates are filled in"),
        };
        let ranges: Vec<_> = ast.expressions().into_iter().map(|expr| expr.range(&leaf)).collect::<Option<_>>()?;
        match (ast, ast.instance()) {
            (Ast::For(inner), _) => {
                let counter = (ranges[0].0, ranges[1].1.max(ranges[0].0) + i128::from(inner.step));
                fits(counter).then_some(())?;
                loops.resize(loops.len().max(inner.depth + 1), counter);
                loops[inner.depth] = counter;
            }
            // Sums and products may wrap, as the source's do. What is compared or divided may not.
            (_, Some((statement, coordinates))) => {
                let code = &program.statements[&statement];
                let all =
                    code.integers.values().chain(code.addresses.values().flat_map(|address| address.expressions()));
                let mut open = all.map(|expr| expr.at(coordinates)).collect_vec();
                while let Some(expr) = open.pop() {
                    match expr {
                        Expr::Binary(Op::Add | Op::Sub | Op::Mul, a, b) => open.extend([(*a).clone(), (*b).clone()]),
                        other => _ = other.range(&leaf)?,
                    }
                }
            }
            _ => {}
        }
        ast.children().into_iter().try_for_each(|child| check(child, scop, program, loops))
    }
    check(&program.ast, scop, program, &mut Vec::new())
        .ok_or_else(|| Error::Declined("the new loop bounds could overflow 64 bits".into()))
}
