"""Formats results as Markdown."""

from collections import Counter

from ..table import table
from .measure import Outcome


def summary(outcomes: dict[str, Outcome]) -> str:
    def row(project: str, outcome: Outcome) -> list[object]:
        pairs, verdicts, ran = outcome.pairs, outcome.verdicts, outcome.ran_functions
        plain_seconds = sum(pair.plain.seconds for pair in pairs)
        return [
            *(project, len(pairs), verdicts.total(), verdicts["Optimized"]),
            "" if ran is None else f"{len(ran)} of {len(outcome.guarded_functions)}",
            outcome.results,
            f"{outcome.text_growth():+.0%}",
            f"{plain_seconds:.0f} s",
            f"{sum(pair.ours.seconds for pair in pairs) / plain_seconds:.1f}x",
            f"{max(pair.added_seconds for pair in pairs):.1f} s",
        ]

    header = ["Project", "Files", "Loops", "Changed", "Ran", "Results", "Text", "Plain", "Time", "Most added"]
    return table(header, (row(*item) for item in outcomes.items()))


def verdicts(outcomes: dict[str, Outcome]) -> str:
    total = sum((outcome.verdicts for outcome in outcomes.values()), Counter[str]())
    return table(["Verdict", "Loops"], total.most_common())


def instructions(counts: dict[str, list[int]]) -> str:
    """Each file has its counts for plain, polly-rs and C++ Polly."""
    total = [sum(column) for column in zip(*counts.values(), strict=True)]
    rows = [
        (name, f"{plain / 1e6:.0f}", *(f"{count / plain - 1:+.1%}" for count in others))
        for name, (plain, *others) in {**counts, "all": total}.items()
    ]
    return table(["File", "Plain, millions", "polly-rs", "C++ Polly"], rows)
