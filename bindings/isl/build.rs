//! Finds isl's static archive. It must be static: libLLVM exports another isl, which a dynamic link could bind to.

use std::path::PathBuf;

fn compiler_finds(file: &str) -> Option<PathBuf> {
    let output = cc::Build::new().get_compiler().to_command().arg(format!("-print-file-name={file}")).output().ok()?;
    Some(PathBuf::from(String::from_utf8(output.stdout).ok()?.trim())).filter(|path| path.is_absolute())
}

fn fail(message: &str) -> ! {
    eprintln!("error: {message}");
    std::process::exit(1)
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
    println!("cargo::rustc-link-search=native={}", archive.parent().expect("a file has a folder").display());
    println!("cargo::rustc-link-lib=static=isl");
    let glue = ["src/streams.c", "src/integers.c"];
    glue.iter().for_each(|file| println!("cargo::rerun-if-changed={file}"));
    cc::Build::new().files(glue).opt_level(2).compile("polly_isl_glue");
    // Debian's gmp archive is not position-independent.
    println!("cargo::rustc-link-lib=dylib=gmp");
}
