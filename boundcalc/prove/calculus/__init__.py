"""Integrals and limits of explicit formulas."""
