//! The C++ shim behind `polly-llvm`, and all else that depends on the host's version of LLVM.
//!
//! Only the plugin and tests depend on this crate, so a build for another version recompiles nothing else.

#![warn(missing_docs)]

mod plugin_info;
mod version;

pub use plugin_info::PluginInfo;
pub use version::check_host;
