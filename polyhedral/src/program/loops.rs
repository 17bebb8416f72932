//! Has isl generate the loops of a schedule, and attaches what is known about each.

use super::expr::Translator;
use super::kernel::Kernel;
use super::{Ast, Expr, For, Op, Plan, steady};
use crate::model::{ArrayId, StmtId};
use crate::schedule::{Carries, Loop, Style, Tree};
use crate::storage::Extent;
use crate::{Error, Result};
use indexmap::IndexMap;
use itertools::Itertools;
use polly_isl::{Aff, AstBuild, AstNode, Dim, ExprView, LoopType, Map, NodeView, PwAff, Schedule, Set};

/// A schedule whose loops and conditions come to more nodes than this is not worth its code.
const MAX_NODES: usize = 600;
const KERNEL_NODES: usize = 300;

struct Generator<'a> {
    plan: &'a Plan<'a>,
    translator: Translator<'a>,
    /// Each loop with those around it, indexed by its mark.
    marked: Vec<Vec<&'a Loop>>,
    /// The contractions that isl sees as single instances, each with the number of loops around it.
    kernels: IndexMap<StmtId, (Kernel, usize)>,
    panels: Option<Panels>,
    /// For each loop over groups of jammed iterations, its body as it was before jamming.
    unjammed: &'a [(&'a Loop, Tree)],
    /// Inside such a loop: the groups that are being scheduled, their number of loops, and their leaves' letter.
    groups: Option<(Set, usize, char)>,
}

/// The buffer that a region's kernels take turns in.
#[derive(Clone, Copy)]
pub(super) struct Panels {
    pub array: ArrayId,
    pub bytes: i64,
    pub is_private: bool,
}

pub(super) fn generate(plan: &Plan) -> Result<(Ast, Option<Panels>)> {
    if plan.scop.statements.is_empty() {
        return Ok((Ast::Block(Vec::new()), None));
    }
    let unjammed = plan.tree.loops().into_iter().filter_map(|each| Some((each, each.unjammed()?))).collect_vec();
    let mut generator = Generator {
        plan,
        translator: Translator { scop: plan.scop },
        marked: Vec::new(),
        kernels: IndexMap::new(),
        panels: None,
        unjammed: &unjammed,
        groups: None,
    };
    let (schedule, _) = generator.schedule(plan.tree, &mut Vec::new())?;
    let ast = generator.convert(&AstBuild::new(&plan.scop.facts()).node_from_schedule(&schedule), &[])?;
    if ast.descendants().len() > MAX_NODES + KERNEL_NODES * generator.kernels.len() {
        return Err(Error::Declined("the reordered loops would be too much code".into()));
    }
    Ok((ast, generator.panels))
}

type Leaf = (StmtId, String);
/// A schedule with its leaves.
type Part = (Schedule, Vec<Leaf>);

fn joined(first: Part, second: Part) -> Part {
    (first.0.sequence(&second.0), [first.1, second.1].concat())
}

fn leaves(parts: Vec<(StmtId, String, Set)>) -> Part {
    let each = parts.into_iter().map(|(id, name, domain)| (Schedule::leaf(&name, &domain), vec![(id, name)]));
    each.reduce(joined).expect("there is a statement")
}

fn tile_count(loops: &[&Loop]) -> usize {
    loops.iter().filter(|outer| outer.tile > 1).count()
}

