//! `polly-address-opt`.

/// Returns whether the function changed.
pub fn run(_: polly_llvm::Function, _: polly_llvm::Analyses) -> bool {
    false
}
