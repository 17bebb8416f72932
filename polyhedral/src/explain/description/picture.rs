//! Slices through the iterations of a nest's main statement, with their dependences and their new order.

use super::run;
use super::values::Values;
use super::window::Window;
use crate::dependence::{Dependence, Kind};
use crate::lower::{Outline, Translator};
use crate::model::{Error, Op, Result, Scop, Statement};
use crate::program::Expr;
use crate::schedule::Tree;
use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use polly_isl::{Dim, Map};
use serde::Serialize;
use std::cmp::Reverse;

/// Tiles up to this size repeat within a window. For larger ones the window moves to where they meet.
const SMALL_TILE: i64 = 8;

#[derive(Serialize)]
pub(super) struct Picture {
    statement: String,
    /// The loops along the axes, outermost first.
    axes: Vec<String>,
    /// The values of the sizes and of the other loops.
    fixed: Vec<(String, i64)>,
    /// In the source's order.
    points: Vec<Point>,
    dependences: Vec<Arrows>,
}

#[derive(Serialize)]
struct Point {
    at: Vec<i64>,
    step: usize,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tiles: Vec<i64>,
}

#[derive(Serialize)]
struct Arrows {
    kind: &'static str,
    array: String,
    /// Indices of points: the second waits for the first.
    pairs: Vec<(usize, usize)>,
}

pub(super) fn all(scop: &Scop, tree: &Tree, outline: &Outline, dependences: &[Dependence]) -> Result<Vec<Picture>> {
    let nodes = outline.descendants();
    let stages = |statement: &Statement| {
        tree.shared_loops(&[statement.id]).into_iter().flat_map(|outer| &outer.stages).collect_vec()
    };
    // Peeled borders have fewer dimensions than loops.
    let equalities = |statement: &Statement| statement.domain.affine_hull().to_set().plain_is_universe() != Ok(true);
    let rank = |each: &&Statement| Reverse((stages(each).len(), each.depth(), !equalities(each), each.reads().count()));
    let Some(statement) = scop.statements.iter().min_by_key(rank) else { return Ok(Vec::new()) };
    let views = match (&stages(statement)[..], statement.depth()) {
        ([columns, rows], _) => vec![vec![rows.axis, columns.axis], vec![rows.axis, rows.depth]],
        (_, 0) => Vec::new(),
        (_, depth @ (1 | 2)) => vec![(0..depth).collect()],
        (_, depth) => vec![vec![0, 1], vec![depth - 2, depth - 1]],
    };
    let mut pictures = Vec::new();
    for counters in views {
        let axes = counters.iter().sorted().map(|&counter| (counter, corner(&nodes, statement, counter))).collect_vec();
        if let Some(window) = Window::choose(scop, statement, &axes)? {
            let axes = axes.into_iter().map(|(counter, _)| counter).collect_vec();
            pictures.push(picture(scop, outline, dependences, statement, &axes, &window)?);
        }
    }
    Ok(pictures)
}

/// Where the first large tile along a counter ends, or else 0. A tile's size multiplies its loop's counter.
fn corner(nodes: &[&Outline], statement: &Statement, counter: usize) -> i64 {
    fn factor(expr: &Expr, depth: usize) -> i64 {
        match expr {
            Expr::Binary(op, a, b) => match (op, &**a, &**b) {
                (Op::Mul, &Expr::Const(size), &Expr::Loop(at)) if at == depth => size,
                _ => factor(a, depth).max(factor(b, depth)),
            },
            _ => 0,
        }
    }
    let sizes = nodes.iter().filter_map(|node| match node {
        Outline::For(tiles) if tiles.is_tile && tiles.hints.source == Some(statement.loops[counter]) => {
            let inside = tiles.body.descendants().into_iter().flat_map(Outline::expressions);
            inside.map(|expr| factor(expr, tiles.depth)).max()
        }
        _ => None,
    });
    sizes.filter(|&size| size > SMALL_TILE).max().unwrap_or(0)
}

