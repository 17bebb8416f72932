//! Jams one group of iterations, given the code that runs them one after another.
//!
//! ```text
//! for (i in group)                 if (the group is full && low <= high) {
//!   for (j = f(i); j <= g(i))        for (i in group) for (j = f(i); j < low) S(i, j);
//!     S(i, j);               =>      for (j = low; j <= high) { S(i0, j); S(i0 + 1, j); ... }
//!                                    for (i in group) for (j = high + 1; j <= g(i)) S(i, j);
//!                                  } else the code on the left
//! ```
//!
//! `low` and `high` bound what all copies have. The checker has shown that no dependence within a group leads to a
//! lower `i`, to an earlier part of the body, or within a part to a lower `j`. So each part may be cut at any `j`, and
//! each slice be run in either order. isl could find such code itself, but takes ten times as long, for more of it.

use super::{Ast, Expr, For, Op};
use crate::model::StmtId;
use itertools::Itertools;

/// Statements in the body that are jammed together.
pub(super) struct Part {
    pub statements: Vec<StmtId>,
    /// If they are in a loop.
    pub jammed: Option<Jammed>,
}

/// An inner loop, once it holds the copies.
pub(super) struct Jammed {
    /// Its bounds and body do not matter.
    pub known: For,
    /// Its statements with a condition, if no condition changes during the loop.
    pub probed: Vec<StmtId>,
}

/// A loop or an instance, and the condition under which it runs.
#[derive(Clone)]
struct Piece {
    condition: Expr,
    node: Ast,
}

fn pieces(ast: &Ast, condition: &Expr) -> Vec<Piece> {
    match ast {
        Ast::Block(parts) => parts.iter().flat_map(|part| pieces(part, condition)).collect(),
        Ast::If { condition: own, then, otherwise } => {
            let fails = own.with(Op::Eq, &Expr::Const(0));
            [pieces(then, &condition.with(Op::And, own)), pieces(otherwise, &condition.with(Op::And, &fails))].concat()
        }
        node => vec![Piece { condition: condition.clone(), node: node.clone() }],
    }
}

fn in_turn(pieces: impl IntoIterator<Item = Piece>) -> Ast {
    Ast::Block(pieces.into_iter().map(|piece| Ast::only_if(piece.condition, piece.node)).collect())
}

fn statements(ast: &Ast) -> Vec<StmtId> {
    ast.descendants().into_iter().filter_map(Ast::instance).map(|(statement, _)| statement).collect()
}

struct Group<'a> {
    rolled: &'a For,
    /// The counter's value in each copy.
    copies: Vec<Expr>,
}

/// Code for `rolled`, which runs one group of at most `factor` iterations, that jams a full group.
pub(super) fn jam(rolled: For, factor: i64, parts: &[Part]) -> Ast {
    let all = pieces(&rolled.body, &Expr::Const(1));
    let of_part = |part: &Part| {
        let is_own = |piece: &&Piece| statements(&piece.node).iter().all(|id| part.statements.contains(id));
        all.iter().filter(is_own).cloned().collect_vec()
    };
    let split = parts.iter().map(of_part).collect_vec();
    if rolled.step != 1 || split.iter().map(Vec::len).sum::<usize>() != all.len() {
        return rolled.into();
    }
    // Written in terms of the group, the copies' places in a scalar's buffer are constants.
    let outer = Expr::Loop(rolled.depth - 1);
    let has_outer = rolled.first.mentions(&outer) || rolled.last.mentions(&outer);
    let start = if has_outer { Expr::Const(factor).with(Op::Mul, &outer) } else { rolled.first.clone() };
    let group = Group { rolled: &rolled, copies: (0..factor).map(|copy| start.offset(copy)).collect() };
    let mut is_jammed =
        rolled.first.with(Op::Eq, &start).with(Op::And, &rolled.last.with(Op::Eq, &start.offset(factor - 1)));
    let has_one_loop = parts.iter().filter(|part| part.jammed.is_some()).count() == 1;
    let mut body = Vec::new();
    for (part, pieces) in parts.iter().zip(split) {
        let plain = in_turn(pieces.clone());
        body.push(match part.jammed.as_ref().map(|jammed| group.jammed(&pieces, jammed)) {
            None => group.unrolled(&plain),
            Some(None) if has_one_loop => return rolled.into(),
            Some(None) => group.repeated(plain),
            // A group that is not full has the same code, so one copy of it serves both.
            Some(Some((condition, code))) if has_one_loop => {
                is_jammed = is_jammed.with(Op::And, &condition);
                code
            }
            Some(Some((condition, code))) => Ast::either(condition, code, group.repeated(plain)),
        });
    }
    Ast::either(is_jammed, Ast::Block(body), rolled.into())
}

