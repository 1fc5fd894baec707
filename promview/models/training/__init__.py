"""Making a frozen model from labelled photos."""
