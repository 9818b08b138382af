"""Theorems and their proofs, the catalogue, and the audit of every step."""
