"""The commands that need no window. Each module's `run` returns the exit status."""
