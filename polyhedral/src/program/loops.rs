//! Has isl generate the loops of a schedule, and attaches what is known about each.

use super::expr::Translator;
use super::{Ast, Expr, For, Op, Plan, Program, fits};
use crate::model::{Scop, Slot, Statement, StmtId};
use crate::schedule::{Carries, Loop, Style, Tree};
use crate::storage::Extent;
use crate::{Error, Result};
use itertools::Itertools;
use polly_isl::{AstBuild, AstNode, Dim, ExprView, LoopType, Map, NodeView, PwAff, Schedule};

/// A schedule whose loops and conditions come to more nodes than this is not worth its code.
const MAX_NODES: usize = 600;

struct Generator<'a> {
    plan: &'a Plan<'a>,
    translator: Translator<'a>,
    /// Each loop with those around it, indexed by its mark.
    marked: Vec<Vec<&'a Loop>>,
}

pub(super) fn generate(plan: &Plan) -> Result<Ast> {
    if plan.scop.statements.is_empty() {
        return Ok(Ast::Block(Vec::new()));
    }
    let mut generator = Generator { plan, translator: Translator { scop: plan.scop }, marked: Vec::new() };
    let schedule = generator.schedule(plan.tree, &mut Vec::new())?;
    let ast = generator.convert(&AstBuild::new(&plan.scop.facts()).node_from_schedule(&schedule), &[])?;
    if ast.descendants().len() > MAX_NODES {
        return Err(Error::Declined("the reordered loops would be too much code".into()));
    }
    Ok(ast)
}

fn tile_count(loops: &[&Loop]) -> usize {
    loops.iter().filter(|outer| outer.tile > 1).count()
}

impl<'a> Generator<'a> {
    /// Tile loops become further dimensions of the instances, so that a statement knows its tile.
    fn schedule(&mut self, tree: &'a Tree, path: &mut Vec<&'a Loop>) -> Result<Schedule> {
        let scop = self.plan.scop;
        match tree {
            Tree::Leaf(id) => {
                let statement = scop.statement(*id);
                let dims = statement.depth() + tile_count(path);
                let tiles = path.iter().filter(|outer| outer.tile > 1).enumerate();
                let domain = tiles.fold(statement.domain.resized(dims), |domain, (index, outer)| {
                    let start = PwAff::variable(dims, statement.depth() + index).scale(outer.tile.into());
                    let (row, end) =
                        (outer.rows[id].function().resized(dims), start.add(&PwAff::constant(dims, outer.tile.into())));
                    domain.intersect(&start.le_set(&row)).intersect(&row.lt_set(&end))
                });
                Ok(Schedule::leaf(&statement.name(), &domain))
            }
            Tree::Sequence(parts) => {
                let parts: Vec<Schedule> = parts.iter().map(|part| self.schedule(part, path)).try_collect()?;
                let joined = parts.into_iter().reduce(|all, next| all.sequence(&next));
                joined.ok_or_else(|| Error::Internal("an empty sequence".into()))
            }
            Tree::Loop(inner) => {
                let row = |(id, row): (&StmtId, &crate::schedule::Row)| {
                    let statement = scop.statement(*id);
                    let dims = statement.depth() + tile_count(&self.plan.tree.shared_loops(&[*id]));
                    let tile = || PwAff::variable(dims, statement.depth() + tile_count(path));
                    (statement.name(), if inner.tile > 1 { tile() } else { row.function().resized(dims) })
                };
                let rows = inner.rows.iter().map(row).collect_vec();
                let kind = match (inner.body.has_loop(), inner.tile) {
                    _ if inner.style == Style::Unrolled => LoopType::Unroll,
                    _ if inner.style == Style::Threaded => LoopType::Atomic,
                    (false, _) => LoopType::Separate,
                    (true, 1) => LoopType::Default,
                    (true, _) => LoopType::Atomic,
                };
                path.push(inner);
                let mark = self.marked.len().to_string();
                self.marked.push(path.clone());
                let body = self.schedule(&inner.body, path)?;
                path.pop();
                Ok(body.inside_loop(&rows, kind, &mark))
            }
        }
    }

