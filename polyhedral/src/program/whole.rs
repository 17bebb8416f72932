//! A region's new code, with all that it needs.

use super::code::{BufferId, Code};
use super::expr::Expr;
use super::guard::Step;
use crate::model::{ArrayId, Element};
use cranelift_entity::PrimaryMap;

/// Buffers on the heap start on a multiple of this. The guard's block has room for that.
pub const BUFFER_ALIGNMENT: i64 = 64;

/// Where a buffer lies.
#[derive(Clone, Debug)]
pub enum Space {
    /// One cell, which needs no address.
    Register(Element),
    /// So many bytes of the frame.
    Stack(i64),
    /// Part of the guard's block.
    Heap {
        /// From the block's first aligned byte.
        offset: Expr,
        /// A multiple of [`BUFFER_ALIGNMENT`].
        bytes: Expr,
        /// It lives within one iteration of a threaded loop, so each thread needs its own.
        is_private: bool,
    },
}

/// The memory of a temporary or of a stage.
#[derive(Clone, Debug)]
pub struct Buffer {
    /// `None` for stages.
    pub array: Option<ArrayId>,
    /// Where it lies.
    pub space: Space,
}

/// What replaces a region.
#[derive(Clone, Debug)]
pub struct Program {
    /// If one of these fails, the original loops run.
    pub guard: Vec<Step>,
    /// Set up once the guard has passed.
    pub buffers: PrimaryMap<BufferId, Buffer>,
    /// The new loops.
    pub code: Code,
}
