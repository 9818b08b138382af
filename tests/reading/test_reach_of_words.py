"""How far a condition in the prose of a proof reaches. Past that, it would prove a false link."""

import pytest

import boundcalc as bc

PARTS = {
    "SMALL": r"$b \le 1$",
    "SOON": r"\[ b \|z\|^2 \le \|z\|^2 . \]",
    "LATER": "\n" + r"\[ b \|y\|^2 \le \|y\|^2 . \]",
}
ENDED = [
    r"\begin{itemize}\item SMALL: then SOON \item $q > 1$: then LATER\end{itemize}",
    r"\begin{enumerate}\item If SMALL. Then SOON \item If $q > 1$. Then LATER\end{enumerate}",
    r"\begin{description}\item[SMALL.] Then SOON \item[$q > 1$.] Then LATER\end{description}",
    r"\paragraph{The case SMALL.} We have SOON \paragraph{The case $q > 1$.} We have LATER",
    r"\textbf{First case:} SMALL. Then SOON \textbf{Second case:} $q>1$. Then LATER",
    r"\textbf{Regime 1:} SMALL. Then SOON \textbf{Regime 2:} $q>1$. Then LATER",
    "(i) SMALL. Then SOON (ii) $q>1$. Then LATER",
    "(a) Assume SMALL. Then SOON (b) Assume $q>1$. Then LATER",
    "First suppose SMALL. Then SOON If not, LATER",
    "First suppose SMALL. Then SOON Else, LATER",
    "First suppose SMALL. Then SOON Suppose instead that $q>1$. Then LATER",
    "First suppose SMALL. Then SOON Suppose now that $q>1$. Then LATER",
    "First suppose SMALL. Then SOON If instead $q>1$, then LATER",
    "First assume SMALL. Then SOON It remains to treat large $b$. Here LATER",
    "First assume SMALL. Then SOON For general $b$ we have LATER",
    "First assume SMALL. Then SOON Without this assumption, LATER",
    "First assume SMALL. Then SOON We now drop this assumption. We have LATER",
    "Either SMALL or $q > 1$. We have LATER",
    "We distinguish between SMALL and $q > 1$. We have LATER",
    "The claim is trivial when SMALL. We have LATER",
    "The case SMALL is trivial. We have LATER",
    "The case where SMALL is similar. We have LATER",
    "For SMALL there is nothing to prove. We have LATER",
    "Previous work requires SMALL. We have LATER",
    r"Unlike \cite{a}, who assume SMALL, we have LATER",
    "We do not assume that SMALL. We have LATER",
    "It may happen that SMALL. We have LATER",
    "Typically SMALL. We have LATER",
    "In practice SMALL. We have LATER",
    "Suppose for contradiction that SMALL. Then $q<0$, which is absurd. Hence LATER",
    "Suppose that SMALL. Then $q<0$, which is impossible. Hence LATER",
    "In the special case $b = 1$ this is known. We have LATER",
    "Note that $b = 1$ recovers gradient descent. We have LATER",
    "Setting $b = 1$ recovers gradient descent. We have LATER",
    "The choice $b = 1$ corresponds to gradient descent. We have LATER",
    "On the set where SMALL we have SOON On its complement, LATER",
    r"\textbf{Part 1.} Let SMALL. Then SOON \textbf{Part 2.} Let $q > 1$. Then LATER",
    r"($\Rightarrow$) Assume SMALL. Then SOON ($\Leftarrow$) Assume $q > 1$. Then LATER",
    "Base case: $b = 1$. Then SOON Inductive step: LATER",
    "The maximum is at $b = 1$. We have LATER",
    "This is minimised at $b = 1$. We have LATER",
    "The derivative vanishes at $b = 1$. We have LATER",
    r"We have SOON\footnote{Here SMALL would suffice.} and LATER",
    "We have $q>0$ (for instance $b = 1$). Then LATER",
    "We split the sum into the terms with SMALL and the rest. We have LATER",
    "The probability that SMALL is small. We have LATER",
    r"\underline{When SMALL:} SOON \underline{When $q > 1$:} LATER",
    r"\textbf{Convex case} (SMALL). We have SOON \textbf{Non-convex case.} We have LATER",
    "Small values, SMALL, are discussed in the appendix. We have LATER",
    "One can think of SMALL as the easy regime. We have LATER",
    "The condition SMALL fails here. We have LATER",
    "The bound SMALL is too strong. We have LATER",
    "It is tempting to conclude that SMALL. We have LATER",
    "We cannot say that SMALL. We have LATER",
    "Let $m$ be the first time at which SMALL. We have LATER",
    "Let $A$ denote the event that SMALL. We have LATER",
    "Count the rounds where SMALL. We have LATER",
    "Call a step good if SMALL. We have LATER",
    "The loop stops as soon as SMALL. We have LATER",
    "Eventually SMALL. We have LATER",
    "Check the boundary $b = 1$ separately. We have LATER",
    "At $b = 1$ both sides agree. We have LATER",
    "Except at $b = 1$, we have LATER",
    "The two regimes SMALL and $q > 1$ differ. We have LATER",
    "Start with SMALL. Then SOON Turning to large $b$, LATER",
    "We begin with the regime SMALL. Then SOON In the opposite regime, LATER",
    "Assume first that SMALL. Then SOON When this fails, LATER",
    "Assume temporarily that SMALL. Then SOON This settles small $b$. We have LATER",
    "Consider SMALL. Then SOON Consider next $q > 1$. Then LATER",
    "Suppose SMALL. Then SOON Alternatively, LATER",
    "Suppose SMALL. Then SOON In the remaining case, LATER",
    "Suppose SMALL. Then SOON For the converse, LATER",
    "Suppose SMALL. Then we are done. So LATER",
    "If SMALL we are done. So LATER",
    r"\noindent 1) SMALL. Then SOON 2) $q > 1$. Then LATER",
    r"\textbf{Small $b$} (SMALL). We have SOON \textbf{Large $b$.} We have LATER",
    r"\textbf{Case A.} Let SMALL. Then SOON \textbf{Case B.} We have LATER",
    r"\textbf{Case I:} SMALL. Then SOON \textbf{Case II:} We have LATER",
    r"\textbf{Case 1.1:} SMALL. Then SOON \textbf{Case 1.2:} We have LATER",
    r"\textbf{Subcase 1:} SMALL. Then SOON \textbf{Subcase 2:} We have LATER",
    "Plugging in $b = 1$ gives the first claim. For the second, LATER",
    "Taking $b = 1$ proves the first claim. For the second claim, LATER",
    "Letting $b = 1$ we get $q > 0$. Letting $q = 2$ we get LATER",
    "We treat SMALL first. Then SOON It is left to bound the rest: LATER",
    "Assume SMALL. Then SOON This handles the easy situation. In the hard one, LATER",
    "Suppose that SMALL. Then SOON Should this not hold, LATER",
    "Suppose SMALL. Then SOON Now for the reverse inequality: LATER",
    "Under the extra hypothesis SMALL we have SOON Unconditionally, LATER",
    "Restricting to SMALL gives SOON Over the whole range, LATER",
    "With SMALL, we have SOON In all generality, LATER",
    "Provided SMALL, we have SOON Regardless, LATER",
    "As long as SMALL, we have SOON Afterwards, LATER",
    "Note that SMALL need not hold. We have LATER",
    "Note that SMALL is false in general. We have LATER",
    "Recall that SMALL only in expectation. We have LATER",
    "We have SMALL only for small $q$. We have LATER",
    "We have SMALL if $q > 2$. We have LATER",
    "We have SMALL whenever $q > 2$. We have LATER",
    "We have SMALL unless $q > 2$. We have LATER",
    "We have SMALL or $q > 2$. We have LATER",
    "We have SMALL infinitely often. We have LATER",
    "Thus SMALL implies $q < 0$. We have LATER",
    "Since SMALL would give $q<0$, LATER",
    "Observe that $q > 2$ if and only if SMALL. We have LATER",
    "Observe that SMALL if and only if $q > 2$. We have LATER",
    "Observe that SMALL is equivalent to $q > 2$. We have LATER",
    "If $q > 2$ then SMALL. We have LATER",
    "Suppose $q>2$. Then SMALL. In the remaining case, LATER",
    "Our aim is SMALL. We have LATER",
    "It would be enough to have SMALL. We have LATER",
    "Define a step to be short when SMALL. We have LATER",
    "The constraint SMALL can be removed. We have LATER",
]
IN_FORCE = [
    "Moreover, SMALL.",
    "By Lemma 2, SMALL.",
    "It is easy to see that SMALL.",
    "From the definition, SMALL.",
    "The ratio satisfies SMALL.",
    "Clearly SMALL.",
    "We wlog SMALL.",
    "Suppose that SMALL. Then we use convexity.",
    "Suppose SMALL. In this case we have more.",
    "Let SMALL. Next, we bound the large terms.",
    r"Assume SMALL. \begin{itemize} \item One. \item Two. \end{itemize}",
]


@pytest.fixture(scope="module")
def statuses(tmp_path_factory):
    """That of the later link in each proof."""
    proofs = {words: words for words in ENDED} | {words: f"{words} So LATER" for words in IN_FORCE}
    source = "".join(
        rf"\begin{{lemma}} A. \end{{lemma}} \begin{{proof}} {body} \end{{proof}}" + "\n"
        for body in proofs.values()
    )
    for name, latex in PARTS.items():
        source = source.replace(name, latex)
    path = tmp_path_factory.mktemp("reach") / "paper.tex"
    path.write_text(source)
    later = [step.status for step in bc.verify(path).steps if step.line % 2 == 0]
    return dict(zip(proofs, later, strict=True))


@pytest.mark.parametrize("words", ENDED)
def test_a_condition_that_has_ended_or_is_only_named_proves_nothing(statuses, words):
    assert statuses[words] != "proved"


@pytest.mark.parametrize("words", IN_FORCE)
def test_a_condition_in_force_is_used(statuses, words):
    assert statuses[words] == "proved"
