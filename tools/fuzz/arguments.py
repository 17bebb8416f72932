"""The command-line options that all the fuzzers have."""

import argparse
import os
from pathlib import Path

from ..options import add_plugin, positive
from ..paths import TARGET


def share(text: str) -> float:
    if not 0 <= float(text) <= 1:
        raise argparse.ArgumentTypeError("must be between 0 and 1")
    return float(text)


def add_common(parser: argparse.ArgumentParser, count: int, output: str) -> None:
    add = parser.add_argument
    add("--seed", type=int, default=0, help="the first program's seed; the others count up (default 0)")
    add("--count", type=positive, default=count, help=f"programs (default {count})")
    add("--jobs", type=positive, default=len(os.sched_getaffinity(0)), help="programs at a time (default: all cores)")
    add_plugin(parser)
    add("--output", type=Path, default=TARGET / output, help=f"where faults are saved (default target/{output})")
