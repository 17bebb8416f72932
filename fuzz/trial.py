"""Builds one program both ways, runs both, and judges the outcome."""

import os
import re
import resource
import shlex
import shutil
import signal
import subprocess
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path

from .emit_driver import emit_driver
from .emit_kernel import HEADER, emit_kernel
from .generate import Program
from .interface import prelude

COMPILER = "clang-22"
COMPILE_LIMIT_S = 120
RUN_LIMIT_S = 30
SLOWDOWN_LIMIT_S = 5
SANITIZERS = ("-fsanitize=address,undefined", "-fno-sanitize-recover=all")
HARNESS = Path(__file__).with_name("harness.c")
REMARK = re.compile(r"^(?:\S*kernels\.c:(\d+):\d+: )?.*?remark: (.*) \[-R(pass|pass-missed)=polly", re.MULTILINE)


@dataclass(frozen=True)
class Setup:
    plugin: Path | None  # None checks the generator: the second build is then -O0 under sanitizers.
    extra_flags: tuple[str, ...]
    output: Path
    harness: Path  # Compiled once per run.


@dataclass(frozen=True)
class Fault:
    kind: str
    detail: str


@dataclass
class Outcome:
    fault: Fault | None = None
    transformed: set[str] = field(default_factory=set)
    optimized: set[str] = field(default_factory=set)
    fallback: set[str] = field(default_factory=set)
    reasons: set[tuple[str, str]] = field(default_factory=set)


@dataclass(frozen=True)
class _Finished:
    stdout: str
    stderr: str
    cpu_s: float


class _Faulty(Exception):
    def __init__(self, kind: str, detail: str) -> None:
        self.fault = Fault(kind, detail)


def _cpu_s() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _run(command: list[str], folder: Path, limit_s: int, what: str) -> _Finished:
    # Processor time, not the clock, so that a busy machine does not look like a slow compile.
    start = _cpu_s()
    # Without this, a crashing clang leaves reproducers in the system's temporary folder.
    environment = os.environ | {"TMPDIR": str(folder), "ASAN_OPTIONS": "detect_leaks=0"}
    try:
        done = subprocess.run(
            command, cwd=folder, env=environment, capture_output=True, errors="replace", timeout=limit_s, check=False
        )
    except subprocess.TimeoutExpired:
        raise _Faulty(f"{what} timed out", f"no end after {limit_s} s") from None
    if done.returncode:
        ending = signal.strsignal(-done.returncode) if done.returncode < 0 else f"status {done.returncode}"
        said = [line for line in done.stderr.splitlines() if not re.match(r"polly: (opt|fall)|.*remark: ", line)]
        raise _Faulty(f"{what} failed", "\n".join([str(ending), *said[:12]]))
    return _Finished(done.stdout, done.stderr, _cpu_s() - start)


def _harness_command(source: str, binary: str) -> list[str]:
    return [COMPILER, "-O2", "-c", source, "-o", binary]


def build_harness(setup: Setup) -> None:
    subprocess.run(_harness_command(str(HARNESS), str(setup.harness)), check=True)


def _commands(program: Program, setup: Setup, harness: str) -> list[list[str]]:
    """Compiles the driver, the plain build and the build under test."""
    common = [COMPILER, "-w", *program.flags, "-fverify-intermediate-code", "kernels.c", "main.o", "-lm"]
    if setup.plugin:
        subject = [harness, f"-fpass-plugin={setup.plugin}", "-Rpass=polly", "-Rpass-missed=polly"]
        subject += [word for option in program.options for word in ("-mllvm", option)]
    else:
        # From source, so that the harness poisons the unfenced end of each buffer.
        subject = [HARNESS.name, "-O0", "-fno-wrapv", "-ftrivial-auto-var-init=pattern", *SANITIZERS]
    return [
        [COMPILER, "-c", "main.c"],
        [*common, harness, "-o", "plain"],
        [*common, *subject, "-fno-caret-diagnostics", *setup.extra_flags, "-o", "subject"],
    ]


def _write_sources(program: Program, folder: Path) -> list[str]:
    """Returns the kernel that each line of kernels.c belongs to, counting from 1."""
    source = prelude(program.kernels) + HEADER
    owners = [""] * (source.count("\n") + 1)
    for kernel in program.kernels:
        text = "\n" + emit_kernel(kernel)
        source += text
        owners += [kernel.name] * text.count("\n")
    (folder / "kernels.c").write_text(source)
    (folder / "main.c").write_text(emit_driver(program.kernels, "-fno-math-errno" not in program.flags))
    shutil.copy(HARNESS.with_suffix(".h"), folder)
    shutil.copy(HARNESS, folder)
    return owners


def _read_remarks(diagnostics: str, owners: list[str], outcome: Outcome) -> None:
    for line, message, group in REMARK.findall(diagnostics):
        if "internal error" in message:
            raise _Faulty("internal error", message)
        if kernel := owners[int(line or 0)]:
            if group == "pass":
                outcome.transformed.add(kernel)
            else:
                # Names and numbers would split one reason into many.
                outcome.reasons.add((kernel, re.sub(r"`[^`]*`|(?<!\w)'[^']*'|\d+", "_", message)))


def _judge(program: Program, setup: Setup, folder: Path, outcome: Outcome) -> None:
    owners = _write_sources(program, folder)
    driver, plain, subject = _commands(program, setup, str(setup.harness))
    _run(driver, folder, COMPILE_LIMIT_S, "driver compile")
    plain_build = _run(plain, folder, COMPILE_LIMIT_S, "plain compile")
    expected = _run(["./plain"], folder, RUN_LIMIT_S, "plain run")
    build = _run(subject, folder, COMPILE_LIMIT_S, "compile")
    _read_remarks(build.stderr, owners, outcome)
    actual = _run(["./subject"], folder, RUN_LIMIT_S, "run")
    outcome.optimized = set(re.findall(r"^polly: optimized (\S+)$", actual.stderr, re.MULTILINE))
    outcome.fallback = set(re.findall(r"^polly: fallback (\S+)$", actual.stderr, re.MULTILINE))
    for before, after in zip_longest(expected.stdout.splitlines(), actual.stdout.splitlines()):
        if before != after:
            raise _Faulty("different output", f"plain:   {before}\nsubject: {after}")
    if build.cpu_s > plain_build.cpu_s + SLOWDOWN_LIMIT_S:
        raise _Faulty("slow compile", f"{build.cpu_s:.1f} s against {plain_build.cpu_s:.1f} s")


def trial(program: Program, setup: Setup, folder: Path) -> Outcome:
    outcome = Outcome()
    try:
        _judge(program, setup, folder, outcome)
    except _Faulty as faulty:
        outcome.fault = faulty.fault
    return outcome


def save(program: Program, setup: Setup, folder: Path, fault: Fault) -> None:
    """Writes the sources, and a script that shows the fault without the fuzzer."""
    folder.mkdir(parents=True, exist_ok=True)
    _write_sources(program, folder)
    lines = ["#!/bin/sh", *(f"# {line}" for line in (fault.kind, *fault.detail.splitlines()))]
    commands = [_harness_command(HARNESS.name, "harness.o"), *_commands(program, setup, "harness.o")]
    lines += ["set -ex", 'cd "$(dirname "$0")"', *map(shlex.join, commands)]
    lines += ["./plain >plain.out", "./subject >subject.out", "diff plain.out subject.out"]
    script = folder / "reproduce"
    script.write_text("\n".join(lines) + "\n")
    script.chmod(0o755)
