//! The program that has loaded the plugin.

mod options;
mod passes;

pub use options::{evict_option, register_option, watch_list_option};

use std::io::{self, Write};

use crate::ffi;

/// Writes through LLVM's stream, which keeps the text in order with the host's own. Adds no newline.
pub fn print_to_stdout(text: &str) {
    unsafe { ffi::prs_print(false, text.into()) }
}

/// Like [`print_to_stdout`], for standard error.
pub fn print_to_errs(text: &str) {
    unsafe { ffi::prs_print(true, text.into()) }
}

/// Prints a line and ends the host with status 1. Destructors are skipped, since a linker's other threads still run.
pub fn exit_with_error(line: &str) -> ! {
    unsafe extern "C" {
        safe fn _exit(status: std::ffi::c_int) -> !;
    }
    // Not through LLVM's stream, which a host of another version may lack.
    let _ = io::stderr().write_all(format!("{line}\n").as_bytes());
    _exit(1)
}
