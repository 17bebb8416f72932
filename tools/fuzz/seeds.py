"""Judges a range of seeds, each in a folder that stays only if it shows a fault."""

import argparse
import shutil
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Protocol, TypeVar

from .faults import Faulty, Workspace


class Judged(Protocol):
    faults: list[str]


Verdict = TypeVar("Verdict", bound=Judged)


def judge_all(
    args: argparse.Namespace, judge: Callable[[int, Path, Workspace], Verdict], blank: Callable[[], Verdict]
) -> list[Verdict]:
    """`args` has the options of `add_common`. `blank` makes the verdict of a program that did not build or run."""

    def one(seed: int) -> Verdict:
        folder = args.output.resolve() / f"seed-{seed}"
        try:
            verdict = judge(seed, args.plugin.resolve(), Workspace(folder))
        except Faulty as faulty:
            verdict = blank()
            verdict.faults.append(f"{faulty.fault.kind}\n{faulty.fault.detail}")
        for fault in verdict.faults:
            print(f"{folder}: {fault}", flush=True)
        if not verdict.faults:
            shutil.rmtree(folder)
        return verdict

    with ThreadPoolExecutor(args.jobs) as pool:
        return list(pool.map(one, range(args.seed, args.seed + args.count)))
