"""What the declaration of a code base holds. Paths are relative to its configured source."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from ..debian import make_variable
from ..process import Failure
from .build import COMPILERS


@dataclass(frozen=True)
class Listed:
    """The sources, or the sources of the objects, that a makefile assigns to the variables that match a pattern."""

    makefile: str
    variable: str
    folders: tuple[str, ...] = (".",)  # Beside the makefile.

    def paths(self, root: Path) -> list[Path]:
        makefile = root / self.makefile
        words = [Path(word) for word in make_variable(makefile, self.variable) if not word.endswith(".h")]
        stems = [makefile.parent / folder / word for word in words for folder in self.folders]
        return [path for stem in stems for path in map(stem.with_suffix, COMPILERS) if path.exists()]


# A string holds globs, separated by spaces.
Files = str | Listed | tuple[str | Listed, ...]


def find(root: Path, files: Files) -> list[Path]:
    if isinstance(files, tuple):
        return sorted({path for part in files for path in find(root, part)})
    if isinstance(files, str) and " " in files:
        return find(root, tuple(files.split()))
    paths = files.paths(root) if isinstance(files, Listed) else list(root.glob(files))
    if not paths:
        raise Failure(f"no file in {root} matches {files}")
    return sorted(set(paths))


@dataclass(frozen=True, kw_only=True)
class Project:
    """Each program links its own files with an archive of the measured and support files that no program names."""

    name: str
    package: str  # Debian's source package.
    configure: str = ""  # A shell command.
    measured: Files  # Compiled in each variant. All other files are compiled once, at -O0.
    support: Files = ()
    omitted: Files = ()  # Matched by the globs above, but not to be compiled.
    flags: str = ""
    programs: Mapping[str, Files]
    libraries: str = ""
    # Shell commands, run beside the programs with $SOURCE set. Each must succeed and print what it does in plain.
    tests: tuple[str, ...]
    # Regular expressions on their output, for tests that exit with 0 whatever they find, or that print times.
    success: str = ""
    failure: str = "(?!)"
    varying_lines: str = "(?!)"
