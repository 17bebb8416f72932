"""Keeps the results of slow steps between runs."""

import hashlib
import shutil
from collections.abc import Callable
from pathlib import Path


def digest(data: bytes | str) -> str:
    return hashlib.sha256(data.encode() if isinstance(data, str) else data).hexdigest()[:12]


def once(folder: Path, fill: Callable[[Path], object]) -> Path:
    """Fills a new folder, unless an earlier run finished doing so."""
    stamp = folder / ".complete"
    if not stamp.exists():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        fill(folder)
        stamp.touch()
    return folder


def pin_plugin(work: Path, plugin: Path) -> Path:
    """A copy named after its contents, so that results of two plugins never mix, even if cargo runs meanwhile."""
    contents = plugin.read_bytes()
    pinned = work / "plugins" / f"{digest(contents)}.so"
    if not pinned.exists():
        pinned.parent.mkdir(parents=True, exist_ok=True)
        pinned.with_suffix(".part").write_bytes(contents)
        pinned.with_suffix(".part").rename(pinned)
    return pinned
