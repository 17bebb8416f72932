"""Time the kernels and workloads: plain, with C++ Polly, GCC, Intel's compiler, OpenBLAS and polly-rs.

Exit status 1: a plain or polly-rs build failed or crashed, or their outputs differ.
"""

import argparse
import json
import platform
import shutil
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from fnmatch import fnmatch
from pathlib import Path

from .. import cpu, openblas
from ..cache import pin_plugin
from ..compilers import COMPILERS
from ..options import add_plugin, plugin_file, require_plugin
from ..paths import BENCH
from ..process import Failure, exit_with
from ..programs import run_program, same_bytes
from . import report
from .build import BASELINE, OPENBLAS, OURS, PLAIN, POLLY, VARIANTS, WORK, Binary, build, command, version
from .report import Result

SIZES = ("small", "usual", "large")


def add_options(parser: argparse.ArgumentParser) -> None:
    def listed(name: str, choices: tuple[str, ...], default: str) -> None:
        def parse(text: str) -> list[str]:
            words = choices if text == "all" else text.split(",")
            if unknown := set(words) - set(choices):
                raise argparse.ArgumentTypeError(f"{min(unknown)!r} is not one of {', '.join(choices)}")
            return [choice for choice in choices if choice in words]

        parser.add_argument(name, type=parse, default=default, help=f"any of {','.join(choices)}, or all ({default})")

    add = parser.add_argument
    add("names", nargs="*", help="programs such as gemm, gemm.c or 'jacobi*', or a folder of bench/ (all)")
    listed("--sizes", SIZES, "usual")
    listed("--variants", tuple(variant for variant in VARIANTS if variant != BASELINE), "all")
    add("--runs", type=int, default=1, help="runs of each build; the fastest counts (1)")
    add("--flags", default="-O3 -march=native", help="compiler flags, as --flags='-O2' (%(default)s)")
    add("--polly", default="", help="more options for polly-rs, as --polly='-polly-parallel'")
    add_plugin(parser)
    add("--baseline", type=plugin_file, metavar="PLUGIN", help="another build of polly-rs, to time side by side")
    add("--skip-large-plain", action="store_true", help="at large, check outputs against the baseline, not plain")
    add("--compile-limit", type=float, default=20, help="seconds for a build by a rival (20)")
    add("--jobs", type=int, default=1, help="builds at a time; programs always run one by one (1)")
    add("--reuse-times", action="store_true", help="run only polly-rs where the others' times are cached")
    add("--output", type=Path, default=WORK, help="folder for results.json, .md and .svg (target/bench)")


def matches(source: Path, name: str) -> bool:
    return any(fnmatch(text, name) for text in (source.name, source.stem, source.parent.name))


def build_all(sources: list[Path], scratch: Path, args: argparse.Namespace) -> dict[Path, dict[str, Binary]]:
    binaries: dict[Path, dict[str, Binary]] = {source: {} for source in sources}
    pool = ThreadPoolExecutor(args.jobs)
    try:
        jobs = {
            (source, variant): pool.submit(build, source, variant, words, scratch, args.compile_limit)
            for source in sources
            for variant in VARIANTS
            if variant in (PLAIN, *args.variants) and (words := command(source, variant, args))
        }
        for number, ((source, variant), job) in enumerate(jobs.items(), 1):
            binaries[source][variant] = binary = job.result()
            outcome = binary.build.error or f"{binary.build.compile_s:.2f} s"
            print(f"[build {number}/{len(jobs)}] {source.name} {variant}: {outcome}", file=sys.stderr)
    finally:
        pool.shutdown(cancel_futures=True)
    return binaries


def run(binary: Binary, result: Result, variant: str, reuse: bool) -> str:
    """Records the time in `result` and returns the output."""
    record, timing = binary.path.with_name(f"run-{result.size}.json"), result.builds[variant]
    if reuse and record.exists():
        timing.run_s, timing.flops, printed = json.loads(record.read_text())
    else:
        printed = run_program([str(binary.path), result.size], timing)
        record.write_text(json.dumps([timing.run_s, timing.flops, printed]))
    return str(printed)


