"""Measures whole compiles: processor time and text, plain against each plugin."""

import math
import tempfile
from dataclasses import dataclass
from pathlib import Path

from .. import table
from ..debian import make_variable
from ..objects import text_bytes
from ..process import execute
from .build import Compiler


@dataclass
class Cost:
    seconds: float = math.inf
    text: int = 0


def measured_files(sources: Path) -> dict[str, Path]:
    """The real and complex double-precision routines of levels 2 and 3."""
    names = sorted(Path(word).stem for word in make_variable(sources / "Makefile", "[DZ]BLAS[23]"))
    return {name: sources / f"{name}.f" for name in names}


def measure(source: Path, compilers: list[Compiler], runs: int) -> list[Cost]:
    costs = [Cost() for _ in compilers]
    with tempfile.TemporaryDirectory() as scratch:
        output = Path(scratch, "object.o")
        for _ in range(runs):
            for compiler, cost in zip(compilers, costs, strict=True):
                done = execute(compiler.command(source, output)).checked()
                cost.seconds = min(cost.seconds, done.cpu_s)
                cost.text = text_bytes([output])
    return costs


def cells(costs: list[Cost]) -> list[str]:
    plain, *others = costs
    found = [f"{plain.seconds:6.2f} s", f"{plain.text:7}"]
    for cost in others:
        found.append(f"{cost.seconds:6.2f} s {cost.seconds / plain.seconds:5.2f}x")
        found.append(f"{cost.text:7} {cost.text / plain.text:5.2f}x")
    return found


def report(files: list[Path], compilers: list[Compiler], runs: int) -> None:
    """The first compiler is the plain one."""
    widths = [8, 11, 11, *[15] * (2 * len(compilers) - 2)]
    print(table.heading(["File", *(f"{c.label}, {what}" for c in compilers for what in ("time", "text"))], widths))
    rows = []
    for source in files:
        rows.append(measure(source, compilers, runs))
        print(table.row([source.stem, *cells(rows[-1])], widths), flush=True)
    columns = zip(*rows, strict=True)
    totals = [Cost(sum(cost.seconds for cost in column), sum(cost.text for cost in column)) for column in columns]
    print(table.row(["total", *cells(totals)], widths))
