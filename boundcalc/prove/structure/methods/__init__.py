"""The ways to reduce a goal to others. Each returns a reason, or None."""
