"""Builds one program both ways, runs both, and judges the outcome."""

import json
import re
import shlex
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from pathlib import Path

from ..process import Finished
from .commands import Setup, commands_for, harness_command
from .faults import (
    COMPILE_LIMIT_S,
    RUN_LIMIT_S,
    Fault,
    Faulty,
    check_memory,
    check_remarks,
    check_time,
    run,
)
from .generate import Program
from .kernel import Kernel, Language
from .sources import HARNESS, write_sources
from .targets import BASELINE, check_baseline

REMARK = re.compile(r"^(?:\S*kernels\.\w+:(\d+):\d+: )?.*?remark: (.*) \[-R(pass|pass-missed)=polly", re.MULTILINE)


@dataclass
class Outcome:
    fault: Fault | None = None
    culprit: Program | None = None  # The part of the program that has the fault, if that is known.
    agreed: bool = False  # Also true of a slow compile.
    trapped: bool = False  # Some floating-point exception was fatal.
    transformed: set[str] = field(default_factory=set)
    optimized: set[str] = field(default_factory=set)
    fallback: set[str] = field(default_factory=set)
    reasons: set[tuple[str, str]] = field(default_factory=set)


def _build(commands: list[list[str]], folder: Path, what: str) -> Finished:
    """Returns the compiler's run."""
    compiled = run(commands[0], folder, COMPILE_LIMIT_S, f"{what}compile")
    for link in commands[1:]:
        run(link, folder, COMPILE_LIMIT_S, f"{what}link")
    return compiled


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
    owners = write_sources(program, folder)
    commands = commands_for(program, setup, str(setup.harness))
    run(commands.driver, folder, COMPILE_LIMIT_S, "driver compile")
    plain_build = _build(commands.plain, folder, "plain ")
    expected = run(commands.run_plain, folder, RUN_LIMIT_S, "plain run")
    outcome.trapped = "trap" in commands.run_subject and int((folder / "traps").read_text()) != 0
    build = _build(commands.subject, folder, "")
    check_remarks(build)
    _read_remarks(build.stderr, owners, outcome)
    if baseline := [kernel.name for kernel in program.kernels if kernel.target == BASELINE and setup.plugin]:
        check_baseline(baseline, folder, "subject.o")
    actual = run(commands.run_subject, folder, RUN_LIMIT_S, "run")
    outcome.optimized = set(re.findall(r"^polly: optimized \S*?(k\d+)", actual.stderr, re.MULTILINE))
    outcome.fallback = set(re.findall(r"^polly: fallback \S*?(k\d+)", actual.stderr, re.MULTILINE))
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
    if build.cpu_s <= setup.added_limit_s:
        return
    # The limit is for one function, so a suspect is measured alone. Only C has the kernels' names in a trace.
    traced = program.language is Language.C
    for kernel in _suspects(program, build, folder, setup.added_limit_s) if traced else program.kernels:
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
    write_sources(program, folder)
    lines = ["#!/bin/sh", *(f"# {line}" for line in (fault.kind, *fault.detail.splitlines()))]
    builds = commands_for(program, setup, "harness.o")
    commands = [harness_command(HARNESS.name, "harness.o"), builds.driver, *builds.plain, *builds.subject]
    lines += ["set -ex", 'cd "$(dirname "$0")"', *map(shlex.join, commands)]
    lines += [f"{shlex.join(builds.run_plain)} >plain.out", f"{shlex.join(builds.run_subject)} >subject.out"]
    lines.append("diff plain.out subject.out")
    script = folder / "reproduce"
    script.write_text("\n".join(lines) + "\n")
    script.chmod(0o755)
