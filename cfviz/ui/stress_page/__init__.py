"""The parts of the Stress lab page."""
