//! Generates a region's new code beside the old.
//!
//! ```text
//! preheader -> guard -+-> new loops -----------+-> exit
//!                     +-> the original loops --+
//! ```
//!
//! The original loops are not touched, apart from a mark. Values that are used after the region get a phi.
//! Each instruction of the program has one translation: nothing is decided here.

mod annotations;
mod emitter;
mod expressions;
mod guard;
mod helpers;
mod instructions;
mod memory;
mod operations;
mod region;
mod routines;
mod runtime;
mod setting;
mod team;
mod threads;

pub(crate) use emitter::Generated;
pub use helpers::retire_helper;
pub(crate) use helpers::{helper, runtime, tracer};
pub(crate) use region::generate;
pub(crate) use setting::Setting;
pub(crate) use team::{ON_THREAD, ThreadedLoop, available_threads};
