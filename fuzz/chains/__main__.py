"""Check that a chain of requests never changes the output, and is either carried out or refused with a warning."""

import argparse
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from .trial import Broken, Verdict, judge

TARGET = Path(__file__).resolve().parents[2] / "target"


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 -m fuzz.chains", description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=16, help="programs, of six chains each")
    parser.add_argument("--jobs", type=int, default=2, help="programs at a time")
    parser.add_argument("--plugin", type=Path, default=TARGET / "release/libpolly_rs.so")
    parser.add_argument("--output", type=Path, default=TARGET / "chains", help="where faulty programs are kept")
    parser.add_argument("--min-met", type=float, default=0, help="fail if a smaller share of chains is carried out")
    args = parser.parse_args()
    if not args.plugin.is_file():
        parser.error(f"no plugin at {args.plugin}: run `cargo build --release`")

    def one(seed: int) -> Verdict:
        folder = args.output.resolve() / f"seed-{seed}"
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        try:
            verdict = judge(seed, args.plugin.resolve(), folder)
        except Broken as failure:
            verdict = Verdict(faults=[str(failure)])
        for fault in verdict.faults:
            print(f"{folder}: {fault}", flush=True)
        if not verdict.faults:
            shutil.rmtree(folder)
        return verdict

    with ThreadPoolExecutor(args.jobs) as pool:
        verdicts = list(pool.map(one, range(args.seed, args.seed + args.count)))
    met, refused = sum(verdict.met for verdict in verdicts), sum(verdict.refused for verdict in verdicts)
    faulty = sum(bool(verdict.faults) for verdict in verdicts)
    print(f"chains: {met} carried out, {refused} refused")
    print(f"programs: {len(verdicts) - faulty} agree, {faulty} faulty")
    if met < args.min_met * (met + refused):
        print(f"fewer than {args.min_met:.0%} of the chains were carried out")
        return 1
    return int(faulty > 0)


if __name__ == "__main__":
    sys.exit(main())
