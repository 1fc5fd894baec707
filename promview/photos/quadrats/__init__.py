"""Finding a quadrat's frame: straight `lines` make `outlines`, whose `bars` have an inner edge."""
