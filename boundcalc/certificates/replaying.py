"""Check a certificate, by handing each of its steps to the kernel.

A certificate is only data. Its rows become terms through a fixed table of constructors, and each
argument is checked against the type that its rule declares.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import fields
from fractions import Fraction
from functools import cache
from itertools import islice
from types import UnionType
from typing import Any, NamedTuple, Union, get_args, get_origin, get_type_hints

import sympy as sp
from flint import fmpq
from sympy import Basic, Expr, Symbol
from sympy.functions.elementary.piecewise import ExprCondPair
from sympy.logic.boolalg import Boolean

from ..core.errors import BoundcalcError
from ..core.limits import MAX_CERTIFIED_DEPTH, MAX_CERTIFIED_DIGITS, MAX_CERTIFIED_TERM
from ..kernel.oracles import ORACLES
from ..kernel.polynomials import PI, Atom, Poly, applied, as_exponent, total, variable
from ..kernel.sequents import RULES, Premises, Rejected, Sequent, require
from ..kernel.sign_sets import ANY_SIGN
from ..kernel.statements import Sign, has_sign
from ..terms import nodes
from ..terms.build import as_written, build
from ..terms.claims import Claim, Names
from ..terms.functions import BY_NAME
from .format import FORMAT, VERSION, Certificate, Entry, Row
from .vocabulary import CONSTANTS, HEADS, JUDGEMENTS, is_theorems, parameters

_NUMBER = re.compile(r"-?\d+(/[1-9]\d*)?", re.ASCII)


class CertificateError(BoundcalcError):
    """A certificate is damaged, or does not prove what it claims."""


class Share(NamedTuple):
    """Some of a certificate's claims, and the steps to check for them."""

    claims: tuple[tuple[str, int], ...]
    steps: set[int]


def from_json(data: Any) -> Certificate:
    """The certificate, if it has the right shape and refers only to what came before."""
    if not isinstance(data, dict) or data.get("format") != FORMAT:
        raise CertificateError("this is not a certificate")
    if type(data.get("version")) is not int or data["version"] != VERSION:
        version = f"{data.get('version')!r:.20}"
        raise CertificateError(
            f"the certificate has version {version}, but only {VERSION} is known"
        )
    try:
        terms = tuple(_parts(row, n, f"term {n}") for n, row in enumerate(_listed(data["terms"])))
        steps = tuple(
            Entry(
                step["rule"],
                _positions(step["premises"], n, f"step {n}"),
                _parts(step["args"], len(terms), f"step {n}"),
            )
            for n, step in enumerate(_listed(data["steps"]))
        )
        ends = _positions(
            [claim["step"] for claim in _listed(data["claims"])], len(steps), "a claim"
        )
        titles = [str(claim.get("title", "")) for claim in data["claims"]]
    except (KeyError, TypeError):
        raise CertificateError("the certificate is damaged: a part of it is missing") from None
    return Certificate(terms, steps, tuple(zip(titles, ends, strict=True)))


def _listed(items: Any) -> list[Any]:
    if type(items) is not list:
        raise TypeError
    return items


def _parts(parts: Any, before: int, place: str) -> Row:
    for part in _listed(parts):
        if type(part) is not str and not (type(part) is int and 0 <= part < before):
            raise CertificateError(f"{place} refers to {part!r:.20}, which does not come before it")
    return tuple(parts)


def _positions(parts: Any, before: int, place: str) -> tuple[int, ...]:
    if any(type(part) is str for part in _parts(parts, before, place)):
        raise TypeError
    return tuple(parts)


