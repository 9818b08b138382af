"""The survey of names runs on every formula of a paper, so no text may make it fail."""

import random
from contextlib import suppress

import pytest

from boundcalc.core.errors import BoundcalcError
from boundcalc.documents.items import Inline, Prose
from boundcalc.documents.scopes import usages
from boundcalc.documents.source import Passage
from boundcalc.syntax.reader import read
from boundcalc.syntax.sorts.usage import Use

WORDS = r"""
    A B I x h e d T \pi \Delta \mathbf{x} \mathbb{R} \mathcal{S} \lambda_{\max} 1 0 2 ( ) ( ) [ ] {
    } {} \{ \} | \| \langle \rangle + - = = := \le \in \succeq \times \cdot / , , : ^ ^ _ ' ^T ^\top
    \frac \sqrt \nabla \sum \max \log \det \to \circ \cup \dots \\ & \quad \forall \text{if} \left
    \right \over \begin{cases} \end{cases} \begin{pmatrix} \end{pmatrix} \bar \mathrm \odd () ^{}
"""
PARTS = WORDS.split()


@pytest.mark.parametrize("seed", range(3))
def test_any_text_is_surveyed(seed):
    rng = random.Random(seed)
    for _ in range(1500):
        text = " ".join(rng.choices(PARTS, k=rng.randint(1, 9)))
        items = [Prose("the matrix "), Inline(Passage(text, "paper.tex"))]
        items += [Prose(". "), Inline(Passage(r"C \succeq 0", "paper.tex"))]
        assert usages(items)[0].shows("C", Use.MATRIX), text
        with suppress(BoundcalcError):
            read(text)
