"""Lessons and practice questions."""
