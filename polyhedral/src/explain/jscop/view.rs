//! The model in the format's terms, which are C++ Polly's: counters start at 0, parameters and arrays are numbered
//! as they first appear, and subscripts with constant strides are folded into one.

use crate::model::{Access, ArrayId, Layout, LoopId, Result, Scop, Slot, Statement, StmtId, param_ranges};
use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use polly_isl::{Dim, Map, PwAff, Set};

/// What a file says about a region that its model does not know.
#[derive(Clone, Debug, Default)]
pub struct Source {
    /// `%ENTRY---%EXIT`
    pub name: String,
    /// `FILE: FIRST-LAST`
    pub location: Option<String>,
    /// As LLVM spells them, by `TypeId`.
    pub types: Vec<String>,
    /// The order of the instructions, by `OpId`.
    pub positions: Vec<usize>,
    /// The first value of each counter where that is a constant, by `LoopId`. Loops beyond these start at 0.
    pub starts: Vec<Option<i128>>,
}

pub(super) struct View {
    pub params: Vec<String>,
    /// What holds of them wherever the new code runs.
    pub facts: Set,
    /// The index is the number in the name.
    pub arrays: Vec<ArrayView>,
    /// In the model's order.
    pub statements: Vec<StatementView>,
}

pub(super) struct ArrayView {
    pub element: String,
    /// 0 for a scalar, and for an array that is no longer used.
    pub dims: usize,
}

pub(super) struct StatementView {
    pub id: StmtId,
    pub depth: usize,
    /// From the model's counters to the file's.
    pub iterations: Map,
    pub domain: Set,
    pub accesses: Vec<AccessView>,
}

pub(super) struct AccessView {
    pub is_write: bool,
    pub array: usize,
    pub relation: Map,
}

impl View {
    /// `scop` is `original` simplified. The scalars that are gone from it still count, as they do in C++ Polly.
    pub fn new(scop: &Scop, original: &Scop, source: &Source) -> Result<View> {
        let all = original.statements.iter().flat_map(|each| in_order(each, original, source));
        let unused = || ArrayView { element: String::new(), dims: 0 };
        let mut arrays: IndexMap<ArrayId, ArrayView> = all.map(|(_, access)| (access.array, unused())).collect();
        let mut statements = Vec::new();
        for statement in &scop.statements {
            let iterations = iterations(scop, statement, source)?;

            let mut accesses = Vec::new();
            for (is_write, access) in in_order(statement, original, source) {
                let layout = scop.array(access.array).layout();
                let subscripts = layout.map_or(Vec::new(), |layout| folded(layout, access, statement.depth()));
                let element = source.types.get(access.element.id.index()).cloned().unwrap_or_default();
                let (array, _) = arrays.insert_full(access.array, ArrayView { element, dims: subscripts.len() });
                let relation = Map::from_functions(statement.depth(), &subscripts).apply_domain(&iterations);
                accesses.push(AccessView { is_write, array, relation });
            }
            let domain = statement.domain.apply(&iterations);
            statements.push(StatementView { id: statement.id, depth: statement.depth(), iterations, domain, accesses });
        }

        let mut names = used_params(&statements)?;
        let strides = arrays.keys().filter_map(|&array| scop.array(array).layout()).flat_map(|layout| &layout.strides);
        names.extend(strides.flat_map(|stride| stride.atoms()).map(|param| scop.params[param.index()].name.clone()));
        let rename = |name: &str| format!("p_{}", names.get_index_of(name).unwrap_or(names.len()));
        for statement in &mut statements {
            statement.domain = statement.domain.drop_unused_params().rename_params(rename)?;
            for map in statement.accesses.iter_mut().map(|each| &mut each.relation).chain([&mut statement.iterations]) {
                *map = map.drop_unused_params().rename_params(rename)?;
            }
        }
        let facts = scop.facts().intersect(&param_ranges(&scop.params, &names.iter().cloned().collect_vec()));
        Ok(View {
            params: names.iter().map(|name| rename(name)).collect(),
            facts: facts.keep_params(|name| names.contains(name))?.rename_params(rename)?,
            arrays: arrays.into_values().collect(),
            statements,
        })
    }
}

