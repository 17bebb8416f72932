"""Times nests at many shapes, to check the cost model."""
