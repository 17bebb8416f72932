//! Tells the rest of LLVM what we have proved, and carries the source's loop metadata over.

use super::setting::Setting;
use crate::loop_ids::set_attributes;
use indexmap::IndexMap;
use itertools::Itertools;
use polly_analysis::loop_metadata::Transformation::Vectorize;
use polly_analysis::loop_metadata::{Attributes, DONE, Mode, attribute};
use polly_analysis::model::Model;
use polly_llvm::{Analyses, Context, Inst, Location, Metadata};
use polly_polyhedral::model::{ArrayId, LoopId, Scop};
use polly_polyhedral::program::{Heat, Hints};

pub(super) struct Annotations {
    context: Context,
    /// An alias scope for each array, and under `None` one for the tables that the region only reads.
    scopes: IndexMap<Option<ArrayId>, Metadata>,
    /// By source loop: where it starts, and its attributes.
    loops: Vec<(Option<Location>, Attributes)>,
    labels: Vec<Attributes>,
    vector_width: Option<u32>,
    /// The group of the accesses in the current loop, if that is parallel.
    pub access_group: Option<Metadata>,
    /// The current loop is innermost, and no test that varies along it guards an exception.
    pub is_for_vectorizer: bool,
}

impl Annotations {
    /// Also marks the source's loops as done, unless a serial version is to follow.
    pub fn new(model: &Model, scop: &Scop, analyses: Analyses, setting: Setting) -> Annotations {
        let function = model.region.preheader.function();
        let context = function.context();
        let domain = context.alias_domain("polly");
        let arrays = scop.array_ids().filter(|&array| scop.users(array).next().is_some()).map(Some).chain([None]);
        let scope = |array: Option<ArrayId>| {
            (array, context.alias_scope(domain, array.map_or("tables", |id| &scop.array(id).name)))
        };
        let describe = |source: &polly_analysis::model::SourceLoop| {
            let original = analyses.loops(function).loop_of(source.header).expect("a header is in its loop");
            let (location, attributes) = (original.location(), Attributes::of(original));
            if setting.least_team.is_none() {
                set_attributes(original, &attributes.clone().with([attribute(context, DONE, &[])]));
            }
            (location, attributes)
        };
        Annotations {
            context,
            scopes: arrays.map(scope).collect(),
            loops: model.loops.iter().map(describe).collect(),
            labels: setting.labels.to_vec(),
            vector_width: setting.options.vector_width,
            access_group: None,
            is_for_vectorizer: false,
        }
    }

    /// The line of a source loop, or else of the region.
    pub fn location(&self, source: Option<LoopId>) -> Option<Location> {
        let own = source.and_then(|source| self.loops.get(source.index())?.0);
        own.or_else(|| self.loops.iter().find_map(|(location, _)| *location))
    }

    pub fn scopes(&self) -> impl Iterator<Item = Metadata> {
        self.scopes.values().copied()
    }

    /// We never ask for vectorization ourselves: that would allow LLVM to reorder floating-point sums. For the
    /// same reason the user's request moves to another loop only if that one is parallel. A loop that
    /// `is_protected` has an operation which must not run in every lane, and stays scalar unless the user has a say.
    pub fn loop_id(&self, inner: &Hints) -> Metadata {
        let &Hints { ref innermost_of, is_protected, .. } = inner;
        let parallel = self.access_group.map(|group| attribute(self.context, "parallel_accesses", &[group]));
        let own = parallel.into_iter().chain([attribute(self.context, DONE, &[])]);
        if let Some(label) = inner.label {
            return self.labels[label].filter(|name| name != "parallel_accesses").with(own).to_id(self.context);
        }
        if inner.heat == Heat::Finished {
            return self.finished_loop_id();
        }
        let of = |source: &LoopId| {
            self.loops.get(source.index()).map(|(_, attributes)| attributes.clone()).unwrap_or_default()
        };
        let source = inner.source.as_ref().map(of).unwrap_or_default();
        let mut attributes =
            source.filter(|name| name == "unroll.disable").with([attribute(self.context, "mustprogress", &[])]);
        for hinted in innermost_of {
            let hints = of(hinted);
            let may_move =
                inner.is_parallel || inner.source == Some(*hinted) || hints.mode(Vectorize) == Mode::Suppressed;
            attributes = attributes.with(if may_move { hints } else { hints.without(Vectorize) }.hints());
        }
        let is_warm = inner.heat == Heat::Warm && !attributes.has("unroll.disable");
        attributes = attributes.with(is_warm.then(|| attribute(self.context, "unroll.disable", &[])));
        if is_protected && attributes.mode(Vectorize) == Mode::Unspecified {
            let done = attribute(self.context, "isvectorized", &[self.context.int(32).const_int(1).into()]);
            return attributes.with(own).with([done]).to_id(self.context);
        }
        // A parallel loop has no sum that a width would let LLVM reorder.
        let is_open = inner.is_parallel && !innermost_of.is_empty() && attributes.mode(Vectorize) == Mode::Unspecified;
        let width =
            self.vector_width.filter(|_| is_open).map(|width| self.context.int(32).const_int(width.into()).into());
        let width = width.map(|width| attribute(self.context, "vectorize.width", &[width]));
        attributes.with(own).with(width).to_id(self.context)
    }

    /// For a loop that LLVM should neither unroll nor vectorize.
    fn finished_loop_id(&self) -> Metadata {
        let vectorized = attribute(self.context, "isvectorized", &[self.context.int(32).const_int(1).into()]);
        let flags = ["unroll.disable", DONE].map(|name| attribute(self.context, name, &[]));
        Attributes::default().with([vectorized]).with(flags).to_id(self.context)
    }

    /// A store to one array changes no other, nor any table.
    pub fn mark_access(&self, access: Inst, array: Option<ArrayId>) {
        // The tables of lengths are read by no statement of the region, so they have no scope.
        let Some(&own) = self.scopes.get(&array) else { return };
        let others = self.scopes.iter().filter(|(other, _)| **other != array).map(|(_, scope)| *scope).collect_vec();
        access.set_metadata("alias.scope", Some(self.context.md_node(&[own])));
        access.set_metadata("noalias", access.may_write_memory().then(|| self.context.md_node(&others)));
        access.set_metadata("llvm.access.group", self.access_group);
    }
}
