"""Compile random loop nests with and without the plugin, and compare every bit that they compute."""

import argparse
import shlex
import shutil
import tempfile
import textwrap
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

from ..cache import digest
from ..options import positive, require_plugin
from ..process import exit_with
from .arguments import add_common, share
from .commands import Setup, build_harness
from .faults import ADDED_LIMIT_S, SLOW, Fault
from .generate import Program, generate
from .report import Tally
from .shrink import shrink
from .sources import source_name
from .trial import Outcome, save, trial


def parse_arguments() -> argparse.Namespace:
    others = "`scripts/fuzz chains`, `csmith` and `llvm-stress` run other generators; each has its --help."
    parser = argparse.ArgumentParser(prog="scripts/fuzz", description=__doc__, epilog=others)
    add_common(parser, count=60, output="fuzz")
    add = parser.add_argument
    add("--seconds", type=float, default=float("inf"), metavar="S", help="start no program after this time")
    add("--totals", type=Path, metavar="FILE", help="add to the totals in this file, and go on after its seeds")
    add("--kernels", type=positive, default=6, help="kernels in each program (default 6)")
    add("--polly", default="", help="more plugin options, as --polly='-polly-parallel'")
    add("--flags", default="", help="more compiler flags for the plugin build only, as --flags='-fno-vectorize'")
    add("--min-transformed", type=share, default=0, metavar="SHARE", help="fail if fewer kernels are transformed")
    add("--min-optimized", type=share, default=0, metavar="SHARE", help="fail if fewer run their optimized path")
    add("--slow", type=float, default=ADDED_LIMIT_S, metavar="S", help="seconds that a kernel may add (default 2)")
    add("--shrink", type=int, default=3, metavar="N", help="shrink the first N faults (default 3)")
    add("--shrink-seconds", type=float, default=60, metavar="S", help="time for shrinking each (default 60)")
    add("--self-check", action="store_true", help="test the generator instead: compare with -O0 under sanitizers")
    args = parser.parse_args()
    if not args.self_check:
        require_plugin(parser, args.plugin)
    try:
        args.tally = Tally.load(args.totals) if args.totals and args.totals.exists() else Tally()
    except (OSError, ValueError, KeyError, TypeError):
        parser.error(f"{args.totals} does not hold the totals of an earlier run")
    return args


def try_program(program: Program, setup: Setup) -> Outcome:
    with tempfile.TemporaryDirectory(dir=setup.harness.parent) as folder:
        return trial(program, setup, Path(folder))


def try_seed(seed: int, kernels: int, options: list[str], setup: Setup, end: float) -> tuple[Program, Outcome] | None:
    if time.monotonic() > end:
        return None
    program = generate(seed, kernels)
    program = replace(program, options=tuple(dict.fromkeys([*program.options, *options])))
    return program, try_program(program, setup)


def report_fault(seed: int, program: Program, fault: Fault, setup: Setup, shrink_seconds: float) -> None:
    folder = setup.output / f"seed-{seed}"
    shutil.rmtree(folder, ignore_errors=True)
    save(program, setup, folder / "original", fault)
    faults = {program: fault}

    def still_fails(candidate: Program) -> bool:
        found = try_program(candidate, setup).fault
        if found is None or found.kind != fault.kind:
            return False
        faults[candidate] = found
        return True

    program = shrink(program, still_fails, shrink_seconds)
    save(program, setup, folder, faults[program])
    print(f"seed {seed}: {fault.kind}; see {folder / source_name(program)}, run {folder / 'reproduce'}")
    print(textwrap.indent(faults[program].detail, "    "), flush=True)


def campaign(args: argparse.Namespace, setup: Setup) -> Tally:
    tally: Tally = args.tally
    seeds = range(args.seed + tally.programs, args.seed + tally.programs + args.count)
    plugin = digest(setup.plugin.read_bytes()) if setup.plugin else "none"
    end = time.monotonic() + args.seconds
    work = partial(try_seed, kernels=args.kernels, options=shlex.split(args.polly), setup=setup, end=end)
    to_shrink = args.shrink
    pool = ProcessPoolExecutor(args.jobs)
    try:
        # A worker would go on while a fault is shrunk, and make two jobs of one.
        results = pool.map(work, seeds) if args.jobs > 1 else map(work, seeds)
        for seed, result in zip(seeds, results, strict=True):
            if result is None:
                break
            program, outcome = result
            tally.add(program, outcome, plugin)
            if args.totals:
                tally.save(args.totals)
            if outcome.fault:
                # A slow compile would shrink to one that is just over the limit.
                shrinks = to_shrink > 0 and outcome.fault.kind != SLOW
                to_shrink -= shrinks
                report_fault(seed, outcome.culprit or program, outcome.fault, setup, args.shrink_seconds * shrinks)
    finally:
        pool.shutdown(cancel_futures=True)
    return tally


def main() -> int:
    args = parse_arguments()
    with tempfile.TemporaryDirectory() as scratch:
        plugin = None if args.self_check else args.plugin.resolve()
        setup = Setup(plugin, tuple(shlex.split(args.flags)), args.output, Path(scratch) / "harness.o", args.slow)
        build_harness(setup)
        tally = campaign(args, setup)
    if not args.self_check:
        print("\n".join(tally.coverage()))
    floors = (
        ("transformed", tally.transformed_share, args.min_transformed),
        ("optimized", tally.optimized_share, args.min_optimized),
    )
    misses = [f"too few kernels {what}: {got:.0%}, below {floor:.0%}" for what, got, floor in floors if got < floor]
    print("\n".join([*misses, f"programs: {tally.programs - tally.faulty} agree, {tally.faulty} faulty"]))
    return 1 if tally.faulty or misses else 0


if __name__ == "__main__":
    exit_with("fuzz", main)
