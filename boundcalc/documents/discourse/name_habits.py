"""What the whole paper, and the part at hand, show of each name."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from ...syntax.loose.habits import Habit
from ...syntax.loose.shapes import MATRIX, NUMBER, VECTOR, Form, offset_of, placed_parts
from ...syntax.loose.sorting import SortTable
from ...syntax.sorts.token_pieces import INDEX, key_of, letter_of
from ...syntax.sorts.usage import Usage, Use, is_capital, is_declared, is_declared_number
from ...syntax.spelling import BOLD, COUNTING, USUAL_FUNCTIONS, USUAL_RATES
from ...terms.claims import Names

USUAL_CONSTANTS = {*USUAL_RATES, *"cCLGDRBMhpd", "sigma", "delta", "epsilon", "nu", "zeta"}
_OBJECTIVES = ("f", "F", "L", "L_cal", "Phi", "phi", "psi", "R")
USUAL_POINTS = (*"xyuvw", "theta")
_VARIABLES = tuple(weight + point for weight in ("", BOLD) for point in USUAL_POINTS)
_ITERATES = ("x", "w", "W", "X", "theta")


class Habits(dict[str, Habit]):
    """By key, found on first use. What the part at hand shows outweighs the rest of the paper."""

    def __init__(self, near: Usage, whole: Usage, declared: Names) -> None:
        super().__init__()
        self.near, self.whole, self._declared = near, whole, declared

    def get(self, key: str, default: object = None) -> Habit:
        if key not in self:
            self[key] = self._habit(key)
        return self[key]

    def _habit(self, key: str) -> Habit:
        near, whole, declared = self.near, self.whole, self._declared
        found = Habit(0)
        if is_declared(key, declared.functions):
            return found
        is_vector = whole.is_vector(key, declared) or is_declared(key, declared.vectors)
        is_vector |= near.shows(key, Use.LIKE_VECTOR) and not near.shows(key, Use.BOUNDED)
        stem = letter_of(key)
        is_vector &= stem not in ("gamma", "rho", "q") or whole.is_vector(key, declared)
        is_bounded = whole.shows(key, Use.BOUNDED) and stem not in USUAL_FUNCTIONS
        is_applied = near.shows(key, Use.FUNCTION)
        if is_declared_number(key, declared) or (
            not is_vector and (is_bounded or (stem in USUAL_RATES and near.shows(key, Use.OPERAND)))
        ):
            found |= Habit.CONSTANT | (Habit(0) if is_applied else Habit.FACTOR)
        is_operand = near.shows(key, Use.OPERAND) or whole.shows_number(key, by_custom=False)
        is_operand |= whole.shows(key, Use.MATRIX) or key in COUNTING
        if (is_operand and not is_applied) or (is_bounded and near.shows(key, Use.OPERAND)):
            found |= Habit.FACTOR
        if (is_vector and not whole.shows(key, Use.MATRIX)) or (
            (near if stem in USUAL_RATES else whole).shows(key, Use.ITERATE) and not is_bounded
        ):
            found |= Habit.ITERATE
        if whole.shows(key, Use.COMPLEX):
            found |= Habit.FOREIGN
        if key in ("e", "pi") and whole.shows(key, Use.VARIABLE, Use.FUNCTION, Use.LIKE_VECTOR):
            found |= Habit.VARIABLE
        return found


def said_sorts(
    keys: Mapping[str, str], usage: Usage, declared: Names
) -> tuple[dict[str, str], dict[str, str]]:
    """By label: the sorts that comments declare, and those that the text suggests."""
    sure, likely = {}, {}
    for label, key in keys.items():
        is_value = "(" in label
        if is_declared(key, declared.matrices):
            sure[label] = MATRIX
        elif is_declared(key, declared.vectors):
            sure[label] = VECTOR
        elif is_declared_number(key, declared):
            sure[label] = NUMBER
        elif label.startswith("hessian"):
            likely[label] = MATRIX
        elif label.startswith("nabla"):
            likely[label] = VECTOR
        elif usage.shows(key, Use.MATRIX) or (
            not is_value and usage.why_matrix(key, declared, weakly=True)
        ):
            likely[label] = MATRIX
        elif usage.is_vector(key, declared) and not is_value:
            likely[label] = VECTOR
        elif not is_value and (usage.shows(key, Use.BOUNDED) or letter_of(key) in USUAL_RATES):
            likely[label] = NUMBER
    return sure, likely


def shown_sorts(
    relations: Iterable[Form], sure: Mapping[str, str], likely: Mapping[str, str]
) -> dict[str, str]:
    """The sorts that some relations force."""
    table = SortTable(sure, likely)
    table.learn(relations, guess=False)
    return table.sorts


def voted(tables: Iterable[Mapping[str, str]]) -> dict[str, str]:
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for table in tables:
        for label, sort in table.items():
            votes[label][sort] += 1
    best = {label: counts.most_common(1)[0] for label, counts in votes.items()}
    return {
        label: sort for label, (sort, count) in best.items() if count >= 0.7 * votes[label].total()
    }


def random_names(keys: Mapping[str, str], usage: Usage, declared: Names) -> frozenset[str]:
    """The labels that the paper draws, calls random, or makes of such names."""
    open_keys = {
        label: key for label, key in keys.items() if not is_declared(key, declared.constants)
    }

    def is_random(label: str, key: str) -> bool:
        bound = _VARIABLES if is_optimum(label) else ()
        is_drawn = usage.may_be_random(key, declared.random, entries=False, bound=bound)
        return "(" not in label and is_drawn

    return frozenset(label for label, key in open_keys.items() if is_random(label, key))


def sections_of_sampling(
    key: str, usages: Sequence[tuple[int, Usage]], paper: Usage, declared: Names
) -> set[int] | None:
    """The sections whose examples make an optimum of what is random. None if it is so throughout.

    Its first definition is the standing one. `usages` has each block's section and own formulas.
    """
    bound = (*_VARIABLES, key)
    verdicts = [
        (section, any(paper.may_be_random(x, declared.random, bound=bound) for x in parts))
        for section, usage in usages
        if (parts := set(usage.others(Use.MADE_OF, key)) - {*bound})
    ]
    sections = {section for section, is_random in verdicts if is_random}
    is_drawn = paper.shows(key, Use.RANDOM) or is_declared(key, declared.random)
    return None if is_drawn or not sections or verdicts[0][0] in sections else sections


def is_optimum(label: str) -> bool:
    """Whether it is like `x^*`. The x in what defines it is a variable, and no iterate."""
    return label.removeprefix(BOLD) in (f"{stem}_star" for stem in (*USUAL_POINTS, *_OBJECTIVES))


def steady_names(
    relations: Sequence[Form],
    keys: Mapping[str, str],
    usage: Usage,
    declared: Names,
    sorts: Mapping[str, str],
) -> frozenset[str]:
    """The labels that the paper shows not to be random.

    Those are what it bounds by a number, the customary constants that often stand outside every
    expectation, optimal points, and the objective as a function.
    """
    outside: Counter[str] = Counter()
    made_of: dict[str, set[str]] = defaultdict(set)
    for relation in relations:
        outside.update(_outside_means(relation) if "mean" in relation.ops else ())
        subject, value = relation.args
        if relation.label == "=" and subject.op == "name":
            made_of[subject.label] |= _outside_means(value)
    estimates = set(_estimates(relations))

    def is_steady(label: str, key: str) -> bool:
        stem = re.sub(rf"^(?:nabla_|hessian_)?(?:{re.escape(BOLD)})?", "", label.partition("(")[0])
        if is_declared(key, declared.constants) or is_declared(key, declared.random):
            return is_declared(key, declared.constants)
        if "(" in label:
            return stem in _OBJECTIVES and label.endswith("(#)") and label not in estimates
        if "hat" in label or (usage.shows(key, Use.RANDOM) and key not in USUAL_RATES):
            return False
        if "star" in stem.split("_") and "#" not in label:
            return True
        is_constant = letter_of(key) in USUAL_CONSTANTS
        is_bounded = usage.shows(key, Use.BOUNDED) and (is_constant or not is_capital(key))
        is_indexed = INDEX in key_of(key) and letter_of(key) not in (*USUAL_RATES, *"cCLh")
        is_fixed = is_bounded or (is_constant and outside[label] >= 2)
        return is_fixed and not is_indexed and sorts.get(label, NUMBER) == NUMBER

    def is_adaptive(label: str) -> bool:
        """Whether it is like a step size that is made of the gradients."""
        entries = (name for name in made_of[label] if "#" in name)
        is_entry = "#" in label and "(" not in label
        return is_entry and any(sorts.get(name) in (VECTOR, MATRIX) for name in entries)

    return frozenset(x for x, key in keys.items() if is_steady(x, key) and not is_adaptive(x))


def _outside_means(form: Form) -> set[str]:
    outside = (p for p, around in placed_parts(form) if all(a.op != "mean" for a in around))
    return {part.label for part in outside if part.op == "name"}


def _estimates(relations: Iterable[Form]) -> Iterator[str]:
    """The functions whose mean at a point an equation gives, and which are therefore random."""
    for relation in (r for r in relations if r.label == "="):
        for mean, other in (relation.args, relation.args[::-1]):
            if (
                mean.op == "mean"
                and (value := mean.args[0]).op == "name"
                and "mean" not in other.ops
                and value.label not in other.names
                and not other.names.isdisjoint(value.names)
            ):
                yield value.label


def iterates_of(relations: Iterable[Form], steady: frozenset[str]) -> dict[str, int]:
    """For each sequence with an update rule, 1 if its entry t is made of a draw t, and else 0."""
    lags: dict[str, int] = {}
    for relation in relations:
        entry, value = relation.args
        is_entry = entry.op == "name" and len(entry.args) == 1 and "(" not in entry.label
        if (
            relation.label == "="
            and is_entry
            and entry.label in value.names
            and letter_of(entry.label.partition("^")[0]) in _ITERATES
        ):
            time = offset_of(entry.args[0])
            others = (
                p
                for p in value.parts
                if p.op == "name" and p.label not in steady and p.label != entry.label
            )
            is_late = any(offset_of(arg) == time for other in others for arg in other.args)
            lags[entry.label] = max(lags.get(entry.label, 0), is_late)
    return lags


def points_of(relations: Sequence[Form], keys: Mapping[str, str], usage: Usage) -> frozenset[str]:
    """The usual letters for a point, unless the paper draws or defines one."""
    made = {r.args[0].label for r in relations if r.label == "=" and len(r.args[1].parts) > 1}
    usual = (label for label in keys if label.removeprefix(BOLD) in USUAL_POINTS)
    return frozenset(x for x in usual if x not in made and not usage.shows(keys[x], Use.RANDOM))
