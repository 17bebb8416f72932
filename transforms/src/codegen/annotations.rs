//! Tells the rest of LLVM what we have proved, and carries the source's loop metadata over.

use super::Emitter;
use indexmap::IndexMap;
use itertools::Itertools;
use polly_analysis::loop_metadata::{self, DONE};
use polly_analysis::model::Model;
use polly_llvm::{Analyses, Context, Inst, Location, Metadata};
use polly_polyhedral::model::{ArrayId, LoopId, Scop};

pub(super) struct Annotations {
    context: Context,
    /// An alias scope for each array, and under `None` one for the tables that the region only reads.
    scopes: IndexMap<Option<ArrayId>, Metadata>,
    /// By source loop: where it starts, and what a loop that stands for it inherits.
    loops: Vec<(Option<Location>, Vec<Metadata>)>,
    /// The group of the accesses in the current loop, if that is parallel.
    pub access_group: Option<Metadata>,
}

impl Annotations {
    /// Also marks the source's loops as done.
    pub fn new(model: &Model, scop: &Scop, analyses: Analyses) -> Annotations {
        let function = model.region.preheader.function();
        let context = function.context();
        let domain = context.alias_domain("polly");
        let arrays = scop.array_ids().filter(|&array| scop.users(array).next().is_some()).map(Some).chain([None]);
        let scope = |array: Option<ArrayId>| {
            (array, context.alias_scope(domain, array.map_or("tables", |id| &scop.array(id).name)))
        };
        let done = context.md_node(&[context.md_string(DONE)]);
        let describe = |source: &polly_analysis::model::SourceLoop| {
            let original = analyses.loops(function).loop_of(source.header).expect("a header is in its loop");
            let operands =
                original.id().into_iter().flat_map(|id| id.operands().into_iter().skip(1).flatten()).collect_vec();
            let attributes = loop_metadata::attributes(original.id())
                .into_iter()
                .filter(|(name, _)| name == "llvm.loop.unroll.disable");
            let range = operands.iter().copied().filter(|operand| operand.as_location().is_some());
            let inherited = range.chain(attributes.map(|(_, attribute)| attribute)).collect();
            let location = original.location();
            original.set_id(context.self_referential_node(&[operands, vec![done]].concat()));
            (location, inherited)
        };
        Annotations {
            context,
            scopes: arrays.map(scope).collect(),
            loops: model.loops.iter().map(describe).collect(),
            access_group: None,
        }
    }

    /// The line of a source loop, or else of the region.
    pub fn location(&self, source: Option<LoopId>) -> Option<Location> {
        let own = source.and_then(|source| self.loops.get(source.index())?.0);
        own.or_else(|| self.loops.iter().find_map(|(location, _)| *location))
    }

    /// Never asks for vectorization: that would allow LLVM to reorder floating-point sums.
    pub fn loop_id(&self, source: Option<LoopId>) -> Metadata {
        let attribute = |name: &str, operands: &[Metadata]| {
            self.context.md_node(&[&[self.context.md_string(name)], operands].concat())
        };
        let inherited =
            source.and_then(|source| self.loops.get(source.index())).map(|(_, inherited)| inherited.clone());
        let parallel = self.access_group.map(|group| attribute("llvm.loop.parallel_accesses", &[group]));
        let own = [attribute("llvm.loop.mustprogress", &[]), attribute(DONE, &[])];
        self.context.self_referential_node(&inherited.into_iter().flatten().chain(own).chain(parallel).collect_vec())
    }

    /// A store to one array changes no other, nor any table.
    pub fn mark_access(&self, access: Inst, array: Option<ArrayId>) {
        let others = self.scopes.iter().filter(|(other, _)| **other != array).map(|(_, scope)| *scope).collect_vec();
        access.set_metadata("alias.scope", Some(self.context.md_node(&[self.scopes[&array]])));
        access.set_metadata("noalias", access.may_write_memory().then(|| self.context.md_node(&others)));
        access.set_metadata("llvm.access.group", self.access_group);
    }
}

impl Emitter<'_> {
    /// The scopes hold for one run of the region. Declaring them makes LLVM renew them if it copies the code.
    pub(super) fn declare_scopes(&self) {
        let declare = self.module.intrinsic("llvm.experimental.noalias.scope.decl", &[]);
        for &scope in self.annotations.scopes.values() {
            self.builder.call(declare, &[self.context.metadata_value(self.context.md_node(&[scope]))]);
        }
    }
}
