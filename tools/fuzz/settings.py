"""Random compiler flags and plugin options. None of them may change what a program computes."""

import platform
from random import Random

# Each entry holds its odds, and the spellings of which one is drawn.
Choices = tuple[tuple[float, tuple[str, ...]], ...]


def _values(option: str, *values: object) -> tuple[str, ...]:
    return tuple(f"{option}={value}" for value in values)


FLAGS: Choices = (
    (0.2, ("-g",)),
    (0.15, ("-fwrapv",)),
    (0.2, ("-fno-strict-aliasing",)),
    (0.3, ("-fno-math-errno",)),
    (0.4, _values("-ffp-contract", "off", "off", "on", "fast", "fast")),
    (0.25, ("-fno-vectorize", "-fno-unroll-loops", "-fno-slp-vectorize")),
    (0.1, ("-fPIC", "-fno-builtin-memset", "-fno-delete-null-pointer-checks")),
    (0.1, ("-fsanitize=array-bounds -fsanitize-trap=array-bounds",)),
    (0.03, ("-Xclang=-llvm-verify-each",)),
)
SANITIZERS: Choices = (
    (0.06, ("-fsanitize=address",)),
    (0.04, ("-fsanitize=undefined -fno-sanitize-recover=all", "-fsanitize=undefined -fsanitize-trap=undefined")),
)
# Features are only taken away from the host's, so that the program can run.
X86_LIMITS = ("-mno-avx", "-mno-avx2", "-mno-fma", "-mno-avx512f", *_values("-mprefer-vector-width", 128, 512))
OPTIONS: Choices = (
    (0.85, ("-polly-process-unprofitable",)),
    # Tracing adds calls that hold back later passes, so some programs go without.
    (0.85, ("-polly-trace",)),
    (0.5, _values("-polly-default-tile-size", 2, 3, 4, 5, 8, 16)),
    (0.15, _values("-polly-tile-sizes", "1,4", "7,3,2", "32,1,5", "16,16,16,2")),
    (0.15, _values("-polly-2nd-level-tiling -polly-2nd-level-default-tile-size", 2, 3, 4)),
    (0.05, _values("-polly-2nd-level-tiling -polly-2nd-level-tile-sizes", "2,5", "1,3,2")),
    (0.15, ("-polly-position=early",)),
    (0.2, (*_values("-polly-opt-fusion", "max", "min"), "-polly-loopfusion-greedy")),
    (0.15, _values("-polly-register-tile-sizes", 2, 3, 4)),
    (0.15, _values("-polly-vectorizer", "none", "stripmine")),
    (0.08, _values("-polly-prevect-width", 2, 4, 8)),
    (0.15, _values("-polly-target-1st-cache-level-size", 512, 2048, 4096)),
    (0.15, _values("-polly-target-2nd-cache-level-size", 4096, 16384)),
    (0.08, _values("-polly-target-vector-register-bitwidth", 128, 256, 512)),
    (0.2, ("-polly-tiling=0", "-polly-enable-delicm=0", "-polly-run-dce=0", "-polly-register-tiling=0")),
    (0.15, ("-polly-run-value-opt=0", "-polly-ast-use-context=0", "-polly-matmul-opt=0", "-polly-postopts=0")),
    (0.05, ("-polly-reschedule=0", "-polly-invariant-load-hoisting=0", "-polly-use-runtime-alias-checks=0")),
    # These end a budget at some point deep in isl.
    (0.06, _values("-polly-function-computeout", *range(500, 40_000, 97))),
)
THREAD_OPTIONS: Choices = (
    (1, ("-polly-parallel", "-polly-parallel-force")),
    (0.3, ("-polly-omp-backend=LLVM",)),
    (0.3, _values("-polly-num-threads", 2, 5)),
    (0.6, _values("-polly-scheduling", "static", "dynamic", "guided")),
    (0.3, _values("-polly-scheduling-chunksize", 1, 3, 16)),
)


def _draw(rng: Random, choices: Choices) -> tuple[str, ...]:
    return tuple(word for odds, spellings in choices if rng.random() < odds for word in rng.choice(spellings).split())


def compiler_flags(rng: Random) -> tuple[str, ...]:
    """The optimization level comes first."""
    level, native, limit = rng.choice(("-O2", "-O3")), rng.random() < 0.65, rng.choice(X86_LIMITS)
    limited = rng.random() < 0.4 and native and platform.machine() == "x86_64"
    return (level, *["-march=native"] * native, *[limit] * limited, *_draw(rng, FLAGS))


def sanitizer_flags(rng: Random) -> tuple[str, ...]:
    return _draw(rng, SANITIZERS)


def fortran_flags(rng: Random) -> tuple[str, ...]:
    """Contraction stays at flang's default."""
    choices: Choices = ((0.75, ("-march=native",)), (0.15, ("-fstack-arrays", "-fno-unroll-loops", "-fPIC")))
    return (rng.choice(("-O2", "-O3")), *_draw(rng, choices))


def plugin_options(rng: Random) -> tuple[str, ...]:
    """`-polly` comes first."""
    return ("-polly", *_draw(rng, OPTIONS), *(_draw(rng, THREAD_OPTIONS) if rng.random() < 0.12 else ()))


def libraries(options: tuple[str, ...]) -> list[str]:
    """A recipe may ask for threads too, so there is always an OpenMP runtime."""
    return ["-l:libomp.so.5" if "-polly-omp-backend=LLVM" in options else "-lgomp"]
