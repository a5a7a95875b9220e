"""What can be taken away from a comparison: tables, a report, and code that reproduces it."""
