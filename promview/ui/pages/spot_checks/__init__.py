"""The page on which cells drawn at random are checked."""
