"""lit configuration; docs/testing.md lists the parameters and substitutions."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import lit.formats

tests = Path(__file__).resolve().parent
target = tests.parent / os.environ.get("CARGO_TARGET_DIR", "target")
plugin = Path(lit_config.params.get("plugin", target / "release/libpolly_rs.so")).resolve()
if not plugin.is_file():
    lit_config.fatal(f"no plugin at {plugin}: run `cargo build --release`")
bindir = subprocess.check_output(["llvm-config-22", "--bindir"], text=True).strip()

config.name = "polly-rs"
config.test_format = lit.formats.ShTest()
config.suffixes = [".ll", ".c", ".cpp", ".f90", ".f", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = str(tests)
config.test_exec_root = str(Path(lit_config.params.get("output", target / "lit")).resolve())
# First on the path, because the system's unversioned tools may be an older LLVM.
config.environment["PATH"] = os.pathsep.join([bindir, config.environment["PATH"]])
if tools := lit_config.params.get("tools"):
    config.environment["PATH"] = os.pathsep.join([tools, config.environment["PATH"]])

load = f"-fpass-plugin={plugin}"
# lit replaces in order, so a name must precede its own prefixes.
commands = {
    "%opt": ["opt-22", f"-load-pass-plugin={plugin}"],
    "%clangxx": ["clang++-22", load],
    "%clang": ["clang-22", load],
    "%flang": ["flang-22", load],
    "%plain_clangxx": ["clang++-22"],
    "%plain_clang": ["clang-22"],
    "%plain_flang": ["flang-22"],
    "%llvm_cxxflags": subprocess.check_output(["llvm-config-22", "--cxxflags"], text=True).split(),
    "%plugin": [str(plugin)],
    "%polly_rs": [str(plugin.with_name("polly-rs"))],
    "%root": [str(tests.parent)],
    "%same_output": [sys.executable, str(tests / "same_output.py"), f"--plugin={plugin}"],
    "%loop_outline": [sys.executable, str(tests.parent / "tools/fuzz/chains/outline.py")],
    "%fuzz": [str(tests.parent / "scripts/fuzz"), "--slow=20", f"--plugin={plugin}"],
}
config.substitutions.extend((name, shlex.join(words)) for name, words in commands.items())
