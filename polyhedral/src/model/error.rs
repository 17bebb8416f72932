//! The ways in which work on a region stops. Each leaves the original loops and gives a remark.

use super::faults;

/// Why work on a region stopped.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The input is valid, but not something that we can improve.
    #[error("{0}")]
    Declined(String),
    /// The source's order is as good as any that was found.
    #[error("no other order of these loops is expected to be faster")]
    Unprofitable,
    /// In the phase of this name.
    #[error("the compile-time budget for {0} ran out")]
    OverBudget(&'static str),
    /// A fault of ours.
    #[error("internal error: {0}")]
    Internal(String),
}

/// The result of any stage.
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl From<polly_isl::Error> for Error {
    fn from(error: polly_isl::Error) -> Self {
        match error {
            polly_isl::Error::OverBudget => Error::OverBudget("the analysis"),
            polly_isl::Error::TooLarge => Error::Declined("a bound or subscript does not fit in 64 bits".into()),
            polly_isl::Error::Failed(_) => Error::Internal(error.to_string()),
        }
    }
}

/// Runs one named phase within a budget of isl operations.
pub fn phase<T>(name: &'static str, budget: u64, work: impl FnOnce() -> Result<T>) -> Result<T> {
    let (start, spent) = (std::time::Instant::now(), polly_isl::spent());
    let result = polly_isl::with_budget(budget, || (work(), faults::panic_if_asked(name)).0);
    log::debug!("{name}: {:.1?}, {} units", start.elapsed(), polly_isl::spent() - spent);
    result.map_err(|error| if let Error::OverBudget(_) = error { Error::OverBudget(name) } else { error })
}

/// For steps that a region can do without: `None` if the budget ran out.
pub(crate) fn unless_over_budget<T>(result: Result<T>) -> Result<Option<T>> {
    if let Err(Error::OverBudget(_)) = result { Ok(None) } else { result.map(Some) }
}
