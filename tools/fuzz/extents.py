"""Proves one call of a kernel free of undefined behaviour, and finds how large its arrays must be.

Every subscript is bounded by substituting loop bounds from the inside out. That is exact for
rectangles and triangles, so arrays end where the accesses end, and errs on the large side otherwise.
Data cannot cause undefined behaviour: integer arithmetic is unsigned and floats are clamped to become integers.
"""

import math
from dataclasses import dataclass, replace
from functools import lru_cache

from .index import Fold, Index, Lookup, index
from .kernel import (
    SIZES,
    Access,
    AffineTest,
    Array,
    Bulk,
    Case,
    Convert,
    Kernel,
    Layout,
    Loop,
    Lower,
    Node,
    Scoped,
    Swap,
    Within,
    children,
    walk,
)

MAX_WORK = 2_500_000
MAX_CELLS = 150_000
NARROW_LIMITS = {"signed char": 127, "unsigned char": 255, "short": 32767, "unsigned short": 65535}

# Each enclosing counter's [low, high), outermost first.
Scope = dict[str, tuple[Index, Index]]


class Unsafe(Exception):
    """The call might have undefined behaviour."""


class TooLarge(Unsafe):
    """The call needs smaller sizes."""


@dataclass(frozen=True)
class Shape:
    dimensions: tuple[int, ...]
    cells: int
    extents: tuple[int, ...] = ()  # One more than the greatest subscripts.


class _Survey:
    def __init__(self, kernel: Kernel, case: Case) -> None:
        self.kernel = kernel
        self.unsigned = kernel.unsigned
        self.sizes = dict(zip(SIZES, case.sizes, strict=True))
        self.extents = {array.name: [0] * array.rank for array in kernel.arrays}
        self.work = 0
        # A `Within` replaces its counter's bounds in the scope, but those of the loop hold too.
        self.loops: Scope = {}
        self.hidden = {name for node in walk(kernel.body) if isinstance(node, Scoped) for name in node.arrays}

    def greatest(self, value: Index, scope: Scope, sign: int = 1) -> int:
        """Of `sign * value`."""
        factors: dict[str, int] = {}
        total = self.collect(value, sign, scope, factors)
        for counter in reversed(scope):
            if factor := factors.pop(counter, 0):
                low, high = scope[counter]
                total += self.collect(high if factor > 0 else low, factor, scope, factors) - max(factor, 0)
        if any(factors.values()):
            raise Unsafe("a counter is used outside its loop")
        return total

    def collect(self, value: Index, times: int, scope: Scope, factors: dict[str, int]) -> int:
        """Adds the counters of `times * value` to `factors`, and returns the most that the rest can be."""
        rest = value.constant * times
        for atom, factor in value.terms:
            if not isinstance(atom, str):
                rest += max(factor * times * end for end in self.atom_range(atom, scope))
            elif atom in self.sizes:
                rest += factor * times * self.sizes[atom]
            else:
                factors[atom] = factors.get(atom, 0) + factor * times
        return rest

    def least(self, value: Index, scope: Scope) -> int:
        return -self.greatest(value, scope, -1)

    def operand_range(self, value: Index, scope: Scope) -> tuple[int, int]:
        least = self.least(value, scope)
        if self.unsigned and least < 0:
            raise Unsafe("an unsigned value wraps")
        return least, self.greatest(value, scope)

    def atom_range(self, atom: Fold | Lookup, scope: Scope) -> tuple[int, int]:
        if isinstance(atom, Lookup):
            self.touch(Access(atom.table, (atom.position,)), scope)
            return 0, max(self.sizes["n"], 1) - 1
        (low, high), (right_low, right_high) = (self.operand_range(side, scope) for side in (atom.left, atom.right))
        if atom.op in ("MIN", "MAX"):
            pick = min if atom.op == "MIN" else max
            return pick(low, right_low), pick(high, right_high)
        if atom.op == "*":
            products = [left * right for left in (low, high) for right in (right_low, right_high)]
            return min(products), max(products)
        if min(right_low, right_high) < 1:
            raise Unsafe("a divisor may be zero")
        if atom.op == "%":
            return (0 if low >= 0 else 1 - right_high), min(max(high, 0), right_high - 1)
        quotients = [math.trunc(top / bottom) for top in (low, high) for bottom in (right_low, right_high)]
        return min(quotients), max(quotients)

    def touch(self, access: Access, scope: Scope) -> None:
        if access.array in self.hidden:
            raise Unsafe("an array is used outside its scope")
        extents = self.extents[access.array]
        for dimension, subscript in enumerate(access.subscripts):
            least, greatest = self.least(subscript, scope), self.greatest(subscript, scope)
            if scope != self.loops and all(isinstance(atom, str) for atom, _ in subscript.terms):
                least = max(least, self.least(subscript, self.loops))
                greatest = min(greatest, self.greatest(subscript, self.loops))
            if least < 0:
                raise Unsafe("a subscript may be negative")
            extents[dimension] = max(extents[dimension], greatest + 1)

    def check_loop(self, loop: Loop, scope: Scope) -> None:
        # An unsigned upward loop is spelled `i + 1 < n`, so its constant cannot wrap.
        high = loop.high - min(loop.high.constant, 0) if self.unsigned and loop.step > 0 else loop.high
        ends = (*self.operand_range(loop.low, scope), *self.operand_range(high, scope))
        if max(map(abs, ends)) + abs(loop.step) > NARROW_LIMITS.get(self.kernel.counter_type, 2**31 - 1):
            raise TooLarge("a narrow counter overflows")

    def visit(self, node: Node, scope: Scope, runs: int) -> None:
        outer_loops = self.loops
        match node:
            case Loop() | Within():
                if isinstance(node, Loop):
                    self.check_loop(node, scope)
                else:
                    self.operand_range(node.low, scope)
                    self.operand_range(node.high, scope)
                    self.least(index(node.counter), scope)
                span = self.greatest(node.high - node.low, scope)
                if span <= 0:
                    return
                runs *= math.ceil(span / abs(node.step)) if isinstance(node, Loop) else 1
                scope = {**scope, node.counter: (node.low, node.high)}
                if isinstance(node, Loop):
                    self.loops = {**outer_loops, node.counter: scope[node.counter]}
            case Scoped():
                self.hidden -= set(node.arrays)
            case Access():
                self.touch(node, scope)
                self.work += runs // 2
            case Bulk():
                if self.least(node.count, scope) < 0:
                    raise Unsafe("a length may be negative")
                for start in filter(None, (node.target, node.source)):
                    end = self.greatest(start.subscripts[-1] + node.count, scope)
                    self.extents[start.array][-1] = max(self.extents[start.array][-1], end)
                self.work += runs * 10
            case Lower() if self.least(node.to, scope) < 0:
                raise Unsafe("a size may become negative")
            case Convert():
                self.least(node.source, scope)
            case AffineTest():
                self.least(node.left, scope)
                self.least(node.right, scope)
        for child in children(node):
            self.visit(child, scope, runs)
        self.loops = outer_loops
        if isinstance(node, Scoped):
            self.hidden |= set(node.arrays)

    def shape(self, array: Array, overrun: int) -> Shape:
        extents = self.extents[array.name]
        dimensions = [max(extent, 1) for extent in extents]
        if array.rank > 1:
            dimensions[-1] += array.padding
        if array.layout not in (Layout.FLAT, Layout.RECORDS):
            if array.layout is Layout.FIXED and max(dimensions) ** array.rank > MAX_CELLS:
                raise TooLarge("a fixed array holds the largest extents of all calls")
            return Shape(tuple(dimensions), math.prod(dimensions), tuple(extents))
        if array.rank > 1:
            dimensions[-1] = self.sizes[array.stride] if array.stride else max(dimensions[-1] - overrun, 0)
        if not all(extents):
            return Shape(tuple(dimensions), 0, tuple(extents))
        if dimensions[-1] < 0:
            raise Unsafe("a leading dimension is negative")
        last = sum((extent - 1) * math.prod(dimensions[d + 1 :]) for d, extent in enumerate(extents))
        return Shape(tuple(dimensions), last + 1, tuple(extents))


