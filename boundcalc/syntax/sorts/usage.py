"""What the use of a name shows it to be. `survey` gathers the clues, and `Usage` weighs them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import IntEnum, auto
from functools import cached_property, lru_cache
from typing import NamedTuple

from ...terms.claims import Names
from ..spelling import BOLD, FONTS, USUAL_FACTORS
from .token_pieces import INDEX, key_of, letter_of

# `\phi \ge 0` is said of a function as often as of a number.
_SELDOM_FACTORS = ("f", "phi", "varphi", "psi", "Phi", "Psi")


class Use(IntEnum):
    # In arithmetic with no argument after it: `2h`, `h + 1`.
    OPERAND = auto()
    # By itself on one side of a relation that shows it to be a number: `h \le L`.
    COMPARED = auto()
    # Where no vector or matrix could stand: in an inequality, or below a fraction's bar.
    SCALAR = auto()
    # Given a numerical range: `h > 0`, `h \in (0, 1)`.
    BOUNDED = auto()
    # Under a power, a root or single bars.
    RAISED = auto()
    # Surely a function: `h(x)`, `\nabla h`, `h \colon X \to Y`.
    FUNCTION = auto()
    # Before brackets, whose offset is `other`.
    BEFORE_BRACKETS = auto()
    # Said to be one: `x \in \mathbb{R}^d`, `A \succeq 0`, `S \subseteq V`.
    VECTOR = auto()
    MATRIX = auto()
    SET = auto()
    COMPLEX = auto()
    # Of a set, that it holds vectors; and of a name, that it is in the set `other`.
    SPACE = auto()
    MEMBER = auto()
    # Of a letter, that a matrix has it too, with other scripts or accents.
    KIN_OF_MATRIX = auto()
    # By itself in a norm or an inner product.
    LIKE_VECTOR = auto()
    # As a matrix is used, and a number seldom: `\det A`, `x^\top A y`.
    LIKE_MATRIX = auto()
    # As a matrix is used, and a number too: `C^T`, `\|Ax\|`.
    MAYBE_MATRIX = auto()
    # A factor before `other` in a product.
    MULTIPLIES = auto()
    # Equal to a formula that has `other` as a factor, or added to it.
    BESIDE = auto()
    # Drawn from a law, or called random.
    RANDOM = auto()
    # Equal to a formula that holds `other` outside any expectation.
    MADE_OF = auto()
    # As in `x^{k+1} = ...`, where the superscript counts the steps.
    ITERATE = auto()
    # Of `e` and `\pi`: as no constant is used.
    VARIABLE = auto()
    # Of `log`: said not to be the natural one.
    OTHER_BASE = auto()
    # Of `norm`: it stands somewhere with a star below.
    DUAL_NORM = auto()


SAID = (Use.MATRIX, Use.VECTOR, Use.SET, Use.COMPLEX)


class Clue(NamedTuple):
    use: Use
    key: str
    # Another name's key, or the words that say why this name may be a matrix.
    other: str = ""


@dataclass(frozen=True)
class Usage:
    clues: frozenset[Clue] = frozenset()
    # What a wider text shows. It is kept apart so that it is indexed once for all its formulas.
    outer: "Usage | None" = None
    # The names of which what the wider text says of their sort does not hold here.
    overruled: frozenset[str] = frozenset()

    @classmethod
    def of_numbers(cls, names: Iterable[str]) -> "Usage":
        uses = (Use.COMPARED, Use.SCALAR, Use.BOUNDED)
        return cls(frozenset(Clue(use, key_of(name)) for name in names for use in uses))

    @classmethod
    def of_all(cls, usages: Iterable["Usage"]) -> "Usage":
        return cls(frozenset(clue for usage in usages for clue in usage.clues))

    def within(self, outer: "Usage") -> "Usage":
        return Usage(self.clues, outer)

    @cached_property
    def _index(self) -> Mapping[tuple[Use, str], list[str]]:
        index: dict[tuple[Use, str], list[str]] = {}
        for use, key, other in sorted(self.clues):
            index.setdefault((use, key), []).append(other)
            if use is Use.MATRIX:
                index[Use.KIN_OF_MATRIX, family(key)] = [key]
        return index

    def others(self, use: Use, key: str) -> list[str]:
        own = self._index.get((use, key), [])
        if self.outer is None or (use in SAID and key in self.overruled):
            return own
        return own + self.outer.others(use, key)

    def shows(self, key: str, *uses: Use) -> bool:
        """Whether the name has one of these uses. What holds of `\\eta_t` holds of `\\eta_1`."""
        return any(self.others(use, k) for k in {key, _as_entry(key)} for use in uses)

    def is_vector(self, key: str, names: Names) -> bool:
        """Whether the text makes a vector of a name that no declaration speaks of."""
        if is_declared(key, names.vectors) or is_declared_number(key, names):
            return False
        if self.shows(key, Use.VECTOR):
            return True
        is_bold = (key.startswith(BOLD) and not is_capital(key)) or "vec" in key.split("_")[1:]
        return is_bold and not self.shows(key, Use.BOUNDED, Use.FUNCTION)

    def shows_number(self, key: str, *, by_custom: bool) -> bool:
        """With `by_custom`, a letter such as C is one too, if it stands before brackets once."""
        if self.shows(key, Use.FUNCTION):
            return False
        if self.shows(key, Use.OPERAND):
            return True
        if self.shows(key, Use.COMPARED) and letter_of(key) not in _SELDOM_FACTORS:
            return True
        once = len(set(self.others(Use.BEFORE_BRACKETS, key))) <= 1
        return by_custom and once and letter_of(key) in USUAL_FACTORS

    def why_matrix(self, key: str, names: Names, *, weakly: bool) -> str:
        """Why a name may be a matrix, or "". With `weakly`, uses that a number has too count."""
        if is_declared(key, names.vectors) or is_declared_number(key, names):
            return ""
        if why := self._why_likely_matrix(key):
            return why
        if not (weakly and is_capital(key)) or self.shows(key, Use.SCALAR, Use.BOUNDED, Use.VECTOR):
            return ""
        if whys := self.others(Use.MAYBE_MATRIX, key):
            return whys[0]
        for other in self.others(Use.MULTIPLIES, key):
            if self.may_be_vector(other, names):
                return "it multiplies a vector"
        beside = any(self.why_matrix(k, names, weakly=False) for k in self.others(Use.BESIDE, key))
        return "it is added or equal to one" if beside else ""

    def may_be_vector(self, key: str, names: Names) -> bool:
        known = is_declared(key, names.vectors) or self.is_vector(key, names)
        return known or key == "nabla" or self.shows(key, Use.LIKE_VECTOR)

    def may_be_random(
        self, name: str, random: frozenset[str], *, entries: bool = True, bound: Iterable[str] = ()
    ) -> bool:
        """Whether any formula, read or not, draws a name or makes it of one that is random.

        With `entries`, what is said of `x_t` counts for the name x. Names that are `bound`
        are mere variables in those formulas.
        """
        pending = [key_of(name), f"{key_of(name)}_{INDEX}"][: 1 + entries]
        seen = {*pending, *bound}
        while pending:
            key = pending.pop()
            if self.shows(key, Use.RANDOM) or is_declared(key, random):
                return True
            pending += (parts := set(self.others(Use.MADE_OF, key)) - seen)
            seen |= parts
        return False

    def _why_likely_matrix(self, key: str) -> str:
        if whys := self.others(Use.MATRIX, key):
            return whys[0]
        if self.shows(key, Use.BOUNDED, Use.VECTOR) or not is_capital(key):
            return ""
        if self.shows(family(key), Use.KIN_OF_MATRIX):
            return "it has the letter of one"
        if key.startswith(BOLD):
            return "it is a bold capital"
        return next(iter(self.others(Use.LIKE_MATRIX, key)), "")


@lru_cache(maxsize=4096)
def _as_entry(key: str) -> str:
    return "_".join(INDEX if part.isdigit() else part for part in key.split("_"))


def family(key: str) -> str:
    """The letter with its weight and font, which `A`, `A_t` and `\\hat A'` share."""
    head, *parts = key.split("_")
    return "_".join([head, *(part for part in parts[:1] if part in FONTS)])


def is_capital(key: str) -> bool:
    return letter_of(key)[:1].isupper()


def is_declared(key: str, declared: frozenset[str]) -> bool:
    """Whether a declaration names this, or the sequence of which it is an entry."""
    if not declared:
        return False
    plain = key.removeprefix(BOLD)
    stem = "_".join(part for part in _as_entry(plain).split("_") if part != INDEX)
    spellings = {plain, _as_entry(plain), stem}
    if key.startswith(BOLD):
        spellings |= {
            "_bf".join([s[: len(letter_of(s))], s[len(letter_of(s)) :]]) for s in spellings
        }
    return any(key_of(name) in spellings for name in declared)


def is_declared_number(key: str, names: Names) -> bool:
    """Whether this very name is declared a number: `L` says nothing of `L_t`."""
    declared = names.integers | names.constants | names.numbers
    return key in map(key_of, declared) and not is_declared(key, names.vectors)
