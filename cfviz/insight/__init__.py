"""What the Factors and Recommend pages show, worked out from fitted models."""
