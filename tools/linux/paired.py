"""Measurements in alternating pairs, which cancel the drift of a busy machine."""

import random
import shlex
import statistics
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from ..process import execute
from .build import Build

Case = TypeVar("Case")


@dataclass(frozen=True)
class Change:
    """Relative change of a total, with its 95% confidence interval."""

    value: float
    low: float
    high: float
    pairs: int

    def __str__(self) -> str:
        return f"{self.value:+.1%} (95% interval {self.low:+.1%} to {self.high:+.1%}, {self.pairs} pairs)"


def bootstrap(pairs: list[tuple[float, float]]) -> Change:
    def change(sample: list[tuple[float, float]]) -> float:
        return sum(after for _, after in sample) / sum(before for before, _ in sample) - 1

    generator = random.Random(0)
    cuts = statistics.quantiles((change(generator.choices(pairs, k=len(pairs))) for _ in range(2000)), n=40)
    return Change(change(pairs), cuts[0], cuts[-1], len(pairs))


def compare(plain: Build, flagged: Build, cases: Sequence[Case], measure: Callable[[Build, Case], float]) -> Change:
    pairs = []
    for index, case in enumerate(cases):
        order = (flagged, plain) if index % 2 else (plain, flagged)
        seconds = {build: measure(build, case) for build in order}
        pairs.append((seconds[plain], seconds[flagged]))
    return bootstrap(pairs)


def compile_seconds(build: Build, name: str) -> float:
    """Repeats Kbuild's command for one object, without remarks and without touching the build."""
    target = build.folder / name
    saved = target.with_name(f".{target.name}.cmd").read_text().splitlines()[0]
    words = shlex.split(saved.split(":=", 1)[1].split(";")[0])
    words = [word for word in words[words.index("clang-22") :] if not word.startswith(("-Rpass", "-Wp,-MMD"))]
    with tempfile.TemporaryDirectory() as scratch:
        words[words.index("-o") + 1] = str(Path(scratch, "object.o"))
        return execute(words, build.folder).checked().cpu_s


def compile_time(plain: Build, flagged: Build, files: int) -> Change:
    names = [
        name for name in plain.cpu_seconds() if (plain.folder / name).with_name(f".{Path(name).name}.cmd").exists()
    ]
    return compare(plain, flagged, random.Random(0).sample(names, min(files, len(names))), compile_seconds)
