//! Panics on demand, to test that a bug of ours costs an optimization and nothing else.
//!
//! `POLLY_RS_PANIC_IN=scheduling,inlining:2` panics at every visit of one place, and at the second visit of another.
//! `POLLY_RS_LOG=polly_polyhedral::faults=trace` lists the places that a compilation visits.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

struct Fault {
    place: String,
    /// Counted from 1. `None` is every visit.
    visit: Option<u64>,
    visits: AtomicU64,
}

impl Fault {
    fn new(text: &str) -> Fault {
        let numbered = text.rsplit_once(':').and_then(|(place, visit)| Some((place, Some(visit.parse().ok()?))));
        let (place, visit) = numbered.unwrap_or((text, None));
        Fault { place: place.into(), visit, visits: AtomicU64::new(0) }
    }

    fn strikes(&self, place: &str) -> bool {
        let count = || self.visits.fetch_add(1, Ordering::Relaxed) + 1;
        self.place == place && self.visit.is_none_or(|visit| visit == count())
    }
}

/// Panics if the environment asks for it. A call belongs where the most work is half done.
pub fn panic_if_asked(place: &str) {
    static FAULTS: OnceLock<Vec<Fault>> = OnceLock::new();
    let read = || std::env::var("POLLY_RS_PANIC_IN").unwrap_or_default().split(',').map(Fault::new).collect();
    log::trace!(target: "polly_polyhedral::faults", "visiting {place}");
    assert!(!FAULTS.get_or_init(read).iter().any(|fault| fault.strikes(place)), "a panic was injected in {place}");
}
