"""The commands that build and run one program both ways."""

import shutil
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ..compilers import COMPILERS, plugin_flags
from ..process import output, run
from .generate import Program
from .kernel import Language
from .settings import libraries
from .sources import HARNESS, source_name

COMPILER = COMPILERS[".c"]
# Starting clang costs more than compiling the driver or linking, and most programs are small.
HOST_COMPILER = "cc"
FAST_LINKER = ("-fuse-ld=gold",) if shutil.which("ld.gold") else ()
CLANG_FLAGS = ("-fverify-intermediate-code", "-fno-caret-diagnostics")
SELF_CHECK = ("-fno-wrapv", "-ftrivial-auto-var-init=pattern", "-fsanitize=address,undefined")
TIME_TRACE = ("-ftime-trace=times.json", "-ftime-trace-granularity=2000")


@dataclass(frozen=True)
class Setup:
    plugin: Path | None  # None checks the generator: the second build is then -O0 under sanitizers.
    extra_flags: tuple[str, ...]
    output: Path
    harness: Path  # Compiled once per run.
    added_limit_s: float


@dataclass(frozen=True)
class Commands:
    """Each build starts with the command that compiles the kernels."""

    driver: list[str]
    plain: list[list[str]]
    subject: list[list[str]]
    run_plain: list[str]
    run_subject: list[str]


def harness_command(source: str, binary: str) -> list[str]:
    return [COMPILER, "-O2", "-fno-strict-aliasing", "-c", source, "-o", binary]


def build_harness(setup: Setup) -> None:
    run(*harness_command(str(HARNESS), str(setup.harness)))


@cache
def _runtime_path() -> str:
    """Distributions lay the sanitizers' libraries out in one of two ways."""
    resources = Path(output(COMPILER, "-print-resource-dir").strip())
    return ":".join(sorted({str(library.parent) for library in resources.glob("lib/*/libclang_rt.asan*.so")}))


def _link(language: Language, flags: list[str], inputs: list[str], binary: str) -> list[str]:
    sanitizers = [flag for flag in flags if flag.startswith("-fsanitize")]
    driver = [HOST_COMPILER, "-fno-use-linker-plugin"]
    if language is Language.FORTRAN:
        driver = [COMPILERS[f".{language.value}"]]
    elif any("address" in flag or "undefined" in flag for flag in sanitizers):
        # The static runtime takes ten times as long to link.
        driver = [COMPILER, *sanitizers, "-shared-libsan", f"-Wl,-rpath,{_runtime_path()}"]
    return [*driver, *FAST_LINKER, "main.o", *inputs, *["-lstdc++"] * (language is Language.CXX), "-lm", "-o", binary]


def _plugin_flags(program: Program, plugin: Path) -> list[str]:
    flags = ["-Rpass=polly", "-Rpass-missed=polly"]
    if program.language is Language.C and len(program.kernels) > 1:
        flags += TIME_TRACE
    return flags + plugin_flags(plugin, [*program.options, "-polly-recipes=recipes"])


def commands_for(program: Program, setup: Setup, harness: str) -> Commands:
    language = program.language
    clang = language is not Language.FORTRAN
    # -O0 fuses other multiply-adds than an optimizing build.
    flags = [*program.flags, *(CLANG_FLAGS if clang else ()), *["-ffp-contract=off"] * (not setup.plugin)]

    def build(flags: list[str], inputs: list[str], name: str) -> list[list[str]]:
        compiler = [COMPILERS[f".{language.value}"], "-w", *flags, source_name(program), "-c", "-o", f"{name}.o"]
        return [compiler, _link(language, flags, [f"{name}.o", *inputs], name)]

    if setup.plugin:
        changed = [*flags, *_plugin_flags(program, setup.plugin), *setup.extra_flags]
        subject = build(changed, [harness, *libraries(program.options)], "subject")
    elif clang:
        # The harness comes from source, so that it poisons the unfenced end of each buffer.
        checked = [*flags, "-O0", *SELF_CHECK, "-fno-sanitize-recover=all", "-D_GLIBCXX_ASSERTIONS"]
        subject = build([*checked, *setup.extra_flags], [HARNESS.name], "subject")
    else:
        subject = build([*flags, "-O0", *setup.extra_flags], [harness], "subject")
    # An optimizing build drops dead operations, which may raise exceptions at -O0.
    traps = program.traps and setup.plugin is not None
    return Commands(
        driver=[HOST_COMPILER, "-w", "-c", "main.c"],
        plain=build(flags, [harness], "plain"),
        subject=subject,
        run_plain=["./plain", *["record"] * traps],
        run_subject=["./subject", *["trap"] * traps],
    )
