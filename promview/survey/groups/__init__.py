"""Naming groups, not dots: a class's `members` are sorted into `groups`, which a person names."""
