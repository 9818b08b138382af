"""The kernel: the only code that can make a theorem. It imports nothing of the searches.

A search proposes that x² + 1 ≥ 2x because the difference is (x − 1)². `combine` multiplies that
out, and gives the sign of the polynomial. `pack` reads the claim's two sides, finds the same
polynomial, and gives the relation. `conclude` checks that nothing is left among the hypotheses
but what the claim gives.

Read `statements` and `sequents` first, and then `rules/connectives` and `rules/arithmetic`. Each
other file of `rules/` stands by itself. The remaining files are the exact algebra that rules
compute in: `polynomials`, `factoring`, `elementary`, `calculus`, and intervals in `ranges`.
"""
