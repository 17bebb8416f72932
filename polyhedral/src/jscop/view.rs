//! The model in the format's terms, which are C++ Polly's: counters start at 0, parameters and arrays are numbered
//! as they first appear, and subscripts with constant strides are folded into one.

use super::Source;
use crate::Result;
use crate::model::{Access, ArrayId, Layout, LoopId, Scop, Slot, Statement, StmtId, param_ranges};
use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use polly_isl::{Dim, Map, PwAff, Set};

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
    /// 0 for a scalar.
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
    pub fn new(scop: &Scop, source: &Source) -> Result<View> {
        let mut arrays: IndexMap<ArrayId, ArrayView> = IndexMap::new();
        let mut statements = Vec::new();
        for statement in &scop.statements {
            let iterations = iterations(scop, statement, source)?;
            let position = |access: &Access| access.origin.and_then(|origin| source.positions.get(origin.index()));
            let is_write = |slot: &Slot| matches!(slot, Slot::Write(_));
            let mut accesses = Vec::new();
            for (slot, access) in
                statement.accesses().sorted_by_key(|(slot, access)| (is_write(slot), position(access)))
            {
                let layout = scop.array(access.array).layout();
                let subscripts = layout.map_or(Vec::new(), |layout| folded(layout, access, statement.depth()));
                let element = source.types.get(access.element.id.index()).cloned().unwrap_or_default();
                let entry = arrays.entry(access.array);
                let relation = Map::from_functions(statement.depth(), &subscripts).apply_domain(&iterations);
                accesses.push(AccessView { is_write: is_write(&slot), array: entry.index(), relation });
                entry.or_insert(ArrayView { element, dims: subscripts.len() });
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

/// Those of the bounds from the outside in, then the others.
fn used_params(statements: &[StatementView]) -> Result<IndexSet<String>> {
    let mut names = IndexSet::new();
    for statement in statements {
        for depth in 1..=statement.depth {
            names.extend(statement.domain.resized(depth).gist_params(&statement.domain.params()).used_params()?);
        }
    }
    for statement in statements {
        names.extend(statement.domain.used_params()?);
        for map in statement.accesses.iter().map(|access| &access.relation).chain([&statement.iterations]) {
            names.extend(map.pairs().used_params()?);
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

/// The least counter of a loop's instances, if that is an affine function of the outer counters. Otherwise 0.
fn lower_bound(scop: &Scop, id: LoopId, depth: usize) -> Result<PwAff> {
    let inside = scop.statements.iter().filter(|statement| statement.loops.get(depth) == Some(&id));
    let counters = inside.fold(Set::empty(depth + 1), |all, each| all.union(&each.domain.resized(depth + 1)));
    let from_outer =
        (0..depth).fold(Set::universe(depth).times(&counters), |map, at| map.equate(Dim::In, at, Dim::Out, at));
    let least = from_outer.project_out(Dim::Out, 0, depth).coalesce().lexmin().functions()?.remove(0);
    Ok(match &least.coalesce().pieces()?[..] {
        [(_, only)] if only.dim(Dim::Div)? == 0 => only.to_pw_aff(),
        _ => PwAff::constant(depth, 0),
    })
}
