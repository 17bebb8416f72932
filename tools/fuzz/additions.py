"""What programmers add to a finished nest: bounds checks, pragmas and recipes."""

from collections.abc import Iterator
from dataclasses import replace

from .builder import Builder
from .kernel import Access, Assign, Block, Check, Loop, Reaction, Scoped, substitute, walk

PRAGMAS = ("unroll_count(2)", "unroll_count(3)", "unroll(disable)", "vectorize(disable)", "distribute(enable)")
# These allow LLVM to reorder a floating-point sum.
INTEGER_PRAGMAS = ("vectorize(enable)", "vectorize_width(4) interleave_count(2)", "vectorize_predicate(enable)")


def with_checks(b: Builder, body: Block) -> Block:
    """Tests some subscripts just before the statement that uses them."""
    reaction, signed = b.rng.choice(list(Reaction)), b.chance(0.4)
    statements = [node for node in walk(body) if isinstance(node, Assign)]
    places = [
        (statement, access, dimension)
        for statement in statements
        for access in dict.fromkeys(node for node in walk((statement,)) if isinstance(node, Access))
        for dimension in range(len(access.subscripts))
    ]
    for statement, access, dimension in b.shuffled(places)[: b.pick(1, 2, 2, 4)]:
        body = substitute(body, statement, (Check(access, dimension, reaction, signed), statement))
    return body


def _height(loop: Loop) -> int:
    return 1 + max((_height(node) for node in walk(loop.body) if isinstance(node, Loop)), default=0)


def with_pragma(b: Builder, body: Block) -> Block:
    loop = b.rng.choice([node for node in walk(body) if isinstance(node, Loop)])
    if _height(loop) > 1 and b.chance(0.8):
        pragma = b.pick("unroll_and_jam", "unroll_and_jam(2)", "unroll_and_jam(3)", "clang loop distribute(enable)")
    else:
        pragma = "clang loop " + b.rng.choice(PRAGMAS if b.floating else PRAGMAS + INTEGER_PRAGMAS)
    return substitute(body, loop, (replace(loop, pragma=pragma),))


def _loops(block: Block) -> Iterator[Loop]:
    for node in block:
        if isinstance(node, Loop):
            yield node
        elif isinstance(node, Scoped):
            yield from _loops(node.body)


def _positions(block: Block, prefix: str = "") -> Iterator[tuple[str, Loop]]:
    for number, loop in enumerate(_loops(block), 1):
        yield f"{prefix}{number}", loop
        yield from _positions(loop.body, f"{prefix}{number}.")


def _reordering(b: Builder, height: int) -> str:
    sizes = ",".join(str(b.pick(1, 2, 3, 4, 8, 16, 32)) for _ in range(b.rng.randint(1, min(height, 3))))
    steps = {f"tile({sizes})": 4, "reverse": 2, "fuse": 1, "parallelize": 1}
    if height > 1:
        order = b.pick("2,1", "2,1", "3,2", "3,1,2", "2,3,1", "3,1") if height > 2 else "2,1"
        steps |= {f"interchange({order})": 4, f"skew({b.pick(1, 2, -1)})": 2, f"jam({b.pick(2, 3, 4)})": 2}
        steps[b.pick("jam(2) jam(2)", "jam(2,3)")] = 1
    return b.weighted(steps)


def recipe(b: Builder, body: Block) -> tuple[str, ...]:
    """A loop's position and the steps for it. Many are illegal, and must then be refused."""
    loops = dict(_positions(body))
    if not loops:
        return ()
    position = b.weighted({position: _height(loop) ** 2 for position, loop in loops.items()})
    steps = [_reordering(b, _height(loops[position])) for _ in range(b.pick(0, 1, 1, 1, 2, 2, 3))]
    if b.chance(0.25):
        lanes, cells = b.pick(2, 4, 8, 16, 32), f"{b.pick(1, 2, 3, 6)},{b.pick(2, 4, 8, 24)}"
        blocks = ("block", "stage", f"block({cells})", f"block({cells}) stage({b.pick(2, 20)},{b.pick(9, 40)},7)")
        steps = [*steps[:1], b.pick("lanes", f"lanes({lanes})", *blocks[: 4 * (_height(loops[position]) > 1)])]
    elif not steps or b.chance(0.3):
        steps.append(b.pick("distribute", "vectorize", "vectorize(4)", "interleave(2)", "unroll(2)", "unroll(3)"))
    return (position, *steps)
