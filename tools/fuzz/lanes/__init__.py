"""Random loops with anything inside them, for the pass that runs iterations in lanes."""