    fn convert(&self, node: &AstNode, path: &[&Loop]) -> Result<Ast> {
        let malformed = |what: &str| Error::Internal(format!("isl generated an unexpected {what}"));
        let expr = |expr| self.translator.expr(expr);
        Ok(match &node.view()? {
            NodeView::Block(parts) => Ast::Block(parts.iter().map(|part| self.convert(part, path)).try_collect()?),
            NodeView::Mark(mark, inner) => {
                self.convert(inner, &self.marked[mark.parse::<usize>().map_err(|_| malformed("mark"))?])?
            }
            NodeView::If { condition, then, otherwise } => Ast::If {
                condition: expr(condition)?,
                then: Box::new(self.convert(then, path)?),
                otherwise: Box::new(
                    otherwise.as_ref().map_or(Ok(Ast::Block(Vec::new())), |node| self.convert(node, path))?,
                ),
            },
            NodeView::User(call) => {
                let ExprView::Op(_, arguments) = call.view()? else { return Err(malformed("statement")) };
                let ExprView::Name(name) = arguments[0].view()? else { return Err(malformed("statement")) };
                let statement = StmtId(name[1..].parse().map_err(|_| malformed("statement name"))?);
                let coordinates = arguments[1..].iter().map(|argument| self.translator.expr(argument)).try_collect()?;
                Ast::Instance { statement, coordinates }
            }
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
                // Loops past the end of the path are isl's own, over instances that share every iteration.
                let scheduled = path.get(depth).ok_or_else(|| malformed("extra loop"))?;
                let scop = self.plan.scop;
                let sources = scheduled
                    .rows
                    .iter()
                    .filter_map(|(id, row)| Some((scop.statement(*id), row.counters().next_back()?)));
                let source =
                    sources.max_by_key(|(statement, _)| statement.depth()).map(|(s, counter)| s.loops[counter]);
                Ast::For(Box::new(For {
                    depth,
                    first: expr(init)?,
                    last,
                    step,
                    is_parallel: scheduled.carries == Carries::Nothing,
                    shares_buffer: self.plan.storage.iter().any(|(&array, storage)| {
                        let in_memory = storage.dims.iter().any(|&extent| extent != Extent::Single);
                        in_memory
                            && storage.scope > depth
                            && scop.users(array).any(|user| scheduled.rows.contains_key(&user.id))
                    }),
                    is_threaded: scheduled.style == Style::Threaded,
                    private: self
                        .plan
                        .storage
                        .iter()
                        .filter(|&(&array, storage)| {
                            storage.scope > depth && scop.users(array).any(|user| scheduled.rows.contains_key(&user.id))
                        })
                        .map(|(&array, _)| array)
                        .collect(),
                    label: scheduled.label,
                    is_tile: scheduled.tile > 1,
                    source: source.map(|id| scop.loops[id.index()].copied_from.unwrap_or(id)),
                    steady: if scheduled.body.has_loop() {
                        Vec::new()
                    } else {
                        steady_accesses(scop, &path[..=depth])?
                    },
                    body: self.convert(body, path)?,
                }))
            }
        })
    }
}

/// The accesses that may be kept in a register throughout the last loop of `path`.
fn steady_accesses(scop: &Scop, path: &[&Loop]) -> Result<Vec<(StmtId, Slot)>> {
    let Some((innermost, outer)) = path.split_last() else { return Ok(Vec::new()) };
    let members = innermost.rows.keys().map(|&id| scop.statement(id)).collect_vec();
    let cells_by_run = |statement: &Statement, access| {
        let rows = outer
            .iter()
            .filter(|outer| outer.tile == 1)
            .map(|outer| outer.rows[&statement.id].function())
            .collect_vec();
        let run = Map::from_functions(statement.depth(), &rows);
        run.reverse().apply_range(&statement.relation(access, scop)).intersect_params(&scop.facts())
    };
    let mut steady = Vec::new();
    for statement in &members {
        for (slot, access) in statement.accesses() {
            let moved = innermost.rows[&statement.id].counters().next_back();
            let stands = |subscript: &PwAff| {
                moved.is_some_and(|counter| subscript.involves_dims(Dim::In, counter, 1) == Ok(false))
            };
            if !access.subscripts.iter().all(stands) {
                continue;
            }
            let (cells, mut alone) = (cells_by_run(statement, access), true);
            for other in &members {
                for (other_slot, rival) in other.accesses().filter(|(_, rival)| rival.array == access.array) {
                    let writes = matches!(slot, Slot::Write(_)) || matches!(other_slot, Slot::Write(_));
                    if writes && !(other.id == statement.id && rival.same_cell(access)) {
                        alone &= cells.intersect(&cells_by_run(other, rival)).is_empty()?;
                    }
                }
            }
            if alone {
                steady.push((statement.id, slot));
            }
        }
    }
    Ok(steady)
}

/// Proves that no bound, condition or coordinate can overflow for parameters that pass the guard.
pub(super) fn check_for_overflow(scop: &Scop, program: &Program) -> Result<()> {
    fn check(ast: &Ast, scop: &Scop, program: &Program, loops: &mut Vec<(i128, i128)>) -> Option<()> {
        let leaf = |leaf: &Expr| match leaf {
            Expr::Param(param) => scop.params[param.index()].limited_range(),
            Expr::Loop(depth) => loops[*depth],
            _ => unreachable!("constants have their own range, and coordinates are filled in"),
        };
        let ranges: Vec<_> = ast.expressions().into_iter().map(|expr| expr.range(&leaf)).collect::<Option<_>>()?;
        match ast {
            Ast::For(inner) => {
                let counter = (ranges[0].0, ranges[1].1.max(ranges[0].0) + i128::from(inner.step));
                fits(counter).then_some(())?;
                loops.resize(loops.len().max(inner.depth + 1), counter);
                loops[inner.depth] = counter;
            }
            // Sums and products may wrap, as the source's do. What is compared or divided may not.
            Ast::Instance { statement, coordinates } => {
                let code = &program.statements[statement];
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
