"""From a claim about orders to comparisons of scalar formulas, and their proofs."""
