"""Rows, columns and wide spaces in one formula."""

import pytest

from boundcalc import check, parse
from boundcalc.core.errors import ParseError


def within(environment, rows, argument=""):
    return rf"\begin{{{environment}}}{argument} {rows} \end{{{environment}}}"


TWO_COLUMNS = r"a &\le b & c &\le d \\ &\le x & &\le y"


@pytest.mark.parametrize(
    "typed",
    [
        TWO_COLUMNS,
        within("align*", TWO_COLUMNS),
        within("flalign", TWO_COLUMNS),
        within("aligned", TWO_COLUMNS),
        within("alignat", TWO_COLUMNS, "{2}"),
        within("alignat", r"a &\le b, &\qquad c &\le d \\ &\le x, & &\le y.", "{2}"),
        within("align", r"a &\le b & c &\le d \\ & & &\le y \\ &\le x"),
        within("align", r"a &\le b \\ && c &\le d \\ &\le x \\ &&&\le y"),
        within("align", r"a &\le b \quad \text{(by Jensen)} & c &\le d \\ &\le x & &\le y"),
        within("eqnarray", r"a &\le& b & c &\le& d \\ &\le& x & &\le& y"),
        within("array", r"a &\le& b && c &\le& d \\ &\le& x && &\le& y", "{rclcrcl}"),
        within("aligned", r"a &\le b \\ &\le x")
        + r"\qquad"
        + within("aligned", r"c &\le d \\ &\le y"),
        r"a &\le b, \quad c \le d \le y \\ &\le x",
    ],
)
def test_a_cell_goes_on_with_the_statement_above_it(typed):
    assert parse(typed) == parse("a <= b <= x, c <= d <= y")


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        (r"a &\le b & c &\le d \\ &\quad - x & &\quad + y", "a <= b - x, c <= d + y"),
        (r"a &\le b & c &\le d \\ &\quad - x & &\le y", "a <= b - x, c <= d <= y"),
        (r"a &\le b & c &\le d \\ x &\le 1 & &\le y", "a <= b, c <= d <= y, x <= 1"),
        (r"a &\le b & -c &\le d \\ &\le x & &\le y", "a <= b <= x, -c <= d <= y"),
        (r"a &= b && + c \\ &\le x && + y", "a = b + c <= x + y"),
        (r"a &\le b && \le c \\ x &\le y", "a <= b <= c, x <= y"),
        (r"a \le b, \quad c &\le d \\ &\le y", "a <= b, c <= d <= y"),
        (r"&& a &\le b \\ && -c &\le d", "a <= b, -c <= d"),
        (r"& \text{(i)} \quad a \le b \\ & \text{(ii) } c \le d", "a <= b, c <= d"),
        (r"a \le b \quad \text{(by Jensen)} \qquad c \le d", "a <= b, c <= d"),
        (r"\forall t \in [T]: a_t \le 1, \; b_t \le 2", "a[t] <= 1 and b[t] <= 2 for t in 1..T"),
        (r"x \le 1 \\ \implies x \le 2", "x <= 1 implies x <= 2"),
    ],
)
def test_other_layouts(typed, plain):
    assert parse(typed) == parse(plain)


@pytest.mark.parametrize(
    "space",
    ["~~~~", r"\;\;\;", r"\ \ \ ", r"\hspace{1cm}", r"\hspace*{2em}", r"\qquad", r"\hfill",
     r"\text{~~~}", r"\hskip 2em", r"\mspace{30mu}", r"\hspace{0.1\textwidth}", r"~\;\ "],
)  # fmt: skip
def test_a_wide_space_parts_two_statements(space):
    assert parse(rf"x \le 2x {space} y \le 3y") == parse("x <= 2*x, y <= 3*y")


@pytest.mark.parametrize(
    "space", [r"\,", "~", r"\;", r"\hspace{1pt}", r"\hspace{-2em}", r"\;\;\;\!\!\!"]
)
def test_a_narrow_space_parts_nothing(space):
    assert parse(rf"x \le 2x {space} y \le 3y") == parse("x <= 2*x*y <= 3*y")


@pytest.mark.parametrize(
    "typed",
    [
        r"x \le 2x ~~ y \le 3y",
        r"x \le 2x ~~~~ y",
        r"& a \le b \\ & -c \le d",
        r"a &\le 2 \\ &\quad (x + y) \le d",
        r"a &\le b \quad \text{if } x > 0 \\ &\le c",
        r"(a+1)^2 &= a^2 + 1 \\ \implies a &\le -5",
    ],
)
def test_a_layout_with_two_readings_is_refused(typed):
    with pytest.raises(ParseError, match="two readings"):
        parse(typed)


def test_a_matrix_is_no_product():
    with pytest.raises(ParseError, match="array"):
        parse(r"\left(" + within("array", r"a & b \\ c & d", "{cc}") + r"\right) = 0")


def test_check_sees_a_false_link_in_either_column():
    rows = r"x &\le 2x & y &\le 2y \\ &\le {} & &\le 4y"
    verdicts = [check(rows.format(side), "x > 0, y > 0").status for side in ("3x", "3y")]
    assert verdicts == ["proved", "refuted"]
