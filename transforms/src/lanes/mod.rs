//! Runs the iterations of a loop side by side, one in each lane of a vector.
//!
//! ```text
//! for (i = 0; i < n; i++) {              for (i = 0; i + 8 <= n; i += 8) {
//!   t = 1;                                 t = {1, .., 1}; live = all;
//!   do t = step(t, e[i]);          =>      do { next = step(t, e[i..i+8]); t = live ? next : t; live &= !done(t); }
//!   while (!done(t));                      while (any(live));
//!   out[i] = t;                            out[i..i+8] = t;
//! }                                      }
//!                                        the source's loop, from i on
//! ```
//!
//! Each lane does the operations of its iteration in the source's order, so every result keeps its bits. That the
//! iterations of a group do not depend on each other is shown by [`polly_analysis::lanes`], and tested by the guard.

mod block_moves;
mod calls;
mod control;
mod emitter;
mod frame;
mod guard;
mod masks;
mod memory;
mod operations;
mod packing;
mod scalar_copy;
mod serial;
mod shares;
mod stages;
mod summary;
mod waves;

pub(crate) use block_moves::with_block_moves_as_loops;
pub(crate) use frame::generate;
pub(crate) use shares::share;
pub(crate) use summary::{features, summary};
