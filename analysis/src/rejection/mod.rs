//! Why a nest stays as it is, in the source's own names, and what the user could change.

mod advice;
mod calls;
mod cause;
mod reason;

pub use advice::Advice;
pub(crate) use calls::blame_call;
pub use cause::Cause;
pub(crate) use cause::{MAX_PIECES, operation_name};
pub(crate) use reason::BranchKind;
pub use reason::{Reason, Rejection};
