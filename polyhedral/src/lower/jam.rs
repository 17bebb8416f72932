//! Lowers a block of one lane, given the code that runs its iterations in turn.
//!
//! ```text
//! for (i in block)                 if (the block is full && low <= high) {
//!   for (j = f(i); j <= g(i))        for (i in block) for (j = f(i); j < low) S(i, j);
//!     S(i, j);               =>      for (j = low; j <= high) { S(i0, j); S(i0 + 1, j); ... }
//!                                    for (i in block) for (j = high + 1; j <= g(i)) S(i, j);
//!                                  } else the code on the left
//! ```
//!
//! `low` and `high` bound what all copies have. The checker has shown that no dependence within a block leads to a
//! lower `i`, to an earlier part of the body, or within a part to a lower `j`. So each part may be cut at any `j`, and
//! each slice be run in either order. isl could find such code itself, but takes ten times as long, for more of it.

use super::generator::Generator;
use super::outline::{Action, For, Instance, Outline, Spread};
use crate::model::{Op, StmtId};
use crate::program::{Expr, Heat};
use crate::schedule::{Loop, Tree};
use itertools::Itertools;

/// A loop or an instance, and the condition under which it runs.
#[derive(Clone)]
struct Piece {
    condition: Expr,
    node: Outline,
}

fn pieces(outline: &Outline, condition: &Expr) -> Vec<Piece> {
    match outline {
        Outline::Sequence(parts) => parts.iter().flat_map(|part| pieces(part, condition)).collect(),
        Outline::If(own, arms) => {
            let fails = own.with(Op::Eq, &Expr::Const(0));
            [pieces(&arms[0], &condition.with(Op::And, own)), pieces(&arms[1], &condition.with(Op::And, &fails))]
                .concat()
        }
        node => vec![Piece { condition: condition.clone(), node: node.clone() }],
    }
}

fn in_turn(pieces: impl IntoIterator<Item = Piece>) -> Outline {
    Outline::sequence(pieces.into_iter().map(|piece| Outline::only_if(piece.condition, piece.node)))
}

/// The iterations of one full block.
struct Copies<'a> {
    generator: &'a Generator<'a>,
    rolled: &'a For,
    start: Expr,
    count: i64,
}

impl Generator<'_> {
    /// Code for `rolled`, which stands for the loop `points` over one block.
    pub(super) fn jammed(&self, rolled: For, points: &Loop) -> Outline {
        let count = points.block.expect("the points are a block's").size();
        // Written in terms of the block, the copies' places in a scalar's buffer are constants.
        let outer = Expr::Loop(rolled.depth - 1);
        let has_outer = rolled.first.mentions(&outer) || rolled.last.mentions(&outer);
        let start = if has_outer { Expr::Const(count).with(Op::Mul, &outer) } else { rolled.first.clone() };
        let is_full = Expr::all([rolled.first.at_most(&start), start.offset(count - 1).at_most(&rolled.last)]);
        let copies = Copies { generator: self, rolled: &rolled, start, count };
        match copies.in_lockstep(&rolled.body, &points.body, rolled.depth + 1).filter(|_| rolled.step == 1) {
            Some((condition, code)) => {
                Outline::either(is_full.with(Op::And, &condition), code, Outline::from(rolled).cooled(Heat::Warm))
            }
            None => rolled.into(),
        }
    }
}

