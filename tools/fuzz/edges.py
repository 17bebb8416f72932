"""Families whose edges are delicate: cycles in conditions, clamped borders, and operations that fail on padding."""

from functools import partial, reduce

from .builder import Builder, Range, at, plain_loop
from .index import Index, fold, index
from .kernel import Assign, Binary, Block, Call, Constant, If, Scalar, Statement, Value

i, j, k = map(index, "ijk")
ACC = Scalar("acc")


def cyclic(b: Builder) -> Block:
    """Work on the columns that ranges and remainders select."""
    n, m = b.size("n"), b.size("m")
    table = b.array(2, m)
    cell = at(table, i, j) if b.chance(0.8) else at(table, j, i)

    def update() -> Statement:
        return Assign(cell, "+=", b.constant() if b.chance(0.5) else b.scaled(at(b.array(2, m), i, j)))

    if b.chance(0.6):
        otherwise = (b.loop(i, 0, n, update()),) if b.chance(0.2) else ()
        return (plain_loop(j, 0, m, If(b.cyclic_test(j), (b.loop(i, 0, n, update()),), otherwise)),)
    test = b.cyclic_test(b.pick(j, j, i, i + j))
    return b.nest([(j, 0, m), (i, 0, n)], If(test, (update(),), (update(),) if b.chance(0.3) else ()))


def clamped(b: Builder) -> Block:
    """A filter that repeats its border, and adds terms that are constant in a peeled or unrolled iteration."""
    if not b.floating and b.chance(0.7):
        return ()
    b.inexact = True
    n, m = b.size("n"), b.size("m")
    image, out, radius = b.array(2, m), at(b.array(2, m), i, j), b.pick(1, 2, 3, 4, 4, 6, 7)

    def clamp(counter: Index, by: int, size: Index) -> Index:
        if by < 0:
            return fold("MAX", counter + by, 0) if b.chance(0.5) else fold("MAX", counter, -by) + by
        return fold("MIN", counter + by, size - 1) if by else counter

    offsets = [-radius, *(b.rng.randint(-radius, radius) for _ in range(b.pick(0, 0, 1, 2))), b.pick(radius, radius, 0)]
    rows = b.chance(0.15)
    taps: list[Value] = [at(image, clamp(i, b.pick(-1, 0, 1) * rows, n), clamp(j, by, m)) for by in offsets]
    # Beside a plain sum, the term is the only product that can be fused.
    value: Value = b.combine(taps) if b.chance(0.3) else reduce(partial(Binary, "+"), taps)
    for _ in range(b.pick(1, 1, 2)):
        term = b.ramp(b.pick(j, j, j, i))
        term = b.pick(term, term, term, Binary("*", term, b.ramp(j)), Binary("*", term, at(image, i, j)))
        value = Binary(b.pick("+", "+", "-"), *b.shuffled([term, value]))
    loop = b.loop if b.chance(0.3) else plain_loop
    return b.nest([(i, 0, n)], loop(j, 0, m, Assign(out, b.pick("=", "=", "+="), value)))


def ratios(b: Builder) -> Block:
    """A sum over pairs of rows that raises no exception on its positive data, but would on zeros."""
    if not b.floating:
        return ()
    b.positive = True
    n, m, p = b.size("n"), b.size("m"), b.size("p")
    out = at(b.array(2, m), i, j)
    x, y = at(b.array(2), *b.shuffled([i, k])), at(b.array(2), *b.shuffled([j, k]))

    def above_zero() -> Value:
        both = Binary("+", x, y)
        options: list[Value] = [x, y, both, Binary("*", x, y), Call("sqrt", both)]
        return b.rng.choice(options)

    gap = Binary("-", x, y)
    tops: list[Value] = [x, y, b.constant(), gap, Binary("*", gap, gap)]
    term: Value = Binary("/", b.rng.choice(tops), above_zero())
    if b.chance(0.35):
        term = Binary("*", b.pick(x, y), b.pick(term, term, term, Call("log", above_zero())))
    plane: list[Range] = [(i, 0, n), (j, 0, m)]
    if b.chance(0.6):
        return b.nest(b.shuffled([*plane, (k, 0, p)]), Assign(out, "+=", term))
    total: Value = ACC if b.chance(0.7) else Binary("/", b.constant(), ACC)
    return b.nest(
        plane, Assign(ACC, "=", Constant(0)), b.loop(k, 0, p, Assign(ACC, "+=", term)), Assign(out, "=", total)
    )
