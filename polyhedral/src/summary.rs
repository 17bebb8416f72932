//! Says what a schedule did, for the remark at the nest's line.

use crate::model::{Place, Scop, Statement};
use crate::program::{Ast, Buffer, Program, Step};
use crate::schedule::{Carries, Style, Tree};
use itertools::Itertools;

pub(crate) fn changes(scop: &Scop, tree: &Tree, program: &Program, removed_dead_code: bool) -> Vec<String> {
    let mut changes: Vec<String> = Vec::new();
    let mut note = |holds: bool, text: String| changes.extend(holds.then_some(text));
    let count = |amount: usize, noun: &str| format!("{amount} {noun}{}", if amount == 1 { "" } else { "s" });

    note(removed_dead_code, "removed iterations whose results are never used".into());
    note(!scop.preloads.is_empty(), format!("hoisted {}", count(scop.preloads.len(), "invariant load")));
    let tables = program.buffers.keys().filter(|&&array| scop.array(array).is_table()).count();
    note(tables > 0, format!("precomputed {}", count(tables, "costly expression")));
    let expanded = program.buffers.iter().filter(|(array, buffer)| {
        matches!(scop.array(**array).place, Place::Temporary(_)) && !matches!(buffer, Buffer::Register(_))
    });
    let expanded = expanded.count();
    note(expanded > 0, format!("expanded {}", count(expanded, "scalar")));
    let contracted = program.buffers.keys().filter(|&&array| scop.array(array).layout().is_some()).count();
    note(contracted > 0, format!("contracted {}", count(contracted, "local array")));

    let together = |a: &Statement, b: &Statement| tree.shared_depth(a.id, b.id);
    let pairs = scop.statements.iter().tuple_combinations().collect_vec();
    note(pairs.iter().any(|(a, b)| together(a, b) < a.shared_loops(b)), "distributed loops".into());
    note(pairs.iter().any(|(a, b)| together(a, b) > a.shared_loops(b)), "fused loops".into());

    let deepest = scop.statements.iter().map(Statement::depth).max();
    for statement in scop.statements.iter().filter(|statement| Some(statement.depth()) == deepest) {
        let loops = tree.shared_loops(&[statement.id]);
        let is_copies = |inner: &&&crate::schedule::Loop| inner.style == Style::Unrolled;
        let jammed = loops.iter().find(is_copies).and_then(|copies| {
            loops.iter().rfind(|tile| tile.tile > 1 && tile.rows[&statement.id] == copies.rows[&statement.id])
        });
        if let Some((counter, factor)) =
            jammed.and_then(|tile| Some((tile.rows[&statement.id].as_counter()?, tile.tile)))
        {
            note(
                true,
                format!("unrolled and jammed {} by {factor}", scop.loops[statement.loops[counter].index()].name),
            );
        }
        let as_points = |outer: &&crate::schedule::Loop| match jammed.is_some_and(|tile| std::ptr::eq(*tile, *outer)) {
            true => crate::schedule::Loop::new(outer.rows.clone(), 1, Tree::Sequence(Vec::new())),
            false => crate::schedule::Loop { body: Tree::Sequence(Vec::new()), rows: outer.rows.clone(), ..**outer },
        };
        let loops = loops.iter().filter(|outer| !is_copies(outer)).map(as_points).collect_vec();
        let counters =
            loops.iter().filter_map(|outer| Some((outer.rows[&statement.id].counters().next_back()?, outer.tile)));
        let (points, tiles): (Vec<_>, Vec<_>) = counters.partition(|&(_, tile)| tile == 1);
        let name = |counter: usize| &scop.loops[statement.loops[counter].index()].name;
        let order = points.iter().map(|&(counter, _)| counter).unique().collect_vec();
        note(!order.is_sorted(), format!("reordered to ({})", order.iter().map(|&counter| name(counter)).join(", ")));
        note(
            !tiles.is_empty(),
            format!("tiled {}", tiles.iter().map(|&(c, size)| format!("{} by {size}", name(c))).join(", ")),
        );
        let is_parallel = loops.last().is_some_and(|inner| inner.carries == Carries::Nothing);
        note(is_parallel, "proved the innermost loop parallel".into());
    }
    for node in program.ast.descendants() {
        if let Ast::RegisterBlock(block) = node {
            note(
                true,
                format!(
                    "reordered into a packed matrix kernel of {} x {} cells",
                    block.blocking.rows,
                    block.blocking.columns()
                ),
            );
        }
        if let Ast::For(inner) = node
            && let Some(source) = inner.source
        {
            note(inner.is_threaded, format!("runs {} on threads", scop.loops[source.index()].name));
        }
    }
    note(
        program.guard.iter().any(|step| matches!(step, Step::Inspect { .. })),
        "checks the row pointers at run time".into(),
    );
    changes.into_iter().unique().collect()
}
