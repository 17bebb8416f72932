"""Time the 151 loops of TSVC 2 with and without the plugin, and compare their checksums.

Exit status 1: a build failed, or a checksum differs.
"""

import argparse
import shlex
from pathlib import Path
from statistics import geometric_mean

from .compilers import COMPILERS, plugin_flags
from .options import add_plugin, positive, require_plugin
from .paths import TARGET
from .process import exit_with, output, run
from .table import table

REPOSITORY = "https://github.com/UoB-HPC/TSVC_2"
COMMIT = "badf9adb2974867ac0937718d85a44dec6dec95a"
WORK = TARGET / "tsvc"
# A loop that takes less is not run at all at this number of repeats, or has been deleted by the compiler.
LEAST_S = 1e-4
Results = dict[str, tuple[float, str]]


def fetch(repository: str, repeats: int) -> Path:
    """Only the number of repeats and the digits that are printed are changed."""
    checkout = WORK / "source"
    if not checkout.exists():
        run("git", "clone", "--quiet", repository, checkout)
    run("git", "checkout", "--quiet", "--force", COMMIT, cwd=checkout)
    edits = {"common.h": ("iterations 100000", f"iterations {repeats}"), "tsvc.c": ("%10.3f\\t%f", "%f\\t%a")}
    for name, (old, new) in edits.items():
        file = checkout / "src" / name
        file.write_text(file.read_text().replace(old, new))
    return checkout / "src"


def build(source: Path, name: str, flags: list[str], ours: list[str]) -> Path:
    """The suite keeps its set-up and its checksums out of the optimizer's sight."""
    run(COMPILERS[".c"], *flags, *ours, "-c", source / "tsvc.c", "-o", WORK / f"{name}.o")
    run(COMPILERS[".c"], "-O1", WORK / f"{name}.o", source / "common.c", source / "dummy.c", "-lm", "-o", WORK / name)
    return WORK / name


def measure(program: Path, best: Results) -> None:
    for name, seconds, checksum in (line.split() for line in output(program).splitlines()[1:]):
        best[name] = (min(float(seconds), best.get(name, (float("inf"), ""))[0]), checksum)


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/tsvc", description=__doc__)
    add_plugin(parser)
    add = parser.add_argument
    add("--flags", default="-O3 -march=native", help="compiler flags, as --flags='-O2' (%(default)s)")
    add("--polly", default="", help="more options for polly-rs, as --polly='-polly-lanes=never'")
    add("--repeats", type=positive, default=512, help="in place of the suite's 100000 (%(default)s)")
    add("--runs", type=positive, default=3, help="alternating runs; each loop's fastest counts (%(default)s)")
    add("--repository", default=REPOSITORY, help="where to clone the suite from (%(default)s)")
    args = parser.parse_args()
    ours = plugin_flags(require_plugin(parser, args.plugin), ["-polly", *shlex.split(args.polly)])
    source, flags = fetch(args.repository, args.repeats), shlex.split(args.flags)
    plain: Results = {}
    subject: Results = {}
    programs = [(build(source, "plain", flags, []), plain), (build(source, "polly-rs", flags, ours), subject)]
    for program, best in programs * args.runs:
        measure(program, best)
    ratios = {
        name: plain[name][0] / subject[name][0] for name in plain if min(plain[name][0], subject[name][0]) > LEAST_S
    }
    differing = [name for name in plain if plain[name][1] != subject[name][1]]
    rows = [[name, f"{plain[name][0]:.4f} s", f"{ratio:.2f}x"] for name, ratio in ratios.items()]
    print(table(["Loop", "Plain", "polly-rs"], rows))
    gaining = sum(ratio >= 1.2 for ratio in ratios.values())
    print(
        f"geometric mean {geometric_mean(ratios.values()):.2f}x over {len(ratios)} loops; {gaining} gain 1.2x or more"
    )
    print(f"OTHER BITS: {' '.join(differing)}" if differing else f"all {len(plain)} checksums agree")
    return int(bool(differing))


if __name__ == "__main__":
    exit_with("tsvc", main)
