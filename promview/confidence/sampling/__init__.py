"""Spot checks: drawing cells at random, and the totals that follow. Arrays in, arrays out.

For one class, cell i holds y_i objects, and f_i are predicted. `cells` holds the predictions,
`undotted` hints where they are blind, `draw` picks a cell, and `history` keeps what was known at
each draw. `fit` turns the checks and their `second_looks` into unbiased totals for each photo,
`stopping` says when they are enough, and `estimate` adds those up with intervals.

Sources:

- Des Raj's ordered estimator, for sampling without replacement with unequal probabilities, as
  `desraj` in the R package fpest computes it, after Sampath, Sampling Theory and Methods (2005).
- Checking a detector's counts on a weighted sample: Perez, Maji and Sheldon, DISCount (AAAI 2024).
- Owen's scrambling of van der Corput's sequence, which `scipy.stats.qmc.Halton` also offers. Ours
  goes on from the points in the log, so that a reopened or merged survey stays stratified.

The constants are our own. benchmarks/spot_checks.py measures the error and coverage they give.
"""
