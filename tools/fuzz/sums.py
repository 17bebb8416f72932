"""Families of ordered sums that may run in blocks of registers: convolutions, filters and products."""

from .builder import Builder, Range, at, name_of, plain_loop
from .index import Index, index
from .kernel import Access, Assign, Binary, Block, Constant, DataTest, If, Scalar, Select, Statement, Value, Within

i, j, k, q, u, v = map(index, "ijkquv")
ACC = Scalar("acc")


def _times(b: Builder, first: Value, second: Value) -> Value:
    return Binary("*", *b.shuffled([b.scaled(first) if b.chance(0.2) else first, second]))


def _sum_into(b: Builder, out: Access, free: list[Range], summed: list[Range], term: Value, *tests: Range) -> Block:
    """The ways to write `out = sum of term`. A term counts only where each counter of `tests` is within its bounds."""

    def add(target: Access | Scalar) -> Statement:
        statement: Statement = Assign(target, b.pick("+=", "+=", "+=", "-="), term)
        for counter, low, high in tests:
            statement = Within(name_of(counter), index(low), index(high), (statement,))
        return statement

    start: Value = Constant(0) if b.chance(0.6) else at(b.array(1), b.rng.choice(free)[0])
    match b.rng.randrange(6):
        case 0:
            # The bounds of a test may use only counters outside its own.
            return b.nest([*free, *summed] if tests else b.shuffled([*free, *summed]), add(out))
        case 1:
            return b.nest(free, Assign(out, "=", start), *b.nest(summed, add(out)))
    rectified = Select(DataTest(">", ACC, Constant(0)), ACC, Constant(0))
    results: list[Value] = [ACC, ACC, rectified, Binary("+", b.scaled(ACC), b.scaled(out))]
    return b.nest(free, Assign(ACC, "=", start), *b.nest(summed, add(ACC)), Assign(out, "=", b.rng.choice(results)))


def _taps(b: Builder) -> Index:
    return b.pick(index("t"), index("t"), index("t") + 1, index(3), index(5))


def convolution(b: Builder) -> Block:
    """Over a plane, often with channels on both sides, and with tests that skip the padding."""
    n, m, width, stride = b.size("n"), b.size("m"), _taps(b), b.pick(1, 1, 1, 2)
    pad = b.pick(index(0), index(1), index(1), index(2), index("t") - 1)
    inputs: list[Range] = [(u, 0, b.pick(index("t"), index("p"), index(3)))] * b.chance(0.7)
    outputs: list[Range] = [(v, 0, b.size("p"))] * b.chance(0.6)
    channels_last = b.chance(0.3)

    def cell(channels: list[Range], row: Index, column: Index) -> Access:
        rest = [counter for counter, _, _ in channels]
        subscripts = [row, column, *rest] if channels_last else [*rest, row, column]
        return at(b.array(len(subscripts)), *subscripts)

    top, left = i * stride - pad, j * stride - pad
    term = _times(b, cell(inputs, top + k, left + q), cell(outputs + inputs, k, q))
    tests: list[Range] = [(k, top * -1, n * stride - top), (q, left * -1, m * stride - left)]
    plane: list[Range] = [(i, 0, n), (j, 0, m)]
    window: list[Range] = [(k, 0, width), (q, 0, width)]
    free, summed = (plane + outputs, window + inputs) if channels_last else (outputs + plane, inputs + window)
    return _sum_into(b, cell(outputs, i, j), free, summed, term, *(tests if pad != index(0) else []))


def fir(b: Builder) -> Block:
    """One signal or several, with the history before it, or with a start that has too few samples."""
    n, taps = b.size("n"), b.size("p") if b.chance(0.6) else _taps(b)
    signals: list[Range] = [(j, 0, b.size("m"))] * b.chance(0.3)

    def sample(position: Index) -> Access:
        return at(b.array(2), *b.pick((j, position), (position, j))) if signals else at(b.array(1), position)

    summed: Range = (k, 0, taps)
    tests: list[Range] = []
    match b.rng.randrange(6):
        case 0:
            position, tests = i - k, [(k, 0, i + 1)]
        case 1:
            position, summed = i - k, (k, 0, i + 1)
        case _:
            position = b.pick(i + k, i + taps - 1 - k, i + taps - 1 - k, i * 2 + k, i + k * 2)
    term = _times(b, at(b.array(1), k), sample(position))
    return _sum_into(b, sample(i), b.shuffled([*signals, (i, 0, n)]), [summed], term, *tests)


