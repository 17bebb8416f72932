//! The options of this process, which the host's command line fills in.

use std::sync::{Mutex, MutexGuard, PoisonError};

use once_cell::sync::Lazy;
use polly_polyhedral::Options;

/// The options so far. Each pass builder takes a copy, by which time the host has parsed its command line.
pub(super) fn chosen() -> MutexGuard<'static, Options> {
    static CHOSEN: Lazy<Mutex<Options>> = Lazy::new(Mutex::default);
    CHOSEN.lock().unwrap_or_else(PoisonError::into_inner)
}
