"""Families whose scratch memory has a lifetime: arrays in scopes, and a workspace that changes its type."""

from dataclasses import replace

from .builder import Builder, at, plain_loop
from .index import Index, index
from .kernel import Access, Array, Assign, Binary, Block, Constant, Layout, Scalar, Scoped

i, j, k, q = map(index, "ijkq")
ACC = Scalar("acc")


def _through(b: Builder, source: Access, cell: Access, target: Access, n: Index) -> Block:
    """Fills `cell` for every i below n, then reads it near i."""
    back, ahead = b.pick(0, 1, 1, 1, 2), b.pick(0, 0, 0, 1)
    positions = [i - back, i + ahead] if b.chance(0.85) else [i, n - 1 - i]
    reads = [replace(cell, subscripts=(*cell.subscripts[:-1], position)) for position in positions]
    fill = plain_loop(i, 0, n, Assign(cell, "=", b.combine([source])), step=-1 if b.chance(0.05) else 1)
    use = Assign(target, b.pick("=", "=", "+="), b.combine(reads))
    return fill, (b.loop if b.chance(0.3) else plain_loop)(i, back, n - ahead, use)


def _chain(b: Builder, length: int, n: Index) -> tuple[list[Access], bool]:
    """The arrays between the stages of a pipeline, and whether it runs once for each row j."""
    by_rows = b.chance(0.35)
    return [at(b.array(2, n), j, i) if by_rows else at(b.array(1), i) for _ in range(length + 1)], by_rows


def stages(b: Builder) -> Block:
    """Filters in a row, each with a scratch array in a scope of its own."""
    n, count = b.size("n"), b.pick(2, 2, 3)
    data, by_rows = _chain(b, count, n)
    first = b.local(1)
    body: Block = ()
    for stage in range(count):
        scratch = first if stage == 0 else b.add(first) if b.chance(0.7) else b.local(1)
        source = data[stage if b.chance(0.8) else 0]
        steps = _through(b, source, at(scratch, i), data[stage + 1], n)
        if b.chance(0.15):
            body, steps = (), body + steps
        body += (Scoped((scratch.name,), steps, helper=b.chance(0.4)),)
    if by_rows:
        return b.nest([(j, 0, b.size("m"))], *body)
    return (plain_loop(q, 0, index("t"), *body),) if b.chance(0.15) else body


def row_buffers(b: Builder) -> Block:
    """An array that lives for one iteration of the outer loop, as the hidden values of a dense layer do."""
    n, m, p = b.size("n"), b.size("m"), b.size("p")
    scratch = b.local(1)
    cell, out = at(scratch, i), at(b.array(2, n), j, i)
    term = Binary("*", at(b.array(2, p), j, k), at(b.array(2), *b.shuffled([k, i])))
    clear = Assign(cell, "=", Constant(0))
    finish = Assign(cell, "=", b.decorate(ACC, [i, j]))
    fill: Block = b.pick(
        (plain_loop(i, 0, n, Assign(ACC, "=", Constant(0)), b.loop(k, 0, p, Assign(ACC, "+=", term)), finish),),
        (plain_loop(i, 0, n, clear, b.loop(k, 0, p, Assign(cell, "+=", term))),),
        (plain_loop(i, 0, n, clear), *b.nest(b.shuffled([(k, 0, p), (i, 0, n)]), Assign(cell, "+=", term))),
    )
    use = b.loop(i, 0, n, Assign(out, "=", b.combine([cell, at(scratch, b.pick(i, n - 1 - i, index(0)))])))
    body: Block = (Scoped((scratch.name,), (*fill, use), helper=b.chance(0.3)),)
    if b.chance(0.3):
        second = b.local(1)
        body += (Scoped((second.name,), _through(b, out, at(second, i), at(b.array(2, n), j, i), n)),)
    return b.nest([(j, 0, m)], *body)


def workspace(b: Builder) -> Block:
    """Two steps that may get the same memory to work in, each under its own type."""
    # No constant size: once the loops are unrolled, LLVM itself moves a store across a read of another type.
    n = index("n")
    data, by_rows = _chain(b, 2, n)
    types = ("float", "int"), ("double", "short"), ("float", "double"), ("double", "int")
    one, other = b.shuffled(b.rng.choice(types if b.floating else (("int", "short"), ("unsigned long", "unsigned"))))
    first = b.add(Array("", one, 1, Layout.FLAT))
    second = b.add(Array("", other, 1, Layout.FLAT, reuses=first.name, cast=b.chance(0.2)))
    body = _through(b, data[0], at(first, i), data[1], n) + _through(
        b, data[b.pick(1, 1, 0)], at(second, i), data[2], n
    )
    return b.nest([(j, 0, index("m"))], *body) if by_rows else body
