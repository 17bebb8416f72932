//! Has isl generate the loops for domains with pieces or strides, and for statements whose bounds differ.

use super::bands::Bands;
use super::generator::Generator;
use super::linear::{Linear, Variable};
use super::outline::{Action, For, Instance, Outline};
use super::polyhedron::Polyhedron;
use super::translate::Translator;
use crate::model::{Error, Op, Result, StmtId};
use crate::program::{Expr, Heat};
use crate::schedule::{Loop, Tree};
use itertools::Itertools;
use polly_isl::{AstBuild, AstExpr, AstNode, ExprView, NodeView, PwAff};

/// A loop with a constant bound up to this may have iterations that do nothing.
const MAX_IDLE: i64 = 256;

struct Reader<'a> {
    generator: &'a Generator<'a>,
    translator: Translator<'a>,
    bands: Bands<'a>,
}

impl Generator<'_> {
    /// `known` holds in each iteration of `path`.
    pub(super) fn general(&self, tree: &Tree, path: &[&Loop], known: &Polyhedron) -> Result<Outline> {
        let mut bands = Bands::new(self, path);
        let schedule = bands.schedule(tree)?;
        let function = |constraint: &Linear| {
            let term = |&(variable, factor): &(Variable, i128)| match variable {
                Variable::Param(param) => PwAff::param(0, &self.scop.params[param.index()].name).scale(factor),
                Variable::Loop(at) | Variable::Coordinate(at) => PwAff::param(0, &format!("o{at}")).scale(factor),
            };
            constraint.terms.iter().map(term).fold(PwAff::constant(0, constraint.constant), |all, term| all.add(&term))
        };
        let on_counters = known.0.iter().filter(|each| matches!(each.lead(), Some((Variable::Loop(_), _))));
        let context = on_counters.fold(self.scop.facts(), |all, each| {
            all.intersect(&PwAff::constant(0, 0).le_set(&function(each)).params())
        });
        let reader =
            Reader { generator: self, translator: Translator { scop: self.scop, outer_loops: path.len() }, bands };
        reader.convert(&AstBuild::new(&context).node_from_schedule(&schedule), path)
    }

    /// Bounds on the iterations of `own`, inside `path`, in which a statement has work.
    pub(super) fn loose_ends(&self, id: StmtId, own: &Loop, path: &[&Loop]) -> Result<Option<(Expr, Expr)>> {
        let busy = Bands::new(self, path).busy(id, &[path, &[own]].concat())?;
        self.bounds.of_set(&busy, &self.scop.facts()).map(Some)
    }
}

fn malformed(what: &str) -> Error {
    Error::Internal(format!("isl generated an unexpected {what}"))
}

impl Reader<'_> {
    /// `path` has the loops of the schedule, down to the last one whose mark has been passed.
    fn convert(&self, node: &AstNode, path: &[&Loop]) -> Result<Outline> {
        let expr = |expr| self.translator.expr(expr);
        Ok(match &node.view()? {
            NodeView::Block(parts) => {
                parts.iter().map(|part| self.convert(part, path)).process_results(|all| Outline::sequence(all))?
            }
            NodeView::Mark(mark, inner) => {
                self.convert(inner, &self.bands.marked[mark.parse::<usize>().map_err(|_| malformed("mark"))?])?
            }
            NodeView::If { condition, then, otherwise } => {
                let otherwise = otherwise.as_ref().map_or(Ok(Outline::NOTHING), |node| self.convert(node, path))?;
                Outline::either(expr(condition)?, self.convert(then, path)?, otherwise)
            }
            NodeView::User(call) => self.instance(call)?,
            NodeView::For { iterator, init, condition, step, body } => {
                let (Expr::Loop(depth), Expr::Const(step)) = (expr(iterator)?, expr(step)?) else {
                    return Err(malformed("loop"));
                };
                let last = match expr(condition)? {
                    Expr::Binary(Op::Le, counter, bound) if *counter == Expr::Loop(depth) => (*bound).clone(),
                    Expr::Binary(Op::Lt, counter, bound) if *counter == Expr::Loop(depth) => {
                        bound.with(Op::Sub, &Expr::Const(1))
                    }
                    _ => return Err(malformed("loop condition")),
                };
                let plain = For { step, ..For::new(depth, (expr(init)?, last), self.convert(body, path)?) };
                // Loops past the end of the path are isl's own, over a counter that the others determine.
                let Some(path) = path.get(..=depth) else { return Ok(plain.cooled(Heat::Finished).into()) };
                if self.may_run_idle(&plain, path)? {
                    return Err(Error::Declined("a reordered loop would run through many empty iterations".into()));
                }
                self.generator.finished(plain, path, false)?
            }
        })
    }

    fn instance(&self, call: &AstExpr) -> Result<Outline> {
        let ExprView::Op(_, arguments) = call.view()? else { return Err(malformed("statement")) };
        let ExprView::Name(name) = arguments[0].view()? else { return Err(malformed("statement")) };
        let statement = StmtId(name[1..].parse().map_err(|_| malformed("statement name"))?);
        let coordinates = arguments[1..].iter().map(|argument| self.translator.expr(argument)).try_collect()?;
        Ok(Outline::Instance(Instance { statement, coordinates, action: Action::Run }))
    }

    /// isl gives a loop over a union, such as `i < max(n, 1)`, only the bounds that all pieces share. That may be
    /// just the range of the counter's type, which is right but takes for ever.
    fn may_run_idle(&self, plain: &For, path: &[&Loop]) -> Result<bool> {
        let own = path[path.len() - 1];
        // These are generated piece by piece.
        if own.is_plain() && !own.body.has_loop() {
            return Ok(false);
        }
        for (end, direction) in [(&plain.first, -1), (&plain.last, 1)] {
            let at_start = (0..plain.depth).fold(end.clone(), |end, at| end.replaced(&Expr::Loop(at), &Expr::Const(0)));
            if let Expr::Const(end) = at_start
                && end.saturating_mul(direction) > MAX_IDLE
                && !self.bands.always_reaches(path, end / 2)?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
