//! Writes loop metadata. The analysis crate only reads it.

use polly_analysis::loop_metadata::Attributes;
use polly_llvm::Loop;

/// Gives a loop a fresh ID with exactly these attributes.
pub(crate) fn set_attributes(of: Loop, attributes: &Attributes) {
    of.set_id(attributes.to_id(of.header().function().context()));
}
