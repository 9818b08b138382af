"""The lines of an explanation. Plain algebra is shown by its identity or by its hypotheses."""

from collections.abc import Iterable, Sequence, Sized
from typing import TypeAlias

from sympy import Basic, default_sort_key

from ..algebra.inequalities import Inequality, stated
from ..algebra.reasons import CONCLUSION, traced
from ..algebra.region import Region
from ..kernel.factoring import factor
from ..kernel.polynomials import ONE, ZERO, Atom, Exponent, Poly, product
from ..kernel.rules.arithmetic import Product
from ..kernel.rules.connectives import assume, remark
from ..kernel.sequents import Sequent
from ..kernel.sign_sets import orientation
from ..kernel.statements import Sign, Statement, has_sign
from ..terms.nodes import size

Shown: TypeAlias = Basic | Poly | Sign | Inequality | Atom
# A `{}` in the words stands for each of the formulas.
Words = tuple[str, tuple[Shown, ...]]
_Core = tuple[tuple[Poly, Exponent], ...]

_DIFFERENCE = "the difference of its sides"
_MOST_PRODUCTS = 6
_MOST_TERMS = 20
_MOST_HYPOTHESES = 4
_SHORT_BITS = 16
_SHORT_TERMS = 12
_SHORT_HYPOTHESIS = 30


def said(theorem: Sequent, words: str, *formulas: Shown, label: Words = ("", ())) -> Sequent:
    """The words follow the theorem's statement, unless they begin with a capital."""
    opening = "" if words[0].isupper() else CONCLUSION + " " * words[0].isalnum()
    return line(theorem, label, (opening + words, formulas))


def line(theorem: Sequent, label: Words, words: Words) -> Sequent:
    return remark(theorem, label[0] + words[0], tuple(map(_shown, label[1] + words[1])))


def _shown(item: Shown) -> Basic | Poly | Sign:
    if isinstance(item, Atom):
        return Poly.of(item)
    return stated(item) if isinstance(item, Inequality) else item


def unsaid(theorem: Sequent) -> Sequent:
    """A routine step, none of whose proof is shown."""
    return remark(theorem, "", ())


def listed(items: Sized, separator: str = ", ") -> str:
    return separator.join(["{}"] * len(items))


def of_signs(
    theorem: Sequent, hypotheses: Iterable[Statement], gap: Poly | None, region: Region
) -> Words:
    """For a theorem that signs show, where `gap` is the difference of its sides."""
    used = [h for h in hypotheses if h in theorem.hypotheses and isinstance(h, Sign | Basic)]
    if theorem.statement in used:
        return _of_known(theorem, region)
    used = _with_equations([source for h in used for source in _unrounded(h, region)])
    sizes = (4 * len(h.poly) if isinstance(h, Sign) else size(h) for h in used)
    if len(used) > _MOST_HYPOTHESES or max(sizes, default=0) > _SHORT_HYPOTHESIS:
        return "follows from the signs of its terms and the hypotheses", ()
    slots = _slots(len(used))
    is_printed = isinstance(theorem.statement, Sign) or 0 in theorem.formula.args
    if gap is not None and (factored := _factored(gap, is_printed, region)):
        words = f"holds because {_DIFFERENCE} is{factored[0]}" + f", with {slots}" * bool(used)
        return words, (*factored[1], *used)
    return (f"follows from {slots}" if used else "holds by the signs of its terms"), tuple(used)


def _of_known(theorem: Sequent, region: Region) -> Words:
    """A region also holds what it has learnt, from its hypotheses or from what max means."""
    if isinstance(theorem.statement, Basic):
        return "is known", ()
    sources = traced(theorem, region.origin).hypotheses
    written = sorted((h for h in sources if isinstance(h, Basic)), key=default_sort_key)
    if theorem.statement in sources:
        return "is known", ()
    if not sources:
        return "holds by the definition of its terms", ()
    if 0 < len(written) <= _MOST_HYPOTHESES and max(map(size, written)) <= _SHORT_HYPOTHESIS:
        return f"follows from {_slots(len(written))}", tuple(written)
    return "follows from the hypotheses", ()


def _unrounded(hypothesis: Sign | Basic, region: Region) -> list[Sign | Basic]:
    """In place of a bound of many digits, which the region worked out, what it came from."""
    if not (isinstance(hypothesis, Sign) and _is_long([hypothesis.poly])):
        return [hypothesis]
    sources = traced(assume(hypothesis), region.origin).hypotheses
    return sorted((h for h in sources if isinstance(h, Sign | Basic)), key=repr)