impl Group<'_> {
    fn counter(&self) -> Expr {
        Expr::Loop(self.rolled.depth)
    }

    /// `expr` in all copies, joined by `op`.
    fn across(&self, expr: &Expr, op: Op) -> Expr {
        let each = self.copies.iter().map(|copy| expr.replaced(&self.counter(), copy)).unique();
        each.reduce(|all, next| all.with(op, &next)).expect("a group has copies")
    }

    fn unrolled(&self, body: &Ast) -> Ast {
        Ast::Block(self.copies.iter().map(|copy| replaced(body, &self.counter(), copy)).collect())
    }

    fn repeated(&self, body: Ast) -> Ast {
        let (first, last) = (self.copies[0].clone(), self.copies[self.copies.len() - 1].clone());
        For { first, last, body, is_remainder: true, ..self.rolled.clone() }.into()
    }

    /// Jams the chief loop among `pieces`, into which isl has cut one loop of the schedule. The code is right if the
    /// condition holds.
    fn jammed(&self, pieces: &[Piece], jammed: &Jammed) -> Option<(Expr, Ast)> {
        let loops = pieces.iter().enumerate().filter_map(|(at, piece)| match &piece.node {
            Ast::For(inner) if inner.depth == self.rolled.depth + 1 && inner.step == 1 => Some((at, &**inner)),
            _ => None,
        });
        let is_long = |inner: &For| !matches!(inner.last.with(Op::Sub, &inner.first), Expr::Const(_));
        let (at, chief) = loops.rev().max_by_key(|(_, inner)| (is_long(inner), statements(&inner.body).len()))?;
        let (before, after) = (&pieces[..at], &pieces[at + 1..]);
        // With conditions inside, the loop's bounds need not tell where the other pieces lie.
        if pieces.len() > 1 && chief.body.descendants().iter().any(|node| matches!(node, Ast::If { .. })) {
            return None;
        }
        // Another piece may share the first or the last iteration.
        let low = self.across(&chief.first, Op::Max).offset((!before.is_empty()).into());
        let high = self.across(&chief.last, Op::Min).offset(-i64::from(!after.is_empty()));
        let slice = |first: Expr, last: Expr| {
            let node = For { first, last, is_remainder: true, ..chief.clone() }.into();
            Piece { condition: Expr::Const(1), node }
        };
        let head =
            (low != chief.first).then(|| before.iter().cloned().chain([slice(chief.first.clone(), low.offset(-1))]));
        let tail =
            (high != chief.last).then(|| [slice(high.offset(1), chief.last.clone())].into_iter().chain(after.to_vec()));
        let [head, tail] = [head.map(in_turn), tail.map(in_turn)].map(|side| side.map(|side| self.repeated(side)));
        let is_cut = head.is_some() || tail.is_some();
        let overlap = if is_cut { low.with(Op::Le, &high) } else { Expr::Const(1) };
        let body = self.unrolled(&chief.body);
        let middle = self.unswitched(
            For { depth: chief.depth, first: low, last: high, body, ..jammed.known.clone() },
            chief,
            jammed,
        );
        let code = Ast::Block(head.into_iter().chain([middle]).chain(tail).collect());
        Some((self.across(&pieces[at].condition, Op::And).with(Op::And, &overlap), code))
    }

    /// Takes a test such as `b[k] != 0` out of `middle`, where it would prevent vectors. If it fails for one copy, the
    /// copies of `chief` run one after another, so that each can skip its loop as the source does.
    fn unswitched(&self, middle: For, chief: &For, jammed: &Jammed) -> Ast {
        let all = pieces(&middle.body, &Expr::Const(1));
        let is_plain = all.iter().all(|piece| piece.condition == Expr::Const(1) && piece.node.instance().is_some());
        if jammed.probed.is_empty() || !is_plain {
            return middle.into();
        }
        let is_probed = |piece: &Piece| piece.node.instance().is_some_and(|(id, _)| jammed.probed.contains(&id));
        let probe = replaced(&in_turn(all.into_iter().filter(is_probed)), &Expr::Loop(middle.depth), &middle.first);
        let apart =
            self.repeated(For { first: middle.first.clone(), last: middle.last.clone(), ..chief.clone() }.into());
        let is_entered = middle.first.with(Op::Le, &middle.last);
        let [probe, then, otherwise] = [probe, middle.into(), apart].map(Box::new);
        Ast::only_if(is_entered, Ast::IfAlways { probe, then, otherwise })
    }
}

fn replaced(ast: &Ast, old: &Expr, new: &Expr) -> Ast {
    let (expr, inner) = (|expr: &Expr| expr.replaced(old, new), |ast: &Ast| replaced(ast, old, new));
    match ast {
        Ast::Block(parts) => Ast::Block(parts.iter().map(inner).collect()),
        Ast::If { condition, then, otherwise } => Ast::either(expr(condition), inner(then), inner(otherwise)),
        Ast::For(own) => {
            For { first: expr(&own.first), last: expr(&own.last), body: inner(&own.body), ..(**own).clone() }.into()
        }
        Ast::Instance { statement, coordinates } => {
            Ast::Instance { statement: *statement, coordinates: coordinates.iter().map(expr).collect() }
        }
        Ast::IfAlways { .. } | Ast::Move(_) | Ast::RegisterBlock(_) => unreachable!("a kernel is never jammed"),
    }
}
