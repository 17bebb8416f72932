//! Builds the model of a region, with the tables that lead back from it to the IR.

mod aliasing;
mod arrays;
mod bodies;
mod checks;
mod delinearize;
mod lengths;
mod lifetimes;
mod operations;
mod preloads;
mod scalars;
mod screen;
mod statements;
mod vocabulary;

pub(crate) use checks::has_blocking_check;
pub use lifetimes::Scoped;
pub(crate) use lifetimes::ends_large_array;
pub(crate) use operations::{Role, role};
pub use operations::{has_role, value_operands};
pub use statements::MAX_STATEMENTS;
pub use vocabulary::KEPT_METADATA;

use crate::fusion::MulAdd;
use crate::loop_metadata::Transformation::{Unroll, UnrollAndJam, Vectorize};
use crate::loop_metadata::{Attributes, Mode};
use crate::region::Region;
use crate::rejection::{Reason, Rejection};
use crate::values::{Assumptions, ParamSource, Values, readable_name};
use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use operations::Failure;
use polly_isl::PwAff;
use polly_llvm::{Analyses, Block, Function, Inst, Module, Type, Value};
use polly_polyhedral::model::*;
use polly_polyhedral::{Allowance, Options};
use std::collections::{HashMap, HashSet};

pub const MAX_ARRAYS: usize = 32;
/// Counts the parameters of bounds, subscripts and conditions.
pub const MAX_PARAMS: usize = 24;

/// What a [`Node::Input`] stands for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Input {
    /// A constant, or a value from before the region.
    Value(Value),
    /// A preloaded value, in its own type.
    Param(ParamId),
    /// An integer of this many bits, computed with wrapping.
    Polynomial(Invariant, u32),
}

/// How to generate the operation that an [`OpId`] stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Recipe {
    /// This instruction, with new operands.
    Clone(Inst),
    /// `start + step * iteration`, in the type of this phi.
    Induction(Inst),
    /// The multiply-add that ends in this instruction.
    MulAdd(Inst, MulAdd),
    /// This multiplication, in a form that nothing can be fused with.
    Product(Inst),
}

impl Recipe {
    /// The source's instruction.
    pub fn inst(self) -> Inst {
        let (Recipe::Clone(inst) | Recipe::Induction(inst) | Recipe::MulAdd(inst, _) | Recipe::Product(inst)) = self;
        inst
    }
}

/// A loop of the source.
#[derive(Clone, Copy, Debug)]
pub struct SourceLoop {
    pub header: Block,
    /// The phi that equals the counter, or with `false` its negation.
    pub variable: Option<(Inst, bool)>,
}

/// A region's model, and what its ids stand for.
pub struct Model {
    pub scop: Scop,
    pub region: Region,
    pub inputs: Vec<Input>,
    pub recipes: Vec<Recipe>,
    pub types: Vec<Type>,
    pub params: Vec<ParamSource>,
    /// The instructions that the guard executes in the region's place.
    pub hoisted: HashMap<Inst, ParamId>,
    /// For a phi that never changes, the operand that stands for it.
    pub stand_ins: HashMap<Value, Value>,
    /// By [`LoopId`]. The loops of block copies come after these.
    pub loops: Vec<SourceLoop>,
    /// The values that are used after the region, and the temporaries that end up holding them.
    pub live_outs: Vec<(Inst, ArrayId)>,
    /// The local arrays that must be alive throughout the new code.
    pub scoped: Vec<Scoped>,
}

struct Builder<'a> {
    region: &'a Region,
    function: Function,
    module: Module,
    analyses: Analyses,
    values: Values<'a>,
    assumptions: Assumptions,
    roles: IndexMap<Inst, Role>,
    /// By instruction and whether it is the written side.
    located: IndexMap<(Inst, bool), arrays::Located>,
    /// Loads at addresses that are not affine, and those of them that a statement needs.
    gathers: HashSet<Inst>,
    used_gathers: IndexSet<Inst>,
    webs: scalars::Webs,
    variables: HashMap<usize, Access>,
    copies: HashMap<(Inst, usize, bool), Access>,
    kept_conditions: HashSet<Inst>,
    tasks: Vec<statements::Task>,
    nesting: usize,
    errno: Errno,
    arrays: Vec<Array>,
    loops: Vec<Loop>,
    loop_ids: HashMap<Block, LoopId>,
    inputs: IndexSet<Input>,
    recipes: IndexSet<Recipe>,
    types: IndexSet<Type>,
    live_outs: Vec<(Inst, ArrayId)>,
}

