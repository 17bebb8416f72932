"""Compiles one file in one variant, and keeps the object, the remarks and the times for later runs."""

import json
import re
import shlex
from dataclasses import dataclass, replace
from pathlib import Path

from ..cache import digest, pin_plugin
from ..compilers import plugin_flags
from ..paths import ROOT
from ..process import execute, run

COMPILERS = {
    ".c": ("clang-22", "-w", "-ffunction-sections"),
    ".cpp": ("clang++-22", "-w", "-ffunction-sections"),
    ".f": ("flang-22",),
    ".f90": ("flang-22",),
}
KERNEL_MAKEFILE = ROOT / "tools/linux/Makefile.polly"
RECORD = ("-fsave-optimization-record", "-foptimization-record-passes=polly")
# The last two columns of a row are processor time and wall time.
OUR_ROW = re.compile(r"([\d.]+) \( *[\d.]+%\) +[\d.]+ \( *[\d.]+%\) +polly-rs:")


@dataclass(frozen=True)
class Unit:
    source: Path
    flags: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return f"{self.source.parent.name}/{self.source.name}"


@dataclass(frozen=True)
class Variant:
    name: str
    flags: tuple[str, ...]
    time_report: bool = False

    def without_time_report(self) -> "Variant":
        return replace(self, time_report=False)

    def command(self, unit: Unit) -> list[str]:
        return [*COMPILERS[unit.source.suffix], *unit.flags, *self.flags, "-c", str(unit.source)]


PLAIN = Variant("plain", ("-O3",))
CPP_POLLY = Variant("C++ Polly", ("-O3", "-mllvm", "-polly"))
# Test drivers, and the parts of a project that they need but that are not measured.
SUPPORT = Variant("support", ("-O0",))


def plugin_variants(work: Path, plugin: Path) -> dict[str, Variant]:
    pinned = pin_plugin(work, plugin)
    options = [*re.findall(r"-mllvm (\S+)", KERNEL_MAKEFILE.read_text()), "-polly-process-unprofitable"]
    return {
        "kernel": Variant("kernel", ("-O3", *plugin_flags(pinned, options))),
        "polly": Variant("polly", ("-O3", *plugin_flags(pinned, ["-polly"])), time_report=True),
    }


@dataclass(frozen=True)
class Compiled:
    unit: Unit
    object: Path
    seconds: float
    plugin_seconds: float

    @property
    def record(self) -> Path:
        return self.object.with_suffix(".opt.yaml")


def result_path(work: Path, unit: Unit, command: list[str], suffix: str) -> Path:
    (work / "objects").mkdir(exist_ok=True)
    return work / "objects" / f"{unit.source.stem}-{digest(shlex.join(command))}{suffix}"


def compile_unit(work: Path, unit: Unit, variant: Variant) -> Compiled:
    command = [*variant.command(unit), *RECORD, *(["-ftime-report"] if variant.time_report else [])]
    output = result_path(work, unit, command, ".o")
    times = output.with_suffix(".json")
    if not times.exists():
        done = execute([*command, "-o", output], output.parent, merged=True).checked()
        ours = sum(map(float, OUR_ROW.findall(done.stdout)))
        times.write_text(json.dumps({"command": shlex.join(command), "seconds": done.cpu_s, "plugin_seconds": ours}))
    saved = json.loads(times.read_text())
    return Compiled(unit, output, saved["seconds"], saved["plugin_seconds"])


def count_instructions(work: Path, unit: Unit, variant: Variant) -> int:
    """Of the whole compiler run, with its start and the loading of the plugin, and without remarks."""
    valgrind = ["valgrind", "--tool=cachegrind", "--cache-sim=no", "--cachegrind-out-file=/dev/null"]
    command = [*valgrind, "--trace-children=yes", *variant.command(unit)]
    count = result_path(work, unit, command, ".instructions")
    if not count.exists():
        said = run(*command, "-o", count.with_suffix(".o"))
        count.write_text(str(sum(int(refs.replace(",", "")) for refs in re.findall(r"I +refs: +([\d,]+)", said))))
    return int(count.read_text())
