//! Describes an optimized nest for `polly-rs report`: its loops before and after, and pictures of its iterations.
//!
//! The JSON form is stored in optimization records and must stay readable. `docs/report.md` defines it.

mod picture;
mod run;
mod text;
mod window;

use crate::model::Scop;
use crate::program::{Ast, Program};
use crate::schedule::{Edges, Tree};
use crate::{Error, Options, Result, dependences, phase};
use serde::Serialize;

/// Raised only when a field is removed or changes its meaning.
const VERSION: u32 = 1;

#[derive(Serialize)]
struct Description {
    version: u32,
    before: Vec<String>,
    after: Vec<String>,
    pictures: Vec<picture::Picture>,
    /// Why there are no pictures, if an attempt failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    omitted: Option<String>,
}

/// The description of `program`, which was made from `scop`, as one line of JSON.
pub fn describe(scop: &Scop, program: &Program, options: &Options) -> Result<String> {
    let dependences = phase("the description", options.dependence_budget, || dependences::compute(scop))?;
    let (before, after) = phase("the description", options.schedule_budget, || {
        let source = Ast::for_display(scop, &Edges::new(&dependences).annotate(Tree::source(scop))?)?;
        Ok((text::listing(scop, &source)?, text::listing(scop, &program.ast)?))
    })?;
    let (pictures, omitted) =
        match phase("the pictures", options.schedule_budget, || picture::all(scop, &program.ast, &dependences)) {
            Ok(pictures) => (pictures, None),
            Err(error) => (Vec::new(), Some(error.to_string())),
        };
    serde_json::to_string(&Description { version: VERSION, before, after, pictures, omitted })
        .map_err(|error| Error::Internal(error.to_string()))
}
