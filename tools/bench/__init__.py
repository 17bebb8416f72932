"""Times the programs in bench/, for scripts/bench."""
