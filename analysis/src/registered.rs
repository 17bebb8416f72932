//! The analyses that LLVM's pass manager caches and invalidates. Each asks for the one before it.

use crate::detect::{Candidate, Search};
use crate::exact::Queries;
use crate::model::Model;
use crate::rejection::Rejection;
use crate::target::target;
use polly_llvm::{Analyses, Function, FunctionAnalysis};
use polly_polyhedral::dependence::{self, Dependence};
use polly_polyhedral::model::Scop;
use polly_polyhedral::{Optimized, Options, Result, Steps, phase, rewrite};
use std::sync::OnceLock;

static OPTIONS: OnceLock<Options> = OnceLock::new();

/// Sets the options of the cached analyses, which the pass manager runs without arguments. The first call counts.
pub fn configure(options: &Options) {
    OPTIONS.get_or_init(|| options.clone());
}

fn options() -> &'static Options {
    OPTIONS.get_or_init(Options::default)
}

/// The value analysis. Its output answers questions on demand, and remembers what it has worked out.
pub struct ValueAnalysis;

impl FunctionAnalysis for ValueAnalysis {
    const NAME: &'static str = "polly-rs:values";
    type Output = Queries;

    fn run(function: Function, analyses: Analyses) -> Queries {
        Queries::new(function, analyses, options().value_budget)
    }
}

/// The largest regions that have a model, and the larger ones that were tried first. The function's loops must
/// be in simplified form.
pub struct Detection;

impl FunctionAnalysis for Detection {
    const NAME: &'static str = "PollyDetection";
    type Output = Vec<(Candidate, Result<Model, Vec<Rejection>>)>;

    fn run(function: Function, analyses: Analyses) -> Self::Output {
        let (mut search, mut found) = (Search::new(function, analyses, options(), true), Vec::new());
        while let Some(candidate) = search.next_candidate() {
            let model = search.model(&candidate).map_err(|first| search.reasons(&candidate, first));
            if model.is_err() {
                search.split(&candidate);
            }
            if model.is_ok() || candidate.headers.len() == 1 {
                found.push((candidate, model));
            }
        }
        found
    }
}

fn for_each_model<T>(
    function: Function,
    analyses: Analyses,
    work: impl Fn(&Scop) -> Result<T>,
) -> Vec<(Candidate, Result<T>)> {
    let detected = analyses.get::<Detection>(function);
    let models = detected.iter().filter_map(|(candidate, model)| Some((candidate, model.as_ref().ok()?)));
    models.map(|(candidate, model)| (candidate.clone(), work(&model.scop))).collect()
}

/// Each region's model, simplified.
pub struct Scops;

impl FunctionAnalysis for Scops {
    const NAME: &'static str = "PollyScops";
    type Output = Vec<(Candidate, Result<Scop>)>;

    fn run(function: Function, analyses: Analyses) -> Self::Output {
        for_each_model(function, analyses, |scop| {
            phase("simplification", options().schedule_budget, || rewrite::simplify(scop, options()))
                .map(|model| Scop::clone(&model))
        })
    }
}

/// The dependences of each simplified model.
pub struct Dependences;

impl FunctionAnalysis for Dependences {
    const NAME: &'static str = "PollyDependences";
    type Output = Vec<(Candidate, Result<(Scop, Vec<Dependence>)>)>;

    fn run(function: Function, analyses: Analyses) -> Self::Output {
        let compute = |scop: Scop| {
            let found = phase("dependence analysis", options().dependence_budget, || {
                let all = dependence::compute(&scop)?;
                if options().last_writers_only { dependence::to_last_writers(&scop, all) } else { Ok(all) }
            })?;
            Ok((scop, found))
        };
        analyses
            .get::<Scops>(function)
            .iter()
            .map(|(candidate, scop)| (candidate.clone(), scop.clone().and_then(compute)))
            .collect()
    }
}

/// The program that each region would become. With `false`, it gains nothing and is shown in the source's order.
pub struct Programs;

impl FunctionAnalysis for Programs {
    const NAME: &'static str = "PollyAst";
    type Output = Vec<(Candidate, Result<(Optimized, bool)>)>;

    fn run(function: Function, analyses: Analyses) -> Self::Output {
        for_each_model(function, analyses, |scop| {
            let optimize =
                |steps| polly_polyhedral::optimize(scop, options(), target(function, analyses, options()), steps);
            match optimize(Steps::all(options())) {
                Err(polly_polyhedral::Error::Unprofitable) => Ok((optimize(Steps::NONE)?, false)),
                other => Ok((other?, true)),
            }
        })
    }
}