impl Copies<'_> {
    /// The copies of `body`, which runs `tree` with loops from `depth` on. The code is right if the condition holds.
    fn in_lockstep(&self, body: &Outline, tree: &Tree, depth: usize) -> Option<(Expr, Outline)> {
        if let Tree::Loop(points) = tree
            && points.is_within_block()
            && points.body.has_loop()
            && let Some(joined) = self.with_inner_block(body, points, depth)
        {
            return Some(joined);
        }
        let (all, parts) = (pieces(body, &Expr::Const(1)), tree.clone().into_parts());
        let runs = parts.chunk_by(|a, b| !a.has_loop() && !b.has_loop()).collect_vec();
        let of_run = |run: &&[Tree]| {
            let members: Vec<StmtId> = run.iter().flat_map(Tree::statements).collect();
            all.iter()
                .filter(|piece| piece.node.instances().all(|own| members.contains(&own.statement)))
                .cloned()
                .collect_vec()
        };
        let split = runs.iter().map(of_run).collect_vec();
        if split.iter().map(Vec::len).sum::<usize>() != all.len() {
            return None;
        }
        let has_one_loop = parts.iter().filter(|part| part.has_loop()).count() == 1;
        let (mut condition, mut code) = (Expr::Const(1), Vec::new());
        for (run, pieces) in runs.into_iter().zip(split) {
            let plain = in_turn(pieces.clone());
            code.push(match run {
                [Tree::Loop(inner)] if !inner.is_within_block() => match self.through(&pieces, inner, depth) {
                    None if has_one_loop => return None,
                    None => self.repeated(plain),
                    // A block that is not full has the same code, so one copy of it serves both.
                    Some((own, jammed)) if has_one_loop => (condition = own, jammed).1,
                    Some((own, jammed)) => Outline::either(own, jammed, self.repeated(plain.cooled(Heat::Warm))),
                },
                _ => self.unrolled(plain),
            });
        }
        Some((condition, Outline::sequence(code)))
    }

    /// The same where `body` is the code for the `points` of another jam, whose copies are in lockstep if it is full.
    fn with_inner_block(&self, body: &Outline, points: &Loop, depth: usize) -> Option<(Expr, Outline)> {
        let Outline::If(test, arms) = body else { return self.in_lockstep(body, &points.body, depth + 1) };
        let (condition, code) = self.with_inner_block(&arms[0], points, depth)?;
        Some((self.across(test, Op::And).with(Op::And, &condition), code))
    }

    /// `expr` in all copies, joined by `op`.
    fn across(&self, expr: &Expr, op: Op) -> Expr {
        let each = (0..self.count).map(|copy| expr.replaced(&self.rolled.counter(), &self.start.offset(copy)));
        if op == Op::And { Expr::all(each) } else { Expr::extreme(op, each).expect("a block has copies") }
    }

    fn unrolled(&self, body: Outline) -> Outline {
        self.rolled.spread_from(&self.start, Spread { lanes: 1, copies: self.count, is_full: true }, body).into()
    }

    fn repeated(&self, body: Outline) -> Outline {
        let each = self.rolled.between(self.start.clone(), self.start.offset(self.count - 1));
        For { body, is_entered: true, ..each }.cooled(Heat::Finished).into()
    }

    /// Takes the copies through the chief loop among `pieces`, into which isl has cut `inner`.
    fn through(&self, pieces: &[Piece], inner: &Loop, depth: usize) -> Option<(Expr, Outline)> {
        let loops = pieces.iter().enumerate().filter_map(|(at, piece)| match &piece.node {
            Outline::For(own) if own.depth == depth && own.step == 1 && own.threaded_at.is_none() => Some((at, &**own)),
            _ => None,
        });
        let is_long = |own: &For| !matches!(own.last.less(&own.first), Expr::Const(_));
        let (at, chief) = loops.rev().max_by_key(|(_, own)| (is_long(own), own.body.instances().count()))?;
        let (before, after) = (&pieces[..at], &pieces[at + 1..]);
        // With conditions inside, the loop's bounds need not tell where the other pieces lie.
        if pieces.len() > 1 && chief.body.descendants().iter().any(|node| matches!(node, Outline::If(..))) {
            return None;
        }
        // Another piece may share the first or the last iteration.
        let low = self.across(&chief.first, Op::Max).offset((!before.is_empty()).into());
        let high = self.across(&chief.last, Op::Min).offset(-i64::from(!after.is_empty()));
        let slice = |first, last| Piece {
            condition: Expr::Const(1),
            node: Outline::from(chief.between(first, last)).cooled(Heat::Finished),
        };
        let head =
            (low != chief.first).then(|| before.iter().cloned().chain([slice(chief.first.clone(), low.offset(-1))]));
        let tail =
            (high != chief.last).then(|| [slice(high.offset(1), chief.last.clone())].into_iter().chain(after.to_vec()));
        let [head, tail] = [head.map(in_turn), tail.map(in_turn)].map(|side| Some(self.repeated(side?)));
        let is_cut = head.is_some() || tail.is_some();
        let overlap = if is_cut { low.with(Op::Le, &high) } else { Expr::Const(1) };
        let (condition, body) = self.in_lockstep(&chief.body, &inner.body, depth + 1)?;
        let body = Outline::either(condition, body, self.repeated(chief.body.cooled(Heat::Finished)));
        let middle = For { body, is_entered: is_cut || chief.is_entered, ..chief.between(low, high) };
        let code = Outline::sequence(head.into_iter().chain([self.unswitched(middle, chief)]).chain(tail));
        Some((self.across(&pieces[at].condition, Op::And).with(Op::And, &overlap), code))
    }

    /// Takes a test such as `b[k] != 0` out of `middle`, where it would prevent vectors. If it fails for one copy, the
    /// copies of `chief` run one after another, so that each can skip its loop as the source does.
    fn unswitched(&self, middle: For, chief: &For) -> Outline {
        let all = pieces(&chief.body, &Expr::Const(1));
        let is_plain =
            all.iter().all(|piece| piece.condition == Expr::Const(1) && matches!(piece.node, Outline::Instance(_)));
        let has_condition = |own: &&Instance| self.generator.scop.statement(own.statement).body.condition.is_some();
        let tested = chief.body.instances().filter(has_condition).collect_vec();
        if tested.is_empty() || !is_plain || !tested.iter().all(|own| chief.steady.conditions.contains(&own.statement))
        {
            return middle.into();
        }
        let probe = Outline::sequence(tested.into_iter().cloned().map(Outline::Instance)).with_action(Action::Probe);
        let probe = self.unrolled(probe.replaced(&middle.counter(), &middle.first));
        let apart = self.repeated(chief.between(middle.first.clone(), middle.last.clone()).cooled(Heat::Warm).into());
        let is_entered = if middle.is_entered { Expr::Const(1) } else { middle.first.at_most(&middle.last) };
        Outline::only_if(
            is_entered,
            Outline::Unswitched(Box::new([probe, For { is_entered: true, ..middle }.into(), apart])),
        )
    }
}