def contraction(b: Builder) -> Block:
    """Two tensors with two summed subscripts, in any order."""
    n, m, p = b.size("n"), b.size("m"), b.size("p")
    free: list[Range] = [(i, 0, n), (j, 0, m)]
    left, right, out = [i, k, q], [j, k, q], [i, j]
    if b.chance(0.4):
        # On both sides, it makes a batch of contractions.
        for subscripts in b.pick([left], [right], [left, right]):
            subscripts.append(u)
        free.append((u, 0, _taps(b)))
        out.append(u)
    x, y, z = (at(b.array(len(subscripts)), *b.shuffled(subscripts)) for subscripts in (left, right, out))
    summed: list[Range] = [(k, 0, p), (q, 0, b.pick(_taps(b), _taps(b), n))]
    return _sum_into(b, z, b.shuffled(free), b.shuffled(summed), _times(b, x, y))


def matrix_vector(b: Builder) -> Block:
    """A sum along each row or column, perhaps of a triangle or band, or with the other half of a symmetric product."""
    n, m = b.size("n"), b.size("m")
    cell = at(b.array(2, m), i, k) if b.chance(0.7) else at(b.array(2, n), k, i)
    x, y, zero = b.array(1), b.array(1), index(0)
    term = _times(b, cell, at(x, k))
    if b.chance(0.8):
        low, high = b.pick((zero, m), (zero, m), (zero, m), (zero, i + 1), (i, m), (i, i + m))
        return _sum_into(b, at(y, i), [(i, 0, n)], [(k, low, high)], term)
    mirrored = Assign(at(y, k), "+=", _times(b, cell, at(x, i)))
    row = b.loop(k, 0, i, mirrored, Assign(ACC, "+=", term))
    return b.nest([(i, 0, n)], Assign(ACC, "=", Constant(0)), row, Assign(at(y, i), "+=", b.scaled(ACC)))


def triangular(b: Builder) -> Block:
    """The BLAS's products and solves with a triangle, which skip a column whose factor is zero."""
    n, m = b.size("n"), b.size("m")
    a, x, upper = b.array(2, n), b.array(2), b.chance(0.5)
    low, high = (index(0), k) if upper else (k + 1, n)

    def unless_zero(factor: Access, *body: Statement) -> Statement:
        return If(DataTest("!=", factor, Constant(0)), (Assign(ACC, "=", b.scaled(factor)), *body))

    def add(target: Access, source: Access, op: str = "+=") -> Statement:
        return Assign(target, op, Binary("*", ACC, source))

    match b.rng.randrange(4):
        case 0:  # An update of one triangle.
            column = b.loop(i, low, high, add(at(a, k, i), at(x, j, i)))
            return b.nest([(k, 0, n), (j, 0, m)], unless_zero(at(x, j, k), column))
        case 1:  # In place, with the triangle on the right.
            scale = b.loop(j, 0, m, Assign(at(x, k, j), "*=", at(a, k, k)))
            others = b.loop(i, low, high, unless_zero(at(a, k, i), b.loop(j, 0, m, add(at(x, k, j), at(x, i, j)))))
            return (plain_loop(k, 0, n, scale, others, step=-1 if upper else 1),)
    pivot, solves = at(x, j, k), b.chance(0.4)
    column = b.loop(i, low, high, add(at(x, j, i), at(a, k, i), "-=" if solves else "+="))
    if solves:
        step = unless_zero(pivot, Assign(ACC, "=", b.divide(pivot, at(a, k, k))), Assign(pivot, "=", ACC), column)
    else:
        step = unless_zero(pivot, column, Assign(pivot, "=", Binary("*", ACC, at(a, k, k))))
    return b.nest([(j, 0, m)], plain_loop(k, 0, n, step, step=1 if upper != solves else -1))
