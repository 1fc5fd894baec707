"""Cells drawn at random and checked: `checks` has the steps, and `session` the one in hand."""
