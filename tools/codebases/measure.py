"""Builds and tests one project in one variant, and compares it with the plain build."""

from collections import Counter
from dataclasses import dataclass, field

from ..objects import instructions, text_bytes
from ..process import Failure
from . import remarks
from .build import Compiled, Unit, Variant, compile_unit
from .tree import Tree

ADDED_SECONDS_LIMIT = 2.0
# The remarks on new code that has a guard, and so a line in a trace.
GUARDED = ("Optimized", "Lanes")


@dataclass(frozen=True)
class Pair:
    plain: Compiled
    ours: Compiled

    @property
    def unit(self) -> Unit:
        return self.plain.unit

    @property
    def added_seconds(self) -> float:
        return self.ours.seconds - self.plain.seconds

    def is_slow(self) -> bool:
        return self.added_seconds > ADDED_SECONDS_LIMIT

    def differs(self) -> bool:
        return self.plain.object.read_bytes() != self.ours.object.read_bytes()

    def changed_functions(self) -> set[str]:
        """Of those in both objects: a guard may bring helpers, and a function inlined into a nest may vanish."""
        if not self.differs():
            return set()
        before, after = instructions(self.plain.object), instructions(self.ours.object)
        return {name for name in before.keys() & after.keys() if before[name] != after[name]}


@dataclass
class Outcome:
    pairs: list[Pair] = field(default_factory=list)
    verdicts: Counter[str] = field(default_factory=Counter)  # Nests, by the name of their remark.
    guarded_functions: set[str] = field(default_factory=set)
    ran_functions: set[str] | None = None
    results: str = "FAULT"
    faults: list[str] = field(default_factory=list)

    def text_growth(self) -> float:
        before = text_bytes([pair.plain.object for pair in self.pairs])
        return text_bytes([pair.ours.object for pair in self.pairs]) / before - 1


@dataclass(frozen=True)
class Comparison:
    tree: Tree
    plain: Variant
    ours: Variant

    def measure(self, trace: bool) -> Outcome:
        outcome = Outcome()
        for unit in self.tree.units(self.tree.project.measured):
            plain = compile_unit(self.tree.work, unit, self.plain)
            try:
                pair = self.compile(unit)
            except Failure as failure:
                # The plain object stands in, so that the rest is still tested.
                outcome.faults.append(str(failure))
                pair = Pair(plain, plain)
            outcome.pairs.append(pair)
            inspect(pair, outcome)
        self.tree.test([pair.plain for pair in outcome.pairs])  # A failure here is not the plugin's.
        try:
            outcome.results = self.compare_results(outcome.pairs)
            if trace:
                traced = self.rebuilt(outcome.pairs, self.ours.plus("-mllvm", "-polly-trace"))
                outcome.ran_functions = self.tree.test(traced).ran_functions & outcome.guarded_functions
        except Failure as failure:
            outcome.faults.append(str(failure))
        return outcome

    def compile(self, unit: Unit) -> Pair:
        def timed(runs: int) -> Pair:
            return Pair(*(compile_unit(self.tree.work, unit, variant, runs) for variant in (self.plain, self.ours)))

        return timed(2 if timed(1).is_slow() else 1)

    def rebuilt(self, pairs: list[Pair], variant: Variant) -> list[Compiled]:
        """The plain build, but with the files that the plugin changes in another variant."""
        return [compile_unit(self.tree.work, pair.unit, variant) if pair.differs() else pair.plain for pair in pairs]

    def compare_results(self, pairs: list[Pair]) -> str:
        expected, found = self.tree.test([pair.plain for pair in pairs]), self.tree.test([pair.ours for pair in pairs])
        if expected.printed == found.printed:
            return "same"
        unfused = (self.rebuilt(pairs, variant.plus("-ffp-contract=off")) for variant in (self.plain, self.ours))
        expected, found = map(self.tree.test, unfused)
        if expected.printed == found.printed:
            return "same if unfused"
        raise Failure(f"the tests print other results: compare printed.txt in {expected.folder} and {found.folder}")


def inspect(pair: Pair, outcome: Outcome) -> None:
    name, found = pair.unit.name, remarks.read(pair.ours.record)
    outcome.verdicts.update(remarks.verdicts(found))
    outcome.guarded_functions |= {remark.function for remark in found if remark.name in GUARDED}
    silent = pair.changed_functions() - {remark.function for remark in found if remark.kind == "Passed"}
    outcome.faults += [f"{name}: {function} changed without a remark" for function in sorted(silent)]
    outcome.faults += [f"{name}: {remark.message}" for remark in found if remark.name == "InternalError"]
    if pair.is_slow():
        outcome.faults.append(f"{name} takes {pair.ours.seconds:.1f} s instead of {pair.plain.seconds:.1f} s")
