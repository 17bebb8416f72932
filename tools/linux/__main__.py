"""Builds Linux plain and with polly-rs, boots both, and compares them. Exits with 1 if a requirement is missed."""

import argparse
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from ..cache import pin_plugin
from ..options import add_plugin, require_plugin
from ..paths import TARGET
from ..process import exit_with
from . import binary, paired
from .boot import Machine, can_run_hackbench, make_initramfs
from .build import Build, build, prepare_source
from .host import ARCHS, install_packages

TEXT_LIMIT = 0.01
COMPILE_TIME_LIMIT = 0.03


@dataclass(frozen=True)
class Finding:
    text: str
    met: bool | None = None  # None where nothing is required

    def __str__(self) -> str:
        verdict = {None: "", True: "ok", False: "MISSED"}[self.met]
        return f"{verdict:8}{self.text}"


def listing(title: str, items: Iterable[str]) -> str:
    lines = sorted(items)
    return f"\n{'':10}".join([f"{title}: {len(lines)}", *lines])


def forbid(title: str, items: Iterable[str]) -> Finding:
    found = list(items)
    return Finding(listing(title, found), not found)


def check_build(plain: Build, flagged: Build) -> Iterator[Finding]:
    yield forbid("new warnings", flagged.diagnostics("(?i)warning:") - plain.diagnostics("(?i)warning:"))
    yield forbid("internal errors", flagged.diagnostics("remark: .*internal error"))
    yield forbid("new undefined symbols", binary.new_undefined_symbols(plain, flagged))
    before, after = binary.text_bytes(plain), binary.text_bytes(flagged)
    growth = after / before - 1
    yield Finding(f"text: {before} to {after} bytes, {growth:+.3%}", abs(growth) <= TEXT_LIMIT)
    yield Finding(listing("remarks on changed code", flagged.diagnostics(r"remark: .*\[-Rpass=polly")))


def check_boot(plain: Build, flagged: Build, machine: Machine) -> Iterator[Finding]:
    before, after = machine.boot(plain, "boot.log"), machine.boot(flagged, "boot.log")
    yield forbid("faults of the plain kernel", before.faults())
    yield forbid("faults with the plugin", after.faults())
    expected, passed = before.passed_self_tests(), after.passed_self_tests()
    yield Finding(
        f"algorithms past their self-test: {expected} plain, {passed} with the plugin", passed == expected > 0
    )


def check_compile_time(plain: Build, flagged: Build, files: int) -> Iterator[Finding]:
    before, after = sum(plain.cpu_seconds().values()), sum(flagged.cpu_seconds().values())
    growth = after / before - 1
    count = len(plain.cpu_seconds())
    yield Finding(f"compiler CPU with remarks, {count} files: {before:.0f} to {after:.0f} s, {growth:+.1%}")
    if files:
        change = paired.compile_time(plain, flagged, files)
        yield Finding(f"compiler CPU, paired: {change}", change.value <= COMPILE_TIME_LIMIT)


def check_hackbench(plain: Build, flagged: Build, machine: Machine, runs: int) -> Iterator[Finding]:
    changed = binary.changed_functions(plain, flagged)
    yield Finding(listing("functions with other machine code", changed))
    on_path = changed & binary.hackbench_symbols(plain)
    yield Finding(listing("of those, in the files that hackbench runs", on_path))
    if on_path and not can_run_hackbench(plain.arch):
        yield Finding(f"hackbench: not run, as this machine has none for {plain.arch.name}")
    elif on_path and runs:
        for name, options in (("sockets", ""), ("pipes", "--pipe")):
            change = paired.compare(plain, flagged, [options] * runs, machine.hackbench_seconds)
            yield Finding(f"hackbench time, {name}: {change}")


def pair_count(text: str) -> int:
    if int(text) != 0 and int(text) < 10:
        raise argparse.ArgumentTypeError("an interval needs at least 10 pairs; 0 skips the measurement")
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/kernel", description=__doc__)
    add = parser.add_argument
    add("--arch", choices=ARCHS, action="append", help="may be repeated (default: all)")
    add("--work", type=Path, default=TARGET / "kernel", help="keeps source and builds (default: target/kernel)")
    add_plugin(parser)
    add("-j", "--jobs", type=int, default=os.cpu_count(), help="for make (default: all processors)")
    add("--paired", type=pair_count, default=100, metavar="N", help="files to time in pairs (default: 100)")
    add(
        "--hackbench", type=pair_count, default=30, metavar="N", help="pairs of runs, if its path changes (default: 30)"
    )
    add("--accel", default="tcg", help="qemu's accelerator (default: tcg, which emulates)")
    arguments = parser.parse_args()
    require_plugin(parser, arguments.plugin)
    return arguments


def main() -> int:
    arguments = parse_arguments()
    archs = [ARCHS[name] for name in arguments.arch or ARCHS]
    work = arguments.work.resolve()
    install_packages(archs)
    prepare_source(work)
    plugin = pin_plugin(work, arguments.plugin)
    missed = False
    for arch in archs:
        plain, flagged = build(work, arch, None, arguments.jobs), build(work, arch, plugin, arguments.jobs)
        machine = Machine(make_initramfs(work, arch), arguments.accel)
        for findings in (
            check_build(plain, flagged),
            check_boot(plain, flagged, machine),
            check_compile_time(plain, flagged, arguments.paired),
            check_hackbench(plain, flagged, machine, arguments.hackbench),
        ):
            for finding in findings:
                print(finding, flush=True)
                missed |= finding.met is False
    return int(missed)


if __name__ == "__main__":
    exit_with("kernel", main)
