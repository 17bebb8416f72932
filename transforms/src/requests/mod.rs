//! Carries out `llvm.loop` requests.

#[allow(dead_code)]
mod polyhedral;
