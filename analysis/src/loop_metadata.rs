//! Reads `llvm.loop` metadata.

use polly_llvm::{Loop, Metadata};

/// Marks the loops that we generated and the ones that they fall back to, so that neither is optimized again.
pub const DONE: &str = "llvm.loop.polly.done";

/// A loop's attributes, each with its name.
pub fn attributes(id: Option<Metadata>) -> Vec<(String, Metadata)> {
    let named = |attribute: Metadata| Some((attribute.operands().first().copied()??.as_str()?, attribute));
    id.into_iter().flat_map(|id| id.operands().into_iter().skip(1)).flatten().filter_map(named).collect()
}

pub fn is_done(of: Loop) -> bool {
    attributes(of.id()).iter().any(|(name, _)| name == DONE)
}

/// Whether the user asked for something to be done with this loop, or for nothing to be.
pub fn has_request(of: Loop) -> bool {
    // `unroll.disable` is also what -O1 and -fno-unroll-loops put on every loop. It is passed on instead.
    const NOTES: [&str; 6] =
        ["mustprogress", "unroll.disable", "peeled.count", "unswitch.", "estimated_trip_count", "licm_versioning."];
    let is_request = |name: &str| {
        name.strip_prefix("llvm.loop.").is_some_and(|rest| !NOTES.iter().any(|note| rest.starts_with(note)))
    };
    attributes(of.id()).iter().any(|(name, _)| is_request(name))
}
