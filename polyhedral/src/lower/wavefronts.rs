//! Runs two loops over tiles by diagonals, so that threads can share each one.
//!
//! ```text
//! for (I) for (J) tile(I, J)     =>     for (w) on threads for (I) tile(I, w - I)
//! ```
//!
//! The checker has proved that no dependence runs backwards in either loop, so none joins two tiles of one diagonal.

use super::outline::{For, Outline, extreme_in};
use crate::model::Op;
use crate::program::{Expr, Hints};

/// `None` unless each instance is in a plain second loop whose ends are known for all iterations of the first.
fn by_diagonals(outer: &For) -> Option<For> {
    let seconds = || outer.body.loops().filter(|inner| inner.is_in_wavefront);
    let inside: usize = seconds().map(|inner| inner.body.instances().count()).sum();
    let are_plain = seconds().all(|inner| inner.step == 1 && inner.depth == outer.depth + 1);
    (outer.step == 1 && are_plain && inside == outer.body.instances().count()).then_some(())?;
    let end = |op| {
        let own =
            seconds().map(|inner| extreme_in(&[outer], op, if op == Op::Min { &inner.first } else { &inner.last }));
        Expr::extreme(op, own.collect::<Option<Vec<_>>>()?)
    };
    let (low, high, spare) = (end(Op::Min)?, end(Op::Max)?, Expr::Argument(usize::MAX));
    // The diagonal takes the first loop's depth, and the first loop that of the second.
    let (wave, tile) = (outer.counter(), Expr::Loop(outer.depth + 1));
    let tested = outer.body.map(&|node| match node {
        Outline::For(inner) if inner.is_in_wavefront => {
            let is_inside = inner.first.with(Op::Le, &tile).with(Op::And, &tile.with(Op::Le, &inner.last));
            Outline::only_if(is_inside, inner.body)
        }
        other => other,
    });
    let body = tested.replaced(&tile, &spare).replaced(&wave, &tile).replaced(&spare, &wave.with(Op::Sub, &tile));
    let diagonal = For {
        depth: outer.depth + 1,
        hints: Hints { is_parallel: true, ..outer.hints.clone() },
        body,
        ..outer.between(
            outer.first.with(Op::Max, &wave.with(Op::Sub, &high)),
            outer.last.with(Op::Min, &wave.with(Op::Sub, &low)),
        )
    };
    let ends = (outer.first.with(Op::Add, &low), outer.last.with(Op::Add, &high));
    Some(For { is_tile: true, ..For::new(outer.depth, ends, diagonal.into()) })
}

pub(super) fn with_wavefronts(outline: &Outline) -> Outline {
    outline.map(&|node| match node {
        Outline::For(outer) if outer.threaded_at.is_some() && !outer.hints.is_parallel => {
            by_diagonals(&outer).unwrap_or(For { threaded_at: None, ..*outer }).into()
        }
        other => other,
    })
}
