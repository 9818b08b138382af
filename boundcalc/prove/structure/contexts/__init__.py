"""A region, the normal form of formulas on it, and the small steps of a proof there."""
