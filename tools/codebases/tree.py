"""Fetches and configures a project, links its programs and runs its tests."""

import re
import shlex
import shutil
from dataclasses import dataclass
from pathlib import Path

from ..cache import digest, once
from ..debian import fetch
from ..process import Failure, execute, run
from .build import SUPPORT, Compiled, Unit, compile_unit
from .project import Files, Project, find

SHELL = ("bash", "-e", "-o", "pipefail", "-c")
HERE = Path(__file__).resolve().parent
TRACER = Unit(HERE, HERE / "trace.c", ())


@dataclass(frozen=True)
class Tested:
    folder: Path

    @property
    def printed(self) -> str:
        return (self.folder / "printed.txt").read_text()

    @property
    def ran_functions(self) -> set[str]:
        """Those whose new code ran, in a build with -polly-trace."""
        return set(re.findall(r"(?m)^polly: (?!fallback)\S+ (\S+)", (self.folder / "trace.txt").read_text()))


class Tree:
    def __init__(self, work: Path, project: Project) -> None:
        self.work, self.project = work, project
        self.root = once(work / "trees" / f"{project.package}-{digest(project.configure)}", self.configure)

    def configure(self, folder: Path) -> None:
        shutil.copytree(fetch(self.work, self.project.package), folder, symlinks=True, dirs_exist_ok=True)
        run(*SHELL, self.project.configure, cwd=folder)

    def units(self, files: Files) -> list[Unit]:
        omitted = find(self.root, self.project.omitted)
        flags = tuple(shlex.split(self.project.flags))
        return [Unit(self.root, path, flags) for path in find(self.root, files) if path not in omitted]

    def link(self, built: list[Compiled], folder: Path) -> None:
        measured = {compiled.unit: compiled.object for compiled in built}

        def objects(units: list[Unit]) -> list[Path]:
            return [measured.get(unit) or compile_unit(self.work, unit, SUPPORT).object for unit in units]

        programs = {name: self.units(files) for name, files in self.project.programs.items()}
        owned = {unit for units in programs.values() for unit in units}
        shared = [unit for unit in dict.fromkeys([*measured, *self.units(self.project.support)]) if unit not in owned]
        run("ar", "qcs", folder / "shared.a", *objects(shared))
        common = [folder / "shared.a", *objects([TRACER])]
        options = ["-fuse-ld=lld", "-Wl,--wrap=write", *self.project.libraries.split(), "-lm"]
        for name, units in programs.items():
            (folder / name).parent.mkdir(exist_ok=True)
            run(units[0].compiler[0], *objects(units), *common, *options, "-o", folder / name)

    def run_test(self, test: str, folder: Path) -> str:
        environment = {"SOURCE": str(self.root), "TRACE": str(folder / "trace.txt"), "OPENBLAS_NUM_THREADS": "1"}
        said = execute([*SHELL, test], folder, environment=environment, merged=True).checked().stdout
        if re.search(self.project.failure, said) or not re.search(self.project.success, said):
            raise Failure(f"`{test}` fails in {folder}:\n{said[-3000:]}")
        steady = [line for line in said.splitlines() if not re.search(self.project.varying_lines, line)]
        return "\n".join([f"$ {test}", *steady, ""])

    def test(self, built: list[Compiled]) -> Tested:
        """Raises Failure if a test fails."""

        def fill(folder: Path) -> None:
            self.link(built, folder)
            (folder / "trace.txt").touch()
            (folder / "printed.txt").write_text("".join(self.run_test(test, folder) for test in self.project.tests))

        # By contents, so that a build that changes nothing is not tested again.
        key = digest(repr((self.project, [digest(compiled.object.read_bytes()) for compiled in built])))
        return Tested(once(self.work / "tests" / f"{self.project.name}-{key}", fill))
