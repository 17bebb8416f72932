"""Tallies how much of the generated code the plugin took on: agreement on untouched code proves nothing."""

from collections import Counter
from dataclasses import dataclass, field

from .generate import Program
from .trial import Outcome

SHOWN_REASONS = 8


def _share(part: int, whole: int) -> float:
    return part / whole if whole else 0.0


@dataclass
class Tally:
    programs: int = 0
    faulty: int = 0
    traced: int = 0
    optimized: int = 0
    fallback: int = 0
    kernels: Counter[str] = field(default_factory=Counter)
    transformed: Counter[str] = field(default_factory=Counter)
    reasons: Counter[str] = field(default_factory=Counter)

    def add(self, program: Program, outcome: Outcome) -> None:
        self.programs += 1
        if outcome.fault:
            self.faulty += 1
            return
        for kernel in program.kernels:
            family = "two nests" if "+" in kernel.family else kernel.family.removeprefix("near miss of ")
            self.kernels[family] += 1
            self.transformed[family] += kernel.name in outcome.transformed
        if "-polly-trace" in program.options:
            self.traced += len(program.kernels)
            self.optimized += len(outcome.optimized)
            self.fallback += len(outcome.fallback)
        self.reasons.update(reason for _, reason in sorted(outcome.reasons))

    @property
    def transformed_share(self) -> float:
        return _share(self.transformed.total(), self.kernels.total())

    @property
    def optimized_share(self) -> float:
        return _share(self.optimized, self.traced)

    def coverage(self) -> list[str]:
        families = (f"{name} {self.transformed[name]}/{count}" for name, count in sorted(self.kernels.items()))
        lines = [
            f"transformed: {self.transformed_share:.0%} of {self.kernels.total()} kernels ({', '.join(families)})",
            f"ran the optimized path: {self.optimized_share:.0%} of {self.traced} traced kernels",
            f"ran the fallback: {_share(self.fallback, self.traced):.0%}",
        ]
        if self.reasons:
            lines.append("commonest missed remarks, in kernels:")
            lines += [f"{count:6} {reason}" for reason, count in self.reasons.most_common(SHOWN_REASONS)]
        return lines
