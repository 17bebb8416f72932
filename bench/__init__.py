"""The benchmark driver behind scripts/bench. `compare.py` is a link to scripts/compare."""
