//! Finds LLVM and compiles the C++ shim.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, exit};
use std::{env, fs};

const MAJOR: u32 = if cfg!(feature = "llvm-19") { 19 } else { 22 };
const SHIM: &str = "polly_llvm_shim";

fn fail(message: &str) -> ! {
    eprintln!("error: {message}");
    exit(1)
}

fn query(config: &Path, flag: &str) -> Option<String> {
    let output = Command::new(config).arg(flag).output().ok().filter(|output| output.status.success())?;
    Some(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

fn find_llvm_config() -> PathBuf {
    let variable = format!("LLVM_SYS_{MAJOR}1_PREFIX");
    println!("cargo:rerun-if-env-changed={variable}");
    let candidates = match env::var_os(&variable) {
        Some(prefix) => vec![Path::new(&prefix).join("bin/llvm-config")],
        None => vec![format!("llvm-config-{MAJOR}").into(), "llvm-config".into()],
    };
    let fits =
        |config: &PathBuf| query(config, "--version").is_some_and(|version| version.starts_with(&format!("{MAJOR}.")));
    candidates.into_iter().find(fits).unwrap_or_else(|| {
        fail(&format!(
            "LLVM {MAJOR} not found: install the Debian package llvm-{MAJOR}-dev, which has llvm-config-{MAJOR}, \
             or set {variable} to the directory that holds bin/llvm-config"
        ))
    })
}

/// Makes the shim's references to LLVM weak, and lists them for src/host/version.rs. With strong ones, the dynamic
/// loader would refuse the plugin in another version of LLVM before the plugin could say what is wrong.
fn weaken_imports(tools: &Path) {
    let run = |name: &str, arguments: &[&OsStr]| {
        let tool = tools.join(name);
        match Command::new(&tool).args(arguments).output() {
            Ok(output) if output.status.success() => String::from_utf8_lossy(&output.stdout).into_owned(),
            Ok(output) => fail(&format!("{} failed: {}", tool.display(), String::from_utf8_lossy(&output.stderr))),
            Err(error) => fail(&format!("{}: {error}; install the Debian package llvm-{MAJOR}", tool.display())),
        }
    };
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let (archive, list) = (out.join(format!("lib{SHIM}.a")), out.join("imports.txt"));
    let symbols = |kind: &str| -> BTreeSet<String> {
        let text = run("llvm-nm", &["--just-symbol-name".as_ref(), kind.as_ref(), archive.as_ref()]);
        text.lines().filter(|name| name.contains("4llvm")).map(|name| format!("{name}\n")).collect()
    };
    let imports: String = symbols("--undefined-only").difference(&symbols("--defined-only")).cloned().collect();
    fs::write(&list, imports).expect("OUT_DIR is writable");
    run("llvm-objcopy", &["--weaken-symbols".as_ref(), list.as_ref(), archive.as_ref()]);
}

fn main() {
    println!("cargo:rerun-if-changed=shim");
    if cfg!(feature = "llvm-19") == cfg!(feature = "llvm-22") {
        fail("exactly one of the features llvm-19 and llvm-22 must be on; `scripts/build --llvm 19` builds for 19");
    }
    println!("cargo:rustc-env=POLLY_RS_LLVM_MAJOR={MAJOR}");
    let config = find_llvm_config();
    let ask = |flag| query(&config, flag).unwrap_or_else(|| fail(&format!("{} {flag} failed", config.display())));
    let headers = ask("--includedir");
    if !Path::new(&headers).join("llvm/Passes/PassBuilder.h").exists() {
        fail(&format!("LLVM's headers are not in {headers}: install the Debian package llvm-{MAJOR}-dev"));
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
    // As one unit, since reading LLVM's headers is most of the work for each file.
    let unit = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR")).join("shim.cpp");
    let includes: String = sources.iter().map(|path| format!("#include \"{}\"\n", path.display())).collect();
    fs::write(&unit, includes).expect("OUT_DIR is writable");
    build.include(".").file(unit).compile(SHIM);
    weaken_imports(Path::new(&ask("--bindir")));

    if env::var_os("CARGO_FEATURE_TESTING").is_some() {
        println!("cargo:rustc-link-search=native={}", ask("--libdir"));
        println!("cargo:rustc-link-lib=dylib=LLVM-{MAJOR}");
    }
}
