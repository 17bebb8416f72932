"""Check that a chain of requests never changes the output, and is either carried out or refused with a warning."""

import argparse

from ...options import require_plugin
from ...process import exit_with
from ..arguments import add_common, share
from ..seeds import judge_all
from .trial import Verdict, judge


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/fuzz chains", description=__doc__)
    add_common(parser, count=16, output="chains")
    parser.add_argument("--min-met", type=share, default=0, help="fail if a smaller share of chains is carried out")
    args = parser.parse_args()
    require_plugin(parser, args.plugin)

    verdicts = judge_all(args, judge, Verdict)
    met, refused = sum(verdict.met for verdict in verdicts), sum(verdict.refused for verdict in verdicts)
    faulty = sum(bool(verdict.faults) for verdict in verdicts)
    print(f"chains: {met} carried out, {refused} refused")
    print(f"programs: {len(verdicts) - faulty} agree, {faulty} faulty")
    if met < args.min_met * (met + refused):
        print(f"fewer than {args.min_met:.0%} of the chains were carried out")
        return 1
    return int(faulty > 0)


if __name__ == "__main__":
    exit_with("fuzz", main)
