//! Has isl generate the loops of a schedule, and attaches what is known about each.

use super::bands::{Bands, Panels};
use super::expr::Translator;
use super::{Ast, Expr, For, Op, Plan, jam, steady};
use crate::model::{ArrayId, StmtId};
use crate::schedule::{Carries, Loop, Style, Tree};
use crate::storage::{Extent, Storage};
use crate::{Error, Result};
use itertools::Itertools;
use polly_isl::{AstBuild, AstExpr, AstNode, ExprView, NodeView};

/// A schedule whose loops and conditions come to more nodes than this is not worth its code.
const MAX_NODES: usize = 600;
const KERNEL_NODES: usize = 300;
/// A loop with a constant bound up to this may have iterations that do nothing.
const MAX_IDLE: i64 = 256;

struct Reader<'a> {
    plan: &'a Plan<'a>,
    translator: Translator<'a>,
    bands: Bands<'a>,
}

pub(super) fn generate(plan: &Plan) -> Result<(Ast, Option<Panels>)> {
    if plan.scop.statements.is_empty() {
        return Ok((Ast::Block(Vec::new()), None));
    }
    let unjammed = plan.tree.loops().into_iter().filter_map(|each| Some((each, each.unjammed()?))).collect_vec();
    let (schedule, bands) = Bands::new(plan, &unjammed)?;
    let reader = Reader { plan, translator: Translator { scop: plan.scop }, bands };
    let ast = reader.convert(&AstBuild::new(&plan.scop.facts()).node_from_schedule(&schedule), &[])?;
    if ast.descendants().len() > MAX_NODES + KERNEL_NODES * reader.bands.kernels.len() {
        return Err(Error::Declined("the reordered loops would be too much code".into()));
    }
    Ok((ast, reader.bands.panels))
}

fn malformed(what: &str) -> Error {
    Error::Internal(format!("isl generated an unexpected {what}"))
}

