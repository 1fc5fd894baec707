"""Prominence, regions, the queue, intervals and spot checks. Arrays in, arrays out."""
