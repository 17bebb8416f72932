//! Compiles isl and imath from the source in the `isl-rs` crate. They are static and hidden: libLLVM exports another
//! isl, which a dynamic link could bind to.

use std::env::var_os;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Before this, coalescing can return a wrong set.
const LEAST_VERSION: (u32, u32) = (0, 27);

/// The functions of isl that repairs.c wraps, by file. It calls the original of `isl_x` as `isl_own_x`.
const WRAPPED: [(&str, &[&str]); 3] = [
    ("isl_coalesce.c", &["isl_map_coalesce"]),
    ("isl_convex_hull.c", &["isl_set_wrap_facet"]),
    ("basis_reduction_tab.c", &["isl_tab_compute_reduced_basis"]),
];
/// Those that meter.c and integers.c define anew.
const REPLACED: [(&str, &[&str]); 2] = [
    ("isl_ctx.c", &["isl_ctx_next_operation", "isl_malloc_or_die", "isl_calloc_or_die", "isl_realloc_or_die"]),
    (
        "isl_seq.c",
        &["isl_seq_clr", "isl_seq_cpy", "isl_seq_combine", "isl_seq_gcd", "isl_seq_get_hash", "isl_seq_get_hash_bits"],
    ),
];
/// The arithmetic below integers.c.
const NUMBERS: [&str; 5] =
    ["isl_int_sioimath.c", "isl_imath.c", "imath_wrap/imath.c", "imath_wrap/imrat.c", "imath_wrap/gmp_compat.c"];

/// What isl's `configure` finds with GCC or Clang on a POSIX system.
const CONFIGURATION: &str = "\
#define USE_IMATH_FOR_MP 1
#define USE_SMALL_INT_OPT 1
#define HAVE___ATTRIBUTE__ 1
#define HAVE_DECL_FFS 1
#define HAVE_DECL_STRCASECMP 1
#define HAVE_DECL_STRNCASECMP 1
#include <isl_config_post.h>
";

fn fail(message: &str) -> ! {
    eprintln!("error: {message}");
    std::process::exit(1)
}

fn read(path: &Path) -> String {
    fs::read_to_string(path).unwrap_or_else(|error| fail(&format!("cannot read {}: {error}", path.display())))
}

fn write(path: PathBuf, text: &str) -> PathBuf {
    let written = fs::create_dir_all(path.parent().expect("it is in OUT_DIR")).and_then(|()| fs::write(&path, text));
    written.unwrap_or_else(|error| fail(&format!("cannot write {}: {error}", path.display())));
    path
}

