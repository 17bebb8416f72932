//! Generates the loops of convex nests from their statements' shadows, and hands the other parts to isl.
//!
//! ```text
//! 0 <= j <= i < n, tiles of 8 in j    =>    for (J = 0; J <= floordiv(n - 1, 8); J++)
//!                                             for (i = 8 * J; i <= n - 1; i++)
//!                                               for (j = 8 * J; j <= min(8 * J + 7, i); j++)
//! ```
//!
//! Each instance runs once, since every constraint is a bound, a test, or known to follow from those around it.

use super::generator::Generator;
use super::lifted::lifted;
use super::linear::{Linear, Variable};
use super::outline::{Action, For, Instance, Outline};
use super::polyhedron::{Polyhedron, ends, shadow};
use super::shadows::Shadows;
use crate::model::{Op, Result, StmtId};
use crate::program::Expr;
use crate::schedule::{Loop, Tree};
use itertools::Itertools;
use std::collections::HashMap;

/// The statements that are being scanned.
pub(super) struct Scan<'a> {
    /// Each convex domain, with a coordinate for each exact tile.
    pub domains: &'a HashMap<StmtId, Polyhedron>,
    pub shadows: HashMap<StmtId, Shadows>,
    pub action: Action,
}

/// The bounds of one loop.
struct Range {
    ends: (Expr, Expr),
    /// What they make sure of.
    bounds: Vec<Linear>,
    is_entered: bool,
}

impl Generator<'_> {
    pub fn outline(&self) -> Result<Outline> {
        let (mut domains, mut shadows) = (HashMap::new(), HashMap::new());
        for statement in &self.scop.statements {
            let exact = self.tiles(statement.id).into_iter().filter(|tile| tile.is_exact).collect_vec();
            let Some(domain) = Polyhedron::of(self.scop, &lifted(statement, &exact)?)? else { continue };
            let own = Shadows::new(statement, &domain, &self.tree.shared_loops(&[statement.id]));
            shadows.extend(own.map(|own| (statement.id, own)));
            domains.insert(statement.id, domain);
        }
        self.by_any_means(&Scan { domains: &domains, shadows, action: Action::Run }, self.tree, &[], &self.bounds.facts)
    }

    /// `known` holds in each iteration of `path`.
    fn by_any_means(&self, scan: &Scan, tree: &Tree, path: &[&Loop], known: &Polyhedron) -> Result<Outline> {
        if let Tree::Sequence(parts) = tree {
            return parts
                .iter()
                .map(|part| self.by_any_means(scan, part, path, known))
                .process_results(|all| Outline::sequence(all));
        }
        if let Some(outline) = self.convex(scan, tree, path, known)? {
            return Ok(outline);
        }
        // Lanes need convex loops, and are worth some idle iterations around them.
        if let Tree::Loop(own) = tree
            && own.rows.len() > 1
            && tree.has_lanes()
            && let Some(ends) = self.hull(scan, own, path, known)?
        {
            let path = [path, &[own]].concat();
            let body = self.by_any_means(scan, &own.body, &path, known)?;
            return self.finished(For::new(path.len() - 1, ends, body), &path, false);
        }
        self.general(tree, path, known)
    }

    /// Bounds on the iterations of `own` in which any of its statements has work.
    fn hull(&self, scan: &Scan, own: &Loop, path: &[&Loop], known: &Polyhedron) -> Result<Option<(Expr, Expr)>> {
        let mut all = Vec::new();
        for &id in own.rows.keys() {
            let of_shadows = |shadows: &Shadows| ends(&known.needed(shadows.levels[path.len() + 1].clone()));
            let Some(ends) =
                scan.shadows.get(&id).map_or_else(|| self.loose_ends(id, own, path), |own| Ok(of_shadows(own)))?
            else {
                return Ok(None);
            };
            all.push(ends);
        }
        let (firsts, lasts): (Vec<_>, Vec<_>) = all.into_iter().unzip();
        Ok(Expr::extreme(Op::Min, firsts).zip(Expr::extreme(Op::Max, lasts)))
    }

    /// `None` if a domain is not convex, or a loop would need tests that isl can avoid by splitting it.
    pub(super) fn convex(
        &self,
        scan: &Scan,
        tree: &Tree,
        path: &[&Loop],
        known: &Polyhedron,
    ) -> Result<Option<Outline>> {
        let Some(members) = tree.statements().iter().map(|id| scan.shadows.get(id)).collect::<Option<Vec<_>>>() else {
            return Ok(None);
        };
        let tests = known.needed(shared(&members, path.len(), known, |member| member.outside(path.len()).collect()));
        if !tests.is_empty() && path.last().is_some_and(|outer| !outer.body.has_loop()) {
            return Ok(None);
        }
        let known = known.with(&tests);
        let inside = match tree {
            Tree::Leaf(id) => {
                let coordinates = members[0].coordinates(self.scop.statement(*id), &self.tiles(*id), path);
                Some(Outline::Instance(Instance { statement: *id, coordinates, action: scan.action }))
            }
            Tree::Sequence(parts) => {
                let each = parts.iter().map(|part| self.convex(scan, part, path, &known));
                each.collect::<Result<Option<Vec<_>>>>()?.map(Outline::sequence)
            }
            Tree::Loop(own) => self.convex_loop(scan, &members, &[path, &[own]].concat(), &known)?,
        };
        Ok(inside.map(|inside| Outline::only_if(Expr::all(tests.iter().map(Linear::test)), inside)))
    }

    fn convex_loop(
        &self,
        scan: &Scan,
        members: &[&Shadows],
        path: &[&Loop],
        known: &Polyhedron,
    ) -> Result<Option<Outline>> {
        let depth = path.len() - 1;
        let Some(Range { ends, bounds, is_entered }) = range(members, depth, known) else { return Ok(None) };
        let known = known.with(&bounds);
        let Some(body) = self.convex(scan, &path[depth].body, path, &known)? else { return Ok(None) };
        let Some(body) = self.staged(scan, body, path, &known)? else { return Ok(None) };
        self.finished(For { is_entered, ..For::new(depth, ends, body) }, path, true).map(Some)
    }
}

/// Those of the members' constraints that all of them have in their first `loops`.
fn shared<'a>(
    members: &[&'a Shadows],
    loops: usize,
    known: &Polyhedron,
    of: impl Fn(&'a Shadows) -> Vec<&'a Linear>,
) -> Vec<Linear> {
    let mut open = members
        .iter()
        .flat_map(|member| of(member))
        .unique()
        .filter(|each| !known.implies(each))
        .cloned()
        .collect_vec();
    for member in members.iter().filter(|_| members.len() > 1) {
        let own = known.with(member.outside(loops));
        open.retain(|each| own.implies(each));
    }
    open
}

/// `None` unless one member's range holds those of all the others.
fn range(members: &[&Shadows], depth: usize, known: &Polyhedron) -> Option<Range> {
    let bounds = known.needed(shared(members, depth + 1, known, |member| member.levels[depth + 1].iter().collect()));
    let inside = known.with(&bounds);
    members.iter().find(|member| member.levels[depth + 1].iter().all(|each| inside.implies(each)))?;
    let counter = Variable::Loop(depth);
    let (lows, highs): (Vec<_>, Vec<_>) = bounds.iter().partition(|each| each.factor(counter) > 0);
    let is_entered = lows.into_iter().cartesian_product(highs).all(|(low, high)| {
        (low.factor(counter) == 1 || high.factor(counter) == -1) && known.implies(&shadow(low, high, counter))
    });
    Some(Range { ends: ends(&bounds)?, bounds, is_entered })
}
