"""Splits, metrics, the runner, the verdict and tuning. See docs/evaluation.md."""
