"""Print the loops of the IR on stdin, each with its depth, its height and its attributes that start with `test.`."""

import re
import subprocess
import sys
from dataclasses import dataclass


@dataclass(frozen=True)
class Loop:
    """`depth` counts the loop and the levels around it; `height` it and the levels inside it."""

    depth: int
    height: int
    markers: tuple[str, ...]


def loops(ir: str) -> list[Loop]:
    """Each comes before the loops inside it."""
    names = dict(re.findall(r'^(!\d+) = !{!"test\.([^"]*)"', ir, re.M))
    ids = dict(re.findall(r"^(!\d+) = distinct !{(.*)}", ir, re.M))
    command = ["opt-22", "-passes=print<loops>", "-disable-output"]
    report = subprocess.run(command, input=ir, capture_output=True, text=True, check=True).stderr
    found = []
    for function, listing in re.findall(r"Loop info for function '(.*)':\n((?:.*Loop at depth.*\n)*)", report):
        body = re.split(rf'^define .*@"?{re.escape(function)}"?\(', ir, flags=re.M)[1].split("\n}\n")[0]
        latches = dict(re.findall(r"^([\w.$-]+):.*\n(?: .*\n)*? .*!llvm\.loop (!\d+)", body, re.M))
        listed = [(int(depth), blocks) for depth, blocks in re.findall(r"depth (\d+) containing: (.*)", listing)]
        for at, (depth, blocks) in enumerate(listed):
            end = next((to for to in range(at + 1, len(listed)) if listed[to][0] <= depth), len(listed))
            latch = re.findall(r"%([\w.$-]+)(?:<header>)?<latch>", blocks)[0]
            nodes = ids[latches[latch]].split(", ") if latch in latches else []
            height = max(inner for inner, _ in listed[at:end]) - depth + 1
            found.append(Loop(depth, height, tuple(sorted(names[node] for node in nodes if node in names))))
    return found


if __name__ == "__main__":
    for loop in loops(sys.stdin.read()):
        print(f"depth {loop.depth}, height {loop.height}: [{' '.join(loop.markers)}]")
