"""A differential property test: random loop nests must give the same bits with and without the plugin."""
