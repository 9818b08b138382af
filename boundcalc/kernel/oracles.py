"""All that a proof may take on trust. A verdict names those that it used."""

ORACLES = {
    "z3": "z3 found no point that meets some polynomial inequalities",
    "cited sums": "a classical result about a sum, such as the binomial theorem, under its guards",
    "cited probability": "a standard result about random quantities, such as a normal mean",
    "linear algebra": "how matrices multiply out, or a standard law of matrices or norms",
    "calculus": "the fundamental theorem of calculus, or Euler's integrals; its guards are checked",
    "limits": "the limit of an explicit formula, from its series",
    "integrability": "an expectation that the tower rule passes through is finite",
    "evaluation": "a comparison of explicit sums without variables, evaluated exactly or in balls",
    "series": "an order near the end of a range, from a series, and continuity between the ends",
    "standard orders": "Stirling's formula, or the expansion of a logarithm, power or tanh",
    "order of a sum": "the closed form or the order of a sum or product",
    "hidden constants": "what is meant by an O(·) inside another term, or beside <",
    "events": "what holds on some events at any one index holds on them at all indices at once",
}
