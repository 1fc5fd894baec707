"""The survey file, its log of decisions, the tally and background counting."""
