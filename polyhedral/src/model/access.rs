//! Reads and writes of array cells.

use super::error::Result;
use super::ids::{ArrayId, NodeId, OpId, TypeId};
use polly_isl::{Dim, Map, PwAff};

/// The type of an accessed value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Element {
    /// The caller's name for the type.
    pub id: TypeId,
    /// Its size in memory.
    pub bytes: i64,
    /// Whether it has vectors.
    pub kind: Kind,
}

/// What vector code needs to know of a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// An integer of 1, 2, 4 or 8 whole bytes.
    Integer,
    /// A `float` or a `double`.
    Float,
    /// A type of which a vector does not lie in memory as an array does, or that has no vectors.
    Other,
}

/// A read or a write of one element.
#[derive(Clone, Debug)]
pub struct Access {
    /// Which array.
    pub array: ArrayId,
    /// Functions of the statement's counters, outermost first.
    pub subscripts: Vec<PwAff>,
    /// An element longer than the array's cells covers several, along the last subscript.
    pub element: Element,
    /// In bytes.
    pub alignment: u32,
    /// The source asks for it to pass the caches by, so its cell is no place for a running value.
    pub is_streaming: bool,
    /// The source's load or store, for its debug location.
    pub origin: Option<OpId>,
}

impl Access {
    /// An access with no known alignment and no hint.
    pub fn plain(array: ArrayId, subscripts: Vec<PwAff>, element: Element, origin: Option<OpId>) -> Access {
        Access { array, subscripts, element, alignment: 1, is_streaming: false, origin }
    }

    /// Whether the two are written alike. Others may still meet.
    pub fn same_cell(&self, other: &Access) -> bool {
        (self.array, self.element) == (other.array, other.element)
            && self.subscripts.iter().zip(&other.subscripts).all(|(a, b)| a.plain_is_equal(b) == Ok(true))
    }

    /// The counter that a subscript equals, if it is just that.
    pub fn counter_of(&self, subscript: usize) -> Result<Option<usize>> {
        let function = &self.subscripts[subscript];
        let dims = function.dim(Dim::In)?;
        Ok((0..dims).find(|&counter| function.plain_is_equal(&PwAff::variable(dims, counter)) == Ok(true)))
    }
}

/// Names an access within its statement.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Slot {
    /// The read that is this node.
    Read(NodeId),
    /// The write with this index.
    Write(usize),
    /// The old value of a cell that a conditional write may leave in place.
    Kept(usize),
    /// The calls that set `errno`.
    Errno,
}

/// An access as a relation `Stmt[counters] -> Array[cell]`.
#[derive(Clone, Debug)]
pub struct Touch {
    /// Which access.
    pub slot: Slot,
    /// Which array.
    pub array: ArrayId,
    /// From instances to cells.
    pub relation: Map,
}

impl Touch {
    /// Whether it may change its cell.
    pub fn is_write(&self) -> bool {
        matches!(self.slot, Slot::Write(_) | Slot::Errno)
    }
}
