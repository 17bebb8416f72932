"""Times every branch of the unmodified reference BLAS, built with polly-rs, against OpenBLAS on one thread.

A branch is named by its character arguments in order: `dtrsm LUN` is left, upper, not transposed.
Exit status 1: a step failed, or a plugin's bits differ from the plain build's.
"""

import argparse
import shlex
from collections.abc import Collection

from .. import openblas
from ..cache import pin_plugin
from ..compilers import plugin_flags
from ..options import plugin_file, positive, require_plugin
from ..paths import PLUGIN
from ..process import exit_with
from . import cost, speed
from .build import WORK, Compiler, link_openblas, link_reference, reference_sources
from .routines import ROUTINES


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="scripts/blas", description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", help=f"any of {', '.join(ROUTINES)}, or a branch, as dtrsm:LUN (all)")
    add("--plugin", type=plugin_file, action="append", help="may be repeated (the release build)")
    add("--compile", action="store_true", help="measure time and text of the d and z files of levels 2 and 3")
    add("--size", type=positive, help="n for all routines (1000; zgemm 600; dgemv 2000)")
    add("--check-size", type=positive, default=301, help="n at which bits are compared with the plain build (301)")
    add("--runs", type=positive, help="runs of each build; the fastest counts (3; with --compile, 1)")
    add("--flags", default="-O3 -march=native", help="compiler flags, as --flags='-O2' (%(default)s)")
    add("--polly", default="", help="more options for each plugin, as --polly='-polly-run-dce'")
    return parser


def make_compilers(args: argparse.Namespace) -> list[Compiler]:
    """The plain one comes first."""
    flags, options = shlex.split(args.flags), ["-polly", *shlex.split(args.polly)]
    compilers = [Compiler("plain", tuple(flags))]
    for number, plugin in enumerate(args.plugin, 1):
        load = plugin_flags(pin_plugin(WORK, plugin), options)
        compilers.append(Compiler(f"plugin {number}", (*flags, *load)))
        print(f"plugin {number}: {plugin}")
    return compilers


def require_known(names: list[str], known: Collection[str], hint: str) -> None:
    if unknown := [name for name in names if name not in known]:
        raise argparse.ArgumentTypeError(f"{unknown[0]!r} is not one of {hint}")


def time_compiles(args: argparse.Namespace) -> int:
    files = cost.measured_files(reference_sources())
    require_known(args.names, files, ", ".join(files))
    cost.report([files[name] for name in args.names or files], make_compilers(args), args.runs or 1)
    return 0


def time_branches(args: argparse.Namespace) -> int:
    every = {
        f"{name}:{branch}": speed.Case(routine, branch, args.size or routine.usual_size)
        for name, routine in ROUTINES.items()
        for branch in routine.branches()
    }
    require_known(args.names, [*ROUTINES, *every], f"{', '.join(ROUTINES)} or their branches, such as dtrsm:LUN")
    cases = [case for key, case in every.items() if {key, case.routine.name} & set(args.names or ROUTINES)]
    print(f"OpenBLAS kernels: {openblas.configure()}")
    names = sorted({case.routine.name for case in cases})
    built = {compiler.label: link_reference(compiler, names) for compiler in make_compilers(args)}
    for label, program in built.items():
        print(f"to profile {label}: {program} {cases[0].name} {cases[0].size} SECONDS")
    print()
    programs = speed.Programs(built.pop("plain"), link_openblas(), built)
    return 0 if speed.report(cases, programs, args.runs or 3, args.check_size) else 1


def main() -> int:
    parser = make_parser()
    args = parser.parse_args()
    args.plugin = args.plugin or [require_plugin(parser, PLUGIN)]
    try:
        return time_compiles(args) if args.compile else time_branches(args)
    except argparse.ArgumentTypeError as error:
        parser.error(str(error))


if __name__ == "__main__":
    exit_with("blas", main)