def measure(source: Path, size: str, binaries: dict[str, Binary], args: argparse.Namespace) -> Result:
    # The keep-* workloads offer nothing to gain, so they get their own mean.
    group = "keep" if source.name.startswith("keep-") else source.parent.name
    result = Result(source.name, group, size, {name: replace(binary.build) for name, binary in binaries.items()})
    plain = result.builds[PLAIN]
    reference = BASELINE if args.skip_large_plain and size == "large" else PLAIN
    # A released plugin may fuse Fortran's multiply-adds otherwise than the plain build does.
    must_agree = (reference,) if reference == BASELINE and source.suffix == ".f90" else (reference, OURS)
    for variant in (POLLY, BASELINE, OURS):
        if (made := result.builds.get(variant)) and not made.error and not plain.error:
            result.added_compile_s[variant] = made.compile_s - plain.compile_s
            made.unchanged = reference == PLAIN and same_bytes(binaries[PLAIN].path, binaries[variant].path)
    if reference != PLAIN and not plain.error:
        del result.builds[PLAIN]
    expected = None
    # Variants take turns within a round, so that a noisy minute hits all alike.
    for _ in range(args.runs):
        for variant, timing in sorted(result.builds.items(), key=lambda item: item[0] != reference):
            if timing.error:
                continue
            if timing.unchanged:
                timing.run_s, timing.flops = plain.run_s, plain.flops
                continue
            try:
                printed = run(binaries[variant], result, variant, args.reuse_times and variant != OURS)
                if variant == reference and expected is None:
                    expected = printed
                if expected is not None and printed != expected and variant not in result.differs:
                    result.differs.append(variant)
                    if variant in must_agree:
                        raise Failure("DIFFERENT OUTPUT")
            except Failure as failure:
                timing.error, timing.run_s = str(failure), None
    return result


def describe_setup(args: argparse.Namespace) -> dict[str, str]:
    """Also configures OpenBLAS, or drops it from the variants."""
    setup = {
        "CPU": cpu.model() or platform.machine(),
        "Compiler": version(COMPILERS[".c"]).partition("\n")[0],
        "Flags": args.flags,
        "polly-rs options": args.polly,
        "Baseline": f"SHA-256 {args.baseline.stem}" if args.baseline else "",
        "Runs": f"best of {args.runs}" + (", with cached times for the other variants" if args.reuse_times else ""),
        "Compile limit": f"{args.compile_limit:g} s",
    }
    if OPENBLAS in args.variants:
        try:
            setup["OpenBLAS kernels"] = openblas.configure()
        except Failure as failure:
            print(f"skipping OpenBLAS: {failure}", file=sys.stderr)
            args.variants.remove(OPENBLAS)
    return setup


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    add_options(parser)
    args = parser.parse_args()
    if min(args.runs, args.jobs, args.compile_limit) <= 0:
        parser.error("--runs, --jobs and --compile-limit must be positive")
    if OURS in args.variants:
        args.plugin = require_plugin(parser, args.plugin)
    if args.skip_large_plain and not args.baseline:
        parser.error("--skip-large-plain needs --baseline, whose output takes the place of the plain build's")
    if args.baseline:
        args.baseline = pin_plugin(WORK, args.baseline)
        args.variants.append(BASELINE)
    if missing := [compiler for compiler in COMPILERS.values() if not shutil.which(compiler)]:
        parser.error(f"{missing[0]} is not installed: run scripts/setup")
    known = [file for file in sorted(BENCH.glob("*/*")) if file.suffix in COMPILERS and file.parent.name != "sizes"]
    for name in args.names:
        if not any(matches(source, name) for source in known):
            parser.error(f"no program matches {name!r}")
    chosen = [source for source in known if any(matches(source, name) for name in args.names or ["*"])]
    # A workload has one size, which counts as usual.
    cases = [(s, size) for s in chosen for size in args.sizes if size == "usual" or s.parent.name == "kernels"]
    if not cases:
        parser.error("only the kernels have other sizes than the usual one")

    setup = describe_setup(args)
    results: list[Result] = []
    with tempfile.TemporaryDirectory() as scratch:
        binaries = build_all(list(dict(cases)), Path(scratch), args)
        for number, (source, size) in enumerate(cases, 1):
            results.append(result := measure(source, size, binaries[source], args))
            cells = " | ".join(f"{variant} {result.cell(variant)}" for variant in result.builds)
            if ratio := result.speedup(OURS, BASELINE):
                cells += f" | over baseline {ratio:.2f}x"
            print(f"[{number}/{len(cases)}] {result.title:36} {cells}", flush=True)
            report.write(args.output, setup, results)  # An interrupted run keeps what it has.
    failed = sum(result.failed for result in results)
    print("", report.summary(results), f"wrote {args.output / 'results.md'}, .json and .svg", sep="\n")
    print(f"{len(results) - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    exit_with("bench", main)
