"""Tallies how much of the generated code the plugin took on: agreement on untouched code proves nothing."""

import json
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from .generate import Program
from .trial import Outcome

SHOWN_REASONS = 8


def _share(part: int, whole: int) -> float:
    return part / whole if whole else 0.0


def _kinds(program: Program, outcome: Outcome) -> list[str]:
    present = {
        "traps": outcome.trapped,
        "ASan": "-fsanitize=address" in program.flags,
        "UBSan": "-fsanitize=undefined" in program.flags,
        "several targets": any(kernel.target for kernel in program.kernels),
    }
    return [f".{program.language.value}", *(kind for kind, holds in present.items() if holds)]


@dataclass
class Tally:
    programs: int = 0
    traced: int = 0
    optimized: int = 0
    fallback: int = 0
    kernels: Counter[str] = field(default_factory=Counter)
    transformed: Counter[str] = field(default_factory=Counter)
    kinds: Counter[str] = field(default_factory=Counter)  # Programs, by language and by what else they test.
    reasons: Counter[str] = field(default_factory=Counter)
    faults: Counter[str] = field(default_factory=Counter)
    plugins: Counter[str] = field(default_factory=Counter)  # Programs, by the hash of the plugin.

    @staticmethod
    def load(path: Path) -> "Tally":
        tally = Tally()
        saved = json.loads(path.read_text())
        for name, empty in vars(tally).items():
            setattr(tally, name, type(empty)(saved[name]))
        return tally

    def save(self, path: Path) -> None:
        # In one step, so that an interrupted campaign keeps its totals.
        draft = path.with_name(path.name + ".new")
        draft.write_text(json.dumps(vars(self), indent=1))
        draft.replace(path)

    def add(self, program: Program, outcome: Outcome, plugin: str) -> None:
        self.programs += 1
        self.plugins[plugin] += 1
        self.kinds.update(_kinds(program, outcome))
        if outcome.fault:
            self.faults[outcome.fault.kind] += 1
        if not outcome.agreed:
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
    def faulty(self) -> int:
        return self.faults.total()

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
            "kinds of program: " + ", ".join(f"{kind} {count}" for kind, count in sorted(self.kinds.items())),
        ]
        lines += [f"plugin {name}: {count} programs" for name, count in self.plugins.items()]
        lines += [f"{kind}: {count} programs" for kind, count in self.faults.items()]
        if self.reasons:
            lines.append("commonest missed remarks, in kernels:")
            lines += [f"{count:6} {reason}" for reason, count in self.reasons.most_common(SHOWN_REASONS)]
        return lines
