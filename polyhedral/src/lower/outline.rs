//! The new loops with their bounds, around whole instances.

use crate::check::Steady;
use crate::model::{NodeId, Op, StmtId};
use crate::program::{Expr, Heat, Hints};
use itertools::Itertools;

/// What is done with an instance.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// All of it, as the source does.
    Run,
    /// All of it, with values from its stages.
    Staged,
    /// The values of its stage with this number are computed and stored there.
    Fill(usize),
    /// Its condition is tested, for [`Outline::Unswitched`].
    Probe,
    /// The guard notes the address that it would write out.
    Note,
    /// The guard requires this node to be at least its argument with this number.
    Require(NodeId, usize),
}

/// One point of a statement's domain.
#[derive(Clone, Debug)]
pub struct Instance {
    /// Whose.
    pub statement: StmtId,
    /// Its counters, then the iteration of each tile loop around it.
    pub coordinates: Vec<Expr>,
    /// What is done with it.
    pub action: Action,
}

/// The shape of a loop that is written out. Its counter lies in `0..lanes * copies`.
#[derive(Clone, Copy, Debug)]
pub struct Spread {
    /// The iterations in one vector, or 1.
    pub lanes: i64,
    /// The vectors or scalars.
    pub copies: i64,
    /// The loop's bounds leave out none of these. Otherwise they leave at least one.
    pub is_full: bool,
}

/// A loop, whose counter is `Expr::Loop(depth)`.
#[derive(Clone, Debug)]
pub struct For {
    /// Greater than that of any loop around it.
    pub depth: usize,
    /// The counter's first value.
    pub first: Expr,
    /// The counter does not go beyond this.
    pub last: Expr,
    /// Positive.
    pub step: i64,
    /// It is known to run at least once.
    pub is_entered: bool,
    /// It steps through tiles or blocks.
    pub is_tile: bool,
    /// If it runs on threads, its depth in the schedule.
    pub threaded_at: Option<usize>,
    /// It is the second loop of a wavefront that has yet to be turned into diagonals.
    pub is_in_wavefront: bool,
    /// If there is one, it is no loop in the program.
    pub spread: Option<Spread>,
    /// What the schedule knows about it.
    pub hints: Hints,
    /// What it may keep in registers.
    pub steady: Steady,
    /// One iteration.
    pub body: Outline,
}

/// The order in which a program takes its instances.
#[derive(Clone, Debug)]
pub enum Outline {
    /// One after another.
    Sequence(Vec<Outline>),
    /// A loop.
    For(Box<For>),
    /// The first part if an integer is not zero, and otherwise the second.
    If(Expr, Box<[Outline; 2]>),
    /// The second part if the condition of every instance in the first holds, and otherwise the third. The second need
    /// not test them again.
    Unswitched(Box<[Outline; 3]>),
    /// Code that goes into a routine, to be shared.
    Routine(Box<Outline>),
    /// An instance.
    Instance(Instance),
}

impl From<For> for Outline {
    fn from(inner: For) -> Outline {
        Outline::For(Box::new(inner))
    }
}

impl For {
    /// A loop about which nothing is known.
    pub(super) fn new(depth: usize, (first, last): (Expr, Expr), body: Outline) -> For {
        let (is_entered, is_tile, is_in_wavefront, hints, steady) = Default::default();
        For {
            depth,
            first,
            last,
            step: 1,
            is_entered,
            is_tile,
            threaded_at: None,
            is_in_wavefront,
            spread: None,
            hints,
            steady,
            body,
        }
    }

    pub(super) fn counter(&self) -> Expr {
        Expr::Loop(self.depth)
    }

    /// This loop on another range.
    pub(super) fn between(&self, first: Expr, last: Expr) -> For {
        For { first, last, is_entered: false, ..self.clone() }
    }

    /// This loop for what is left beside a block. It is worth less code, and is not the loop that anyone asked about.
    pub(super) fn cooled(self, heat: Heat) -> For {
        let heat = if self.hints.label.is_some() { Heat::Finished } else { heat };
        For { hints: Hints { heat, label: None, ..self.hints }, ..self }
    }

    /// This loop with a counter that is 0 where the old one is `start`.
    pub(super) fn shifted(&self, start: &Expr) -> For {
        let body = self.body.replaced(&self.counter(), &start.with(Op::Add, &self.counter()));
        For { first: self.first.less(start), last: self.last.less(start), body, ..self.clone() }
    }

    /// The iterations of this loop from `start` on, written out around `body`.
    pub(super) fn spread_from(&self, start: &Expr, spread: Spread, body: Outline) -> For {
        let mut own = For { spread: Some(spread), is_entered: true, body, ..self.clone() }.shifted(start);
        if spread.is_full {
            (own.first, own.last) = (Expr::Const(0), Expr::Const(spread.lanes * spread.copies - 1));
        }
        own
    }
}

impl Outline {
    pub(super) const NOTHING: Outline = Outline::Sequence(Vec::new());

