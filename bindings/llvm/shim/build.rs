//! Finds LLVM and compiles the C++ shim.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::process::{Command, exit};
use std::{env, fs};

const VERSIONS: RangeInclusive<u32> = 18..=22;
const SHIM: &str = "polly_llvm_shim";

fn fail(message: &str) -> ! {
    eprintln!("error: {message}");
    exit(1)
}

fn query(config: &Path, flag: &str) -> Option<String> {
    let output = Command::new(config).arg(flag).output().ok().filter(|output| output.status.success())?;
    Some(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

fn variable(name: &str) -> Option<PathBuf> {
    println!("cargo:rerun-if-env-changed={name}");
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

fn major_of(config: &Path) -> Option<u32> {
    query(config, "--version")?.split('.').next()?.parse().ok()
}

fn version_of_feature() -> Option<u32> {
    let mut on = VERSIONS.filter(|major| env::var_os(format!("CARGO_FEATURE_LLVM_{major}")).is_some());
    match (on.next(), on.next()) {
        (Some(a), Some(b)) => fail(&format!("the features llvm-{a} and llvm-{b} are both on; a plugin fits one LLVM")),
        (only, _) => only,
    }
}

/// An llvm-config, and its major version.
fn find_llvm() -> (PathBuf, u32) {
    let wanted = version_of_feature();
    if let Some(config) = variable("POLLY_RS_LLVM_CONFIG") {
        let named = format!("POLLY_RS_LLVM_CONFIG names {}", config.display());
        let major = major_of(&config).unwrap_or_else(|| fail(&format!("{named}, which is not a working llvm-config")));
        if !VERSIONS.contains(&major) {
            fail(&format!("{named}, of LLVM {major}; expected {} to {}", VERSIONS.start(), VERSIONS.end()));
        }
        if let Some(wanted) = wanted.filter(|&wanted| wanted != major) {
            fail(&format!("{named}, of LLVM {major}, but the feature llvm-{wanted} is on"));
        }
        return (config, major);
    }
    let major = wanted.unwrap_or(*VERSIONS.end());
    let candidates = match variable(&format!("LLVM_SYS_{major}1_PREFIX")) {
        Some(prefix) => vec![prefix.join("bin/llvm-config")],
        None => vec![format!("llvm-config-{major}").into(), "llvm-config".into()],
    };
    let config = candidates.into_iter().find(|config| major_of(config) == Some(major)).unwrap_or_else(|| {
        fail(&format!(
            "LLVM {major} not found: run `scripts/setup --build-only {major}` and build with scripts/build, \
             or set POLLY_RS_LLVM_CONFIG to an llvm-config"
        ))
    });
    (config, major)
}

/// Makes the shim's references to LLVM weak, and lists them for src/version.rs. With strong ones, the dynamic
/// loader would refuse the plugin in another version of LLVM before the plugin could say what is wrong.
fn weaken_imports(tools: &Path) {
    let run = |name: &str, arguments: &[&OsStr]| {
        let tool = tools.join(name);
        match Command::new(&tool).args(arguments).output() {
            Ok(output) if output.status.success() => String::from_utf8_lossy(&output.stdout).into_owned(),
            Ok(output) => fail(&format!("{} failed: {}", tool.display(), String::from_utf8_lossy(&output.stderr))),
            Err(error) => fail(&format!("{}: {error}; install LLVM's tools", tool.display())),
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
    println!("cargo:rerun-if-changed=.");
    let (config, major) = find_llvm();
    println!("cargo:rustc-env=POLLY_RS_LLVM_MAJOR={major}");
    let ask = |flag| query(&config, flag).unwrap_or_else(|| fail(&format!("{} {flag} failed", config.display())));
    let headers = ask("--includedir");
    if !Path::new(&headers).join("llvm/Passes/PassBuilder.h").exists() {
        fail(&format!(
            "LLVM's headers are not in {headers}: install llvm-{major}-dev from apt, or llvmdev from conda-forge"
        ));
    }

    let mut build = cc::Build::new();
    // The shim only forwards calls, so optimizing it harder costs build time for nothing.
    build.cpp(true).std("c++17").opt_level(1).debug(false).define("NDEBUG", None);
    build.flag("-fno-rtti").flag("-fno-exceptions").flag("-isystem").flag(&headers);
    for flag in ask("--cxxflags").split_whitespace().filter(|flag| flag.starts_with("-D")) {
        build.flag(flag);
    }
    if !build.try_get_compiler().is_ok_and(|tool| tool.to_command().arg("--version").output().is_ok()) {
        fail("no C++ compiler found: install g++, or set CXX");
    }
    let entries = fs::read_dir(".").expect("the shim's sources are in the crate");
    let mut sources: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
    sources.retain(|path| path.extension().is_some_and(|extension| extension == "cpp"));
    sources.sort();
    // As one unit, since reading LLVM's headers is most of the work for each file.
    let unit = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR")).join("shim.cpp");
    let includes: String = sources.iter().map(|path| format!("#include \"{}\"\n", path.display())).collect();
    fs::write(&unit, includes).expect("OUT_DIR is writable");
    // Whole, since the crates that call it do not depend on this one, and so may come later in the link.
    build.include(".").file(unit).link_lib_modifier("+whole-archive").compile(SHIM);
    weaken_imports(Path::new(&ask("--bindir")));

    if env::var_os("CARGO_FEATURE_TESTING").is_some() {
        println!("cargo:rustc-link-search=native={}", ask("--libdir"));
        println!("cargo:rustc-link-lib=dylib=LLVM-{major}");
    }
}
