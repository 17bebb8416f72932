"""One small change that keeps a kernel looking like its family while its dependences differ."""

from dataclasses import replace

from .builder import Builder
from .index import index
from .kernel import Access, Assign, Block, Bulk, Exit, If, Loop, Lower, Node, Passing, Scalar, substitute, walk


def near_miss(b: Builder, body: Block) -> Block:
    # A changed memcpy could overlap itself.
    in_bulk = [part for node in walk(body) if isinstance(node, Bulk) for part in walk((node,))]
    accesses = [node for node in walk(body) if isinstance(node, Access) and node not in in_bulk]
    loop = b.rng.choice([node for node in walk(body) if isinstance(node, Loop)])
    if b.passing is not Passing.ARGUMENTS and b.chance(0.5):
        lower = Lower(index(loop.counter) + b.pick(2, 9))
        return substitute(body, loop, (replace(loop, body=(*loop.body, lower)),))
    if b.chance(0.5):
        access = b.rng.choice(accesses)
        return substitute(body, access, (_change_access(b, access),))
    return substitute(body, loop, (_change_loop(b, loop),))


def _change_access(b: Builder, access: Access) -> Node:
    subscripts = list(access.subscripts)
    dimension = b.rng.randrange(len(subscripts))
    match b.rng.randrange(6):
        case 0 | 1:
            peers = [array.name for array in b.arrays if array.rank == len(subscripts) and not array.table]
            return replace(access, array=b.rng.choice(peers))
        case 2:
            subscripts.reverse()
        case 3:
            subscripts[dimension] = b.pick(index(0), subscripts[dimension] * 2, b.rng.choice(subscripts))
        case _:
            subscripts[dimension] += b.pick(1, 1, 2, -1)
    return replace(access, subscripts=tuple(subscripts), field=b.pick("x", "y"))


def _change_loop(b: Builder, loop: Loop) -> Node:
    counter = index(loop.counter)
    targets = [node.target for node in loop.body if isinstance(node, Assign)]
    test = b.data_test(b.rng.choice(targets)) if targets and b.chance(0.6) else b.affine_test([counter])
    match b.rng.randrange(5):
        case 0:
            return replace(loop, step=-loop.step)
        case 1:
            return replace(loop, low=loop.low + b.pick(0, 1), high=loop.high + b.pick(-1, 1))
        case 2:
            return replace(loop, body=(If(test, loop.body),))
        case 3 if targets:
            # The partial result escapes, so it can no longer live in a register or be reordered.
            return replace(loop, body=(*loop.body, Assign(Scalar("seen"), "+=", b.rng.choice(targets))))
    leave = Exit(test, b.pick("break", "goto done", "return", "continue"))
    return replace(loop, body=b.pick((*loop.body, leave), (leave, *loop.body)))
