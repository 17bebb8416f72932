"""Runs commands, and fetches Debian's source packages without changing the machine's apt configuration."""

import shlex
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path

COMMAND_SECONDS = 1800


class Failure(Exception):
    """A step failed; the message says which and why."""


def run(*command: str | Path, cwd: Path | None = None, stdin: str = "") -> str:
    """Returns what the command wrote to both streams."""
    words = list(map(str, command))
    try:
        done = subprocess.run(
            words,
            cwd=cwd,
            input=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            timeout=COMMAND_SECONDS,
        )
    except subprocess.TimeoutExpired as error:
        raise Failure(f"no end after {COMMAND_SECONDS} s: {shlex.join(words)}") from error
    if done.returncode != 0:
        raise Failure(f"status {done.returncode} in {cwd or '.'}: {shlex.join(words)}\n{done.stdout[-3000:]}")
    return done.stdout


def once(folder: Path, fill: Callable[[Path], object]) -> Path:
    """Fills a new folder, unless an earlier run finished doing so."""
    stamp = folder / ".complete"
    if not stamp.exists():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        fill(folder)
        stamp.touch()
    return folder


def apt_options(folder: Path) -> list[str]:
    places = {"Etc::SourceList": "sources.list", "Etc::SourceParts": "parts", "State::Lists": "lists", "Cache": "."}
    return [f"-oDir::{key}={folder / name}" for key, name in places.items()]


def index_sources(folder: Path) -> None:
    """Gives the machine's Debian repositories a deb-src line, except the ever-changing one of security updates."""
    line = "deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)"
    lines = run("apt-get", "indextargets", "--format", line, "Label: Debian", "Identifier: Packages")
    if not lines.strip():
        raise Failure("apt knows no Debian repository: run `apt-get update`")
    (folder / "sources.list").write_text("".join(sorted(set(lines.splitlines(keepends=True)))))
    (folder / "parts").mkdir()
    (folder / "lists/partial").mkdir(parents=True)
    run("apt-get", *apt_options(folder), "--error-on=any", "update")


def fetch(work: Path, package: str) -> Path:
    """Returns the unpacked source, with Debian's patches."""
    options = apt_options(once(work / "apt", index_sources))
    folder = once(work / "sources" / package, lambda cwd: run("apt-get", *options, "source", package, cwd=cwd))
    return next(path for path in folder.iterdir() if path.is_dir())
