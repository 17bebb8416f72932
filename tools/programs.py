"""Builds and runs a one-file program, which prints its results on stdout and its `seconds` and `flops` on stderr."""

import filecmp
import math
import re
import shlex
from dataclasses import dataclass
from pathlib import Path

from .process import Failure, execute

TIME_LIMIT_S = 120


@dataclass
class Build:
    compile_s: float = 0.0
    compile_mb: float = 0.0
    remarks: int = 0
    unchanged: bool = False
    run_s: float | None = None
    flops: float | None = None
    error: str | None = None


def directive(source: Path, key: str) -> list[str]:
    """The words of a comment such as `FLAGS: ...` in the first lines."""
    head = "\n".join(source.read_text().splitlines()[:5])
    found = re.search(rf"^(?://|!) {key}:(.*)$", head, re.MULTILINE)
    return shlex.split(found.group(1)) if found else []


def compile_program(command: list[str], folder: Path, build: Build, limit_s: float = TIME_LIMIT_S) -> None:
    done = execute(command, folder, limit_s=limit_s, merged=True)
    build.compile_s, build.compile_mb = done.clock_s, done.peak_mb
    if done.timed_out:
        raise Failure("build timed out")
    if done.status:
        raise Failure("build failed: " + done.stdout.strip().split("\n")[0][:80])
    build.remarks = done.stdout.count("[-Rpass=polly")


def same_bytes(first: Path, second: Path) -> bool:
    return first.exists() and filecmp.cmp(first, second, shallow=False)


def run_program(command: list[str], build: Build) -> str:
    """Keeps the best time in `build`, and returns the results."""
    done = execute(command, limit_s=TIME_LIMIT_S)
    if done.status:
        raise Failure("run timed out" if done.timed_out else f"run ended with status {done.status}")
    if timed := re.search(r"seconds\s+([\d.eE+-]+)", done.stderr):
        build.run_s = min(build.run_s or math.inf, float(timed.group(1)))
    if counted := re.search(r"flops\s+([\d.eE+-]+)", done.stderr):
        build.flops = float(counted.group(1))
    return done.stdout
