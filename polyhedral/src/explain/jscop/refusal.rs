//! The ways in which an import fails.

use crate::model::Error;

/// Why a file is not imported.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    /// It is no JSCoP.
    #[error("malformed: {0}")]
    Malformed(String),
    /// The file is about another nest, or more than its schedules has been edited.
    #[error("it does not match the loop nest: {0}")]
    Mismatch(String),
    /// Our schedules cannot express it.
    #[error("unsupported schedule: {0}")]
    Unsupported(String),
    /// It breaks a dependence.
    #[error("illegal schedule: {0}")]
    Illegal(String),
    /// The work on it ended early.
    #[error(transparent)]
    Stopped(#[from] Error),
}

impl Refusal {
    /// Whether the file does describe the nest.
    pub fn is_about_the_schedule(&self) -> bool {
        matches!(self, Refusal::Unsupported(_) | Refusal::Illegal(_))
    }
}

impl From<polly_isl::Error> for Refusal {
    fn from(error: polly_isl::Error) -> Self {
        Refusal::Stopped(error.into())
    }
}
