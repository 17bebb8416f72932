"""Compiles one file in one variant, and keeps the object, the remarks and the time for later runs."""

import json
import re
import shlex
from dataclasses import dataclass, replace
from pathlib import Path

from ..cache import digest
from ..compilers import plugin_flags
from ..paths import ROOT
from ..process import execute, run

COMPILERS = {
    ".c": ("clang-22", "-w", "-ffunction-sections"),
    ".cpp": ("clang++-22", "-w", "-ffunction-sections"),
    **dict.fromkeys((".f", ".F", ".f90"), ("flang-22",)),
}
KERNEL_OPTIONS = re.findall(r"-mllvm (\S+)", (ROOT / "tools/linux/Makefile.polly").read_text())
PLUGIN_OPTIONS = {"polly": ["-polly"], "kernel": [*KERNEL_OPTIONS, "-polly-process-unprofitable"]}
RECORD = ("-fsave-optimization-record", "-foptimization-record-passes=polly")


@dataclass(frozen=True)
class Unit:
    root: Path  # Where the compiler runs.
    source: Path
    flags: tuple[str, ...]

    @property
    def name(self) -> str:
        return str(self.source.relative_to(self.root))

    @property
    def compiler(self) -> tuple[str, ...]:
        return COMPILERS[self.source.suffix]


@dataclass(frozen=True)
class Variant:
    flags: tuple[str, ...]

    def plus(self, *flags: str) -> "Variant":
        return replace(self, flags=(*self.flags, *flags))

    def with_plugin(self, plugin: Path, name: str) -> "Variant":
        return self.plus(*plugin_flags(plugin, PLUGIN_OPTIONS[name]))

    def command(self, unit: Unit) -> list[str]:
        return [*unit.compiler, *unit.flags, *self.flags, "-c", str(unit.source)]


# Test drivers, and the parts of a project that they need but that are not measured.
SUPPORT = Variant(("-O0",))


@dataclass(frozen=True)
class Compiled:
    unit: Unit
    object: Path
    seconds: float

    @property
    def record(self) -> Path:
        return self.object.with_suffix(".opt.yaml")


def result_path(work: Path, unit: Unit, command: list[str], suffix: str) -> Path:
    (work / "objects").mkdir(exist_ok=True)
    return work / "objects" / f"{unit.source.stem}-{digest(shlex.join(command))}{suffix}"


def compile_unit(work: Path, unit: Unit, variant: Variant, runs: int = 1) -> Compiled:
    """The time is the least of at least `runs`. Only the first records remarks, which take time themselves."""
    command = [*variant.command(unit), *RECORD]
    output = result_path(work, unit, command, ".o")
    log = output.with_suffix(".json")
    times: list[float] = json.loads(log.read_text())["times"] if log.exists() else []
    while len(times) < runs:
        words = [*variant.command(unit), "-o", "/dev/null"] if times else [*command, "-o", str(output)]
        times.append(execute(words, unit.root, merged=True).checked().cpu_s)
        log.write_text(json.dumps({"folder": str(unit.root), "command": shlex.join(command), "times": times}))
    return Compiled(unit, output, min(times))


def count_instructions(work: Path, unit: Unit, variant: Variant) -> int:
    """Of the whole compiler run, with its start and the loading of the plugin, and without remarks."""
    valgrind = ["valgrind", "--tool=cachegrind", "--cache-sim=no", "--cachegrind-out-file=/dev/null"]
    command = [*valgrind, "--trace-children=yes", *variant.command(unit)]
    count = result_path(work, unit, command, ".instructions")
    if not count.exists():
        said = run(*command, "-o", count.with_suffix(".o"), cwd=unit.root)
        count.write_text(str(sum(int(refs.replace(",", "")) for refs in re.findall(r"I +refs: +([\d,]+)", said))))
    return int(count.read_text())