impl<'a> Generator<'a> {
    /// A statement's instances with a further dimension for each tile loop, so that each knows its tile.
    fn lifted(&self, id: StmtId) -> Result<Set> {
        let (statement, path) = (self.plan.scop.statement(id), self.plan.tree.shared_loops(&[id]));
        let dims = statement.depth() + tile_count(&path);
        let tiles = path.iter().filter(|outer| outer.tile > 1).enumerate();
        let lifted = tiles.clone().fold(statement.domain.resized(dims), |domain, (index, outer)| {
            let start = PwAff::variable(dims, statement.depth() + index).scale(outer.tile.into());
            let (row, end) =
                (outer.rows[&id].function().resized(dims), start.add(&PwAff::constant(dims, outer.tile.into())));
            domain.intersect(&start.le_set(&row)).intersect(&row.lt_set(&end))
        });
        // What was split by blocks has divisions in its domain, and is plain once its block has a name.
        let Some((index, blocks)) = tiles.into_iter().find(|(_, outer)| outer.style == Style::Block) else {
            return Ok(lifted);
        };
        let mut plain = lifted.remove_divs();
        for (counter, direction) in (0..statement.depth()).cartesian_product([1, -1]) {
            let mut coefficients = vec![0; dims];
            (coefficients[counter], coefficients[statement.depth() + index]) = (direction, -blocks.tile);
            for offset in [Aff::linear(&coefficients, 0), Aff::linear(&coefficients, 0).neg()] {
                if let Some(least) = lifted.min_val(&offset).to_bound()? {
                    plain = plain.intersect(&PwAff::constant(dims, least).le_set(&offset.to_pw_aff()));
                }
            }
        }
        Ok(if plain.is_subset(&lifted)? { plain.remove_redundancies() } else { lifted })
    }

    /// The iteration of the last loop of `path`, as a function of a lifted instance.
    fn iteration(&self, id: StmtId, path: &[&Loop]) -> PwAff {
        let (depth, inner) = (self.plan.scop.statement(id).depth(), path[path.len() - 1]);
        let dims = depth + tile_count(&self.plan.tree.shared_loops(&[id]));
        if inner.tile > 1 {
            PwAff::variable(dims, depth + tile_count(path) - 1)
        } else {
            inner.rows[&id].function().resized(dims)
        }
    }

    /// Also returns the leaves: each statement, or part of one, by the name that isl knows it by.
    fn schedule(&mut self, tree: &'a Tree, path: &mut Vec<&'a Loop>) -> Result<Part> {
        match tree {
            Tree::Leaf(id) => {
                let letter = self.groups.as_ref().map_or('S', |(.., letter)| *letter);
                Ok(leaves(vec![(*id, format!("{letter}{}", id.0), self.scheduled(*id, path)?)]))
            }
            Tree::Sequence(parts) => {
                let parts: Vec<_> = parts.iter().map(|part| self.schedule(part, path)).try_collect()?;
                parts.into_iter().reduce(joined).ok_or_else(|| Error::Internal("an empty sequence".into()))
            }
            Tree::Loop(inner) => {
                path.push(inner);
                if let Some(run) = self.kernel_run(path)? {
                    path.pop();
                    return Ok(run);
                }
                let mark = self.marked.len().to_string();
                self.marked.push(path.clone());
                let unjammed = self
                    .unjammed
                    .iter()
                    .find(|(own, _)| std::ptr::eq(*own, &**inner))
                    .filter(|_| self.groups.is_none());
                let bodies = match (inner.style, inner.is_innermost(), inner.tile) {
                    _ if unjammed.is_some() => {
                        vec![(self.full_and_partial_groups(&unjammed.expect("it is some").1, path)?, LoopType::Atomic)]
                    }
                    (Style::Unrolled, ..) if !inner.body.has_loop() => self.full_and_partial(path)?,
                    (Style::Unrolled, ..) => vec![(self.schedule(&inner.body, path)?, LoopType::Unroll)],
                    (Style::Plain, true, _) => {
                        vec![(self.schedule(&inner.body, path)?, LoopType::Separate)]
                    }
                    (Style::Plain, _, 1) => vec![(self.schedule(&inner.body, path)?, LoopType::Default)],
                    _ => vec![(self.schedule(&inner.body, path)?, LoopType::Atomic)],
                };
                let wrap = |((body, inside), kind): (Part, LoopType)| {
                    let rows = inside.iter().map(|(id, name)| (name.clone(), self.iteration(*id, path))).collect_vec();
                    (body.inside_loop(&rows, kind, &mark), inside)
                };
                let whole = bodies.into_iter().map(wrap).reduce(joined);
                path.pop();
                whole.ok_or_else(|| Error::Internal("an empty loop".into()))
            }
        }
    }