/// Each access with whether it writes: first the reads that stand for a scalar, then the loads, then the writes.
fn in_order<'a>(statement: &'a Statement, original: &Scop, source: &Source) -> Vec<(bool, &'a Access)> {
    let was_read = |array| {
        original.users(array).any(|old| old.id == statement.id && old.reads().any(|(_, read)| read.array == array))
    };
    let position = |access: &Access| {
        access.origin.filter(|_| was_read(access.array)).and_then(|origin| source.positions.get(origin.index()))
    };
    let accesses = statement.accesses().map(|(slot, access)| (matches!(slot, Slot::Write(_)), access));
    accesses.sorted_by_key(|&(is_write, access)| (is_write, position(access).filter(|_| !is_write))).collect()
}

/// Those of the starts and bounds from the outside in, then the others.
fn used_params(statements: &[StatementView]) -> Result<IndexSet<String>> {
    let mut names = IndexSet::new();
    for statement in statements {
        for depth in 1..=statement.depth {
            let outer = statement.iterations.project_out(Dim::Out, depth, statement.depth - depth);
            names.extend(outer.pairs().used_params()?);
            names.extend(statement.domain.resized(depth).gist_params(&statement.domain.params()).used_params()?);
        }
    }
    for statement in statements {
        names.extend(statement.domain.used_params()?);
        for access in &statement.accesses {
            names.extend(access.relation.pairs().used_params()?);
        }
    }
    Ok(names)
}

/// The subscripts with a variable stride or none, then the sum of all others, in cells.
fn folded(layout: &Layout, access: &Access, depth: usize) -> Vec<PwAff> {
    let in_cells = |bytes: Option<i128>| {
        bytes.filter(|bytes| bytes % i128::from(layout.cell_bytes) == 0).map(|all| all / i128::from(layout.cell_bytes))
    };
    let mut sum = PwAff::constant(depth, in_cells(layout.offset.as_constant()).unwrap_or(0));
    let mut subscripts = Vec::new();
    for (subscript, stride) in access.subscripts.iter().zip(&layout.strides) {
        match in_cells(stride.as_constant()) {
            Some(cells) if cells != 0 => sum = sum.add(&subscript.scale(cells)),
            _ => subscripts.push(subscript.clone()),
        }
    }
    subscripts.push(sum);
    subscripts
}

fn iterations(scop: &Scop, statement: &Statement, source: &Source) -> Result<Map> {
    let dims = statement.depth();
    let mut functions = Vec::new();
    for (depth, &id) in statement.loops.iter().enumerate() {
        let start = match source.starts.get(id.index()).copied().unwrap_or(Some(0)) {
            Some(start) => PwAff::constant(depth, start),
            None => lower_bound(scop, id, depth)?,
        };
        functions.push(PwAff::variable(dims, depth).sub(&start.resized(dims)));
    }
    Ok(Map::from_functions(dims, &functions))
}

/// The variable start of a loop, as far as its instances show it. Otherwise 0.
fn lower_bound(scop: &Scop, id: LoopId, depth: usize) -> Result<PwAff> {
    let inside = scop.statements.iter().filter(|statement| statement.loops.get(depth) == Some(&id));
    let counters = inside.fold(Set::empty(depth + 1), |all, each| all.union(&each.domain.resized(depth + 1)));
    let from_outer =
        (0..depth).fold(Set::universe(depth).times(&counters), |map, at| map.equate(Dim::In, at, Dim::Out, at));
    let least = from_outer.project_out(Dim::Out, 0, depth).coalesce().lexmin().functions()?.remove(0);
    // A constant piece comes from an inner loop that is empty at first.
    let pieces = least.coalesce().pieces()?.into_iter().filter(|(_, piece)| piece.dim(Dim::Div) == Ok(0));
    let variable = pieces.map(|(_, piece)| piece.to_pw_aff()).filter(|piece| piece.is_cst() == Ok(false));
    Ok(variable.exactly_one().unwrap_or_else(|_| PwAff::constant(depth, 0)))
}
