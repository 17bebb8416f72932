//! Finds the loops whose iterations can run side by side in the lanes of vectors, whatever is inside them.
//!
//! A model needs every bound and subscript of a nest to be affine. Lanes need much less: that one counted loop is
//! independent, over as many iterations as there are lanes. So this analysis works on the IR, with polynomials and
//! without isl, and its cost grows about linearly with the body. `docs/lanes.md` has the steps.

mod access;
mod body;
mod buffers;
mod carried;
mod cost;
mod coverage;
mod cursors;
mod dependences;
mod forms;
mod invariants;
mod legality;
mod nest;
mod ordering;
mod pairs;
mod places;
mod plan;
mod prices;
mod reader;
mod refusal;
mod selection;
mod shares;
mod short_rows;
mod spread;
mod waves;

pub use access::Access;
pub use body::{Body, Cycle, SPELLED_OUT, Table, incoming};
pub use buffers::{Buffer, TILE_BYTES, WINDOW};
pub use cursors::Cursor;
pub use forms::{Atom, Derived, Form, LANE, Span, Symbols, Test, is_fixed, number, split};
pub use nest::Nest;
pub use places::{Layout, Place};
pub use plan::{MAX_LANES, Plan};
pub use prices::{Width, is_square_root, width};
pub use refusal::Refusal;
pub use selection::{Selection, block_moves, has_candidates, requested, select};
pub use shares::{shared, shared_on_request};
pub use short_rows::{ShortRows, find_short_rows};
pub use waves::{COLUMNS, Grid, Link, Wave};
