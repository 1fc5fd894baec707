"""The page of answers, with diagnostics on a tab apart."""
