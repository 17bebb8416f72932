//! Builds the model of a region, with the tables that lead back from it to the IR.

mod aliasing;
mod arrays;
mod block_moves;
mod bodies;
mod builder;
mod checks;
mod delinearize;
mod lengths;
mod lifetimes;
mod links;
mod operations;
mod preloads;
mod promises;
mod scalars;
mod screen;
mod statements;
mod vocabulary;

pub use crate::graph::value_operands;
pub(crate) use checks::has_blocking_check;
pub use lifetimes::Scoped;
pub(crate) use lifetimes::ends_large_array;
pub use links::{Input, Model, Recipe, SourceLoop};
pub(crate) use operations::{Failure, Role, class, reducer, role};
pub use operations::{has_role, may_raise, rejects_nan};
pub(crate) use screen::screen;
pub(crate) use statements::MAX_STATEMENTS;
pub use vocabulary::KEPT_METADATA;

use crate::loop_metadata::Transformation::{Unroll, UnrollAndJam, Vectorize};
use crate::loop_metadata::{Attributes, Mode};
use crate::region::Region;
use crate::rejection::{Reason, Rejection};
use builder::Builder;
use itertools::Itertools;
use polly_llvm::{Analyses, Block, Inst};
use polly_polyhedral::model::*;
use polly_polyhedral::{Allowance, Options};

/// Counts the arrays in the program's memory that some statement accesses.
const MAX_ARRAYS: usize = 32;
/// Counts the parameters of bounds, subscripts and conditions.
const MAX_PARAMS: usize = 24;

/// The model of `region`, or the first reason why there is none.
pub fn build(region: &Region, analyses: Analyses, options: &Options) -> Result<Model, Rejection> {
    polly_polyhedral::phase("modelling", options.model_budget, || {
        Ok(screen(region, analyses, options).and_then(|()| {
            let (builder, misfits) = Builder::new(region, analyses, options);
            misfits.into_iter().next().map_or_else(|| builder.run(options.trusts_promises), Err)
        }))
    })?
}

/// Every reason that can be found against the instructions, the control flow and the accesses of `region`.
pub fn objections(region: &Region, analyses: Analyses, options: &Options) -> Vec<Rejection> {
    let search = || {
        let (mut builder, misfits) = Builder::new(region, analyses, options);
        let control = builder.assumptions.impose_control(&mut builder.values).collect();
        Ok([misfits, control, builder.find_arrays().err().unwrap_or_default()].concat())
    };
    let within_budget = || polly_polyhedral::phase("modelling", options.model_budget, search);
    Allowance::aside(options.function_budget.div_ceil(8), within_budget).unwrap_or_default()
}

