//! What the caller of the emitter has to say.

use polly_analysis::loop_metadata::Attributes;
use polly_polyhedral::Options;

#[derive(Clone, Copy)]
pub(crate) struct Setting<'a> {
    pub options: &'a Options,
    /// The name of the function that the scratch copy stands for.
    pub name: &'a str,
    /// The attributes of the loops that the schedule labelled.
    pub labels: &'a [Attributes],
    /// Further steps will look for the new loops in this function.
    pub stays_in_place: bool,
    /// The new code is for at least this many threads, and the source's loops are yet to get a serial version.
    pub least_team: Option<u32>,
}
