"""Meadow quadrats drawn from a seed, so that the truth about each is known."""
