"""The tabs of the Factors page."""
