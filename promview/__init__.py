"""Count things by class in field photos, and say how far the counts can be trusted."""

__version__ = "0.2.0"
