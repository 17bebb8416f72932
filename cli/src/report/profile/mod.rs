//! Profiles: perf's samples, or the counts that `-fprofile-use` leaves in records.

mod binary;
pub mod counts;
pub mod input;
pub mod perf;
pub mod samples;
pub mod stacks;
