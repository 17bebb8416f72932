"""Builds the reference routines and their driver. Objects are cached by their flags, which name the plugin's hash."""

from dataclasses import dataclass
from pathlib import Path

from ..cache import digest
from ..debian import fetch
from ..paths import BENCH, TARGET
from ..process import run

WORK = TARGET / "blas"
DRIVER = Path(__file__).with_name("driver.c")
HARNESS = BENCH / "kernels/harness.h"


def reference_sources() -> Path:
    """The download is shared with scripts/codebases."""
    return fetch(TARGET / "codebases", "lapack") / "BLAS/SRC"


@dataclass(frozen=True)
class Compiler:
    label: str
    flags: tuple[str, ...]

    @property
    def folder(self) -> Path:
        return WORK / digest(repr(self.flags))

    def command(self, source: Path, output: Path) -> list[str | Path]:
        return ["flang-22", *self.flags, "-c", source, "-o", output]

    def compile(self, source: Path) -> Path:
        output = self.folder / f"{source.stem}.o"
        if not output.exists():
            self.folder.mkdir(parents=True, exist_ok=True)
            run(*self.command(source, output))
        return output


def compile_driver() -> Path:
    output = WORK / f"driver-{digest(DRIVER.read_text() + HARNESS.read_text())}.o"
    if not output.exists():
        WORK.mkdir(parents=True, exist_ok=True)
        run("clang-22", "-O2", f"-I{HARNESS.parent}", "-c", DRIVER, "-o", output)
    return output


def link_reference(compiler: Compiler, names: list[str]) -> Path:
    """The program also holds the routines that earlier runs compiled in the same way."""
    sources = reference_sources()
    for name in (*names, "lsame", "xerbla"):
        compiler.compile(sources / f"{name}.f")
    program = compiler.folder / "blas"
    run("flang-22", compile_driver(), *sorted(compiler.folder.glob("*.o")), "-lm", "-o", program)
    return program


def link_openblas() -> Path:
    program = WORK / "openblas"
    # The driver's references are weak, so they alone would not keep the library.
    run("clang-22", compile_driver(), "-Wl,--no-as-needed", "-lopenblas", "-lm", "-o", program)
    return program
