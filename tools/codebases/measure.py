"""Builds and tests one project in one variant, and compares it with the plain build."""

import json
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from ..cache import digest, once
from ..objects import text_bytes
from ..process import Failure
from . import binary, remarks
from .build import PLAIN, Compiled, Variant, compile_unit
from .projects import Project, objects

ADDED_SECONDS_LIMIT = 2.0
RETIMED_FILES = 3


@dataclass(frozen=True)
class Outcome:
    files: int
    nests: list[remarks.Remark]
    tests_passed: int
    text_growth: float
    silent_changes: list[str]
    plain_seconds: float
    seconds: float
    plugin_seconds: float | None
    added_seconds: dict[str, float]
    faults: list[str]

    def reasons(self) -> Counter[str]:
        return Counter(nest.reason for nest in self.nests if nest.kind == "Missed")


def run_tests(project: Project, built: list[Compiled]) -> list[str]:
    def fill(folder: Path) -> None:
        (folder / "results.json").write_text(json.dumps(project.test(built, folder)))

    folder = project.work / "tests" / f"{project.package}-{digest(str(objects(built)))}"
    results: list[str] = json.loads((once(folder, fill) / "results.json").read_text())
    if not results:
        raise Failure(f"no test ran in {folder}")
    return results


def added_seconds(work: Path, pairs: list[tuple[Compiled, Compiled]], variant: Variant) -> dict[str, float]:
    """-ftime-report itself takes time, so the files that it shows as the worst are compiled again without it."""
    if variant.time_report:
        worst = sorted(pairs, key=lambda pair: pair[1].plugin_seconds)[-RETIMED_FILES:]
        pairs = [(plain, compile_unit(work, plain.unit, variant.without_time_report())) for plain, _ in worst]
    return {plain.unit.name: other.seconds - plain.seconds for plain, other in pairs}


def measure(project: Project, variant: Variant) -> Outcome:
    """A file that fails to compile is a fault, and its plain object stands in so that the rest is still tested."""
    faults: list[str] = []
    pairs = []
    for unit in project.units():
        reference = compile_unit(project.work, unit, PLAIN)
        try:
            pairs.append((reference, compile_unit(project.work, unit, variant)))
        except Failure as failure:
            faults.append(str(failure))
            pairs.append((reference, reference))
    plain, built = [pair[0] for pair in pairs], [pair[1] for pair in pairs]

    nests, silent = [], []
    for before, after in pairs:
        found = remarks.read(after.record)
        nests += remarks.one_per_nest(found)
        announced = {remark.function for remark in found if remark.kind == "Passed"}
        changed = binary.changed_functions(before.object, after.object)
        silent += [f"{after.unit.name}: {name}" for name in sorted(changed - announced)]
        faults += [f"{after.unit.name}: {remark.message}" for remark in found if remark.name == "InternalError"]
    faults += [f"{place} changed without a remark" for place in silent]

    added = added_seconds(project.work, pairs, variant)
    faults += [f"{name} takes {extra:.1f} s longer" for name, extra in added.items() if extra > ADDED_SECONDS_LIMIT]

    expected, passed = run_tests(project, plain), 0
    try:
        results = run_tests(project, built)
        if results != expected:
            raise Failure(f"the tests print other results than in the plain build: {set(results) ^ set(expected)}")
        passed = len(results)
    except Failure as failure:
        faults.append(str(failure))

    return Outcome(
        files=len(pairs),
        nests=nests,
        tests_passed=passed,
        text_growth=text_bytes(objects(built)) / text_bytes(objects(plain)) - 1,
        silent_changes=silent,
        plain_seconds=sum(compiled.seconds for compiled in plain),
        seconds=sum(compiled.seconds for compiled in built),
        plugin_seconds=sum(compiled.plugin_seconds for compiled in built) if variant.time_report else None,
        added_seconds=added,
        faults=faults,
    )
