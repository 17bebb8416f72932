//! Removes a loop over blocks, and lets the loop within a block run through them all.
//!
//! That changes the order, so any two accesses to a cell, of which one writes, must be found in the same order in both.

use crate::dependence;
use crate::model::*;
use itertools::Itertools;
use polly_isl::{Aff, Dim, Map, PwAff, Set};

fn coefficient(function: &Aff, dim: usize) -> Result<i128> {
    Ok(function.coefficient_val(Dim::In, dim).to_i64()?.into())
}

/// The subscripts, if they are linear and nothing else uses a counter.
fn subscripts(statement: &Statement) -> Result<Option<Vec<Aff>>> {
    let mut all = Vec::new();
    for function in statement.accesses().flat_map(|(_, access)| &access.subscripts) {
        match &function.pieces()?[..] {
            [(domain, only)] if domain.plain_is_universe()? && only.dim(Dim::Div)? == 0 => all.push(only.clone()),
            _ => return Ok(None),
        }
    }
    let counts = statement.body.nodes().any(|(_, node)| matches!(node, Node::Integer(..) | Node::Within(_)));
    Ok((!counts && !statement.body.sets_errno()).then_some(all))
}

/// `domain` with a new parameter for each bound `floor(n / size)` of the counter `block`.
fn with_whole_bounds(scop: &mut Scop, domain: &Set, block: usize) -> Result<Set> {
    let (depth, names) = (domain.dim(Dim::Out)?, domain.param_names()?);
    let mut whole = Set::universe(depth);
    for bound in domain.inequalities()? {
        let factor = coefficient(&bound, block)?;
        let is_alone = (0..depth).filter(|&dim| bound.involves_dims(Dim::In, dim, 1) != Ok(false)).eq([block]);
        let mut function = bound.to_pw_aff();
        if is_alone && factor.abs() > 1 {
            let mut dividend = Invariant::constant(bound.constant_val().to_i64()?.into());
            for (at, name) in names.iter().enumerate() {
                let param =
                    scop.param_named(name).ok_or(Error::Internal("a domain has an unknown parameter".into()))?;
                dividend = dividend
                    .plus(&Invariant::atom(param).scale(bound.coefficient_val(Dim::Param, at).to_i64()?.into()));
            }
            let origin = Origin::Floor(dividend, factor.unsigned_abs() as i64);
            let known = scop.params.iter().position(|param| param.origin == origin).unwrap_or(scop.params.len());
            let name = format!("blocks_{known}");
            if known == scop.params.len() {
                let range = (i64::MIN.into(), i64::MAX.into());
                scop.params.push(Param { name: name.clone(), range, origin, is_affine: true, is_used: true });
                let quotient = function.drop_dims(Dim::In, 0, depth).floor_div(factor.abs());
                scop.context = scop.context.intersect(&PwAff::param(0, &name).eq_set(&quotient).params());
            }
            function = PwAff::param(depth, &name).add(&PwAff::variable(depth, block).scale(factor.signum()));
        }
        whole = whole.intersect(&PwAff::constant(depth, 0).le_set(&function));
    }
    Ok(whole)
}

/// The statement without its counter `block`, and the old instance of each new one.
fn without(scop: &mut Scop, statement: &Statement, block: usize) -> Result<Option<(Statement, Map)>> {
    let (depth, Some(functions)) = (statement.depth(), subscripts(statement)?) else { return Ok(None) };
    let column = |dim| functions.iter().map(|function| coefficient(function, dim)).collect::<Result<Vec<_>>>();
    let (across, is_convex) = (column(block)?, statement.domain.remove_divs().plain_is_equal(&statement.domain)?);
    for point in (block + 1..depth).rev().filter(|_| is_convex && statement.domain.piece_count() == Ok(1)) {
        // The new counter is `size * block + sign * point`. The size is 0 if the old one runs through all blocks.
        let along = column(point)?;
        let ratio = across.iter().zip(&along).find(|(_, own)| **own != 0).map_or(0, |(whole, own)| whole / own);
        if across.iter().zip(&along).any(|(whole, own)| *whole != ratio * own) {
            continue;
        }
        let (size, sign, counter) = (ratio.abs(), if ratio < 0 { -1 } else { 1 }, |dim| PwAff::variable(depth, dim));
        let new =
            |dim| if dim == point { counter(block).scale(size).add(&counter(dim).scale(sign)) } else { counter(dim) };
        let renaming = Map::from_functions(depth, &(0..depth).filter(|&dim| dim != block).map(new).collect_vec());
        if !renaming.intersect_domain(&statement.domain).is_injective()? {
            continue;
        }
        let is_solid = |old: &Set| old.apply(&renaming).remove_divs().is_subset(&old.apply(&renaming));
        let mut old = statement.domain.clone();
        if !is_solid(&old)? {
            old = with_whole_bounds(scop, &old, block)?;
        }
        if !is_solid(&old)? {
            return Ok(None);
        }
        let renamed = |function: &PwAff| {
            let own = function.pieces().ok().and_then(|pieces| coefficient(&pieces.first()?.1, point).ok());
            function.add(&counter(point).scale((sign - 1) * own.expect("it is linear"))).drop_dims(Dim::In, block, 1)
        };
        let mut loops = statement.loops.clone();
        let gone = loops.remove(block);
        if size > 0 {
            scop.loops[loops[point - 1].index()].name = scop.loops[gone.index()].name.clone();
        }
        let (domain, body) = (
            old.apply(&renaming).remove_divs().remove_redundancies(),
            statement.body.map_counters(renamed, Set::clone),
        );
        return Ok(Some((
            Statement { id: statement.id, loops, domain, body },
            renaming.intersect_domain(&old).reverse(),
        )));
    }
    Ok(None)
}

/// The model without the loops `blocks`. `None` unless each statement in them has a loop that takes their place, and
/// the new order is legal.
pub(super) fn untiled(scop: &Scop, blocks: &[LoopId]) -> Result<Option<Scop>> {
    let (mut plain, mut origins) = (scop.clone(), Vec::new());
    for position in 0..scop.statements.len() {
        let mut statement = scop.statements[position].clone();
        let mut origin = statement.domain.identity();
        while let Some(block) = statement.loops.iter().rposition(|id| blocks.contains(id)) {
            let Some((new, old)) = without(&mut plain, &statement, block)? else { return Ok(None) };
            (statement, origin) = (new, old.apply_range(&origin));
        }
        plain.statements[position] = statement;
        origins.push(origin);
    }
    for found in dependence::compute(&plain)? {
        let [first, second] = [found.source.0, found.sink.0].map(|id| scop.position(id).expect("it was there before"));
        let pairs = found.relation.apply_domain(&origins[first]).apply_range(&origins[second]);
        let reversed =
            dependence::in_source_order(scop, &scop.statements[second], &scop.statements[first], &pairs.reverse())?;
        if reversed.is_some() {
            return Ok(None);
        }
    }
    Ok(Some(plain))
}

/// Whether [`untiled`] might take the loop away. This is far cheaper to find out.
pub(crate) fn is_over_blocks(scop: &Scop, of: LoopId) -> Result<bool> {
    let mut trial = scop.clone();
    for statement in &scop.statements {
        if let Some(block) = statement.loops.iter().position(|&id| id == of)
            && without(&mut trial, statement, block)?.is_none()
        {
            return Ok(false);
        }
    }
    Ok(true)
}