def _with_equations(used: list[Sign | Basic]) -> list[Sign | Basic]:
    """A region keeps an equation as two inequalities."""
    signs: dict[Poly | Sign | Basic, Sign | Basic] = {}
    for h in dict.fromkeys(used):
        key = h.poly if isinstance(h, Sign) else h
        earlier = signs.get(key)
        if isinstance(h, Sign) and isinstance(earlier, Sign) and h.signs & earlier.signs:
            signs[key] = has_sign(h.poly, h.signs & earlier.signs)
        else:
            signs[h if earlier is not None else key] = h
    return list(signs.values())


def _slots(count: int) -> str:
    return " and ".join(filter(None, [", ".join(["{}"] * (count - 1)), "{}" * bool(count)]))


def _factored(gap: Poly, is_printed: bool, region: Region) -> Words | None:
    """The factors, each made positive, if they show a sign that the terms do not."""
    inner = [len(a.argument) * max(e, -e) for m in gap.terms for a, e in m if a.kind == "sum"]
    if len(gap) > _SHORT_TERMS or sum(inner) > _SHORT_TERMS or _is_long([gap]):
        return None
    if len(gap) <= 1 and not is_printed:
        return " {}", (gap,)
    # A sign that is that of a fraction is printed in factors anyway.
    if orientation(region.range(gap).signs) or (is_printed and inner):
        return None
    scale, powers = factor(gap)
    weight, core = Poly.number(scale), []
    for base, exponent in sorted(powers, key=lambda power: power[1] < 0):
        if not (side := orientation(region.sign(base)) if exponent % 2 == 1 else 1):
            return None
        if len(base) == 1 and exponent.denominator == 1:
            weight *= base ** int(exponent)
        else:
            weight *= side
            core.append((base * side, exponent))
    telling = sum(e for _, e in core if e > 0) + bool(weight.variables) > 1
    return _sum({tuple(core): weight}) if telling else None


def _is_long(polys: Iterable[Poly]) -> bool:
    return any(c.height_bits() > _SHORT_BITS for poly in polys for c in poly.terms.values())


def of_products(gap: Poly, denial: Poly, products: Sequence[Product]) -> Words:
    """For products that add up to zero: solved for the goal, if its `denial` is never squared."""
    groups: dict[_Core, Poly] = {}
    for c, powers in products:
        core = tuple(pair for pair in powers if len(pair[0]) > 1 or pair[0] == denial)
        monomial = product(base ** int(e) for base, e in powers if (base, e) not in core)
        groups[core] = groups.get(core, ZERO) + monomial * c
    multiple = groups.get(((denial, 1),), ZERO)
    direct = multiple and sum(denial in dict(core) for core in groups) == 1
    scale = 1 / abs((multiple or next(iter(groups.values()))).primitive[0])
    shown = {c: w * scale for c, w in groups.items() if w and not (direct and denial in dict(c))}
    words, formulas = _sum(shown)
    polys = [poly for core, weight in shown.items() for poly in (weight, *dict(core))]
    if len(shown) > _MOST_PRODUCTS or sum(map(len, polys)) > _MOST_TERMS or _is_long(polys):
        return f"holds by a sum of {len(shown)} products of squares and known inequalities", ()
    if not direct:
        return f"holds because otherwise{words} would be positive, yet it is 0", formulas
    if multiple.rational is None:
        words, formulas = f" times {_slot(multiple, 1)} is{words}", (multiple * scale, *formulas)
    else:
        words = f" is{words}"
    if denial == -gap:
        return f"holds because {_DIFFERENCE}{words}", formulas
    return f"holds because {{}}, which has the sign of {_DIFFERENCE},{words}", (-denial, *formulas)


def _sum(products: dict[_Core, Poly]) -> Words:
    """Each is a weight times some powers. The words start with a space."""
    words, formulas = "", list[Poly]()
    for core, weight in products.items():
        side = -1 if all(c < 0 for c in weight.terms.values()) else 1
        bare = weight * side == ONE and core and core[0][1] > 0
        factors = [(weight * side, 1)] * (not bare) + list(core)
        slots = "".join("*/"[e < 0] + _slot(base, max(e, -e)) for base, e in factors)[1:]
        words += f" - {slots}" if side < 0 else f" + {slots if core else '{}'}"
        formulas += [base for base, _ in factors]
    return words.removeprefix(" +") or " 0", tuple(formulas)


def _slot(base: Poly, exponent: Exponent) -> str:
    power = "" if exponent == 1 else f"^{exponent}" if exponent % 1 == 0 else f"^({exponent})"
    return ("({})" if len(base) > 1 or (power and not base.atom) else "{}") + power
