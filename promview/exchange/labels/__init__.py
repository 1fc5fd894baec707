"""Labels in from other tools, and dots out to them. Start at `reading` and `writing`."""