def shapes(kernel: Kernel, case: Case) -> dict[str, Shape]:
    """The shape of each array for one call. Raises Unsafe unless the call is well defined."""
    return _shapes(replace(kernel, cases=()), case)


# The generator, the kernel's text and its caller all ask.
@lru_cache(maxsize=1024)
def _shapes(kernel: Kernel, case: Case) -> dict[str, Shape]:
    if kernel.unsigned and min(case.sizes) < 0:
        raise Unsafe("an unsigned size is negative")
    survey = _Survey(kernel, case)
    for statement in kernel.body:
        survey.visit(statement, {}, 1)
    for node in walk(kernel.body):
        if isinstance(node, Swap):
            both = list(map(max, survey.extents[node.first], survey.extents[node.second]))
            survey.extents[node.first] = survey.extents[node.second] = both
    found = {array.name: survey.shape(array, case.overrun) for array in kernel.arrays}
    if survey.work > MAX_WORK or any(shape.cells > MAX_CELLS for shape in found.values()):
        raise TooLarge("too much work or memory")
    return found


def fixed_shapes(kernel: Kernel) -> dict[str, Shape]:
    """The declared shape of each fixed-size array: enough for every call."""
    calls = [shapes(kernel, case) for case in kernel.cases]
    found = {}
    for array in kernel.arrays:
        if array.layout is Layout.FIXED:
            dimensions = tuple(max(call[array.name].dimensions[d] for call in calls) for d in range(array.rank))
            found[array.name] = Shape(dimensions, math.prod(dimensions))
    return found
