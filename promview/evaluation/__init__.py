"""Scoring a counter against labelled photos."""