/// The model of `region`, or the first reason why there is none.
pub fn build(region: &Region, analyses: Analyses, options: &Options) -> Result<Model, Rejection> {
    polly_polyhedral::phase("modelling", options.model_budget, || {
        Ok(screen::screen(region, analyses, options).and_then(|()| {
            let (builder, misfits) = Builder::new(region, analyses, options);
            misfits.into_iter().next().map_or_else(|| builder.run(), Err)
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

impl<'a> Builder<'a> {
    /// Also gives the reasons against the instructions that have no role.
    fn new(region: &'a Region, analyses: Analyses, options: &Options) -> (Self, Vec<Rejection>) {
        let function = region.preheader.function();
        let classify = |inst| role(inst, analyses).map(|role| (inst, role)).map_err(|reason| reason.at(inst));
        let (roles, rejections): (Vec<_>, Vec<_>) = region.all_instructions().map(classify).partition_result();
        let builder = Builder {
            region,
            function,
            module: function.module(),
            analyses,
            values: Values::new(region, analyses, options),
            assumptions: Assumptions::default(),
            roles: roles.into_iter().collect(),
            located: IndexMap::new(),
            gathers: HashSet::new(),
            used_gathers: IndexSet::new(),
            webs: Default::default(),
            variables: HashMap::new(),
            copies: HashMap::new(),
            kept_conditions: HashSet::new(),
            tasks: Vec::new(),
            nesting: 0,
            errno: Errno::Uniform,
            arrays: Vec::new(),
            loops: vec![Loop::default(); region.headers().count()],
            loop_ids: region.headers().enumerate().map(|(index, header)| (header, LoopId::new(index))).collect(),
            inputs: IndexSet::new(),
            recipes: IndexSet::new(),
            types: IndexSet::new(),
            live_outs: Vec::new(),
        };
        (builder, rejections)
    }

    fn run(mut self) -> Result<Model, Rejection> {
        let scoped = lifetimes::scoped_arrays(self.region)?;
        self.assumptions.impose_control(&mut self.values).next().map_or(Ok(()), Err)?;
        self.find_arrays().map_err(|mut rejections| rejections.swap_remove(0))?;
        let failures =
            self.roles.values().filter_map(|role| if let Role::Math(failure) = role { Some(*failure) } else { None });
        if !matches!(
            failures.collect_vec().into_iter().all_equal_value(),
            Ok(Failure::Domain | Failure::Range) | Err(None)
        ) {
            self.errno = Errno::Ordered(self.push_array("errno".into(), Place::Errno, true));
        }
        self.webs = scalars::Webs::new(self.region, |phi| self.is_closed_form(phi));
        self.find_kept_conditions();
        let statements = self.statements()?;

        let witnesses = self.witnesses(&statements);
        let lengths = self.length_checks(&witnesses)?;
        let (tables, gathers) = self.watch_gathers(&witnesses)?;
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

        let scop = Scop {
            params: self.values.params.iter().map(|info| info.param.clone()).collect(),
            overlaps: self.overlaps(&witnesses),
            context: self.values.context(),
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
                has_hints: [Unroll, Vectorize]
                    .iter()
                    .any(|&each| matches!(attributes.mode(each), Mode::Forced | Mode::Enabled)),
                ..Default::default()
            };
            SourceLoop { header, variable }
        };
        region.headers().map(describe).collect()
    }

    fn push_array(&mut self, name: String, place: Place, live_out: bool) -> ArrayId {
        let is_taken = self.arrays.iter().any(|array| array.name == name);
        let name = if is_taken { format!("{name}_{}", self.arrays.len()) } else { name };
        self.arrays.push(Array { name, place, live_out });
        ArrayId::new(self.arrays.len() - 1)
    }

    /// A new temporary for the value of `inst`, with a cell for each iteration of the `dims` outermost loops.
    fn temporary(&mut self, inst: Inst, dims: usize, live_out: bool) -> Access {
        let element = self.element(inst.ty());
        let array =
            self.push_array(readable_name(inst.value()).unwrap_or("t".into()), Place::Temporary(element), live_out);
        let subscripts = (0..dims).map(|dim| PwAff::variable(dims, dim)).collect();
        Access::plain(array, subscripts, element, Some(self.recipe(Recipe::Clone(inst))))
    }

    fn element(&mut self, ty: Type) -> Element {
        Element { id: TypeId::new(self.types.insert_full(ty).0), bytes: self.module.store_size(ty) as i64 }
    }

    fn recipe(&mut self, recipe: Recipe) -> OpId {
        OpId::new(self.recipes.insert_full(recipe).0)
    }
}
