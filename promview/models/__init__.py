"""Photo to density: the network, tiling, cards and training. The only place with torch."""
