"""Runs commands, limits them and measures them."""

import contextlib
import math
import os
import resource
import shlex
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, NoReturn

Command = Sequence[str | Path]
DEFAULT_LIMIT_S = 1800


class Failure(Exception):
    """A step could not be carried out; the message says which and why."""


@dataclass(frozen=True)
class Finished:
    command: str
    status: int  # Negative for a signal.
    timed_out: bool
    stdout: str
    stderr: str
    cpu_s: float
    clock_s: float
    peak_mb: float

    @property
    def ending(self) -> str:
        if self.timed_out:
            return f"no end after {self.clock_s:.0f} s"
        return str(signal.strsignal(-self.status)) if self.status < 0 else f"status {self.status}"

    def checked(self) -> "Finished":
        if self.status:
            raise Failure(f"{self.ending}: {self.command}\n{(self.stderr or self.stdout)[-3000:]}")
        return self


def _text(stream: IO[bytes]) -> str:
    stream.seek(0)
    # Outputs are compared, so bytes that differ must not all become one replacement character.
    return stream.read().decode(errors="backslashreplace")


def _kill(child: subprocess.Popen[bytes]) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.killpg(child.pid, signal.SIGKILL)


def _wait(child: subprocess.Popen[bytes], limit_s: float) -> resource.struct_rusage:
    timer = threading.Timer(limit_s, _kill, (child,))
    timer.start()
    try:
        # Only wait4 tells one child's time and peak memory.
        _, status, usage = os.wait4(child.pid, 0)
    except KeyboardInterrupt:
        _kill(child)
        raise
    finally:
        timer.cancel()
    child.returncode = os.waitstatus_to_exitcode(status)
    return usage


def execute(
    command: Command,
    cwd: Path | None = None,
    *,
    stdin: str = "",
    environment: Mapping[str, str] | None = None,
    limit_s: float = DEFAULT_LIMIT_S,
    cpu_limit_s: int | None = None,
    merged: bool = False,
) -> Finished:
    """Returns however the command ends. `environment` adds to ours; `merged` sends stderr to stdout."""
    words = list(map(str, command))
    # Also without one of its own: it ends a child that spins on after we were killed.
    cpu_limit_s = cpu_limit_s or math.ceil(limit_s) * (os.cpu_count() or 1) + 1
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        given.write(stdin.encode())
        given.seek(0)
        start = time.monotonic()
        child = subprocess.Popen(
            words,
            cwd=cwd,
            env={**os.environ, **(environment or {})},
            stdin=given,
            stdout=out,
            stderr=out if merged else err,
            process_group=0,  # So that the compiler under clang's driver ends with it.
        )
        with contextlib.suppress(ProcessLookupError):
            resource.prlimit(child.pid, resource.RLIMIT_CPU, (cpu_limit_s, cpu_limit_s))
        usage = _wait(child, limit_s)
        clock_s, cpu_s = time.monotonic() - start, usage.ru_utime + usage.ru_stime
        return Finished(
            command=shlex.join(words) + (f" (in {cwd})" if cwd else ""),
            status=child.returncode,
            # The system's accounting is coarser than the figures that it reports.
            timed_out=child.returncode != 0 and (cpu_s > 0.9 * cpu_limit_s or clock_s >= limit_s),
            stdout=_text(out),
            stderr=_text(err),
            cpu_s=cpu_s,
            clock_s=clock_s,
            peak_mb=usage.ru_maxrss / 1024,
        )


def run(*command: str | Path, cwd: Path | None = None, stdin: str = "") -> str:
    """What a command that must succeed wrote to both streams."""
    return execute(command, cwd, stdin=stdin, merged=True).checked().stdout


def output(*command: str | Path, cwd: Path | None = None) -> str:
    """What a command that must succeed wrote to stdout."""
    return execute(command, cwd).checked().stdout


def exit_with(name: str, main: Callable[[], int]) -> NoReturn:
    """Runs a harness. A step that fails gives a message, not a traceback."""
    try:
        sys.exit(main())
    except (Failure, OSError) as error:
        sys.exit(f"{name}: {error}")
