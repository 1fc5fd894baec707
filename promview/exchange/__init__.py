"""Counts, the audited export and other tools' formats."""
