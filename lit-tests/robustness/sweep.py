"""Make the plugin fail in each of its parts, and check that the program stays right and that a remark tells."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

TOUR = Path(__file__).resolve().parent / "Inputs/tour.c"
PASSES = "polly,sroa,early-cse,polly-address-opt"
# Adds the phases that describe a nest, which are slow.
DESCRIBE = "-polly-report"
BUDGETS = [f"-polly-{phase}-computeout" for phase in ("analysis", "dependences", "schedule", "value")]
VALGRIND = (
    "valgrind",
    "-q",
    "--leak-check=full",
    "--errors-for-leak-kinds=definite",
    "--error-exitcode=9",
    f"--suppressions={TOUR.with_name('valgrind.supp')}",
)
REMARK = re.compile(r"^--- !(\w+)\n.*?^Function: +([^\n]+)\n(.*?)^\.\.\.$", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True)
class Build:
    code: bytes
    log: str
    # The kind, the function and the text of each.
    remarks: list[tuple[str, str, str]]

    def says(self, words: str) -> bool:
        return any(words in text for _, _, text in self.remarks)

    def functions(self, *kinds: str) -> set[str]:
        return {function for kind, function, _ in self.remarks if kind in kinds}


def require(condition: object, complaint: str) -> None:
    if not condition:
        sys.exit(f"error: {complaint}")


def run(*command: str | Path, given: bytes = b"", **variables: str) -> tuple[bytes, str]:
    done = subprocess.run(command, input=given, capture_output=True, env=os.environ | variables, check=False)
    log = done.stderr.decode(errors="replace")
    require(done.returncode == 0, f"{' '.join(map(str, command))} with {variables} gave {done.returncode}\n{log}")
    return done.stdout, log


def execute(code: bytes) -> tuple[bytes, str]:
    return run("lli-22", "-O0", "-jit-kind=mcjit", "-dlopen=libgomp.so.1", given=code)


class Tour:
    def __init__(self, plugin: Path, options: list[str]) -> None:
        self.opt = ["opt-22", f"-load-pass-plugin={plugin}", "-polly-trace", *options]
        raw = ("-O2", "-gline-tables-only", "-Xclang", "-disable-llvm-passes", "-emit-llvm")
        self.source, _ = run("clang-22", *raw, "-c", TOUR, "-o", "-")
        self.expected, _ = execute(self.source)
        self.runs: dict[bytes, tuple[bytes, str]] = {}
        self.intact = self.build()
        self.optimized = self.check(self.intact, "nothing")
        require(self.optimized, "no optimized path ran")

    def visits(self, *options: str) -> Counter[str]:
        log = self.build(*options, POLLY_RS_LOG="polly_polyhedral::faults=trace").log
        return Counter(re.findall(r"\] visiting (.*)", log))

    def build(self, *options: str, under: tuple[str, ...] = (), rounds: int = 1, **variables: str) -> Build:
        with tempfile.NamedTemporaryFile("r") as record:
            passes = f"-passes=function({','.join([PASSES, 'verify'] * rounds)})"
            remarks = (f"-pass-remarks-output={record.name}", "-pass-remarks-filter=polly")
            code, log = run(*under, *self.opt, passes, *remarks, *options, "-o", "-", given=self.source, **variables)
            return Build(code, log, REMARK.findall(Path(record.name).read_text()))

    def check(self, build: Build, cause: str) -> set[str]:
        """Returns the functions in which an optimized path ran."""
        if build.code not in self.runs:
            self.runs[build.code] = execute(build.code)
        output, trace = self.runs[build.code]
        require(output == self.expected, f"{cause}: the program's output changed")
        optimized = set(re.findall(r"^polly: optimized (\w+)", trace, re.MULTILINE))
        unannounced = optimized - build.functions("Passed")
        require(not unannounced, f"{cause}: new code ran in {unannounced}, and no remark says that there is any")
        require("panicked at" not in build.log, f"{cause}: a panic reached the user\n{build.log}")
        return optimized


def panics(tour: Tour, thorough: bool) -> None:
    usual = tour.visits()
    for place, visits in sorted(tour.visits(DESCRIBE).items()):
        options = [] if usual[place] == visits else [DESCRIBE]
        # By the last visit there is most to lose.
        chosen = range(1 if thorough else visits, visits + 1)
        for fault in (f"{place}:{visit}" for visit in chosen):
            build = tour.build(*options, POLLY_RS_PANIC_IN=fault)
            require(build.says(f"a panic was injected in {place}"), f"{fault}: no remark tells of the panic")
            require(tour.check(build, fault), f"{fault}: the other functions lost their optimizations too")
        print(f"{place}: survived {len(chosen)} of {visits} visits", flush=True)


def budgets(tour: Tour, thorough: bool) -> None:
    sizes = [round(1.8**power) for power in range(20)] if thorough else [1, 300, 5000]
    for option in BUDGETS:
        stopped = 0
        for setting in (f"{option}={size}" for size in sizes):
            build = tour.build(setting)
            tour.check(build, setting)
            require(not build.says("internal error"), f"{setting}: a spent budget was taken for an internal error")
            # An open question to the value analysis is no more than a "maybe", which gets no remark.
            silent = tour.intact.functions("Missed", "Failure") | tour.optimized
            silent -= build.functions("Passed", "Missed", "Failure")
            require(not silent, f"{setting}: no remark on the nests in {silent}")
            stopped += build.code != tour.intact.code
        require(stopped, f"{option} never ran out")
        print(f"{option}: survived {len(sizes)} budgets, of which {stopped} changed the code", flush=True)


def leaks(tour: Tour, thorough: bool) -> None:
    """opt starts slowly under valgrind, so one process repeats the passes until it has met many faults."""
    waiting = set(tour.visits(DESCRIBE))
    while waiting:
        faults = ",".join(f"{place}:1" for place in sorted(waiting))
        build = tour.build(DESCRIBE, under=VALGRIND, rounds=6, POLLY_RS_PANIC_IN=faults)
        tour.check(build, faults)
        met = {place for place in waiting if build.says(f"a panic was injected in {place}")}
        require(met, f"no panic came about in {waiting}")
        waiting -= met
        print(f"no leak after a panic in {', '.join(sorted(met))}", flush=True)
    tiny = [[f"{option}=300" for option in BUDGETS], *([f"{option}=300"] for option in BUDGETS[1:3])]
    for settings in tiny + [[f"{option}=5000"] for option in BUDGETS if thorough]:
        build = tour.build(*settings, under=VALGRIND)
        tour.check(build, str(settings))
        require(settings not in tiny or build.says("budget"), f"{settings}: nothing ran out")
        print(f"no leak with {' '.join(settings)}", flush=True)


def main() -> None:
    sweeps = {sweep.__name__: sweep for sweep in (panics, budgets, leaks)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sweep", choices=sweeps)
    parser.add_argument("--plugin", type=Path, required=True)
    parser.add_argument("--polly", default="", help="more plugin options, as --polly='-polly-parallel'")
    parser.add_argument("--thorough", action="store_true", help="every visit of each place, and more budgets")
    args = parser.parse_args()
    sweeps[args.sweep](Tour(args.plugin.resolve(), args.polly.split()), args.thorough)


if __name__ == "__main__":
    main()
