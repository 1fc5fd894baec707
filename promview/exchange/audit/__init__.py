"""The audited export: its tables, its manifest, and the check of both."""
