"""The shapes of code that a polyhedral optimizer looks for, each with the variations people write."""

from collections.abc import Callable
from dataclasses import replace

from .builder import Builder, Range, at, name_of, plain_loop
from .edges import clamped, cyclic, ratios
from .freeform import freeform
from .index import Index, fold, index
from .kernel import (
    Access,
    Array,
    Assign,
    Binary,
    Block,
    Bulk,
    Constant,
    Convert,
    DataTest,
    If,
    Layout,
    Scalar,
    Select,
    Statement,
    Swap,
    Value,
    Within,
)
from .scratch import row_buffers, stages, workspace
from .sums import contraction, convolution, fir, matrix_vector, triangular

i, j, k, q = map(index, "ijkq")
# `sum` is a result of the kernel; `acc` dies with it.
ACC, SUM = Scalar("acc"), Scalar("sum")


def product(b: Builder) -> Block:
    n, m, p = b.size("n"), b.size("m"), b.size("p")
    c = at(b.array(2, m), i, j)
    left = at(b.array(2, p), i, k) if b.chance(0.7) else at(b.array(2, n), k, i)
    right = at(b.array(2, m), k, j) if b.chance(0.7) else at(b.array(2, p), j, k)
    term = Binary("*", b.scaled(left) if b.chance(0.3) else left, right)
    rows: Range = (i, 0, n)
    columns: Range = (j, 0, m)
    depth: Range = (k, 0, p)
    if b.chance(0.2):
        columns = (j, 0, i + 1) if b.chance(0.5) else (j, i, m)
    elif b.chance(0.2):
        depth = (k, 0, i + 1) if b.chance(0.5) else (k, j, p)
    update = Assign(c, b.pick("+=", "+=", "-="), term)
    start = Assign(c, "=", Constant(0)) if b.chance(0.5) else Assign(c, "*=", b.constant())
    match b.rng.randrange(6):
        case 0 | 1:
            return b.nest(b.shuffled([rows, columns, depth]), update)
        case 2:
            return b.nest([rows, columns], start, b.loop(*depth, update))
        case 3:
            guarded = If(DataTest("!=", right, Constant(0)), (b.loop(*rows, update),))
            return b.nest([columns], b.loop(*rows, start), b.loop(*depth, guarded))
    result = ACC if b.chance(0.5) else Binary("+", b.scaled(ACC), b.scaled(c))
    first = Assign(ACC, "=", Constant(0) if b.chance(0.5) else c)
    return b.nest([rows, columns], first, b.loop(*depth, Assign(ACC, "+=", term)), Assign(c, "=", result))


def level_two(b: Builder) -> Block:
    """A matrix and two vectors as the BLAS has them: with strides, bands, a test for zero and an optional scaling."""
    n, m = b.size("n"), b.size("m")
    a, x, y = b.array(2, m), b.array(1), b.array(1)
    is_strided = b.chance(0.4)

    def cell(vector: Array, position: Index) -> Access:
        return at(vector, fold("*", position, index("t")) if is_strided else position)

    factor = b.pick(cell(x, k), cell(x, k), cell(y, k), at(a, k, k))
    body = [Assign(cell(y, i), b.pick("+=", "-="), Binary("*", factor, b.pick(at(a, k, i), at(a, k, i), at(a, i, k))))]
    if b.chance(0.3):
        body.append(Assign(b.pick(at(b.array(1), i), cell(x, k), at(a, k, i)), "+=", at(a, k, i)))
    zero = index(0)
    low, high = b.pick((zero, m), (zero, m), (k + 1, m), (zero, k), (k, k + m))
    update: Statement = b.loop(i, low, high, *body)
    if b.chance(0.6):
        update = If(b.pick(DataTest("!=", factor, Constant(0)), b.data_test(factor)), (update,))
    scale = If(b.data_test(at(a, 0, 0)), (b.loop(i, 0, m, Assign(cell(y, i), "*=", b.constant())),))
    return (scale,) * b.chance(0.3) + b.nest([(k, 0, n)], update)


def solve(b: Builder) -> Block:
    n, m = b.size("n"), b.size("m")
    a, x = b.array(2, n), b.array(2, m)
    forward = b.chance(0.6)
    eliminate = Assign(at(x, i, j), "-=", Binary("*", at(a, i, k), at(x, k, j)))
    inner = b.loop(k, 0, i, eliminate) if forward else b.loop(k, i + 1, n, eliminate)
    scale = Assign(at(x, i, j), "=", b.divide(at(x, i, j), at(a, i, i)))
    step = 1 if forward else -1
    if b.chance(0.5):
        return (b.loop(j, 0, m, plain_loop(i, 0, n, inner, scale, step=step)),)
    return (plain_loop(i, 0, n, b.loop(j, 0, m, inner, scale), step=step),)


