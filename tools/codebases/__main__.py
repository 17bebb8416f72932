"""Builds real code bases with and without polly-rs, runs their tests and prints tables. Exits with 1 on a fault."""

import argparse
import random
import shlex
import sys
from pathlib import Path

from ..cache import pin_plugin
from ..options import add_plugin, require_plugin
from ..paths import TARGET
from ..process import exit_with
from . import tables
from .build import PLUGIN_OPTIONS, Variant, count_instructions
from .measure import Comparison
from .projects import PROJECTS
from .tree import Tree

# valgrind is slow, so only small files are sampled: by size, since times would not give the same sample twice.
SAMPLED_SOURCE_BYTES = range(2000, 16000)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/codebases", description=__doc__)
    add = parser.add_argument
    add("--project", choices=PROJECTS, action="append", help="may be repeated (default: all)")
    add("--variant", choices=PLUGIN_OPTIONS, action="append", help="may be repeated (default: both)")
    add("--flags", type=shlex.split, default="-O3 -march=native", help="for both builds (default: %(default)s)")
    add("--trace", action="store_true", help="build and test once more, to count the functions whose new code runs")
    add("--work", type=Path, default=TARGET / "codebases", help="keeps sources and results (default: target/codebases)")
    add_plugin(parser)
    add("--instructions", type=int, default=0, metavar="N", help="count them for N small files of each project")
    add("--seed", type=int, default=0, help="picks those files (default: 0)")
    arguments = parser.parse_args()
    require_plugin(parser, arguments.plugin)
    return arguments


def sample_instructions(tree: Tree, variants: list[Variant], files: int, seed: int) -> dict[str, list[int]]:
    small = [unit for unit in tree.units(tree.project.measured) if unit.source.stat().st_size in SAMPLED_SOURCE_BYTES]
    random.Random(seed).shuffle(small)
    return {
        f"{tree.project.name}: `{unit.name}`": [count_instructions(tree.work, unit, variant) for variant in variants]
        for unit in small[:files]
    }


def main() -> int:
    arguments = parse_arguments()
    work = arguments.work.resolve()
    plain, plugin = Variant(tuple(arguments.flags)), pin_plugin(work, arguments.plugin)
    print(f"Plugin: SHA-256 {plugin.stem}\n")
    trees = {name: Tree(work, PROJECTS[name]) for name in arguments.project or PROJECTS}
    faulty = False
    for variant in arguments.variant or PLUGIN_OPTIONS:
        outcomes = {}
        for name, tree in trees.items():
            print(f"building {name}, variant {variant}", file=sys.stderr)
            outcomes[name] = Comparison(tree, plain, plain.with_plugin(plugin, variant)).measure(arguments.trace)
            for fault in outcomes[name].faults:
                print(f"FAULT in {name}, variant {variant}: {fault}", file=sys.stderr)
                faulty = True
        print(f"## Variant {variant}\n", tables.summary(outcomes), tables.verdicts(outcomes), sep="\n", flush=True)
    if arguments.instructions > 0:
        variants = [plain, plain.with_plugin(plugin, "polly"), plain.plus("-mllvm", "-polly")]
        counts: dict[str, list[int]] = {}
        for tree in trees.values():
            counts |= sample_instructions(tree, variants, arguments.instructions, arguments.seed)
        print("## Instructions\n", tables.instructions(counts), sep="\n")
    return int(faulty)


if __name__ == "__main__":
    exit_with("codebases", main)
