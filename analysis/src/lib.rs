//! Reads IR and never changes it: values and domains, detection, the model of a region, and loop metadata.

#![warn(missing_docs)]

pub mod detect;
pub mod exact;
pub mod fusion;
pub mod graph;
pub mod lanes;
pub mod loop_metadata;
pub mod model;
pub mod names;
pub mod profile;
pub mod promise;
pub mod region;
pub mod registered;
pub mod rejection;
mod steps;
pub mod target;
mod types;
pub mod values;
