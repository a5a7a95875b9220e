"""The tabs of the Recommend page."""
