//! The panic boundary: a bug of ours costs an optimization, not the user's build.

use std::cell::{Cell, RefCell};
use std::panic::{self, AssertUnwindSafe};

thread_local! {
    static IS_CATCHING: Cell<bool> = const { Cell::new(false) };
    static LAST_PLACE: RefCell<Option<String>> = const { RefCell::new(None) };
}

/// Sends panics under [`catch`] to the log instead of standard error. Other panics are reported as before.
pub fn install_hook() {
    let previous = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        if IS_CATCHING.get() {
            LAST_PLACE.set(info.location().map(|place| format!("{}:{}", place.file(), place.line())));
            log::error!("{info}\n{}", std::backtrace::Backtrace::capture());
        } else {
            previous(info);
        }
    }));
}

/// Runs `body`, and turns a panic into its message and place.
pub fn catch<T>(body: impl FnOnce() -> T) -> Result<T, String> {
    let was_catching = IS_CATCHING.replace(true);
    LAST_PLACE.set(None);
    let outcome = panic::catch_unwind(AssertUnwindSafe(body));
    IS_CATCHING.set(was_catching);
    outcome.map_err(|payload| {
        let owned = payload.downcast_ref::<String>().map(String::as_str);
        let message = owned.or(payload.downcast_ref::<&str>().copied()).unwrap_or("unknown panic");
        match LAST_PLACE.take() {
            Some(place) => format!("{message} ({place})"),
            None => message.to_owned(),
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_its_message_and_place() {
        install_hook();
        assert_eq!(catch(|| 1), Ok(1));
        let message = catch(|| panic!("bad {}", std::hint::black_box(7))).unwrap_err();
        assert!(message.starts_with("bad 7 (") && message.contains("panics.rs:"), "{message}");
        assert!(!IS_CATCHING.get());
    }
}
