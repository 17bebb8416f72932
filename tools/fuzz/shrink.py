"""Reduces a faulty program to one small kernel. Every candidate is proved well defined again."""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace

from .extents import Unsafe, shapes
from .generate import Program
from .index import Index, index
from .kernel import (
    Access,
    Assign,
    Binary,
    Block,
    Call,
    Constant,
    Convert,
    Exit,
    If,
    Kernel,
    Logic,
    Loop,
    Lower,
    Node,
    Passing,
    Scoped,
    Select,
    Statement,
    Within,
    substitute,
    walk,
)

# A step offers smaller programs; the first that still fails replaces the current one.
Step = Callable[[Program], Iterator[Program]]


def _simpler_index(value: Index) -> Iterator[Index]:
    if value.constant and value.terms:
        yield value - value.constant
    for atom, factor in value.terms:
        if len(value.terms) > 1 or not isinstance(atom, str):
            yield value - index(atom) * factor


def _simpler(node: Node) -> Iterator[tuple[Node, ...]]:
    if isinstance(node, Statement):
        yield ()
    match node:
        case Loop():
            # The safety proof refuses this if the body still uses the counter.
            if not any(isinstance(inner, Exit) for inner in walk(node.body)):
                yield node.body
            if node.pragma:
                yield (replace(node, pragma=""),)
            if (node.step, node.inclusive, node.pointers) != (1, False, False):
                yield (Loop(node.counter, node.low, node.high, node.body, pragma=node.pragma),)
            yield from ((replace(node, low=low),) for low in _simpler_index(node.low))
            yield from ((replace(node, high=high),) for high in _simpler_index(node.high))
        case If():
            yield from (node.body, node.otherwise)
        case Within() | Scoped():
            yield node.body
        case Logic():
            yield from ((node.left,), (node.right,))
        case Assign() if not isinstance(node.value, Constant):
            yield (replace(node, value=Constant(1)),)
        # `x | 1` is what keeps an integer divisor from being zero.
        case Binary() if node.op != "|":
            yield from ((node.left,), (node.right,))
        case Call():
            yield (node.argument,)
        case Select():
            yield from ((node.yes,), (node.no,))
        case Convert():
            yield (Constant(1),)
        case Access():
            for d, subscript in enumerate(node.subscripts):
                for simpler in _simpler_index(subscript):
                    yield (replace(node, subscripts=(*node.subscripts[:d], simpler, *node.subscripts[d + 1 :])),)


def _with_kernels(program: Program, kernels: Iterator[Kernel]) -> Iterator[Program]:
    for kernel in kernels:
        try:
            for case in kernel.cases:
                shapes(kernel, case)
        except Unsafe:
            continue
        yield replace(program, kernels=(kernel,))


def _one_kernel(program: Program) -> Iterator[Program]:
    if len(program.kernels) > 1:
        yield from _with_kernels(program, iter(program.kernels))


def _one_case(kernel: Kernel) -> Iterator[Kernel]:
    if len(kernel.cases) > 1:
        yield from (replace(kernel, cases=(case,)) for case in kernel.cases)


def _plainer_kernel(kernel: Kernel) -> Iterator[Kernel]:
    options = [
        replace(kernel, arrays=tuple(replace(array, cleared=True) for array in kernel.arrays)),
        replace(kernel, counter_type="int", size_type="int"),
        replace(kernel, arrays=tuple(replace(array, cast=False) for array in kernel.arrays)),
        replace(kernel, restrict=False),
        replace(kernel, target=""),
        replace(kernel, described=False),
        replace(kernel, recipe=()),
        *(replace(kernel, recipe=kernel.recipe[:n] + kernel.recipe[n + 1 :]) for n in range(1, len(kernel.recipe))),
        replace(kernel, cases=tuple(replace(x, overlap=None, overrun=0, repeat_rows=False) for x in kernel.cases)),
    ]
    if not kernel.has(Lower):
        options.append(replace(kernel, passing=Passing.ARGUMENTS))
    yield from (option for option in options if option != kernel)


def _smaller_body(kernel: Kernel) -> Iterator[Kernel]:
    # Any change could leave an uncleared local array read before it is written, or a workspace as the wrong type.
    overlaps = filter(None, map(kernel.overlap, kernel.cases))
    reused = any(array.reuses and array.name == guest for _, guest, _ in overlaps for array in kernel.arrays)
    if not reused and all(array.cleared for array in kernel.arrays):
        for node in walk(kernel.body):
            bodies: Iterator[Block] = (substitute(kernel.body, node, simpler) for simpler in _simpler(node))
            yield from (replace(kernel, body=body).pruned() for body in bodies)


def _smaller_sizes(kernel: Kernel) -> Iterator[Kernel]:
    case = kernel.cases[0]
    for d, size in enumerate(case.sizes):
        for smaller in sorted({x for x in (1, 2, size // 2, size - 1) if 0 < x < size}):
            sizes = (*case.sizes[:d], smaller, *case.sizes[d + 1 :])
            yield replace(kernel, cases=(replace(case, sizes=sizes), *kernel.cases[1:]))


def _fewer_flags(program: Program) -> Iterator[Program]:
    # The first of each are the optimization level and -polly.
    if program.traps:
        yield replace(program, traps=False)
    for flag in program.flags[1:]:
        yield replace(program, flags=tuple(other for other in program.flags if other != flag))
    for option in program.options[1:]:
        yield replace(program, options=tuple(other for other in program.options if other != option))


def _on_kernel(step: Callable[[Kernel], Iterator[Kernel]]) -> Step:
    return lambda program: _with_kernels(program, step(program.kernels[0]) if len(program.kernels) == 1 else iter(()))


STEPS: tuple[Step, ...] = (
    _one_kernel,
    *map(_on_kernel, (_one_case, _plainer_kernel, _smaller_body, _smaller_sizes)),
    _fewer_flags,
)


def shrink(program: Program, still_fails: Callable[[Program], bool], seconds: float) -> Program:
    deadline = time.monotonic() + seconds
    tried = {program}
    start = None
    while program != start:
        start = program
        for step in STEPS:
            candidates = step(program)
            while (candidate := next(candidates, None)) and time.monotonic() < deadline:
                if candidate not in tried:
                    tried.add(candidate)
                    if still_fails(candidate):
                        program, candidates = candidate, step(candidate)
    return program
