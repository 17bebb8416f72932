"""Builds real code bases with and without polly-rs, runs their tests and prints tables. Exits with 1 on a fault."""

import argparse
import random
import sys
from pathlib import Path

from ..cache import digest
from ..options import add_plugin, require_plugin
from ..paths import TARGET
from ..process import exit_with
from . import tables
from .build import CPP_POLLY, PLAIN, Variant, count_instructions, plugin_variants
from .measure import measure
from .projects import PROJECTS, Project

# valgrind is slow, so only small files are sampled: by size, since times would not give the same sample twice.
SAMPLED_SOURCE_BYTES = range(2000, 16000)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/codebases", description=__doc__)
    add = parser.add_argument
    add("--project", choices=PROJECTS, action="append", help="may be repeated (default: all)")
    add("--variant", choices=("kernel", "polly"), action="append", help="may be repeated (default: both)")
    add("--work", type=Path, default=TARGET / "codebases", help="keeps sources and results (default: target/codebases)")
    add_plugin(parser)
    add("--instructions", type=int, default=0, metavar="N", help="count them for N small files of each project")
    add("--seed", type=int, default=0, help="picks those files (default: 0)")
    arguments = parser.parse_args()
    require_plugin(parser, arguments.plugin)
    return arguments


def sample_instructions(project: Project, ours: Variant, files: int, seed: int) -> dict[str, list[int]]:
    small = [unit for unit in project.units() if unit.source.stat().st_size in SAMPLED_SOURCE_BYTES]
    random.Random(seed).shuffle(small)
    return {
        f"`{unit.name}`": [count_instructions(project.work, unit, variant) for variant in (PLAIN, ours, CPP_POLLY)]
        for unit in small[:files]
    }


def main() -> int:
    arguments = parse_arguments()
    work = arguments.work.resolve()
    variants = plugin_variants(work, arguments.plugin)
    print(f"Plugin: SHA-256 {digest(arguments.plugin.read_bytes())}\n")
    projects = {name: PROJECTS[name](work) for name in arguments.project or PROJECTS}
    faulty = False
    for variant in (variants[name] for name in arguments.variant or variants):
        outcomes = {}
        for name, project in projects.items():
            print(f"building {name}, variant {variant.name}", file=sys.stderr)
            outcomes[name] = measure(project, variant)
            for fault in outcomes[name].faults:
                print(f"FAULT in {name}, variant {variant.name}: {fault}", file=sys.stderr)
                faulty = True
        print(f"## Variant {variant.name}\n")
        print(tables.loops(outcomes), tables.times(outcomes), tables.reasons(outcomes), sep="\n", flush=True)
    if arguments.instructions > 0:
        counts: dict[str, list[int]] = {}
        for project in projects.values():
            counts |= sample_instructions(project, variants["polly"], arguments.instructions, arguments.seed)
        print("## Instructions\n", tables.instructions(counts), sep="\n")
    return int(faulty)


if __name__ == "__main__":
    exit_with("codebases", main)
