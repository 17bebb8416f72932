"""Appends to the corpus on stdin a `main` that runs each function and prints a hash of what it wrote."""

import re
import sys

# i, j, k, n and s. With the last, unsigned products wrap on their way to a small index.
SIGNED = ["9, 7, 30, 23, 11", "-9, 7, 3, -23, -11"]
UNSIGNED = ["40, 7, 50, 1, 2", "40, 7, 50, 2, 1"]
WRAPPING = {"grid": "0x80000009u, 7, 3, 24, 5", "volume": "0x80000009u, 7, 3, 24, 5"}

source = sys.stdin.read()
print(f"int printf(const char *, ...);\n{source}\nenum {{ SIZE = 12000 }};\nint main(void) {{")
for family, number, cell, index in re.findall(r"void ([a-z]+)(\d+)\((\w+) \*a,.* (\w+) \*out\)", source):
    if index == "unsigned" and family == "looped":
        continue
    cases = [UNSIGNED[0], WRAPPING.get(family, UNSIGNED[1])] if index == "unsigned" else SIGNED
    for arguments in cases:
        print(f"""{{
  static {cell} a[SIZE], b[SIZE], c[SIZE];
  {index} out[64];
  unsigned long hash = 0;
  for (int x = 0; x < SIZE; x++) a[x] = x % 89, b[x] = x % 1009, c[x] = x % 97;
  for (int x = 0; x < 64; x++) out[x] = x * 7 % 13;
  {family}{number}(a + SIZE / 2, b + SIZE / 2, c + SIZE / 2, {arguments}, out);
  for (int x = 0; x < SIZE; x++) hash = hash * 31 + (long)a[x];
  printf("{family}{number} %lx %ld\\n", hash, (long)out[0]);
}}""")
print("}")
