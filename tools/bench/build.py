"""Compiler commands for each variant, and the cache of their binaries."""

import argparse
import functools
import json
import shlex
import shutil
from dataclasses import asdict, dataclass
from pathlib import Path

from .. import cpu
from ..cache import digest
from ..compilers import COMPILERS, mllvm, plugin_flags
from ..paths import TARGET
from ..process import Failure, output
from ..programs import TIME_LIMIT_S, Build, compile_program, directive

WORK = TARGET / "bench"
VARIANTS = ("plain", "polly", "gcc", "intel", "openblas", "baseline", "polly-rs")
PLAIN, POLLY, GCC, INTEL, OPENBLAS, BASELINE, OURS = VARIANTS
# Where `scripts/setup --rivals` puts them.
RIVALS = {
    GCC: {".c": "gcc/bin/gcc", ".cpp": "gcc/bin/g++", ".f90": "gcc/bin/gfortran"},
    INTEL: {".c": "icx/bin/icx", ".cpp": "icx/bin/icpx", ".f90": "ifx/bin/ifx"},
}


@dataclass
class Binary:
    path: Path
    build: Build


def command(source: Path, variant: str, args: argparse.Namespace) -> list[str] | None:
    """None if the variant does not apply to this program."""
    compiler = (
        str(TARGET / "rivals" / RIVALS[variant][source.suffix]) if variant in RIVALS else COMPILERS[source.suffix]
    )
    if variant in RIVALS and not shutil.which(compiler):
        return None
    if variant == OPENBLAS and "#ifdef OPENBLAS" not in source.read_text():
        return None
    polly = ["-polly", *directive(source, "POLLY")]
    ours = polly + shlex.split(args.polly)
    extra = {
        PLAIN: [],
        POLLY: mllvm(polly),
        GCC: [],
        # Its default would let it reorder sums and approximate divisions, as none of the others may.
        INTEL: ["-fp-model=precise", f"-Wl,-rpath,{Path(compiler).parent.parent / 'lib'}"],
        OPENBLAS: ["-DOPENBLAS", "-lopenblas"],
        BASELINE: [*plugin_flags(args.baseline, ours), "-Rpass=polly"],
        OURS: [*plugin_flags(args.plugin, ours), "-Rpass=polly"],
    }
    return [compiler, *shlex.split(args.flags), *directive(source, "FLAGS"), str(source), *extra[variant], "-lm"]


@functools.cache
def version(compiler: str) -> str:
    return output(compiler, "--version")


def cache_folder(source: Path, variant: str, words: list[str]) -> Path:
    texts = [
        file.read_text() for file in (source, *sorted(source.parent.glob("harness.*")), *source.parents[1].glob("*.h"))
    ]
    key = digest(repr((words, version(words[0]), cpu.model(), texts)))
    return WORK / "cache" / f"{source.name}-{variant}-{key}"


def build(source: Path, variant: str, words: list[str], scratch: Path, limit_s: float) -> Binary:
    """polly-rs is always rebuilt, in `scratch`. Other binaries and timeouts are cached, the baseline by its hash."""
    folder = scratch / source.name if variant == OURS else cache_folder(source, variant, words)
    binary, record = folder / "program", folder / "build.json"
    if record.exists():
        known = Build(**json.loads(record.read_text()))
        if known.compile_s >= limit_s if known.error else binary.exists():
            return Binary(binary, known)
    folder.mkdir(parents=True, exist_ok=True)
    made = Build()
    try:
        compile_program(
            [*words, "-o", binary.name], folder, made, limit_s if variant in (POLLY, *RIVALS) else TIME_LIMIT_S
        )
    except Failure as failure:
        made.error = str(failure)
    if made.error in (None, "build timed out"):
        record.write_text(json.dumps(asdict(made)))
    return Binary(binary, made)