    pub(super) fn sequence(parts: impl IntoIterator<Item = Outline>) -> Outline {
        let flat =
            parts.into_iter().flat_map(|part| if let Outline::Sequence(parts) = part { parts } else { vec![part] });
        <[Outline; 1]>::try_from(flat.collect_vec()).map_or_else(Outline::Sequence, |[only]| only)
    }

    pub(super) fn either(condition: Expr, then: Outline, otherwise: Outline) -> Outline {
        match condition {
            Expr::Const(0) => otherwise,
            Expr::Const(_) => then,
            _ => Outline::If(condition, Box::new([then, otherwise])),
        }
    }

    pub(super) fn only_if(condition: Expr, then: Outline) -> Outline {
        Outline::either(condition, then, Outline::NOTHING)
    }

    /// The parts directly inside it.
    pub fn children(&self) -> &[Outline] {
        match self {
            Outline::Sequence(parts) => parts,
            Outline::For(inner) => std::slice::from_ref(&inner.body),
            Outline::If(_, parts) => &parts[..],
            Outline::Unswitched(parts) => &parts[..],
            Outline::Routine(body) => std::slice::from_ref(body),
            Outline::Instance(_) => &[],
        }
    }

    /// This node and everything below it.
    pub fn descendants(&self) -> Vec<&Outline> {
        std::iter::once(self).chain(self.children().iter().flat_map(Outline::descendants)).collect()
    }

    /// All of them, in the order of the text.
    pub fn instances(&self) -> impl Iterator<Item = &Instance> {
        self.descendants()
            .into_iter()
            .filter_map(|node| if let Outline::Instance(own) = node { Some(own) } else { None })
    }

    /// All of them, each before those inside it.
    pub fn loops(&self) -> impl Iterator<Item = &For> {
        self.descendants()
            .into_iter()
            .filter_map(|node| if let Outline::For(inner) = node { Some(&**inner) } else { None })
    }

    /// The loops, if each holds nothing but the next, with the one instance inside them.
    pub(crate) fn as_nest(&self) -> Option<(Vec<&For>, &Instance)> {
        match self {
            Outline::Instance(instance) => Some((Vec::new(), instance)),
            Outline::For(outer) => {
                outer.body.as_nest().map(|(inner, instance)| ([vec![&**outer], inner].concat(), instance))
            }
            _ => None,
        }
    }

    /// The expressions of this node alone.
    pub fn expressions(&self) -> Vec<&Expr> {
        match self {
            Outline::For(inner) => vec![&inner.first, &inner.last],
            Outline::If(condition, _) => vec![condition],
            Outline::Instance(instance) => instance.coordinates.iter().collect(),
            _ => Vec::new(),
        }
    }

    /// This outline with each node passed through `change`, after those inside it.
    pub(super) fn map(&self, change: &impl Fn(Outline) -> Outline) -> Outline {
        let inner = |part: &Outline| part.map(change);
        change(match self {
            Outline::Sequence(parts) => Outline::sequence(parts.iter().map(inner)),
            Outline::For(own) => {
                let (first, last, hints, steady) =
                    (own.first.clone(), own.last.clone(), own.hints.clone(), own.steady.clone());
                For { first, last, hints, steady, body: inner(&own.body), ..**own }.into()
            }
            Outline::If(condition, parts) => Outline::If(condition.clone(), Box::new(parts.each_ref().map(inner))),
            Outline::Unswitched(parts) => Outline::Unswitched(Box::new(parts.each_ref().map(inner))),
            Outline::Routine(body) => Outline::Routine(Box::new(inner(body))),
            Outline::Instance(_) => self.clone(),
        })
    }

    pub(super) fn replaced(&self, leaf: &Expr, by: &Expr) -> Outline {
        let new = |expr: &Expr| expr.replaced(leaf, by);
        self.map(&|node| match node {
            Outline::For(own) => For { first: new(&own.first), last: new(&own.last), ..*own }.into(),
            Outline::If(condition, parts) => {
                let [then, otherwise] = *parts;
                Outline::either(new(&condition), then, otherwise)
            }
            Outline::Instance(own) => {
                Outline::Instance(Instance { coordinates: own.coordinates.iter().map(new).collect(), ..own })
            }
            other => other,
        })
    }

    pub(super) fn with_action(&self, action: Action) -> Outline {
        self.map(&|node| {
            if let Outline::Instance(own) = node { Outline::Instance(Instance { action, ..own }) } else { node }
        })
    }

    pub(super) fn cooled(&self, heat: Heat) -> Outline {
        self.map(&|node| if let Outline::For(own) = node { own.cooled(heat).into() } else { node })
    }
}

/// The least or greatest value of `expr` in a nest of loops that are not empty, if that is plain to see.
pub(super) fn extreme_in(loops: &[&For], op: Op, expr: &Expr) -> Option<Expr> {
    let in_loop = |expr: Expr, each: &&For| {
        let is_last = (expr.direction(&each.counter())? > 0) == (op == Op::Max);
        Some(expr.replaced(&each.counter(), if is_last { &each.last } else { &each.first }))
    };
    let terms = expr.terms(op).into_iter().map(|term| loops.iter().rev().try_fold(term.clone(), in_loop));
    Expr::extreme(op, terms.collect::<Option<Vec<_>>>()?)
}
