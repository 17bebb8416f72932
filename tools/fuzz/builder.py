"""Random arrays, loops and expressions: the vocabulary in which the kernel families are written."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random
from typing import TypeVar

from .index import Index, Lookup, fold, index
from .kernel import (
    FLOATS,
    Access,
    AffineTest,
    Array,
    Binary,
    Block,
    Call,
    Constant,
    Convert,
    DataTest,
    Language,
    Layout,
    Logic,
    Loop,
    Passing,
    Select,
    Statement,
    Test,
    Value,
)

T = TypeVar("T")
# A counter with its low and high bounds.
Range = tuple[Index, Index | int, Index | int]

INTEGERS = ("unsigned", "int", "unsigned long", "unsigned char", "short")


def at(array: Array, *subscripts: Index | int) -> Access:
    return Access(array.name, tuple(map(index, subscripts)))


def name_of(counter: Index) -> str:
    (name,) = counter.names()
    return name


def plain_loop(counter: Index, low: Index | int, high: Index | int, *body: Statement, step: int = 1) -> Loop:
    return Loop(name_of(counter), index(low), index(high), body, step)


class Builder:
    def __init__(self, rng: Random, language: Language, floating: bool) -> None:
        self.rng = rng
        self.language = language
        integers = {} if floating else {"unsigned": 3, "unsigned long": 1}
        self.value_type = self.weighted({"double": 4, "float": 3} | integers)
        self.floating = self.value_type in FLOATS
        self.element = self.value_type if self.chance(0.75) else self.any_element()
        self.passing = self.weighted({Passing.ARGUMENTS: 8, Passing.STRUCT: 1, Passing.GLOBALS: 1})
        if language is not Language.C:
            self.passing = Passing.ARGUMENTS
        self.layout = self.any_layout()
        self.inexact = self.chance(0.3)
        self.positive = False
        self.arrays: list[Array] = []

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def pick(self, *options: T) -> T:
        return self.rng.choice(options)

    def weighted(self, weights: dict[T, int]) -> T:
        return self.rng.choices(list(weights), list(weights.values()))[0]

    def shuffled(self, items: Sequence[T]) -> list[T]:
        return self.rng.sample(items, len(items))

    def any_element(self) -> str:
        return self.rng.choice(FLOATS if self.floating else INTEGERS)

    def any_layout(self) -> Layout:
        if self.language is Language.FORTRAN:
            return self.weighted({Layout.VLA: 4, Layout.FIXED: 1})
        if self.language is Language.CXX:
            return self.weighted({Layout.FLAT: 8, Layout.FIXED: 3, Layout.ROWS: 3, Layout.RECORDS: 1})
        return self.weighted({Layout.FLAT: 8, Layout.VLA: 5, Layout.FIXED: 4, Layout.ROWS: 2, Layout.RECORDS: 1})

    def add(self, array: Array) -> Array:
        self.arrays.append(replace(array, name=f"a{len(self.arrays)}"))
        return self.arrays[-1]

    def array(self, rank: int, row: Index | None = None) -> Array:
        """A new array; `row` is the length of its rows, if that is known."""
        layout = self.layout if self.chance(0.9) else self.any_layout()
        # A struct or a global cannot have a variably modified type.
        if (layout is Layout.ROWS and rank != 2) or (layout is Layout.VLA and self.passing is not Passing.ARGUMENTS):
            layout = Layout.FLAT
        stride = name_of(row) if row and row.terms and self.chance(0.5) else None
        element = self.element if self.chance(0.93) else self.any_element()
        return self.add(Array("", element, rank, layout, stride, self.pick(0, 0, 1, 5)))

    def local(self, rank: int) -> Array:
        layout = self.pick(Layout.FIXED, Layout.FIXED, Layout.VLA)
        cleared, alloca = self.chance(0.2), layout is Layout.VLA and self.chance(0.35)
        return self.add(Array("", self.element, rank, layout, local=True, cleared=cleared, alloca=alloca))

    def lookup(self, position: Index) -> Index:
        return index(Lookup(self.add(Array("", "int", 1, Layout.FLAT, table=True)).name, position))

    def size(self, name: str) -> Index:
        return index(name if self.chance(0.92) else self.pick(3, 4, 8, 17, 32, 37))

    def loop(self, counter: Index, low: Index | int, high: Index | int, *body: Statement) -> Loop:
        step = self.weighted({1: 40, -1: 5, 2: 2, 3: 1, -2: 1, -5: 1})
        loop = plain_loop(counter, low, high, *body, step=step)
        return replace(loop, inclusive=self.chance(0.15), pointers=self.chance(0.08))

    def nest(self, ranges: Sequence[Range], *body: Statement) -> Block:
        for counter, low, high in reversed(ranges):
            body = (self.loop(counter, low, high, *body),)
        return body

    def constant(self) -> Constant:
        return Constant(self.pick(1, 2, 3, 5, 7), self.pick(9, 10, 11, 13) if self.inexact else 8)

    def ramp(self, counter: Index) -> Value:
        """A product that is constant in any one iteration."""
        position: Value = Convert(counter + self.pick(0, 0, 1, 3))
        if self.chance(0.6):
            position = Binary("+", position, self.constant())
        return Binary("*", *self.shuffled([position, self.constant()]))

    def scaled(self, value: Value) -> Value:
        return Binary("*", self.constant(), value)

    def combine(self, values: Sequence[Value]) -> Value:
        """Uses every value. Floats are damped so that recurrences do not drown in infinities."""
        result = values[0]
        for value in values[1:]:
            op = self.pick("+", "+", "-", "*") if self.floating else self.pick("+", "+", "-", "*", "^")
            result = Binary(op, result, value)
            if self.floating and op != "*":
                result = Binary("*", Constant(self.pick(3, 4)), result)
        return result if len(values) > 1 and self.chance(0.6) else Binary("+", self.scaled(result), self.constant())

    def divide(self, top: Value, bottom: Value) -> Value:
        safe = Binary("+", Call("fabs", bottom), Constant(16)) if self.floating else Binary("|", bottom, Constant(1))
        return Binary("/", top, safe)

    def decorate(self, value: Value, counters: Sequence[Index]) -> Value:
        """Usually the value itself; sometimes it passes through a call, a select or a counter."""
        match self.rng.randrange(24):
            case 0 | 1 if self.floating:
                return Call(self.pick("sin", "cos", "fabs", "sqrt", "log", "exp", "acos"), value)
            case 2:
                return Select(self.data_test(value), value, self.constant())
            case 3 if counters:
                return Select(self.affine_test(counters), value, self.scaled(value))
            case 4 if counters:
                position = Convert(self.rng.choice(counters) + self.rng.choice(counters) * 2)
                return Binary("+", value, self.divide(Constant(3), position) if self.floating else position)
            case 5 if counters:
                return Binary("+", self.ramp(self.rng.choice(counters)), value)
        return value

    def data_test(self, value: Value) -> Test:
        if self.floating:
            return DataTest(self.pick("<", ">", ">="), value, Constant(self.pick(0, 2, 7)))
        return DataTest(self.pick("==", "!="), Binary("&", value, Constant(self.pick(1, 6, 31))), Constant(0))

    def affine_test(self, counters: Sequence[Index]) -> Test:
        first, second = self.rng.choice(counters), self.rng.choice(counters)
        if self.chance(0.15):
            return self.cyclic_test(first)
        if self.chance(0.25):
            remainder = fold("%", first if first == second else first + second, self.pick(2, 3, 4))
            return AffineTest(self.pick("==", "!="), remainder, index(self.pick(0, 1)))
        right = self.pick(index("n") - 1, index("m"), index(5)) if first == second else second + self.pick(0, 0, 2)
        return AffineTest(self.pick("<", "<=", ">", "==", "!="), first * self.pick(1, 1, 2), right)

    def cyclic_test(self, position: Index) -> Test:
        """Ranges and remainders whose edges nearly meet: there, a union of sets is tempting to simplify."""
        period = self.pick(3, 4, 5, 7, 8, 8, 10, 12, 16, 16, 32)
        edge = self.rng.randrange(period - 1)
        direction, slack = self.pick("<=", "<=", ">"), self.pick(0, 1, 1, 1, 2, -1)

        def compare(left: Index, limit: int) -> Test:
            op = direction if self.chance(0.9) else self.pick("<=", ">", "==", "!=")
            return AffineTest(op, left, index(limit))

        def bound(cycle: int) -> Test:
            return compare(position, cycle * period + edge + (slack if self.chance(0.85) else self.pick(-1, 0, 1, 2)))

        def remainder() -> Test:
            moved = position + (0 if self.chance(0.85) else self.rng.randrange(period))
            return compare(fold("%", moved, period), edge if self.chance(0.85) else self.rng.randrange(period))

        first = self.pick(0, 0, 0, 1, 2)
        parts = [remainder(), bound(first + self.pick(1, 1, 2)), bound(first)]
        if self.chance(0.25):
            parts = self.shuffled([*parts, remainder(), bound(first + 3)])[: self.pick(2, 4, 5)]
        test, ops, width = parts[0], self.pick("&|", "&|", "|&"), self.pick(1, 2)
        for number, part in enumerate(parts[1:]):
            test = Logic(ops[number % 2] * width, *self.shuffled([test, part]))
        return test
