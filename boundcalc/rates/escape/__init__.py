"""Paths on which a claim about orders fails."""
