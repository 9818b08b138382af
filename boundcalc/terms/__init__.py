"""Formulas and claims: SymPy nodes, their sorts and domains, and the function table."""
