//! Finds LLVM and compiles the C++ shim.

use std::path::{Path, PathBuf};
use std::process::{Command, exit};
use std::{env, fs};

const PREFIX_VARIABLE: &str = "LLVM_SYS_221_PREFIX";

fn fail(message: &str) -> ! {
    eprintln!("error: {message}");
    exit(1)
}

fn query(config: &Path, flag: &str) -> Option<String> {
    let output = Command::new(config).arg(flag).output().ok().filter(|output| output.status.success())?;
    Some(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

fn find_llvm_config() -> PathBuf {
    let candidates = match env::var_os(PREFIX_VARIABLE) {
        Some(prefix) => vec![Path::new(&prefix).join("bin/llvm-config")],
        None => vec!["llvm-config-22".into(), "llvm-config".into()],
    };
    let is_22 = |config: &PathBuf| query(config, "--version").is_some_and(|version| version.starts_with("22."));
    candidates.into_iter().find(is_22).unwrap_or_else(|| {
        fail(&format!(
            "LLVM 22 not found: install the Debian package llvm-22-dev, which has llvm-config-22, \
             or set {PREFIX_VARIABLE} to the directory that holds bin/llvm-config"
        ))
    })
}

fn main() {
    println!("cargo:rerun-if-changed=shim");
    println!("cargo:rerun-if-env-changed={PREFIX_VARIABLE}");
    let config = find_llvm_config();
    let ask = |flag| query(&config, flag).unwrap_or_else(|| fail(&format!("{} {flag} failed", config.display())));
    let headers = ask("--includedir");
    if !Path::new(&headers).join("llvm/Plugins/PassPlugin.h").exists() {
        fail(&format!("LLVM's headers are not in {headers}: install the Debian package llvm-22-dev"));
    }

    let mut build = cc::Build::new();
    // The shim only forwards calls, so optimizing it harder costs build time for nothing.
    build.cpp(true).std("c++17").opt_level(1).debug(false).define("NDEBUG", None);
    build.flag("-fno-rtti").flag("-fno-exceptions").flag("-isystem").flag(&headers);
    for flag in ask("--cxxflags").split_whitespace().filter(|flag| flag.starts_with("-D")) {
        build.flag(flag);
    }
    if !build.try_get_compiler().is_ok_and(|tool| tool.to_command().arg("--version").output().is_ok()) {
        fail("no C++ compiler found: install the Debian package g++, or set CXX");
    }
    let entries = fs::read_dir("shim").expect("the shim's sources are in the crate");
    let mut sources: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
    sources.retain(|path| path.extension().is_some_and(|extension| extension == "cpp"));
    sources.sort();
    build.files(sources).compile("polly_llvm_shim");

    if env::var_os("CARGO_FEATURE_TESTING").is_some() {
        println!("cargo:rustc-link-search=native={}", ask("--libdir"));
        println!("cargo:rustc-link-lib=dylib=LLVM-22");
    }
}
