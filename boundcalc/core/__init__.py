"""Errors, limits and budgets: what every other layer shares."""