impl Reader<'_> {
    /// `path` has the loops of the schedule, down to the last one whose mark has been passed.
    fn convert(&self, node: &AstNode, path: &[&Loop]) -> Result<Ast> {
        let expr = |expr| self.translator.expr(expr);
        Ok(match &node.view()? {
            NodeView::Block(parts) => Ast::Block(parts.iter().map(|part| self.convert(part, path)).try_collect()?),
            NodeView::Mark(mark, inner) => {
                self.convert(inner, &self.bands.marked[mark.parse::<usize>().map_err(|_| malformed("mark"))?])?
            }
            NodeView::If { condition, then, otherwise } => Ast::If {
                condition: expr(condition)?,
                then: Box::new(self.convert(then, path)?),
                otherwise: Box::new(
                    otherwise.as_ref().map_or(Ok(Ast::Block(Vec::new())), |node| self.convert(node, path))?,
                ),
            },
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
                self.scheduled(For { step, ..For::new(depth, (expr(init)?, last), self.convert(body, path)?) }, path)?
            }
        })
    }

    fn instance(&self, call: &AstExpr) -> Result<Ast> {
        let ExprView::Op(_, arguments) = call.view()? else { return Err(malformed("statement")) };
        let ExprView::Name(name) = arguments[0].view()? else { return Err(malformed("statement")) };
        let statement = StmtId(name[1..].parse().map_err(|_| malformed("statement name"))?);
        let coordinates: Vec<Expr> =
            arguments[1..].iter().map(|argument| self.translator.expr(argument)).try_collect()?;
        let Some((kernel, domain, level)) = self.bands.kernels.get(&statement) else {
            return Ok(Ast::Instance { statement, coordinates });
        };
        let own = self.plan.scop.statement(statement);
        kernel.ast(self.plan, own, domain, &coordinates, *level)?.ok_or_else(|| malformed("kernel"))
    }

    /// isl gives a loop over a union, such as `i < max(n, 1)`, only the bounds that all pieces share. That may be
    /// just the range of the counter's type, which is right but takes for ever.
    fn may_run_idle(&self, plain: &For, path: &[&Loop]) -> Result<bool> {
        let own = path[path.len() - 1];
        // These are generated piece by piece.
        if own.style == Style::Plain && own.is_innermost() {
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

    /// The code for a loop of isl's, by its place in the schedule.
    fn scheduled(&self, plain: For, path: &[&Loop]) -> Result<Ast> {
        // Loops past the end of the path are isl's own, over a counter that the others determine.
        let Some(path) = path.get(..=plain.depth) else { return Ok(For { is_remainder: true, ..plain }.into()) };
        if self.may_run_idle(&plain, path)? {
            return Err(Error::Declined("a reordered loop would run through many empty iterations".into()));
        }
        let (described, outer) = (self.described(plain, path)?, &path[..path.len() - 1]);
        let Some(groups) = outer.last().filter(|groups| self.bands.one_group(groups).is_some()) else {
            return Ok(described.into());
        };
        let scop = self.plan.scop;
        let part = |part: &Tree| {
            let template = |inner: &Loop| {
                let empty = For::new(0, (Expr::Const(0), Expr::Const(0)), Ast::Block(Vec::new()));
                let known = self.described(empty, &[outer, &[inner]].concat())?;
                let conditional = inner.rows.keys().filter(|&&id| scop.statement(id).body.condition.is_some());
                let steady = steady::conditions(scop, inner, &known.steady)?;
                Ok::<_, Error>(jam::Jammed { probed: if conditional.eq(&steady) { steady } else { Vec::new() }, known })
            };
            let inner = part.loops().first().copied().filter(|inner| inner.style != Style::Unrolled);
            Ok(jam::Part { statements: part.statements(), jammed: inner.map(template).transpose()? })
        };
        let parts: Vec<_> = groups.body.clone().into_parts().iter().map(part).collect::<Result<_>>()?;
        Ok(jam::jam(described, groups.tile, &parts))
    }

    /// `plain` with what is known of the last loop of `path`.
    fn described(&self, plain: For, path: &[&Loop]) -> Result<For> {
        let (scop, depth) = (self.plan.scop, path.len() - 1);
        let own = path[depth];
        let sources = own.rows.iter().filter_map(|(id, row)| Some((scop.statement(*id), row.counters().next_back()?)));
        let source = sources.max_by_key(|(statement, _)| statement.depth()).map(|(s, counter)| s.loops[counter]);
        let are_inside = |array: ArrayId| scop.users(array).map(|user| own.rows.contains_key(&user.id));
        let used = self.plan.storage.iter().filter(|(array, _)| are_inside(**array).contains(&true)).collect_vec();
        let is_shared = |&(&array, storage): &(&ArrayId, &Storage)| {
            let is_renewed = storage.scope == depth && depth > 0 && path[depth - 1].tile == 1;
            storage.dims.iter().any(|&extent| extent != Extent::Single)
                && (storage.scope > depth || (is_renewed && !are_inside(array).contains(&false)))
        };
        let private = used.iter().filter(|(_, storage)| storage.scope > depth).map(|(array, _)| **array);
        let panels = self.bands.panels.filter(|panels| panels.is_private && own.body.has_kernel());
        let is_remainder = own.style == Style::Unrolled;
        Ok(For {
            is_parallel: own.carries == Carries::Nothing,
            shares_buffer: used.iter().any(is_shared),
            is_threaded: own.style == Style::Threaded,
            private: private.chain(panels.map(|panels| panels.array)).collect(),
            label: own.label,
            is_remainder,
            is_tile: own.tile > 1,
            source: source.map(|id| scop.loops[id.index()].copied_from.unwrap_or(id)),
            steady: if own.is_innermost() && !is_remainder { steady::accesses(scop, path)? } else { Vec::new() },
            ..plain
        })
    }
}
