"""Prints the attributes of each loop ID in the IR on stdin, one loop a line, in the order of the latches."""

import re
import sys

text = sys.stdin.read()
nodes = dict(re.findall(r"^(!\d+) = (?:distinct )?!\{(.*)\}$", text, re.MULTILINE))
for loop in re.findall(r"!llvm\.loop (!\d+)", text):
    attributes = [nodes[name] for name in nodes[loop].split(", ")[1:] if nodes.get(name, "").startswith('!"')]
    words = [re.sub(r'!"(?:llvm\.loop\.)?|"|, !\d+', "", each) for each in attributes]
    print("loop:", *[re.sub(r", i\d+ ", "=", word) for word in words])
