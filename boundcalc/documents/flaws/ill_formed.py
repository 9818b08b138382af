"""Links that mean nothing as they stand, each with the reason in words."""

from collections.abc import Iterator, Sequence

from ...syntax.loose.shapes import BINDING, Form, letter, offset_of, placed_parts
from ...syntax.spelling import LETTER_COMMANDS, USUAL_RATES
from ..discourse.assertions import PaperLink, free_indices, stem_of

# Any other subscript, such as the μ of E_μ, may name the law and be no draw.
_DRAWS = {"z", "Z", "xi", "zeta", "omega"}
_RISING, _FALLING = {"<", "<="}, {">", ">="}


def turned_sign(link: PaperLink, chain: Sequence[PaperLink]) -> Iterator[str]:
    """A chain with both ≤ and ≥ says nothing of its ends. A sign that stands alone is blamed."""
    relations = [each.written.relation for each in chain]
    if all(relation and all(side.names for side in relation.args) for relation in relations):
        rising, falling = ([e for e in chain if e.written.sign in s] for s in (_RISING, _FALLING))
        for own, others in ((rising, falling), (falling, rising)):
            if own == [link] and others:
                yield "Its chain has both ≤ and ≥, and so says nothing of its two ends."


def escaping_index(relation: Form, start: Form, fixed: set[str]) -> Iterator[str]:
    """An index that is summed over, and then stands free. `start` is the chain's first side."""
    left, right = relation.args
    summed = {part.label for part in left.parts if part.op == "sum"}
    unread = {name for part in right.parts if part.is_opaque for name in part.names}
    for index in sorted((summed & _picking(right)) - left.names - start.names - fixed - unread):
        yield f"The index {shown(index)} is summed over on the left, and is free on the right."


def escaping_draw(relation: Form, start: Form) -> Iterator[str]:
    """What the left side averages out stands outside every expectation on the right."""
    left, right = relation.args
    means = (part for part in left.parts if part.op == "mean")
    drawn = {name for mean in means for name in mean.label.split()} & _DRAWS
    if not any(part.is_opaque and "Expect" not in part.label for part in right.parts):
        for name in sorted((drawn & _unaveraged(right)) - _unaveraged(left) - _unaveraged(start)):
            yield f"The left side is a mean over {shown(name)}, but the right depends on it."


def _unaveraged(side: Form) -> set[str]:
    """The letters of the entries and points that stand outside every expectation."""
    outside = (p for p, around in placed_parts(side) if all(each.op != "mean" for each in around))
    given = {p for mean in side.parts if mean.op == "mean" for g in mean.args[1:] for p in g.parts}
    arguments = (arg for p in outside if "(" in p.label and p not in given for arg in p.args)
    return {arg.label.removesuffix("_#") for arg in arguments if arg.op == "name"}


def _picking(side: Form) -> set[str]:
    """The free indices, but not those that may pick any one of some like draws, as in E[X_i]."""
    found = set()
    for part, around in placed_parts(side):
        is_averaged = any(each.op == "mean" for each in around)
        for base, shift in map(offset_of, part.args) if part.op == "name" else ():
            if base and base.is_counter and (shift or not is_averaged):
                found |= {base.label} - {each.label for each in around}
    return found


def idle_sum(relation: Form, side: Form) -> Iterator[str]:
    """A sum whose terms lack its index, and have another that is likely to be meant.

    After each term has been bounded by the last, such a sum is right. So it must be new.
    """
    left = relation.args[0]
    earlier = {part.label for part in left.parts if part.op == "sum"} if side != left else set()
    idle = [(part, around) for part, around in placed_parts(side) if _is_idle(part)]
    outside = set(_free_outside(relation))
    for part, around in (pair for pair in idle if pair[0].label not in earlier):
        body, *ends = part.args
        below = (p for p in body.parts if p.op == "name" and "(" not in p.label)
        subscripts = {index for name in below for index in free_indices(name)}
        meant = (subscripts - outside) | (free_indices(body) & ends[1].names)
        for index in sorted(meant & body.names - {each.label for each in around}):
            yield f"A sum is over {shown(part.label)}, but its terms have the index {shown(index)}."


def _is_idle(part: Form) -> bool:
    is_counted = part.op == "sum" and letter(part.label).is_counter
    is_read = not any(inner.is_opaque for inner in part.parts)
    return is_counted and is_read and part.label not in part.args[0].names


def _free_outside(form: Form) -> Iterator[str]:
    """The letters that stand free outside every idle sum."""
    if form.is_letter:
        yield form.label
    elif not _is_idle(form):
        inner = (name for arg in form.args for name in _free_outside(arg))
        yield from (name for name in inner if form.op not in BINDING or name != form.label)


def vector_among_numbers(relation: Form) -> Iterator[str]:
    """What stands in an inner product or a squared norm is added to one."""
    measured = {
        _core(term)
        for part in relation.parts
        if _is_measure(part)
        for arg in (part.args if part.op == "dot" else part.args[0].args)
        for term in (arg.args if arg.op == "add" else [arg])
    }
    for total in (part for part in relation.parts if part.op == "add"):
        cores = list(map(_core, total.args))
        for core in cores if any(map(_is_measure, cores)) else ():
            if core.op == "name" and core in measured and not core.is_opaque:
                yield f"The vector {shown(core.label)} is added to a number."


def _is_measure(part: Form) -> bool:
    is_square = part.op == "power" and part.args[1].label == "2" and part.args[0].op == "norm"
    return part.op == "dot" or (is_square and part.args[0].label in ("", "2"))


def _core(term: Form) -> Form:
    """A term without its sign, and without the factors that are plainly numbers."""
    if term.op in ("neg", "over"):
        return _core(term.args[0])
    factors = term.args if term.op == "times" else ()
    others = [f for f in factors if not all(x.partition("_")[0] in USUAL_RATES for x in f.names)]
    return _core(others[0]) if len(others) == 1 else term


def shown(label: str) -> str:
    """A name's letter, in LaTeX."""
    stem = stem_of(label.removeprefix("nabla_"))
    return "\\nabla " * label.startswith("nabla_") + "\\" * (stem in LETTER_COMMANDS) + stem
