"""Writes ten sources of 30 nests each, with their record and a profile, into the current folder."""

from pathlib import Path

FUNCTION = "a_long_name_" * 20

with Path("many.opt.yaml").open("w") as record, Path("many.perf").open("w") as profile:
    for part in range(10):
        numbers = range(30 * part + 1, 30 * part + 31)
        Path(f"part{part}.c").write_text("".join(f"loop({number});\n" for number in numbers))
        for line, number in enumerate(numbers, 1):
            advice = "split the nest" if number % 4 else "use `memcpy`"
            name, why = ("AlreadyGood", "it is good") if number % 3 else ("Limit", f"it is large; {advice}")
            record.write(
                f"--- !Missed\nPass: polly\nName: {name}\nFunction: {FUNCTION}\n"
                f"DebugLoc: {{ File: part{part}.c, Line: {line}, Column: 1 }}\n"
                f"Args:\n  - String: 'loop nest not optimized: {why}'\n...\n"
            )
            profile.write(f"many 1 1.5: {number} cycles: 1000 {FUNCTION}\n  part{part}.c:{line}\n")
