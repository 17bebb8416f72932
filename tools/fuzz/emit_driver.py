"""Prints the `main` that calls each kernel. It is compiled once, without the plugin, for both builds."""

from .emit_kernel import RESULTS
from .extents import Shape, shapes
from .interface import Interface, cell_type, dimension_names, prelude
from .kernel import FLOATS, SIZES, Access, Array, Assign, Bulk, Case, Kernel, Layout, Lower, Passing, Swap, walk

BYTES = {"unsigned char": 1, "short": 2, "int": 4, "unsigned": 4, "float": 4, "double": 8, "unsigned long": 8}


def _kind(element: str) -> str:
    return element.upper() if element in FLOATS else "INTEGER"


def _written(kernel: Kernel) -> set[str]:
    names: set[str] = set()
    for node in walk(kernel.body):
        if isinstance(node, Assign | Bulk) and isinstance(node.target, Access):
            names.add(node.target.array)
        elif isinstance(node, Swap):
            names |= {node.first, node.second}
    return names


def _allocations(interface: Interface, case: Case, shape: dict[str, Shape]) -> list[str]:
    kernel = interface.kernel
    cells = {array.name: shape[array.name].cells for array in interface.arrays}
    writable = _written(kernel)
    host, guest, offset = kernel.overlap(case) or ("", "", 0)
    shared = host in cells and guest in cells
    reused = shared and kernel.array(guest).reuses == host
    if shared and not reused:
        # A negative offset counts from the end: sharing one element is the hardest overlap to detect.
        offset = offset if offset >= 0 else max(cells[host] + offset, 0)
        cells[host] = max(cells[host], offset + cells[guest])
        writable.add(host)

    def allocate(array: Array) -> str:
        size = f"sizeof({cell_type(array)}) * {cells[array.name]}"
        if kernel.is_static(array):
            return f"adopt({interface.place(array.name)}, {size}, {_kind(array.element)})"
        if reused and array.name == host:
            # Whole words align it for both types.
            words = (max(cells[x] * BYTES[kernel.array(x).element] for x in (host, guest)) + 7) // 8
            return f"buffer({words * 8}, INTEGER, 1)"
        if array.table:
            return f"index_table({cells[array.name]}, {max(case.sizes[0], 1)})"
        if shared and array.name == guest:
            return f"({cell_type(array)} *){host} + {offset}"
        return f"buffer({size}, {_kind(array.element)}, {int(array.name in writable)})"

    guest_last = sorted(interface.arrays, key=lambda array: array.name == guest)
    lines = [f"void *{array.name} = {allocate(array)};" for array in guest_last]
    for array in interface.arrays:
        if array.layout is Layout.ROWS:
            rows, length = shape[array.name].dimensions
            table = f"row_table({array.name}, {rows}, sizeof({array.element}) * {length}, {int(case.repeat_rows)})"
            lines.append(f"{array.name} = {table};")
    return lines


def _call(interface: Interface, case: Case, check_errno: bool) -> list[str]:
    kernel = interface.kernel
    needed = shapes(kernel, case)
    shape = needed | interface.fixed
    numbers = {name: shape[x.name].dimensions[d] for x in kernel.arrays for d, name in dimension_names(x).items()}
    numbers |= dict(zip(SIZES, case.sizes, strict=True))
    for array in interface.arrays:
        numbers[f"{array.name}_rows"] = shape[array.name].dimensions[0]
        numbers[f"{array.name}_cells"] = shape[array.name].cells
    for name, check in interface.checks.items():
        numbers[name] = max(needed[check.access.array].extents[check.dimension] - case.shortfall, 0)
    inputs = {name: str(numbers[name]) for name in interface.numbers}
    inputs |= {array.name: array.name for array in interface.arrays if not kernel.is_static(array)}

    lines = [f"begin({case.seed}, {int(kernel.positive)});", *_allocations(interface, case, shape)]
    lines.append(
        f"void *results = buffer(sizeof({kernel.value_type}) * {len(RESULTS)}, {_kind(kernel.value_type)}, 1);"
    )
    arguments = list(inputs.values())
    if kernel.passing is not Passing.ARGUMENTS:
        arguments = []
        if kernel.passing is Passing.STRUCT:
            lines.append(f"struct {kernel.name}_in in[1];")
            arguments = ["in"]
        lines += [f"{interface.place(name)} = {value};" for name, value in inputs.items()]
    limit = "0"
    if kernel.has(Lower):
        lines.append(f"{kernel.size_type} spare = 1000;")
        limit = interface.place("n") if case.limit_is_size else "spare"
        arguments.append(f"&{limit}")
    lines.append(f"before_call(); if (!_setjmp(stopped)) {kernel.name}({', '.join([*arguments, 'results'])});")
    label = f"{kernel.name} sizes={','.join(map(str, case.sizes))}"
    return [*lines, f'finish("{label}", {int(check_errno)}, {limit});']


def emit_driver(kernels: tuple[Kernel, ...], check_errno: bool) -> str:
    lines = ['#include "harness.h"', prelude(kernels)]
    calls: list[str] = []
    for kernel in kernels:
        interface = Interface(kernel)
        lines += [*interface.declarations("extern "), interface.signature() + ";"]
        for case in kernel.cases:
            calls += ["  {", *("    " + line for line in _call(interface, case, check_errno)), "  }"]
    return "\n".join([*lines, "", "int main(int argc, char **argv) {", "  start(argv[1]);", *calls, "}", ""])