def factor(b: Builder) -> Block:
    n = b.size("n")
    a = b.array(2, n)
    update = Assign(at(a, i, j), "-=", Binary("*", Binary("*", Constant(1), at(a, i, k)), at(a, k, j)))
    match b.rng.randrange(3):
        case 0:
            scale = b.loop(i, k + 1, n, Assign(at(a, i, k), "=", b.divide(at(a, i, k), at(a, k, k))))
            return (plain_loop(k, 0, n, scale, *b.nest(b.shuffled([(i, k + 1, n), (j, k + 1, n)]), update)),)
        case 1:
            pivot = Assign(at(a, i, j), "=", b.divide(at(a, i, j), at(a, j, j)))
            below = b.loop(j, 0, i, b.loop(k, 0, j, update), pivot)
            return (plain_loop(i, 0, n, below, b.loop(j, i, n, b.loop(k, 0, i, update))),)
    # Floyd-Warshall.
    detour: Value = Binary("+", at(a, i, k), at(a, k, j))
    if b.floating:
        detour = Binary("*", Constant(4), detour)
    relax = If(DataTest("<", detour, at(a, i, j)), (Assign(at(a, i, j), "=", detour),))
    return (plain_loop(k, 0, n, *b.nest(b.shuffled([(i, 0, n), (j, 0, n)]), relax)),)


def stencil(b: Builder) -> Block:
    rank, radius = b.pick(1, 2, 2, 2, 3), b.pick(1, 1, 1, 2)
    counters, sizes = [i, j, k][:rank], [b.size(name) for name in "nmp"[:rank]]
    periodic = b.chance(0.1)
    margin = 0 if periodic else radius
    ranges = b.shuffled([(counter, margin, size - margin) for counter, size in zip(counters, sizes, strict=True)])
    grid = b.array(rank, sizes[-1])

    def neighbour(array: Array) -> Access:
        moved = [counter + b.rng.randint(-margin, radius) * b.pick(0, 1, 1) for counter in counters]
        return at(array, *(fold("%", x, size) if periodic else x for x, size in zip(moved, sizes, strict=True)))

    def sweep(target: Array, source: Array) -> Block:
        value = b.combine([neighbour(source) for _ in range(b.rng.randint(2, 5))])
        return b.nest(ranges, Assign(at(target, *counters), "=", value))

    style = b.weighted({"in place": 3, "alternate": 3, "copy back": 3, "swap": 1})
    other = b.add(grid)
    body = sweep(grid if style == "in place" else other, grid)
    if style == "alternate":
        body += sweep(grid, other)
    elif style == "swap" and grid.layout is not Layout.FIXED:
        body += (Swap(grid.name, other.name),)
    elif style != "in place":
        body += b.nest(ranges, Assign(at(grid, *counters), "=", at(other, *counters)))
    return (plain_loop(q, 0, index("t"), *body),) if b.chance(0.8) else body


def window(b: Builder) -> Block:
    """A convolution, or a filter that tests for the borders."""
    n, m = b.size("n"), b.size("m")
    out, image, weights = at(b.array(2, m), i, j), b.array(2), b.array(2)
    width, stride = b.pick(index("t"), index(3)), b.pick(1, 1, 2)
    plane = b.shuffled([(i, 0, n), (j, 0, m)])
    if b.chance(0.6):
        term = Binary("*", at(image, i * stride + k, j * stride + q), at(weights, k, q))
        return b.nest([*plane, (k, 0, width), (q, 0, width)], Assign(out, "+=", term))
    left = Within(name_of(j), index(1), m, (Assign(ACC, "+=", at(image, i, j - 1)),))
    below = Within(name_of(i), index(0), n - 1, (Assign(ACC, "-=", at(image, i + 1, j)),))
    return b.nest(plane, Assign(ACC, "=", at(image, i, j)), left, below, Assign(out, "=", ACC))


def reduction(b: Builder) -> Block:
    n, m = b.size("n"), b.size("m")
    cell = at(b.array(2, m), i, j)
    value = b.decorate(cell if b.chance(0.5) else Binary("*", cell, at(b.array(1), i)), [i, j])
    column = at(b.array(1), j)

    def into(target: Access | Scalar) -> Statement:
        if b.chance(0.2):
            return Assign(target, "=", Select(DataTest(">", value, target), value, target))
        return Assign(target, b.pick("+=", "-=") if b.floating else b.pick("+=", "+=", "^=", "-="), value)

    match b.rng.randrange(4):
        case 0:
            return b.nest([(j, 0, m), (i, 0, n)], into(SUM))
        case 1:
            return b.nest([(j, 0, m), (i, 0, n)], into(column), *([into(SUM)] if b.chance(0.4) else []))
    body: Block = (Assign(ACC, "=", Constant(0)), b.loop(i, 0, n, into(ACC)), Assign(column, "=", ACC))
    if b.chance(0.5):
        body += (b.loop(i, 0, n, Assign(cell, "-=", Binary("*", Constant(1), ACC))),)
    return b.nest([(j, 0, m)], *body)


