//! What the dynamic loader and LLVM call.

mod chosen;
mod value_queries;

use std::ffi::CStr;
use std::sync::Once;

use polly_llvm::{PassBuilder, evict_option, exit_with_error, register_option, watch_list_option};
use polly_llvm_shim::{PluginInfo, check_host};

use crate::{options, panics, passes};
use chosen::chosen;

const VERSION: &CStr = match CStr::from_bytes_with_nul(concat!(env!("CARGO_PKG_VERSION"), "\0").as_bytes()) {
    Ok(version) => version,
    Err(_) => c"unknown",
};

/// A host may parse its command line between loading the plugin and calling it, so options are set up on load.
#[cfg(not(test))]
#[used]
#[unsafe(link_section = ".init_array")]
static ON_LOAD: extern "C" fn() = initialize;

extern "C" fn initialize() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        let settings = env_logger::Env::new().filter_or("POLLY_RS_LOG", "off");
        let _ = env_logger::Builder::from_env(settings).format_timestamp(None).try_init();
        panics::install_hook();
        require(check_host());
        require(read_environment());
        // SAFETY: it is a list of strings in each version.
        unsafe { watch_list_option("force-attribute", read_carried) };
        require(take_over_options());
    });
}

fn require(outcome: Result<(), String>) {
    if let Err(message) = outcome {
        exit_with_error(&format!("polly-rs: error: {message}"));
    }
}

/// Reads `-force-attribute=polly-rs:OPTION`, the form that `polly-rs flags` prints. A driver hands `-mllvm` to its
/// assembler too, which loads no plugin, and older compilers parse it before they load one. So our options ride in
/// one that every tool of LLVM knows. To LLVM, this one is about a function called `polly-rs`, and so does nothing.
fn read_carried(value: &str) {
    if let Some(words) = value.strip_prefix("polly-rs:") {
        require(options::apply_words(&mut chosen(), words));
    }
}

fn read_environment() -> Result<(), String> {
    let text = std::env::var_os(options::VARIABLE).unwrap_or_default();
    options::apply_words(&mut chosen(), &text.to_string_lossy())
        .map_err(|message| format!("{}: {message}", options::VARIABLE))
}

/// Replaces the options of a built-in Polly by ours. With its switches reset and out of reach, it never runs.
fn take_over_options() -> Result<(), String> {
    for option in options::TABLE {
        // SAFETY: the table records the types that Polly gives its options, which are the same in each version.
        if let Some(value) = unsafe { evict_option(option.name, option.host) } {
            option.adopt(&mut chosen(), &value, std::env::args_os())?;
        }
        register_option(option.name, option.value_name(), option.summary().leak(), |value| {
            option.apply(&mut chosen(), value)
        });
    }
    Ok(())
}

extern "C" fn register(builder: PassBuilder) {
    let options = chosen().clone();
    log::debug!("{options:?}");
    passes::register(builder, options);
}

/// The entry point of LLVM's pass plugins. It is in Rust because a cdylib exports no C++ symbols.
#[unsafe(no_mangle)]
pub extern "C" fn llvmGetPassPluginInfo() -> PluginInfo<PassBuilder> {
    initialize();
    PluginInfo::new(c"polly-rs", VERSION, register)
}
