"""Build one-file programs with and without the plugin, run them, and compare.

A program prints its results on stdout and, if it is timed, `seconds <t>` on stderr.
Its first lines may hold `FLAGS: <compiler flags>` and `POLLY: <plugin options>`.
Exit status 1: some program failed to build, crashed or printed something else.
"""

import argparse
import json
import math
import shlex
import tempfile
from dataclasses import asdict, dataclass, field
from pathlib import Path

from .compilers import COMPILERS, mllvm, plugin_flags
from .options import positive, require_plugin
from .paths import PLUGIN
from .process import Failure, exit_with
from .programs import Build, compile_program, directive, run_program, same_bytes


@dataclass
class Row:
    name: str
    builds: dict[str, Build] = field(default_factory=dict)

    def speedup(self, variant: str) -> float | None:
        plain, other = self.builds["plain"].run_s, self.builds[variant].run_s
        return plain / other if plain and other else None


def measure(source: Path, args: argparse.Namespace) -> Row:
    polly = ["-polly", *directive(source, "POLLY"), *shlex.split(args.polly)]
    variants: dict[str, list[str]] = {"plain": []}
    if args.plugin != "none":
        variants["plugin"] = [*plugin_flags(args.plugin, polly), "-Rpass=polly"]
    if args.peer is not None:
        variants["peer"] = mllvm(["-polly", *directive(source, "POLLY"), *shlex.split(args.peer)])
    base = [COMPILERS[source.suffix], *shlex.split(args.flags), *directive(source, "FLAGS"), str(source.resolve())]
    row = Row(source.name, {variant: Build() for variant in variants})
    expected = None
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        # Variants take turns within a round, so that a noisy minute hits all alike.
        for round_number in range(args.runs):
            for variant, build in row.builds.items():
                if build.error:
                    continue
                try:
                    if round_number == 0:
                        compile_program([*base, *variants[variant], "-lm", "-o", variant], folder, build)
                        build.unchanged = variant != "plain" and same_bytes(folder / "plain", folder / variant)
                    if build.unchanged:  # Timing it again would only measure noise.
                        build.run_s = row.builds["plain"].run_s
                        continue
                    printed = run_program([*shlex.split(args.emulator), str(folder / variant), *args.argument], build)
                    expected = printed if expected is None else expected
                    if printed != expected:
                        raise Failure("DIFFERENT OUTPUT")
                except Failure as failure:
                    build.error, build.run_s = str(failure), None
    return row


def describe(row: Row) -> str:
    plain = row.builds["plain"]
    cells = [f"{row.name:44}", plain.error or (f"{plain.run_s:6.3f} s" if plain.run_s else "")]
    for variant, build in list(row.builds.items())[1:]:
        speedup = row.speedup(variant)
        result = build.error or ("unchanged" if build.unchanged else f"{speedup:6.2f}x" if speedup else "same output")
        cells.append(f"| {variant} {result}, build {build.compile_s - plain.compile_s:+.2f} s")
        if variant == "plugin":
            cells.append(f"{build.remarks} remarks")
    return " ".join(cells)


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="scripts/compare", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("paths", nargs="+", type=Path, help="programs, or folders of them")
    parser.add_argument("--plugin", default=PLUGIN, help="the plugin, or 'none'")
    parser.add_argument("--flags", default="-O3 -march=native", help="compiler flags, as --flags='-O2 -g'")
    parser.add_argument("--polly", default="", help="more plugin options, as --polly='-polly-run-dce'")
    parser.add_argument("--peer", nargs="?", const="", help="also the compiler's own C++ Polly, with these options")
    parser.add_argument("--emulator", default="", help="runs the programs, as --emulator=qemu-aarch64")
    parser.add_argument("--argument", action="append", default=[], help="for the programs, as --argument=small")
    parser.add_argument("--runs", type=positive, default=1, help="runs of each build; the fastest counts")
    parser.add_argument("--json", type=Path, help="write every figure here")
    args = parser.parse_args()
    if args.plugin != "none":
        args.plugin = require_plugin(parser, Path(args.plugin))

    found = (file for path in args.paths for file in (sorted(path.iterdir()) if path.is_dir() else [path]))
    rows = []
    for source in (file for file in found if file.suffix in COMPILERS):
        rows.append(measure(source, args))
        print(describe(rows[-1]), flush=True)
    if not rows:
        parser.error("no programs found")
    if args.json:
        args.json.write_text(json.dumps([asdict(row) for row in rows], indent=1))
    for variant in list(rows[0].builds)[1:]:
        if ratios := [ratio for row in rows if (ratio := row.speedup(variant))]:
            geomean = math.prod(ratios) ** (1 / len(ratios))
            print(f"{variant}: geomean {geomean:.2f}x, worst {min(ratios):.2f}x over {len(ratios)} programs")
    failed = sum(any(build.error for name, build in row.builds.items() if name != "peer") for row in rows)
    print(f"{len(rows) - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    exit_with("compare", main)
