"""What the Factors page shows, worked out from fitted models."""
