"""Where points come from: coordinates on a region, draws in them, and descent on the margin."""
