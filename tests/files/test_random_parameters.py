"""An expectation passes a count or a step size only if nothing shows that to be random."""

import pytest

import boundcalc as bc

EXCHANGE = r"\[ \mathbb{E}\Big[\sum_{i=1}^N \xi_i\Big] = \sum_{i=1}^N \mathbb{E}[\xi_i] \]"
RANDOM = [
    r"Let $N$ be the first time that $\xi_i$ exceeds $1$.",
    r"Let $N$ denote the number of iterations until the algorithm stops.",
    r"The algorithm stops after $N$ steps, where $N$ depends on the data.",
    r"Define $N = \inf\{t : \xi_t > 1\}$.",
    r"Let $N$ be the last index with $\xi_N > 0$.",
    r"Let $N$ be a Poisson variable.",
    r"Here $N$ is geometrically distributed.",
    r"Let $N$ be the (random) number of pulls.",
    r"We sample $N$ from $\{1,\dots,T\}$.",
    r"Choose $N$ uniformly from $\{1,\dots,T\}$.",
    r"Let $N$ be the number of successes among the trials.",
    r"Note that $N$ is $\mathcal{F}_t$-measurable.",
    r"Suppose that $N$ is independent of $\xi_1, \xi_2, \dots$.",
    r"We have $\mathbb{P}(N = 1) = 1/2$.",
    r"The horizon $N$ has a geometric distribution.",
    r"Let $N$ be the exit time of the ball.",
    r"We stop at step $N$, which is a stopping time.",
    r"The index $N$, a stopping time, is finite.",
    r"$N$ follows a binomial law.",
    r"We have $N < \infty$ almost surely.",
    r"Set $N = \sum_t \mathbb{1}\{A_t = k\}$.",
    r"Both $N$ and $\xi_N$ are random.",
]
FIXED = [
    r"Let $N$ be the number of iterations.",
    r"Let $N$ be the number of samples.",
    r"Let $N$ be a positive integer.",
    r"We draw $N$ points, and plot the error against the number of samples $N$.",
    r"The noise $\xi_N, N \ge 1$ is a bounded random sequence.",
    r"The cost at step $N$ is sampled from a fixed law.",
    r"Recall that $N! \sim \sqrt{2\pi N}\,(N/e)^N$.",
    r"The mean $\mathbb{E} \frac{1}{N} \sum_{i=1}^N \xi_i$ is finite.",
    r"Let $w \sim P$ and $\Omega = w^2$. We need $N = \Omega(d)$ samples.",
    r"Draw $j \sim P$. Let $N = \sum_{j=1}^d j$.",
    r"Suppose that $|\xi_i| \le N$ almost surely.",
]


@pytest.mark.parametrize("sentence", [*RANDOM, *FIXED])
def test_the_exchange_is_proved_only_for_a_fixed_count(sentence, tmp_path):
    (paper := tmp_path / "paper.tex").write_text(f"{sentence}\n{EXCHANGE}\n")
    assert (bc.verify(paper, timeout=60).steps[-1].status == "proved") == (sentence in FIXED)


@pytest.mark.parametrize(
    ("sentence", "is_fixed"),
    [
        (r"The step size $\eta$ is chosen by a backtracking line search.", False),
        (r"Here $\eta$ may depend on the data.", False),
        (r"Note that $\eta$ is $\mathcal{F}_t$-measurable.", False),
        (r"We draw $\eta$ from a grid.", False),
        (r"Let $\eta$ be exponentially distributed.", False),
        (r"Let $\eta$ be uniform on $[0, 1]$.", False),
        (r"Here $\eta$ is independent of $T$.", True),
        (r"Here $\eta$ is a uniform bound.", True),
    ],
)
def test_only_a_fixed_step_size_leaves_an_expectation(sentence, is_fixed, tmp_path):
    link = r"\[ \mathbb{E}[\eta g_t] = \eta\, \mathbb{E}[g_t] \]"
    (paper := tmp_path / "paper.tex").write_text(rf"Let $0 < \eta < 1$. {sentence} {link}")
    assert (bc.verify(paper, timeout=60).steps[-1].status == "proved") == is_fixed
