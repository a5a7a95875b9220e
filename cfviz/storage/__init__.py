"""Data sets, their history and current version, rooms and saved comparisons."""
