//! LLVM's own passes, as we run them on a scratch copy before and after our work.

use polly_analysis::region::preheader;
use polly_llvm::{Analyses, Function, Loop};

/// Brings a front end's output to about where -O3 has it at our place in the pipeline.
const FROM_RAW: &str = "sroa<modify-cfg>,early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,\
    loop-mssa(licm<no-allowspeculation>,loop-rotate,licm<allowspeculation>),instcombine<no-verify-fixpoint>,simplifycfg,\
    loop(indvars),gvn,instcombine<no-verify-fixpoint>";
/// Keeps every block, so that a nest can be found again.
const AFTER_INLINING: &str = "sroa<preserve-cfg>,early-cse<memssa>,instcombine<no-verify-fixpoint>,\
    loop-mssa(licm<allowspeculation>),instcombine<no-verify-fixpoint>";
const LOOP_FORM: &str = "loop-simplify,lcssa";
/// Little runs between us and the vectorizer, so we hoist and fold our own bounds and addresses.
const CLEAN_UP: &str = "early-cse<memssa>,instcombine<no-verify-fixpoint>,sroa<preserve-cfg>,simplifycfg,\
    loop-mssa(licm<allowspeculation>),early-cse<memssa>,dse,instcombine<no-verify-fixpoint>,adce";

fn run(function: Function, analyses: Analyses, pipeline: &str) {
    analyses.run_passes(function, pipeline).expect("our own pipelines parse");
}

/// Whether variables are in registers, and every loop has a preheader, one latch and exits of its own.
pub fn is_canonical(function: Function, analyses: Analyses) -> bool {
    fn is_simple(of: Loop) -> bool {
        let exits = of.blocks().into_iter().flat_map(|block| block.successors()).filter(|&block| !of.contains(block));
        let has_own_exits = exits.into_iter().all(|exit| exit.predecessors().into_iter().all(|from| of.contains(from)));
        preheader(of).is_some() && of.latches().len() == 1 && has_own_exits && of.sub_loops().into_iter().all(is_simple)
    }
    !function.has_promotable_allocas() && analyses.loops(function).top_level().into_iter().all(is_simple)
}

/// Gives every loop a preheader, one latch and its own exits. With `may_be_raw`, also puts variables in registers.
pub fn prepare(function: Function, analyses: Analyses, may_be_raw: bool) {
    if may_be_raw && function.has_promotable_allocas() {
        run(function, analyses, FROM_RAW);
    }
    crate::exits::merge(function, analyses);
    run(function, analyses, LOOP_FORM);
}

pub(crate) fn after_inlining(function: Function, analyses: Analyses) {
    run(function, analyses, &format!("{AFTER_INLINING},{LOOP_FORM}"));
}

pub(crate) fn after_reshaping(function: Function, analyses: Analyses) {
    function.remove_unreachable_blocks();
    run(function, analyses, &format!("instsimplify,{AFTER_INLINING},simplifycfg,{LOOP_FORM}"));
}

pub(crate) fn clean_up(function: Function, analyses: Analyses) {
    run(function, analyses, CLEAN_UP);
}

pub(crate) fn remove_unused(function: Function, analyses: Analyses) {
    run(function, analyses, "dce");
}