def carried(b: Builder) -> Block:
    """A scalar that outlives an iteration: a delayed value, a recurrence or the last match."""
    n, m = b.size("n"), b.size("m")
    source, target = at(b.array(2, m), i, j), at(b.array(2, m), i, j)
    keep = b.pick(ACC, SUM)
    body: Block = b.pick(
        (Assign(target, "=", b.combine([source, keep])), Assign(keep, "=", source)),
        (Assign(keep, "=", b.combine([keep, source])), Assign(target, "=", keep)),
        (Assign(keep, "=", b.scaled(source)), Assign(source, "=", target), Assign(target, "=", keep)),
        (Assign(target, "+=", source), If(b.data_test(source), (Assign(SUM, "=", Convert(i * 128 + j)),))),
    )
    before = (Assign(keep, "=", b.constant()),) if b.chance(0.7) else ()
    after = (Assign(at(b.array(1), j), "=", keep),) if b.chance(0.4) else ()
    return b.nest([(j, 0, m)], *before, b.loop(i, 0, n, *body), *after)


def decisions(b: Builder) -> Block:
    """Running values that tests on data both read and assign, as in a scaled norm or a search for the two best."""
    n, m = b.size("n"), b.size("m")
    source, target = at(b.array(2, m), i, j), at(b.array(2, m), i, j)
    variables = [ACC, SUM, Scalar("seen")][: b.pick(2, 3)]

    def assignment() -> Statement:
        own, other = b.rng.sample(variables, 2)
        value = b.pick(source, other, b.combine([own, source]), b.combine([own, other]), b.divide(source, other))
        return Assign(own if b.chance(0.8) else target, "=", value)

    def block(depth: int) -> Block:
        parts: list[Statement] = [assignment() for _ in range(b.pick(1, 2) if depth == 0 else b.pick(0, 0, 1))]
        if depth > 0:
            against = DataTest(b.pick("<", ">"), b.rng.choice(variables), b.pick(source, source, target))
            test = b.pick(against, against, b.data_test(source), b.affine_test([i, j]))
            otherwise = block(b.rng.randrange(depth)) if b.chance(0.7) else ()
            parts.append(If(test, block(depth - 1), otherwise))
        return tuple(b.shuffled(parts))

    before = [Assign(variable, "=", b.constant()) for variable in variables if b.chance(0.5)]
    after = Assign(at(b.array(1), j), "=", b.combine(variables))
    return b.nest([(j, 0, m)], *before, b.loop(i, 0, n, *block(b.pick(1, 2, 2))), after)


def temporary(b: Builder) -> Block:
    """A local array that is filled whole and read in part, or a result that is overwritten."""
    n, m = b.size("n"), b.size("m")
    source, target = at(b.array(2, m), i, j), at(b.array(2, m), i, j)
    value = b.decorate(b.combine([source]), [i, j])
    low, high = b.pick(0, 0, 1, 3), b.pick(n, n - 1, fold("/", n, 2))
    match b.rng.randrange(3):
        case 0:
            cell = at(b.local(1), i)
            use = b.loop(i, low, high, Assign(target, "=", b.combine([cell, replace(cell, subscripts=(n - 1 - i,))])))
            return b.nest([(j, 0, m)], plain_loop(i, 0, n, Assign(cell, "=", value)), use)
        case 1:
            cell = at(b.local(2), i, j)
            fill = plain_loop(j, 0, m, plain_loop(i, 0, n, Assign(cell, "=", value)))
            return (fill, *b.nest(b.shuffled([(i, low, high), (j, 0, m)]), Assign(target, "+=", cell)))
    dead = b.nest([(j, 0, m), (i, 0, n)], Assign(target, "=", value))
    return dead + b.nest([(j, b.pick(0, 1), m), (i, low, high)], Assign(target, "=", b.scaled(source)))


def bulk(b: Builder) -> Block:
    n, m, p = b.size("n"), b.size("m"), b.size("p")
    a = b.array(2, m)
    other = b.add(a)
    if a.layout is Layout.RECORDS:
        return ()
    row = at(a, i, 0)
    call = b.pick(
        Bulk("memset", row, None, b.pick(m, i + 1)),
        Bulk("memcpy", row, at(other, b.pick(i, n - 1 - i), 0), m),
        Bulk("memmove", at(a, i, b.pick(0, 1, 2)), at(a, b.pick(i, i + 1), b.pick(0, 1)), m),
    )
    update = Assign(at(a, i, j), "+=", Binary("*", at(b.array(2, p), i, k), at(b.array(2, m), k, j)))
    work = b.nest([(j, 0, m), (k, 0, p)], update)
    if b.chance(0.3):
        return b.nest([(i, 0, n)], call) + b.nest([(i, 0, n)], *work)
    return b.nest([(i, 0, n)], *b.pick((call, *work), (call, *work), (*work, call)))


FAMILIES: dict[Callable[[Builder], Block], int] = {
    freeform: 10,
    product: 6,
    level_two: 4,
    solve: 2,
    factor: 2,
    stencil: 4,
    window: 2,
    reduction: 3,
    carried: 2,
    decisions: 3,
    temporary: 2,
    bulk: 2,
    stages: 4,
    row_buffers: 3,
    workspace: 3,
    cyclic: 5,
    clamped: 7,
    ratios: 4,
    convolution: 6,
    fir: 3,
    contraction: 3,
    matrix_vector: 3,
    triangular: 4,
}
