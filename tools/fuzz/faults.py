"""Runs a compiler or a generated program, and turns a bad end or too high a cost into a fault."""

import re
import shlex
import shutil
from dataclasses import dataclass
from pathlib import Path

from ..process import Finished, execute

COMPILE_LIMIT_S = 60
RUN_LIMIT_S = 30
# Those limits are on processor time, so that a busy machine does not look like a slow compile.
# The clock only ends a deadlock.
CLOCK_LIMIT_S = 900
# What the plugin may add to the compilation of one function.
ADDED_LIMIT_S = 2
ADDED_LIMIT_MB = 200
SLOW = "slow compile"
ENVIRONMENT = {"ASAN_OPTIONS": "detect_leaks=0", "OMP_NUM_THREADS": "3", "OMP_WAIT_POLICY": "passive"}


@dataclass(frozen=True)
class Fault:
    kind: str
    detail: str


class Faulty(Exception):
    def __init__(self, kind: str, detail: str) -> None:
        self.fault = Fault(kind, detail)


def run(command: list[str], folder: Path, limit_s: int, what: str) -> Finished:
    # Without TMPDIR, a crashing clang leaves reproducers in the system's temporary folder.
    environment = ENVIRONMENT | {"TMPDIR": str(folder)}
    done = execute(command, folder, environment=environment, limit_s=CLOCK_LIMIT_S, cpu_limit_s=limit_s)
    if done.timed_out:
        raise Faulty(f"{what} timed out", f"no end after {done.cpu_s:.0f} s of processor time")
    if done.status:
        said = [line for line in done.stderr.splitlines() if not re.match(r"polly: (opt|fall)|.*remark: ", line)]
        raise Faulty(f"{what} failed", "\n".join([done.ending, *said[:12]]))
    return done


class Workspace:
    """A new folder, with a script of the commands that have run in it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)

    def run(self, what: str, *command: str, limit_s: int = COMPILE_LIMIT_S) -> Finished:
        with (self.folder / "commands").open("a") as script:
            print(shlex.join(command), file=script)
        return run(list(command), self.folder, limit_s, what)


def check_remarks(build: Finished) -> None:
    if found := re.search(r"remark: .*internal error.*", build.stderr):
        raise Faulty("internal error", found[0])


def check_memory(plain: Finished, build: Finished) -> None:
    if build.peak_mb > plain.peak_mb + ADDED_LIMIT_MB:
        raise Faulty("large compile", f"{build.peak_mb:.0f} MB against {plain.peak_mb:.0f} MB")


def check_time(plain: Finished, build: Finished, limit_s: float = ADDED_LIMIT_S) -> None:
    if build.cpu_s > plain.cpu_s + limit_s:
        raise Faulty(SLOW, f"{build.cpu_s:.1f} s against {plain.cpu_s:.1f} s")
