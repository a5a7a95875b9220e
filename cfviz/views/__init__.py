"""Each page's typed parameters, and their link."""
