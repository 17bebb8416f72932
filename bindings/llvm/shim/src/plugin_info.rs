//! LLVM's `PassPluginLibraryInfo`.

use std::ffi::{CStr, c_char, c_void};
use std::ptr;

use crate::version::MAJOR;

/// The callback before code generation, which LLVM 22 added. An older host has no room for it.
const LATER_CALLBACKS: usize = (MAJOR >= 22) as usize;

/// What `llvmGetPassPluginInfo` returns. `Builder` is a handle to LLVM's `PassBuilder`.
#[repr(C)]
pub struct PluginInfo<Builder> {
    api_version: u32,
    name: *const c_char,
    version: *const c_char,
    register: extern "C" fn(Builder),
    later_callbacks: [*const c_void; LATER_CALLBACKS],
}

impl<Builder> PluginInfo<Builder> {
    /// The host calls `register` for each of its pass builders, possibly on several threads.
    pub fn new(name: &'static CStr, version: &'static CStr, register: extern "C" fn(Builder)) -> Self {
        unsafe extern "C" {
            safe fn prs_plugin_api_version() -> u32;
        }
        PluginInfo {
            api_version: prs_plugin_api_version(),
            name: name.as_ptr(),
            version: version.as_ptr(),
            register,
            later_callbacks: [ptr::null(); LATER_CALLBACKS],
        }
    }
}
