//! What the machine and the function allow.

use crate::graph::with_callers;
use polly_llvm::{Analyses, Function};
use polly_polyhedral::{Options, Target, Timings};

/// What LLVM knows of the function's machine, overruled by the options. Vector widths are powers of two, or 0 for none.
pub fn target(function: Function, analyses: Analyses, options: &Options) -> Target {
    let (found, given) = (as_llvm_sees_it(function, analyses), options.machine);
    let or = |given: u64, least: u64, found: i64| if given == 0 { found } else { given.clamp(least, 1 << 32) as i64 };
    // Code that must not use vector registers has none of any width.
    let vector = |found| if found == 0 { 0 } else { or((given.vector_bits / 8).min(256), 8, found) };
    let power_of_two = |bytes: i64| bytes.checked_ilog2().map_or(0, |log| 1 << log);
    Target {
        l1_bytes: or(given.l1_bytes, 1024, found.l1_bytes),
        l2_bytes: or(given.l2_bytes, 1024, found.l2_bytes),
        line_bytes: or(given.line_bytes, 8, found.line_bytes),
        vector_bytes: power_of_two(vector(found.vector_bytes)),
        widest_vector_bytes: power_of_two(vector(found.widest_vector_bytes)),
        ..found
    }
}

/// Whether the function is built as an operating system's are.
pub fn is_system_code(function: Function) -> bool {
    let features = || function.string_attribute("target-features").unwrap_or_default();
    ["noimplicitfloat", "noredzone"].iter().any(|name| function.has_attribute(name))
        || features().split(',').any(|feature| matches!(feature, "-fp-armv8" | "-sse2"))
}

/// Whether the function, or one in its module that leads to it, is a real-time function or an interrupt handler.
fn must_not_block(function: Function) -> bool {
    let is_urgent = |each: Function| ["sanitize_realtime", "interrupt"].iter().any(|name| each.has_attribute(name));
    with_callers(function.original()).into_iter().any(is_urgent)
}

/// Whether a sanitizer would report a read that the source does not make.
pub(crate) fn is_sanitized(function: Function) -> bool {
    ["sanitize_address", "sanitize_hwaddress", "sanitize_thread"].iter().any(|name| function.has_attribute(name))
}

/// The target features by which `function` would not use x86's gathers and scatters, if it has these.
pub fn features_without_gathers(function: Function) -> Option<String> {
    let features = function.string_attribute("target-features")?;
    let has_gathers = features.split(',').any(|feature| feature == "+avx2");
    has_gathers.then(|| format!("{features},+prefer-no-gather,+prefer-no-scatter"))
}

/// Whether the function may use AVX-512.
pub(crate) fn has_mask_registers(function: Function) -> bool {
    let features = function.string_attribute("target-features");
    features.is_some_and(|features| features.split(',').any(|feature| feature == "+avx512vl"))
}

fn as_llvm_sees_it(function: Function, analyses: Analyses) -> Target {
    let (facts, usual) = (analyses.target(function), Target::default());
    let or = |known: Option<u32>, usual: i64| known.map_or(usual, i64::from);
    let has_heap = ["malloc", "free"].iter().all(|name| analyses.has_library_function(function, name))
        && errno_accessor(function).is_some();
    let vector_bytes = if function.has_attribute("noimplicitfloat") { 0 } else { i64::from(facts.vector_bits / 8) };
    // LLVM's tuning avoids AVX-512 for stray loops. A block gains from it, unless the user has chosen a width.
    let is_wider = has_mask_registers(function) && vector_bytes > 0 && !function.has_attribute("prefer-vector-width");
    Target {
        widest_vector_bytes: if is_wider { 64 } else { vector_bytes },
        vector_bytes,
        has_threads: threaded_processor(function).is_some(),
        vector_registers: facts.vector_registers.into(),
        has_masked_stores: facts.has_masked_store,
        line_bytes: or(facts.cache_line, usual.line_bytes),
        l1_bytes: or(facts.l1_bytes, usual.l1_bytes),
        l2_bytes: or(facts.l2_bytes, usual.l2_bytes),
        timings: Timings::of(&function.string_attribute("target-cpu").unwrap_or_default()),
        is_hosted: has_heap && !is_system_code(function) && !must_not_block(function),
    }
}

/// A processor on which a thread can borrow another's floating-point environment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Processor {
    /// Its environment is in `MXCSR` and the x87 unit.
    X86_64,
    /// Its environment is in `FPCR` and `FPSR`.
    AArch64,
}

/// The function's processor, if its loops may run on threads.
pub fn threaded_processor(function: Function) -> Option<Processor> {
    let triple = function.module().triple();
    // IR without a target is for tests, and is run on the machine at hand.
    let name = if triple.is_empty() { std::env::consts::ARCH } else { &triple };
    let known = [("x86_64", Processor::X86_64), ("aarch64", Processor::AArch64), ("arm64", Processor::AArch64)];
    known.into_iter().find(|(start, _)| name.starts_with(start)).map(|(_, processor)| processor)
}

/// The C library's function that gives the address of `errno`, on the systems where we know it.
pub fn errno_accessor(function: Function) -> Option<&'static str> {
    let triple = function.module().triple();
    let accessors = [
        ("android", "__errno"),
        ("linux", "__errno_location"),
        ("apple", "__error"),
        ("freebsd", "__error"),
        ("bsd", "__errno"),
        ("windows", "_errno"),
    ];
    // IR without a target is for tests, and is run on the machine at hand.
    let known =
        accessors.into_iter().find(|(system, _)| triple.contains(system) || (triple.is_empty() && *system == "linux"));
    known.map(|(_, accessor)| accessor)
}

/// Why no loop of the function may be touched, if that is so.
pub fn unsupported(function: Function) -> Option<&'static str> {
    if function.module().pointer_bits() != 64 {
        Some("only targets with 64-bit pointers are supported")
    } else if function.has_attribute("strictfp") {
        Some("the function may look at floating-point exceptions or the rounding mode")
    } else if function.has_collector() {
        Some("a garbage collector may move what the function points to")
    } else {
        None
    }
}
