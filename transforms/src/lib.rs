//! Everything that changes IR.

#![warn(missing_docs)]

pub mod addresses;
mod arithmetic;
pub mod assignments;
pub mod canonical;
mod codegen;
mod copies;
pub mod divisions;
mod exits;
mod fusion;
pub mod inline;
mod lanes;
pub mod loop_ids;
pub mod nests;
pub mod recipes;
pub mod requests;
mod reshape;
mod specialize;
mod straighten;
pub mod value_opt;

pub use codegen::retire_helper;
