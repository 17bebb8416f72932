"""Runs a compiler or a generated program, measures it, and turns a bad end into a fault."""

import contextlib
import os
import re
import resource
import signal
import subprocess
import tempfile
import threading
import time
from dataclasses import dataclass
from pathlib import Path

COMPILE_LIMIT_S = 60
RUN_LIMIT_S = 30
# Those limits are on processor time. The clock only ends a deadlock.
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


@dataclass(frozen=True)
class Finished:
    stdout: str
    stderr: str
    cpu_s: float  # Limits apply to this, so that a busy machine does not look like a slow compile.
    clock_s: float
    peak_mb: float


def run(command: list[str], folder: Path, limit_s: int, what: str) -> Finished:
    # Without TMPDIR, a crashing clang leaves reproducers in the system's temporary folder.
    environment = os.environ | ENVIRONMENT | {"TMPDIR": str(folder)}
    with tempfile.TemporaryFile("w+", errors="replace") as out, tempfile.TemporaryFile("w+", errors="replace") as err:
        start = time.monotonic()
        # A process group of its own, so that the compiler under clang's driver ends with it.
        child = subprocess.Popen(command, cwd=folder, env=environment, stdout=out, stderr=err, process_group=0)
        with contextlib.suppress(ProcessLookupError):
            resource.prlimit(child.pid, resource.RLIMIT_CPU, (limit_s, limit_s))
        timer = threading.Timer(CLOCK_LIMIT_S, os.killpg, (child.pid, signal.SIGKILL))
        timer.start()
        try:
            # Only wait4 tells one child's peak memory.
            _, status, usage = os.wait4(child.pid, 0)
        except KeyboardInterrupt:
            os.killpg(child.pid, signal.SIGKILL)
            raise
        finally:
            timer.cancel()
        child.returncode = code = os.waitstatus_to_exitcode(status)
        clock_s = time.monotonic() - start
        out.seek(0)
        err.seek(0)
        done = Finished(out.read(), err.read(), usage.ru_utime + usage.ru_stime, clock_s, usage.ru_maxrss / 1024)
    # The kernel's accounting is coarser than the figures that it reports.
    if code and (done.cpu_s > 0.9 * limit_s or clock_s >= CLOCK_LIMIT_S):
        raise Faulty(f"{what} timed out", f"no end after {done.cpu_s:.0f} s of processor time")
    if code:
        ending = signal.strsignal(-code) if code < 0 else f"status {code}"
        said = [line for line in done.stderr.splitlines() if not re.match(r"polly: (opt|fall)|.*remark: ", line)]
        raise Faulty(f"{what} failed", "\n".join([str(ending), *said[:12]]))
    return done


def check_remarks(build: Finished) -> None:
    if found := re.search(r"remark: .*internal error.*", build.stderr):
        raise Faulty("internal error", found[0])


def check_memory(plain: Finished, build: Finished) -> None:
    if build.peak_mb > plain.peak_mb + ADDED_LIMIT_MB:
        raise Faulty("large compile", f"{build.peak_mb:.0f} MB against {plain.peak_mb:.0f} MB")


def check_time(plain: Finished, build: Finished, limit_s: float = ADDED_LIMIT_S) -> None:
    if build.cpu_s > plain.cpu_s + limit_s:
        raise Faulty(SLOW, f"{build.cpu_s:.1f} s against {plain.cpu_s:.1f} s")
