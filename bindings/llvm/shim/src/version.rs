//! Whether the host has the LLVM that we were compiled for.
//!
//! Our references to LLVM's C++ symbols are weak (see build.rs), so any LLVM can load us. They are null or of another
//! layout in the wrong one, and so nothing may call the shim before [`check_host`] has passed. References from Rust
//! cannot be weak: Rust calls only those functions of the C API that LLVM 14 has, and the rest through the shim.

use std::ffi::{CStr, CString, c_char, c_uint, c_void};
use std::{mem, ptr};

pub(crate) const MAJOR: u32 = match u32::from_str_radix(env!("POLLY_RS_LLVM_MAJOR"), 10) {
    Ok(major) => major,
    Err(_) => panic!("build.rs gives a number"),
};
/// Tools search the plugin's file for this text, which the null byte ends.
static LABEL: &str = concat!("polly-rs built for LLVM ", env!("POLLY_RS_LLVM_MAJOR"), "\0");
const IMPORTS: &str = include_str!(concat!(env!("OUT_DIR"), "/imports.txt"));

/// Searches the running process, so a libLLVM that is merely installed plays no part.
fn find(symbol: &str) -> Option<*mut c_void> {
    unsafe extern "C" {
        fn dlsym(handle: *mut c_void, name: *const c_char) -> *mut c_void;
    }
    let name = CString::new(symbol).ok()?;
    Some(unsafe { dlsym(ptr::null_mut(), name.as_ptr()) }).filter(|address| !address.is_null())
}

/// Such as `19.1.7`.
fn host_version() -> Option<String> {
    if let Some(address) = find("LLVMGetVersion") {
        let get: extern "C" fn(&mut c_uint, &mut c_uint, &mut c_uint) = unsafe { mem::transmute(address) };
        let (mut major, mut minor, mut patch) = (0, 0, 0);
        get(&mut major, &mut minor, &mut patch);
        return Some(format!("{major}.{minor}.{patch}"));
    }
    // Before LLVM 16 there is only `LTOCodeGenerator::getVersionString`, which gives "LLVM version 14.0.6".
    let address = find("_ZN4llvm16LTOCodeGenerator16getVersionStringEv")?;
    let get: extern "C" fn() -> *const c_char = unsafe { mem::transmute(address) };
    let text = unsafe { CStr::from_ptr(get()) }.to_string_lossy();
    Some(text.trim_start_matches("LLVM version ").to_owned())
}

/// The error names our version and the host's.
pub fn check_host() -> Result<(), String> {
    // Opaque to the optimizer, so that the text stays in the file in one piece.
    let label = std::hint::black_box(LABEL).trim_end_matches('\0');
    let advice = "use a plugin built for the host's version, or a host of the plugin's";
    let version = host_version().ok_or_else(|| format!("{label} was loaded into an unknown LLVM; {advice}"))?;
    if version.split('.').next() != Some(&MAJOR.to_string()) {
        return Err(format!("{label} was loaded into LLVM {version}; {advice}"));
    }
    match IMPORTS.lines().find(|symbol| find(symbol).is_none()) {
        Some(symbol) => Err(format!("{label} needs the symbol {symbol}, which this host of LLVM {version} lacks")),
        None => Ok(()),
    }
}
