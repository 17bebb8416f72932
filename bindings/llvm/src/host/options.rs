//! The host's command line.

use std::mem;

use crate::ffi::{self, RawOption, Sink, Str};
use crate::handles::Ptr;
use crate::mirrors::HostStorage;

/// Frees a name by unregistering the host's option, and resets that option. If it had been given, returns its
/// value as comma-separated integers, which is empty for [`HostStorage::Unread`].
///
/// # Safety
/// `storage` must describe the host's option of this name, if there is one.
pub unsafe fn evict_option(name: &str, storage: HostStorage) -> Option<String> {
    let mut values = Vec::new();
    let given = ffi::drain(
        |_, value| values.push((value as isize).to_string()),
        |out| unsafe { ffi::prs_evict_option(name.into(), storage, out) },
    );
    given.then(|| values.join(","))
}

/// Adds an option under a free name. Without a `value_name` it is a switch, whose handler may get an empty value.
/// The handler must not panic.
pub fn register_option<F>(name: &'static str, value_name: &'static str, help: &'static str, handler: F)
where
    F: Fn(&str) -> Result<(), String> + Sync + 'static,
{
    unsafe extern "C" fn handle<F: Fn(&str) -> Result<(), String>>(handler: Ptr, value: Str, error: &Sink) -> bool {
        unsafe { (*handler.cast::<F>())(&value.to_owned()).map_err(|message| error.write(&message)).is_ok() }
    }
    let handler = Box::into_raw(Box::new(handler)).cast();
    let (name, help, value_name) = (name.into(), help.into(), value_name.into());
    unsafe { ffi::prs_register_option(RawOption { name, help, value_name, handler, handle: handle::<F> }) }
}

/// Calls the handler with each value that a list of the host's has, and with each that it gets later. The handler
/// must not panic.
///
/// # Safety
/// The host's option of this name, if there is one, must be a `cl::list<std::string>`.
pub unsafe fn watch_list_option(name: &str, handler: fn(&str)) {
    unsafe extern "C" fn report(handler: Ptr, value: Str) {
        unsafe { mem::transmute::<Ptr, fn(&str)>(handler)(&value.to_owned()) }
    }
    unsafe { ffi::prs_watch_list_option(name.into(), handler as Ptr, report) }
}
