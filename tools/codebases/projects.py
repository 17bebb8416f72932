"""Says for each code base which files are measured, and how its own tests run on their objects."""

import json
import re
import shlex
import shutil
from abc import ABC, abstractmethod
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from ..cache import once
from ..debian import fetch, make_variable
from ..process import Failure, run
from .build import SUPPORT, Compiled, Unit, compile_unit


def objects(built: Iterable[Compiled]) -> list[Path]:
    return [compiled.object for compiled in built]


class Project(ABC):
    package: str

    def __init__(self, work: Path) -> None:
        self.work = work
        self.source = fetch(work, self.package)
        self.configured = once(work / "configured" / self.package, self.configure)

    def configure(self, folder: Path) -> None:  # noqa: B027
        """Generates the headers and sources that all variants share, if there are any."""

    @abstractmethod
    def units(self) -> list[Unit]: ...

    @abstractmethod
    def test(self, built: list[Compiled], folder: Path) -> list[str]:
        """Raises Failure if a test fails. Returns a line for each test, which must equal the plain build's."""

    def support(self, units: Iterable[Unit]) -> list[Path]:
        return objects(compile_unit(self.work, unit, SUPPORT) for unit in units)


class Zlib(Project):
    package = "zlib"

    def unit(self, path: Path) -> Unit:
        return Unit(path, ("-DHAVE_UNISTD_H", f"-I{self.source}"))

    def units(self) -> list[Unit]:
        return [self.unit(path) for path in sorted(self.source.glob("*.c"))]

    def test(self, built: list[Compiled], folder: Path) -> list[str]:
        for name in ("example", "infcover", "minigzip"):
            driver = self.support([self.unit(self.source / f"test/{name}.c")])
            run("clang-22", *driver, *objects(built), "-o", folder / name)
        results = [run(folder / name, cwd=folder) for name in ("example", "infcover")]
        text = b"".join(unit.source.read_bytes() for unit in self.units())
        (folder / "text").write_bytes(text)
        for level in ("-1", "-6", "-9"):
            run(folder / "minigzip", level, "text", cwd=folder)
            results.append(run("cksum", "text.gz", cwd=folder))
            run(folder / "minigzip", "-d", "text.gz", cwd=folder)
            if (folder / "text").read_bytes() != text:
                raise Failure(f"minigzip {level} does not give its input back")
        return results


class Jpeg(Project):
    package = "libjpeg-turbo"

    def configure(self, folder: Path) -> None:
        # The assembly would replace the very loops that are of interest. TurboJPEG compiles the same files again.
        options = ["-DWITH_SIMD=0", "-DWITH_TURBOJPEG=0", "-DENABLE_SHARED=0", "-DFLOATTEST=no-fp-contract"]
        run(
            "cmake",
            "-GNinja",
            "-DCMAKE_C_COMPILER=clang-22",
            "-DCMAKE_EXPORT_COMPILE_COMMANDS=1",
            *options,
            self.source,
            cwd=folder,
        )

    @cached_property
    def places(self) -> dict[Path, Unit]:
        """Where CMake expects each object."""
        places = {}
        for entry in json.loads((self.configured / "compile_commands.json").read_text()):
            words = shlex.split(entry["command"])
            flags = ("-ffp-contract=off", *(word for word in words if word.startswith(("-D", "-I"))))
            places[self.configured / words[words.index("-o") + 1]] = Unit(Path(entry["file"]), flags)
        return places

    def units(self) -> list[Unit]:
        return list(dict.fromkeys(self.places.values()))

    def test(self, built: list[Compiled], folder: Path) -> list[str]:
        by_unit = {compiled.unit: compiled.object for compiled in built}
        for place, unit in self.places.items():
            place.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(by_unit[unit], place)
        for command in run("ninja", "-t", "commands", cwd=self.configured).splitlines():
            if " -c " not in command:
                run("sh", "-c", command, cwd=self.configured)
        return re.findall(r"Test +#\d+: (\S+) .*Passed", run("ctest", cwd=self.configured))


class Sqlite(Project):
    package = "sqlite3"
    GENERATED = ("sqlite3.h", "keywordhash.h", "parse.c", "opcodes.c")

    def configure(self, folder: Path) -> None:
        run(self.source / "configure", "CFLAGS=-O0", cwd=folder)
        run("make", *self.GENERATED, cwd=folder)

    def unit(self, path: Path) -> Unit:
        return Unit(path, ("-DNDEBUG", "-DSQLITE_CORE", f"-I{self.configured}", f"-I{self.source}/src"))

    def units(self) -> list[Unit]:
        """The core as separate files, without the extensions."""
        names = [Path(word).with_suffix(".c") for word in make_variable(self.source / "Makefile.in", "LIBOBJS0")]
        paths = [folder / name for name in names for folder in (self.source / "src", self.configured)]
        return [self.unit(path) for path in paths if path.exists()]

    def test(self, built: list[Compiled], folder: Path) -> list[str]:
        program = folder / "speedtest1"
        run(
            "clang-22",
            *self.support([self.unit(self.source / "test/speedtest1.c")]),
            *objects(built),
            "-lm",
            "-o",
            program,
        )
        results = []
        for name in ("main", "cte", "orm", "fp"):
            said = run(program, "--verify", "--size", "5", "--testset", name, f"{name}.db", cwd=folder)
            hashes = re.findall(r"Verification Hash: .*", said)
            if not hashes:
                raise Failure(f"speedtest1 printed no hash for {name}:\n{said}")
            results += hashes
        return results


