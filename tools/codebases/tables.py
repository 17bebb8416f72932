"""Formats results as Markdown."""

from collections import Counter

from ..table import table
from .measure import Outcome

REASONS_SHOWN = 6


def loops(outcomes: dict[str, Outcome]) -> str:
    def row(project: str, outcome: Outcome) -> list[object]:
        names = Counter(nest.name for nest in outcome.nests)
        changed = names["Optimized"]
        counts = [outcome.files, len(outcome.nests), changed + names["Unprofitable"], changed]
        return [project, *counts, f"{outcome.text_growth:+.1%}", len(outcome.silent_changes), outcome.tests_passed]

    header = ["Project", "Files", "Seen", "Modelled", "Changed", "Text", "Silent changes", "Tests passed"]
    return table(header, (row(*item) for item in outcomes.items()))


def times(outcomes: dict[str, Outcome]) -> str:
    def row(project: str, outcome: Outcome) -> list[object]:
        file, added = max(outcome.added_seconds.items(), key=lambda item: item[1])
        if outcome.plugin_seconds is None:
            cost = f"{outcome.seconds / outcome.plain_seconds - 1:+.0%} in all"
        else:
            cost = f"{outcome.plugin_seconds / outcome.plain_seconds:.1%} in our passes"
        return [project, f"{outcome.plain_seconds:.0f} s", cost, f"{added:.1f} s, `{file}`"]

    return table(["Project", "Plain", "Cost", "Most added to a file"], (row(*item) for item in outcomes.items()))


def reasons(outcomes: dict[str, Outcome]) -> str:
    rows = [
        (project, count, reason)
        for project, outcome in outcomes.items()
        for reason, count in outcome.reasons().most_common(REASONS_SHOWN)
    ]
    return table(["Project", "Nests", "Reason for declining"], rows)


def instructions(counts: dict[str, list[int]]) -> str:
    """Each file has its counts for plain, polly-rs and C++ Polly."""
    total = [sum(column) for column in zip(*counts.values(), strict=True)]
    rows = [
        (name, f"{plain / 1e6:.0f}", *(f"{count / plain - 1:+.1%}" for count in others))
        for name, (plain, *others) in {**counts, "all": total}.items()
    ]
    return table(["File", "Plain, millions", "polly-rs", "C++ Polly"], rows)