def share_of(certificate: Certificate, share: int, shares: int) -> Share:
    """One of several runs of the claims. The first also has the steps that no claim needs."""
    count = len(certificate.claims)
    claims = certificate.claims[count * share // shares : count * (share + 1) // shares]
    steps = {step for _, step in claims}
    if not share:
        used = {n for entry in certificate.steps for n in entry.premises}
        steps |= set(range(len(certificate.steps))) - used - {n for _, n in certificate.claims}
    for number in reversed(range(len(certificate.steps))):
        if number in steps:
            steps.update(certificate.steps[number].premises)
    return Share(claims, steps)


def replayed(certificate: Certificate, share: Share | None = None) -> Iterator[tuple[str, Sequent]]:
    """Each claim's title, and the theorem that concludes it. Its first argument is the claim."""
    claims, steps = share or (certificate.claims, range(len(certificate.steps)))
    terms, theorems = _terms(certificate.terms), dict[int, Sequent]()
    for number in sorted(steps):
        rule, premises, args = certificate.steps[number]
        try:
            require(isinstance(rule, str) and rule in RULES, "no rule has that name")
            require(rule != "oracle" or args[0] in ORACLES, "no oracle has that name")
            values = [arg if isinstance(arg, str) else terms[arg] for arg in args]
            given = _arguments(rule, [theorems[n] for n in premises], values)
            theorems[number] = RULES[rule](*given)
        except Exception as fault:
            cause = fault if isinstance(fault, Rejected) else "its arguments do not fit its rule"
            raise CertificateError(f"step {number} ({rule!s:.30}) fails: {cause}") from fault
    if not certificate.claims:
        raise CertificateError("the certificate holds no claim")
    for title, step in claims:
        if theorems[step].rule not in ("conclude", "union_bound"):
            raise CertificateError(f"step {step} concludes no claim")
        yield title, theorems[step]


def _arguments(rule: str, theorems: list[Sequent], values: list[object]) -> list[object]:
    premises, others, arguments = iter(theorems), iter(values), list[object]()
    for hint in parameters(rule):
        if hint is Sequent:
            arguments.append(next(premises))
        elif hint is Premises:
            arguments.append(Premises(tuple(premises)))
        elif is_theorems(hint):
            count = int(str(next(others)))
            arguments.append(tuple(islice(premises, count)))
            require(len(arguments[-1]) == count, "a premise is missing")  # type: ignore[arg-type]
        else:
            arguments.append(next(others))
            require(_test_for(hint)(arguments[-1]), "an argument is of the wrong kind")
    require(not [*premises, *others], "it has too many premises or arguments")
    return arguments


@cache
def _test_for(hint: Any) -> Callable[[Any], bool]:
    """Whether a value has a type."""
    origin, tests = get_origin(hint), [_test_for(arg) for arg in get_args(hint) if arg is not ...]
    if origin in (Union, UnionType):
        return lambda value: any(test(value) for test in tests)
    if origin is frozenset or ... in get_args(hint):
        return lambda value: type(value) is origin and all(map(tests[0], value))
    if origin is tuple:
        return lambda value: (
            type(value) is tuple
            and len(value) == len(tests)
            and all(test(part) for test, part in zip(tests, value, strict=True))
        )
    return (
        (lambda value: type(value) is int) if hint is int else lambda value: isinstance(value, hint)
    )


def _terms(rows: Sequence[Row]) -> list[Any]:
    terms: list[Any] = []
    sizes: list[int] = []
    depths: list[int] = []
    for number, row in enumerate(rows):
        # A short table can spell an enormous term, by naming its parts more than once.
        inner = [part for part in row if not isinstance(part, str)]
        sizes.append(1 + sum([sizes[n] for n in inner]))
        depths.append(1 + max([depths[n] for n in inner], default=0))
        if sizes[-1] > MAX_CERTIFIED_TERM or depths[-1] > MAX_CERTIFIED_DEPTH:
            raise CertificateError(f"term {number} is too large")
        try:
            tag, *parts = (part if isinstance(part, str) else terms[part] for part in row)
            terms.append(_formula(tag, parts) if tag in HEADS else _item(tag, parts))
        except Exception as fault:
            raise CertificateError(f"term {number} is damaged") from fault
    return terms


def _formula(tag: str, parts: list[Any]) -> Basic:
    head, pattern = HEADS[tag]
    kinds = "".join(map(_kind, parts))
    require(re.fullmatch(pattern.replace("t", "[st]"), kinds), "the arguments do not fit the head")
    if head in (sp.Pow, sp.log) and any(f.args and f.is_number for f in sp.Mul.make_args(parts[0])):
        # SymPy evaluates these anew in each product, and might then guess a constant's sign.
        held = map(nodes.Held, sp.Mul.make_args(parts[0]))
        require(not build(head, *parts).has(*held), "a constant is not held")
    return as_written(head, tuple(parts))


def _kind(part: object) -> str:
    if part in nodes.SPACES or (isinstance(part, sp.Tuple) and part[1] in nodes.SPACES):
        return "q" if isinstance(part, sp.Tuple) else "p"
    kinds = ((Symbol, "s"), (Expr, "t"), (Boolean, "c"), (ExprCondPair, "b"), (sp.Tuple, "l"))
    return next(letter for kind, letter in kinds if isinstance(part, kind))


def _item(tag: str, parts: list[Any]) -> object:
    match tag, parts:
        case "list", _:
            return tuple(parts)
        case "polynomial", _:
            pairs = zip(parts[::2], parts[1::2], strict=True)
            return total(
                [Poly.term(dict(_checked(m, _MONOMIAL)), _ratio(c)) for c, m in pairs if _ratio(c)]
            )
        case "monomial", _:
            powers = dict(zip(parts[::2], map(_exponent, parts[1::2]), strict=True))
            return frozenset(powers.items())
        case "ratio", [digits]:
            return _ratio(digits)
        case "integer" | "fraction", [digits]:
            return _exponent(digits)
        case "number", [digits]:
            return sp.Rational(int(_ratio(digits).p), int(_ratio(digits).q))
        case "symbol", [str(name)]:
            return Symbol(name)
        case "entry" | "call", [str(name), *args]:
            head = nodes.sequence(name) if tag == "entry" else nodes.function(name)
            return head(*_checked(tuple(args), tuple[Expr, ...]))
        case "variable", [Expr() as node]:
            return variable(node)
        case "atom", [str(kind), Poly() as argument]:
            return applied(kind, argument)
        case "Sign", [Poly() as poly, int(signs)] if 0 <= signs <= ANY_SIGN:
            return has_sign(poly, signs)
        case "names", _:
            return _checked(frozenset(parts), frozenset[str])
        case "Names", _:
            kinds = dict(zip(parts[::2], parts[1::2], strict=True))
            return Names(**{kind: _checked(own, frozenset[str]) for kind, own in kinds.items()})
        case "Claim", [Boolean() as goal, given, Names() as names, defined]:
            given, defined = (_checked(each, tuple[Boolean, ...]) for each in (given, defined))
            return Claim(goal, given, names, defined)
        case "function", [str(name)]:
            return BY_NAME[name]
        case "text", [str(words)]:
            return words
        case _, []:
            return _SINGLES[tag]
    kind = JUDGEMENTS[tag]
    require(kind is not Sign, "that is no set of signs")
    return kind(*map(_checked, parts, _field_types(kind)))


_SINGLES = {**CONSTANTS, "atom pi": PI, "True": True, "False": False, "None": None}
_MONOMIAL = frozenset[tuple[Atom, int | Fraction]]


@cache
def _field_types(kind: Any) -> list[Any]:
    return [get_type_hints(kind)[field.name] for field in fields(kind)]


def _checked(value: Any, hint: Any) -> Any:
    require(_test_for(hint)(value), "a part is of the wrong kind")
    return value


def _ratio(digits: str) -> fmpq:
    require(len(digits) <= MAX_CERTIFIED_DIGITS and _NUMBER.fullmatch(digits), "that is no number")
    return fmpq(digits)


def _exponent(digits: str) -> int | Fraction:
    return as_exponent(_ratio(digits))
