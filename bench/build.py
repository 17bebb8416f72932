"""Compiler commands for each variant, and the cache of their binaries."""

import argparse
import functools
import hashlib
import json
import shlex
import shutil
import subprocess
from dataclasses import asdict, dataclass
from pathlib import Path

from .compare import COMPILERS, Build, Failure, compile_program, directive, mllvm
from .openblas import cpu_info

BENCH = Path(__file__).resolve().parent
TARGET = BENCH.parent / "target"
PLAIN, POLLY, GCC, OPENBLAS, BASELINE, OURS = VARIANTS = ("plain", "polly", "gcc", "openblas", "baseline", "polly-rs")
GNU_COMPILERS = {".c": "gcc", ".cpp": "g++", ".f90": "gfortran"}


@dataclass
class Binary:
    path: Path
    build: Build


def command(source: Path, variant: str, args: argparse.Namespace) -> list[str] | None:
    """None if the variant does not apply to this program."""
    compiler = (GNU_COMPILERS if variant == GCC else COMPILERS)[source.suffix]
    if variant == GCC and not shutil.which(compiler):
        return None
    if variant == OPENBLAS and "#ifdef OPENBLAS" not in source.read_text():
        return None
    polly = ["-polly", *directive(source, "POLLY")]
    ours = ["-Rpass=polly", *mllvm(polly + shlex.split(args.polly))]
    extra = {
        PLAIN: [],
        POLLY: mllvm(polly),
        GCC: ["-floop-nest-optimize"],
        OPENBLAS: ["-DOPENBLAS", "-lopenblas"],
        BASELINE: [f"-fpass-plugin={args.baseline}", *ours],
        OURS: [f"-fpass-plugin={args.plugin.resolve()}", *ours],
    }
    return [compiler, *shlex.split(args.flags), *directive(source, "FLAGS"), str(source), *extra[variant], "-lm"]


@functools.cache
def version(compiler: str) -> str:
    return subprocess.run([compiler, "--version"], capture_output=True, text=True, check=False).stdout


def cache_folder(source: Path, variant: str, words: list[str]) -> Path:
    texts = [file.read_text() for file in (source, *sorted(source.parent.glob("harness.*")))]
    key = hashlib.sha256(repr((words, version(words[0]), cpu_info("model name"), texts)).encode()).hexdigest()
    return TARGET / "bench" / "cache" / f"{source.name}-{variant}-{key[:16]}"


def build(source: Path, variant: str, words: list[str], scratch: Path, limit_s: float) -> Binary:
    """polly-rs is always rebuilt, in `scratch`. Other binaries and timeouts are cached, the baseline by its hash."""
    folder = scratch / source.name if variant == OURS else cache_folder(source, variant, words)
    binary, record = folder / "program", folder / "build.json"
    if record.exists():
        known = Build(**json.loads(record.read_text()))
        if known.compile_s >= limit_s if known.error else binary.exists():
            return Binary(binary, known)
    folder.mkdir(parents=True, exist_ok=True)
    limit = ["timeout", str(limit_s)] if variant in (POLLY, GCC) else []
    made = Build()
    try:
        compile_program([*limit, *words, "-o", binary.name], folder, made)
    except Failure as failure:
        made.error = str(failure)
    if made.error in (None, "build timed out"):
        record.write_text(json.dumps(asdict(made)))
    return Binary(binary, made)
