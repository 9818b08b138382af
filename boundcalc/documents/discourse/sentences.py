"""What the words around a formula do with it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from ..items import MARK, Display, Inline, Item, Prose

# In characters. A run of displays with no full stop is one sentence, however long.
_LONGEST_LEAD = 1000


class Stance(Enum):
    ASSERTS = auto()
    SUPPOSES = auto()
    # Supposed for the rest of the sentence, as after "if" or "for".
    CASE = auto()
    DEFINES = auto()
    # Given a value for now, as after "choose".
    CHOOSES = auto()
    # Still to be shown, denied or only spoken of.
    MENTIONS = auto()


_CUES = {
    Stance.MENTIONS: r"(?:not|never|without|who|they|authors) (?:\w+ )?(?:assum|suppos)\w+"
    r"|probability that|distinguish|may happen|might|typically|usually|in practice|ideally"
    r"|tempting to \w+|aim|enough to \w+"
    r"|show(?:ing)?|prov(?:e|ing)|claim|want|need|wish|suffic(?:es|ient to)|whether"
    r"|verify|check|not|only if|iff|equivalent(?:ly)? to|solv(?:e|ing)|goal|would|unless|either|or"
    r"|requir\w+|ensur\w+|guarantee|establish|until|find|event|contradict\w*|cannot|instead of"
    r"|replac\w+|even if|neither|nor|no|never|e\.g|example|called|said"
    r"|(?<!both )(?<!all )(?:cases|possibilities|regimes)(?=[:,]? \$)"
    r"|(?:equality|tight|attained|achieved)(?: hold\w*)?(?: only| exactly)? (?:at|when|if|for)",
    Stance.SUPPOSES: r"assum(?:e|es|ed|ing)|suppos(?:e|ing)|let|fix(?:ed)?|given|under|consider",
    Stance.CASE: r"(?:set|region|terms|indices|rounds|those) (?:where|with|(?:for|in|on) which)"
    r"|if|when(?:ever)?|case|for|provided|as (?:long|soon) as|once|at which",
    Stance.DEFINES: r"(?:re)?defin(?:e|es|ed|ing)|denot(?:e|es|ed|ing)|where|updates?|updated"
    r"|update rule|iterates?|iteration|recursion|generated|writing|notation",
    Stance.CHOOSES: r"choos(?:e|ing)|choice|chosen|set(?:ting)?(?! where)|tak(?:e|ing)(?= \$)"
    r"|pick(?:ing)?|letting|put(?:ting)?|with|select(?:ing)?",
    Stance.ASSERTS: r"then|have|has|get|gets|obtain|hence|thus|so|therefore|since|because|as(?= \$)"
    r"|us(?:e|es|ed|ing)|by(?! \$)|not(?:e|ice|ing)|observ\w+|recall\w*|holds?|impl(?:y|ies)|gives?"
    r"|yields?|follows|shows|showed|shown|proved|proves|conclude|leads?|know|see|find that|fact"
    r"|due to|becomes?|means|deduce|arrive|ensures|guarantees|achieves|converges|bounded by",
}
_CUE = re.compile(
    "|".join(rf"\b(?P<{stance.name}>{words})\b" for stance, words in reversed(_CUES.items()))
)
_FOR_CLAUSE = re.compile(
    r"\bfor (?:all|any|each|every|some)?[^$,]{0,30}\$(?:(?:,| and|, and) \$)*[ ,:]*"
)
_JOINS = re.compile(
    r"(?:\band|such that|s\.t\.|\bsatisf\w+|\bas|\bby|\bbe|\bwith|i\.e\.|\bthat"
    r"|follow\w+|form|\bis)[ ,:]*$"
)
_ENDS = re.compile(
    r"(?<!\b[a-z]\.[a-z])(?<!\bresp)(?<!\bcf)(?<!\b[Ee]q)(?<!\b[Ee]qn)(?<!\bal)(?<!\b[Tt]hm)"
    r"[.!?](?=\s|$|⟦)|[。；]"
)
# Elsewhere a list goes on with the "assume that" before it.
_ENDS_IN_PROOF = re.compile(rf"{_ENDS.pattern}|(?=⟦item:)")
_ENDS_WITH_STOP = re.compile(
    r"(?<!\\right)(?<!\.)\."
    r"(?:[\s&~]|\\[,;! ]|\\\\|\\(?:label|tag|end)\{[^{}]*\}|\\(?:nonumber|notag|qedhere))*$"
)
_HEADING = re.compile(r"^ *\[[^]]*\]")
_PLAIN_WORD = re.compile(
    r"a|all|an|and|any|are|as|assume|assumptions?|be|bound|constants?|convex|differentiable|each"
    r"|every|following|for|function|has|have|holds?|if|in|inequality|is|it|iterates|lemma|let"
    r"|lipschitz|moreover|numbers?|of|points|positive|real|satisfies|satisfy|smooth|strongly|such"
    r"|suppose|that|the|then|under|vectors?|we|where|with"
)
ON_EVENT = re.compile(r"with (?:high )?prob|\bevent\b|w\.p\.|w\.h\.p|probability at least")
QUANTIFIER = re.compile(
    r"\b(?:for|given) (?:all|any|each|every|arbitrary)\b[^$,.]{0,30}(?:\$(?:,| and|, and) )*$"
)
CONSEQUENCE = re.compile(
    r"\b(?:so|hence|thus|therefore|which|impl\w+|gives|yields|i\.e|then|consequently|follows that"
    r"|obtain|get|we (?:must|have(?! used)))\b"
)
ENDS_CASE = re.compile(
    r"\b(?:otherwise|conversely|contradict\w*|case \(?(?:\d|i{1,3}|iv|[b-d])|in general"
    r"|(?:other|second|next|both|either|general|last|all) (?:cases?|direction|part)"
    r"|other hand(?=.*\b(?:if|when|suppos\w+|assum\w+|case|for)\b)"
    r"|(?:now|next,?|finally,?) (?:suppose|assume|consider)|(?:suppose|assume) (?:now|next)"
    r"|if not|else|(?:if|suppose|assume) instead|remains to (?:treat|consider|handle|deal)"
    r"|for (?:general|arbitrary)|(?:without|drop|remove|relax) th\w+ (?:assum|condi|restri)\w+"
    r"|(?:its|the) complement|impossible|absurd)\b"
)
NUMBERED_CASE = re.compile(r"(?:\W|text[a-z]{2}|emph)*case \(?(\d|i{1,3}|iv|[a-d])\b")
# What opens one of several parts that stand side by side.
PART_LABEL = re.compile(
    r"[^\w(]*(?:\( ?(?:[ivx]+|[a-e]|\$) ?\)|\d\)"
    r"|(?:(?:sub)?case|regime|part|scenario) \(?(?:[\d.]+|[ivx]+|[a-e])\b\)?"
    r"|induct\w+ step|(?!in |th[ai]|which|any|each|e\w+ )(?:[\w-]+ ){0,2}case\b)"
)
# After a formula that its sentence speaks of, and does not put forward.
_SPEAKS_OF_IT = re.compile(
    r" ?(?:recovers|corresponds|reduces|would|only|unless|or|need not|infinitely"
    r"|(?:is|are|can be) (?:\w+ )?(?:trivial|similar|analogous|easy|immediate|known|treated|handled"
    r"|covered|false|equivalent|removed|relaxed|dropped))\b"
    r"|[^$]{0,25}\b(?:contradict|impossible|absurd)"
)
# With any of these a proof may leave what it supposed a moment ago. Few wordings do without them.
MAY_TURN = re.compile(
    r"\b(?:(?<!this )(?<!that )(?<!which )(?:sub)?cases?|regimes?|convers\w+|opposite|remain\w*"
    r"|alternativ\w+|fails?|settles?|done|turn\w*|consider\w*|suppos\w+|assum(?:e|ing)|claims?"
    r"|parts?|other|next|finally|instead|large|small|general|symmetr(?:y|ically)|completes"
    r"|not hold|reverse|handles|rest|generality|whole|unconditional\w*"
    r"|(?:letting|taking|setting|choosing)(?= \$))\b"
)
# What may stand before a formula that is put forward with no verb, and what may follow any.
_PUTS_FORWARD = re.compile(
    r"(?:^|[,:;]|\b(?:and|but|also|now|here|indeed|clearly|obviously|trivially|moreover|further\w*"
    r"|finally|similarly|consequently|again|particular|addition|satisf\w+|always|i\.e\.|is|write"
    r"|value of|wlog|generality)\b) *$"
)
_LEAVES_IT_WHOLE = re.compile(
    r"\W*$| ?[)$]| ?[,;:(](?! ?(?:are|is)\b)| ?(?:and|so|by|since|because|as(?! the| an? )|which|we"
    r"|it|hence|thus|then|therefore|due|from|using|holds|gives?|yields?|to|in|where|for|if|when\w*"
    r"|with|follows|the|there|is (?:an?|the))\b"
)
EXISTS = re.compile(
    r"\bexists?\b|\bsome\b|\bthere (?:is|are)\b|\bfirst\b|\blast\b|\b(?:small|larg)est\b"
)


@dataclass
class Sentence:
    """Its words in lower case, with a `$` for each formula."""

    words: str = ""
    formulas: list["Spoken"] = field(default_factory=list)
    references: list[str] = field(default_factory=list)
    in_algorithm: bool = False
    opens_item: bool = False

    @property
    def opens_part(self) -> bool:
        return self.opens_item or bool(PART_LABEL.match(self.words))

    @property
    def is_plain(self) -> bool:
        """Whether it has no word, such as "independent", that asks for more than is read."""
        return all(map(_PLAIN_WORD.fullmatch, re.findall("[a-z]+", _HEADING.sub("", self.words))))

    def at(self, offset: int) -> "Spoken":
        return next(formula for formula in self.formulas if formula.offset == offset)


@dataclass(eq=False)
class Spoken:
    """A formula in its sentence."""

    item: Inline | Display
    position: int
    sentence: Sentence
    offset: int

    @property
    def text(self) -> str:
        return self.item.passage.text

    @property
    def lead(self) -> str:
        return self.sentence.words[max(0, self.offset - _LONGEST_LEAD) : self.offset]

    @property
    def trail(self) -> str:
        return self.sentence.words[self.offset + 1 :]

    @property
    def stance(self) -> Stance | None:
        """None if no word shows it."""
        is_display = isinstance(self.item, Display)
        if not is_display and _SPEAKS_OF_IT.match(self.trail):
            return Stance.MENTIONS
        return stance_after(self.lead, is_display=is_display)

    @property
    def is_heading(self) -> bool:
        """Whether it names a part of a proof, as in "(ii) $x > 0$."."""
        label = PART_LABEL.match(self.lead)
        rest = self.lead[label.end() :] if label else self.lead
        return bool(label or self.sentence.opens_item) and not re.search(r"\w", rest)


def is_put_forward(stance: Stance | None, lead: str, trail: str) -> bool:
    """Whether an inline formula is a whole clause, and not merely named."""
    is_led = stance is not None or _PUTS_FORWARD.search(lead)
    return bool(is_led and _LEAVES_IT_WHOLE.match(trail))


def stance_after(lead: str, *, is_display: bool) -> Stance | None:
    if is_display:
        lead = _FOR_CLAUSE.sub("", lead)
    for cue in reversed(list(_CUE.finditer(lead + "$"))):
        stance, rest = Stance[str(cue.lastgroup)], lead[cue.end() :]
        is_closed = "$" in rest and not _JOINS.search(rest)
        if stance is Stance.ASSERTS:
            is_neutral = cue[0] in ("have", "has", "holds", "hold", "use", "using")
            return _carried_on(lead[: cue.start()], is_display) if is_neutral else stance
        if stance is Stance.CASE and _has_ended(cue[0], rest, is_closed, is_display):
            if cue[0] == "for":
                continue
            return Stance.ASSERTS
        is_far = len(rest) > 70 or (is_display and re.search(r", \w", rest))
        if stance is Stance.MENTIONS and is_far:
            return None
        if is_display and is_closed and stance is not Stance.MENTIONS:
            return Stance.ASSERTS
        return stance
    return None


def _carried_on(before: str, is_display: bool) -> Stance:
    """Of "we have": "Suppose that we have" supposes, but "If $x > 0$, we have" asserts."""
    earlier = stance_after(before, is_display=is_display)
    is_open = "$" not in _CUE.split(before)[-1] and "," not in before[-12:]
    is_carried = is_open and earlier in (Stance.SUPPOSES, Stance.MENTIONS, Stance.CASE)
    return earlier if earlier and is_carried else Stance.ASSERTS


def _has_ended(cue: str, rest: str, is_closed: bool, is_display: bool) -> bool:
    """Whether the clause of an "if" or a "for" is over before the formula."""
    is_listing = cue == "for" and rest.endswith("$, ")
    has_comma = bool(re.search(r"[,:](?! and)[^$]*$", rest)) and not is_listing
    is_behind = cue == "case" or (cue == "for" and bool(rest.strip()))
    return has_comma or (is_display and (is_closed or is_behind))


def sentences_of(
    items: Sequence[Item], positions: Sequence[int], *, is_proof: bool
) -> Iterator[Sentence]:
    current = Sentence()
    for position in positions:
        item = items[position]
        ends = False
        if isinstance(item, Prose):
            *whole, rest = (_ENDS_IN_PROOF if is_proof else _ENDS).split(item.words)
            for words in whole:
                yield _extended(current, words)
                current = Sentence(in_algorithm=current.in_algorithm)
            _extended(current, rest)
        elif isinstance(item, Inline | Display):
            current.words = current.words.rstrip() + " "
            current.formulas.append(Spoken(item, position, current, len(current.words)))
            current.words += "$"
            ends = bool(_ENDS_WITH_STOP.search(item.passage.text[-200:]))
        if ends:
            yield current
            current = Sentence(in_algorithm=current.in_algorithm)
    yield current


def _extended(sentence: Sentence, words: str) -> Sentence:
    for kind, name in MARK.findall(words):
        sentence.references += [name] * (kind == "ref")
        sentence.opens_item |= kind == "item"
        sentence.in_algorithm = {"begin": True, "end": False}.get(kind, sentence.in_algorithm)
    plain = MARK.sub(lambda found: " (1) " if found[1] == "ref" else " ", words)
    sentence.words += re.sub(r"[\s~$]+", " ", plain.lower())
    return sentence
