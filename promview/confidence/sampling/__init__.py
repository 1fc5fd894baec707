"""Spot checks: drawing cells at random, and the totals that follow. Arrays in, arrays out."""
