"""Time the nests of bench/sizes/sweep.c at every shape with and without the plugin, and list those that lose.

Exit status 1: a build failed, or a checksum differs.
"""

import argparse
import shlex
from pathlib import Path
from statistics import geometric_mean

from ..compilers import COMPILERS, plugin_flags
from ..options import add_plugin, positive, require_plugin
from ..paths import BENCH, TARGET
from ..process import Failure, execute, exit_with, run
from ..table import table
from . import generate

WORK = TARGET / "sweep"
LEAST_RATIO = 0.95
# A call that is shorter than the first of these may lose the second.
SHORT_S, ALLOWED_S = 50e-9, 2e-9
# Each makes the plugin take another of its candidates.
ALTERNATIVES = [
    "-polly-lanes=never",
    "-polly-lanes=always",
    "-polly-specialize=0",
    "-polly-register-tiling=0",
    "-polly-tiling=0",
    "-polly-process-unprofitable",
]
Times = dict[tuple[str, str], float]


def build(source: Path, name: str, flags: list[str]) -> Path:
    run(COMPILERS[".c"], "-w", *flags, source, "-o", WORK / name)
    return WORK / name


def measure(program: Path, nest: list[str], best: Times) -> str:
    done = execute([program, *nest]).checked()
    for name, shape, seconds in map(str.split, done.stderr.splitlines()):
        best[name, shape] = min(float(seconds), best.get((name, shape), float("inf")))
    return done.stdout


def loses(plain: float, subject: float) -> bool:
    return plain / subject < LEAST_RATIO and not (plain < SHORT_S and subject - plain <= ALLOWED_S)


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/sweep", description=__doc__)
    add_plugin(parser)
    add = parser.add_argument
    add("nests", nargs="*", help="names of nests, such as matvec (all)")
    add("--flags", default="-O3 -march=native", help="compiler flags, as --flags='-O2' (%(default)s)")
    add("--polly", default="", help="more options for polly-rs, as --polly='-polly-lanes=never'")
    add("--runs", type=positive, default=2, help="alternating runs; each shape's fastest counts (%(default)s)")
    add("--all", action="store_true", help="list every shape, not only those that lose")
    add("--random", type=positive, metavar="COUNT", help="time this many generated nests instead, at three shapes each")
    add("--seed", type=int, default=0, help="the first of those; one alone is a small program that shows a loss (0)")
    add("--alternatives", action="store_true", help="also time other candidates, and compare ours with the best")
    args = parser.parse_args()
    if args.random and args.nests:
        parser.error("generated nests are chosen by --seed, not by name")
    WORK.mkdir(parents=True, exist_ok=True)
    source = WORK / "random.c" if args.random else BENCH / "sizes/sweep.c"
    if args.random:
        source.write_text(generate.program(args.seed, args.random))
    flags = shlex.split(args.flags)
    ours = plugin_flags(require_plugin(parser, args.plugin), ["-polly", *shlex.split(args.polly)])
    builds = {"plain": flags, "polly-rs": [*flags, *ours]}
    builds |= {f"other{option}": [*flags, *ours, "-mllvm", option] for option in ALTERNATIVES * args.alternatives}
    times: dict[Path, Times] = {build(source, name, own): {} for name, own in builds.items()}
    for nest in ([[name] for name in args.nests] or [[]]) * args.runs:
        if len({measure(program, nest, best) for program, best in times.items()}) > 1:
            raise Failure("the checksums differ")
    plain, subject, *_ = times.values()
    if unknown := set(args.nests) - {name for name, _ in plain}:
        parser.error(f"there is no nest {min(unknown)!r}")
    ratios = {case: plain[case] / subject[case] for case in plain}
    losses = [case for case in plain if loses(plain[case], subject[case])]
    rows = []
    for nest_name in dict.fromkeys(name for name, _ in plain):
        own = [ratio for (name, _), ratio in ratios.items() if name == nest_name]
        listed = [f"{case[1]} {ratios[case]:.2f}" for case in (plain if args.all else losses) if case[0] == nest_name]
        if listed or not args.random:
            rows.append([nest_name, f"{geometric_mean(own):.2f}x", ", ".join(listed)])
    print(table(["Nest", "Geometric mean", "Shapes" if args.all else f"Shapes under {LEAST_RATIO}x"], rows))
    mean, worst = geometric_mean(ratios.values()), min((ratios[case] for case in losses), default=1)
    print(f"geometric mean {mean:.2f}x; {len(losses)} of {len(ratios)} shapes lose, the worst at {worst:.2f}x")
    if args.alternatives:
        behind = geometric_mean(subject[case] / min(each[case] for each in times.values()) for case in plain)
        print(f"ours takes {behind - 1:.0%} longer than the best of {len(times)} builds for each shape")
    return 0


if __name__ == "__main__":
    exit_with("sweep", main)