impl Builder<'_> {
    fn run(mut self, trusts_promises: bool) -> Result<Model, Rejection> {
        let scoped = lifetimes::scoped_arrays(self.region)?;
        self.assumptions.impose_control(&mut self.values).next().map_or(Ok(()), Err)?;
        self.find_arrays().map_err(|mut rejections| rejections.swap_remove(0))?;
        let failures =
            self.roles.values().filter_map(|role| if let Role::Math(failure) = role { Some(*failure) } else { None });
        if !matches!(
            failures.collect_vec().into_iter().all_equal_value(),
            Ok(Failure::Domain | Failure::Range) | Err(None)
        ) {
            self.errno = Errno::Ordered(self.push_array("errno".into(), "`errno`".into(), Place::Errno, true));
        }
        self.webs = scalars::Webs::new(self.region, |phi| self.is_closed_form(phi));
        self.find_kept_conditions();
        let statements = self.statements()?;

        let witnesses = self.witnesses(&statements);
        let lengths = self.length_checks(&witnesses)?;
        let is_promised = trusts_promises && self.is_promised_throughout(&statements);
        let (tables, gathers) = if is_promised { Default::default() } else { self.watch_gathers(&witnesses)? };
        let arrays = statements.iter().flat_map(Statement::accesses).map(|(_, access)| access.array).unique();
        let arrays = arrays.filter(|array| self.arrays[array.index()].layout().is_some()).count();
        let params = self.values.params.iter().filter(|info| info.param.is_affine).count();
        for (what, count, limit) in [("arrays", arrays, MAX_ARRAYS), ("parameters", params, MAX_PARAMS)] {
            if count > limit {
                return Err(Reason::Limit { what, limit }.into());
            }
        }
        let assumed = self.assumptions.finish(&mut self.values)?;
        self.check_side_conditions(&assumed, &statements)?;
        let watched = self.watch_preloads(&witnesses)?;
        let preloads = self.preloads(&assumed, &watched)?;
        self.mark_errno_arrays(&witnesses);
        self.mark_local_arrays(&witnesses);
        let source_loops = self.name_loops();

        let context = self.values.context();
        let assumed = self.assume_promises(assumed, &context)?;
        let scop = Scop {
            params: self.values.params.iter().map(|info| info.param.clone()).collect(),
            overlaps: if is_promised { Vec::new() } else { self.overlaps(&witnesses) },
            context,
            assumed,
            assumed_ranges: self.assumptions.ranges,
            lengths,
            preloads,
            gathers,
            watched: watched.into_values().chain(tables).filter(|watched| !watched.writers.is_empty()).collect(),
            loops: self.loops,
            arrays: self.arrays,
            statements,
        };
        Ok(Model {
            scop,
            region: self.region.clone(),
            inputs: self.inputs.into_iter().collect(),
            recipes: self.recipes.into_iter().collect(),
            types: self.types.into_iter().collect(),
            params: self.values.params.iter().map(|info| info.source.clone()).collect(),
            hoisted: self.values.hoisted.into_iter().collect(),
            stand_ins: self.values.stand_ins,
            loops: source_loops,
            live_outs: self.live_outs,
            scoped,
        })
    }

    /// Sibling loops share a region on the assumption that all of them run. That is fair if only their sizes decide.
    fn check_side_conditions(&mut self, assumed: &polly_isl::Set, statements: &[Statement]) -> Result<(), Rejection> {
        if self.region.headers().filter(|&header| self.region.depth(header) == 1).count() > 1 {
            let mut sizes = Vec::new();
            for statement in statements.iter().filter(|statement| statement.depth() > 0) {
                sizes.extend(statement.domain.gist_params(assumed).used_params()?);
            }
            let tested = assumed.gist(&self.values.context()).used_params()?;
            let is_flag = |name: &String| {
                self.values.params.iter().any(|info| info.param.name == *name && info.param.range.1 <= 1)
            };
            if tested.iter().any(|name| is_flag(name) && !sizes.contains(name)) {
                return Err(Reason::Unrelated.into());
            }
        }
        Ok(())
    }

    fn name_loops(&mut self) -> Vec<SourceLoop> {
        let region = self.region;
        let loops = self.analyses.loops(self.function);
        let line_of = |header: Block| loops.loop_of(header)?.location().map(|at| at.line());
        let describe = |header: Block| {
            let variable = self.values.origin(header).1;
            let names = variable
                .map(|(phi, _)| phi)
                .into_iter()
                .chain(header.phis().into_iter().filter(|&phi| self.values.recurrence(phi).is_ok()));
            let name = names.filter_map(|phi| phi.value().source_name()).next();
            let line = line_of(header).filter(|_| region.nest(header).iter().map(|&outer| line_of(outer)).all_unique());
            let line = line.map(|line| format!("line {line}"));
            let attributes = loops.loop_of(header).map(Attributes::of).unwrap_or_default();
            let is_asked = |each| matches!(attributes.mode(each), Mode::Forced | Mode::Enabled);
            let is_inside = |inst: &Inst| region.nest(inst.block()).last() == Some(&header);
            self.loops[self.loop_ids[&header].index()] = Loop {
                name: name.or(line).unwrap_or_else(|| format!("loop {}", region.depth(header))),
                reloads: self
                    .values
                    .hoisted
                    .keys()
                    .any(|load| is_inside(load) && self.values.preloaded(*load).is_some()),
                has_blocking_check: loops.loop_of(header).is_some_and(has_blocking_check),
                forbids_unrolling: [Unroll, UnrollAndJam].iter().any(|&each| attributes.mode(each) == Mode::Suppressed),
                forbids_vectors: attributes.mode(Vectorize) == Mode::Suppressed,
                has_hints: is_asked(Unroll) || (is_asked(Vectorize) && !attributes.is_plain_simd()),
                ..Default::default()
            };
            SourceLoop { header, variable }
        };
        region.headers().map(describe).collect()
    }
}
