"""Simplify, balance, invert and compare rates."""