    /// If a kernel starts at the end of `path`, a leaf with one instance for each run of it.
    fn kernel_run(&mut self, path: &[&Loop]) -> Result<Option<Part>> {
        if path[path.len() - 1].style != Style::Kernel {
            return Ok(None);
        }
        let kernel = Kernel::new(self.plan, path)?.ok_or(Error::NoKernel)?;
        let statement = self.plan.scop.statement(path[path.len() - 1].body.statements()[0]);
        let domain = self.lifted(statement.id)?;
        let dims = domain.dim(Dim::Out)?;
        if kernel.ast(self.plan, statement, &domain, &vec![Expr::Const(0); dims], 0)?.is_none() {
            return Err(Error::NoKernel);
        }
        let runs = kernel.contraction.counters().into_iter().fold(domain, |runs, counter| {
            let at_zero = PwAff::variable(dims, counter).eq_set(&PwAff::constant(dims, 0));
            runs.project_out(Dim::Out, counter, 1).insert_dims(Dim::Out, counter, 1).intersect(&at_zero)
        });
        let is_private = path.iter().any(|outer| outer.style == Style::Threaded);
        let known = self.panels.unwrap_or(Panels { array: kernel.buffer, bytes: 0, is_private });
        self.panels = Some(Panels {
            bytes: known.bytes.max(kernel.buffer_bytes()),
            is_private: known.is_private || is_private,
            ..known
        });
        self.kernels.insert(statement.id, (kernel, path.len() - 1));
        Ok(Some(leaves(vec![(statement.id, format!("K{}", statement.id.0), runs)])))
    }

    /// The lifted instances of a statement inside `path`, as far as they are in the groups being scheduled.
    fn scheduled(&self, id: StmtId, path: &[&Loop]) -> Result<Set> {
        let domain = self.lifted(id)?;
        let Some((groups, loops, _)) = &self.groups else { return Ok(domain) };
        Ok(domain.intersect(&groups.apply(&self.prefix(id, &path[..*loops])?.reverse())).coalesce())
    }

    /// From a lifted instance to its iterations of `loops`.
    fn prefix(&self, id: StmtId, loops: &[&Loop]) -> Result<Map> {
        let iterations = (1..=loops.len()).map(|end| self.iteration(id, &loops[..end])).collect_vec();
        Ok(Map::from_functions(iterations[0].dim(Dim::In)?, &iterations))
    }

    /// For each of `members`, the iterations of `loops` in which it has both ends of a tile of the `at`th loop.
    fn full(&self, members: &[StmtId], loops: &[&Loop], at: usize) -> Result<Vec<Set>> {
        let of_member = |&id: &StmtId| {
            let (domain, size) = (self.scheduled(id, loops)?, loops[at].tile);
            let (dims, prefix) = (domain.dim(Dim::Out)?, self.prefix(id, loops)?);
            let copy =
                loops[at].rows[&id].function().resized(dims).sub(&self.iteration(id, &loops[..=at]).scale(size.into()));
            let [first, last] = [0, size - 1]
                .map(|end| domain.intersect(&copy.eq_set(&PwAff::constant(dims, end.into()))).apply(&prefix));
            Ok(first.intersect(&last))
        };
        members.iter().map(of_member).collect()
    }

    /// The body of the loop at the end of `path`: jammed in full groups, and `unjammed` in the others.
    fn full_and_partial_groups(&mut self, unjammed: &'a Tree, path: &mut Vec<&'a Loop>) -> Result<Part> {
        let groups = path[path.len() - 1];
        let each = self.full(&groups.body.statements(), path, path.len() - 1)?;
        let full = each.iter().fold(Set::empty(path.len()), |all, own| all.union(own)).coalesce();
        self.groups = Some((full.clone(), path.len(), 'S'));
        let jammed = self.schedule(&groups.body, path)?;
        self.groups = Some((full.complement(), path.len(), 'R'));
        let rest = self.schedule(unjammed, path)?;
        self.groups = None;
        Ok(joined(jammed, rest))
    }

