"""What the Recommend page shows, worked out from fitted models."""
