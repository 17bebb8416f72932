//! One request on one loop of a scratch copy, and what all transformations do with it.

use polly_analysis::loop_metadata::{Attributes, DONE, Transformation, attribute};
use polly_llvm::{Analyses, Block, Function, Location, Loop, LoopFacts, Metadata};
use polly_polyhedral::Options;

use super::polyhedral;
use crate::canonical;
use crate::codegen::Generated;
use crate::loop_ids::set_attributes;

/// The most instructions in a loop's body after unrolling.
pub(super) const MAX_BODY: usize = 16_384;
/// The most instructions that are copied to move a loop's test to its end.
const MAX_ROTATED: u32 = 64;

#[derive(Clone)]
pub(super) struct Step<'a> {
    pub function: Function,
    pub header: Block,
    pub analyses: Analyses,
    pub options: &'a Options,
    /// The name of the function that the copy stands for.
    pub name: &'a str,
    pub request: Transformation,
    /// The loop's attributes before the step.
    pub attributes: Attributes,
    pub location: Option<Location>,
}

pub(super) struct Done {
    /// The model may take several steps of a chain at once, and the last of them may fail.
    pub outcomes: Vec<(Option<Location>, Transformation, Result<String, String>)>,
    pub generated: Option<Generated>,
}

/// The operand of an attribute such as `unroll.count`, if there is that attribute.
pub(super) fn count(attributes: &Attributes, name: &str) -> Result<Option<u32>, String> {
    let count = attributes.integer(name).and_then(|count| u32::try_from(count).ok()).filter(|&count| count > 0);
    if attributes.has(name) && count.is_none() {
        return Err(format!("llvm.loop.{name} needs a positive 32-bit integer"));
    }
    Ok(count)
}

impl Step<'_> {
    pub fn through_model(self) -> Result<Done, String> {
        let report = polyhedral::carry_out(self.function, self.header, self.analyses, self.options, self.name)?;
        Ok(Done { outcomes: report.outcomes, generated: Some(report.generated) })
    }

    /// `how` follows "loop unrolled" in the remark.
    pub fn done(&self, how: String) -> Done {
        Done { outcomes: vec![(self.location, self.request, Ok(how))], generated: None }
    }

    pub fn loop_at(&self, header: Block) -> Loop {
        self.analyses.loops(self.function).loop_of(header).expect("a header is in its loop")
    }

    pub fn subject(&self) -> Loop {
        self.loop_at(self.header)
    }

    /// The instructions in the loop.
    pub fn size(&self) -> usize {
        self.subject().blocks().into_iter().map(|block| block.instructions().len()).sum()
    }

    pub fn check_copies(&self, count: u32) -> Result<(), String> {
        if self.size().saturating_mul(count as usize) > MAX_BODY {
            return Err(format!("{count} copies of its body would exceed the limit of {MAX_BODY} instructions"));
        }
        Ok(())
    }

    pub fn rotated(&self, header: Block) -> Block {
        let header = self.analyses.rotate_loop(header, MAX_ROTATED);
        canonical::prepare(self.function, self.analyses, false);
        header
    }

    /// Brings the loop into the form that LLVM's utilities want. They trust metadata, so they get to see little.
    pub fn prepare(&mut self) -> Result<LoopFacts, String> {
        self.show([]);
        self.header = self.rotated(self.header);
        let facts = self.analyses.loop_facts(self.header);
        if facts.can_copy { Ok(facts) } else { Err("it holds an instruction that must not be copied".into()) }
    }

    /// Gives the loop the facts among its attributes, and `requests`.
    pub fn show(&self, requests: impl IntoIterator<Item = Metadata>) {
        let facts = self.attributes.filter(|name| ["mustprogress", "parallel_accesses"].contains(&name));
        set_attributes(self.subject(), &facts.with(requests));
    }

    pub fn flag(&self, name: &str) -> Metadata {
        attribute(self.function.context(), name, &[])
    }

    pub fn number(&self, name: &str, bits: u32, value: u32) -> Metadata {
        let context = self.function.context();
        attribute(context, name, &[context.int(bits).const_int(value.into()).into()])
    }

    /// An attribute by which [`Step::marked`] finds the copies of a loop.
    pub fn mark(&self, role: &str) -> Metadata {
        self.flag(&format!("polly.role.{role}"))
    }

    /// A followup that makes LLVM mark the loops that play `role`.
    pub fn marking_followup(&self, role: &str) -> Metadata {
        attribute(self.function.context(), &format!("{}.followup_{role}", self.request.name()), &[self.mark(role)])
    }

    pub fn marked(&self, role: &str) -> Vec<Loop> {
        let (mark, loops) = (self.mark(role), self.analyses.loops(self.function).all());
        loops.into_iter().filter(|&of| Attributes::of(of).nodes().contains(&mark)).collect()
    }

    /// The loop's attributes without the request, and with `done` to say that it was met.
    pub fn inherited(&self, done: impl IntoIterator<Item = Metadata>) -> Attributes {
        self.attributes.without(self.request).updated(&Attributes::default().with(done))
    }

    /// Adds `followup_innermost` to the innermost loops of `nest`.
    pub fn pass_on_to_innermost(&self, nest: Loop) {
        let Some(followup) = self.attributes.followup_only(self.request, "innermost") else { return };
        for inner in nest.nest().into_iter().filter(|inner| inner.sub_loops().is_empty()) {
            set_attributes(inner, &Attributes::of(inner).updated(&followup));
        }
    }

    /// Gives a resulting loop the followups for its role, or `default` if there are none.
    pub fn pass_on(&self, to: Loop, role: &str, default: &Attributes) {
        let Some(mut followup) = self.attributes.followup(self.request, &[role]) else {
            return set_attributes(to, default);
        };
        // clang writes this without the operand that LLVM's vectorizer looks for.
        if followup.flag("isvectorized") == Some(true) {
            followup = followup.filter(|name| name != "isvectorized").with([self.number("isvectorized", 32, 1)]);
        }
        // The loop keeps its place in the source, and stays out of the automatic optimizer's way.
        set_attributes(to, &default.filter(|name| name == DONE).with(followup.nodes().iter().copied()));
    }
}
