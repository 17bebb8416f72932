"""The command-line options that all the fuzzers have."""

import argparse
import os
from pathlib import Path

TARGET = Path(__file__).resolve().parent.parent / os.environ.get("CARGO_TARGET_DIR", "target")


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def share(text: str) -> float:
    if not 0 <= float(text) <= 1:
        raise argparse.ArgumentTypeError("must be between 0 and 1")
    return float(text)


def add_common(parser: argparse.ArgumentParser, count: int, output: str) -> None:
    add = parser.add_argument
    add("--seed", type=int, default=0, help="the first program's seed; the others count up (default 0)")
    add("--count", type=positive, default=count, help=f"programs (default {count})")
    add("--jobs", type=positive, default=len(os.sched_getaffinity(0)), help="programs at a time (default: all cores)")
    add("--plugin", type=Path, default=TARGET / "release/libpolly_rs.so")
    add("--output", type=Path, default=TARGET / output, help=f"where faults are saved (default target/{output})")


def require_plugin(parser: argparse.ArgumentParser, plugin: Path) -> None:
    if not plugin.is_file():
        parser.error(f"no plugin at {plugin}: run `cargo build --release`")
