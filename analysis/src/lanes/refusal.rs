//! Why a loop does not run in lanes.

use crate::rejection::Reason;

/// Its text completes "not run in lanes: ".
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    /// What would stop a model as well.
    #[error("{0}")]
    Blocked(Reason),
    /// A vector, an aggregate or a number of unusual width.
    #[error("it computes with a type that has no vector form")]
    Type,
    /// No exit test gives the number of iterations.
    #[error("the number of its iterations is not known when it starts")]
    Uncounted,
    /// Later lanes would do something before it is known that their iterations run.
    #[error("it may end early, after work that later iterations must not start")]
    EarlyExit,
    /// A branch or an inner loop depends on an earlier iteration.
    #[error("each iteration needs the result of the one before it")]
    Dependent,
    /// A group could not be taken back when a test in it fails.
    #[error("an indirect read may see what the loop stores")]
    IndirectRead,
    /// The guard would always fail.
    #[error("its conditions on the sizes can never hold, or are too tangled to test")]
    Untestable,
    /// By the target, or by the kind of code.
    #[error("the function may not use vectors")]
    NoVectors,
    /// A requested number of lanes.
    #[error("that many lanes do not fill a vector, or are too few for a wavefront")]
    TooFewLanes,
    /// The same.
    #[error("that many lanes would be too much code, or more than its dependences or its iterations allow")]
    TooManyLanes,
    /// By the estimate of [`super::cost`].
    #[error("no gain is expected")]
    Unprofitable,
}

impl From<Reason> for Refusal {
    fn from(reason: Reason) -> Refusal {
        Refusal::Blocked(reason)
    }
}
