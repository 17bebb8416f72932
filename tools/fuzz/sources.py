"""Writes the files of one program."""

import shutil
from pathlib import Path

from .emit_cxx import CxxPrinter, cxx_header
from .emit_driver import emit_driver
from .emit_fortran import FORTRAN_FOOTER, FORTRAN_HEADER, FortranPrinter
from .emit_kernel import HEADER, Printer
from .generate import Program
from .interface import prelude
from .kernel import Language

HARNESS = Path(__file__).with_name("harness.c")
PRINTERS = {Language.C: Printer, Language.CXX: CxxPrinter, Language.FORTRAN: FortranPrinter}


def source_name(program: Program) -> str:
    return f"kernels.{program.language.value}"


def write_sources(program: Program, folder: Path) -> list[str]:
    """Returns the kernel that each line of the kernels' file belongs to, counting from 1."""
    kernels, fortran = program.kernels, program.language is Language.FORTRAN
    texts = ["\n" + "\n".join(PRINTERS[program.language](kernel).function()) + "\n" for kernel in kernels]
    header = FORTRAN_HEADER
    if not fortran:
        header = prelude(kernels) + (HEADER if program.language is Language.C else cxx_header("".join(texts)))
    owners = [""] * (header.count("\n") + 1)
    for kernel, text in zip(kernels, texts, strict=True):
        owners += [kernel.name] * text.count("\n")
    (folder / source_name(program)).write_text(header + "".join(texts) + FORTRAN_FOOTER * fortran)
    (folder / "main.c").write_text(emit_driver(kernels, not fortran and "-fno-math-errno" not in program.flags))
    recipes = (f"{k.name} {k.recipe[0]}: {' '.join(k.recipe[1:])}\n" for k in kernels if k.recipe[1:])
    (folder / "recipes").write_text("polly-recipes 2\n" + "".join(recipes))
    shutil.copy(HARNESS.with_suffix(".h"), folder)
    shutil.copy(HARNESS, folder)
    return owners
