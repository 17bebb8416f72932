//! A model under construction. The files beside this one each add a step.

use super::links::{Input, Recipe};
use super::operations::{Role, role};
use super::scalars::Webs;
use crate::names::{self, Phrase};
use crate::region::Region;
use crate::rejection::{Cause, Reason, Rejection};
use crate::values::{Answer, Assumptions, Values, readable_name};
use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use polly_isl::PwAff;
use polly_isl::Set;
use polly_llvm::{Analyses, Block, Function, Inst, Module, Type, Value};
use polly_polyhedral::Options;
use polly_polyhedral::model::*;
use std::collections::{HashMap, HashSet};

pub(super) struct Builder<'a> {
    pub region: &'a Region,
    pub function: Function,
    pub module: Module,
    pub analyses: Analyses,
    pub values: Values<'a>,
    pub assumptions: Assumptions,
    pub roles: IndexMap<Inst, Role>,
    /// By instruction and whether it is the written side.
    pub located: IndexMap<(Inst, bool), Located>,
    /// Loads at addresses that are not affine, and those of them that a statement needs.
    pub gathers: HashSet<Inst>,
    pub used_gathers: IndexSet<Inst>,
    pub webs: Webs,
    pub variables: HashMap<usize, Access>,
    pub copies: HashMap<(Inst, usize, bool), Access>,
    pub kept_conditions: HashSet<Inst>,
    pub tasks: Vec<Task>,
    pub nesting: usize,
    pub errno: Errno,
    pub arrays: Vec<Array>,
    pub loops: Vec<Loop>,
    pub loop_ids: HashMap<Block, LoopId>,
    pub inputs: IndexSet<Input>,
    pub recipes: IndexSet<Recipe>,
    pub types: IndexSet<Type>,
    pub live_outs: Vec<(Inst, ArrayId)>,
}

/// An access that went into the model, with what alias analysis needs to know of it.
pub(super) struct Located {
    pub access: Access,
    pub base: Value,
    pub domain: Set,
}

pub(super) enum Task {
    /// All the assignments to a web's variable.
    Variable(usize),
    Define {
        inst: Inst,
        cell: Access,
        after_store: bool,
    },
}

pub(super) type Built<T = NodeId> = Result<T, Rejection>;

pub(super) fn expected<T>(answer: Answer<T>) -> Built<T> {
    answer.map_err(|cause| match cause {
        Cause::Isl(error) => error.into(),
        other => Reason::DataDependentExit(other.words(), None).into(),
    })
}

impl<'a> Builder<'a> {
    /// Also gives the reasons against the instructions that have no role.
    pub fn new(region: &'a Region, analyses: Analyses, options: &Options) -> (Self, Vec<Rejection>) {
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

    pub fn push_array(&mut self, name: String, mention: Phrase, place: Place, live_out: bool) -> ArrayId {
        let is_taken = self.arrays.iter().any(|array| array.name == name);
        let name = if is_taken { format!("{name}_{}", self.arrays.len()) } else { name };
        self.arrays.push(Array { name, mention: mention.with_hint(), place, live_out });
        ArrayId::new(self.arrays.len() - 1)
    }

    /// A new temporary for the value of `inst`, with a cell for each iteration of the `dims` outermost loops.
    pub fn temporary(&mut self, inst: Inst, dims: usize, live_out: bool) -> Access {
        let element = self.element(inst.ty());
        let array = self.push_array(
            readable_name(inst.value()).unwrap_or("t".into()),
            names::variable(inst),
            Place::Temporary(element),
            live_out,
        );
        let subscripts = (0..dims).map(|dim| PwAff::variable(dims, dim)).collect();
        Access::plain(array, subscripts, element, Some(self.recipe(Recipe::Clone(inst))))
    }

    pub fn element(&mut self, ty: Type) -> Element {
        let kind = match ty.kind() {
            polly_llvm::TypeKind::Int(8 | 16 | 32 | 64) => Kind::Integer,
            polly_llvm::TypeKind::Float(32 | 64) => Kind::Float,
            _ => Kind::Other,
        };
        Element { id: TypeId::new(self.types.insert_full(ty).0), bytes: self.module.store_size(ty) as i64, kind }
    }

    /// The first recipe that does what `recipe` does.
    pub fn likeness(&mut self, recipe: Recipe) -> OpId {
        self.recipes.iter().position(|known| known.is_like(recipe)).map_or_else(|| self.recipe(recipe), OpId::new)
    }

    pub fn recipe(&mut self, recipe: Recipe) -> OpId {
        OpId::new(self.recipes.insert_full(recipe).0)
    }
}