class Gsl(Project):
    package = "gsl"
    TESTED = ("cblas", "linalg")
    MEASURED = ("cblas/d*.c", "linalg/*.c")
    NEEDED = ("blas", "block", "complex", "err", "ieee-utils", "matrix", "permutation", "rng", "sys", "test", "vector")

    def configure(self, folder: Path) -> None:
        run(self.source / "configure", "CFLAGS=-O0", "--disable-shared", "--disable-dependency-tracking", cwd=folder)
        run("make", "-C", "gsl", cwd=folder)

    def listed(self, parts: Iterable[str], variable: str) -> list[Unit]:
        flags = ("-DHAVE_CONFIG_H", f"-I{self.configured}", f"-I{self.source}")
        return [
            Unit(self.source / part / name, flags)
            for part in parts
            for name in dict.fromkeys(make_variable(self.source / part / "Makefile.am", variable))
            if name.endswith(".c")
        ]

    def units(self) -> list[Unit]:
        return [unit for unit in self.library() if any(map(unit.source.match, self.MEASURED))]

    def library(self) -> list[Unit]:
        return self.listed(self.TESTED + self.NEEDED, r"\w+_la_SOURCES")

    def test(self, built: list[Compiled], folder: Path) -> list[str]:
        measured = {compiled.unit for compiled in built}
        rest = self.support(unit for unit in self.library() if unit not in measured)
        run("ar", "qcs", folder / "gsl.a", *objects(built), *rest)
        for part in self.TESTED:
            run("clang-22", *self.support(self.listed([part], "test_SOURCES")), "gsl.a", "-lm", "-o", part, cwd=folder)
        return [run(folder / part, cwd=folder) for part in self.TESTED]


class Blas(Project):
    # The netlib-src crate has the same routines, but not their testers.
    package = "lapack"
    PRECISIONS = "dz"

    def units(self) -> list[Unit]:
        folder = self.source / "BLAS/SRC"
        names = make_variable(folder / "Makefile", rf"(?:[{self.PRECISIONS.upper()}]B(?:LAS\d|1AUX)|ALLBLAS)")
        return [Unit(path) for name in sorted(set(names)) for path in folder.glob(f"{Path(name).stem}.f*")]

    def test(self, built: list[Compiled], folder: Path) -> list[str]:
        # An archive, since the testers bring their own xerbla.
        run("ar", "qcs", folder / "blas.a", *objects(built))
        results = []
        for name in (f"{precision}blat{level}" for precision in self.PRECISIONS for level in "123"):
            tester = self.source / f"BLAS/TESTING/{name}.f"
            run("flang-22", *self.support([Unit(tester)]), "blas.a", "-o", name, cwd=folder)
            settings, summary = tester.with_suffix(".in"), folder / f"{name}.out"
            said = run(folder / name, cwd=folder, stdin=settings.read_text() if settings.exists() else "")
            said += summary.read_text() if summary.exists() else ""
            # The testers exit with 0 whatever they find.
            if "PASS" not in said or re.search("FAIL|FATAL|SUSPECT|ABANDONED", said):
                raise Failure(f"{name} in {folder}:\n{said}")
            results.append(said)
        return results


class Glm(Project):
    """A library of headers, so its tests are what is measured."""

    package = "glm"
    TESTS = ("core/core_func_matrix", "gtc/gtc_matrix_access", "gtx/gtx_matrix_factorisation", "perf/perf_matrix_mul")

    def units(self) -> list[Unit]:
        return [Unit(self.source / f"test/{name}.cpp", (f"-I{self.source}",)) for name in self.TESTS]

    def test(self, built: list[Compiled], folder: Path) -> list[str]:
        for compiled in built:
            run("clang++-22", compiled.object, "-o", folder / compiled.unit.source.stem)
            run(folder / compiled.unit.source.stem, cwd=folder)
        # They print times, so only their status counts.
        return [compiled.unit.name for compiled in built]


PROJECTS: dict[str, type[Project]] = {
    "zlib": Zlib,
    "glm": Glm,
    "jpeg": Jpeg,
    "blas": Blas,
    "gsl": Gsl,
    "sqlite": Sqlite,
}
