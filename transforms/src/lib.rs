//! Everything that changes IR.

pub mod addresses;
pub mod canonical;
mod codegen;
pub mod inline;
mod loop_ids;
pub mod nests;
pub mod recipes;
pub mod requests;
