"""Builds one program both ways, runs both, and judges the outcome."""

import json
import re
import shlex
import shutil
import subprocess
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from pathlib import Path

from .emit_driver import emit_driver
from .emit_kernel import HEADER, emit_kernel
from .generate import Program
from .interface import prelude
from .kernel import Kernel
from .process import (
    COMPILE_LIMIT_S,
    RUN_LIMIT_S,
    Fault,
    Faulty,
    Finished,
    check_memory,
    check_remarks,
    check_time,
    run,
)
from .settings import libraries

COMPILER = "clang-22"
# Starting clang costs more than compiling the driver or linking, and most programs are small.
HOST_COMPILER = "cc"
FAST_LINKER = ("-fuse-ld=gold",) if shutil.which("ld.gold") else ()
SANITIZERS = ("-fsanitize=address,undefined", "-fno-sanitize-recover=all")
TIME_TRACE = ("-ftime-trace=times.json", "-ftime-trace-granularity=2000")
HARNESS = Path(__file__).with_name("harness.c")
REMARK = re.compile(r"^(?:\S*kernels\.c:(\d+):\d+: )?.*?remark: (.*) \[-R(pass|pass-missed)=polly", re.MULTILINE)


@dataclass(frozen=True)
class Setup:
    plugin: Path | None  # None checks the generator: the second build is then -O0 under sanitizers.
    extra_flags: tuple[str, ...]
    output: Path
    harness: Path  # Compiled once per run.
    added_limit_s: float


@dataclass(frozen=True)
class Commands:
    """Each build starts with the command that compiles the kernels."""

    driver: list[str]
    plain: list[list[str]]
    subject: list[list[str]]


@dataclass
class Outcome:
    fault: Fault | None = None
    culprit: Program | None = None  # The part of the program that has the fault, if that is known.
    agreed: bool = False  # Also true of a slow compile.
    transformed: set[str] = field(default_factory=set)
    optimized: set[str] = field(default_factory=set)
    fallback: set[str] = field(default_factory=set)
    reasons: set[tuple[str, str]] = field(default_factory=set)


def _harness_command(source: str, binary: str) -> list[str]:
    return [COMPILER, "-O2", "-c", source, "-o", binary]


def build_harness(setup: Setup) -> None:
    subprocess.run(_harness_command(str(HARNESS), str(setup.harness)), check=True)


def _commands(program: Program, setup: Setup, harness: str) -> Commands:
    common = [COMPILER, "-w", *program.flags, "-fverify-intermediate-code", "-fno-caret-diagnostics", "kernels.c"]
    link = [HOST_COMPILER, *FAST_LINKER, "main.o"]
    plain = [[*common, "-c", "-o", "plain.o"], [*link, "plain.o", harness, "-lm", "-o", "plain"]]
    if setup.plugin:
        flags = [f"-fpass-plugin={setup.plugin}", "-Rpass=polly", "-Rpass-missed=polly", *TIME_TRACE]
        flags += [word for option in (*program.options, "-polly-recipes=recipes") for word in ("-mllvm", option)]
        subject = [
            [*common, *flags, *setup.extra_flags, "-c", "-o", "subject.o"],
            [*link, "subject.o", harness, "-lm", *libraries(program.options), "-o", "subject"],
        ]
    else:
        # From source, so that the harness poisons the unfenced end of each buffer.
        flags = ["-O0", "-fno-wrapv", "-ftrivial-auto-var-init=pattern", *SANITIZERS, *setup.extra_flags]
        subject = [[*common, HARNESS.name, "main.o", *flags, "-lm", "-o", "subject"]]
    return Commands([HOST_COMPILER, "-w", "-c", "main.c"], plain, subject)


def _build(commands: list[list[str]], folder: Path, what: str) -> Finished:
    """Returns the compiler's run."""
    compiled = run(commands[0], folder, COMPILE_LIMIT_S, f"{what}compile")
    for link in commands[1:]:
        run(link, folder, COMPILE_LIMIT_S, f"{what}link")
    return compiled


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
    recipes = (f"{k.name} {k.recipe[0]}: {' '.join(k.recipe[1:])}\n" for k in program.kernels if k.recipe[1:])
    (folder / "recipes").write_text("polly-recipes 1\n" + "".join(recipes))
    shutil.copy(HARNESS.with_suffix(".h"), folder)
    shutil.copy(HARNESS, folder)
    return owners


