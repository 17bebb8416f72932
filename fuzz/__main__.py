"""Compile random loop nests with and without the plugin, and compare every bit that they compute."""

import argparse
import os
import shlex
import shutil
import sys
import tempfile
import textwrap
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from .generate import Program, generate
from .report import Tally
from .shrink import shrink
from .trial import Fault, Outcome, Setup, build_harness, save, trial

TARGET = Path(__file__).resolve().parent.parent / os.environ.get("CARGO_TARGET_DIR", "target")


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def share(text: str) -> float:
    if not 0 <= float(text) <= 1:
        raise argparse.ArgumentTypeError("must be between 0 and 1")
    return float(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 -m fuzz", description=__doc__)
    add = parser.add_argument
    add("--seed", type=int, default=0, help="the first program's seed; the others count up (default 0)")
    add("--count", type=positive, default=60, help="programs (default 60)")
    add("--kernels", type=positive, default=6, help="kernels in each program (default 6)")
    add("--jobs", type=positive, default=len(os.sched_getaffinity(0)), help="programs at a time (default: all cores)")
    add("--plugin", type=Path, default=TARGET / "release/libpolly_rs.so")
    add("--polly", default="", help="more plugin options, as --polly='-polly-parallel'")
    add("--flags", default="", help="more compiler flags for the plugin build only, as --flags='-lgomp'")
    add("--output", type=Path, default=TARGET / "fuzz", help="where faults are saved (default target/fuzz)")
    add("--min-transformed", type=share, default=0, metavar="SHARE", help="fail if fewer kernels are transformed")
    add("--min-optimized", type=share, default=0, metavar="SHARE", help="fail if fewer run their optimized path")
    add("--shrink", type=int, default=3, metavar="N", help="shrink the first N faults (default 3)")
    add("--shrink-seconds", type=float, default=60, metavar="S", help="time for shrinking each (default 60)")
    add("--self-check", action="store_true", help="test the generator instead: compare with -O0 under sanitizers")
    args = parser.parse_args()
    if not args.self_check and not args.plugin.is_file():
        parser.error(f"no plugin at {args.plugin}: run `cargo build --release`")
    return args


def try_program(program: Program, setup: Setup) -> Outcome:
    with tempfile.TemporaryDirectory(dir=setup.harness.parent) as folder:
        return trial(program, setup, Path(folder))


def try_seed(seed: int, kernels: int, options: list[str], setup: Setup) -> tuple[Program, Outcome]:
    program = generate(seed, kernels)
    program = Program(program.kernels, program.flags, tuple(dict.fromkeys([*program.options, *options])))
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
    print(f"seed {seed}: {fault.kind}; see {folder / 'kernels.c'}, run {folder / 'reproduce'}")
    print(textwrap.indent(faults[program].detail, "    "), flush=True)


def campaign(args: argparse.Namespace, setup: Setup) -> Tally:
    tally = Tally()
    seeds = range(args.seed, args.seed + args.count)
    work = partial(try_seed, kernels=args.kernels, options=shlex.split(args.polly), setup=setup)
    pool = ProcessPoolExecutor(args.jobs)
    try:
        for seed, (program, outcome) in zip(seeds, pool.map(work, seeds), strict=True):
            tally.add(program, outcome)
            if outcome.fault:
                seconds = args.shrink_seconds if tally.faulty <= args.shrink else 0
                report_fault(seed, program, outcome.fault, setup, seconds)
    finally:
        pool.shutdown(cancel_futures=True)
    return tally


def main() -> int:
    args = parse_arguments()
    with tempfile.TemporaryDirectory() as scratch:
        plugin = None if args.self_check else args.plugin.resolve()
        setup = Setup(plugin, tuple(shlex.split(args.flags)), args.output, Path(scratch) / "harness.o")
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
    sys.exit(main())
