//! Describes an optimized nest for `polly-rs report`: its loops before and after, and pictures of its iterations.
//!
//! The JSON form is stored in optimization records and must stay readable. `docs/report.md` defines it.

mod picture;
mod record;
mod run;
mod text;
mod values;
mod window;

pub use record::describe;
