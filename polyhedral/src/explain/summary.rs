//! Says what a schedule did, for the remarks at the nest's line.

use crate::lower::{Action, Outline};
use crate::model::{Place, Scop, Statement};
use crate::optimize::Optimized;
use crate::program::{Program, Purpose, Space, Step};
use crate::schedule::{Carries, Tree};
use itertools::Itertools;

/// Each change, in a user's words.
pub fn changes(optimized: &Optimized) -> Vec<String> {
    let Optimized { checked, lowered, removed_dead_code, is_recovered, .. } = optimized;
    let (scop, tree, program) = (checked.scop(), checked.tree(), &lowered.program);
    let mut changes: Vec<String> = Vec::new();
    let mut note = |holds: bool, text: &str| changes.extend(holds.then(|| text.to_owned()));
    note(*is_recovered, "recovered the plain nest from its blocks or copies");
    note(*removed_dead_code, "removed iterations whose results are never used");
    let stored = |wanted: fn(&Place) -> bool| {
        checked.storage().iter().filter(move |(array, _)| wanted(&scop.array(**array).place))
    };
    let scalars = stored(|place| matches!(place, Place::Temporary(_))).map(|(&array, _)| Some(array));
    let is_expanded = |array: &Option<_>| {
        program.buffers.values().any(|own| own.array == *array && !matches!(own.space, Space::Register(_)))
    };
    for (verb, amount, noun) in [
        ("hoisted", scop.preloads.len(), "invariant load"),
        ("precomputed", stored(|place| matches!(place, Place::Table(_))).count(), "costly expression"),
        ("expanded", scalars.filter(is_expanded).count(), "scalar"),
        ("contracted", stored(|place| matches!(place, Place::Memory(_))).count(), "local array"),
    ] {
        note(amount > 0, &format!("{verb} {amount} {noun}{}", if amount == 1 { "" } else { "s" }));
    }
    changes.extend(
        checked.rings().iter().map(|(&array, rows)| format!("keeps {rows} rows of {}", scop.array(array).mention)),
    );
    let mut note = |holds: bool, text: &str| changes.extend(holds.then(|| text.to_owned()));
    let together = |a: &Statement, b: &Statement| tree.shared_depth(a.id, b.id);
    let pairs = scop.statements.iter().tuple_combinations().collect_vec();
    note(pairs.iter().any(|(a, b)| together(a, b) < a.shared_loops(b)), "distributed loops");
    note(pairs.iter().any(|(a, b)| together(a, b) > a.shared_loops(b)), "fused loops");

    let deepest = scop.statements.iter().map(Statement::depth).max();
    let in_registers = |statement: &&Statement| block(&lowered.outline, statement).is_some();
    let (blocked, others): (Vec<_>, Vec<_>) = scop.statements.iter().partition(in_registers);
    changes.extend(
        others.into_iter().filter(|own| Some(own.depth()) == deepest).flat_map(|own| new_order(scop, tree, own)),
    );
    changes.extend(blocked.into_iter().filter_map(|own| block(&lowered.outline, own)));
    let threaded =
        lowered.outline.loops().filter(|inner| inner.threaded_at.is_some()).filter_map(|inner| inner.hints.source);
    changes.extend(threaded.map(|source| format!("runs {} on threads", scop.loops[source.index()].name)));
    changes.extend(optimized.has_wavefront().then(|| "its tiles run as a wavefront".into()));
    let inspects = program.guard.iter().any(|step| matches!(step, Step::Inspect { .. }));
    changes.extend(inspects.then(|| "checks the row pointers at run time".into()));
    changes.into_iter().unique().collect()
}

/// What is said of a statement whose cells are kept in vector registers.
fn block(outline: &Outline, statement: &Statement) -> Option<String> {
    let routines = outline.descendants().into_iter().filter(|node| matches!(node, Outline::Routine(_)));
    let (loops, instance) = routines
        .filter_map(|routine| routine.children()[0].as_nest())
        .find(|(_, own)| own.statement == statement.id && !matches!(own.action, Action::Fill(_)))?;
    let axes = loops.iter().filter(|own| own.hints.source.is_some()).filter_map(|own| own.spread);
    let cells = axes.map(|spread| spread.lanes * spread.copies).join(" x ");
    Some(match instance.action {
        Action::Staged => format!("reordered into a packed matrix kernel of {cells} cells"),
        _ => format!("reordered into register blocks of {cells} cells"),
    })
}

fn new_order(scop: &Scop, tree: &Tree, statement: &Statement) -> Vec<String> {
    let (loops, mut changes) = (tree.shared_loops(&[statement.id]), Vec::new());
    let name = |counter: usize| &scop.loops[statement.loops[counter].index()].name;
    let (mut order, mut tiles) = (Vec::new(), Vec::new());
    for (outer, counter) in
        loops.iter().filter_map(|outer| Some((outer, outer.rows[&statement.id].counters().next_back()?)))
    {
        if outer.block.is_some() {
            changes.push(format!("unrolled and jammed {} by {}", name(counter), outer.tile));
        }
        if outer.tile == 1 || outer.block.is_some() {
            order.push(counter);
        } else {
            tiles.push(format!("{} by {}", name(counter), outer.tile));
        }
    }
    let order = order.into_iter().unique().collect_vec();
    changes.extend(
        (!order.is_sorted())
            .then(|| format!("reordered to ({})", order.iter().map(|&counter| name(counter)).join(", "))),
    );
    changes.extend((!tiles.is_empty()).then(|| format!("tiled {}", tiles.join(", "))));
    let is_parallel = loops.last().is_some_and(|inner| inner.carries == Carries::Nothing);
    changes.extend(is_parallel.then(|| "proved the innermost loop parallel".into()));
    changes
}

/// What the guard makes sure of, in a user's words.
pub fn guard_summary(program: &Program) -> Vec<&'static str> {
    let describe = |step: &Step| match step {
        Step::Require { purpose: Purpose::Size, .. } => Some("the sizes are large enough to gain"),
        Step::Require { purpose: Purpose::Limit | Purpose::Assumption, .. } => {
            Some("no bound or subscript wraps or leaves the nest early")
        }
        Step::Require { purpose: Purpose::Shape, .. } => Some("subscripts stay inside their rows"),
        Step::Require { purpose: Purpose::Overlap, .. } => Some("what is written overlaps nothing else"),
        Step::Inspect { .. } => Some("each written row is apart from all others"),
        Step::Scan { .. } => Some("indirect reads stay clear of what is written"),
        Step::Measure { .. } => Some("each row is long enough"),
        Step::Allocate { .. } => Some("a buffer can be allocated"),
        Step::Define { .. } | Step::Derive { .. } => None,
    };
    program.guard.iter().filter_map(describe).unique().collect()
}
