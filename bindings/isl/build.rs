//! Finds isl's static archive. It must be static: libLLVM exports another isl, which a dynamic link could bind to.

use std::path::{Path, PathBuf};
use std::process::Command;

/// The functions of isl that repairs.c wraps. It calls the original of `isl_x` as `isl_own_x`.
const WRAPPED: [&str; 3] = ["isl_map_coalesce", "isl_set_wrap_facet", "isl_tab_compute_reduced_basis"];
/// Those that our C files define anew.
const REPLACED: [&str; 11] = [
    "isl_set_coalesce",
    "isl_ctx_next_operation",
    "isl_malloc_or_die",
    "isl_calloc_or_die",
    "isl_realloc_or_die",
    "isl_seq_clr",
    "isl_seq_cpy",
    "isl_seq_combine",
    "isl_seq_gcd",
    "isl_seq_get_hash",
    "isl_seq_get_hash_bits",
];

fn compiler_finds(file: &str) -> Option<PathBuf> {
    let output = cc::Build::new().get_compiler().to_command().arg(format!("-print-file-name={file}")).output().ok()?;
    Some(PathBuf::from(String::from_utf8(output.stdout).ok()?.trim())).filter(|path| path.is_absolute())
}

fn fail(message: &str) -> ! {
    eprintln!("error: {message}");
    std::process::exit(1)
}

fn objcopy(options: &[String], archive: &Path, copy: &Path) {
    let tool = std::env::var("OBJCOPY").unwrap_or("objcopy".into());
    if !Command::new(&tool).args(options).args([archive, copy]).status().is_ok_and(|status| status.success()) {
        fail(&format!("{tool} could not copy {}: install the package binutils, or set OBJCOPY", archive.display()));
    }
}

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-env-changed=POLLY_RS_ISL_DIR");
    let archive = match std::env::var_os("POLLY_RS_ISL_DIR").map(PathBuf::from) {
        Some(folder) => [folder.join("libisl.a"), folder.join("lib/libisl.a")]
            .into_iter()
            .find(|path| path.exists())
            .unwrap_or_else(|| fail(&format!("POLLY_RS_ISL_DIR is {}, which holds no libisl.a", folder.display()))),
        None => compiler_finds("libisl.a")
            .unwrap_or_else(|| fail("libisl.a was not found: install the package libisl-dev, or set POLLY_RS_ISL_DIR")),
    };
    if compiler_finds("libgmp.so").is_none() {
        fail("libgmp.so was not found: install the package libgmp-dev");
    }
    let output = PathBuf::from(std::env::var_os("OUT_DIR").expect("cargo sets it"));
    let weaken: Vec<_> = REPLACED.iter().chain(&WRAPPED).map(|name| format!("--weaken-symbol={name}")).collect();
    objcopy(&weaken, &archive, &output.join("libisl.a"));
    // A second copy offers only the originals that repairs.c calls.
    let rename = WRAPPED.map(|name| {
        let own = name.replacen("isl_", "isl_own_", 1);
        [format!("--redefine-sym={name}={own}"), format!("--keep-global-symbol={own}")]
    });
    objcopy(rename.as_flattened(), &archive, &output.join("libisl_own.a"));
    println!("cargo::rerun-if-changed={}", archive.display());
    println!("cargo::rustc-link-search=native={}", output.display());
    println!("cargo::rustc-link-lib=static=isl_own");
    println!("cargo::rustc-link-lib=static=isl");
    let glue = ["src/streams.c", "src/integers.c", "src/meter.c", "src/repairs.c"];
    glue.iter().chain(&["src/meter.h"]).for_each(|file| println!("cargo::rerun-if-changed={file}"));
    let mut build = cc::Build::new();
    // The meter is thread-local, and x86's default way to reach it costs more than the arithmetic. The other way must
    // not meet live vector registers before glibc 2.40.
    if build.is_flag_supported("-mtls-dialect=gnu2").unwrap_or(false) {
        build.flag("-mtls-dialect=gnu2").flag("-mgeneral-regs-only");
    }
    // Whole, since the linker would otherwise make do with isl's weak definitions.
    build.files(glue).opt_level(2).link_lib_modifier("+whole-archive").compile("polly_isl_glue");
    // Debian's gmp archive is not position-independent.
    println!("cargo::rustc-link-lib=dylib=gmp");
}
