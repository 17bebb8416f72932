//! Puts the parts of a description together.

use super::{picture, text};
use crate::dependence;
use crate::lower::outline_for_display;
use crate::model::{Error, Options, Result, phase};
use crate::optimize::Optimized;
use crate::schedule::Tree;
use crate::search::Edges;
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

/// The description of a nest, as one line of JSON.
pub fn describe(optimized: &Optimized, options: &Options) -> Result<String> {
    let (scop, outline) = (optimized.checked.scop(), &optimized.lowered.outline);
    let dependences = phase("the description", options.dependence_budget, || dependence::compute(scop))?;
    let (before, after) = phase("the description", options.schedule_budget, || {
        let source = outline_for_display(scop, &Edges::new(&dependences).annotate(Tree::source(scop))?)?;
        Ok((text::listing(scop, &source)?, text::listing(scop, outline)?))
    })?;
    let (pictures, omitted) = match phase("the pictures", options.schedule_budget, || {
        picture::all(scop, optimized.checked.tree(), outline, &dependences)
    }) {
        Ok(pictures) => (pictures, None),
        Err(error) => (Vec::new(), Some(error.to_string())),
    };
    serde_json::to_string(&Description { version: VERSION, before, after, pictures, omitted })
        .map_err(|error| Error::Internal(error.to_string()))
}
