"""Times each branch against OpenBLAS, and compares its bits with the plain build's."""

import math
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

from .. import table
from ..process import Failure
from ..programs import Build, run_program
from .routines import Routine

# Enough for a second, warm call of a fast routine.
SECONDS_IN_A_RUN = 0.06
# Repeating a build that is this far behind would take most of the time, and change no conclusion.
HOPELESS_SHARE = 0.2


@dataclass(frozen=True)
class Programs:
    plain: Path
    openblas: Path
    plugins: dict[str, Path]


@dataclass(frozen=True)
class Case:
    routine: Routine
    branch: str
    size: int

    @property
    def name(self) -> str:
        return f"{self.routine.name} {self.branch}"

    def run(self, program: Path, size: int, seconds: float) -> tuple[str, float]:
        """The digest of the result, and the time of the fastest call."""
        timing, words = Build(), [str(program), self.routine.name, self.branch, str(size), str(seconds)]
        try:
            return run_program(words, timing), max(timing.run_s or 0, 1e-9)
        except Failure as failure:
            raise Failure(f"{' '.join(words)}: {failure}") from None


def best_seconds(case: Case, programs: Programs, runs: int) -> dict[Path, float]:
    """Builds take turns, so that a noisy moment hits all alike."""
    best = dict.fromkeys([programs.openblas, *programs.plugins.values()], math.inf)
    for number in range(runs):
        for program, seconds in best.items():
            if number == 0 or best[programs.openblas] / seconds >= HOPELESS_SHARE:
                best[program] = min(seconds, case.run(program, case.size, SECONDS_IN_A_RUN)[1])
    return best


def differing(case: Case, programs: Programs, size: int) -> set[str]:
    expected, _ = case.run(programs.plain, size, 0)
    return {label for label, program in programs.plugins.items() if case.run(program, size, 0)[0] != expected}


def report(cases: list[Case], programs: Programs, runs: int, check_size: int) -> bool:
    """Prints the table, and returns whether all bits agree."""
    widths = [14, 5, 10, *[27] * len(programs.plugins)]
    print(table.heading(["Branch", "n", "OpenBLAS", *programs.plugins], widths))
    shares: dict[str, dict[str, float]] = {label: {} for label in programs.plugins}
    agree = True
    for case in cases:
        wrong, best = differing(case, programs, check_size), best_seconds(case, programs, runs)
        agree &= not wrong
        rates = {program: f"{case.routine.flops(case.size) / s / 1e9:5.1f} GF/s" for program, s in best.items()}
        cells = []
        for label, program in programs.plugins.items():
            share = shares[label][case.name] = best[programs.openblas] / best[program]
            cells.append(f"{share:4.0%} {rates[program]}{' OTHER BITS' if label in wrong else ''}")
        print(table.row([case.name, case.size, rates[programs.openblas], *cells], widths), flush=True)
    means = [f"{geometric_mean(column.values()):4.0%}" for column in shares.values()]
    lowest = [min((share, name) for name, share in column.items()) for column in shares.values()]
    print(table.row(["geometric mean", "", "", *means], widths))
    print(table.row(["minimum", "", "", *(f"{share:4.0%} {name}" for share, name in lowest)], widths))
    return agree