/// Has cargo unpack `isl-rs`. A package of its own spares the download of other platforms' dependencies, and the
/// workspace's lock file pins the version and the checksum.
fn packaged_source(output: &Path) -> PathBuf {
    let manifest = "[package]\nname = 'source'\nedition = '2024'\n[dependencies]\nisl-rs = '*'\n[workspace]\n";
    let manifest = write(output.join("source/Cargo.toml"), manifest);
    write(output.join("source/src/lib.rs"), "");
    write(output.join("source/Cargo.lock"), &read(Path::new("../../Cargo.lock")));
    let metadata = |options: &[&str]| {
        let mut cargo = Command::new(var_os("CARGO").expect("cargo sets it"));
        cargo.args(["metadata", "--format-version=1", "--manifest-path"]).arg(&manifest).args(options);
        cargo.output().unwrap_or_else(|error| fail(&format!("cannot run cargo: {error}")))
    };
    let answer = Some(metadata(&["--offline"])).filter(|it| it.status.success()).unwrap_or_else(|| metadata(&[]));
    let packages = String::from_utf8_lossy(&answer.stdout);
    let manifests = packages.split(r#""manifest_path":""#).skip(1).filter_map(|rest| rest.split('"').next());
    manifests.map(|path| Path::new(path).with_file_name("isl")).find(|isl| isl.is_dir()).unwrap_or_else(|| {
        let reason = String::from_utf8_lossy(&answer.stderr);
        fail(&format!("cannot get the crate isl-rs: run `cargo fetch`, or set POLLY_RS_ISL_DIR\n{reason}"))
    })
}

fn checked_version(isl: &Path) -> String {
    let configure = read(&isl.join("configure.ac"));
    let version = configure.split("AC_INIT([isl], [").nth(1).and_then(|rest| rest.split(']').next()).unwrap_or("?");
    let mut numbers = version.split('.').map(|number| number.parse().unwrap_or(0));
    if (numbers.next().unwrap_or(0), numbers.next().unwrap_or(0)) < LEAST_VERSION {
        let (folder, (major, minor)) = (isl.display(), LEAST_VERSION);
        fail(&format!("{folder} holds isl {version}, which can give wrong sets: {major}.{minor} or later is needed"));
    }
    version.to_owned()
}

/// The library's C files, each between the lines that put our functions in the place of its own.
fn adapted_files(isl: &Path, output: &Path) -> Vec<PathBuf> {
    let makefile = read(&isl.join("Makefile.am")).replace("\\\n", " ");
    let listed = makefile.lines().find_map(|line| line.strip_prefix("libisl_la_SOURCES ="));
    let listed = listed.unwrap_or_else(|| fail("isl's Makefile.am lists no sources")).split_whitespace();
    let adapt = |file: &str| {
        let names =
            |table: &[(&str, &'static [&str])]| table.iter().find(|row| row.0 == file).map_or(&[][..], |row| row.1);
        let (wrapped, replaced) = (names(&WRAPPED), names(&REPLACED));
        let weak: String = wrapped.iter().chain(replaced).map(|name| format!("#pragma weak {name}\n")).collect();
        let alias = |name: &&str| {
            format!("__typeof__({name}) {} __attribute__((alias(\"{name}\")));\n", name.replacen("isl_", "isl_own_", 1))
        };
        let own: String = wrapped.iter().map(alias).collect();
        write(output.join("adapted").join(file), &format!("{weak}#include <integers.h>\n#include <{file}>\n{own}"))
    };
    listed.filter(|file| file.ends_with(".c")).chain(["isl_val_sioimath.c"]).map(adapt).collect()
}

fn main() {
    let glue = ["src/integers.c", "src/meter.c", "src/repairs.c"];
    let inputs = glue.iter().chain(&["src/integers.h", "src/meter.h", "build.rs"]);
    inputs.for_each(|file| println!("cargo::rerun-if-changed={file}"));
    println!("cargo::rerun-if-env-changed=POLLY_RS_ISL_DIR");
    let output = PathBuf::from(var_os("OUT_DIR").expect("cargo sets it"));
    let isl = var_os("POLLY_RS_ISL_DIR").map_or_else(|| packaged_source(&output), PathBuf::from);
    let version = checked_version(&isl);

    let headers = output.join("include");
    write(headers.join("isl_config.h"), CONFIGURATION);
    write(headers.join("isl/stdint.h"), "#include <stdint.h>\n");
    write(headers.join("gitversion.h"), &format!("#define GIT_HEAD_ID \"isl-{version}\"\n"));
    let mut common = cc::Build::new();
    common.includes([&headers, &isl, &isl.join("include"), &isl.join("imath_wrap"), Path::new("src")]);
    common.flag("-fvisibility=hidden").debug(false).warnings(false);

    let mut ours = common.clone();
    // The meter is thread-local, and x86's default way to reach it costs more than the arithmetic. The other way must
    // not meet live vector registers before glibc 2.40.
    if ours.is_flag_supported("-mtls-dialect=gnu2").unwrap_or(false) {
        ours.flag("-mtls-dialect=gnu2").flag("-mno-sse");
    }
    // Whole, since the linker would otherwise make do with isl's weak definitions.
    ours.files(glue).opt_level(2).link_lib_modifier("+whole-archive").compile("polly_isl_glue");
    let numbers = common.clone().files(NUMBERS.map(|file| isl.join(file))).opt_level(2).compile_intermediates();
    // The time goes to the arithmetic, so more than this would mostly lengthen the build.
    let level = u32::from(var_os("OPT_LEVEL").is_some_and(|level| level != "0"));
    common.files(adapted_files(&isl, &output)).objects(numbers).opt_level(level).compile("isl");
}
