"""Check that loops in lanes give the same bits, the same errno and no new floating-point exception."""

import argparse
from collections import Counter

from ...options import require_plugin
from ...process import exit_with
from ..arguments import add_common, share
from ..seeds import judge_all
from .trial import KERNELS, Verdict, judge


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/fuzz lanes", description=__doc__)
    add_common(parser, count=16, output="lanes")
    parser.add_argument(
        "--min-optimized", type=share, default=0, help="fail if a smaller share of kernels ran in lanes"
    )
    args = parser.parse_args()
    require_plugin(parser, args.plugin)

    verdicts = judge_all(args, judge, Verdict)
    optimized, kernels = sum(verdict.optimized for verdict in verdicts), KERNELS * len(verdicts)
    faulty = sum(bool(verdict.faults) for verdict in verdicts)
    for feature, count in sum((verdict.features for verdict in verdicts), Counter[str]()).most_common():
        print(f"{count:6} {feature}")
    print(f"kernels: {optimized} of {kernels} ran new code")
    print(f"programs: {len(verdicts) - faulty} agree, {faulty} faulty")
    if optimized < args.min_optimized * kernels:
        print(f"fewer than {args.min_optimized:.0%} of the kernels ran new code")
        return 1
    return int(faulty > 0)


if __name__ == "__main__":
    exit_with("fuzz", main)
