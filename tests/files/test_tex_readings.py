"""Two things that a paper leaves open: which sides `= O(g)` bounds, and the range of an index."""

import pytest

import boundcalc as bc

ORDERS = ["given T \\ge 2, L > 0", "constant L"]
SEQUENCES = ["vector x, g", "sequence x, g, a, r, \\eta", "given T \\ge 1", "integer T"]
UPDATE = "given x_{t+1} = x_t - g_t"
TELESCOPE = "\\sum_{t=1}^T (\\|x_t\\|^2 - \\|x_{t+1}\\|^2) = \\|x_1\\|^2 - \\|x_T\\|^2"


def derivation(*rows):
    return "\\begin{aligned}" + " \\\\ \\implies ".join(rows) + "\\end{aligned}"


@pytest.fixture
def entries(tmp_path):
    def run(comments, *displays, timeout=60):
        lines = [f"% boundcalc: {comment}" for comment in comments]
        lines += ["% boundcalc: assume" if d == "assume" else f"\\[ {d} \\]" for d in displays]
        path = tmp_path / "paper.tex"
        path.write_text("\n".join(lines))
        return bc.verify(path, timeout=timeout).steps

    return run


@pytest.mark.parametrize(
    ("display", "status", "alone"),
    [
        ("-1/T = O(1)", "proved", False),
        ("-T = O(1)", "proved", True),
        ("1 - T = \\mathcal{O}(1) + O(1/T)", "proved", True),
        ("-T = \\sum_{t=1}^T O(1/t)", "proved", True),
        ("-t = O(1) \\quad \\forall t \\in [T]", "proved", True),
        ("T = O(1)", "refuted", False),
        ("\\log T = 2\\log T + O(1)", "refuted", False),
    ],
)
def test_a_link_may_be_an_upper_bound_alone_and_says_so(entries, display, status, alone):
    (step,) = entries(ORDERS, display)
    assert step.status == status
    assert ("upper bound alone" in step.note) == alone
    assert step.to_json()["reason"] or not alone


@pytest.mark.parametrize(
    "displays",
    [
        ["-T = O(1)", "T^2 = O(1)"],
        [derivation("-T &= O(1)", "T^2 &= O(1)")],
        [derivation("-T &= O(1)", "-T^2 &= O(1)", "T^4 &= O(1)")],
        ["Y := -T", derivation("Y &= O(1)", "|Y| &= O(1)")],
        ["Y := -T = O(1)", "Y^2 = O(1)"],
    ],
)
def test_later_links_get_no_more_than_was_proved(entries, displays):
    assert entries(ORDERS, *displays)[-1].status == "refuted"


def test_an_assumed_display_bounds_the_absolute_value_and_says_so(entries):
    assumed, step = entries(ORDERS, "assume", "X = O(1/T)", "X^2 = O(1/T^2)")
    assert "absolute value" in assumed.note
    assert (step.status, step.note) == ("proved", "")


def test_an_assumed_upper_bound_gives_upper_bounds(entries):
    _, twice, square = entries(ORDERS, "assume", "X \\le O(1/T)", "2X = O(1/T)", "X^2 = O(1/T^2)")
    assert (twice.status, square.status) == ("proved", "refuted")
    assert "upper bound alone" in twice.note


@pytest.mark.parametrize(
    ("hypotheses", "display"),
    [
        ([UPDATE], TELESCOPE),
        (["given x_{t+1} = x_t - \\eta_t g_t", "given \\eta_t = 1/t"], TELESCOPE),
        (["given x_k = x_{k-1} - g_k"], TELESCOPE),
        ([UPDATE], "x_{T+1} = x_1 + \\sum_{t=1}^T g_t"),
        ([UPDATE], "x_{t+2} = x_t - g_t"),
        (["given a_t \\ge 0"], "\\sum_{t=1}^T a_t \\le a_1"),
        (["given r_{t+1} \\le r_t/2", "given r_t > 0"], "r_T \\le r_0/4^T"),
    ],
)
def test_a_link_that_fails_at_every_reading_of_an_index_is_refuted(entries, hypotheses, display):
    assert entries([*SEQUENCES, *hypotheses], display)[0].status == "refuted"


@pytest.mark.parametrize(
    ("hypothesis", "display"),
    [
        (UPDATE, "x_{T+1} = x_1 - \\sum_{t=1}^T g_t"),
        (UPDATE, "x_t = x_{t-1} - g_{t-1}"),
        (UPDATE, "x_{k+2} = x_k - g_k - g_{k+1}"),
        ("given a_t \\ge 0", "\\sum_{t=0}^{2T} a_t \\ge 0"),
        ("given a_t \\ge 0", "a_{-1} + a_{T+5} \\ge 0"),
        ("given a_t \\le 1/t", "\\sum_{t=1}^T a_t \\le T"),
        ("given r_{t+2} \\le r_{t+1}", "r_1 \\le r_0"),
        ("given r_{t+1} \\le r_t, r_T \\ge 0", "r_1 \\ge 0"),
    ],
)
def test_a_link_that_holds_at_the_wider_reading_is_not(entries, hypothesis, display):
    (step,) = entries([*SEQUENCES, hypothesis, "integer k"], display, timeout=3)
    assert step.status == "unknown"
    assert "at one point only" in step.note


@pytest.mark.parametrize(
    "display", ["\\sum_{t=0}^T a_t \\ge 0", "\\sum_{t=1}^T a_t \\le \\sum_{t=0}^{T+1} a_t"]
)
def test_a_hypothesis_at_every_index_serves_a_finite_sum(entries, display):
    (step,) = entries([*SEQUENCES, "given a_t \\ge 0 \\quad \\forall t \\ge 0"], display)
    assert step.status == "proved"
