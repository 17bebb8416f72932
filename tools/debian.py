"""Fetches Debian's source packages without changing the machine's apt configuration."""

import re
from pathlib import Path

from .cache import once
from .process import Failure, run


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


def make_variable(makefile: Path, name: str) -> list[str]:
    """The words assigned to the variables that match the pattern `name`."""
    values = re.findall(rf"(?m)^{name}\s*=(.*)", makefile.read_text().replace("\\\n", " "))
    return " ".join(values).split()