def _read_remarks(diagnostics: str, owners: list[str], outcome: Outcome) -> None:
    for line, message, group in REMARK.findall(diagnostics):
        if kernel := owners[int(line or 0)]:
            if group == "pass":
                outcome.transformed.add(kernel)
            else:
                # Names and numbers would split one reason into many.
                outcome.reasons.add((kernel, re.sub(r"`[^`]*`|(?<!\w)'[^']*'|\d+", "_", message)))


def _suspects(program: Program, build: Finished, folder: Path, limit_s: float) -> list[Kernel]:
    """The kernels that may have taken too long. The trace has clock times, so it only tells their shares."""
    events = json.loads((folder / "times.json").read_text())["traceEvents"]

    def seconds(kernel: Kernel) -> float:
        spans = [(e["ts"], e["ts"] + e["dur"]) for e in events if e["ph"] == "X" and _subject(e) == kernel.name]
        total = end = 0
        # Passes nest, and must count once.
        for start, stop in sorted(spans):
            total += max(stop - max(start, end), 0)
            end = max(end, stop)
        return total / 1e6 * build.cpu_s / build.clock_s

    return [kernel for kernel in program.kernels if seconds(kernel) > limit_s]


def _subject(event: dict[str, dict[str, str]]) -> str:
    return event.get("args", {}).get("detail", "")


def _judge(program: Program, setup: Setup, folder: Path, outcome: Outcome) -> None:
    owners = _write_sources(program, folder)
    commands = _commands(program, setup, str(setup.harness))
    run(commands.driver, folder, COMPILE_LIMIT_S, "driver compile")
    plain_build = _build(commands.plain, folder, "plain ")
    expected = run(["./plain"], folder, RUN_LIMIT_S, "plain run")
    build = _build(commands.subject, folder, "")
    check_remarks(build)
    _read_remarks(build.stderr, owners, outcome)
    actual = run(["./subject"], folder, RUN_LIMIT_S, "run")
    outcome.optimized = set(re.findall(r"^polly: optimized (\S+)$", actual.stderr, re.MULTILINE))
    outcome.fallback = set(re.findall(r"^polly: fallback (\S+)$", actual.stderr, re.MULTILINE))
    for before, after in zip_longest(expected.stdout.splitlines(), actual.stdout.splitlines()):
        if before != after:
            raise Faulty("different output", f"plain:   {before}\nsubject: {after}")
    outcome.agreed = True
    if not setup.plugin:
        return
    check_memory(plain_build, build)
    if len(program.kernels) == 1:
        check_time(plain_build, build, setup.added_limit_s)
        return
    # The limit is for one function, so a suspect is measured alone.
    for kernel in _suspects(program, build, folder, setup.added_limit_s):
        alone = replace(program, kernels=(kernel,))
        if fault := trial(alone, setup, folder).fault:
            outcome.fault, outcome.culprit = fault, alone
            return


def trial(program: Program, setup: Setup, folder: Path) -> Outcome:
    outcome = Outcome()
    try:
        _judge(program, setup, folder, outcome)
    except Faulty as faulty:
        outcome.fault = faulty.fault
    return outcome


def save(program: Program, setup: Setup, folder: Path, fault: Fault) -> None:
    """Writes the sources, and a script that shows the fault without the fuzzer."""
    folder.mkdir(parents=True, exist_ok=True)
    _write_sources(program, folder)
    lines = ["#!/bin/sh", *(f"# {line}" for line in (fault.kind, *fault.detail.splitlines()))]
    builds = _commands(program, setup, "harness.o")
    commands = [_harness_command(HARNESS.name, "harness.o"), builds.driver, *builds.plain, *builds.subject]
    lines += ["set -ex", 'cd "$(dirname "$0")"', *map(shlex.join, commands)]
    lines += ["./plain >plain.out", "./subject >subject.out", "diff plain.out subject.out"]
    script = folder / "reproduce"
    script.write_text("\n".join(lines) + "\n")
    script.chmod(0o755)
