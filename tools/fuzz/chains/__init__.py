"""Random chains of transformation requests on random small nests."""
