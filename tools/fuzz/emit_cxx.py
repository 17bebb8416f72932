"""Prints a kernel as C++ on containers, behind a function with the C signature that the driver calls."""

from .emit_kernel import HEADER, Printer
from .interface import cell_type, dimension_names
from .kernel import Access, Array, Check, Exit, Layout, Scalar, Scoped, walk

VECTORS = """\
#include <vector>
// Lends the harness's memory to a vector, so that fences and overlaps work as in C.
template <class T> struct Lent {
  using value_type = T;
  void *memory;
  T *allocate(size_t) { return static_cast<T *>(memory); }
  void deallocate(T *, size_t) {}
  void construct(T *) {}
  bool operator==(const Lent &other) const { return memory == other.memory; }
  bool operator!=(const Lent &other) const { return memory != other.memory; }
};
template <class T> using Vector = std::vector<T, Lent<T>>;
template <class T> std::vector<Vector<T>> lend_rows(void *table, size_t rows, size_t cells) {
  std::vector<Vector<T>> all;
  for (size_t i = 0; i < rows; i++) all.emplace_back(cells / rows, Lent<T>{static_cast<void **>(table)[i]});
  return all;
}
template <class T, class Size> class Matrix {
  Vector<T> cells;
  Size columns;

public:
  Matrix(void *memory, size_t count, Size columns) : cells(count, Lent<T>{memory}), columns(columns) {}
  T &operator()(Size i, Size j) { return cells.data()[i * columns + j]; }
  T &at(Size i, Size j) { return cells.at(i * columns + j); }
};
"""


def cxx_header(kernels: str) -> str:
    """Only what the text of the kernels uses: the headers take most of the compile."""
    vectors = any(word in kernels for word in ("Vector<", "Matrix<", "std::vector"))
    return "#include <array>\n" * ("std::array" in kernels) + VECTORS * vectors + f'extern "C" {{\n{HEADER}}}\n'


class CxxPrinter(Printer):
    def is_matrix(self, array: Array) -> bool:
        return array.layout is Layout.FLAT and array.rank == 2

    def container(self, array: Array) -> str:
        if array.layout is Layout.FIXED:
            name = array.element
            for extent in reversed(self.interface.fixed[array.name].dimensions):
                name = f"std::array<{name}, {extent}>"
            return name
        if array.layout is Layout.ROWS:
            return f"std::vector<Vector<{array.element}>>"
        if self.is_matrix(array):
            return f"Matrix<{array.element}, {self.kernel.size_type}>"
        return f"Vector<{cell_type(array)}>"

    def place(self, access: Access | Scalar) -> str:
        if isinstance(access, Scalar) or access in self.cursors:
            return super().place(access)
        array, subscripts = self.kernel.array(access.array), list(map(self.index, access.subscripts))
        if self.is_matrix(array):
            return f"{array.name}{'.at' * self.kernel.described}({', '.join(subscripts)})"
        if self.kernel.described and array.layout not in (Layout.FLAT, Layout.RECORDS):
            return array.name + "".join(f".at({subscript})" for subscript in subscripts)
        return super().place(access)

    def declare(self, array: Array) -> list[str]:
        if array.layout is Layout.FIXED:
            return [f"{self.container(array)} {array.name}{'{}' * array.cleared};"]
        *rows, columns = dimension_names(array).values()
        row = f"std::vector<{array.element}>"
        if rows:
            return [f"std::vector<{row}> {array.name}({rows[0]}, {row}({columns}));"]
        return [f"{row} {array.name}({columns});"]

    def scope(self, scope: Scoped) -> list[str]:
        if scope.helper and not any(isinstance(node, Exit | Check) for node in walk(scope.body)):
            return ["[&] {", *self.scope_body(scope), "}();"]
        return ["{", *self.scope_body(scope), "}"]

    def lend(self, array: Array) -> str:
        name, container = array.name, self.container(array)
        if array.layout is Layout.FIXED:
            return f"auto &{name} = *static_cast<{container} *>({name}_data);"
        if array.layout is Layout.ROWS:
            return f"auto {name} = lend_rows<{array.element}>({name}_data, {name}_rows, {name}_cells);"
        if self.is_matrix(array):
            return f"{container} {name}({name}_data, {name}_cells, {dimension_names(array)[1]});"
        return f"{container} {name}({name}_cells, {{{name}_data}});"

    def function(self) -> list[str]:
        kernel, arrays = self.kernel, self.interface.arrays
        numbers = [f"{kernel.size_type} {name}" for name in self.interface.numbers]
        results = f"{kernel.value_type} *results"
        inner = ", ".join([*numbers, *(f"{self.container(x)} &{x.name}" for x in arrays), results])
        outer = ", ".join([*numbers, *(f"void *{x.name}_data" for x in arrays), results])
        return [
            f"// {kernel.family}",
            *self.definition(f"void {kernel.name}_body({inner})"),
            f'extern "C" __attribute__((optnone, noinline)) void {kernel.name}({outer}) {{',
            *(f"  {self.lend(array)}" for array in arrays),
            f"  {kernel.name}_body({', '.join([*self.interface.arguments(), 'results'])});",
            "}",
        ]
