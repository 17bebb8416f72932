//! The guard's tests of whether the sizes are large enough to gain.

use super::bounds::Bounds;
use crate::model::{Op, Result, Scop};
use crate::program::Expr;
use crate::schedule::SizeTest;
use itertools::Itertools;
use polly_isl::{Dim, PwAff};

/// A test that needs at least this size is one that small sizes always fail.
const DECISIVE: i64 = 12;

pub(super) fn size_tests(scop: &Scop, bounds: &Bounds, test: &SizeTest) -> Result<Vec<Expr>> {
    let statement = scop.statement(test.statement);
    let extents: Vec<Expr> = (0..statement.depth()).map(|counter| bounds.extent(statement, counter)).try_collect()?;
    let volume =
        extents.iter().skip(test.is_per_step.into()).fold(Expr::Const(1), |all, extent| all.with(Op::Mul, extent));
    let longest_run = |counter| -> Result<Expr> {
        let others = (0..statement.depth()).filter(|&other| other != counter);
        let pairs = statement.domain.times(&statement.domain);
        let distances = others.fold(pairs, |all, other| all.equate(Dim::In, other, Dim::Out, other)).deltas();
        Ok(bounds.of_function(&PwAff::variable(statement.depth(), counter), &distances)?.1.offset(1))
    };
    let span = |counter: usize| if test.counts_runs { longest_run(counter) } else { Ok(extents[counter].clone()) };
    let innermost: Vec<_> =
        test.extents.iter().map(|&(counter, least)| Ok((span(counter)?, least))).collect::<Result<_>>()?;
    // A decisive test goes first, so that small sizes meet one predictable branch.
    // Constant sizes were weighed when the schedule was chosen.
    let tests = innermost.into_iter().chain([(volume, test.instances)]).sorted_by_key(|&(_, least)| least < DECISIVE);
    let tests = tests.filter(|(size, _)| !matches!(size, Expr::Const(_)));
    Ok(tests.map(|(size, least)| Expr::Const(least).with(Op::Le, &size)).collect())
}
