//! Pairs a file's parameters, arrays and statements with the model's. Names mean nothing, since C++ Polly's are
//! not ours: two statements are the same if their domains and their accesses to memory are.

use super::file::{File, Kind, Statement};
use super::refusal::Refusal;
use super::view::{StatementView, View};
use indexmap::IndexSet;
use itertools::Itertools;
use polly_isl::{Dim, Map, PwAff, Set};

/// How many ways to pair the parameters are tried: all, for up to five.
const MAX_PAIRINGS: usize = 120;

/// A statement's name in the file, and its schedule as a function of the model's counters.
pub(super) struct Schedule {
    pub name: String,
    pub map: Map,
}

/// The file's name for each array of the view, as far as it is known.
type ArrayNames = Vec<Option<String>>;

/// One for each statement of the model.
pub(super) fn schedules(file: &File, view: &View) -> Result<Vec<Schedule>, Refusal> {
    let (theirs, ours) = (file.statements.len(), view.statements.len());
    if theirs != ours {
        return Err(Refusal::Mismatch(format!("the number of statements is {theirs}, not {ours}")));
    }
    let mut used = IndexSet::new();
    for statement in &file.statements {
        used.extend(statement.domain.used_params()?);
        for map in statement.accesses.iter().map(|access| &access.relation).chain([&statement.schedule]) {
            used.extend(map.pairs().used_params()?);
        }
    }
    let declared = file.context.param_names()?;
    if let Some(unknown) = used.iter().find(|name| !declared.contains(name)) {
        return Err(Refusal::Malformed(format!("the context does not declare the parameter {unknown}")));
    }
    let paired =
        declared.iter().filter(|name| declared.len() <= view.params.len() || used.contains(*name)).collect_vec();
    let mut first_refusal = None;
    for ours in view.params.iter().permutations(paired.len()).take(MAX_PAIRINGS) {
        let rename = |name: &str| match paired.iter().position(|each| *each == name) {
            Some(at) => ours[at].clone(),
            None => format!("other_{name}"),
        };
        match compare(&file.convert(|set| set.rename_params(rename), |map| map.rename_params(rename))?, view) {
            Err(refusal @ Refusal::Mismatch(_)) => first_refusal.get_or_insert(refusal),
            other => return other,
        };
    }
    let counts = || format!("the number of parameters is {}, not {}", paired.len(), view.params.len());
    Err(first_refusal.unwrap_or_else(|| Refusal::Mismatch(counts())))
}

fn compare(file: &File, view: &View) -> Result<Vec<Schedule>, Refusal> {
    let mut names: ArrayNames = vec![None; view.arrays.len()];
    let mut waiting = file.statements.iter().collect_vec();
    let mut schedules = Vec::new();
    for ours in &view.statements {
        let theirs = take_twin(&mut waiting, ours, view, &mut names)?;
        if theirs.schedule.dim(Dim::In)? != ours.depth {
            return Err(Refusal::Unsupported(format!("that of {} has the wrong number of counters", theirs.name)));
        }
        let map = ours.iterations.apply_range(&unnamed(&theirs.schedule));
        schedules.push(Schedule { name: theirs.name.clone(), map });
    }
    for array in &file.arrays {
        let ours = names.iter().position(|name| name.as_ref() == Some(&array.name)).map(|at| &view.arrays[at]);
        if !ours.is_some_and(|ours| ours.element == array.element && ours.dims == array.sizes.len()) {
            return Err(Refusal::Mismatch(format!("the array {} is new or changed", array.name)));
        }
    }
    // A parameter that we do not have can only be the size of a row.
    let others = file.context.param_names()?.into_iter().filter(|name| !view.params.contains(name));
    let possible = others.fold(view.facts.clone(), |all, name| {
        let (size, constant) = (PwAff::param(0, &name), |value| PwAff::constant(0, value));
        all.intersect(&constant(1).le_set(&size).intersect(&size.le_set(&constant(i32::MAX.into()))).params())
    });
    if file.context.dim(Dim::Out)? != 0 || !possible.is_subset(&file.context.params())? {
        return Err(Refusal::Mismatch("the context rules out values that the parameters can have".into()));
    }
    Ok(schedules)
}

/// Takes the first of `waiting` that is the same as `ours`.
fn take_twin<'a>(
    waiting: &mut Vec<&'a Statement>,
    ours: &StatementView,
    view: &View,
    names: &mut ArrayNames,
) -> Result<&'a Statement, Refusal> {
    let domain = ours.domain.intersect_params(&view.facts);
    let mut nearest = None;
    for (at, theirs) in waiting.iter().enumerate() {
        let their_domain = theirs.domain.reset_tuple_name().intersect_params(&view.facts);
        if their_domain.dim(Dim::Out)? == ours.depth && their_domain.is_equal(&domain)? {
            if let Some(more) = same_accesses(theirs, ours, &domain, view, names.clone())? {
                *names = more;
                return Ok(waiting.remove(at));
            }
            nearest.get_or_insert(&theirs.name);
        }
    }
    Err(Refusal::Mismatch(match nearest {
        Some(name) => format!("the accesses of {name} differ"),
        None => format!("the domain of {} differs", waiting[0].name),
    }))
}

/// `names` with this statement's arrays, if each access to memory on one side is on the other side too.
fn same_accesses(
    theirs: &Statement,
    ours: &StatementView,
    domain: &Set,
    view: &View,
    mut names: ArrayNames,
) -> Result<Option<ArrayNames>, Refusal> {
    let mut is_met = ours.accesses.iter().map(|own| view.arrays[own.array].dims == 0).collect_vec();
    // Writes first: there are fewer to confuse.
    for access in theirs.accesses.iter().sorted_by_key(|access| access.kind == Kind::Read) {
        let (name, dims) = (access.relation.name(Dim::Out)?, access.relation.dim(Dim::Out)?);
        if dims == 0 {
            continue;
        }
        if name.is_none() || access.relation.dim(Dim::In)? != ours.depth {
            return Ok(None);
        }
        let (relation, mut is_found) = (unnamed(&access.relation).intersect_domain(domain), false);
        for (own, is_met) in ours.accesses.iter().zip(&mut is_met) {
            let is_free = names[own.array].is_none() && !names.contains(&name);
            if own.is_write == (access.kind == Kind::Write)
                && view.arrays[own.array].dims == dims
                && (is_free || names[own.array] == name)
                && own.relation.intersect_domain(domain).is_equal(&relation)?
            {
                (names[own.array], *is_met, is_found) = (name.clone(), true, true);
            }
        }
        if !is_found {
            return Ok(None);
        }
    }
    Ok(is_met.iter().all(|&is_met| is_met).then_some(names))
}

fn unnamed(map: &Map) -> Map {
    map.reset_tuple_name(Dim::In).reset_tuple_name(Dim::Out)
}
