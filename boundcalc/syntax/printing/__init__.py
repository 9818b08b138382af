"""Formulas as plain text and as LaTeX that read back."""