    /// The body of the unrolled loop at the end of `path`: copies where all of them run, and a loop elsewhere.
    fn full_and_partial(&self, path: &[&Loop]) -> Result<Vec<(Part, LoopType)>> {
        let (point, outer) = path.split_last().expect("the loop is on the path");
        let members = point.body.statements();
        let is_its_tile =
            |tile: &&Loop| tile.tile > 1 && tile.rows[&members[0]].coefficients == point.rows[&members[0]].coefficients;
        let at = outer
            .iter()
            .rposition(is_its_tile)
            .ok_or_else(|| Error::Internal("an unrolled loop has no tile".into()))?;
        // With holes in the domain this is too hopeful, and isl puts conditions around the copies.
        let full = self
            .full(&members, outer, at)?
            .iter()
            .fold(Set::universe(outer.len()), |all, own| all.intersect(own))
            .coalesce();
        let (mut copies, mut rest) = (Vec::new(), Vec::new());
        for &id in &members {
            let (domain, inside) = (self.scheduled(id, path)?, full.apply(&self.prefix(id, outer)?.reverse()));
            for (list, name, part) in
                [(&mut copies, "S", domain.intersect(&inside)), (&mut rest, "P", domain.subtract(&inside))]
            {
                if name == "S" || !part.intersect_params(&self.plan.scop.facts()).is_empty()? {
                    list.push((id, format!("{name}{}", id.0), part.coalesce()));
                }
            }
        }
        let parts = [(copies, LoopType::Unroll), (rest, LoopType::Atomic)];
        Ok(parts.into_iter().filter(|(list, _)| !list.is_empty()).map(|(list, kind)| (leaves(list), kind)).collect())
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
                let coordinates: Vec<Expr> =
                    arguments[1..].iter().map(|argument| self.translator.expr(argument)).try_collect()?;
                match self.kernels.get(&statement) {
                    Some((kernel, level)) => {
                        let (own, domain) = (self.plan.scop.statement(statement), self.lifted(statement)?);
                        kernel.ast(self.plan, own, &domain, &coordinates, *level)?.ok_or_else(|| malformed("kernel"))?
                    }
                    None => Ast::Instance { statement, coordinates },
                }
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
                // Loops past the end of the path are isl's own, over a counter that the others determine.
                let Some(scheduled) = path.get(depth) else {
                    let plain = For::new(depth, (expr(init)?, last), self.convert(body, path)?);
                    return Ok(For { step, is_remainder: true, ..plain }.into());
                };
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
                        let is_inside = scop.users(array).all(|user| scheduled.rows.contains_key(&user.id));
                        let in_memory = storage.dims.iter().any(|&extent| extent != Extent::Single);
                        in_memory
                            && (storage.scope > depth
                                || (is_inside && storage.scope == depth && depth > 0 && path[depth - 1].tile == 1))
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
                        .chain(
                            self.panels
                                .filter(|panels| panels.is_private && scheduled.body.has_kernel())
                                .map(|panels| panels.array),
                        )
                        .collect(),
                    label: scheduled.label,
                    is_remainder: scheduled.style == Style::Unrolled,
                    is_tile: scheduled.tile > 1,
                    source: source.map(|id| scop.loops[id.index()].copied_from.unwrap_or(id)),
                    steady: if !scheduled.is_innermost() || scheduled.style == Style::Unrolled {
                        Vec::new()
                    } else {
                        steady::accesses(scop, &path[..=depth])?
                    },
                    body: self.convert(body, path)?,
                }))
            }
        })
    }
}
