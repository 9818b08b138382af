"""Finite models of claims about vectors, sequences, functions and random quantities."""