fn picture(
    scop: &Scop,
    outline: &Outline,
    dependences: &[Dependence],
    statement: &Statement,
    axes: &[usize],
    window: &Window,
) -> Result<Picture> {
    let visits = run::visits(outline, statement.id, window)
        .ok_or_else(|| Error::Declined("the new loops could not be followed on small sizes".into()))?;
    let name = |counter: usize| scop.loops[statement.loops[counter].index()].name.clone();
    let used = statement.domain.used_params()?;
    let sizes = window.sizes.iter().map(|(param, value)| (scop.params[param.index()].name.clone(), *value));
    let others = (0..statement.depth()).filter(|counter| !axes.contains(counter));
    let point = |(point, visit): (&Vec<i64>, run::Visit)| Point {
        at: axes.iter().map(|&counter| point[counter]).collect(),
        step: visit.step,
        tiles: visit.tiles,
    };
    Ok(Picture {
        statement: statement.name(),
        axes: axes.iter().map(|&counter| name(counter)).collect(),
        fixed: (sizes.filter(|(name, _)| used.contains(name)))
            .chain(others.map(|counter| (name(counter), window.ranges[counter].0)))
            .collect(),
        points: window.points.iter().zip(visits).map(point).collect(),
        dependences: arrows(scop, dependences, statement, window)?,
    })
}

/// For each dependence of the statement on itself, or flow of data through one other, the first instance to wait.
fn arrows(scop: &Scop, dependences: &[Dependence], statement: &Statement, window: &Window) -> Result<Vec<Arrows>> {
    let mut groups: IndexMap<_, IndexSet<_>> = IndexMap::new();
    for first in dependences.iter().filter(|each| each.source.0 == statement.id) {
        let outward = first.relation.intersect_domain(&window.set);
        let (kind, relations) = match first.kind {
            Kind::Flow if first.sink.0 != statement.id => {
                let is_back = |next: &&Dependence| {
                    (next.kind, next.source.0, next.sink.0) == (Kind::Flow, first.sink.0, statement.id)
                };
                let back = dependences.iter().filter(is_back);
                ("indirect", back.map(|next| outward.apply_range(&next.relation)).collect())
            }
            _ if first.sink.0 != statement.id => continue,
            Kind::Flow => ("flow", vec![outward]),
            Kind::Anti => ("anti", vec![outward]),
            Kind::Output => ("output", vec![outward]),
            Kind::Reduction => ("reduction", vec![outward]),
        };
        for relation in relations {
            groups.entry((kind, first.array)).or_default().extend(nearest(scop, &relation, window)?);
        }
    }
    // A pair is drawn once, as its strongest kind.
    let mut drawn = IndexSet::new();
    let sorted = groups.into_iter().sorted_by_key(|((kind, _), _)| (*kind != "flow", *kind != "indirect"));
    let arrows = sorted.map(|((kind, array), pairs)| Arrows {
        kind,
        array: scop.array(array).name.clone(),
        pairs: pairs.into_iter().filter(|&pair| drawn.insert(pair)).collect(),
    });
    Ok(arrows.filter(|arrows| !arrows.pairs.is_empty()).collect())
}

fn nearest(scop: &Scop, relation: &Map, window: &Window) -> Result<Vec<(usize, usize)>> {
    let first = relation.intersect_range(&window.set).pairs().keep_params(|_| false)?;
    if first.is_empty()? {
        return Ok(Vec::new());
    }
    // Split the flat pairs into sources and sinks again, now that they are free of parameters.
    let depth = window.ranges.len();
    let both = first.identity().project_out(Dim::In, depth, depth).project_out(Dim::Out, 0, depth).lexmin();
    let has_sink = Translator::new(scop).membership(&both.domain())?;
    let sink: Vec<Expr> =
        both.functions()?.iter().map(|counter| Translator::new(scop).function(counter)).try_collect()?;
    let values = Values::new(&[]);
    let sources = window.points.iter().enumerate().filter(|(_, point)| values.of(&has_sink, point) == Some(1));
    let pair = |(from, point): (usize, &Vec<i64>)| {
        let sink: Vec<i64> = sink.iter().map(|counter| values.of(counter, point)).collect::<Option<_>>()?;
        Some((from, window.points.binary_search(&sink).ok()?))
    };
    Ok(sources.filter_map(pair).collect())
}
